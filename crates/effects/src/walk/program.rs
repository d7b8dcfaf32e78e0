//! Programs that are not built into the shell: finds their table entry, and walks what it says.

use super::Walker;
use super::simple::Lookup;
use super::world::World;
use crate::tables::arguments::{self, Reading};
use crate::tables::{self, Entry};
use crate::value::{Content, Marks, Stream, Value};
use crate::vocabulary::{Interpreter, Role};
use crate::{Access, Action, path, pattern};

/// Folders whose programs are what their names say. No level allows writing to them.
const SYSTEM_FOLDERS: &[&str] = &[
    "/bin",
    "/sbin",
    "/usr/bin",
    "/usr/sbin",
    "/usr/local/bin",
    "/usr/local/sbin",
    "/usr/local/*/bin",
    "/opt/homebrew/bin",
    "/opt/*conda*/bin",
    "/snap/bin",
    "/run/current-system/sw/bin",
];
const HOME_FOLDERS: &[&str] = &["/.cargo/bin", "/.local/bin", "/.bun/bin", "/.pyenv/*", "/.nvm/*", "/go/bin"];

impl<'a> Walker<'a> {
    pub(super) fn program(
        &mut self,
        words: &mut [Value<'a>],
        lookup: Lookup,
        marks: Marks,
        world: &mut World<'a>,
    ) {
        let Some(first) = words.first().map(|first| first.text.clone()) else { return };
        let by_path = match lookup {
            Lookup::Module => false,
            Lookup::Tool => first.starts_with(['.', '/']),
            Lookup::Anything | Lookup::Program => first.bytes().any(|byte| byte == b'/'),
        };
        let name = if by_path { path::name(&first) } else { &first };
        let is_script = by_path && !self.is_installed(&path::resolve(&world.folder, &first));
        if is_script {
            self.script_file(&first, None, world);
        } else if by_path && self.launch_installed_builtin(name, words, world) {
            return;
        }
        let entry = match lookup {
            Lookup::Tool if !by_path => tool(&first),
            Lookup::Module => module(name),
            _ if self.launcher(name, words, world) => return,
            _ => tables::program(name),
        };
        let Some(entry) = entry else {
            let is_own = is_script || lookup == Lookup::Module;
            self.does(if is_own { Action::Project } else { Action::Unknown });
            if lookup == Lookup::Module {
                self.task_with(name, words.get(1..).unwrap_or_default());
            }
            self.touch(Access::WorkIn, &world.folder, "");
            self.mention_all(words, &world.folder);
            self.note_instructions();
            return world.print(Stream::unknown(marks));
        };
        let reading = arguments::read(entry, words);
        words.iter_mut().take(reading.subcommand).skip(1).for_each(|word| word.marks |= Marks::GLOBAL);
        self.apply(&reading, words, marks, world);
    }

    fn is_installed(&self, program: &str) -> bool {
        let among =
            |folders: &[&str], folder: &str| folders.iter().any(|known| pattern::wildcard(known, folder));
        let folder = path::parent(program);
        among(SYSTEM_FOLDERS, folder)
            || path::below(folder, self.home).is_some_and(|rest| among(HOME_FOLDERS, rest))
    }

    /// `/bin/echo` and its kin do what the builtins of their names do.
    fn launch_installed_builtin(&mut self, name: &str, words: &[Value<'a>], world: &mut World<'a>) -> bool {
        if !matches!(name, "echo" | "printf" | "test" | "[" | "true" | "false" | "pwd") {
            return false;
        }
        let mut words = words.to_vec();
        words.iter_mut().take(1).for_each(|first| *first = Value::new(name.to_owned()));
        self.isolated(world, |walker, world| walker.builtin(&mut words, world).unwrap_or_default());
        true
    }

    /// Keeps known input, so that deny patterns see the SQL that is piped to a client.
    fn note_instructions(&mut self) {
        if let Content::Text(text) = self.input.content.clone()
            && let Some(command) = self.command_mut()
        {
            command.instructions = Some(text);
        }
    }

    fn apply(&mut self, reading: &Reading, words: &mut [Value<'a>], mut marks: Marks, world: &mut World<'a>) {
        let outer_folder = self.enter_folders(reading, words, world);
        let runs_inner = reading.has_any(&[Role::Command, Role::Tool, Role::Module, Role::Shell]);
        let interpreter =
            reading.entry.interpreter.filter(|_| !reading.asks_for_help && reading.does != Action::Report);
        let runs_input = interpreter.filter(|_| {
            let is_script = |used: &arguments::Use| {
                used.role == Role::Script && words.get(used.word).is_some_and(|w| w.text != "-")
            };
            !runs_inner && !reading.has_any(&[Role::Code]) && !reading.uses.iter().any(is_script)
        });
        // An interpreter that is handed its program does what that program does, and no more.
        let delegates = interpreter.is_some()
            && reading.does == Action::Project
            && (runs_inner || runs_input == Some(Interpreter::Shell));
        let does = if delegates { Action::Wrap } else { reading.does };
        for action in [does].iter().chain(&reading.also) {
            self.does(*action);
            if depends_on_folder(*action) {
                self.touch(Access::WorkIn, &world.folder, "");
            }
        }
        if matches!(reading.does, Action::Download | Action::Upload)
            || (reading.has_any(&[Role::Url]) && !matches!(does, Action::Vcs | Action::Report))
        {
            marks |= Marks::DOWNLOADED;
            self.marks_seen |= marks;
        }
        if !matches!(does, Action::Report | Action::Vcs | Action::Wrap) {
            self.note_instructions();
        }
        if does == Action::Wrap && (runs_inner || runs_input.is_some()) {
            self.mark_as_wrapper();
        }
        marks |= self.roles(reading, words, marks, world);
        if let Some(interpreter) = runs_input {
            self.run_stream(self.input.clone(), interpreter, world);
        }
        if world.output.is_some() && !(does == Action::Wrap && runs_inner) {
            let printed = self.printed(reading, words, marks, &world.folder);
            world.print(printed);
        }
        if let Some(folder) = outer_folder {
            world.folder = folder;
        }
    }
}

/// Whether the working folder chooses what an action is done to. A grant then holds only there.
fn depends_on_folder(action: Action) -> bool {
    use Action::{
        AddPackage, Configure, GlobalInstall, Infrastructure, Install, Project, Publish, Push, Unknown, Vcs,
    };
    matches!(
        action,
        Project
            | Install
            | Vcs
            | AddPackage
            | Push
            | Publish
            | Infrastructure
            | GlobalInstall
            | Configure
            | Unknown
    )
}

/// The entry of a package that `npx` may fetch. A version is dropped, but not an alias or an address.
fn tool(package: &str) -> Option<&'static Entry> {
    let is_version = |version: &str| {
        version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".^~-".contains(&byte))
            && !version.starts_with('.')
    };
    let name = match package.rsplit_once('@').or_else(|| package.split_once("==")) {
        Some((name, version)) if !name.is_empty() && is_version(version) => name,
        _ => package,
    };
    tables::exact_program(name).filter(|entry| entry.tool)
}

/// The entry for `python -m name`. None for a module of the project's own.
fn module(name: &str) -> Option<&'static Entry> {
    let modules = tables::program("python-module")?;
    let package = name.split('.').next().unwrap_or(name);
    let as_program = || tables::exact_program(package).filter(|entry| entry.tool || !entry.is_report());
    modules.subcommand(name).or_else(|| modules.subcommand(package)).or_else(as_program)
}
