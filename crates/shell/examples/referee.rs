//! Compares the parser with `bash -n` on a corpus, and times it. No command is run.
//!
//! `cargo run --release -p gatepost-shell --example referee -- FOLDER` reads the folder's `.txt` files as
//! one command a line and its `.jsonl` files as tool calls.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

#[path = "../tests/parser/support/bash.rs"]
mod bash;

/// The share of what bash accepts that the parser must accept too, in percent.
const TARGET: f64 = 99.5;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: referee CORPUS_FOLDER")?;
    let mut paths =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let mut results = Vec::new();
    for path in paths {
        let commands = read_commands(&path)?;
        if !commands.is_empty() {
            println!("{}", path.display());
            print_times(&commands);
            results.push(agrees(&commands));
        }
    }
    if results.is_empty() {
        return Err("the folder has no commands in .txt or .jsonl files".into());
    }
    Ok(if results.contains(&false) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn read_commands(path: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let command_of = |line: &str| -> Result<String, Box<dyn Error>> {
        let call: serde_json::Value = serde_json::from_str(line)?;
        Ok(call["input"]["command"].as_str().ok_or("a call has no command")?.to_owned())
    };
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("txt") => Ok(std::fs::read_to_string(path)?.lines().map(str::to_owned).collect()),
        Some("jsonl") => std::fs::read_to_string(path)?.lines().map(command_of).collect(),
        _ => Ok(Vec::new()),
    }
}

fn print_times(commands: &[String]) {
    let time = |command: &String| {
        let start = Instant::now();
        drop(std::hint::black_box(gatepost_shell::parse(command)));
        start.elapsed()
    };
    let mut times: Vec<_> = commands.iter().map(time).collect();
    times.sort();
    println!(
        "  parse and drop: median {:?}, p99 {:?}",
        times[times.len() / 2],
        times[times.len() * 99 / 100]
    );
}

fn agrees(commands: &[String]) -> bool {
    let (mut both_accept, mut only_bash, mut only_parser) = (0_u32, 0_u32, 0_u32);
    for command in commands {
        match (bash::accepts(command), gatepost_shell::parse(command).error) {
            (true, None) => both_accept += 1,
            (true, Some(error)) => {
                only_bash += 1;
                let near: String = command[error.offset..].chars().take(60).collect();
                println!("  only bash accepts: {error} at {near:?}");
            }
            (false, None) => {
                only_parser += 1;
                println!("  ONLY THE PARSER ACCEPTS: {command:?}");
            }
            (false, Some(_)) => {}
        }
    }
    let valid = both_accept + only_bash;
    let share = 100.0 * f64::from(both_accept) / f64::from(valid);
    println!(
        "  {} commands; bash accepts {valid}, and the parser {both_accept} of those ({share:.2}%)",
        commands.len()
    );
    println!("  accepted by the parser alone: {only_parser}");
    share >= TARGET && only_parser == 0
}
