//! The decision log: one JSON line a record. `docs/log.md` gives the format.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use gatepost_core::{Decision, Level, Record};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub const VERSION: u64 = 1;

/// Steps and endings are text, so that a reader accepts ones added later.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub v: u64,
    pub time: String,
    pub agent: String,
    pub run_id: String,
    pub call_id: String,
    pub tool: String,
    pub input: Box<RawValue>,
    pub cwd: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    pub level: Level,
    pub verdict: Verdict,
    pub decision: Decision,
    pub ending: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub decision: Decision,
    pub reason: String,
    pub step: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

impl From<&gatepost_core::Verdict> for Verdict {
    fn from(verdict: &gatepost_core::Verdict) -> Self {
        let (reason, rule) = (verdict.reason.clone(), verdict.rule.clone());
        Self { decision: verdict.decision, reason, step: name(verdict.step), rule }
    }
}

/// The kebab-case name of one of the core's enum values.
pub fn name(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

impl Entry {
    pub fn new(record: &Record, agent: &str, root: Option<&str>) -> Result<Self> {
        let Record { run_id, call_id, tool, input, cwd, verdict, reason, actor, .. } = record.clone();
        let time = UNIX_EPOCH + Duration::from_millis(record.decided_at);
        Ok(Self {
            v: VERSION,
            time: humantime::format_rfc3339_millis(time).to_string(),
            agent: agent.to_owned(),
            run_id,
            call_id,
            tool,
            // In JSON text a line break can only stand between tokens.
            input: RawValue::from_string(input.replace(['\n', '\r'], ""))?,
            cwd,
            root: root.map(str::to_owned),
            level: record.level,
            verdict: Verdict::from(&verdict),
            decision: record.decision,
            ending: name(record.ending),
            reason,
            actor,
        })
    }

    /// Appends with one write, so concurrent writers never interleave.
    pub fn append_to(&self, path: &Path) -> Result<()> {
        let append = || {
            let mut file = open(path)?;
            let start = if ends_in_torn_line(&mut file)? { "\n" } else { "" };
            let line = [start, &serde_json::to_string(self)?, "\n"].concat();
            ensure!(file.write(line.as_bytes())? == line.len(), "the disk is full");
            Ok(())
        };
        append().with_context(|| format!("cannot write the log {}", path.display()))
    }
}

fn open(path: &Path) -> io::Result<File> {
    let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    file.read(true).append(true).create(true).open(path)
}

fn ends_in_torn_line(file: &mut File) -> io::Result<bool> {
    let mut last = [b'\n'];
    if file.metadata()?.len() > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
    }
    Ok(last != [b'\n'])
}
