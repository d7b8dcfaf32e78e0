//! The `gatepost` command.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};
use gatepost_relay::{ApprovalsCommand, RelayCommand};

#[derive(Parser)]
#[command(name = "gatepost", version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the approval relay and manage its tokens
    #[command(subcommand)]
    Relay(RelayCommand),
    /// See and answer requests, with GATEPOST_URL and GATEPOST_APPROVER_TOKEN
    #[command(subcommand)]
    Approvals(ApprovalsCommand),
}

fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(|error| {
        eprintln!("gatepost: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Relay(command) => command.run(&state_folder()?),
        Command::Approvals(command) => command.run(&state_folder()?),
    }
}

fn state_folder() -> anyhow::Result<PathBuf> {
    let agent_folder = match std::env::var_os("PI_CODING_AGENT_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => PathBuf::from(folder),
        None => std::env::home_dir().context("cannot find the home folder")?.join(".pi/agent"),
    };
    Ok(agent_folder.join("gatepost"))
}
