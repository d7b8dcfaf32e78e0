//! Seeded scripts. `SHELL_TEST_SCALE` multiplies their number, for a longer search.

use std::path::Path;
use std::process::{Command, Stdio};

use gatepost_shell::{parse, parse_expansions};

use crate::support::outline::Outline;
use crate::support::{bash, generate};

fn scripts(seed: u64, count: usize, most_edits: usize) -> impl Iterator<Item = String> {
    let scale: usize = std::env::var("SHELL_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count * scale).map(move |_| generate::script(&mut random, most_edits))
}

#[test]
fn damaged_scripts_give_valid_spans_and_no_panic() {
    for script in scripts(1, 10_000, 8) {
        let parsed = parse(&script);
        Outline::new(&script).list(&parsed.list);
        let expansions = parse_expansions(&script).map(|word| Outline::new(&script).word(&word));
        for error in parsed.error.into_iter().chain(expansions.err()) {
            assert!(script.is_char_boundary(error.offset), "{error:?} in {script:?}");
        }
    }
}

#[test]
fn what_is_accepted_bash_accepts() {
    let accepted = scripts(2, 1_500, 3).filter(|script| parse(script).error.is_none());
    let wrong: Vec<_> = accepted.filter(|script| !bash::accepts(script)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The arguments of each program that bash looks for, with no program on its path.
fn programs_run(script: &str, folder: &Path) -> Vec<Vec<String>> {
    let log = folder.join(".log");
    std::fs::write(&log, "").unwrap();
    // A record is kept on one line, so that it is one write.
    let recorder = r#"() { printf -v line '%s:END:' "$@"; echo "${line//$'\n'/:NEWLINE:}" >>"$LOG"; }"#;
    let mut bash = Command::new("bash");
    bash.args(["-c", "--", script]).current_dir(folder).stdin(Stdio::null());
    bash.env("BASH_ENV", folder.join(".start"))
        .env("LOG", &log)
        .env("w", "ab")
        .env_remove("u")
        .env_remove("v");
    std::fs::write(folder.join(".start"), format!("PATH=$PWD/none\ncommand_not_found_handle{recorder}"))
        .unwrap();
    // Reading the output to its end also waits for whatever the script left in the background.
    bash.output().unwrap();
    let records = String::from_utf8_lossy(&std::fs::read(log).unwrap()).into_owned();
    let arguments =
        |line: &str| line.split_terminator(":END:").map(|word| word.replace(":NEWLINE:", "\n")).collect();
    records.split_terminator('\n').map(arguments).collect()
}

/// A word that is not literal may become any number of arguments, so the comparison stops there.
fn predicts(words: &[Option<String>], arguments: &[String]) -> bool {
    let known: Vec<_> = words.iter().map_while(Clone::clone).collect();
    arguments.starts_with(&known) && (known.len() < words.len() || known.len() == arguments.len())
}

#[test]
fn every_program_that_bash_runs_is_in_the_tree() {
    let (mut compared, mut wrong) = (0, Vec::new());
    for script in scripts(3, 1_000, 2) {
        let (parsed, mut outline) = (parse(&script), Outline::new(&script));
        outline.list(&parsed.list);
        if parsed.error.is_some() || outline.has_unread_text {
            continue;
        }
        for arguments in programs_run(&script, tempfile::tempdir().unwrap().path()) {
            compared += 1;
            if !outline.commands.iter().any(|words| predicts(words, &arguments)) {
                wrong.push(format!("{script:?} ran {arguments:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(compared > 500, "only {compared} programs ran");
}
