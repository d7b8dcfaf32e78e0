//! Finds or fetches a Node that pi accepts, and installs npm packages with it.

use crate::system::{conda_install, is_on_path, output, run, tools_folder};
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

const OLDEST: (u32, u32) = (22, 19);

fn is_recent(node: &Path) -> bool {
    let version = output(Command::new(node).arg("--version")).unwrap_or_default();
    let mut numbers = version.trim_start_matches('v').split('.').map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= OLDEST
}

/// The folder of a Node of our own, unless the machine's will do.
fn own_node() -> Result<Option<PathBuf>> {
    if is_recent("node".as_ref()) {
        return Ok(None);
    }
    let folder = tools_folder("node")?;
    let installed = || {
        ["bin", "node_modules/.bin"]
            .iter()
            .map(|bin| folder.join(bin))
            .find(|bin| is_recent(&bin.join("node")))
    };
    if installed().is_none() {
        if is_on_path("micromamba") {
            conda_install(&folder, &["nodejs=24"])?;
        } else if is_on_path("npm") {
            run(Command::new("npm").args(["install", "--no-save", "node@24", "--prefix"]).arg(&folder))?;
        }
    }
    match installed() {
        Some(bin) => Ok(Some(bin)),
        None => bail!(
            "Node {}.{} or later is needed. Install it, or npm or micromamba to fetch it with.",
            OLDEST.0,
            OLDEST.1
        ),
    }
}

/// A command for `node` or `npm`, with a recent Node first on its path.
pub fn command(program: &str) -> Result<Command> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(program);
    command.env("PATH", env::join_paths(own_node()?.into_iter().chain(env::split_paths(&path)))?);
    Ok(command)
}

/// Installs a folder's locked packages, unless they are there already.
pub fn install(folder: &str) -> Result<()> {
    let lock = fs::read(Path::new(folder).join("package-lock.json"))?;
    let installed = Path::new(folder).join("node_modules/.installed-lock.json");
    if fs::read(&installed).is_ok_and(|known| known == lock) {
        return Ok(());
    }
    run(command("npm")?.args(["ci", "--no-audit", "--no-fund"]).current_dir(folder))?;
    Ok(fs::write(installed, lock)?)
}
