//! Every example in the program tables gets the level it claims, and the reference page lists every program.

mod support;

use gatepost_core::{Decision, Level};
use std::{collections::BTreeMap, env, fs, path::PathBuf};
use toml::Table;

fn families() -> BTreeMap<String, Table> {
    let folder = env::var("GATEPOST_PROGRAMS").unwrap_or("../effects/programs".into());
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let read = |path: PathBuf| {
        (
            path.file_stem().unwrap().to_str().unwrap().into(),
            toml::from_str(&fs::read_to_string(&path).unwrap()).unwrap(),
        )
    };
    files.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).map(read).collect()
}

const CLAIMS: [&str; 5] = ["low", "medium", "high", "ask", "deny"];

fn examples<'t>(entry: &'t toml::Value, claim: &str) -> impl Iterator<Item = &'t str> {
    entry
        .get(claim)
        .and_then(toml::Value::as_array)
        .into_iter()
        .flatten()
        .map(|example| example.as_str().unwrap())
}

#[test]
fn every_example_gets_its_level() {
    let gates = [Level::Low, Level::Medium, Level::High].map(|level| support::gate(None, level));
    let mut failures = Vec::new();
    for (name, entry) in families().values().flatten() {
        for claim in CLAIMS {
            for example in examples(entry, claim) {
                let verdicts = gates.each_ref().map(|gate| gate.evaluate(&support::bash(example)));
                let actual = support::lowest_level(verdicts.each_ref().map(|verdict| verdict.decision));
                if actual != claim {
                    let strictest = verdicts.iter().rfind(|verdict| verdict.decision != Decision::Allow);
                    failures.push(format!(
                        "[{name}] {example:?}: {actual}, not {claim}. {}",
                        strictest.map_or("", |verdict| &verdict.reason)
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{} examples fail:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn every_program_has_an_example() {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for (name, entry) in families().values().flatten() {
        *counts.entry(name.split(' ').next().unwrap().into()).or_default() +=
            CLAIMS.iter().flat_map(|claim| examples(entry, claim)).count();
    }
    assert!(counts.len() >= 200);
    counts.retain(|_, count| *count == 0);
    assert_eq!(counts, BTreeMap::new());
}

fn reference() -> String {
    let mut page = String::from(
        "# Programs\n\nGenerated from the [program tables](program-tables.md). Each row shows one example for each level that\n\
         the program's entries give one for, run in the workspace. The shell's builtins, `env`, `xargs` and `find` are known too.\n",
    );
    for (family, entries) in families() {
        page += &format!(
            "\n## {family}\n\n| Program | Low | Medium | High | Always asks |\n|---|---|---|---|---|\n"
        );
        let mut programs: BTreeMap<&str, Vec<&toml::Value>> = BTreeMap::new();
        for (name, entry) in &entries {
            programs.entry(name.split(' ').next().unwrap()).or_default().push(entry);
        }
        for (program, own) in programs {
            let aliases =
                entries.get(program).and_then(|entry| entry.get("aliases")?.as_str()).unwrap_or_default();
            page += &format!(
                "| {}",
                [program].into_iter().chain(aliases.split_whitespace()).collect::<Vec<_>>().join(", ")
            );
            for claim in &CLAIMS[..4] {
                let example = own
                    .iter()
                    .flat_map(|entry| examples(entry, claim))
                    .find(|example| !example.contains(['\n', '`', '|']));
                page += &example.map_or(" |".into(), |example| format!(" | `{example}`"));
            }
            page += " |\n";
        }
    }
    page
}

#[test]
fn the_reference_page_is_current() {
    let path = "../../docs/programs.md";
    if env::var_os("UPDATE").is_some() {
        fs::write(path, reference()).unwrap();
    }
    assert!(fs::read_to_string(path).is_ok_and(|page| page == reference()), "run this test with UPDATE=1");
}
