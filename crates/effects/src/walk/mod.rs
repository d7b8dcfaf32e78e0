//! Walks a shell line as bash would run it, following folders, variables and pipes as far as they can be known.

mod arithmetic;
mod assign;
mod braces;
mod builtins;
mod code;
mod compound;
mod expand;
mod files;
mod filling;
mod find;
mod flow;
mod folders;
mod git;
mod launchers;
mod network;
mod output;
mod parameter;
mod path_roles;
mod printing;
mod program;
mod redirect;
mod roles;
mod searches;
mod simple;
mod tasks;
mod transfer;
mod world;

use crate::effect::{Analysis, Command, Effect, Kind};
use crate::value::{Marks, Stream};
use crate::{Action, Arena, Place};
pub(crate) use code::path_like_strings;
use gatepost_shell::Span;
use std::ops::Range;
use world::World;

/// The most commands a line may run, counting each turn of a loop.
const MAX_COMMANDS: usize = 50_000;
/// The most text that expansions may produce, with a charge for each step.
const MAX_WORK: usize = 96 << 20;
/// How deep lists, wrappers, function calls and nested shell text may go together.
const MAX_DEPTH: usize = 100;

pub(crate) struct Walker<'a> {
    home: &'a str,
    arena: &'a Arena,
    analysis: Analysis<'a>,
    /// The text that spans in the current tree refer to.
    source: &'a str,
    /// The span of what is being walked, in the call's own text.
    span: Span,
    /// The command that effects are added to.
    current: usize,
    wrapper: Option<usize>,
    upstream: Range<usize>,
    input: Stream<'a>,
    /// The functions that are running, innermost last.
    calls: Vec<&'a str>,
    /// How many functions were running when the innermost parallel command started.
    calls_outside_fork: usize,
    /// How many loops of this process and function are open.
    loops: usize,
    /// Walking text in which `set -e` may not apply: a condition, a substitution, a trap.
    ignores_failure: bool,
    in_background: bool,
    /// Walking an operand that bash may skip.
    skippable: bool,
    /// `set -x` prints what each command expands to.
    tracing: bool,
    /// Walking a function's body at its definition, where its arguments are not known yet.
    defining: bool,
    /// States in which an expansion error may have abandoned the current line of the script.
    abandoned: Vec<World<'a>>,
    /// The lists of `>(...)`, which run once it is known what is written to them.
    consumers: Vec<gatepost_shell::List<'a>>,
    /// The actions of the traps that are set, and where.
    traps: Vec<(crate::Value<'a>, Span)>,
    disk: files::Disk<'a>,
    /// Where any text that the line has handled came from.
    marks_seen: Marks,
    depth: usize,
    work: usize,
}

/// What a shell line would do. Its text is never run.
pub fn analyze_line<'a>(line: &'a str, place: Place<'a>, arena: &'a Arena) -> Analysis<'a> {
    let mut walker = Walker::new(line, place, arena);
    walker.line(World::new(place.cwd));
    walker.finish()
}

impl<'a> Walker<'a> {
    pub(crate) fn new(line: &'a str, place: Place<'a>, arena: &'a Arena) -> Self {
        Self {
            home: place.home,
            arena,
            analysis: Analysis { line: Some(line), commands: Vec::with_capacity(2), ..Analysis::default() },
            source: line,
            span: Span { start: 0, end: line.len() },
            current: 0,
            wrapper: None,
            upstream: 0..0,
            input: Stream::default(),
            calls: Vec::new(),
            calls_outside_fork: 0,
            loops: 0,
            ignores_failure: false,
            in_background: false,
            skippable: false,
            tracing: false,
            defining: false,
            abandoned: Vec::new(),
            consumers: Vec::new(),
            traps: Vec::new(),
            disk: files::Disk::default(),
            marks_seen: Marks::NONE,
            depth: 0,
            work: 0,
        }
    }

    /// Walks the line with environment variables that the tool call itself sets.
    pub(crate) fn line_with_environment(
        mut self,
        cwd: &'a str,
        variables: &[(&'a str, &'a str)],
    ) -> Analysis<'a> {
        let mut world = World::new(cwd);
        for (name, value) in variables {
            self.set_scalar(name, crate::Value::new(*value), &mut world);
        }
        self.line(world);
        self.finish()
    }

    fn line(&mut self, world: World<'a>) {
        let worlds = self.script(self.source, world);
        self.run_traps(0, &worlds);
    }

    fn finish(self) -> Analysis<'a> {
        self.analysis
    }

    fn keep(&mut self, text: std::borrow::Cow<'a, str>) -> &'a str {
        match text {
            std::borrow::Cow::Borrowed(text) => text,
            std::borrow::Cow::Owned(text) => {
                let kept;
                (kept, self.arena) = self.arena.keep(text);
                kept
            }
        }
    }

    fn refuse(&mut self, why: &'static str) {
        self.analysis.refusal.get_or_insert(why.into());
    }

    fn refused(&self) -> bool {
        self.analysis.refusal.is_some()
    }

    /// Charges for work, and says whether the walk may go on.
    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            self.refuse("its loops and expansions are past the limit on work");
        }
        !self.refused()
    }

    /// Runs `step` one level deeper, unless that is past the limit.
    fn deeper<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.refuse("it nests more than 100 levels deep");
        }
        if !self.spend(64) {
            return None;
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        Some(result)
    }

    /// Where a span of the current tree is in the call's text.
    fn locate(&self, span: Span) -> Span {
        let line = self.analysis.line.unwrap_or_default();
        let offset = self.source.as_ptr().addr().wrapping_sub(line.as_ptr().addr());
        if offset > line.len() || offset + span.end > line.len() {
            return self.span;
        }
        Span { start: offset + span.start, end: offset + span.end }
    }

    /// Adds a command, and runs `step` with effects going to it.
    fn begin<T>(&mut self, kind: Kind, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.current, self.analysis.commands.len());
        if self.current >= MAX_COMMANDS {
            self.refuse("it runs more than 50,000 commands");
        }
        let (span, wrapper, upstream) = (self.span, self.wrapper, self.upstream.clone());
        self.analysis.commands.push(Command { kind, span, wrapper, upstream, ..Command::default() });
        let result = step(self);
        self.current = outer;
        result
    }

    fn command_mut(&mut self) -> Option<&mut Command<'a>> {
        self.analysis.commands.get_mut(self.current)
    }

    /// Runs `step` with effects going to an attachment, which is kept only if it gets any.
    fn attach(&mut self, step: impl FnOnce(&mut Self)) {
        self.begin(Kind::Attachment, step);
        self.analysis.commands.pop_if(|last| last.kind == Kind::Attachment && last.effects.is_empty());
    }

    fn emit(&mut self, effect: Effect) {
        if let Some(command) = self.command_mut()
            && !command.effects.iter().rev().take(4).any(|known| *known == effect)
        {
            command.effects.push(effect);
        }
    }

    fn does(&mut self, action: Action) {
        let needs_arguments = matches!(action, Action::UnknownValue | Action::UnlistedOption);
        if !(matches!(action, Action::Report | Action::Wrap) || (self.defining && needs_arguments)) {
            self.emit(Effect::Does(action));
        }
    }

    fn maybe_skipped<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.skippable, true);
        let result = step(self);
        self.skippable = outer;
        result
    }

    fn unclear(&mut self, why: &'static str) {
        if !self.defining {
            self.begin(Kind::Unclear(why), |_| ());
        }
    }
}
