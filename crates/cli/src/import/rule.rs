//! One of Claude Code's rules. In doubt, an allow is left out, and a deny or an ask is made wider.

use gatepost_core::Decision;
use serde::Serialize;
use serde_json::{Value, json};

use super::paths;

const READERS: &[&str] = &["read", "grep", "find", "ls"];
const SHELL_PARAMETERS: [&str; 4] =
    ["run_in_background", "timeout", "description", "dangerouslyDisableSandbox"];

#[derive(PartialEq, Serialize)]
pub struct ToolRule {
    tool: String,
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    conditions: Option<Value>,
    pub decision: Decision,
}

#[derive(Default)]
pub struct Converted {
    pub tool_rules: Vec<ToolRule>,
    /// For the allow list of the lowest level.
    pub commands: Vec<String>,
    pub secrets: Vec<String>,
    pub note: Option<&'static str>,
}

impl Converted {
    fn left_out(why: &'static str) -> Self {
        Self { note: Some(why), ..Self::default() }
    }

    fn noting(self, why: &'static str) -> Self {
        Self { note: Some(why), ..self }
    }
}

struct Rule {
    /// The names that Gatepost's rules use, which cover every agent where they are pi's.
    tools: Vec<String>,
    decision: Decision,
    restricts: bool,
}

fn tools(name: &str, restricts: bool) -> Vec<String> {
    let known: &[&str] = match name.to_ascii_lowercase().as_str() {
        "bash" => &["bash"],
        "read" if restricts => READERS,
        "read" => &["read"],
        "edit" => &["edit", "write"],
        "write" => &["write"],
        "grep" => &["grep"],
        "glob" => &["find"],
        "ls" => &["ls"],
        "webfetch" => &["WebFetch"],
        "agent" | "task" => &["Agent", "Task"],
        _ if name
            .strip_prefix("mcp__")
            .is_some_and(|server| !server.contains("__") && !server.ends_with('*')) =>
        {
            return vec![format!("{name}__*")];
        }
        _ => &[name],
    };
    known.iter().map(|tool| (*tool).to_owned()).collect()
}

/// Whether Claude Code takes this name in an allow rule. It ignores others, which here could match real tools.
fn can_allow(name: &str) -> bool {
    match name.strip_prefix("mcp__") {
        Some(rest) => {
            rest.split("__").next().is_some_and(|server| !server.is_empty() && !server.contains('*'))
        }
        None => {
            let is_capitalised = name.starts_with(char::is_uppercase)
                && (name == "LS" || name.chars().nth(1).is_some_and(char::is_lowercase));
            is_capitalised
                && !name.contains('*')
                && (name == "WebFetch" || !name.eq_ignore_ascii_case("WebFetch"))
        }
    }
}

pub fn convert(text: &str, decision: Decision, base: &str) -> Converted {
    let (text, restricts) = (text.trim(), decision != Decision::Allow);
    let (name, rest) = text.split_once('(').map_or((text, None), |(name, rest)| (name, Some(rest)));
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.*".contains(c));
    let is_well_formed = is_name(name) && rest.is_none_or(|rest| rest.len() > 1 && rest.ends_with(')'));
    if !is_name(name.trim()) || !(restricts || is_well_formed && can_allow(name)) {
        return Converted::left_out("left out: Claude Code does not read it as a rule either");
    }
    let name = name.trim();
    let rule = Rule { tools: tools(name, restricts), decision, restricts };
    let content = rest
        .map(|rest| rest.strip_suffix(')').unwrap_or(rest).trim().replace("\\(", "(").replace("\\)", ")"));
    let Some(content) = content.filter(|content| content != "*") else { return rule.whole() };
    match name.to_ascii_lowercase().as_str() {
        _ if content.is_empty() => rule.unknown(),
        "bash" if content.split_once(':').is_some_and(|(key, _)| SHELL_PARAMETERS.contains(&key)) => {
            rule.unknown()
        }
        "bash" => rule.command(&content),
        tool @ ("read" | "edit") => rule.path(&content, base, tool),
        "write" | "grep" | "glob" | "ls" | "multiedit" | "notebookedit" if !restricts => {
            Converted::left_out("left out: Claude Code consults paths only in Read and Edit rules")
        }
        tool @ ("write" | "grep" | "glob" | "ls" | "multiedit" | "notebookedit") => {
            rule.path(&content, base, tool)
        }
        "webfetch" => {
            content.strip_prefix("domain:").map_or_else(|| rule.unknown(), |domain| rule.domain(domain))
        }
        "agent" | "task" if !content.contains(':') => rule.matching("subagent_type", "glob", &[content]),
        _ => rule.unknown(),
    }
}

