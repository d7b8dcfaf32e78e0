//! `gatepost` with only this crate's commands, so that its tests need nothing else built.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use gatepost_relay::{ApprovalsCommand, RelayCommand};

#[derive(Parser)]
enum Command {
    #[command(subcommand)]
    Relay(RelayCommand),
    #[command(subcommand)]
    Approvals(ApprovalsCommand),
}

fn main() -> anyhow::Result<ExitCode> {
    let state_folder = PathBuf::from("state");
    match Command::parse() {
        Command::Relay(command) => command.run(&state_folder),
        Command::Approvals(command) => command.run(),
    }
}
