//! No input traps the component, under a 256 MiB cap and wasmtime's default stack.

use crate::COMPONENT;
use gatepost_core::{Call, Config, Decision, Progress, SecretFile, Step};
use host_tests::{Exports, Instance, Scripted, bash, call, config};
use serde_json::{Value, json};
use wasmtime::error::Context;
use wasmtime::{Result, ensure};

const MAX_REASON_BYTES: usize = 4000;
/// Within the limit on input.
const NEARLY_8_MIB: usize = 8_000_000;

fn with_policy(policy: Option<String>) -> Config {
    Config { policy, ..config("/home/dev/project", "/home/dev") }
}

fn started(policy: Option<&Value>) -> Instance {
    let mut gate = Instance::new(&COMPONENT).unwrap();
    gate.configure(with_policy(policy.map(Value::to_string))).unwrap().unwrap();
    gate
}

/// Takes a call that must not be allowed through every export that reads one.
fn survive(gate: &mut Instance, call: &Call) -> Result<()> {
    let verdict = gate.evaluate(call.clone()).context("evaluate")?;
    ensure!(verdict.decision != Decision::Allow, "it was allowed");
    ensure!(
        (1..MAX_REASON_BYTES).contains(&verdict.reason.len()),
        "{} bytes of reason",
        verdict.reason.len()
    );
    ensure!(gate.explain(call.clone()).context("explain")?.verdict == verdict, "explain disagrees");
    let record = match gate.settle(call.clone()).context("settle")? {
        Progress::Settled(record) => *record,
        Progress::Pending { .. } => gate.cancel(&call.id).context("cancel")?.context("no record")?,
    };
    ensure!(record.decision == Decision::Deny, "it was settled as allowed");
    serde_json::from_str::<Value>(&record.input).context("the record's input")?;
    ensure!(gate.evaluate(bash("git status"))?.decision == Decision::Allow, "the next call failed");
    Ok(())
}

