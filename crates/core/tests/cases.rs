//! Shell lines and the lowest built-in level that allows each, from the files in `cases/`.
//! A line there is `LEVEL COMMAND`, with `⏎` for a newline. The commands are never run.

mod support;

use gatepost_core::Level;
use std::fs;

#[test]
fn every_case_gets_its_level() {
    let gates = [Level::Low, Level::Medium, Level::High].map(|level| support::gate(None, level));
    let (mut failures, mut count) = (Vec::new(), 0);
    for file in fs::read_dir("tests/cases").unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (expected, command) = line.split_once(' ').unwrap();
            let call = support::bash(&command.trim_start().replace('⏎', "\n"));
            let verdicts = gates.each_ref().map(|gate| gate.evaluate(&call));
            let actual = support::lowest_level(verdicts.each_ref().map(|verdict| verdict.decision));
            if actual != expected {
                let strictest = verdicts.iter().max_by_key(|verdict| verdict.decision).unwrap();
                failures.push(format!("{line}\n    is {actual}: {}", strictest.reason));
            }
            count += 1;
        }
    }
    assert!(count > 0);
    assert!(failures.is_empty(), "{} of {count} cases fail:\n{}", failures.len(), failures.join("\n"));
}
