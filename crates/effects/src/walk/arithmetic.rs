//! Arithmetic. Bash evaluates a variable's text as an expression, and runs substitutions in its subscripts.

use super::Walker;
use super::expand::is_name;
use super::world::{Attribute, World};
use crate::pattern::{self, NUMBER};
use crate::value::Value;
use gatepost_shell::Word;

fn is_operand_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '#' | '@' | NUMBER)
}

/// Whether what follows a name assigns to it: `Some(true)` if without reading it.
fn assigns(after: &str) -> Option<bool> {
    let after = after.trim_start();
    let compound = after.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '^']);
    if after.starts_with('=') {
        return (!after.starts_with("==")).then_some(true);
    }
    let updates = ["++", "--", "<<=", ">>=", "["].iter().any(|operator| after.starts_with(operator));
    (updates || compound.starts_with('=')).then_some(false)
}

/// Whether an expression surely evaluates: operands between plain operators, and no division by a variable.
fn cannot_fail(text: &str) -> bool {
    let text = text.replace("++", "").replace("--", "").replace(['(', ')'], " ");
    let operands_are_plain =
        text.split(['+', '-', '*', '/', '%', '<', '>', '=', '!', '&', '|']).all(|operand| {
            let operand = operand.trim();
            is_name(operand)
                || operand.is_empty()
                || operand == "0"
                || (Value::new(operand).is_number() && !operand.starts_with('0'))
        });
    let divisors_are_literal =
        text.split(['/', '%']).skip(1).all(|rest| rest.trim_start().starts_with(|c| matches!(c, '1'..='9')));
    operands_are_plain && divisors_are_literal && text.trim_end().ends_with(is_operand_char)
}

impl<'a> Walker<'a> {
    pub(super) fn arithmetic_word(&mut self, word: &Word<'a>, world: &mut World<'a>) {
        let expression = self.expand_text(word, world);
        self.arithmetic(&expression, world);
    }

    pub(super) fn arithmetic(&mut self, expression: &Value<'a>, world: &mut World<'a>) {
        if !self.spend(8 * expression.text.len()) || expression.is_number() {
            return;
        }
        let text = self.keep(expression.text.clone());
        if text.contains(['$', '`']) {
            self.expand_again(text, world);
            return self.unclear("arithmetic holds a substitution that bash may run");
        }
        if !pattern::is_known(text) {
            return self.unclear("arithmetic on a value that is not known can run commands");
        }
        if !cannot_fail(text) {
            self.may_abandon_line(world);
        }
        let unconditional =
            !self.skippable && !text.contains('?') && !text.contains("&&") && !text.contains("||");
        let mut assigned = Vec::new();
        let mut rest = text;
        while !rest.is_empty() && !self.refused() {
            let (before, operand);
            (before, rest) = rest.split_at(rest.find(is_operand_char).unwrap_or(rest.len()));
            (operand, rest) = rest.split_at(rest.find(|c| !is_operand_char(c)).unwrap_or(rest.len()));
            if operand.starts_with(|c: char| c.is_ascii_digit()) || operand.chars().all(|c| c == NUMBER) {
                continue;
            }
            if !is_name(operand) {
                return self.unclear("arithmetic names a variable that is not known");
            }
            let stepped = before.trim_end().ends_with("++") || before.trim_end().ends_with("--");
            let assignment = assigns(rest).or(stepped.then_some(false));
            if assignment != Some(true) || stepped {
                self.evaluate_variable(operand, world);
            }
            let indexed = rest.trim_start().starts_with('[');
            if assignment.is_some()
                && !(indexed && !text.contains('=') && !text.contains("++") && !text.contains("--"))
            {
                assigned.push((operand, unconditional && !indexed));
            }
            // After a comma, what was assigned before it is in force.
            if rest.trim_start().starts_with(',') {
                self.assign_numbers(&mut assigned, world);
            }
        }
        self.assign_numbers(&mut assigned, world);
    }

    fn assign_numbers(&mut self, assigned: &mut Vec<(&'a str, bool)>, world: &mut World<'a>) {
        for (name, surely) in assigned.drain(..) {
            let held = self.held(name, world);
            self.set_scalar(
                name,
                if surely || held.is_number() { Value::number() } else { held.blurred() },
                world,
            );
        }
    }

    fn evaluate_variable(&mut self, name: &str, world: &mut World<'a>) {
        for value in self.held(name, world).values() {
            if value.text == name {
                self.may_abandon_line(world);
            } else {
                self.deeper(|walker| walker.arithmetic(value, world));
            }
        }
    }

    /// Walks the substitutions in text that bash expands a second time.
    fn expand_again(&mut self, text: &'a str, world: &mut World<'a>) {
        if let Ok(word) = gatepost_shell::parse_expansions(text) {
            let source = std::mem::replace(&mut self.source, text);
            self.deeper(|walker| walker.expand_text(&word, world));
            self.source = source;
        }
    }

    /// The variable that a word names, as for `read` or `printf -v`. Its subscript is evaluated.
    pub(super) fn variable_name(&mut self, word: &Value<'a>, world: &mut World<'a>) -> Option<&'a str> {
        let text = self.keep(word.text.clone());
        let (name, subscript) = text.split_once('[').unwrap_or((text, ""));
        if !word.is_literal() {
            self.unclear("it names a variable that is known only when it runs");
        }
        if !subscript.is_empty() {
            if !matches!(subscript, "@]" | "*]") {
                self.arithmetic(&Value::new(subscript.strip_suffix(']').unwrap_or(subscript)), world);
            }
            // One element changes, so the variable as a whole is no longer followed.
            let blurred = super::world::Held::Scalar(self.held(name, world).blurred());
            self.store(name, blurred, Attribute::Altering, world);
        }
        is_name(name).then_some(name)
    }

    /// An error in an expansion makes bash drop the rest of the line, and go on with the next.
    pub(super) fn may_abandon_line(&mut self, world: &World<'a>) {
        if self.spend(256 + world.weight()) && !self.abandoned.last().is_some_and(|last| last.same_as(world))
        {
            self.abandoned.push(world.clone());
        }
    }
}
