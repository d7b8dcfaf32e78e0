//! Branches, loops and functions.

use super::Walker;
use super::world::{Function, Held, Jump, Status, World, Worlds};
use crate::value::{Marks, Value};
use crate::{Access, Action};
use gatepost_shell::{CaseArm, Command, CommandKind, List, Test, Word};
use std::{mem::replace, rc::Rc};

/// After this many turns that still lead to new states, a loop's states are merged.
const EXACT_TURNS: usize = 3;
const MAX_FUNCTIONS: usize = 500;

/// Moves the states in which the last command did not end with `wanted` to `others`.
fn keep_if<'a>(wanted: Status, mut worlds: Worlds<'a>, others: &mut Worlds<'a>) -> Worlds<'a> {
    let mut kept = Worlds::default();
    while let Some(world) = worlds.pop() {
        if world.jump == Jump::None && world.status == Status::Either {
            kept.add(world.clone());
        }
        if world.jump == Jump::None && world.status == wanted {
            kept.add(world);
        } else {
            others.add(world.with(Status::Either));
        }
    }
    kept
}

/// Returns the states that go round again after a turn of a loop, and moves the rest to `left`.
fn after_turn<'a>(mut worlds: Worlds<'a>, left: &mut Worlds<'a>) -> Worlds<'a> {
    let mut again = Worlds::default();
    while let Some(world) = worlds.pop() {
        match world.jump {
            Jump::None | Jump::Continue => again.add(World { jump: Jump::None, ..world }),
            Jump::Break => left.add(World { jump: Jump::None, ..world }.with(Status::Either)),
            Jump::Return | Jump::Exit => left.add(world),
        }
    }
    again
}

