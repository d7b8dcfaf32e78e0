//! `env` and `xargs`, which build a command from more than their own words.

use super::Walker;
use super::simple::Lookup;
use super::world::World;
use crate::value::{Content, Marks, Stream, Value};
use crate::{Access, Action, path, pattern};

/// One option of a launcher: its letter, and its value if it takes one.
type Given<'a> = (char, Option<Value<'a>>);

struct Syntax {
    flags: &'static str,
    with_value: &'static str,
    /// Letters whose value can only be attached.
    optional: &'static str,
    long: &'static [(&'static str, char)],
}

const ENV: Syntax = Syntax {
    flags: "i0v",
    with_value: "uCS",
    optional: "",
    long: &[
        ("ignore-environment", 'i'),
        ("null", '0'),
        ("unset", 'u'),
        ("chdir", 'C'),
        ("split-string", 'S'),
    ],
};

const XARGS: Syntax = Syntax {
    flags: "0rtxpo",
    with_value: "adEILnPsJ",
    optional: "eil",
    long: &[
        ("null", '0'),
        ("no-run-if-empty", 'r'),
        ("verbose", 't'),
        ("exit", 'x'),
        ("arg-file", 'a'),
        ("delimiter", 'd'),
        ("replace", 'i'),
        ("max-lines", 'l'),
        ("max-args", 'n'),
        ("max-procs", 'P'),
        ("max-chars", 's'),
    ],
};

