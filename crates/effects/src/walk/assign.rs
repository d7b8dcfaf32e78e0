//! Assignments and declarations, and what setting a variable does to the programs that follow.

use super::Walker;
use super::expand::is_name;
use super::parameter::is_counter;
use super::world::{Attribute, Held, Status, Variable, World, Worlds};
use crate::effect::Kind;
use crate::tables::variables::{self, Influence};
use crate::value::{Marks, Stream, Value};
use crate::{Access, Action, pattern};
use gatepost_shell::{Assignment, Element, Part, Word};
use std::rc::Rc;

const MAX_VARIABLES: usize = 1000;

pub(super) fn declares(name: &str) -> bool {
    matches!(name, "export" | "declare" | "typeset" | "local" | "readonly")
}

/// Whether bash reads this command's `name=value` words as assignments, with no splitting.
pub(super) fn is_declaration(words: &[Word<'_>], world: &World<'_>) -> bool {
    matches!(words.first().map(|word| word.parts.as_slice()), Some([Part::Bare(name)]) if declares(name) && world.function(name).is_none())
}

/// One word of a declaration.
pub(super) enum Declared<'a> {
    Word(Value<'a>),
    Assigned(&'a str, Held<'a>),
}

impl<'a> Walker<'a> {
    /// Stores a value with no checks. An attribute, once set, stays.
    pub(super) fn store(
        &mut self,
        name: &'a str,
        held: Held<'a>,
        attribute: Attribute,
        world: &mut World<'a>,
    ) {
        self.spend(held.size() + world.weight());
        let (held, variables) = (Rc::new(held), &mut world.scope_mut().variables);
        match variables.iter_mut().find(|(known, _)| *known == name) {
            Some((_, variable)) => {
                (variable.held, variable.attribute) = (held, variable.attribute.max(attribute))
            }
            None => variables.push((name, Variable { held, attribute, local: false })),
        }
        if variables.len() > MAX_VARIABLES {
            self.refuse("it sets more than 1,000 variables");
        }
    }

    pub(super) fn set_scalar(&mut self, name: &'a str, value: Value<'a>, world: &mut World<'a>) {
        self.set(name, Held::Scalar(value), world);
    }

    pub(super) fn set(&mut self, name: &'a str, mut held: Held<'a>, world: &mut World<'a>) {
        let before = world.variable(name).cloned();
        let attribute = before.as_ref().map_or(Attribute::Plain, |variable| variable.attribute);
        let value = self.joined(held.clone());
        if attribute == Attribute::Integer || is_counter(name) {
            held.values().iter().for_each(|value| self.arithmetic(value, world));
            held = Held::Scalar(Value::number());
        }
        if attribute == Attribute::Altering || matches!(name, "UID" | "EUID" | "PPID") {
            self.may_abandon_line(world);
        }
        let keeps_elements = matches!(
            (before.as_ref().map(|known| &*known.held), &held),
            (Some(Held::Array(_)), Held::Scalar(_))
        );
        if matches!(attribute, Attribute::Altering | Attribute::Associative) || keeps_elements {
            held = Held::Scalar(
                held.blurred().with(before.map_or(Marks::NONE, |known| known.held.blurred().marks)),
            );
        }
        self.attach(|walker| walker.judge_setting(name, &value.text, &world.folder));
        self.store(name, held, Attribute::Plain, world);
    }

    /// Adds the effects of giving a variable to the programs that follow.
    pub(super) fn judge_setting(&mut self, name: &str, value: &str, folder: &str) {
        match variables::influence(name, value) {
            Some(Influence::RunsCode | Influence::Helper | Influence::Options) => {
                self.does(Action::RunsOther)
            }
            Some(Influence::SearchPath) => {
                for place in value.split([':', ';']).filter(|place| !place.is_empty()) {
                    self.touch(Access::Execute, place, folder);
                }
            }
            Some(Influence::Output)
                if !value.bytes().all(|byte| byte.is_ascii_digit()) && value != "true" =>
            {
                self.touch(Access::Output, value, folder);
            }
            Some(Influence::Output) | None => {}
        }
    }

    /// Judges a `NAME=value` word, as `env` and `make` take.
    pub(super) fn judge_setting_word(&mut self, word: &str, folder: &str) {
        match word.split_once('=') {
            Some((name, value)) if pattern::is_literal(name) => {
                self.judge_setting(name.trim_end_matches(['+', ':', '?']), value, folder)
            }
            _ if pattern::is_literal(word) => {}
            _ => self.does(Action::UnknownValue),
        }
    }

    pub(super) fn assignment(&mut self, assignment: &Assignment<'a>, world: &mut World<'a>) {
        let span = self.locate(assignment.span);
        let outer = std::mem::replace(&mut self.span, span);
        let name = assignment.name;
        let mut held = self.assigned_value(name, &assignment.value.parts, Attribute::Plain, world);
        if let Some(index) = &assignment.index {
            self.subscript(name, index, world);
            held = Held::Scalar(held.blurred().with(self.held(name, world).blurred().marks));
        } else if assignment.append {
            held = self.appended(name, held, world);
        }
        self.set(name, held, world);
        self.forget_search_path(name, world);
        self.span = outer;
    }

    fn assigned_value(
        &mut self,
        name: &'a str,
        parts: &[Part<'a>],
        attribute: Attribute,
        world: &mut World<'a>,
    ) -> Held<'a> {
        // In `PYTHONPATH=$PYTHONPATH:src`, only what is added is the line's doing.
        if variables::is_search_path(name) {
            self.store(name, Held::Scalar(Value::default()), Attribute::Plain, world);
        }
        match parts {
            [Part::Array(elements)] => {
                let attribute =
                    attribute.max(world.variable(name).map_or(attribute, |known| known.attribute));
                self.array(elements, attribute, world)
            }
            parts => self.expand_held(parts, world),
        }
    }

    fn forget_search_path(&mut self, name: &'a str, world: &mut World<'a>) {
        if variables::is_search_path(name) {
            self.store(name, Held::Scalar(Value::unknown(Marks::NONE)), Attribute::Plain, world);
        }
    }

    fn appended(&mut self, name: &str, more: Held<'a>, world: &World<'a>) -> Held<'a> {
        match (self.held(name, world), more) {
            (Held::Scalar(mut value), Held::Scalar(more)) => {
                self.append(&mut value, more);
                Held::Scalar(value)
            }
            (Held::Array(values), Held::Array(more)) => Held::Array([values, more].concat()),
            (held, more) => Held::Scalar(held.blurred().with(more.blurred().marks)),
        }
    }

    pub(super) fn array(
        &mut self,
        elements: &[Element<'a>],
        attribute: Attribute,
        world: &mut World<'a>,
    ) -> Held<'a> {
        let mut values = Vec::new();
        for element in elements {
            if let Some(index) = &element.index {
                let index = self.expand_text(index, world);
                if attribute != Attribute::Associative {
                    self.arithmetic(&index, world);
                }
            }
            self.expand(&element.value, world, &mut values);
        }
        let held = Held::Array(values);
        if elements.iter().any(|element| element.index.is_some()) {
            Held::Scalar(held.blurred())
        } else {
            held
        }
    }

    pub(super) fn declaration(
        &mut self,
        words: &[Word<'a>],
        written: &'a str,
        mut world: World<'a>,
    ) -> Worlds<'a> {
        let (mut shown, mut items) = (Vec::new(), Vec::new());
        for word in words {
            let has_braces =
                word.parts.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{')));
            let assigned = match word.parts.split_first() {
                Some((Part::Bare(text), rest)) if !has_braces => text
                    .split_once('=')
                    .filter(|(name, _)| is_name(name))
                    .map(|(name, start)| (name, start, rest)),
                _ => None,
            };
            let Some((name, start, rest)) = assigned else {
                let from = shown.len();
                self.expand(word, &mut world, &mut shown);
                items.extend(shown.iter().skip(from).cloned().map(Declared::Word));
                continue;
            };
            let parts: Vec<_> = (!start.is_empty())
                .then_some(Part::Bare(start))
                .into_iter()
                .chain(rest.iter().cloned())
                .collect();
            let associative =
                shown.iter().any(|word: &Value| word.text.starts_with('-') && word.text.contains('A'));
            let attribute = if associative { Attribute::Associative } else { Attribute::Plain };
            let held = self.assigned_value(name, &parts, attribute, &mut world);
            shown.push(Value::new(format!("{name}={}", self.joined(held.clone()).text)).with(Marks::DATA));
            items.push(Declared::Assigned(name, held));
        }
        self.begin(Kind::Program, |walker| {
            walker.declare(items, &mut world);
            if let Some(command) = walker.command_mut() {
                (command.words, command.written) = (shown, written);
            }
        });
        world.with(Status::Either).into()
    }

    /// Runs `export`, `declare` or their kin, whose name is the first item.
    pub(super) fn declare(&mut self, items: Vec<Declared<'a>>, world: &mut World<'a>) {
        let mut items = items.into_iter();
        let Some(Declared::Word(builtin)) = items.next() else { return };
        let (mut letters, mut names) = (String::new(), 0);
        for item in items {
            let (name, held) = match item {
                Declared::Word(word) if word.is_literal() && word.text.starts_with(['-', '+']) => {
                    letters.push_str(&word.text);
                    continue;
                }
                Declared::Word(word) => match word.text.split_once('=') {
                    Some((name, value)) => {
                        let (target, appends) =
                            name.strip_suffix('+').map_or((name, false), |name| (name, true));
                        let value = Value::new(value.to_owned()).with(word.marks);
                        let held = Held::Scalar(if appends { Value::unknown(word.marks) } else { value });
                        (self.variable_name(&Value::new(target.to_owned()), world), Some(held))
                    }
                    None => (self.variable_name(&word, world), None),
                },
                Declared::Assigned(name, held) => (Some(name), Some(held)),
            };
            names += 1;
            if let Some(name) = name {
                self.declare_one(&builtin.text, &letters, name, held, world);
            }
        }
        let of_functions = letters.contains(['f', 'F']);
        if (names == 0 || letters.contains('p')) && !of_functions {
            self.does(Action::Environment);
        }
        if names == 0 || letters.contains(['p', 'f', 'F']) {
            world.print(Stream::unknown(Marks::NONE));
        }
        if of_functions
            && (builtin.text == "export" || builtin.text == "readonly" || letters.contains(['x', 'r']))
        {
            self.unclear("it exports or locks a function");
        }
    }

    fn declare_one(
        &mut self,
        builtin: &str,
        letters: &str,
        name: &'a str,
        held: Option<Held<'a>>,
        world: &mut World<'a>,
    ) {
        if letters.contains('n') && builtin != "export" {
            self.unclear("it makes one variable stand for another");
        }
        let before = self.held(name, world);
        // A string in parentheses is parsed again if the variable is an array.
        let may_be_array = letters.contains(['a', 'A'])
            || world.variable(name).is_some_and(|known| known.attribute != Attribute::Plain);
        if let Some(Held::Scalar(value)) = &held
            && (value.text.starts_with('(')
                || (value.text.starts_with(pattern::UNKNOWN) && !letters.contains('A')))
            && (may_be_array || matches!(before, Held::Array(_)) || value.text.contains(['$', '`']))
        {
            self.unclear("it assigns text that bash may expand again");
        }
        if letters.contains('i') {
            self.store(name, before.clone(), Attribute::Integer, world);
        }
        let is_local = matches!(builtin, "local" | "declare" | "typeset") && !self.calls.is_empty();
        let lost = is_local || builtin == "local";
        match held {
            Some(held) => self.set(name, held, world),
            None if lost => self.set_scalar(name, before.blurred(), world),
            None => {}
        }
        let mut after = self.held(name, world);
        if letters.contains(['l', 'u', 'c', 'p', 'f', 'F']) || (builtin == "local" && !is_local) {
            after = Held::Scalar(after.blurred());
        }
        let attribute = match letters {
            _ if builtin == "readonly" || letters.contains(['r', 'l', 'u', 'c', '+']) => Attribute::Altering,
            _ if letters.contains('A') && !is_local => Attribute::Associative,
            _ => Attribute::Plain,
        };
        if !matches!(name, "HOME" | "PWD" | "OLDPWD") || attribute != Attribute::Plain {
            self.store(name, after, attribute, world);
        }
        self.forget_search_path(name, world);
        for (_, variable) in
            world.scope_mut().variables.iter_mut().filter(|(known, _)| is_local && *known == name)
        {
            variable.local = true;
        }
    }
}
