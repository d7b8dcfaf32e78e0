//! The tool calls in pi's own session files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::parse;
use crate::lines::Line;
use crate::setup::{agent_folder, parse_document, path_variable, read_document, with_home};

#[derive(Deserialize)]
struct SessionLine<'a> {
    #[serde(rename = "type")]
    kind: String,
    cwd: Option<String>,
    timestamp: Option<String>,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    role: String,
    #[serde(rename = "stopReason")]
    stop_reason: Option<String>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: String,
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

pub struct ToolCall<'a> {
    pub id: String,
    pub time: String,
    pub tool: String,
    pub input: &'a str,
}

/// The session's working folder, if this line is a session's header.
pub fn header(line: &Line<'_>) -> Option<String> {
    parse::<SessionLine<'_>>(line).ok().filter(|line| line.kind == "session")?.cwd
}

pub fn calls<'a>(line: &Line<'a>) -> Result<Vec<ToolCall<'a>>> {
    let SessionLine { timestamp, message, .. } = parse(line)?;
    // pi runs no call of a message that was cut short.
    let has_calls = |message: &Message<'_>| {
        message.role == "assistant" && !matches!(message.stop_reason.as_deref(), Some("aborted" | "error"))
    };
    let content = message.filter(has_calls).and_then(|message| message.content).map(RawValue::get);
    let blocks: Vec<Block<'a>> =
        serde_json::from_str(content.filter(|text| text.starts_with('[')).unwrap_or("[]"))?;
    let calls = blocks.into_iter().filter(|block| block.kind == "toolCall").map(|block| {
        Ok(ToolCall {
            id: block.id.unwrap_or_default(),
            time: timestamp.clone().unwrap_or_default(),
            tool: block.name.context("a tool call has no name")?,
            input: block.arguments.map_or("{}", RawValue::get),
        })
    });
    calls.collect()
}

/// Where pi keeps sessions when no flag or project says otherwise.
pub fn default_folder() -> Result<PathBuf> {
    let agent = agent_folder()?;
    let setting = || {
        let settings: Value = parse_document(&read_document(&agent.join("settings.json")).ok()??).ok()?;
        settings["sessionDir"].as_str().map(PathBuf::from)
    };
    path_variable("PI_CODING_AGENT_SESSION_DIR")
        .or_else(setting)
        .map_or(Ok(agent.join("sessions")), with_home)
}

/// The `.jsonl` files below a folder, in the order of their names. Links to folders are not followed.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            files.extend(files_in(&path)?);
        } else if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl")) && path.is_file() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