impl<'a> Walker<'a> {
    /// Walks a program that is described in code and not in a table, if `name` is one.
    pub(super) fn launcher(&mut self, name: &str, words: &mut [Value<'a>], world: &mut World<'a>) -> bool {
        let only_reports = matches!(words, [_, only] if only.text == "--help" || only.text == "--version");
        match name {
            "env" | "xargs" | "find" | "gfind" if only_reports => world.print(Stream::unknown(Marks::NONE)),
            "env" => self.env(words, world),
            "xargs" => self.xargs(words, world),
            "find" | "gfind" => self.find(words, world),
            _ => return false,
        }
        true
    }

    /// Reads the leading options, and returns them with the index of the first other word.
    fn launcher_options(&mut self, syntax: &Syntax, words: &[Value<'a>]) -> (Vec<Given<'a>>, usize) {
        let (mut given, mut next) = (Vec::new(), 1);
        while let Some(word) = words.get(next).filter(|word| word.text.starts_with('-')) {
            next += 1;
            let letters: Vec<(char, usize)> = match word.text.strip_prefix("--") {
                Some("") => break,
                Some(long) => {
                    let name = long.split('=').next().unwrap_or_default();
                    let letter = syntax
                        .long
                        .iter()
                        .find(|(known, _)| known.starts_with(name))
                        .map_or('?', |known| known.1);
                    vec![(letter, name.len() + 3)]
                }
                None => word.text.char_indices().skip(1).map(|(at, letter)| (letter, at + 1)).collect(),
            };
            for (letter, offset) in letters {
                if syntax.flags.contains(letter) {
                    given.push((letter, None));
                    continue;
                }
                let mut value = (offset < word.text.len()).then(|| word.tail(offset));
                if value.is_none() && syntax.with_value.contains(letter) {
                    value = words.get(next).cloned();
                    next += 1;
                }
                if !syntax.with_value.contains(letter) && !syntax.optional.contains(letter) {
                    self.does(Action::UnlistedOption);
                }
                if value.as_ref().is_some_and(|value| value.has(Marks::SPLITS | Marks::MANY)) {
                    self.does(Action::UnknownValue);
                }
                given.push((letter, value));
                break;
            }
        }
        (given, next.min(words.len()))
    }

    fn env(&mut self, words: &mut [Value<'a>], world: &mut World<'a>) {
        let (options, start) = self.launcher_options(&ENV, words);
        let rest = words.get_mut(start..).unwrap_or_default();
        let (settings, command) =
            rest.split_at_mut(rest.iter().take_while(|word| word.text.contains('=')).count());
        let folder = world.folder.clone();
        for (letter, value) in options {
            match (letter, value) {
                ('C', Some(target)) => world.folder = path::resolve(&folder, &target.text).into(),
                ('S', Some(text)) => {
                    self.unclear("`env -S` splits its text by rules of its own");
                    self.new_shell(&text, None, world);
                }
                _ => {}
            }
        }
        for setting in &*settings {
            self.attach(|walker| {
                walker.judge_setting_word(&setting.text, &world.folder);
                if setting.has(Marks::SPLITS | Marks::MANY) {
                    walker.does(Action::UnknownValue);
                }
            });
        }
        if command.is_empty() {
            self.does(Action::Environment);
            world.print(Stream::unknown(Marks::NONE));
        }
        self.mark_as_wrapper();
        self.run_wrapped(command, Lookup::Program, world);
        world.folder = folder;
    }

    fn xargs(&mut self, words: &mut [Value<'a>], world: &mut World<'a>) {
        let (options, start) = self.launcher_options(&XARGS, words);
        let (mut input, mut placeholder) = (self.input.clone(), None);
        let splits = !options.iter().any(|(letter, _)| matches!(letter, '0' | 'd'));
        for (letter, value) in options {
            match (letter, value) {
                ('a', Some(file)) => {
                    self.touch(Access::Read, &file.text, &world.folder);
                    input = Stream::unknown(input.marks);
                }
                ('I' | 'J' | 'i', value) => placeholder = Some(value.unwrap_or(Value::new("{}"))),
                ('d', Some(delimiter)) if !matches!(&*delimiter.text, "\n" | "\\n") => {
                    input = Stream::unknown(input.marks)
                }
                _ => {}
            }
        }
        if let (Content::Text(text), None) = (&mut input.content, &placeholder) {
            *text = text.replace([' ', '\t'], "\n").into();
        }
        let items: Vec<Value<'a>> = match input.some_lines().content {
            Content::Names(names)
                if splits && names.iter().any(|name| name.contains([' ', '\t', '\'', '"', '\\'])) =>
            {
                vec![Value::unknown(input.marks)]
            }
            Content::Names(names) => names
                .into_iter()
                .filter(|name| !name.is_empty())
                .map(|name| Value::new(name).with(input.marks))
                .collect(),
            _ => vec![Value::unknown(input.marks)],
        };
        let command = words.get_mut(start..).unwrap_or_default();
        let template = if command.is_empty() { vec![Value::new("echo")] } else { command.to_vec() };
        command.iter_mut().for_each(|word| word.marks |= Marks::DATA);
        self.mark_as_wrapper();
        let mut inner = if world.output.is_some() { world.captured() } else { world.clone() };
        self.with_input(Stream::unknown(input.marks), |walker| {
            let world = &mut inner;
            if let Some(placeholder) = &placeholder {
                if !placeholder.is_literal() || placeholder.text.is_empty() {
                    return walker.unclear("its placeholder is known only when it runs");
                }
                if template.first().is_some_and(|name| name.text.contains(&*placeholder.text)) {
                    walker.unclear("only some versions of xargs fill in a program's name");
                }
                items.iter().for_each(|item| walker.run_filled(&template, &placeholder.text, item, world));
            }
            // A later `-n` or `-L` makes xargs drop the placeholder, and append after all.
            let appends = words.iter().take(start).any(|word| {
                word.text.starts_with('-')
                    && word.text.contains(['n', 'L', 'l'])
                    && word.text != "--null"
                    && !word.text.starts_with("--no")
                    && !word.text.starts_with("--rep")
            });
            if placeholder.is_none() || appends {
                let several = |item: &Value<'a>| {
                    item.clone().with(if pattern::has_unknown(&item.text) {
                        Marks::SPLITS
                    } else {
                        Marks::MANY | Marks::LISTED
                    })
                };
                let mut command: Vec<_> = template.iter().cloned().chain(items.iter().map(several)).collect();
                walker.run_wrapped(&mut command, Lookup::Program, world);
            }
        });
        // The command may run any number of times, which only a listing allows for.
        let printed = inner.output.map(|printed| *printed).unwrap_or_default();
        let is_listing = matches!(printed.content, Content::Names(_));
        world.print(if is_listing { printed } else { Stream::unknown(input.marks | printed.marks) });
    }

    /// Runs a command with each `placeholder` in its words replaced by `item`.
    pub(super) fn run_filled(
        &mut self,
        template: &[Value<'a>],
        placeholder: &str,
        item: &Value<'a>,
        world: &mut World<'a>,
    ) {
        let mut command = template.to_vec();
        for word in command.iter_mut().filter(|word| word.text.contains(placeholder)) {
            if !self.spend(word.text.len().saturating_mul(item.text.len())) {
                return;
            }
            *word = Value::new(word.text.replace(placeholder, &item.text)).with(word.marks | item.marks);
        }
        self.run_wrapped(&mut command, Lookup::Program, world);
    }
}
