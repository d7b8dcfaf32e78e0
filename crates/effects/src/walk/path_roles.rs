//! The words of a command that are paths, and what the command leaves in the files that it writes.

use super::Walker;
use crate::effect::Effect;
use crate::tables::arguments::{Reading, Use};
use crate::value::{Marks, Stream};
use crate::vocabulary::{Prints, Role};
use crate::{Access, Action, path, pattern};

pub(super) fn access_of(role: Role, recursive: bool) -> Option<Access> {
    Some(match (role, recursive) {
        (Role::Probe, _) => Access::Probe,
        (Role::List | Role::ListTree, _) => Access::List,
        (Role::Read | Role::Source, false) => Access::Read,
        (Role::Read | Role::Source, true) | (Role::ReadTree, _) => Access::ReadTree,
        (Role::Write | Role::Edit, false) => Access::Write,
        (Role::Write | Role::Edit, true) | (Role::WriteTree, _) => Access::WriteTree,
        (Role::Delete, false) => Access::Delete,
        (Role::Delete, true) | (Role::DeleteTree, _) => Access::DeleteTree,
        (Role::NewFolder, _) => Access::Write,
        (Role::Output | Role::Base, _) => Access::Output,
        (Role::Moved, _) => Access::Move,
        (Role::Execute, _) => Access::Execute,
        (Role::Load, _) => Access::Load,
        (Role::Stage, _) => Access::Stage,
        _ => return None,
    })
}

impl Walker<'_> {
    pub(super) fn path_role(
        &mut self,
        reading: &Reading,
        used: &Use,
        access: Access,
        text: &str,
        marks: Marks,
        folder: &str,
    ) {
        if used.offset > 0 && text.starts_with('~') {
            // The shell leaves this tilde alone, but many programs expand it.
            self.touch(access, &path::resolve_with_home(folder, self.home, text), folder);
        }
        let is_stream = || text == "-" || (text.starts_with("/dev/") && text != "/dev/null");
        match access {
            // As in `awk -f -`.
            Access::Execute if !used.is_operand && is_stream() => {
                let is_program = reading.does == Action::Report && marks.has(Marks::DOWNLOADED);
                self.does(if is_program { Action::RunsDownload } else { Action::RunsOther });
            }
            Access::Execute if text == "-" && marks.has(Marks::DOWNLOADED) => {
                self.does(Action::RunsDownloadedFile)
            }
            Access::Read | Access::ReadTree | Access::Write | Access::Execute if text == "-" => {}
            Access::Stage | Access::Delete | Access::DeleteTree if reading.does == Action::Vcs => {
                self.pathspec(access, text, folder)
            }
            Access::Execute => self.touch(access, text.split("::").next().unwrap_or(text), folder),
            // The tools of a package registry expand globs themselves.
            Access::DeleteTree if reading.entry.tool => self.touch(access, &pattern::from_glob(text), folder),
            _ if used.role == Role::NewFolder => self.touch(access, &format!("{text}/"), folder),
            _ => self.use_path(access, text, marks, folder),
        }
        if access == Access::Write {
            self.note_written(reading, used, path::resolve(folder, text), marks);
        }
    }

    /// Uses a path, and notes where a download is saved.
    pub(super) fn use_path(&mut self, access: Access, text: &str, marks: Marks, folder: &str) {
        self.touch(access, text, folder);
        if matches!(access, Access::Write | Access::Output) && marks.has(Marks::DOWNLOADED) {
            let file = path::resolve(folder, text);
            // `wget` saves under the name in its address; the rest of the working folder is as it was.
            let saves_here = access == Access::Output && file == folder && self.fetches_by_name();
            if !saves_here {
                self.record_content(&file, Stream::unknown(marks), false);
            }
        }
    }

    /// Notes what a program puts in a file. A compiler's output and a change of mode are not text of the line's.
    fn note_written(&mut self, reading: &Reading, used: &Use, file: String, marks: Marks) {
        let converts = !used.is_operand || reading.has_any(&[Role::Read]);
        let is_rewritten =
            || (used.role == Role::Edit || converts) && self.disk.versions(&file).next().is_some();
        let content = match reading.prints {
            Prints::Input if used.is_operand && !reading.has_options => self.input.clone(),
            Prints::Input => Stream::unknown(marks),
            _ if (reading.does == Action::Report && used.role == Role::Write && converts)
                || is_rewritten() =>
            {
                Stream::unknown(marks)
            }
            _ => return,
        };
        self.record_content(&file, content, false);
    }

    fn fetches_by_name(&mut self) -> bool {
        let is_named = |effect: &Effect| matches!(effect, Effect::Contacts(address) if address.contains('/'));
        self.command_mut().is_some_and(|command| {
            command.effects.contains(&Effect::Does(Action::Download)) && command.effects.iter().any(is_named)
        })
    }
}
