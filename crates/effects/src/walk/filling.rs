//! Builtins that set or unset the variables that their arguments name.

use super::Walker;
use super::builtins::options;
use super::world::{Attribute, Held, Status, World, Worlds};
use crate::value::{Content, Marks, Value};
use crate::{Action, pattern};

impl<'a> Walker<'a> {
    pub(super) fn fill(&mut self, target: &Value<'a>, held: Held<'a>, world: &mut World<'a>) {
        if let Some(name) = self.variable_name(target, world) {
            self.set(name, held, world);
        }
    }

    pub(super) fn read(&mut self, arguments: &[Value<'a>], mut world: World<'a>) -> Worlds<'a> {
        let (letters, names) = options(arguments, "adinNptu");
        if letters.iter().any(|(letter, value)| pattern::is_marker(*letter) || value.has(Marks::SPLITS)) {
            self.unclear("it names a variable that is known only when it runs");
        }
        let whole_lines =
            letters.iter().all(|(letter, value)| *letter == 'r' || (*letter == 'd' && value.text.is_empty()))
                && world
                    .variable("IFS")
                    .is_none_or(|separators| *separators.held == Held::Scalar(Value::default()));
        let input = self.input.some_lines();
        let mut worlds = Worlds::default();
        if let (Content::Names(lines), [name], true) = (&input.content, names, whole_lines) {
            for line in lines {
                let mut world = world.clone();
                self.fill(name, Held::Scalar(Value::new(line.clone()).with(input.marks)), &mut world);
                worlds.add(world.with(Status::Succeeded));
            }
        }
        for name in
            names.iter().chain(letters.iter().filter(|(letter, _)| *letter == 'a').map(|(_, name)| name))
        {
            self.fill(name, Held::Scalar(Value::unknown(input.marks)), &mut world);
        }
        let status = if worlds.is_empty() { Status::Either } else { Status::Failed };
        worlds.add(world.with(status));
        worlds
    }

    pub(super) fn fill_variable(&mut self, name: &str, arguments: &[Value<'a>], world: &mut World<'a>) {
        let (letters, operands) = options(arguments, if name == "wait" { "p" } else { "dnOsuCc" });
        let unknown_option =
            arguments.iter().any(|word| word.text.starts_with(pattern::UNKNOWN) || word.has(Marks::SPLITS));
        if unknown_option || letters.iter().any(|(letter, _)| *letter == 'C' || pattern::is_marker(*letter)) {
            self.unclear("it can run commands that it is not shown");
        }
        let input = self.input.some_lines();
        let held = match input.content {
            Content::Names(names) if name != "getopts" && matches!(letters.as_slice(), [('t', _)]) => {
                Held::Array(
                    names.into_iter().map(|name| Value::new(name).with(Marks::MANY | input.marks)).collect(),
                )
            }
            _ => Held::Scalar(Value::unknown(input.marks)),
        };
        let target = match name {
            "wait" => letters.iter().find(|(letter, _)| *letter == 'p').map(|(_, target)| target),
            "getopts" => operands.get(1),
            _ => operands.first(),
        };
        if let Some(target) = target {
            self.fill(target, held, world);
        }
    }

    pub(super) fn unset(&mut self, arguments: &[Value<'a>], world: &mut World<'a>) {
        let (letters, names) = options(arguments, "");
        for name in names {
            let Some(name) = self.variable_name(name, world) else { continue };
            if world.function(name).is_some() {
                world.scope_mut().functions.push((name, None));
            }
            if name == "PATH" {
                self.attach(|walker| walker.does(Action::RunsOther));
            }
            if !letters.iter().any(|(letter, _)| *letter == 'f') {
                // The attribute may be gone with it, so the next subscript could be arithmetic.
                let attribute = world
                    .variable(name)
                    .map(|known| known.attribute)
                    .filter(|known| *known != Default::default());
                let attribute = attribute.map_or(Default::default(), |_| Attribute::Altering);
                self.store(name, Held::Scalar(Value::unknown(Marks::NONE)), attribute, world);
            }
        }
    }
}
