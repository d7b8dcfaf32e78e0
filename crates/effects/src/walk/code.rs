//! Code that a command runs: nested shell text, script files, and an interpreter's input.

use super::Walker;
use super::world::{Held, Jump, Scope, Status, World, Worlds};
use crate::value::{Content, Marks, Stream, Value};
use crate::vocabulary::Interpreter;
use crate::{Access, Action, path, pattern};
use gatepost_shell::Follows;
use std::mem::replace;

/// The longest string in inline code that is looked at as a path.
const MAX_HINT_BYTES: usize = 256;
/// Words with which inline code runs the text that it reads.
const EVALUATORS: [&str; 6] = ["exec", "eval", "Function(", "system(", "runIn", "pickle"];
/// The most expansions of a new shell's text that are searched for the variables of its parent.
const MAX_INHERITED_USES: usize = 32;

impl<'a> Walker<'a> {
    /// Parses and walks shell text.
    pub(super) fn script(&mut self, text: &'a str, world: World<'a>) -> Worlds<'a> {
        let parsed = gatepost_shell::parse(text);
        let source = replace(&mut self.source, text);
        let (mut worlds, abandoned) = (Worlds::from(world), self.abandoned.len());
        let mut previous_end = 0;
        for chain in parsed.list.chunk_by(|_, next| next.follows != Follows::Always) {
            let commands = || chain.iter().flat_map(|pipeline| &pipeline.commands);
            let start = commands().next().map_or(previous_end, |first| first.span.start);
            if self.abandoned.len() > abandoned
                && text.get(previous_end..start).is_none_or(|gap| gap.contains('\n'))
            {
                self.resume(abandoned, &mut worlds);
            }
            previous_end = commands().next_back().map_or(previous_end, |last| last.span.end);
            worlds = self.statement(chain, worlds);
        }
        self.resume(abandoned, &mut worlds);
        match parsed.error {
            Some(error) if error.is_limit() => {
                _ = self.analysis.refusal.get_or_insert(error.to_string().into())
            }
            Some(error) => {
                let start = text.floor_char_boundary(error.offset);
                let span = self.locate(crate::Span { start, end: text.len() });
                let (outer, defining) = (replace(&mut self.span, span), replace(&mut self.defining, false));
                self.unclear("it is not valid shell syntax");
                (self.span, self.defining) = (outer, defining);
            }
            None => {}
        }
        self.source = source;
        worlds
    }

    /// Adds the states in which an error abandoned a line.
    fn resume(&mut self, from: usize, worlds: &mut Worlds<'a>) {
        let captured = worlds.iter().any(|world| world.output.is_some());
        for mut world in self.abandoned.drain(from.min(self.abandoned.len())..) {
            world.output = captured.then(|| Box::new(Stream::unknown(Marks::NONE)));
            worlds.add(world.with(Status::Failed));
        }
    }

    pub(super) fn nested_script(&mut self, text: &'a str, world: World<'a>) -> Worlds<'a> {
        self.spend(1024 + 4 * text.len());
        self.deeper(|walker| walker.script(text, world)).unwrap_or_default()
    }

    /// Walks a value as shell text, in the given state.
    fn shell_text(&mut self, text: &Value<'a>, world: World<'a>) -> Worlds<'a> {
        if text.has(Marks::DOWNLOADED) {
            self.does(Action::RunsDownload);
        }
        if !pattern::is_known(&text.text) {
            self.unclear("it runs shell text that is known only when it runs");
        }
        let text = self.keep(text.text.clone());
        self.sharing_input(|walker| walker.nested_script(text, world))
    }

    /// Walks shell text that a new shell runs, which keeps only the working folder.
    pub(super) fn new_shell(
        &mut self,
        text: &Value<'a>,
        arguments: Option<&[Value<'a>]>,
        world: &mut World<'a>,
    ) {
        let (calls, loops) = (std::mem::take(&mut self.calls), replace(&mut self.loops, 0));
        self.isolated(world, |walker, outer| {
            let mut world = World { output: outer.output, ..World::new(outer.folder) };
            if let Some(arguments) = arguments {
                world.scope_mut().arguments = Some(arguments.into());
            }
            // A variable may have been exported, and with it where its value came from.
            for (name, variable) in outer.scope.iter().flat_map(|scope| &scope.variables) {
                let value = variable.held.blurred();
                if value.marks != Marks::NONE {
                    walker.store(name, Held::Scalar(value), Default::default(), &mut world);
                }
            }
            walker.ignoring_failure(false, |walker| {
                // Its value is not relied on, but what it would lead to is judged too.
                if let Some(scope) = outer.scope.filter(|scope| uses_any(&text.text, scope)) {
                    let mut heir = world.clone();
                    heir.scope_mut().variables.clone_from(&scope.variables);
                    walker.process(|walker| walker.shell_text(text, heir));
                }
                walker.shell_text(text, world)
            })
        });
        (self.calls, self.loops) = (calls, loops);
    }

    pub(super) fn eval(&mut self, arguments: &mut [Value<'a>], world: World<'a>) -> Worlds<'a> {
        let skipped = usize::from(arguments.first().is_some_and(|first| first.text == "--"));
        let text = self.joined(Held::Array(arguments.iter().skip(skipped).cloned().collect()));
        arguments.iter_mut().for_each(|word| word.marks |= Marks::DATA);
        self.mark_as_wrapper();
        let mut worlds = self.shell_text(&text, world);
        worlds.iter_mut().for_each(|world| world.status = Status::Either);
        worlds
    }

    /// A trap runs later, when the folder and the variables may be other ones. So it is walked now and at the end.
    pub(super) fn trap(&mut self, arguments: &mut [Value<'a>], world: &mut World<'a>) {
        let mut operands = arguments.iter().skip_while(|word| matches!(&*word.text, "--" | "-p" | "-l"));
        let Some(action) = operands.next().filter(|action| action.text != "-").cloned() else {
            return world.print(Stream::unknown(Marks::NONE));
        };
        let at_exit = operands.all(|signal| {
            matches!(&*signal.text, "EXIT" | "0" | "INT" | "TERM" | "HUP" | "SIGINT" | "SIGTERM")
        });
        let after = self.trap_action(&action, world.clone());
        let changes_state =
            after.iter().any(|after| after.folder != world.folder || after.scope != world.scope);
        if !at_exit {
            self.trap_action(&action, World::new(pattern::UNKNOWN_TEXT));
        }
        if !at_exit && changes_state {
            self.unclear("its trap changes the shell between commands");
        }
        world.print(Stream::unknown(Marks::NONE));
        if !self.defining && !self.traps.iter().any(|(known, _)| *known == action) {
            self.traps.push((action, self.span));
        }
        arguments.iter_mut().for_each(|word| word.marks |= Marks::DATA);
    }

    fn trap_action(&mut self, action: &Value<'a>, world: World<'a>) -> Worlds<'a> {
        self.ignoring_failure(true, |walker| walker.shell_text(action, world))
    }

    /// Walks the traps that were set since there were `from`, in the states that a shell ends in.
    pub(super) fn run_traps(&mut self, from: usize, worlds: &Worlds<'a>) {
        if self.traps.len() <= from {
            return;
        }
        for (action, span) in self.traps.split_off(from) {
            let outer = replace(&mut self.span, span);
            for world in worlds.iter() {
                self.attach(|walker| {
                    _ = walker.trap_action(&action, World { jump: Jump::None, ..world.clone() })
                });
            }
            self.span = outer;
        }
    }

    pub(super) fn source_file(&mut self, arguments: &[Value<'a>], mut world: World<'a>) -> Worlds<'a> {
        let Some(file) = arguments.iter().find(|word| word.text != "--") else { return world.into() };
        let name = path::name(&file.text);
        if name.starts_with(".env") || name.ends_with(".env") {
            self.touch(Access::Load, &file.text, &world.folder);
            self.does(Action::Project);
        } else {
            self.script_file(&file.text, Some(Interpreter::Shell), &mut world);
        }
        // The file may set any variable. Only one that the line wrote is known to change the folder.
        let written = self.disk.versions(&path::resolve(&world.folder, &file.text)).next().is_some();
        if written || file.text.starts_with("/dev/") {
            self.unclear("it loads shell text that the line itself made");
        }
        for (_, variable) in &mut world.scope_mut().variables {
            variable.held = Held::Scalar(variable.held.blurred()).into();
        }
        world.print(Stream::unknown(Marks::NONE));
        world.with(Status::Either).into()
    }

    /// Runs a file: by an interpreter, or by its own first line.
    pub(super) fn script_file(
        &mut self,
        file: &str,
        interpreter: Option<Interpreter>,
        world: &mut World<'a>,
    ) {
        let resolved = path::resolve(&world.folder, file);
        if resolved.starts_with("/dev/") || resolved.starts_with("/proc/self/fd/") {
            let mut stream = self.content_of(resolved.clone());
            if stream.content == Content::File(resolved) {
                stream = Stream::unknown(self.marks_seen);
            }
            return self.run_stream(stream, interpreter.unwrap_or(Interpreter::Shell), world);
        }
        self.touch(Access::Execute, file, &world.folder);
        // A program's entry point is named by its folder.
        let is_entry = path::name(file).starts_with("main.");
        if super::tasks::names_a_release(path::name(if is_entry { path::parent(file) } else { file })) {
            self.does(Action::Publish);
        }
        if self.loops > 0 || self.in_background {
            self.disk.open_scripts.push(resolved.clone());
        }
        let versions: Vec<_> = self.disk.versions(&resolved).cloned().collect();
        for version in versions.into_iter().filter(|version| !version.marks.has(Marks::DOWNLOADED)) {
            let is_shell = match (interpreter, &version.content) {
                (Some(interpreter), _) => interpreter == Interpreter::Shell,
                (None, Content::Text(text)) => text.lines().next().is_none_or(is_shell_start),
                (None, _) => true,
            };
            match version.content {
                Content::File(original) if original != resolved => {
                    self.deeper(|walker| walker.script_file(&original, interpreter, world));
                }
                _ if is_shell => self.run_stream(version, Interpreter::Shell, world),
                _ => {}
            }
        }
    }

    /// Runs what a stream holds as a program.
    pub(super) fn run_stream(&mut self, stream: Stream<'a>, interpreter: Interpreter, world: &mut World<'a>) {
        match stream.content {
            Content::File(file) if !file.starts_with("/dev/") => {
                self.deeper(|walker| walker.script_file(&file, Some(interpreter), world));
                if self.disk.versions(&file).next().is_none() {
                    self.does(if interpreter == Interpreter::Code {
                        Action::InlineCode
                    } else {
                        Action::UnknownValue
                    });
                }
            }
            Content::Text(text) => {
                let text = Value::new(text).with(stream.marks);
                match interpreter {
                    Interpreter::Shell => self.with_input(Stream::unknown(stream.marks), |walker| {
                        walker.new_shell(&text, None, world)
                    }),
                    Interpreter::Code => self.inline_code(&text, &world.folder),
                }
            }
            _ if stream.marks.has(Marks::DOWNLOADED) => self.does(Action::RunsDownload),
            _ => self.unclear("it runs a program from input that is not known"),
        }
    }

    pub(super) fn inline_code(&mut self, code: &Value<'a>, folder: &str) {
        self.does(Action::InlineCode);
        if code.has(Marks::DOWNLOADED) {
            self.does(Action::RunsDownload);
        } else if pattern::has_unknown(&code.text) {
            self.does(Action::UnknownValue);
        }
        if self.input.marks.has(Marks::DOWNLOADED) && EVALUATORS.iter().any(|word| code.text.contains(word)) {
            self.does(Action::RunsDownloadedFile);
        }
        for string in path_like_strings(&code.text) {
            if self.refused() {
                return;
            }
            self.touch(Access::Hint, &path::resolve_with_home(folder, self.home, string), folder);
        }
    }
}

fn uses_any(text: &str, scope: &Scope<'_>) -> bool {
    let is_set =
        |rest: &str| scope.variables.iter().any(|(name, _)| rest.trim_start_matches('{').starts_with(name));
    text.split('$').skip(1).take(MAX_INHERITED_USES).any(is_set)
}

/// The quoted strings in code that could be paths.
pub(crate) fn path_like_strings(code: &str) -> impl Iterator<Item = &str> {
    code.split(['\'', '"', '`']).filter(|string| {
        string.len() <= MAX_HINT_BYTES
            && string.contains(['.', '/', '_'])
            && string.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./_-~".contains(&byte))
    })
}

/// Whether a script with this first line is run by a shell.
fn is_shell_start(line: &str) -> bool {
    let Some(command) = line.strip_prefix("#!") else { return true };
    command.split_whitespace().any(|word| path::name(word).ends_with("sh"))
}
