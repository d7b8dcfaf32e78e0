//! Who may do what, and the first start.

use std::os::unix::fs::PermissionsExt;

use crate::database::Database;
use crate::harness::{Relay, User, admin, fails, gatepost, request, succeeds, token};

on_each_database!(
    each_role_does_only_its_own_job,
    revoking_holds_at_once_and_cancels_what_was_pending,
    the_first_start_prints_an_agents_token_and_a_one_time_link,
    an_old_or_revoked_link_does_not_work,
);

fn sign_in(user: &User) -> crate::harness::Reply {
    user.call("POST", "sign-in", "")
}

fn after<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).unwrap().1.lines().next().unwrap()
}

fn each_role_does_only_its_own_job(database: &Database) {
    let (relay, agent, approver) = Relay::with_users(database, &[]);
    agent.ask("a");
    for reply in [
        agent.decide("a", "allow-once"),
        agent.get("requests"),
        sign_in(&agent),
        approver.submit(&request("b")),
        approver.cancel("a"),
    ] {
        assert_eq!(reply.gist(), (403, "forbidden"));
    }
    let other = relay.user(&token(database, "agent", "other"));
    for reply in [other.get("requests/a"), other.status("a"), other.cancel("a")] {
        assert_eq!(reply.gist(), (404, "unknown"));
    }
    for hash in database.sql("SELECT hash FROM tokens") {
        assert_eq!(relay.user(&hash).decide("a", "allow-once").gist(), (401, "unauthorized"));
    }
    assert_eq!(agent.status("a").gist(), (200, "pending"));
}

fn revoking_holds_at_once_and_cancels_what_was_pending(database: &Database) {
    let (_relay, agent, approver) = Relay::with_users(database, &[]);
    agent.ask("a");
    let listed = succeeds(&mut admin(database, &["tokens"]));
    assert!(
        listed.starts_with("ci     agent     made ") && listed.contains("\nphone  approver  made "),
        "{listed}"
    );

    succeeds(&mut admin(database, &["revoke", "ci"]));
    assert_eq!(agent.status("a").gist(), (401, "unauthorized"));
    assert_eq!(approver.decide("a", "allow-once").gist(), (409, "cancelled"));

    let held = approver
        .hold(&format!("requests?version={}", approver.get("requests").body["version"].as_str().unwrap()));
    succeeds(&mut admin(database, &["revoke", "phone"]));
    assert_eq!(held.join().unwrap().gist(), (401, "unauthorized"));
    assert_eq!(succeeds(&mut admin(database, &["tokens"])), "");
    fails(&mut admin(database, &["revoke", "phone"]), "no token is named");
    assert!(!Relay::start(database, &[]).greeting.contains("gatepost_"));
}

fn the_first_start_prints_an_agents_token_and_a_one_time_link(database: &Database) {
    let relay = Relay::start(database, &[]);
    assert_eq!(after(&relay.greeting, "export GATEPOST_URL="), relay.url);
    relay.user(after(&relay.greeting, "export GATEPOST_TOKEN=")).ask("a");

    let link = relay.user(after(&relay.greeting, &format!("{}/#token=", relay.url)));
    assert_eq!(link.decide("a", "allow-once").gist(), (401, "unauthorized"));
    let approver = relay.user(sign_in(&link).body["token"].as_str().unwrap());
    assert_eq!(sign_in(&link).gist(), (401, "unauthorized"));
    assert!(!relay.greeting.contains(&approver.token));
    assert_eq!(approver.decide("a", "allow-once").body["answer"]["actor"], "approver");
    assert!(!Relay::start(database, &[]).greeting.contains("gatepost_"));
}

fn an_old_or_revoked_link_does_not_work(database: &Database) {
    let relay = Relay::start(database, &[]);
    let [fresh, old, revoked] = ["fresh", "old", "revoked"].map(|name| {
        let arguments = ["token", "--role", "approver", "--name", name, "--link", "https://relay.example/"];
        relay.user(after(&succeeds(&mut admin(database, &arguments)), "https://relay.example/#token="))
    });
    database.sql("UPDATE tokens SET redeem_by = redeem_by - 600000 WHERE name = 'old'");
    succeeds(&mut admin(database, &["revoke", "revoked"]));
    assert_eq!([fresh, old, revoked].map(|link| sign_in(&link).status), [200, 401, 401]);
}

#[test]
fn the_default_database_is_private_and_holds_no_token() {
    let scratch = Database::sqlite();
    let relay = Relay::spawn(&mut gatepost(&scratch, &["relay", "serve", "--listen", "127.0.0.1:0"]));
    assert_eq!(sign_in(&relay.user(after(&relay.greeting, "#token="))).status, 200);
    let state = scratch.folder.path().join("state");
    assert!(state.join("relay.db").exists());
    assert_eq!(state.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    for file in state.read_dir().unwrap().flatten() {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert!(!String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).contains("gatepost_"));
    }
}

#[test]
fn a_database_may_have_any_file_name() {
    let mut database = Database::sqlite();
    database.name = "a b?mode=memory#%41/é.db".into();
    let (_relay, agent, _) = Relay::with_users(&database, &[]);
    agent.ask("a");
    assert!(database.folder.path().join(&database.name).metadata().unwrap().len() > 0);
}

#[test]
fn mistakes_are_named() {
    let mut database = Database::sqlite();
    fails(&mut admin(&database, &["tokens"]), "there is no database at");
    fails(&mut admin(&database, &["token", "--role", "agent", "--name", "a\u{1b}b"]), "visible characters");
    let link = ["token", "--role", "agent", "--name", "a", "--link", "http://127.0.0.1"];
    fails(&mut admin(&database, &link), "--link needs --role approver");

    let notes = "These notes are not a database. ".repeat(100);
    std::fs::write(&database.name, &notes).unwrap();
    fails(&mut admin(&database, &["tokens"]), "not a database");
    assert_eq!(std::fs::read_to_string(&database.name).unwrap(), notes);

    database.name = "mysql://user:hunter2@127.0.0.1/db".into();
    assert!(!fails(&mut admin(&database, &["tokens"]), "not mysql://").contains("hunter2"));
}
