//! Addresses, and the text of requests.

use super::Walker;
use crate::effect::Effect;
use crate::tables::arguments::{Reading, Use};
use crate::value::{Marks, Stream};
use crate::vocabulary::Role;
use crate::{Access, Action, path, pattern};

impl<'a> Walker<'a> {
    pub(super) fn address(&mut self, reading: &Reading, used: &Use, text: &str, folder: &str) {
        let downloads = reading.does == Action::Download;
        // What follows git's remote names refs.
        let is_first = !reading.uses.iter().any(|other| other.role == Role::Url && other.word < used.word);
        let is_remote = text.contains("://")
            || text.split_once(':').is_some_and(|(host, _)| is_first || host.contains(['@', '.']));
        match reading.does {
            Action::Push if is_remote => self.does(Action::Upload),
            Action::Vcs if is_remote && is_first => self.does(Action::Download),
            _ => {}
        }
        let saves_here = [reading.here, reading.default.map(|(role, _)| role)].contains(&Some(Role::Output));
        let name = path::name(text.split(['?', '#', pattern::ONE]).next().unwrap_or_default());
        if saves_here && (is_remote || (downloads && text.contains('/'))) && name != ".." {
            let name = name.strip_suffix(".git").filter(|stem| !stem.is_empty()).unwrap_or(name);
            self.touch(Access::Write, name, folder);
            self.record_content(&path::resolve(folder, name), Stream::unknown(Marks::DOWNLOADED), false);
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
        if downloads || is_remote || is_first {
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
