//! Counts of a log's records, in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use gatepost_core::Decision;
use gatepost_relay::visible;
use serde::Serialize;

use crate::log::Entry;
use crate::output::{counted, shortened};

const MAX_NAMES: usize = 1000;
const SHOWN_NAMES: usize = 10;

#[derive(Default, Serialize)]
struct Tally(BTreeMap<String, u64>);

impl Tally {
    fn add(&mut self, name: &str) {
        let name = shortened(name);
        let has_room = self.0.len() < MAX_NAMES || self.0.contains_key(&name);
        *self.0.entry(if has_room { name } else { "(other)".into() }).or_default() += 1;
    }

    fn print(&self, title: &str, out: &mut impl Write) -> io::Result<()> {
        let mut counts: Vec<_> = self.0.iter().collect();
        counts.sort_by_key(|(_, count)| Reverse(**count));
        let mut shown: Vec<_> = counts
            .iter()
            .take(SHOWN_NAMES)
            .map(|(name, count)| format!("{} {count}", visible(name)))
            .collect();
        if counts.len() > SHOWN_NAMES {
            shown.push(format!("and {} more", counts.len() - SHOWN_NAMES));
        }
        if shown.is_empty() { Ok(()) } else { writeln!(out, "{title:11}{}", shown.join(", ")) }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    records: u64,
    pub skipped: u64,
    first: Option<String>,
    last: Option<String>,
    decisions: Tally,
    endings: Tally,
    agents: Tally,
    tools: Tally,
    /// By the rule, or else the step, that gave the verdict.
    asked_by: Tally,
    denied_by: Tally,
}

impl Summary {
    pub fn add(&mut self, entry: &Entry) {
        self.records += 1;
        // Times have one format, so they sort as text.
        if self.first.as_ref().is_none_or(|first| entry.time < *first) {
            self.first = Some(entry.time.clone());
        }
        self.last = self.last.take().max(Some(entry.time.clone()));
        self.decisions.add(entry.decision.name());
        self.endings.add(&entry.ending);
        self.agents.add(&entry.agent);
        self.tools.add(&entry.tool);
        let cause = entry.verdict.rule.as_ref().unwrap_or(&entry.verdict.step);
        match entry.verdict.decision {
            Decision::Allow => {}
            Decision::Ask => self.asked_by.add(cause),
            Decision::Deny => self.denied_by.add(cause),
        }
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let span = self.first.as_ref().zip(self.last.as_ref());
        let span = span.map(|(first, last)| visible(&format!(" from {first} to {last}"))).unwrap_or_default();
        writeln!(out, "{}{span}", counted(self.records, "record"))?;
        self.decisions.print("decisions", out)?;
        self.endings.print("endings", out)?;
        self.agents.print("agents", out)?;
        self.tools.print("tools", out)?;
        self.asked_by.print("asked by", out)?;
        self.denied_by.print("denied by", out)
    }
}
