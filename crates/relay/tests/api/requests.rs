//! The life of a request.

use serde_json::json;

use crate::database::Database;
use crate::harness::{Relay, request, request_with, token};

on_each_database!(
    an_answer_reaches_the_waiting_agent_with_its_actor,
    submitting_is_idempotent_and_other_content_conflicts,
    a_late_answer_is_told_what_happened,
    expiry_ignores_the_agents_clock,
    lists_are_ordered_and_wake_on_change,
    any_text_survives_unchanged,
    a_malformed_call_is_refused_and_changes_nothing,
);

fn an_answer_reaches_the_waiting_agent_with_its_actor(database: &Database) {
    let (_relay, agent, approver) = Relay::with_users(database, &[]);
    for choice in ["allow-once", "allow-for-run", "deny"] {
        agent.ask(choice);
        let path = format!("requests/{choice}/answer");
        assert_eq!(agent.get(&format!("{path}?waitMs=20")).gist(), (200, "pending"));
        let held = agent.hold(&path);
        let decided =
            approver.call("POST", &path, &json!({ "choice": choice, "reason": " A note. " }).to_string());
        assert_eq!(
            decided.body["answer"],
            json!({ "choice": choice, "reason": " A note. ", "actor": "phone" })
        );
        assert_eq!(held.join().unwrap(), decided);
    }
}

fn submitting_is_idempotent_and_other_content_conflicts(database: &Database) {
    let (relay, agent, approver) = Relay::with_users(database, &[]);
    let (first, again) = (agent.submit(&request("a")), agent.submit(&request("a")));
    assert_eq!((first.status, again.status, &first.body), (201, 200, &again.body));

    approver.decide("a", "allow-once");
    assert_eq!(agent.submit(&request("a")).gist(), (200, "answered"));
    for (key, value) in [("input", json!({ "command": "ls" })), ("cwd", json!("/")), ("runId", json!("next"))]
    {
        assert_eq!(agent.submit(&request_with("a", key, value)).gist(), (409, "conflict"));
    }
    assert_eq!(relay.user(&token(database, "agent", "ci")).submit(&request("a")).gist(), (409, "conflict"));
    assert_eq!(approver.get("requests/a").body, request("a"));
}

fn a_late_answer_is_told_what_happened(database: &Database) {
    let (_relay, agent, approver) = Relay::with_users(database, &[]);
    agent.ask("answered");
    approver.decide("answered", "deny");
    agent.ask("cancelled");
    let held = agent.hold("requests/cancelled/answer");
    assert_eq!(agent.cancel("cancelled").gist(), (200, "cancelled"));
    assert_eq!(held.join().unwrap().gist(), (200, "cancelled"));
    agent.ask("expired");
    database.sql("UPDATE requests SET expires_at = 1 WHERE id = 'expired'");

    for state in ["answered", "cancelled", "expired"] {
        assert_eq!(approver.decide(state, "allow-once").gist(), (409, state));
        assert_eq!(agent.cancel(state).gist(), (200, state));
    }
    assert_eq!(agent.status("answered").body["answer"], json!({ "choice": "deny", "actor": "phone" }));
    for id in ["nothing", "%00", "%FF"] {
        assert_eq!(approver.decide(id, "allow-once").gist(), (404, "unknown"));
        assert_eq!(agent.cancel(id).gist(), (404, "unknown"));
    }
}

fn expiry_ignores_the_agents_clock(database: &Database) {
    let (_relay, agent, _) = Relay::with_users(database, &[]);
    for (id, clock) in [("behind", 0_u64), ("ahead", 9_000_000_000_000)] {
        let mut request = request_with(id, "requestedAt", json!(clock));
        request["deadline"] = json!(clock + 500);
        let status = agent.submit(&request).body;
        assert_eq!(status["expiresAt"].as_i64().unwrap() - status["createdAt"].as_i64().unwrap(), 500);
        assert_eq!(agent.hold(&format!("requests/{id}/answer")).join().unwrap().gist(), (200, "expired"));
    }
}

fn lists_are_ordered_and_wake_on_change(database: &Database) {
    let (_relay, agent, approver) = Relay::with_users(database, &[]);
    let watch = || {
        approver
            .hold(&format!("requests?version={}", approver.get("requests").body["version"].as_str().unwrap()))
    };
    let held = watch();
    agent.ask("a");
    assert_eq!(held.join().unwrap().ids(), ["a"]);

    agent.ask("b");
    agent.ask("c");
    let page = approver.get("requests?limit=2");
    assert_eq!((page.ids(), &page.body["total"]), (vec!["a", "b"], &json!(3)));

    approver.decide("a", "deny");
    let held = watch();
    agent.cancel("c");
    assert_eq!(held.join().unwrap().ids(), ["b"]);
    assert_eq!(approver.get("requests?state=closed").ids(), ["c", "a"]);
}

fn any_text_survives_unchanged(database: &Database) {
    let (_relay, agent, approver) = Relay::with_users(database, &[]);
    let text = "\0'); DROP TABLE requests; -- $1 \u{202e}🎉\r\n";
    let mut request = request_with("a", "input", json!({ "command": text, "id": u64::MAX }));
    for key in ["tool", "runId", "cwd", "reason"] {
        request[key] = json!(text);
    }
    assert_eq!(agent.submit(&request).body["preview"], format!("{text}: {text}"));
    assert_eq!(approver.get("requests/a").body, request);
    approver.call("POST", "requests/a/answer", &json!({ "choice": "deny", "reason": text }).to_string());
    assert_eq!(agent.status("a").body["answer"]["reason"], text);
}

fn a_malformed_call_is_refused_and_changes_nothing(database: &Database) {
    let (_relay, agent, approver) = Relay::with_users(database, &[]);
    for (key, value) in [
        ("id", json!("")),
        ("id", json!("../a")),
        ("id", json!("-a")),
        ("id", json!("a".repeat(129))),
        ("deadline", json!(999)),
        ("deadline", json!(u64::MAX)),
        ("parts", json!([{}])),
        ("unshown", json!(true)),
    ] {
        assert_eq!(agent.submit(&request_with("a", key, value)).gist(), (400, "invalid"), "{key}");
    }
    assert_eq!(agent.call("POST", "requests", "{").gist(), (400, "invalid"));

    agent.ask("b");
    for ruling in [
        json!({ "choice": "yes" }),
        json!({ "choice": "deny", "actor": "someone else" }),
        json!({ "choice": "deny", "reason": "x".repeat(4001) }),
    ] {
        assert_eq!(approver.call("POST", "requests/b/answer", &ruling.to_string()).gist(), (400, "invalid"));
    }
    for query in ["limit=0", "limit=10001", "state=all", "waitMs=-1"] {
        assert_eq!(approver.get(&format!("requests?{query}")).gist(), (400, "invalid"));
    }
    assert_eq!(approver.get("requests").ids(), ["b"]);
}