impl Rule {
    fn with(&self, conditions: &[Option<Value>]) -> Converted {
        let rules = self.tools.iter().flat_map(|tool| {
            let rule = |conditions| ToolRule { tool: tool.clone(), conditions, decision: self.decision };
            conditions.iter().cloned().map(rule).collect::<Vec<_>>()
        });
        Converted { tool_rules: rules.collect(), ..Converted::default() }
    }

    fn whole(&self) -> Converted {
        self.with(&[None])
    }

    fn matching(&self, argument: &str, kind: &str, patterns: &[String]) -> Converted {
        self.with(&Vec::from_iter(
            patterns.iter().map(|pattern| Some(json!({ argument: { kind: pattern } }))),
        ))
    }

    fn unknown(&self) -> Converted {
        match self.restricts {
            true => self
                .whole()
                .noting("made wider: it now covers the whole tool, as its condition has no equivalent"),
            false => Converted::left_out("left out: its condition has no equivalent"),
        }
    }

    fn command(&self, content: &str) -> Converted {
        let prefix = content.strip_suffix(":*").map(str::trim_end);
        if prefix == Some("") || (!self.restricts && prefix.is_some_and(|prefix| prefix.contains('*'))) {
            return self.unknown();
        }
        let pattern = prefix.map_or_else(|| content.to_owned(), |prefix| format!("{prefix} *"));
        // A last ` *` also matches no arguments, if it is the only wildcard.
        let bare = pattern.strip_suffix(" *").filter(|start| self.restricts || !start.contains('*'));
        let commands: Vec<String> = bare.map(str::to_owned).into_iter().chain([pattern.clone()]).collect();
        if !self.restricts {
            return Converted { commands, ..Converted::default() };
        }
        // A tool rule's glob has no escapes, so a literal star becomes a wildcard.
        let globs = commands.iter().map(|command| command.replace("\\*", "*").replace("\\\\", "*"));
        self.matching("command", "glob", &Vec::from_iter(globs))
    }

    fn path(&self, content: &str, base: &str, tool: &str) -> Converted {
        if content.starts_with('!') {
            return Converted::left_out("left out: a rule cannot make an exception to another");
        }
        if !self.restricts {
            return match paths::narrow(content, base) {
                Some((kind, pattern)) => self.matching("path", kind, &[pattern]),
                None => self.unknown(),
            };
        }
        let globs = paths::wide(content, base);
        match (tool, self.decision) {
            // Secrets are guarded in the shell too, as Claude Code does for what may not be read.
            ("read", Decision::Deny) => Converted { secrets: globs, ..Converted::default() },
            ("read" | "edit", _) => self.matching("path", "glob", &globs).noting(
                "carried over for the file tools only: shell commands that use these paths are not covered",
            ),
            _ => self.matching("path", "glob", &globs),
        }
    }

    fn domain(&self, domain: &str) -> Converted {
        let domain = domain.trim().trim_end_matches('.');
        if domain == "*" {
            return self.whole();
        }
        if domain.is_empty() || !domain.chars().all(|c| c.is_ascii_alphanumeric() || "-_.*".contains(c)) {
            return self.unknown();
        }
        let host = domain.replace('.', r"\.");
        let regex = if self.restricts {
            // A host with an escape, a space or a letter outside ASCII could be another spelling of this one.
            let host = host.replace('*', "[^/?#]*");
            format!(r"(?i)^\s*([a-z]+:[/\\]*)?(([^/?#]*@)?{host}\.?([:/?#\\]|$)|[^/?#]*[^!-$&-~])")
        } else {
            let (below, host) = host.strip_prefix(r"*\.").map_or(("", &*host), |host| (r"([\w-]+\.)+", host));
            format!(r"(?i)^https?://{below}{}(:\d+)?([/?#]|$)", host.replace('*', r"[\w-]*"))
        };
        self.matching("url", "regex", &[regex])
    }
}
