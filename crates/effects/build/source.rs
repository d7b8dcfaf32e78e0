//! The table files as they are written, gathered into a tree of programs and subcommands.

use serde::Deserialize;
use std::{collections::BTreeMap, fs, path::Path};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub aliases: String,
    pub does: Option<String>,
    pub bare: Option<String>,
    pub operands: String,
    pub default: String,
    pub here: Option<String>,
    pub flags: String,
    pub values: String,
    pub options: BTreeMap<String, OptionForm>,
    pub open: bool,
    pub shared: bool,
    pub stops: bool,
    pub words: bool,
    pub bundled: bool,
    pub interpreter: Option<String>,
    pub prints: Option<String>,
    pub tool: bool,
    low: Vec<String>,
    medium: Vec<String>,
    high: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a role, or a table with the keys of an option")]
pub enum OptionForm {
    Role(String),
    Table(Box<Meaning>),
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Meaning {
    pub value: String,
    pub optional: bool,
    pub also: Option<String>,
    pub instead: Option<String>,
    pub when: String,
    pub unless: String,
    pub operands: Option<String>,
    pub default: Option<String>,
    pub here: Option<String>,
    pub prints: Option<String>,
    pub skips: bool,
    pub recursive: bool,
}

#[derive(Default)]
pub struct Node {
    pub entry: Option<Entry>,
    pub children: BTreeMap<String, Node>,
}

pub fn read_folder(folder: &Path) -> Result<Node, String> {
    let mut root = Node::default();
    for file in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))? {
        let path = file.map_err(|error| error.to_string())?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            read_file(&path, &mut root).map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    Ok(root)
}

fn read_file(path: &Path, root: &mut Node) -> Result<(), Box<dyn std::error::Error>> {
    let entries: BTreeMap<String, Entry> = toml::from_str(&fs::read_to_string(path)?)?;
    for (name, entry) in entries {
        let node = name
            .split_whitespace()
            .fold(&mut *root, |node, word| node.children.entry(word.into()).or_default());
        if node.entry.replace(entry).is_some() {
            return Err(format!("`{name}` is in two files").into());
        }
    }
    Ok(())
}
