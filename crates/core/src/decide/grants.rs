//! What "for this run" covers: the same command, with the same effects.

use super::forms::Forms;
use super::{Finding, Judge};
use crate::{Decision, Grant, Step};
use gatepost_effects::{Action, Command, Effect, Kind, Value, pattern};

impl<'j> Judge<'j> {
    pub(super) fn granted(&self, command: Option<&Command<'j>>, finding: Finding<'j>) -> Finding<'j> {
        if finding.decision != Decision::Ask || self.grants.is_empty() {
            return finding;
        }
        match self.grant_for(command) {
            Some(wanted)
                if self.grants.iter().any(|grant| grant.tool == wanted.tool && grant.key == wanted.key) =>
            {
                Finding::new(Decision::Allow, Step::Grant, "was allowed for this run")
            }
            _ => finding,
        }
    }

    /// Whether a command's words and effects say all that it would do.
    fn stands_alone(&self, command: &Command<'_>) -> bool {
        let is_vague = |effect: &Effect| match effect {
            Effect::Does(action) => matches!(action, Action::UnknownValue | Action::RunsDownloadedFile),
            Effect::File(file) => !pattern::is_literal(&file.path),
            Effect::Contacts(_) => false,
        };
        let has_redirects = self
            .analysis
            .line
            .and_then(|line| line.get(command.span.start..command.span.end))
            .is_some_and(|text| text.contains('<'));
        matches!(command.kind, Kind::Program | Kind::Wrapper)
            && command.upstream.is_empty()
            && command.instructions.is_none()
            && !has_redirects
            && command.words.iter().all(Value::is_literal)
            && !command.effects.iter().any(is_vague)
    }

    fn grant_for(&self, command: Option<&Command<'j>>) -> Option<Grant> {
        let (text, mut key) = match (command, self.analysis.line) {
            (Some(command), Some(_)) if self.stands_alone(command) => {
                let text = Forms::new(command).expanded().to_owned();
                let outer = self
                    .wrappers(command)
                    .map(|wrapper| super::forms::program(wrapper))
                    .filter(|name| matches!(*name, "sudo" | "doas"));
                let key = outer.fold(format!("command\n{text}"), |key, name| key + "\n" + name);
                (text, key)
            }
            (_, Some(line)) => self
                .spend(line.len())
                .then(|| (self.whole_line().to_owned(), format!("line\n{}\n{line}", self.cwd)))?,
            (command, None) => {
                match command.map(|command| self.tool_paths(command)).filter(|paths| !paths.is_empty()) {
                    Some(paths) if command.is_some_and(|command| command.kind == Kind::Tool) => {
                        (paths.join(", "), "paths".to_owned())
                    }
                    _ => {
                        let input = serde_json::Value::Object(self.input.clone()).to_string();
                        (input.clone(), format!("input\n{input}"))
                    }
                }
            }
        };
        for effect in command.iter().flat_map(|command| &command.effects) {
            key.extend(["\n", &super::wording::describe(effect)]);
            if let Effect::File(file) = effect {
                key.extend(self.targets(file));
            }
        }
        Some(Grant {
            tool: self.call.tool.clone(),
            text: super::wording::shortened(&text, 200).into_owned(),
            key,
        })
    }

    /// The grants that would lift every ask of this call.
    pub fn needed_grants(&self) -> Vec<Grant> {
        let mut grants: Vec<Grant> = Vec::new();
        self.findings(&mut |command, finding| {
            if finding.decision == Decision::Ask && self.spend(grants.len()) {
                grants.extend(self.grant_for(command).filter(|grant| !grants.contains(grant)));
            }
        });
        grants
    }
}
