//! Addresses, and the text of requests.

use super::Walker;
use crate::effect::{Command, Effect};
use crate::tables::arguments::Reading;
use crate::vocabulary::Role;
use crate::{Access, Action, path, pattern};

impl<'a> Walker<'a> {
    pub(super) fn address(&mut self, reading: &Reading, text: &str, folder: &str) {
        let downloads = reading.does == Action::Download;
        let is_remote =
            text.contains("://") || text.split_once(':').is_some_and(|(host, _)| host.contains(['@', '.']));
        if reading.does == Action::Push && is_remote {
            self.does(Action::Upload);
        }
        let saves_here = [reading.here, reading.default.map(|(role, _)| role)].contains(&Some(Role::Output));
        let name = path::name(text.split(['?', '#', pattern::ONE]).next().unwrap_or_default());
        if saves_here && is_remote && name != ".." {
            self.touch(Access::Write, name, folder);
        }
        if text.contains([pattern::UNKNOWN, pattern::STAR, pattern::DEEP]) {
            self.does(Action::UnknownValue);
        }
        let scheme = text.split_once(':').map_or("", |(scheme, _)| scheme).to_ascii_lowercase();
        if scheme == "file" {
            let file = text.get(5..).unwrap_or_default().trim_start_matches("//localhost");
            let file = crate::tools::percent_decoded(file.split(['?', '#']).next().unwrap_or_default());
            if file.contains(['{', '[']) {
                self.does(Action::UnknownValue);
            }
            return self.touch(Access::ReadTree, &file, folder);
        }
        // These run a helper, or send whatever bytes the address holds.
        if text.contains("::") && !text.contains('[')
            || matches!(&*scheme, "gopher" | "dict" | "telnet" | "smtp" | "smtps")
            || scheme.contains('{')
        {
            self.does(Action::Upload);
        }
        if text.starts_with(['/', '.']) {
            self.touch(if downloads { Access::ReadTree } else { Access::WorkIn }, text, folder);
        }
        if downloads {
            self.disk.note_download(text);
        }
        // What follows git's remote names refs.
        let has_contacted = |command: &mut Command| {
            command.effects.iter().any(|effect| matches!(effect, Effect::Contacts(_)))
        };
        if downloads || is_remote || !self.command_mut().is_some_and(has_contacted) {
            self.emit(Effect::Contacts(text.to_owned()));
        }
    }

    pub(super) fn request_text(&mut self, text: &str, folder: &str) {
        if text.contains([pattern::UNKNOWN, pattern::DEEP]) {
            self.does(Action::UnknownValue);
        }
        let named = |(name, _): &(&str, &str)| {
            name.trim_end_matches(['=', ':'])
                .bytes()
                .all(|b| b.is_ascii_alphanumeric() || b"_-[]".contains(&b))
        };
        if let Some((_, file)) = text.split_once(['@', '<']).filter(named).filter(|(_, file)| *file != "-") {
            self.touch(Access::Read, file.split(';').next().unwrap_or_default().trim_matches('"'), folder);
            self.does(Action::Upload);
        } else if text.ends_with("@-") {
            self.does(Action::Upload);
        }
    }
}
