//! Maps each agent's tools onto effects, so that a file tool and a shell command meet the same rules.

mod catalogue;
mod patch;
mod paths;

use crate::effect::{Analysis, Command, Effect, FileUse, Kind};
use crate::walk::{Walker, path_like_strings};
use crate::{Access, Action, Arena, Place, Value, path, pattern};
use catalogue::{Argument, Tool};
pub use paths::alternatives;
pub(crate) use paths::percent_decoded;
use serde_json::{Map, Value as Json};

/// The most paths that one call to a file tool may name.
const MAX_PATHS: usize = 10_000;

/// Whose tools a call uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Pi,
    OhMyPi,
    Claude,
    Codex,
    Gemini,
}

impl Agent {
    pub fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "pi" => Self::Pi,
            "oh-my-pi" => Self::OhMyPi,
            "claude" => Self::Claude,
            "codex" => Self::Codex,
            "gemini" => Self::Gemini,
            _ => return None,
        })
    }

    /// The name that pi gives to the tool that does the same, so that one rule serves every agent.
    pub fn common_name(self, tool: &str) -> Option<&'static str> {
        catalogue::find(self, tool).map(|tool| tool.common_name).filter(|name| !name.is_empty())
    }
}

type Input = Map<String, Json>;

/// What a tool call would do.
pub fn analyze<'a>(
    agent: Agent,
    name: &'a str,
    input: &'a Input,
    place: Place<'a>,
    arena: &'a Arena,
) -> Analysis<'a> {
    let analysis = match catalogue::find(agent, name) {
        Some(tool) if tool.common_name == "bash" => shell(agent, input, place, arena),
        tool => {
            let mut call = ToolCall { agent, place, effects: Vec::new(), kind: Kind::Tool };
            let read = match tool {
                Some(tool) => call.known(tool, input),
                None => call.unknown(input),
            };
            read.map(|()| {
                let command = Command {
                    kind: call.kind,
                    words: vec![Value::new(name)],
                    effects: call.effects,
                    ..Command::default()
                };
                Analysis { commands: vec![command], ..Analysis::default() }
            })
        }
    };
    analysis.unwrap_or_else(|refusal| Analysis { refusal: Some(refusal.into()), ..Analysis::default() })
}

fn text<'a>(input: &'a Input, key: &str) -> Result<Option<&'a str>, String> {
    match input.get(key) {
        None | Some(Json::Null) => Ok(None),
        Some(Json::String(text)) if text.contains('\0') => Err(format!("its `{key}` holds a NUL character")),
        Some(Json::String(text)) => Ok(Some(text)),
        Some(_) => Err(format!("its `{key}` is not a string")),
    }
}

fn shell<'a>(
    agent: Agent,
    input: &'a Input,
    place: Place<'a>,
    arena: &'a Arena,
) -> Result<Analysis<'a>, String> {
    let line = text(input, "command")?.ok_or("it has no `command`")?;
    let folder = match agent {
        Agent::OhMyPi => text(input, "cwd")?.map(|folder| paths::resolve(agent, folder, place)),
        Agent::Gemini => text(input, "dir_path")?.map(|folder| path::resolve(place.cwd, folder)),
        _ => None,
    };
    let mut variables = Vec::new();
    if let (Agent::OhMyPi, Some(environment)) = (agent, input.get("env").filter(|env| !env.is_null())) {
        let environment = environment.as_object().ok_or("its `env` is not an object")?;
        for name in environment.keys() {
            variables.push((name.as_str(), text(environment, name)?.unwrap_or_default()));
        }
    }
    let cwd = folder.map_or(place.cwd, |folder| arena.keep(folder).0);
    let mut analysis = Walker::new(line, place, arena).line_with_environment(cwd, &variables);
    if agent == Agent::Claude && input.get("dangerouslyDisableSandbox") == Some(&Json::Bool(true)) {
        let effects = vec![Effect::Does(Action::Elevate)];
        analysis.commands.push(Command { kind: Kind::Attachment, effects, ..Command::default() });
    }
    Ok(analysis)
}