impl<'a> Walker<'a> {
    pub(super) fn compound(&mut self, kind: &CommandKind<'a>, world: World<'a>) -> Worlds<'a> {
        let loops = match kind {
            CommandKind::While { .. } | CommandKind::For { .. } | CommandKind::ArithmeticFor { .. } => {
                self.loops + 1
            }
            CommandKind::Subshell(_) | CommandKind::Function { .. } => 0,
            _ => self.loops,
        };
        let outer = replace(&mut self.loops, loops);
        let worlds = self.construct(kind, world);
        self.loops = outer;
        worlds
    }

    fn construct(&mut self, kind: &CommandKind<'a>, mut world: World<'a>) -> Worlds<'a> {
        match kind {
            CommandKind::Simple { .. } => {}
            CommandKind::Group(list) => return self.list(list, world.into()),
            CommandKind::Subshell(list) => {
                self.isolated(&mut world, |walker, world| walker.list(list, world.into()))
            }
            CommandKind::If { branches, otherwise } => return self.branches(branches, otherwise, world),
            CommandKind::Case { subject, arms } => return self.case(subject, arms, world),
            CommandKind::While { until, condition, body } => {
                let wanted = if *until { Status::Failed } else { Status::Succeeded };
                return self.repeat(world.into(), &mut |walker, world, left| {
                    let mut ended = Worlds::default();
                    let tested =
                        walker.ignoring_failure(true, |walker| walker.list(condition, world.clone().into()));
                    let entered = keep_if(wanted, tested, &mut ended);
                    let mut again = walker.branch(body, entered, &world);
                    while let Some(world) = ended.pop() {
                        if world.jump == Jump::None { left.add(world) } else { again.add(world) }
                    }
                    again
                });
            }
            CommandKind::For { select, name, words, body } => {
                return self.for_each(*select, name, words.as_deref(), body, world);
            }
            CommandKind::ArithmeticFor { header, body } => return self.count(header, body, world),
            CommandKind::Arithmetic(word) => self.arithmetic_word(word, &mut world),
            CommandKind::Conditional(tests) => self
                .maybe_skipped(|walker| tests.iter().for_each(|test| walker.conditional(test, &mut world))),
            CommandKind::Function { name, body } => self.define(name, body, &mut world),
            CommandKind::Coprocess { body, .. } => {
                self.unclear("a coprocess reads input that is not known");
                self.isolated(&mut world, |walker, world| walker.command(body, world));
            }
        }
        world.with(Status::Either).into()
    }

    /// Walks a body in the states that reach it. If none does, it is still judged.
    fn branch(&mut self, body: &List<'a>, entered: Worlds<'a>, before: &World<'a>) -> Worlds<'a> {
        if entered.is_empty() {
            self.list(body, before.clone().into());
            return entered;
        }
        self.list(body, entered)
    }

    fn branches(
        &mut self,
        branches: &[(List<'a>, List<'a>)],
        otherwise: &List<'a>,
        world: World<'a>,
    ) -> Worlds<'a> {
        let (mut done, mut undecided) = (Worlds::default(), Worlds::from(world.clone()));
        for (condition, body) in branches {
            let reaching = std::mem::take(&mut undecided);
            let tested = self.ignoring_failure(true, |walker| walker.branch(condition, reaching, &world));
            let entered = keep_if(Status::Succeeded, tested, &mut undecided);
            done.extend(self.branch(body, entered, &world));
        }
        done.extend(self.branch(otherwise, undecided, &world));
        done
    }

    fn case(&mut self, subject: &Word<'a>, arms: &[CaseArm<'a>], mut world: World<'a>) -> Worlds<'a> {
        self.expand_text(subject, &mut world);
        let (mut done, mut fallen) = (Worlds::default(), Worlds::default());
        for arm in arms {
            done.add(world.clone().with(Status::Either));
            for pattern in &arm.patterns {
                self.expand_text(pattern, &mut world);
            }
            let mut entered = fallen.clone();
            entered.add(world.clone());
            let after = self.list(&arm.body, entered);
            if arm.falls_through {
                fallen.extend(after.clone());
            }
            done.extend(after);
        }
        done.add(world.with(Status::Either));
        done
    }

    /// Takes turns of a loop until no new state appears. `turn` puts the states that leave in its last argument.
    fn repeat(
        &mut self,
        mut entering: Worlds<'a>,
        turn: &mut dyn FnMut(&mut Self, World<'a>, &mut Worlds<'a>) -> Worlds<'a>,
    ) -> Worlds<'a> {
        let (mut left, mut seen) = (Worlds::default(), Vec::<World<'a>>::new());
        for turns in 0.. {
            if turns >= EXACT_TURNS && !entering.is_empty() {
                seen.iter().rev().take(1).for_each(|world| entering.add(world.clone()));
                entering = entering.merged().map(Worlds::from).unwrap_or_default();
            }
            let mut next = Worlds::default();
            while let Some(world) = entering.pop() {
                if self.spend(seen.len() * world.weight()) && !seen.iter().any(|known| known.same_as(&world))
                {
                    seen.push(world.clone());
                    let after = turn(self, world, &mut left);
                    next.extend(after_turn(after, &mut left));
                }
            }
            if next.is_empty() {
                break;
            }
            entering = next;
        }
        // What follows a loop that never seems to end is judged too.
        if let (true, Some(last)) = (left.is_empty(), seen.pop()) {
            left.add(last.with(Status::Either));
        }
        left
    }

    fn for_each(
        &mut self,
        select: bool,
        name: &'a str,
        words: Option<&[Word<'a>]>,
        body: &List<'a>,
        mut world: World<'a>,
    ) -> Worlds<'a> {
        let mut items = Vec::new();
        match (words, world.arguments()) {
            (Some(words), _) => words.iter().for_each(|word| self.expand(word, &mut world, &mut items)),
            (None, Some(arguments)) => items.extend(arguments.iter().cloned()),
            (None, None) => items.push(Value::unknown(Marks::SPLITS)),
        }
        if select {
            items = vec![Value::unknown(Marks::SPLITS)];
        }
        self.attach(|walker| walker.list_globs(&items, &world));
        if items.is_empty() {
            self.list(body, world.clone().into());
        }
        let (mut left, mut worlds) = (Worlds::default(), Worlds::from(world));
        for item in items {
            let turn = |walker: &mut Self, mut world: World<'a>| {
                walker.set_scalar(name, item.single(), &mut world);
                walker.list(body, world.into())
            };
            let mut after = Worlds::default();
            if item.has(Marks::MANY | Marks::SPLITS) {
                after = self.repeat(std::mem::take(&mut worlds), &mut |walker, world, left| {
                    left.add(world.clone());
                    turn(walker, world)
                });
            }
            while let Some(world) = worlds.pop() {
                after.extend(turn(self, world));
            }
            worlds = after_turn(after, &mut left);
        }
        left.extend(worlds);
        left.iter_mut().for_each(|world| world.status = Status::Either);
        left
    }

    fn count(&mut self, header: &Word<'a>, body: &List<'a>, mut world: World<'a>) -> Worlds<'a> {
        let clause = |walker: &mut Self, nth: usize, world: &mut World<'a>| {
            let header = walker.expand_text(header, world);
            let clause = header.text.split(';').nth(nth).unwrap_or_default().to_owned();
            walker.arithmetic(&Value::new(clause), world);
        };
        clause(self, 0, &mut world);
        self.repeat(world.into(), &mut |walker, mut world, left| {
            clause(walker, 1, &mut world);
            left.add(world.clone().with(Status::Either));
            let mut after = walker.list(body, world.into());
            after.iter_mut().for_each(|world| clause(walker, 2, world));
            after
        })
    }

    fn conditional(&mut self, test: &Test<'a>, world: &mut World<'a>) {
        for operand in &test.operands {
            let value = self.expand_scalar(operand, world);
            match test.operator {
                "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge" => self.arithmetic(&value, world),
                "-v" | "-R" => drop(self.variable_name(&value, world)),
                operator if super::builtins::tests_a_file(operator) => {
                    self.attach(|walker| walker.touch(Access::Probe, &value.text, &world.folder));
                }
                _ => {}
            }
        }
    }

    fn define(&mut self, name: &'a str, body: &Command<'a>, world: &mut World<'a>) {
        if name == "command_not_found_handle" {
            self.unclear("it defines a function that bash calls by itself");
        }
        self.spend(16 * (body.span.end - body.span.start));
        let function = Rc::new(Function { source: self.source, body: body.clone() });
        let functions = &mut world.scope_mut().functions;
        functions.retain(|(known, _)| *known != name);
        functions.push((name, Some(function.clone())));
        if functions.len() > MAX_FUNCTIONS {
            self.refuse("it defines more than 500 functions");
        }
        // A shell that outlives the call could run the function later.
        if !replace(&mut self.defining, true) {
            self.call(name, &function, None, world.clone());
            self.defining = false;
        }
    }

    pub(super) fn call(
        &mut self,
        name: &'a str,
        function: &Function<'a>,
        arguments: Option<Rc<[Value<'a>]>>,
        mut world: World<'a>,
    ) -> Worlds<'a> {
        if let Some(running) = self.calls.iter().position(|running| *running == name) {
            if running < self.calls_outside_fork {
                self.attach(|walker| walker.does(Action::ForkBomb));
            }
            self.unclear("a function calls itself");
            return world.with(Status::Either).into();
        }
        let scope = world.scope_mut();
        let outer_arguments = replace(&mut scope.arguments, arguments);
        let outer_locals: Vec<_> =
            scope.variables.iter().filter(|(_, known)| known.local).map(|v| v.0).collect();
        scope.variables.iter_mut().for_each(|(_, variable)| variable.local = false);
        let source = replace(&mut self.source, function.source);
        let loops = replace(&mut self.loops, 0);
        self.calls.push(name);
        let mut worlds = self.deeper(|walker| walker.command(&function.body, world)).unwrap_or_default();
        self.calls.pop();
        (self.source, self.loops) = (source, loops);
        for world in worlds.iter_mut() {
            if world.jump != Jump::Exit {
                (world.jump, world.status) = (Jump::None, Status::Either);
            }
            let scope = world.scope_mut();
            scope.arguments.clone_from(&outer_arguments);
            for (name, variable) in &mut scope.variables {
                if replace(&mut variable.local, outer_locals.contains(name)) {
                    variable.held = Rc::new(Held::Scalar(variable.held.blurred()));
                }
            }
        }
        worlds
    }
}
