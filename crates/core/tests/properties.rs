//! Laws that every verdict obeys, tried on the lines in `cases/` and on seeded combinations of them.
//! The lines are never run. `GATEPOST_ROUNDS` sets the number of combinations.

mod support;

use fastrand::Rng;
use gatepost_core::{Call, Change, Config, Decision, Gate, Level, amend};
use serde_json::json;
use std::process::{Command, Stdio};
use std::{env, fs};

const ROUNDS: usize = 300;
const LEVELS: [Level; 3] = [Level::Low, Level::Medium, Level::High];
const FRAMES: &[&str] = &[
    "«1»; «2»",
    "«1» && «2»",
    "«1» || «2»",
    "«1» | «2»",
    "( «1» ) & «2»",
    "if «1»; then «2»; fi",
    "for f in a b; do «1»; done; «2»",
    "job() { «1»; }; job; «2»",
    "out=$( «1» ); «2»",
    "{ «1»; } > out; «2»",
];

fn cases() -> Vec<String> {
    let mut files: Vec<_> = fs::read_dir("tests/cases").unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let text = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect::<Vec<_>>().join("\n");
    let lines = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    lines.map(|(_, command)| command.trim_start().replace('⏎', "\n")).collect()
}

fn pick<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    &items[random.usize(..items.len())]
}

fn rounds() -> usize {
    env::var("GATEPOST_ROUNDS").map_or(ROUNDS, |rounds| rounds.parse().unwrap())
}

/// The cases, and pairs of them in frames.
fn lines() -> Vec<String> {
    let (cases, mut random) = (cases(), Rng::with_seed(1));
    let combine = |_| {
        let [first, second] = [(); 2].map(|()| pick(&mut random, &cases));
        pick(&mut random, FRAMES).replace("«1»", first).replace("«2»", second)
    };
    (0..rounds()).map(combine).chain(cases.iter().cloned()).collect()
}

/// The cases that are one command of bare words.
fn plain_commands() -> Vec<String> {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || " -_./:=@,+".contains(c);
    let starts_with_program = |line: &str| {
        line.split(' ').next().is_some_and(|name| !name.contains('=') && !matches!(name, "time" | "coproc"))
    };
    let mut commands = cases();
    commands.retain(|line| line.chars().all(is_bare) && starts_with_program(line));
    assert!(commands.len() > 20);
    commands
}

fn gates() -> [Gate; 3] {
    LEVELS.map(|level| support::gate(None, level))
}

fn decisions(gates: &[Gate; 3], line: &str) -> [Decision; 3] {
    let call = support::bash(line);
    gates.each_ref().map(|gate| gate.evaluate(&call).decision)
}

fn is_looser(changed: [Decision; 3], original: [Decision; 3]) -> bool {
    changed.iter().zip(original).any(|(changed, original)| *changed < original)
}

fn assert_none(mut failures: Vec<String>) {
    failures.sort_by_key(String::len);
    let shortest = failures[..failures.len().min(20)].join("\n");
    assert!(failures.is_empty(), "{} lines break the law:\n{shortest}", failures.len());
}

#[test]
fn appending_a_command_never_loosens_a_verdict() {
    let (gates, cases, mut random, mut failures) = (gates(), cases(), Rng::with_seed(2), Vec::new());
    for line in lines() {
        let separator = pick(&mut random, &["\n", "; ", " && ", " || ", " | ", " & "]);
        let command = if random.bool() { "true" } else { pick(&mut random, &cases) };
        // Text after a heredoc's end or an escape changes it, and a trap does not see what `&` or `|` forks.
        let is_fragile = line.contains("<<") || line.ends_with('\\') || line.contains("trap ");
        let separator = if is_fragile { "\n\n" } else { separator };
        let longer = format!("{line}{separator}{command}");
        if is_looser(decisions(&gates, &longer), decisions(&gates, &line)) {
            failures.push(format!("{line:?} + {separator:?} + {command:?}"));
        }
    }
    assert_none(failures);
}

#[test]
fn a_lower_level_never_loosens_a_verdict() {
    let gates = gates();
    let is_out_of_order =
        |line: &String| !decisions(&gates, line).is_sorted_by(|lower, higher| lower >= higher);
    assert_none(lines().into_iter().filter(is_out_of_order).collect());
}

#[test]
fn a_project_policy_never_loosens_a_verdict() {
    let lists = json!({ "allow": ["*"], "deny": ["git *"] });
    let projects = [
        json!({ "currentMode": "high", "defaultDecision": "allow" }),
        json!({ "builtinLevels": false, "defaultDecision": "allow" }),
        json!({ "builtinLevels": true, "rules": { "low": lists, "medium": lists, "high": lists } }),
        json!({ "toolRules": [{ "tool": "*", "decision": "allow" }] }),
        json!({ "toolRules": [{ "tool": "bash", "decision": "ask" }] }),
        json!({ "roots": ["/etc", "/home/dev/other"], "secrets": { "except": ["/home/dev/project/.env"] } }),
    ];
    let users = [
        json!({}),
        json!({ "builtinLevels": false, "rules": { "low": { "allow": ["ls *", "echo *"] } } }),
        json!({ "rules": { "high": { "deny": ["rm *"] }, "medium": { "allow": ["rm *", "curl *"] } } }),
    ];
    let (calls, mut failures) =
        (lines().iter().map(|line| support::bash(line)).collect::<Vec<_>>(), Vec::new());
    for (user, level) in users.into_iter().zip([Level::Medium, Level::Low, Level::High]) {
        let config = support::config(Some(user), level);
        let alone = support::configured(config.clone());
        let before: Vec<_> = calls.iter().map(|call| alone.evaluate(call).decision).collect();
        for project in &projects {
            let both =
                support::configured(Config { project_policy: Some(project.to_string()), ..config.clone() });
            let loosened =
                calls.iter().zip(&before).filter(|(call, was)| both.evaluate(call).decision < **was);
            failures.extend(loosened.map(|(call, _)| format!("{} under {project}", call.input)));
        }
    }
    assert_none(failures);
}