fn survive_all(policy: Option<&Value>, calls: impl IntoIterator<Item = Call>) {
    let failure = |call: Call| {
        let error = survive(&mut started(policy), &call).err()?;
        let start = &call.input[..call.input.floor_char_boundary(100)];
        Some(format!("{} bytes, {start}: {error}: {}", call.input.len(), error.root_cause()))
    };
    let failures: Vec<String> = calls.into_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

#[test]
fn deep_nesting_of_every_construct_is_answered() {
    let commands = [
        ("echo $(", ")"),
        ("echo \"$(", ")\""),
        ("cat <(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("if true; then ", "; fi"),
        ("if ", "; then :; fi"),
        ("while true; do ", "; done"),
        ("for x in a; do ", "; done"),
        ("case a in a) ", ";; esac"),
        ("f() { ", "; }; f"),
        ("a=($(", "))"),
        ("cat <<E\n$(", "\n)\nE\n"),
        ("! ", ""),
        ("time ", ""),
        ("coproc ", ""),
        ("true | ", ""),
        ("true && ", ""),
        ("env nice ", ""),
        ("eval ", ""),
        ("xargs ", ""),
        ("find . -exec ", " \\;"),
    ];
    let words = [
        ("echo ", "${x:-", "}", ""),
        ("echo ", "${x/a/", "}", ""),
        ("echo ", "${a[", "]}", ""),
        ("echo ", "$((", "))", ""),
        ("echo ", "$[", "]", ""),
        ("echo ", "{a,", "}", ""),
        ("ls ", "@(", ")", ""),
        ("(( ", "(", ")", " ))"),
        ("[[ ", "( ", " )", " ]]"),
        ("[[ ", "! ", "", " ]]"),
        ("awk 'BEGIN ", "{", "}", "'"),
        ("sed '", "{", "}", "' f"),
        ("jq '", "\"\\(", ")\"", "' f"),
    ];
    // The depths just within a limit use the most stack.
    for depth in [8, 15, 23, 31, 47, 63, 99, 127, 199, 255, 1000, 50_000] {
        survive_all(None, commands.map(|(open, close)| bash(&nested(open, "frob", close, depth))));
        survive_all(
            None,
            words.map(|(before, open, close, after)| {
                bash(&format!("{before}{}{after}; frob", nested(open, "1", close, depth)))
            }),
        );
        survive_all(None, [call("frob", nested("{\"a\":", "1", "}", depth))]);
    }
}

#[test]
fn nesting_that_multiplies_through_code_in_strings_is_answered() {
    let wrap = |inner: String, _| format!("eval '{}'", nested("( ", &inner, " )", 25).replace('\'', "'\\''"));
    let chain: String = (0..200)
        .map(|n| format!("f{n}() {{ {}; }}; ", nested("( ", &format!("f{}", n + 1), " )", 25)))
        .collect();
    let commands = [
        (0..9).fold("frob".into(), wrap),
        format!("{chain} f0"),
        "f() { f; f; }; f; frob".into(),
        "x='eval \"$x\"; eval \"$x\"'; eval \"$x\"; frob".into(),
        "a=b; b=a; echo $((a)); frob".into(),
        "echo 'sh s.sh; sh s.sh' > s.sh; sh s.sh; frob".into(),
    ];
    survive_all(None, commands.map(|command| bash(&command)));
}

#[test]
fn brace_loop_and_variable_explosions_are_answered() {
    let commands = [
        format!("frob {}", "{a,b}".repeat(200)),
        "frob {1..999999999}{1..999999999}".into(),
        format!("frob {}{}", "x".repeat(1_000_000), "{a,b}".repeat(10)),
        format!("frob {}", "{1..99}{a,b} ".repeat(50_000)),
        nested("for i in 1 2 3 4 5 6 7 8 9; do ", "frob $i", "; done", 20),
        format!("a=xx; {} frob $a", "a=$a$a$a$a; ".repeat(100)),
        format!("a=(x x); {} frob", "a=(\"${a[@]}\" \"${a[@]}\"); ".repeat(100)),
        format!("a={}; frob {}", "x".repeat(4000), "$a ".repeat(200_000)),
        format!("a=xxxxxxxx; {} frob $a", "a=${a//x/$a}; ".repeat(50)),
        format!("{} frob", "cd aaaaaaaa; ".repeat(20_000)),
        format!("cat {}b; frob", "*a".repeat(2000)),
    ];
    survive_all(None, commands.map(|command| bash(&command)));
}

#[test]
fn one_long_word_beside_many_short_ones_is_answered() {
    let (long, many) = ("a/".repeat(700_000), |words: &str| words.repeat(60_000));
    let commands = [
        format!("cp {}{long}", many("b ")),
        format!("git -C {long} {}status", many("-C b ")),
        format!("tar -cf x -C {long} {}", many("b ")),
        format!("cd {long} && touch {}", many("b ")),
        format!("cd {long} && sed '{}' f", many("w b\n")),
        format!("curl -O https://example.com/f; cd {long} && cat {}", many("b ")),
        format!("find {}-name {long} -delete", many("b ")),
        format!("find . -name {long} \\( {}-true \\)", many("-true -o ")),
        format!("cd {long} && python -c '{}'", many("open(\"b/c\");")),
        format!("echo {long} | tee {}", many("b ")),
        format!("echo x > {long}b"),
        format!("ln -s b c; cat {}", "a/".repeat(1 << 19)),
        format!("watch {}", many("b ")),
        format!("wget {}{}", many("-Pb "), many("b ")),
    ];
    survive_all(None, commands.map(|command| bash(&format!("{command}; frob"))));
    let globs = vec!["{a,b,c,d}{a,b,c,d}"; 50_000];
    survive_all(
        None,
        [long.as_str(), "/srv"]
            .map(|path| call("grep", json!({ "pattern": "x", "path": path, "glob": globs }))),
    );
}

fn filled(piece: &str) -> String {
    piece.repeat(NEARLY_8_MIB / piece.len())
}

#[test]
fn commands_and_paths_just_within_the_limit_are_answered() {
    survive_all(None, ["a/", "a;", "$a"].map(|piece| bash(&format!("frob {} a", filled(piece)))));
    survive_all(None, [call("write", json!({ "path": format!("/{}", filled("a/")), "content": "" }))]);
}

#[test]
fn millions_of_json_values_within_the_limit_are_answered() {
    let items = ["0,", "{\"a\":0},"];
    survive_all(None, items.map(|item| call("frob", format!("{{\"list\":[{}0]}}", filled(item)))));
}

#[test]
fn fifty_megabytes_are_refused_with_the_limit() {
    let (mut gate, huge) = (started(None), "a".repeat(50_000_000));
    let verdict = gate.evaluate(bash(&huge)).unwrap();
    assert_eq!((verdict.decision, verdict.step), (Decision::Deny, Step::Refused));
    assert!(verdict.reason.contains("8 MiB"), "{}", verdict.reason);
    survive(&mut gate, &bash(&huge)).unwrap();
    let problem = gate.configure(with_policy(Some(json!({ "x": huge }).to_string()))).unwrap().unwrap_err();
    assert!(problem.message.contains("4 MiB"), "{problem}");
    assert_eq!(gate.evaluate(bash("git status")).unwrap().decision, Decision::Allow);
}

#[test]
fn fifty_megabytes_of_output_are_masked() {
    let mut gate = started(None);
    let content = "API_KEY=q7Zr2mXv9Lp4Tn8c".into();
    gate.set_secrets(vec![SecretFile { path: "/home/dev/project/.env".into(), content }]).unwrap();
    let filler = "x".repeat(50_000_000);
    assert!(gate.mask(&format!("{filler} q7Zr2mXv9Lp4Tn8c")).unwrap() == format!("{filler} [masked]"));
}

#[test]
fn nul_and_lone_surrogate_escapes_are_never_allowed() {
    survive_all(
        None,
        [
            bash("cat .en\0v"),
            bash("cat $'.env\\0.txt'"),
            bash("frob $'\\ud800\\U7fffffff\\xff'"),
            call("read", json!({ "path": ".env\0.txt" })),
            call("bash\0", json!({ "command": "ls" })),
            call("bash", "{\"command\":\"ls\"}\0"),
            call("bash", r#"{"command":"cat .env \ud800"}"#),
            call("bash", r#"{"\udc00":1,"command":"frob"}"#),
        ],
    );
}

#[test]
fn costly_patterns_are_answered() {
    let matchers = [
        json!({ "regex": "^(a+)+$" }),
        json!({ "regex": "^(a|aa){1,50}(a*)*$" }),
        json!({ "glob": format!("{}b", "*a".repeat(40)) }),
    ];
    for matcher in matchers {
        let rule = json!({ "tool": "frob", "match": { "text": matcher }, "decision": "allow" });
        let text = format!("{}!", "a".repeat(20_000));
        survive_all(
            Some(&json!({ "version": 1, "toolRules": [rule] })),
            [call("frob", json!({ "text": text }))],
        );
    }
}

#[test]
fn hostile_policies_are_refused_and_the_last_good_one_stays() {
    let with_regex = |regex: String| {
        let rule = json!({ "tool": "bash", "match": { "command": { "regex": regex } }, "decision": "deny" });
        json!({ "version": 1, "toolRules": [rule] }).to_string()
    };
    let mut gate = started(None);
    for policy in [
        with_regex("((a{1000}){1000}){1000}".into()),
        with_regex(nested("(", "a", ")", 50_000)),
        format!("{{\"version\":1,\"toolRules\":{}}}", nested("[", "", "]", 500_000)),
        r#"{"version":1,"defaultReason":"\ud800"}"#.into(),
        "{\"version\":1}\0".into(),
    ] {
        let problem = gate.configure(with_policy(Some(policy))).unwrap().unwrap_err();
        assert!((1..MAX_REASON_BYTES).contains(&problem.message.len()), "{} bytes", problem.message.len());
        assert_eq!(gate.evaluate(bash("git status")).unwrap().decision, Decision::Allow);
    }
}

#[test]
fn memory_is_flat_over_many_calls() {
    let mut gate = started(None);
    let mut memory_after = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            for command in ["ls src/N | wc -l", "frob $(cat N)", "cat .env.N", "echo 'N"] {
                let id = format!("{round:06}");
                let _ = gate.settle(Call { id: id.clone(), ..bash(&command.replace('N', &id)) }).unwrap();
                gate.cancel(&id).unwrap();
            }
            if round % 10 == 0 {
                gate.configure(with_policy(None)).unwrap().unwrap();
            }
            *gate.host() = Scripted::default();
        }
        gate.memory_bytes()
    };
    assert_eq!(memory_after(0..500), memory_after(500..10_000));
}
