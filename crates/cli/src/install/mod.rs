//! `gatepost install HOST` and `gatepost uninstall HOST`.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    host: String,
}

pub fn install(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("cannot install for {}", args.host)
}

pub fn uninstall(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("cannot uninstall for {}", args.host)
}