struct ToolCall<'a> {
    agent: Agent,
    place: Place<'a>,
    kind: Kind,
    effects: Vec<Effect>,
}

impl ToolCall<'_> {
    fn known(&mut self, tool: &Tool, input: &Input) -> Result<(), String> {
        if tool.does != Action::Report {
            self.effects.push(Effect::Does(tool.does));
        }
        let mut named = false;
        for &(key, argument) in tool.arguments {
            let values: Vec<&str> = match input.get(key) {
                Some(Json::Array(items)) => items
                    .iter()
                    .map(|item| item.as_str().ok_or(format!("its `{key}` is not a list of strings")))
                    .collect::<Result<_, _>>()?,
                _ => text(input, key)?.into_iter().collect(),
            };
            if let (true, Argument::Folder(access)) = (values.iter().all(|value| value.is_empty()), argument)
            {
                self.file(access, self.place.cwd.to_owned(), None);
            }
            for value in values.into_iter().filter(|value| !value.is_empty()) {
                named = true;
                if self.effects.len() <= MAX_PATHS {
                    self.argument(argument, value, input)?;
                }
            }
        }
        let edits = input.get("edits").and_then(Json::as_array).filter(|_| self.agent == Agent::OhMyPi);
        for renamed in edits.into_iter().flatten() {
            let target = renamed.get("rename").and_then(Json::as_str);
            target.into_iter().for_each(|target| self.path(Access::Write, target));
        }
        match tool.arguments.first() {
            Some((key, Argument::File(_) | Argument::Patch)) if !named => Err(format!("it has no `{key}`")),
            _ if self.effects.len() > MAX_PATHS => Err("it names more than 10,000 paths".into()),
            _ => Ok(()),
        }
    }

    fn argument(&mut self, argument: Argument, value: &str, input: &Input) -> Result<(), String> {
        match argument {
            Argument::File(access) => self.path(access, value),
            Argument::Folder(access) if self.agent == Agent::OhMyPi => {
                let globs = value.split(';').flat_map(|one| paths::alternatives(one.trim()));
                globs.take(MAX_PATHS + 1).for_each(|glob| self.path(access, &pattern::from_glob(&glob)));
            }
            Argument::Folder(access) => self.path(access, value),
            Argument::Glob(access) => {
                let folder =
                    ["path", "dir_path"].iter().find_map(|key| input.get(*key)?.as_str()).unwrap_or(".");
                let folder = paths::resolve(self.agent, folder, self.place);
                if folder.len() > path::MAX_REAL_BYTES {
                    return Err("the folder that it searches is longer than 4,096 bytes".into());
                }
                // Claude Code takes several, with spaces or commas between them.
                let is_list = self.agent == Agent::Claude;
                let listed = value.split(|c| is_list && (c == ' ' || (c == ',' && !value.contains('{'))));
                for glob in listed
                    .filter(|glob| !glob.starts_with('!'))
                    .flat_map(paths::alternatives)
                    .take(MAX_PATHS + 1)
                {
                    let place = Place { cwd: &folder, ..self.place };
                    self.file(access, paths::resolve(self.agent, &pattern::from_glob(&glob), place), None);
                }
            }
            Argument::Address => self.address(value),
            Argument::Patch => {
                let files = patch::files(value);
                if files.is_empty() && !input.contains_key("paths") && !input.contains_key("path") {
                    self.kind = Kind::Unclear("its patch names no file in a known form");
                }
                files.into_iter().take(MAX_PATHS + 1).for_each(|(access, file)| self.path(access, file));
            }
            Argument::Code => {
                for string in path_like_strings(value).take(MAX_PATHS / 2) {
                    self.file(
                        Access::Hint,
                        path::resolve_with_home(self.place.cwd, self.place.home, string),
                        None,
                    );
                }
            }
            Argument::Foreign => {
                self.kind = Kind::Unclear("it is in a language that the gate does not read");
                for word in value.split([' ', '\t', '\n', '\'', '"', ';', '|', '(', ')']).take(MAX_PATHS / 2)
                {
                    self.file(
                        Access::Mention,
                        path::resolve_with_home(self.place.cwd, self.place.home, &word.replace('\\', "/")),
                        None,
                    );
                }
            }
        }
        Ok(())
    }

    fn address(&mut self, address: &str) {
        for word in address.split_whitespace().take(MAX_PATHS) {
            if word.get(..7).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file://")) {
                let file = paths::from_file_url(word.get(7..).unwrap_or_default());
                self.file(Access::Read, path::resolve("/", &file), None);
            } else if word.contains("://") {
                self.effects.push(Effect::Contacts(word.to_owned()));
            }
        }
    }

    fn path(&mut self, access: Access, written: &str) {
        if self.agent == Agent::OhMyPi {
            match paths::scheme(written) {
                Some("http" | "https") if access == Access::Read => {
                    self.effects.push(Effect::Does(Action::Download));
                    return self.address(written);
                }
                Some("skill" | "rule" | "agent" | "artifact" | "memory" | "local" | "omp")
                    if access == Access::Read && !written.contains("..") =>
                {
                    return;
                }
                Some(scheme) if scheme != "file" => {
                    self.kind = Kind::Unclear("its path is an address that may run a tool")
                }
                _ => {}
            }
            // A selector follows a colon: `.env:raw`, `a.zip:member`.
            for (at, _) in written.match_indices(':').filter(|(at, _)| *at > 0).take(8) {
                let (file, selector) = written.split_at(at);
                if !selector.starts_with("://") {
                    self.file(access, paths::resolve(self.agent, file, self.place), None);
                    self.file(
                        Access::Filter,
                        path::resolve(self.place.cwd, selector.trim_start_matches([':', '/'])),
                        None,
                    );
                }
            }
        }
        let goes_up = written.split('/').any(|name| name == "..") && self.agent != Agent::Pi;
        let spelled = goes_up.then(|| {
            if path::is_absolute(written) {
                written.to_owned()
            } else {
                format!("{}/{written}", self.place.cwd)
            }
        });
        self.file(access, paths::resolve(self.agent, written, self.place), spelled);
    }

    fn file(&mut self, access: Access, path: String, spelled: Option<String>) {
        // One past the limit is enough to refuse the call.
        if self.effects.len() <= MAX_PATHS {
            self.effects.push(Effect::File(FileUse { access, path, spelled, is_folder: false }));
        }
    }

    /// A tool that is not in the catalogue. Its arguments that are named like paths may still name a secret.
    fn unknown(&mut self, input: &Input) -> Result<(), String> {
        self.effects.push(Effect::Does(Action::Unknown));
        let mut pending: Vec<(&str, &Json)> =
            input.iter().map(|(key, value)| (key.as_str(), value)).collect();
        while let Some((key, value)) = pending.pop() {
            let lower = key.to_ascii_lowercase();
            let names_path = ["path", "file", "dir", "folder", "source", "dest", "target", "uri"]
                .iter()
                .any(|word| lower.contains(word));
            match value {
                Json::Object(members) => {
                    pending.extend(members.iter().map(|(key, value)| (key.as_str(), value)))
                }
                Json::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
                Json::String(text)
                    if (names_path || text.starts_with("file://"))
                        && text.len() <= path::MAX_REAL_BYTES
                        && !text.contains('\n') =>
                {
                    self.file(Access::Mention, paths::resolve(Agent::Pi, text, self.place), None);
                }
                _ => {}
            }
        }
        if self.effects.len() > MAX_PATHS { Err("it names more than 10,000 paths".into()) } else { Ok(()) }
    }
}
