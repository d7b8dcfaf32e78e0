use serde_json::{Value, json};

use crate::home::{Home, POLICY, jsonl};

/// Imports the permissions, and checks Claude Code's calls against the result. Returns the rules that have a note.
fn imported(permissions: Value, calls: &[(&str, &str, &str)]) -> Value {
    let home = Home::new();
    home.write(".claude/settings.json", format!("\u{feff}{}", json!({ "permissions": permissions })));
    let run = home.run(&["import", "claude"]);
    home.write(POLICY, &run.out);
    let lines = calls.iter().map(|(tool, text, _)| {
        let wanted = match *tool {
            "Bash" => "command",
            "WebFetch" => "url",
            "Agent" => "subagent_type",
            _ => "file_path",
        };
        json!({ "tool": tool, "input": { wanted: text }, "cwd": "/srv/app", "home": "/home/dev" })
    });
    let answers =
        home.feed(&["check", "--jsonl", "--agent", "claude"], jsonl(&Vec::from_iter(lines))).lines();
    let decided = calls
        .iter()
        .zip(&answers)
        .map(|(call, answer)| (call.0, call.1, answer["decision"].as_str().unwrap()));
    assert_eq!(Vec::from_iter(decided), calls, "{}", run.out);
    let notes = home.run(&["import", "claude", "--json"]).json()["notes"].as_array().unwrap().clone();
    assert_eq!((run.code, run.err.lines().count()), (i32::from(!notes.is_empty()), notes.len()));
    notes.iter().map(|note| note["rule"].clone()).collect()
}

#[test]
fn deny_comes_before_ask_and_ask_before_allow() {
    let permissions = json!({
        "allow": ["Bash(git:*)", "Bash(git push origin main)", "Bash(npm run build)", "mcp__db", "mcp__db__drop"],
        "ask": ["Bash(git push *)", "Bash(ls:*)"],
        "deny": ["Bash(git push * --tags)", "mcp__db__drop", "Agent(Explore)"],
    });
    let calls = [
        ("Bash", "git commit -m x", "allow"),
        ("Bash", "git push", "ask"),
        ("Bash", "git push origin main", "ask"),
        ("Bash", "git -C . push origin main", "ask"),
        ("Bash", "git status && git push origin --tags", "deny"),
        ("Bash", "git status && make", "ask"),
        ("Bash", "gitk", "ask"),
        ("Bash", "ls", "ask"),
        ("Bash", "npm run build", "allow"),
        ("Bash", "npm run build --watch", "ask"),
        ("Bash", "sudo npm run build", "ask"),
        ("mcp__db__query", "", "allow"),
        ("mcp__db__drop", "", "deny"),
        ("mcp__db2__query", "", "ask"),
        ("Agent", "Explore", "deny"),
        ("Agent", "Plan", "allow"),
    ];
    assert_eq!(imported(permissions, &calls), json!([]));
}

#[test]
fn paths_keep_their_anchors() {
    let permissions = json!({
        "allow": ["Edit(src/**)", "Edit(./notes.md)", "Edit(//opt/out/**)", "Edit(/docs/**)", "Read(~/lib/**)"],
        "deny": ["Read(./private)", "Read(*.state)", "Edit(/src/generated/)"],
    });
    let calls = [
        ("Write", "src/a/b.rs", "allow"),
        ("Edit", "notes.md", "allow"),
        ("Edit", "deep/notes.md", "ask"),
        ("Edit", "/opt/out/a", "allow"),
        ("Edit", "/docs/a", "ask"),
        ("Read", "/home/dev/lib/a", "allow"),
        ("Write", "src/generated/a.rs", "deny"),
        ("Read", "private/deep/a", "deny"),
        ("Read", "a/b.state", "deny"),
        ("Bash", "cat private/a", "deny"),
        ("Bash", "cat README.md", "allow"),
        ("Bash", "grep -r x src", "allow"),
    ];
    assert_eq!(imported(permissions, &calls), json!(["Edit(/src/generated/)"]));
}

#[test]
fn a_domain_rule_is_about_the_host() {
    let allowed = json!({ "allow": ["WebFetch(domain:docs.test)", "WebFetch(domain:*.wiki.test)"] });
    let calls = [
        ("WebFetch", "https://docs.test/a", "allow"),
        ("WebFetch", "https://en.wiki.test", "allow"),
        ("WebFetch", "https://docs.test.other.test/", "ask"),
        ("WebFetch", "https://docs.test@other.test/", "ask"),
        ("WebFetch", "https://other.test/.wiki.test", "ask"),
    ];
    assert_eq!(imported(allowed, &calls), json!([]));
    let denied = json!({ "allow": ["WebFetch"], "deny": ["WebFetch(domain:bad.test)"] });
    let calls = [
        ("WebFetch", "HTTP://user@BAD.test.:80/a", "deny"),
        ("WebFetch", "https://b%61d.test/", "deny"),
        ("WebFetch", "https://good.test/a%20b/bad.test", "allow"),
    ];
    assert_eq!(imported(denied, &calls), json!([]));
}

#[test]
fn what_has_no_equivalent_is_named_and_never_loosens() {
    let allow = json!([
        "*",
        "bash",
        "Bash(",
        "Bash()",
        "mcp__*",
        "Write(a)",
        "Edit({a,b})",
        "Edit(./*.md)",
        "WebFetch(x)"
    ]);
    let permissions =
        json!({ "allow": allow, "deny": ["Skill(deploy)", "Bash(pwd"], "defaultMode": "bypassPermissions" });
    let calls = [
        ("Bash", "make", "ask"),
        ("Bash", "pwd", "deny"),
        ("Write", "a", "ask"),
        ("mcp__a__b", "", "ask"),
        ("Skill", "", "deny"),
    ];
    let named =
        [&[json!("Skill(deploy)")], &allow.as_array().unwrap()[..], &[json!("bypassPermissions")]].concat();
    assert_eq!(imported(permissions, &calls), json!(named));
}

#[test]
fn a_deny_in_one_file_beats_an_allow_in_another() {
    let home = Home::new();
    home.write("project/a.json", r#"{"permissions":{"allow":["Bash"]}}"#);
    home.write("project/b.json", r#"{"permissions":{"deny":["Bash(make:*)"]}}"#);
    home.write(POLICY, home.run(&["import", "claude", "a.json", "b.json"]).out);
    assert_eq!(["make all", "npm publish"].map(|line| home.run(&["check", line]).code), [1, 0]);
}

#[test]
fn unreadable_settings_print_no_policy() {
    let home = Home::new();
    for settings in
        ["{", "{}", r#"{"permissions":{"deny":"Bash"}}"#, r#"{"permissions":{"deny":[],"deny":[]}}"#]
    {
        home.write(".claude/settings.json", settings);
        let run = home.run(&["import", "claude"]);
        assert!(run.code == 2 && run.out.is_empty() && run.err.contains("settings.json"), "{run:?}");
    }
}
