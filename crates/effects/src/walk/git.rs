//! Git's operands that may be a revision or a path.

use super::Walker;
use crate::tables::arguments::{Reading, Use};
use crate::{Access, Action, path, pattern};

impl<'a> Walker<'a> {
    pub(super) fn revision(&mut self, used: &Use, text: &str, folder: &str) {
        if is_exclusion(text) {
            return;
        }
        let file = match text.rsplit_once(':') {
            Some((_, file)) => file.rsplit_once(')').map_or(file, |(_, file)| file).trim_start_matches('/'),
            None => text,
        };
        let is_branch = !used.after_dashes
            && file == text
            && text.contains('/')
            && !text.contains("/..")
            && !looks_like_path(text);
        let access = match file {
            _ if is_branch => Access::Mention,
            // Given a path outside the repository, git reads what is on disk.
            _ if file.starts_with('/') || file.starts_with("../") || file == ".." => Access::ReadTree,
            _ => Access::Read,
        };
        let file = if text.contains("icase") { file.to_lowercase() } else { file.to_owned() };
        self.touch(access, &pattern::from_glob(&file), folder);
    }

    /// Git expands the globs of a path itself.
    pub(super) fn pathspec(&mut self, access: Access, text: &str, folder: &str) {
        match text {
            _ if is_exclusion(text) => {}
            ":/" => self.touch(access, ".", folder),
            _ if text.starts_with(':') => self.does(Action::UnknownValue),
            _ => self.touch(access, &pattern::from_glob(text), folder),
        }
    }

    pub(super) fn branch_or_path(&mut self, reading: &Reading, used: &Use, text: &str, folder: &str) {
        let has_paths = reading.uses.iter().any(|other| other.is_operand && other.word != used.word);
        if used.after_dashes || has_paths || looks_like_path(text) {
            self.does(Action::Discard);
            self.touch(Access::Write, text, folder);
        } else if !pattern::is_known(text) {
            self.does(Action::UnknownValue);
        }
    }
}

fn is_exclusion(pathspec: &str) -> bool {
    [":!", ":^", ":(exclude"].iter().any(|start| pathspec.starts_with(start))
}

/// Whether the operand of `git checkout` is more likely a path than a branch.
fn looks_like_path(word: &str) -> bool {
    const USUAL_NAMES: &str = "src lib test tests spec docs app apps packages crates scripts bin config public \
        include cmd internal pkg Makefile Dockerfile Gemfile LICENSE README";
    let extension = path::name(word).rsplit_once('.').map(|(_, extension)| extension);
    let first = word.split('/').next().unwrap_or_default();
    word.starts_with(['.', '/', ':'])
        || word.ends_with('/')
        || word.contains(['*', '?', '['])
        || pattern::has_glob(word)
        || extension.is_some_and(|extension| extension != "x" && extension.starts_with(char::is_alphabetic))
        || USUAL_NAMES.split(' ').any(|name| {
            name == word || (name == first && !matches!(first, "test" | "docs" | "config" | "spec"))
        })
}
