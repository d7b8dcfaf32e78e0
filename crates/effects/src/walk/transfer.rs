//! Copying, moving and linking, where the destination may be a folder.

use super::Walker;
use crate::tables::arguments::{Reading, Use};
use crate::value::{Content, Stream, Value};
use crate::vocabulary::Role;
use crate::{Access, Action, path, pattern};

/// Whether `source` is the template of the environment file `target`.
fn is_template_of(source: &str, target: &str) -> bool {
    let stem = [".example", ".sample", ".template", ".dist"]
        .iter()
        .find_map(|end| path::name(source).strip_suffix(end));
    stem.is_some_and(|stem| stem.contains("env")) && path::name(target).contains(".env")
}

impl<'a> Walker<'a> {
    pub(super) fn transfer(&mut self, reading: &Reading, words: &[Value<'a>], folder: &str) {
        if !reading.has_any(&[Role::Destination, Role::Linked]) {
            return;
        }
        let text = |used: &Use| used.text(words);
        let sources = || {
            reading.uses.iter().filter(|used| matches!(used.role, Role::Source | Role::Moved | Role::Linked))
        };
        let mut destinations: Vec<&str> =
            reading.uses.iter().filter(|used| used.role == Role::Destination).map(text).collect();
        if destinations.is_empty() && reading.has_any(&[Role::Linked]) {
            destinations.push(".");
        }
        let has_letter = |letter: char, long: &str| {
            words.iter().any(|word| {
                word.text == long
                    || (word.text.starts_with('-')
                        && !word.text.starts_with("--")
                        && word.text.contains(letter))
            })
        };
        let is_symbolic = has_letter('s', "--symbolic") && !has_letter('r', "--relative");
        for destination in destinations {
            if !self.spend(256 * reading.uses.len()) {
                return;
            }
            let target = path::resolve_with_home(folder, self.home, destination);
            let is_folder = destination.ends_with(['/', '.']) || sources().nth(1).is_some();
            let whole_trees = reading.recursive || reading.has_any(&[Role::Moved]);
            let from_template =
                sources().all(|used| is_template_of(text(used), &target)) && sources().next().is_some();
            let access = match () {
                () if from_template => Access::Instantiate,
                () if is_folder && !whole_trees && sources().next().is_some() => Access::WorkIn,
                () if whole_trees => Access::Output,
                () => Access::Write,
            };
            self.touch(access, if destination.starts_with('~') { &target } else { destination }, folder);
            for used in sources() {
                if !self.spend(target.len()) {
                    return;
                }
                let source = text(used);
                let inside = path::resolve(
                    &target,
                    path::name(source).trim_start_matches("..").trim_start_matches(pattern::UNKNOWN),
                );
                if !from_template && !target.starts_with("/dev/") {
                    self.touch(if whole_trees { Access::Output } else { Access::Write }, &inside, folder);
                }
                for made in [Some(inside), (!is_folder).then(|| target.clone())].into_iter().flatten() {
                    // A symbolic link's target is read from the folder that the link is in.
                    let from_link = used.role == Role::Linked && is_symbolic;
                    let is_guess = !is_folder && made != target;
                    let original =
                        path::resolve(if from_link { path::parent(&made) } else { folder }, source);
                    self.made_from(made, original, used.role, is_guess);
                }
            }
        }
    }

    /// Notes that `made` now has the content of `original`, or leads to it.
    fn made_from(&mut self, made: String, original: String, role: Role, is_guess: bool) {
        if !self.spend(256 + self.disk.cost(&original)) {
            return;
        }
        // A relative link leads elsewhere once it is moved.
        if role != Role::Linked && self.disk.is_link(&original) {
            self.does(Action::UnknownValue);
        }
        if role == Role::Linked && !is_guess {
            self.touch(Access::Link, &original, "");
        }
        if (role == Role::Linked || self.disk.is_linked(&original))
            && !path::is_within(&original, &made)
            && !is_guess
        {
            let is_followed = self.disk.note_link(made.clone(), original.clone());
            self.does(if is_followed { Action::Report } else { Action::UnknownValue });
        }
        for (file, content) in self.disk.moved_below(&original, &made) {
            self.spend(file.len() + 1024);
            self.record_content(&file, content, false);
        }
        let content = if original.starts_with("/dev/") {
            self.content_of(original)
        } else {
            Stream { marks: self.disk.marks_of(&original), content: Content::File(original) }
        };
        self.record_content(&made, content, false);
    }
}
