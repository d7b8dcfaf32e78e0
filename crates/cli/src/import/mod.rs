//! `gatepost import claude`: a policy from Claude Code's permission lists.

mod paths;
mod rule;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use gatepost_core::{Decision, inspect};
use gatepost_relay::visible;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::output::{json_line, visible_json};
use crate::setup::{absolute, home_folder, parse_document, path_variable, read_document};
use rule::{Converted, ToolRule};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Convert Claude Code's permission lists, and name each rule that could not be carried over
    Claude(ClaudeArgs),
}

#[derive(clap::Args)]
#[command(after_help = "Exit code: 0 every rule was carried over, 1 some were not, 2 error.")]
pub struct ClaudeArgs {
    /// Settings files to merge [default: settings.json in CLAUDE_CONFIG_DIR, else in ~/.claude]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the policy and the notes as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Settings {
    permissions: Option<Permissions>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permissions {
    deny: Vec<String>,
    ask: Vec<String>,
    allow: Vec<String>,
    additional_directories: Vec<String>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

/// Something that was left out, or that means something else here.
#[derive(Serialize)]
struct Note {
    /// The key under `permissions`.
    key: String,
    rule: String,
    why: &'static str,
}

#[derive(Default)]
struct Import {
    tool_rules: Vec<ToolRule>,
    commands: Vec<String>,
    secrets: Vec<String>,
    roots: Vec<String>,
    notes: Vec<Note>,
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl Import {
    fn note(&mut self, key: &str, rule: &str, why: &'static str) {
        self.notes.push(Note { key: key.to_owned(), rule: rule.to_owned(), why });
    }

    /// `base` is the folder that a path with one leading `/` starts from.
    fn add(&mut self, permissions: Permissions, base: &str) {
        let Permissions { deny, ask, allow, additional_directories, others } = permissions;
        for (decision, list) in [(Decision::Deny, deny), (Decision::Ask, ask), (Decision::Allow, allow)] {
            for text in list {
                let Converted { tool_rules, commands, secrets, note } = rule::convert(&text, decision, base);
                add_new(&mut self.tool_rules, tool_rules);
                add_new(&mut self.commands, commands);
                add_new(&mut self.secrets, secrets);
                note.into_iter().for_each(|why| self.note(decision.name(), &text, why));
            }
        }
        for folder in additional_directories {
            if folder.starts_with('/') || folder.starts_with("~/") {
                add_new(&mut self.roots, [folder]);
            } else {
                self.note(
                    "additionalDirectories",
                    &folder,
                    "left out: add it to `roots` as an absolute path",
                );
            }
        }
        for (key, value) in others {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            match (key.as_str(), text.as_str()) {
                ("defaultMode", "default") => {}
                ("defaultMode", _) => {
                    self.note(&key, &text, "left out: no level is the same; choose a `currentMode`")
                }
                _ => self.note(&key, &text, "left out: Gatepost has no such setting"),
            }
        }
    }

    /// Claude Code tries deny, then ask, then allow. Tool rules go in that order, and all come before the lists.
    fn document(&mut self) -> Result<String> {
        self.tool_rules.sort_by_key(|rule| std::cmp::Reverse(rule.decision));
        // Like Claude Code's default mode, `low` asks before it changes or runs anything.
        let mut members = vec![r#""version": 1"#.to_owned(), r#""currentMode": "low""#.to_owned()];
        members.extend(list(&self.roots)?.map(|roots| format!(r#""roots": {roots}"#)));
        members.extend(list(&self.secrets)?.map(|globs| format!(r#""secrets": {{ "add": {globs} }}"#)));
        members.extend(list(&self.tool_rules)?.map(|rules| format!(r#""toolRules": {rules}"#)));
        members.extend(
            list(&self.commands)?.map(|all| format!(r#""rules": {{ "low": {{ "allow": {all} }} }}"#)),
        );
        let document = format!("{{\n  {}\n}}\n", members.join(",\n  "));
        inspect(&document).context("the converted policy would be refused")?;
        Ok(document)
    }
}

/// A JSON list with one item a line. None if it is empty.
fn list(items: &[impl Serialize]) -> Result<Option<String>> {
    let lines = items.iter().map(|item| Ok(visible_json(&serde_json::to_string(item)?)));
    let lines = lines.collect::<Result<Vec<_>>>()?;
    Ok((!lines.is_empty()).then(|| format!("[\n    {}\n  ]", lines.join(",\n    "))))
}

fn permissions(file: &Path) -> Result<Option<Permissions>> {
    let text = read_document(file)?.with_context(|| format!("{} does not exist", file.display()))?;
    let settings: Settings =
        parse_document(&text).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(settings.permissions)
}

/// A project's settings count from the project; any others from their own folder.
fn base(file: &Path, user_folder: &Path) -> Result<String> {
    let folder = absolute(&file.join(".."))?;
    let is_in_project = folder != absolute(user_folder)?;
    Ok(folder.strip_suffix("/.claude").filter(|_| is_in_project).unwrap_or(&folder).to_owned())
}

pub fn run(Command::Claude(ClaudeArgs { files, json }): Command) -> Result<ExitCode> {
    let user_folder = path_variable("CLAUDE_CONFIG_DIR")
        .map_or_else(|| home_folder().map(|home| home.join(".claude")), Ok)?;
    let files = if files.is_empty() { vec![user_folder.join("settings.json")] } else { files };
    let (mut import, mut has_permissions) = (Import::default(), false);
    for file in &files {
        if let Some(permissions) = permissions(file)? {
            has_permissions = true;
            import.add(permissions, &base(file, &user_folder)?);
        }
    }
    let names: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
    ensure!(has_permissions, "there is no `permissions` object in {}", names.join(" or "));
    let document = import.document()?;
    if json {
        json_line(
            &mut io::stdout(),
            &json!({ "policy": parse_document::<Value>(&document)?, "notes": import.notes }),
        )?;
    } else {
        io::stdout().write_all(document.as_bytes())?;
        for Note { key, rule, why } in &import.notes {
            writeln!(io::stderr(), "{}", visible(&format!("{key} {rule}: {why}")))?;
        }
    }
    Ok(ExitCode::from(u8::from(!import.notes.is_empty())))
}
