use serde_json::{Value, json};

use crate::home::{Home, LOG, Run, jsonl, with};

fn session(home: &Home, commands: &[(&str, &str)]) -> String {
    let mut lines = vec![
        json!({ "type": "session", "version": 3, "id": "s", "cwd": home.project }),
        json!({ "type": "message", "message": { "role": "user", "content": "Hello" } }),
        json!({ "type": "model_change", "modelId": "m" }),
    ];
    lines.extend(commands.iter().map(|(id, command)| {
        let call =
            json!({ "type": "toolCall", "id": id, "name": "bash", "arguments": { "command": command } });
        let message = json!({ "role": "assistant", "content": [{ "type": "text", "text": "Hi" }, call] });
        json!({ "type": "message", "timestamp": "2026-01-02T03:04:05.000Z", "message": message })
    }));
    jsonl(&lines)
}

/// The number of calls, and each change as `[before, after, subject, count]`.
fn changes(run: &Run) -> (Value, Value) {
    let report = run.json();
    let changes = report["groups"].as_array().unwrap().iter().flat_map(|group| {
        let changes = group["changes"].as_array().unwrap().iter();
        changes.map(|change| json!([group["before"], group["after"], change["subject"], change["count"]]))
    });
    (report["calls"].clone(), changes.collect())
}

#[test]
fn a_newcomer_sees_what_the_default_would_have_done() {
    let home = Home::new();
    let calls = [("a", "touch x"), ("b", "git push"), ("c", "git push"), ("d", "cat .env")];
    home.write(".pi/agent/sessions/--project--/1.jsonl", session(&home, &calls));
    let run = home.run(&["replay", "--json"]);
    assert_eq!((run.code, &*run.err), (1, ""));
    assert_eq!(
        changes(&run),
        (json!(4), json!([["allow", "deny", "cat .env", 1], ["allow", "ask", "git push", 2]]))
    );
    assert!(!home.path.join(".pi/agent/gatepost").exists());
}

#[test]
fn a_call_in_the_log_a_session_and_its_fork_counts_once() {
    let home = Home::new();
    home.write(LOG, jsonl(&[home.record("git push", "allow", "person")]));
    home.write(".pi/agent/settings.json", r#"{"sessionDir":"~/chats"}"#);
    home.write("chats/1.jsonl", session(&home, &[("call-1", "git push"), ("b", "ls")]));
    home.write("chats/2.jsonl", session(&home, &[("call-1", "git push"), ("b", "ls"), ("b", "pwd")]));
    let run = home.run(&["replay", "--json"]);
    assert_eq!((run.code, changes(&run)), (0, (json!(3), json!([]))));
}

#[test]
fn records_keep_their_agent_root_and_level_unless_the_policy_sets_one() {
    let home = Home::new();
    let granted = json!({ "verdict": { "decision": "allow", "reason": "", "step": "grant" } });
    let records = [
        with(
            home.record("make", "ask", "host-prompt"),
            json!({ "level": "low", "agent": "claude", "tool": "Bash" }),
        ),
        with(home.record("touch a", "allow", "person"), json!({ "cwd": "/srv/elsewhere" })),
        with(home.record("git push", "allow", "grant"), granted),
        home.record("pwd", "allow", "policy"),
    ];
    home.write(LOG, jsonl(&records));
    assert_eq!(changes(&home.run(&["replay", "--json"])), (json!(4), json!([])));
    home.write("project/new.json", r#"{"currentMode":"medium","rules":{"low":{"deny":["pwd"]}}}"#);
    let expected = json!([["ask", "allow", "make", 1], ["allow", "deny", "pwd", 1]]);
    assert_eq!(changes(&home.run(&["replay", "--json", "--policy", "new.json"])).1, expected);
}

#[test]
fn long_input_shows_progress_apart_from_the_result() {
    let home = Home::new();
    home.write("project/long", jsonl(&[home.record("pwd", "allow", "policy")]).repeat(12_500));
    let run = home.run(&["replay", "long"]);
    assert_eq!(run.err, "replayed 10000 calls (80%)\n");
    assert_eq!(run.out, "Replayed 12500 calls: 12500 allow, 0 ask, 0 deny. 0 would change.\n");
}

#[test]
fn finding_nothing_is_not_a_pass() {
    let home = Home::new();
    home.write("project/notes", "hello\n");
    for args in [&["replay"][..], &["replay", "notes"], &["replay", "gone"]] {
        assert_eq!(home.run(args).code, 2, "{args:?}");
    }
}
