//! `gatepost approvals`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::database::Database;
use crate::harness::{Process, Relay, User, fails, gatepost, request, request_with, succeeds};

fn approvals(database: &Database, user: &User, arguments: &[&str]) -> Command {
    let mut command = gatepost(database, &["approvals"]);
    command.args(arguments).env("GATEPOST_URL", &user.url).env("GATEPOST_APPROVER_TOKEN", &user.token);
    command
}

#[test]
fn lists_approves_and_denies() {
    let database = Database::sqlite();
    let (_relay, agent, approver) = Relay::with_users(&database, &[]);
    let run = |arguments: &[&str]| succeeds(&mut approvals(&database, &approver, arguments));
    assert_eq!([run(&["list"]), run(&["list", "--json"])], ["Nothing is waiting.\n", "[]\n"]);

    ["a", "b", "c"].into_iter().for_each(|id| agent.ask(id));
    let listed: Value = serde_json::from_str(&run(&["list", "--json"])).unwrap();
    assert_eq!((&listed[2]["id"], &listed[2]["request"]), (&json!("c"), &request("c")));
    assert_eq!(
        run(&["list"]).lines().skip(1).take(7).collect::<Vec<_>>(),
        [
            "  tool    bash",
            "  run     run-1",
            "  folder  /srv/app",
            "  input.command",
            "  │ git push",
            "  at issue  git push: publishes; uses the network",
            "  reason  Publishes commits.",
        ],
    );

    assert_eq!(run(&["approve", "a"]), "a  allowed once by phone  bash: git push\n");
    run(&["approve", "b", "--for-run"]);
    run(&["deny", "c", "--reason", "Not today."]);
    assert_eq!(agent.status("b").body["answer"]["choice"], "allow-for-run");
    assert_eq!(
        agent.status("c").body["answer"],
        json!({ "choice": "deny", "reason": "Not today.", "actor": "phone" })
    );
}

#[test]
fn failures_say_why() {
    let database = Database::sqlite();
    let (_relay, agent, approver) = Relay::with_users(&database, &[]);
    agent.ask("a");
    fails(&mut approvals(&database, &agent, &["approve", "a"]), "needs an approver's token");
    approver.decide("a", "deny");
    fails(&mut approvals(&database, &approver, &["approve", "a"]), "already answered by phone");
    fails(&mut approvals(&database, &approver, &["approve", "b"]), "unknown");
    fails(&mut approvals(&database, &approver, &["deny", "a/../b"]), "is not a request's id");
    for variable in ["GATEPOST_URL", "GATEPOST_APPROVER_TOKEN"] {
        fails(approvals(&database, &approver, &["list"]).env_remove(variable), variable);
    }
}

#[test]
fn an_agents_text_cannot_drive_the_terminal_or_pass_for_a_request() {
    let database = Database::sqlite();
    let (_relay, agent, approver) = Relay::with_users(&database, &[]);
    let text = "\u{1b}[2K\u{9b}\u{202e}\r\nforged";
    let mut request = request_with("a", "input", json!({ "command": text, text: [text] }));
    for key in ["tool", "runId", "cwd", "reason"] {
        request[key] = json!(text);
    }
    request["parts"][0]["why"] = json!(text);
    agent.submit(&request);
    let run = |arguments: &[&str]| succeeds(&mut approvals(&database, &approver, arguments));
    let json = run(&["list", "--json"]);
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()[0]["request"], request);
    for output in [json, run(&["list"]), run(&["deny", "a"])] {
        assert!(
            !output.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']) && !output.contains("\nforged"),
            "{output:?}"
        );
    }
}

#[test]
fn a_long_request_is_never_cut_silently() {
    let database = Database::sqlite();
    let (_relay, agent, approver) = Relay::with_users(&database, &[]);
    for (id, padding) in [("a", "\n".repeat(100)), ("b", " ".repeat(5000))] {
        agent.submit(&request_with(id, "input", json!({ "command": format!("ls{padding}the end") })));
    }
    let counts = |arguments: &[&str]| {
        let output = succeeds(&mut approvals(&database, &approver, arguments));
        ["NOT SHOWN IN FULL", "the end"].map(|text| output.matches(text).count())
    };
    assert_eq!([counts(&["list"]), counts(&["list", "--full"])], [[2, 0], [0, 2]]);
}

#[test]
fn watch_shows_requests_as_they_come_and_go() {
    let database = Database::sqlite();
    let (_relay, agent, approver) = Relay::with_users(&database, &[]);
    agent.ask("a");
    let mut watch =
        Process(approvals(&database, &approver, &["watch"]).stdout(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(watch.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut headings = lines.filter(|line| line.starts_with(char::is_alphabetic));
    assert!(headings.next().unwrap().starts_with("a  from ci, "));
    agent.ask("b");
    assert!(headings.next().unwrap().starts_with("b  from ci, "));
    agent.cancel("a");
    assert_eq!(headings.next().unwrap(), "a  cancelled  bash: git push");
}
