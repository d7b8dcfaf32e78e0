//! Simple commands: their words and prefixes, and what the first word turns out to name.

use super::Walker;
use super::world::{Attribute, Held, Status, World, Worlds};
use crate::effect::Kind;
use crate::value::{Marks, Stream, Value};
use crate::{Action, pattern};
use gatepost_shell::{Assignment, Redirect, Word};
use std::mem::replace;

/// What a command's name may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lookup {
    Anything,
    /// After `command`, or under another program: no function.
    Program,
    /// A package that is fetched if it is missing.
    Tool,
    /// A Python module.
    Module,
}

impl<'a> Walker<'a> {
    pub(super) fn simple(
        &mut self,
        assignments: &[Assignment<'a>],
        words: &[Word<'a>],
        redirects: &[Redirect<'a>],
        mut world: World<'a>,
    ) -> Worlds<'a> {
        let written = match (words.first(), words.last()) {
            (Some(first), Some(last)) => self.source.get(first.span.start..last.span.end).unwrap_or_default(),
            _ => "",
        };
        if super::assign::is_declaration(words, &world) && assignments.is_empty() {
            return self
                .redirected(redirects, world, |walker, world| walker.declaration(words, written, world));
        }
        let mut values = Vec::with_capacity(words.len());
        for word in words {
            self.expand(word, &mut world, &mut values);
        }
        if values.is_empty() {
            // Bash makes these assignments first, and keeps them even if a redirection fails.
            let before = world.clone();
            assignments.iter().for_each(|assignment| self.assignment(assignment, &mut world));
            if !assignments.is_empty() && !redirects.is_empty() {
                self.redirected(redirects, before, |_, world| world.into());
            }
            if let Some(output) = &mut world.output {
                // `$(< file)` prints the file.
                output.append(if redirects.is_empty() {
                    Stream::default()
                } else {
                    Stream::unknown(Marks::NONE)
                });
            }
            return self.redirected(redirects, world, |_, world| world.with(Status::Either).into());
        }
        self.redirected(redirects, world, |walker, world| {
            if assignments.is_empty() {
                return walker.run(values, written, Lookup::Anything, world);
            }
            walker.with_prefixes(assignments, world, |walker, world| {
                walker.run(values, written, Lookup::Anything, world)
            })
        })
    }

    fn with_prefixes(
        &mut self,
        assignments: &[Assignment<'a>],
        mut world: World<'a>,
        step: impl FnOnce(&mut Self, World<'a>) -> Worlds<'a>,
    ) -> Worlds<'a> {
        let had_separators = world.variable("IFS").is_some();
        assignments.iter().for_each(|assignment| self.assignment(assignment, &mut world));
        let mut worlds = step(self, world);
        for world in worlds.iter_mut() {
            // Whether a prefix outlives its command depends on the command and the shell's mode.
            for assignment in assignments {
                let left = world.variable(assignment.name).map(|variable| variable.held.blurred());
                let inherited =
                    if crate::is_secret_name(assignment.name) { Marks::SECRET } else { Marks::NONE };
                self.store(
                    assignment.name,
                    Held::Scalar(left.unwrap_or_default().with(inherited)),
                    Attribute::Plain,
                    world,
                );
            }
            if !had_separators && assignments.iter().any(|assignment| assignment.name == "IFS") {
                world.scope_mut().variables.retain(|(name, _)| *name != "IFS");
            }
        }
        worlds
    }

    /// Adds a command with these words, and walks what it does.
    pub(super) fn run(
        &mut self,
        mut words: Vec<Value<'a>>,
        written: &'a str,
        lookup: Lookup,
        world: World<'a>,
    ) -> Worlds<'a> {
        self.begin(Kind::Program, |walker| {
            let (index, wrapper) = (walker.current, walker.wrapper);
            walker.wrapper = Some(index);
            let worlds = walker.dispatch(&mut words, lookup, world);
            walker.wrapper = wrapper;
            if let Some(command) = walker.command_mut() {
                if command.kind == Kind::Wrapper && !command.effects.is_empty() {
                    command.kind = Kind::Program;
                }
                (command.words, command.written) = (words, written);
            }
            worlds
        })
    }

    /// Runs `words` from `start` on as a command in a process of its own.
    pub(super) fn run_wrapped(&mut self, words: &mut [Value<'a>], lookup: Lookup, world: &mut World<'a>) {
        let inner = words.to_vec();
        self.spend(inner.iter().map(|word| word.text.len() + 32).sum());
        // The inner command answers for its own words.
        words.iter_mut().for_each(|word| word.marks |= Marks::DATA);
        if !inner.is_empty() {
            self.isolated(world, |walker, world| {
                walker.deeper(|walker| walker.run(inner, "", lookup, world)).unwrap_or_default()
            });
        }
    }

    pub(super) fn mark_as_wrapper(&mut self) {
        if let Some(command) = self.command_mut() {
            command.kind = Kind::Wrapper;
        }
    }

    fn dispatch(&mut self, words: &mut [Value<'a>], lookup: Lookup, mut world: World<'a>) -> Worlds<'a> {
        let Some((name, arguments)) = words.split_first() else { return world.into() };
        let marks = words.iter().fold(self.input.marks, |all, word| all | word.marks);
        let only_tests = matches!(&*name.text, "test" | "[");
        if words.iter().any(|word| word.has(Marks::SECRET)) && !only_tests {
            self.attach(|walker| walker.does(Action::Environment));
        }
        if !pattern::is_known(&name.text) || (!name.is_literal() && !name.text.contains('/')) {
            self.unnamed(words, &world);
            world.print(Stream::unknown(marks));
            return world.with(Status::Either).into();
        }
        if let (Lookup::Anything, Some((name, function))) = (lookup, world.function(&name.text)) {
            self.mark_as_wrapper();
            let Some(function) = function else {
                self.unclear("a function may or may not be defined");
                return self.dispatch(words, Lookup::Program, world);
            };
            let wrapper = self.wrapper.take();
            let worlds = self.call(name, &function, Some(arguments.into()), world);
            self.wrapper = wrapper;
            words.iter_mut().skip(1).for_each(|word| word.marks |= Marks::DATA);
            return worlds;
        }
        if matches!(lookup, Lookup::Anything | Lookup::Program) {
            world = match self.builtin(words, world) {
                Ok(worlds) => return worlds,
                Err(world) => world,
            };
        }
        self.program(words, lookup, marks.origin(), &mut world);
        world.with(Status::Either).into()
    }

    /// A command whose name is not known until it runs.
    fn unnamed(&mut self, words: &[Value<'a>], world: &World<'a>) {
        let Some(name) = words.first() else { return };
        if name.has(Marks::DOWNLOADED) {
            self.does(Action::RunsDownload);
        }
        self.mention_all(words, &world.folder);
        let is_script = name.text.contains('/') && !pattern::has_unknown(&name.text);
        if is_script {
            self.touch(crate::Access::Execute, &name.text, &world.folder);
        }
        if !self.defining
            && let Some(command) = self.command_mut()
        {
            command.kind = Kind::Unclear("its program is known only when it runs");
        }
    }

    pub(super) fn with_input<T>(&mut self, input: Stream<'a>, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.input, input);
        let result = step(self);
        self.input = outer;
        result
    }
}