#[test]
fn quoting_a_literal_word_changes_nothing() {
    let (gates, mut random, mut failures) = (gates(), Rng::with_seed(3), Vec::new());
    for line in plain_commands().iter().flat_map(|line| [line; 4]) {
        let quote = |word: &str| {
            let (start, end) = word.split_at(random.usize(..word.len()));
            match random.usize(..5) {
                0 => format!("'{word}'"),
                1 => format!("{start}\"{end}\""),
                2 => format!("{start}\\{end}"),
                3 => format!("$'{start}'{end}"),
                _ => word.to_owned(),
            }
        };
        let quoted = line.split_whitespace().map(quote).collect::<Vec<_>>().join(" ");
        if decisions(&gates, &quoted) != decisions(&gates, line) {
            failures.push(quoted);
        }
    }
    assert_none(failures);
}

#[test]
fn a_transparent_wrapper_changes_nothing() {
    let (gates, mut failures) = (gates(), Vec::new());
    let mut compare = |line: &str, wrapped: String| {
        let [before, after] = [line, &wrapped].map(|line| support::lowest_level(decisions(&gates, line)));
        if before != after {
            failures.push(format!("{wrapped:?} is {after}, not {before}"));
        }
    };
    for line in plain_commands() {
        for wrapper in ["command", "time", "env", "env LC_ALL=C", "nice -n 5", "nohup", "timeout 5", "exec"] {
            compare(&line, format!("{wrapper} {line}"));
        }
    }
    for line in cases().iter().filter(|line| bash_accepts(line) && !line.ends_with('\\')) {
        // An expansion error abandons one line of a script, but the whole of a group.
        if !line.contains('\n') {
            compare(line, format!("{{ {line}\n}}"));
            compare(line, format!("( {line}\n)"));
        }
        compare(line, format!("bash -c '{}'", line.replace('\'', r"'\''")));
        compare(line, format!("eval '{}'", line.replace('\'', r"'\''")));
    }
    assert_none(failures);
}

fn tool_calls() -> Vec<Call> {
    let paths =
        ["src/a.ts", "/etc/hosts", "../other/a b", "~/notes/[x]*.md", "a\"b\\c", ".git/config", "é/\n"];
    let call = |tool, path| support::call(tool, json!({ "path": path, "content": "x" }));
    let mut calls: Vec<_> = ["read", "write", "edit", "ls", "other"]
        .iter()
        .flat_map(|tool| paths.map(|path| call(tool, path)))
        .collect();
    calls.extend(
        [json!({}), json!({ "a.b": [1, { "equals": null }] })].map(|input| support::call("other", input)),
    );
    calls
}

#[test]
fn a_saved_offer_decides_its_call() {
    let calls: Vec<_> = lines().iter().map(|line| support::bash(line)).chain(tool_calls()).collect();
    let documents = [None, Some("\u{FEFF}{\r\n  \"rules\": { \"low\": { \"allow\": [\"ls *\"] } }\r\n}\r\n")];
    let (mut random, mut offers, mut failures) = (Rng::with_seed(4), 0, Vec::new());
    for call in &calls {
        let (document, level) = (*pick(&mut random, &documents), *pick(&mut random, &LEVELS));
        let gate = |policy| support::configured(Config { policy, ..support::config(None, level) });
        let explained = gate(document.map(String::from)).explain(call);
        for offer in [explained.allow_always, explained.allow_similar, explained.deny_always].iter().flatten()
        {
            offers += 1;
            let saved = amend(document, &Change::Add(offer.clone()));
            let decision = saved.map(|saved| gate(Some(saved)).evaluate(call).decision);
            if decision != Ok(offer.decision) || explained.verdict.decision != Decision::Ask {
                failures.push(format!("{} gets {decision:?} after {offer:?}", call.input));
            }
        }
    }
    assert_none(failures);
    assert!(offers > 100, "only {offers} offers were made");
}

/// With `-n`, bash only reads the line.
fn bash_accepts(line: &str) -> bool {
    let mut bash = Command::new("bash");
    bash.args(["-n", "-c", "--", line]).stdin(Stdio::null()).stderr(Stdio::null()).status().unwrap().success()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs bash 5")]
fn no_line_that_bash_rejects_is_allowed() {
    const DAMAGE: &str =
        r#"( ) { } ' " ` ; ;; & | && < > << <<< $( ${ $(( )) [[ ]] \ # ! =( fi done do then in esac"#;
    let damage: Vec<_> = DAMAGE.split(' ').chain(["\n", " ", ""]).collect();
    let gate = support::gate(None, Level::High);
    let is_allowed = |line: &String| gate.evaluate(&support::bash(line)).decision == Decision::Allow;
    let (allowed, mut random) =
        (lines().into_iter().filter(is_allowed).collect::<Vec<_>>(), Rng::with_seed(5));
    let damaged = (0..rounds() * 3).map(|_| {
        let line = pick(&mut random, &allowed);
        let start = line.floor_char_boundary(random.usize(..=line.len()));
        let end = line.floor_char_boundary(start + random.usize(..3));
        format!("{}{}{}", &line[..start], pick(&mut random, &damage), &line[end..])
    });
    let still_allowed: Vec<_> = damaged.filter(is_allowed).collect();
    assert!(still_allowed.len() > rounds() / 4);
    assert_none(still_allowed.into_iter().filter(|line| !bash_accepts(line)).collect());
}
