//! What a replay found.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use gatepost_core::{Decision, Verdict};
use gatepost_relay::visible;
use serde::Serialize;

use super::fingerprint;
use crate::output::{counted, painted, shortened};

/// Distinct changes that are kept for each pair of decisions. Those past it are still counted.
const MAX_CHANGES: usize = 20_000;
const SHOWN_CHANGES: usize = 10;

#[derive(Serialize)]
struct Change {
    count: u64,
    tool: String,
    subject: String,
    reason: String,
}

#[derive(Serialize)]
struct Group {
    before: Decision,
    after: Decision,
    count: u64,
    changes: Vec<Change>,
    #[serde(skip)]
    places: HashMap<u64, usize>,
}

#[derive(Default, Serialize)]
pub struct Changes {
    pub calls: u64,
    pub skipped: u64,
    decisions: BTreeMap<Decision, u64>,
    pub changed: u64,
    groups: Vec<Group>,
}

impl Changes {
    pub fn new() -> Self {
        let decisions = [Decision::Allow, Decision::Ask, Decision::Deny].map(|decision| (decision, 0)).into();
        Self { decisions, ..Self::default() }
    }

    pub fn add(&mut self, tool: &str, subject: &str, before: Decision, verdict: Verdict) {
        let after = verdict.decision;
        self.calls += 1;
        *self.decisions.entry(after).or_default() += 1;
        if before == after {
            return;
        }
        self.changed += 1;
        let known = self.groups.iter().position(|group| (group.before, group.after) == (before, after));
        let at = known.unwrap_or_else(|| {
            self.groups.push(Group { before, after, count: 0, changes: Vec::new(), places: HashMap::new() });
            self.groups.len() - 1
        });
        let (group, key) = (&mut self.groups[at], fingerprint((tool, subject)));
        group.count += 1;
        if let Some(at) = group.places.get(&key) {
            group.changes[*at].count += 1;
        } else if group.changes.len() < MAX_CHANGES {
            group.places.insert(key, group.changes.len());
            let (tool, subject) = (shortened(tool), shortened(subject));
            group.changes.push(Change { count: 1, tool, subject, reason: verdict.reason });
        }
    }

    /// What became more permissive comes first, since a wrong allow does the most harm.
    pub fn sort(&mut self) {
        self.groups.sort_by_key(|group| {
            (group.after > group.before, Reverse(group.after.max(group.before)), group.after)
        });
        for group in &mut self.groups {
            group.changes.sort_by_key(|change| Reverse(change.count));
        }
    }

    pub fn print(&self, all: bool, out: &mut impl Write) -> io::Result<()> {
        for Group { before, after, count, changes, .. } in &self.groups {
            let [from, to] = [*before, *after].map(|decision| painted(decision, decision.name()));
            writeln!(out, "{from} -> {to}: {}", counted(*count, "call"))?;
            let mut unlisted = *count;
            for change in changes.iter().take(if all { usize::MAX } else { SHOWN_CHANGES }) {
                unlisted -= change.count;
                writeln!(out, "{:6}  {}  {}", change.count, visible(&change.tool), visible(&change.subject))?;
                writeln!(out, "        {}", visible(&change.reason))?;
            }
            if unlisted > 0 {
                writeln!(out, "        and {unlisted} more{}", if all { "" } else { "; --all lists them" })?;
            }
            writeln!(out)?;
        }
        let shares = self.decisions.iter().map(|(decision, count)| format!("{count} {}", decision.name()));
        let shares = shares.collect::<Vec<_>>().join(", ");
        writeln!(out, "Replayed {}: {shares}. {} would change.", counted(self.calls, "call"), self.changed)
    }
}
