//! Puts heredoc bodies in the place of their stand-ins, once the whole tree is built.

use crate::{Command, CommandKind, Expansion, List, Operation, Parameter, Part, RedirectKind, Word};

pub fn to_list<'a>(list: &mut List<'a>, bodies: &mut [Word<'a>]) {
    if bodies.is_empty() {
        return;
    }
    for command in list.iter_mut().flat_map(|pipeline| &mut pipeline.commands) {
        to_command(command, bodies);
    }
}

fn to_command<'a>(command: &mut Command<'a>, bodies: &mut [Word<'a>]) {
    for redirect in &mut command.redirects {
        if redirect.kind == RedirectKind::Heredoc {
            redirect.target =
                bodies.get_mut(redirect.target.span.start).map(std::mem::take).unwrap_or_default();
        }
        to_word(&mut redirect.target, bodies);
    }
    match &mut command.kind {
        CommandKind::Simple { assignments, words } => {
            for assignment in assignments {
                to_words(assignment.index.as_mut_slice(), bodies);
                to_word(&mut assignment.value, bodies);
            }
            to_words(words, bodies);
        }
        CommandKind::Subshell(body) | CommandKind::Group(body) => to_list(body, bodies),
        CommandKind::If { branches, otherwise } => {
            for (condition, body) in branches {
                to_list(condition, bodies);
                to_list(body, bodies);
            }
            to_list(otherwise, bodies);
        }
        CommandKind::While { condition, body, .. } => {
            to_list(condition, bodies);
            to_list(body, bodies);
        }
        CommandKind::For { words, body, .. } => {
            to_words(words.as_deref_mut().unwrap_or_default(), bodies);
            to_list(body, bodies);
        }
        CommandKind::ArithmeticFor { header, body } => {
            to_word(header, bodies);
            to_list(body, bodies);
        }
        CommandKind::Case { subject, arms } => {
            to_word(subject, bodies);
            for arm in arms {
                to_words(&mut arm.patterns, bodies);
                to_list(&mut arm.body, bodies);
            }
        }
        CommandKind::Arithmetic(expression) => to_word(expression, bodies),
        CommandKind::Conditional(tests) => {
            tests.iter_mut().for_each(|test| to_words(&mut test.operands, bodies))
        }
        CommandKind::Function { body, .. } | CommandKind::Coprocess { body, .. } => to_command(body, bodies),
    }
}

fn to_words<'a>(words: &mut [Word<'a>], bodies: &mut [Word<'a>]) {
    words.iter_mut().for_each(|word| to_word(word, bodies));
}

pub fn to_word<'a>(word: &mut Word<'a>, bodies: &mut [Word<'a>]) {
    for part in &mut word.parts {
        match part {
            Part::Bare(_) | Part::Quoted(_) => {}
            Part::Array(elements) => {
                for element in elements {
                    to_words(element.index.as_mut_slice(), bodies);
                    to_word(&mut element.value, bodies);
                }
            }
            Part::Expansion { expansion, .. } => match &mut **expansion {
                Expansion::Parameter(parameter) => to_parameter(parameter, bodies),
                Expansion::Command(list) | Expansion::ProcessInput(list) | Expansion::ProcessOutput(list) => {
                    to_list(list, bodies)
                }
                Expansion::Arithmetic(expression) => to_word(expression, bodies),
                Expansion::Backquoted(_) => {}
            },
        }
    }
}

fn to_parameter<'a>(parameter: &mut Parameter<'a>, bodies: &mut [Word<'a>]) {
    to_words(parameter.index.as_mut_slice(), bodies);
    match &mut parameter.operation {
        Some(
            Operation::Default(word)
            | Operation::Assign(word)
            | Operation::Require(word)
            | Operation::Alternative(word)
            | Operation::Trim { pattern: word, .. },
        ) => to_word(word, bodies),
        Some(Operation::Rewrite(words) | Operation::Slice(words)) => to_words(words, bodies),
        Some(Operation::Transform(_) | Operation::Names) | None => {}
    }
}
