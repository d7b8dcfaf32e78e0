//! Whether pi would load the extension. pi says nothing when it does not.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::{Finding, State, called, items, settings};
use crate::setup::{agent_folder, home_folder};

const ENTRY: &str = "dist/pi.js";

pub fn examine(root: &Path) -> Finding {
    // The project's entry for a package replaces the user's, and may name the user's copy.
    let folders = [root.join(".pi"), agent_folder()?];
    for folder in &folders {
        let file = folder.join("settings.json");
        let settings = settings(&file)?;
        for entry in items(&settings["packages"]).chain(items(&settings["extensions"])) {
            let Some(source) = entry.as_str().or_else(|| entry["source"].as_str()) else { continue };
            let package = package_folder(source, folder)?;
            if !is_gatepost(&package) && !is_gatepost(&package_folder(source, &folders[1])?) {
                continue;
            }
            return if is_filtered_out(entry) {
                Ok((State::Inactive, format!("{} turns the package's extension off", file.display())))
            } else if !package.join(ENTRY).is_file() {
                Ok((
                    State::Inactive,
                    format!("{} is missing, so pi runs ungated", package.join(ENTRY).display()),
                ))
            } else {
                called(None, None, root)
            };
        }
    }
    Ok((State::Absent, "not in pi's settings; run `pi install` with Gatepost's folder".into()))
}

/// Where pi keeps the package that a source names.
fn package_folder(source: &str, base: &Path) -> Result<PathBuf> {
    let before = |text: &'_ str, mark| text.split(mark).next().unwrap_or_default().to_owned();
    if let Some(spec) = source.strip_prefix("npm:") {
        return Ok(base.join("npm/node_modules").join(before(spec, '@')));
    }
    if source.starts_with("git:") || source.contains("://") {
        let address =
            source.split_once("://").map_or(source.trim_start_matches("git:"), |(_, address)| address);
        let separator = if source.contains("://") || !address.contains(':') { '/' } else { ':' };
        let (authority, path) = address.split_once(separator).unwrap_or_default();
        let host = before(authority.rsplit('@').next().unwrap_or_default(), ':');
        return Ok(base
            .join("git")
            .join(host)
            .join(before(&before(path, '@'), '#').trim_end_matches(".git")));
    }
    let local = source.strip_suffix(ENTRY).unwrap_or(source);
    Ok(match local.strip_prefix("~/") {
        Some(rest) => home_folder()?.join(rest),
        None => base.join(local),
    })
}

/// A package that is gone can be known only by its folder's name.
fn is_gatepost(package: &Path) -> bool {
    match settings(&package.join("package.json")).unwrap_or_default()["name"].as_str() {
        Some(name) => name == "gatepost",
        None => package.file_name().is_some_and(|name| name.to_string_lossy().starts_with("gatepost")),
    }
}

/// A filter that is not plainly for the extension is taken to be against it.
fn is_filtered_out(entry: &Value) -> bool {
    let includes = |pattern: &Value| {
        pattern
            .as_str()
            .is_some_and(|pattern| pattern.trim_start_matches('+').trim_start_matches("./") == ENTRY)
    };
    entry["extensions"].as_array().is_some_and(|filter| filter.is_empty() || !filter.iter().all(includes))
}
