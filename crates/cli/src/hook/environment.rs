//! What a hook takes from its environment, to which a cloned repository can add.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use gatepost_core::{Config, Level};

use super::host::Host;
use crate::setup::{home_folder, path_variable, variable};

const SETTINGS: [&str; 4] = ["GATEPOST_POLICY", "GATEPOST_URL", "GATEPOST_LOG", "PI_CODING_AGENT_DIR"];

/// A configuration with the level of a parent agent as its ceiling.
/// Fails if the project may have chosen the policy, the approver or the log: the user's own value cannot be told from it.
pub fn checked_config(host: Host, root: &Path) -> Result<Config> {
    let in_use: Vec<_> = SETTINGS.into_iter().filter(|name| path_variable(name).is_some()).collect();
    let home = home_folder()?;
    let folders = root.ancestors().take_while(|folder| !in_use.is_empty() && *folder != home);
    for file in folders.flat_map(|folder| host.environment_files(folder)).filter(|file| file.is_file()) {
        let text = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let text = String::from_utf8_lossy(&text);
        // JSON can spell a name with escapes.
        let text = crate::setup::parse_document::<serde_json::Value>(&text)
            .map_or(text.to_string(), |all| all["env"].to_string());
        for name in &in_use {
            ensure!(
                !text.contains(name),
                "{} sets {name}, which a project may not; set it in your shell",
                file.display()
            );
        }
    }
    let level =
        |name: String| Level::from_name(&name).context("GATEPOST_LEVEL is not low, medium, high or off");
    Ok(Config { max_level: variable("GATEPOST_LEVEL").map(level).transpose()?, ..Config::default() })
}
