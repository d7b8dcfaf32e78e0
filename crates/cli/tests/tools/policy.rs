use serde_json::json;

use crate::home::{Home, POLICY};

#[test]
fn a_failed_test_is_named_with_the_rule_that_decided() {
    let home = Home::new();
    let tests = json!([
        { "tool": "bash", "input": { "command": "touch a" }, "expect": "ask", "level": "low" },
        { "tool": "bash", "input": { "command": "make" }, "expect": "allow" },
    ]);
    home.write(POLICY, json!({ "rules": { "low": { "deny": ["make"] } }, "tests": tests }).to_string());
    let run = home.run(&["policy", "test"]);
    assert_eq!(run.code, 1);
    assert!(
        run.out.starts_with("failed: tests[1]: bash make\n  expected allow, got deny (rules.low.deny[0])"),
        "{run:?}"
    );
    let report = home.run(&["policy", "test", "--json"]).json();
    let passed = [&report["passed"], &report["tests"][0]["passed"], &report["tests"][1]["passed"]];
    assert_eq!(passed, [false, true, false]);
}

#[test]
fn a_dead_rule_fails_only_a_strict_run() {
    let home = Home::new();
    home.write(POLICY, r#"{"toolRules":[{"tool":"*","decision":"ask"},{"tool":"read","decision":"deny"}]}"#);
    let run = home.run(&["policy", "test"]);
    assert!(run.out.starts_with("warning: toolRules[1] can never match"), "{run:?}");
    assert_eq!((run.code, home.run(&["policy", "test", "--strict"]).code), (0, 1));
}

#[test]
fn tests_ignore_the_current_project_unless_it_is_named() {
    let home = Home::new();
    let policy = json!({ "tests": [{ "tool": "bash", "input": { "command": "make" }, "expect": "allow" }] });
    home.write(POLICY, format!("\u{feff}{policy:#}").replace('\n', "\r\n"));
    home.write("project/.pi/perm-rules.json", r#"{"currentMode":"low"}"#);
    assert_eq!(home.run(&["policy", "test", "--json"]).lines()[0]["passed"], true);
    assert_eq!(home.run(&["policy", "test", "--cwd", "."]).code, 1);
}

#[test]
fn a_file_that_cannot_be_a_policy_gets_its_cause() {
    let home = Home::new();
    for (content, cause) in
        [(b"\xff\xfe{\0}\0".to_vec(), "save it as UTF-8"), (vec![b' '; 5 << 20], "limit of 4 MiB")]
    {
        home.write(POLICY, content);
        let run = home.run(&["policy", "test"]);
        assert!(run.code == 2 && run.err.contains(cause), "{run:?}");
    }
}

#[test]
fn the_policy_can_be_named_as_an_operand() {
    let home = Home::new();
    home.write(
        "project/mine.json",
        r#"{"tests":[{"tool":"bash","input":{"command":"ls"},"expect":"deny"}]}"#,
    );
    assert_eq!((home.run(&["policy", "test"]).code, home.run(&["policy", "test", "mine.json"]).code), (0, 1));
}
