//! `gatepost hook HOST`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    host: String,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("no hook for {}", args.host)
}
