//! `echo` and `printf`.

use super::Walker;
use super::builtins::options;
use super::world::{Held, World};
use crate::pattern;
use crate::value::{Marks, Stream, Value};

impl<'a> Walker<'a> {
    pub(super) fn echo(&mut self, arguments: &mut [Value<'a>], world: &mut World<'a>) {
        self.list_globs(arguments, world);
        if world.output.is_some() {
            let is_option = |word: &&Value| {
                word.text.len() > 1
                    && word
                        .text
                        .strip_prefix('-')
                        .is_some_and(|letters| letters.chars().all(|c| "neE".contains(c)))
            };
            let (flags, printed) = arguments.split_at(arguments.iter().take_while(is_option).count());
            let mut text = self.joined(Held::Array(printed.to_vec()));
            if !flags.iter().any(|flag| flag.text.contains('n')) {
                text.text.to_mut().push('\n');
            }
            world.print(match text.text.contains('\\') {
                true if flags.iter().all(|flag| flag.text == "-e") && !flags.is_empty() => unescaped(text),
                true => Stream::unknown(text.marks),
                false => Stream::text(text),
            });
        }
        arguments.iter_mut().for_each(|word| word.marks |= Marks::DATA);
    }

    pub(super) fn printf(&mut self, arguments: &mut [Value<'a>], world: &mut World<'a>) {
        self.list_globs(arguments, world);
        let (letters, operands) = options(arguments, "v");
        let marks = Held::Array(operands.to_vec()).blurred().marks;
        let format = operands.first().map_or("", |format| &format.text);
        // `%n` assigns to the variable that its argument names, and an unknown first word could be `-v`.
        let directives = format.split('%').skip(1);
        let counts = directives
            .map(|rest| rest.trim_start_matches(|c: char| !c.is_alphabetic() || "hjlLtz".contains(c)))
            .any(|rest| rest.starts_with('n') && !format.contains("%\\n"));
        let could_assign = counts || pattern::has_unknown(format) || pattern::has_glob(format);
        if (could_assign && operands.len() > 1)
            || operands.first().is_some_and(|format| format.has(Marks::SPLITS))
        {
            self.unclear("its format could assign to a variable");
        }
        let printed = match operands {
            [format] if !format.text.contains('%') => unescaped(format.clone()),
            [format, rest @ ..]
                if format.text == "%s\\n" && rest.iter().any(|word| word.has(Marks::MANY)) =>
            {
                Stream::names(rest.iter().map(|word| word.text.to_string()).collect(), marks)
            }
            [format, rest @ ..] if format.text == "%s\\n" => Stream::text(
                Value::new(rest.iter().flat_map(|word| [&*word.text, "\n"]).collect::<String>()).with(marks),
            ),
            _ => Stream::unknown(marks),
        };
        if letters.is_empty() {
            world.print(printed);
        }
        for (_, target) in letters {
            self.fill(&target, Held::Scalar(Value::unknown(marks)), world);
        }
        arguments.iter_mut().for_each(|word| word.marks |= Marks::DATA);
    }
}

/// Text with `\n` and `\t` decoded. Shells differ on the other escapes, so those leave it unknown.
fn unescaped(value: Value<'_>) -> Stream<'_> {
    let text = value.text.replace("\\n", "\n").replace("\\t", "\t");
    if text.contains('\\') {
        Stream::unknown(value.marks)
    } else {
        Stream::text(Value::new(text).with(value.marks))
    }
}
