//! The effects of each word of a command, by the role that its table entry gives it.

use super::Walker;
use super::path_roles::access_of;
use super::simple::Lookup;
use super::world::{Held, World};
use crate::scripts::{self, ScriptEffects};
use crate::tables::arguments::{Reading, Use};
use crate::value::{Marks, Stream, Value};
use crate::vocabulary::{Interpreter, Role};
use crate::{Access, Action, path, pattern};

impl<'a> Walker<'a> {
    /// Walks every use of a word, and returns where the text that the command reads came from.
    pub(super) fn roles(
        &mut self,
        reading: &Reading,
        words: &mut [Value<'a>],
        marks: Marks,
        world: &mut World<'a>,
    ) -> Marks {
        let mut marks = marks;
        if self.marks_seen.has(Marks::DOWNLOADED) {
            let read = reading
                .uses
                .iter()
                .filter(|used| matches!(used.role, Role::Read | Role::ReadTree | Role::Source | Role::Edit));
            for text in read.map(|used| used.text(words)) {
                let file = path::resolve(&world.folder, text);
                if !self.spend(1024 + self.disk.cost(&file) + file.len()) {
                    break;
                }
                marks |= self.disk.marks_of(&file);
            }
        }
        let bases = self.folders(Role::Base, reading, words, &world.folder);
        for used in &reading.uses {
            let looks_at_all_words = matches!(used.role, Role::Url | Role::Branch | Role::Shell);
            if !self.spend(if looks_at_all_words { reading.uses.len() } else { 0 }) {
                return marks;
            }
            // The word also counts from the working folder, where its globs expand and BusyBox starts each `-C`.
            if let Some(base) = bases.base_of(used)
                && let Some(access) = access_of(used.role, reading.recursive && used.is_operand)
            {
                self.path_role(reading, used, access, used.text(words), marks, base);
            }
            match used.role {
                Role::Command | Role::Tool | Role::Module => self.inner_command(used, words, world),
                Role::TaskOrProgram => self.task_or_program(used, words, world),
                Role::Shell => self.inner_shell(reading, used, words, world),
                _ => self.word_role(reading, used, words, marks, world),
            }
        }
        let implied = reading
            .default
            .into_iter()
            .chain(reading.here.filter(|_| !reading.asks_for_help).map(|role| (role, ".")));
        for (role, operand) in implied {
            if let Some(access) = access_of(role, reading.recursive) {
                self.use_path(
                    access,
                    &path::resolve_with_home(&world.folder, self.home, operand),
                    marks,
                    &world.folder,
                );
            }
        }
        self.transfer(reading, words, &world.folder);
        marks
    }

    fn inner_command(&mut self, used: &Use, words: &mut [Value<'a>], world: &mut World<'a>) {
        let lookup = match used.role {
            Role::Tool => Lookup::Tool,
            Role::Module => Lookup::Module,
            _ => Lookup::Program,
        };
        let Some(inner) = words.get_mut(used.word..) else { return };
        if used.offset > 0 {
            let mut inner = inner.to_vec();
            inner.iter_mut().take(1).for_each(|first| *first = first.tail(used.offset));
            return self.run_wrapped(&mut inner, lookup, world);
        }
        // `sudo` and others take settings before the command.
        let settings = inner.iter().take_while(|word| {
            word.text.split_once('=').is_some_and(|(name, _)| super::expand::is_name(name))
        });
        let (settings, inner) = inner.split_at_mut(settings.count());
        for setting in settings {
            self.attach(|walker| walker.judge_setting_word(&setting.text, &world.folder));
        }
        self.run_wrapped(inner, lookup, world);
    }

    fn inner_shell(&mut self, reading: &Reading, used: &Use, words: &mut [Value<'a>], world: &mut World<'a>) {
        let is_piece = |other: &&Use| other.role == Role::Shell && other.is_operand;
        let mut pieces: Vec<&Use> = vec![used];
        if used.is_operand {
            if reading.uses.iter().find(is_piece).is_some_and(|first| first.word != used.word) {
                return;
            }
            pieces = reading.uses.iter().filter(is_piece).collect();
        }
        let values =
            pieces.iter().filter_map(|piece| Some(words.get(piece.word)?.tail(piece.offset))).collect();
        let text = self.joined(Held::Array(values));
        let last = pieces.last().map_or(used.word, |last| last.word);
        // After `sh -c text` comes `$0`, and then the arguments.
        let is_plain = words.get(last + 1).is_none_or(|name| !name.has(Marks::MANY | Marks::SPLITS));
        let arguments = (reading.entry.interpreter.is_some() && is_plain)
            .then(|| words.get(last + 2..).unwrap_or_default().to_vec());
        self.new_shell(&text, arguments.as_deref(), world);
        for piece in pieces {
            words.iter_mut().skip(piece.word).take(1).for_each(|word| word.marks |= Marks::DATA);
        }
    }

    fn word_role(
        &mut self,
        reading: &Reading,
        used: &Use,
        words: &mut [Value<'a>],
        marks: Marks,
        world: &mut World<'a>,
    ) {
        let (before, rest) = words.split_at_mut(used.word.min(words.len()));
        let Some(word) = rest.first_mut() else { return };
        let is_data = match used.role {
            Role::Text if used.is_operand => matches!(reading.does, Action::Report | Action::Vcs),
            Role::Text => {
                used.offset == 0 && !matches!(reading.does, Action::Infrastructure | Action::Unknown)
            }
            role => matches!(role, Role::Sed | Role::Awk | Role::Jq | Role::NamePattern),
        };
        if is_data {
            word.marks |= Marks::DATA;
        }
        let (text, folder) = (word.text.get(used.offset..).unwrap_or_default(), &*world.folder);
        if let Some(access) = access_of(used.role, reading.recursive && used.is_operand) {
            return self.path_role(reading, used, access, text, marks, folder);
        }
        match used.role {
            Role::Text if pattern::has_glob(text) && used.offset == 0 => {
                self.touch(Access::Probe, text, folder)
            }
            Role::Argument if self.is_wrapper() => {}
            Role::Argument if used.offset > 0 => self.mention("", &word.text, folder),
            Role::Argument => self.mention(before.last().map_or("", |previous| &previous.text), text, folder),
            Role::NamePattern if !text.starts_with('!') => self.name_pattern(text, folder),
            Role::Script if text != "-" => self.script_file(text, reading.entry.interpreter, world),
            Role::Script if reading.entry.interpreter.is_none() => {
                self.run_stream(self.input.clone(), Interpreter::Code, world)
            }
            Role::Revision => self.revision(used, text, folder),
            Role::Branch => self.branch_or_path(reading, used, text, folder),
            Role::Url => self.address(reading, used, text, folder),
            Role::Send => self.request_text(text, folder),
            Role::Code => self.inline_code(&word.tail(used.offset), folder),
            Role::Task => self.task(text),
            Role::Requirement => self.requirement(text, folder),
            Role::Assignment => self.judge_setting_word(text, folder),
            Role::Sed => self.tool_script(scripts::sed::read, text, world),
            Role::Awk => self.tool_script(scripts::awk::read, text, world),
            Role::Jq => self.tool_script(scripts::jq::read, text, world),
            _ => {}
        }
    }

    fn is_wrapper(&self) -> bool {
        self.analysis.commands.get(self.current).is_some_and(|command| command.kind == crate::Kind::Wrapper)
    }

    fn requirement(&mut self, text: &str, folder: &str) {
        if !pattern::is_known(text) && !text.starts_with('.') && !text.contains('/') {
            self.does(Action::UnknownValue);
        }
        if text.starts_with(['.', '/', pattern::UNKNOWN])
            || (text.contains('/') && !text.contains([':', '@']))
        {
            self.touch(Access::Execute, text.split(['[', pattern::CLASS]).next().unwrap_or(text), folder);
        } else {
            self.does(Action::AddPackage);
        }
    }

    fn tool_script(&mut self, read: fn(&str) -> ScriptEffects, text: &str, world: &World<'a>) {
        let effects = read(text);
        if effects.unreadable || pattern::has_glob(text) {
            self.does(Action::UnknownValue);
        }
        for (holds, action) in [
            (effects.unknown_file, Action::UnknownValue),
            (effects.environment, Action::Environment),
            (effects.runs_unknown || !effects.runs.is_empty(), Action::RunsOther),
        ] {
            if holds {
                self.does(action);
            }
        }
        effects.reads.iter().for_each(|file| self.touch(Access::Read, file, &world.folder));
        for file in &effects.writes {
            if self.refused() {
                return;
            }
            self.touch(Access::Write, file, &world.folder);
            self.record_content(
                &path::resolve(&world.folder, file),
                Stream::unknown(self.input.marks),
                false,
            );
        }
        for command in effects.runs {
            self.with_input(Stream::unknown(self.input.marks), |walker| {
                walker.new_shell(&Value::new(command), None, &mut world.clone())
            });
        }
    }
}
