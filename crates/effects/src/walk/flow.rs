//! Lists, pipelines and subshells.

use super::Walker;
use super::world::{Jump, Status, World, Worlds};
use crate::value::Stream;
use gatepost_shell::{Command, CommandKind, Follows, Pipeline};
use std::mem::replace;

/// Follows `set -e` only where it surely applies: at a simple command.
fn exit_on_failure(pipeline: &Pipeline<'_>, worlds: &mut Worlds<'_>) {
    if let [Command { kind: CommandKind::Simple { .. }, .. }] = pipeline.commands.as_slice() {
        for world in worlds.iter_mut() {
            if world.status == Status::Failed && world.scope.as_ref().is_some_and(|s| s.exits_on_failure) {
                world.jump = Jump::Exit;
            }
        }
    }
}

impl<'a> Walker<'a> {
    pub(super) fn list(&mut self, list: &[Pipeline<'a>], mut worlds: Worlds<'a>) -> Worlds<'a> {
        let walked = self.deeper(|walker| {
            for chain in list.chunk_by(|_, next| next.follows != Follows::Always) {
                worlds = walker.statement(chain, std::mem::take(&mut worlds));
            }
            worlds
        });
        walked.unwrap_or_default()
    }

    /// One `&&`/`||` chain, in the foreground or not.
    pub(super) fn statement(&mut self, chain: &[Pipeline<'a>], mut worlds: Worlds<'a>) -> Worlds<'a> {
        if !chain.first().is_some_and(|pipeline| pipeline.background) {
            return self.chain(chain, worlds);
        }
        let outside = replace(&mut self.calls_outside_fork, self.calls.len());
        let in_background = replace(&mut self.in_background, true);
        let marks = self.process(|walker| walker.chain(chain, worlds.clone())).marks;
        (self.calls_outside_fork, self.in_background) = (outside, in_background);
        for world in worlds.iter_mut() {
            world.status = Status::Succeeded;
            world.print(Stream::unknown(marks));
        }
        worlds
    }

    fn chain(&mut self, chain: &[Pipeline<'a>], mut worlds: Worlds<'a>) -> Worlds<'a> {
        for (position, pipeline) in chain.iter().enumerate() {
            let skipped_when = match pipeline.follows {
                Follows::Always => None,
                Follows::And => Some(Status::Failed),
                Follows::Or => Some(Status::Succeeded),
            };
            let (mut next, mut reached) = (Worlds::default(), false);
            while let Some(world) = worlds.pop() {
                if world.jump != Jump::None || Some(world.status) == skipped_when {
                    next.add(world);
                    continue;
                }
                if let (Some(status), Status::Either) = (skipped_when, world.status) {
                    next.add(world.clone().with(status));
                }
                reached = true;
                let is_tested = self.ignores_failure || pipeline.negated || position + 1 < chain.len();
                let mut after = self.ignoring_failure(is_tested, |walker| walker.pipeline(pipeline, world));
                if !is_tested {
                    exit_on_failure(pipeline, &mut after);
                }
                next.extend(after);
            }
            // Code that seems unreachable is judged all the same.
            if let (false, Some(world)) = (reached, next.iter().next()) {
                self.pipeline(pipeline, World { jump: Jump::None, ..world.clone() });
            }
            worlds = next;
        }
        worlds
    }

    pub(super) fn ignoring_failure<T>(&mut self, ignores: bool, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.ignores_failure, ignores);
        let result = step(self);
        self.ignores_failure = outer;
        result
    }

    fn pipeline(&mut self, pipeline: &Pipeline<'a>, world: World<'a>) -> Worlds<'a> {
        if !self.spend(64 + world.weight()) {
            return Worlds::default();
        }
        let mut worlds = match pipeline.commands.as_slice() {
            [command] => self.command(command, world),
            stages => self.stages(stages, world).into(),
        };
        for world in worlds.iter_mut().filter(|_| pipeline.negated) {
            world.status = match world.status {
                Status::Succeeded => Status::Failed,
                Status::Failed => Status::Succeeded,
                Status::Either => Status::Either,
            };
        }
        worlds
    }

    fn stages(&mut self, stages: &[Command<'a>], mut world: World<'a>) -> World<'a> {
        let (input, upstream) = (self.input.clone(), self.upstream.clone());
        let outside = replace(&mut self.calls_outside_fork, self.calls.len());
        let start = if upstream.is_empty() { self.analysis.commands.len() } else { upstream.start };
        for (position, stage) in stages.iter().enumerate() {
            let is_read = position + 1 < stages.len() || world.output.is_some();
            let inner = if is_read { world.captured() } else { world.clone() };
            self.input = self.process(|walker| walker.command(stage, inner));
            self.upstream = start..self.analysis.commands.len();
        }
        world.print(replace(&mut self.input, input));
        (self.upstream, self.calls_outside_fork) = (upstream, outside);
        world.with(Status::Either)
    }

    /// Runs `step` in a process of its own, which leaves nothing behind but its output.
    pub(super) fn isolated(
        &mut self,
        world: &mut World<'a>,
        step: impl FnOnce(&mut Self, World<'a>) -> Worlds<'a>,
    ) {
        let inner = if world.output.is_some() { world.captured() } else { world.clone() };
        world.print(self.process(|walker| step(walker, inner)));
        world.status = Status::Either;
    }

    /// Walks a process to its end, and gives what it printed.
    pub(super) fn process(&mut self, step: impl FnOnce(&mut Self) -> Worlds<'a>) -> Stream<'a> {
        let (abandoned, traps) = (self.abandoned.len(), self.traps.len());
        let worlds = step(self);
        self.run_traps(traps, &worlds);
        self.abandoned.truncate(abandoned);
        worlds.output()
    }

    /// Runs `step` with an input that several commands share, so that none is known to read it from the start.
    pub(super) fn sharing_input<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let shared = self.input.some_lines();
        let input = replace(&mut self.input, shared);
        let result = step(self);
        if self.input.content != crate::value::Content::Unknown {
            self.input = input;
        }
        result
    }

    pub(super) fn command(&mut self, command: &Command<'a>, world: World<'a>) -> Worlds<'a> {
        let span = self.locate(command.span);
        let outer = replace(&mut self.span, span);
        let consumers = self.consumers.len();
        let worlds = match &command.kind {
            CommandKind::Simple { assignments, words } => {
                self.simple(assignments, words, &command.redirects, world)
            }
            kind => self.redirected(&command.redirects, world, |walker, world| {
                walker.sharing_input(|walker| walker.compound(kind, world))
            }),
        };
        if self.consumers.len() > consumers {
            self.run_consumers(consumers, &worlds);
        }
        self.span = outer;
        worlds
    }

    fn run_consumers(&mut self, from: usize, worlds: &Worlds<'a>) {
        for list in self.consumers.split_off(from) {
            let input = replace(&mut self.input, Stream::unknown(self.marks_seen));
            let mut worlds = worlds.clone();
            worlds.iter_mut().for_each(|world| world.jump = Jump::None);
            self.ignoring_failure(true, |walker| walker.list(&list, worlds));
            self.input = input;
        }
    }
}
