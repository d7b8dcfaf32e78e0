//! Reasons for the model, and parts for a person.

use super::forms::Forms;
use super::{Finding, Judge};
use crate::{Decision, Level, Part, Step, Verdict, levels};
use gatepost_effects::{Access, Command, Effect, Kind, pattern};
use std::borrow::Cow;

/// The most parts that are listed. Those that are not allowed come first in line.
const MAX_PARTS: usize = 200;
const MAX_LISTED_EFFECTS: usize = 20;

/// The verdict on a call that no policy is asked about.
pub(crate) fn refusal(cause: &str) -> Verdict {
    let reason = format!(
        "gate: this call was refused because {cause}. Correct it, or do the work in smaller and simpler calls."
    );
    Verdict { decision: Decision::Deny, reason, step: Step::Refused, rule: None, paths: Vec::new() }
}

pub(super) fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        text.into()
    } else {
        [text.get(..text.floor_char_boundary(limit)).unwrap_or_default(), "…"].concat().into()
    }
}

pub(super) fn describe(effect: &Effect) -> String {
    match effect {
        Effect::Does(action) => levels::action(*action).1.to_owned(),
        Effect::File(file) => [levels::verb(file.access), " ", &pattern::display(&file.path)].concat(),
        Effect::Contacts(address) => ["contacts ", &pattern::display(address)].concat(),
    }
}

fn advice(finding: &Finding<'_>) -> &'static str {
    match (finding.step, finding.decision) {
        (_, Decision::Allow) => "",
        (Step::Secret, _) => {
            " Secrets are never shown or changed. Use a template such as .env.example, or ask the user for what you need."
        }
        (Step::GateFile, _) => " Only the user may change the gate. Tell them what you need.",
        (Step::Floor, _) => {
            " No level allows this. Do not retry it in another form; if it is needed, ask the user to do it."
        }
        (Step::NotUnderstood, _) => {
            " Write it as plain commands with literal arguments, or wait for a person's approval."
        }
        (_, Decision::Deny) => {
            " The user's policy forbids it. Do not work round the rule; take another approach or ask the user."
        }
        (_, Decision::Ask) => " It needs a person's approval.",
    }
}

impl<'j> Judge<'j> {
    fn text_of(&self, command: Option<&Command<'_>>) -> String {
        let Some(line) = self.analysis.line else {
            let paths = command.map(|command| self.tool_paths(command)).unwrap_or_default();
            return [self.call.tool.as_str()]
                .into_iter()
                .chain(paths.first().map(String::as_str))
                .collect::<Vec<_>>()
                .join(" ");
        };
        match command {
            Some(command) if command.written.is_empty() && !command.words.is_empty() => {
                Forms::new(command).expanded().to_owned()
            }
            Some(command) if command.written.is_empty() => {
                shortened(line.get(command.span.start..command.span.end).unwrap_or_default(), 2000)
                    .into_owned()
            }
            Some(command) => command.written.to_owned(),
            None => self.whole_line().to_owned(),
        }
    }

    pub(super) fn reason(&self, command: Option<&Command<'_>>, finding: &Finding<'_>) -> String {
        if let Some(reason) = finding.reason {
            return reason.to_owned();
        }
        let is_plain_rule =
            matches!(finding.step, Step::ToolRule | Step::Default) && !self.user.builtin_levels;
        match (finding.decision, finding.step) {
            (Decision::Allow, Step::BuiltIn) => match self.setup.level {
                Level::Low => "allowed at level low",
                Level::Medium => "allowed at level medium",
                Level::High | Level::Off => "allowed at level high",
            }
            .to_owned(),
            (Decision::Allow, _) => ["allowed: it ", &finding.why].concat(),
            (Decision::Deny, _) if is_plain_rule => {
                format!("gate: {} is not permitted in this run", shortened(&self.call.tool, 160))
            }
            _ => {
                let subject =
                    if self.analysis.line.is_some() { self.text_of(command) } else { self.call.tool.clone() };
                let level = if finding.step == Step::BuiltIn {
                    [" (level ", self.setup.level.name(), ")"].concat()
                } else {
                    String::new()
                };
                [
                    "gate: `",
                    &shortened(&subject, 160),
                    "` ",
                    &shortened(&finding.why, 400),
                    &level,
                    ".",
                    advice(finding),
                ]
                .concat()
            }
        }
    }

    /// Each command with its verdict and deciding step, in the order of the text and without repeats.
    pub fn parts(&self) -> Vec<(Part, Step)> {
        let mut parts: Vec<(Part, Step)> = Vec::new();
        self.findings(&mut |command, finding| {
            let weakest = (parts.len() >= MAX_PARTS).then(|| parts.iter().rposition(|(part, _)| part.decision < finding.decision));
            if weakest == Some(None) {
                return;
            }
            let length = self.analysis.line.map_or(0, str::len);
            let (start, end) = command.map_or((0, length), |command| (command.span.start, command.span.end));
            let is_shown = |effect: &&Effect| !matches!(effect, Effect::File(file) if matches!(file.access, Access::Mention | Access::Hint));
            let effects = command.iter().flat_map(|command| &command.effects).filter(is_shown).take(MAX_LISTED_EFFECTS);
            let has_values = command.is_some_and(|command| command.kind == Kind::Program && command.written.contains('$') && command.words.iter().all(|word| word.is_literal()));
            let text = match command.filter(|_| has_values) {
                Some(command) => Forms::new(command).expanded().to_owned(),
                None => self.text_of(command),
            };
            let part = Part {
                text: shortened(&text, 2000).into_owned(),
                start: start as u32,
                end: end as u32,
                decision: finding.decision,
                why: shortened(finding.reason.unwrap_or(&finding.why), 1000).into_owned(),
                effects: effects.map(|effect| shortened(&describe(effect), 400).into_owned()).collect(),
            };
            match parts.iter_mut().find(|(known, _)| (known.start, known.end, &known.text) == (part.start, part.end, &part.text)) {
                Some(known) if known.0.decision < part.decision => *known = (part, finding.step),
                Some(_) => {}
                None => {
                    if let Some(Some(at)) = weakest {
                        parts.remove(at);
                    }
                    let at = parts.iter().rposition(|(known, _)| known.start <= part.start).map_or(0, |at| at + 1);
                    parts.insert(at, (part, finding.step));
                }
            }
        });
        parts
    }
}
