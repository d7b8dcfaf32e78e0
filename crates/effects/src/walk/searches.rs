//! The names that a search pattern is aimed at, since they may be those of secrets.

use super::Walker;
use crate::{Access, alternatives, path, pattern};

/// The file names that a regex spells out, whole or in part. A group is read as braces are.
pub(super) fn sought_names(regex: &str) -> impl Iterator<Item = String> {
    let glob = regex
        .to_lowercase()
        .replace("[.]", ".")
        .replace(".*", "")
        .replace("[^/]", "")
        .replace(['\\', '^', '$', '*', '+', '?'], "");
    let glob = format!("({glob})").replace('(', "{").replace('|', ",").replace(')', "}");
    let names = alternatives(&glob).into_iter().map(|choice| path::name(&choice).to_owned());
    // An end that is spelled without its dot may be an extension.
    let is_end = regex.ends_with('$');
    let names = names.map(move |name| if is_end && !name.contains('.') { format!(".{name}") } else { name });
    names.filter(|name| name.len() > 2 && pattern::is_literal(name)).take(16)
}

impl Walker<'_> {
    /// A program may read the pattern as a glob with braces, in any letter case, or as a regex.
    pub(super) fn name_pattern(&mut self, text: &str, folder: &str) {
        self.spend(64 * text.len());
        let mut globs = alternatives(&text.to_ascii_lowercase().replace("[.]", "."));
        if text.contains(['\\', '^', '$', '|']) {
            globs.extend(sought_names(text));
        }
        globs.iter().for_each(|glob| self.touch(Access::Filter, &pattern::from_glob(glob), folder));
    }
}
