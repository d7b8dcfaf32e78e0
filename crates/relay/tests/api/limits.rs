//! Size, pending requests, rate and pruning.

use std::thread;

use serde_json::json;

use crate::database::Database;
use crate::harness::{Relay, request, request_with, token};

on_each_database!(
    the_largest_input_is_kept_whole_and_a_larger_body_is_refused,
    pending_requests_are_limited_exactly,
    a_token_that_calls_too_often_slows_only_itself,
    old_and_excess_history_is_pruned,
);

fn the_largest_input_is_kept_whole_and_a_larger_body_is_refused(database: &Database) {
    let (relay, agent, approver) = Relay::with_users(database, &[]);
    let large = request_with("a", "input", json!({ "command": "x".repeat(8 << 20) }));
    assert_eq!(agent.submit(&large).body["preview"], format!("bash: {}…", "x".repeat(154)));
    assert!(approver.get("requests/a").body == large);

    let too_large = " ".repeat((24 << 20) + 1);
    assert_eq!(agent.call("POST", "requests", &too_large).gist(), (413, "too-large"));
    assert_eq!(relay.user("none").call("POST", "requests", &too_large).gist(), (401, "unauthorized"));
}

fn pending_requests_are_limited_exactly(database: &Database) {
    let (relay, agent, approver) = Relay::with_users(database, &["--max-pending", "3"]);
    let mut statuses = thread::scope(|scope| {
        let agent = &agent;
        ["a", "b", "c", "d", "e", "f"]
            .map(|id| scope.spawn(move || agent.submit(&request(id)).status))
            .map(|submit| submit.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 201, 201, 429, 429, 429]);

    let listing = approver.get("requests");
    assert_eq!(listing.ids().len(), 3);
    assert_eq!(agent.submit(&request(listing.ids()[0])).status, 200);
    agent.cancel(listing.ids()[0]);
    agent.ask("g");

    let other = relay.user(&token(database, "agent", "other"));
    other.ask("h");
    database.sql("UPDATE requests SET size = 256 * 1024 * 1024 WHERE id = 'h'");
    assert_eq!(other.submit(&request("i")).gist(), (429, "too-many-pending"));
}

fn a_token_that_calls_too_often_slows_only_itself(database: &Database) {
    let (_relay, agent, approver) = Relay::with_users(database, &["--max-rate", "1"]);
    agent.ask("a");
    let allowed = (0..500).position(|_| agent.status("a").gist() == (429, "rate-limited"));
    assert!(allowed >= Some(29), "{allowed:?}");
    assert_eq!(approver.decide("a", "deny").status, 200);
}

fn old_and_excess_history_is_pruned(database: &Database) {
    let (_relay, agent, _) = Relay::with_users(database, &[]);
    let close = |id: &str, hours_ago: i64, size: i64| {
        agent.ask(id);
        agent.cancel(id);
        let closed_at = format!("closed_at - {}", hours_ago * 3_600_000);
        database
            .sql(&format!("UPDATE requests SET closed_at = {closed_at}, size = {size} WHERE id = '{id}'"));
    };
    let kept = || {
        Relay::start(database, &["--keep-days", "2"]);
        database.sql("SELECT id FROM documents ORDER BY id")
    };
    agent.ask("pending");
    database.sql("UPDATE requests SET created_at = 0");
    close("old", 49, 1);
    close("recent", 47, 1);
    assert_eq!(kept(), ["pending", "recent"]);

    close("huge", 0, 2 << 30);
    assert_eq!(kept(), ["huge", "pending"]);
}
