//! Expands words: tildes, substitutions, field splitting and globs.

use super::Walker;
use super::braces::{self, Atom};
use super::world::{Held, World};
use crate::path;
use crate::pattern::{self, UNKNOWN, UNKNOWN_TEXT};
use crate::value::{Content, Marks, Stream, Value};
use gatepost_shell::{Expansion, Part, Word};

/// Builds the words that one written word becomes.
#[derive(Default)]
struct Fields<'a> {
    done: Vec<Value<'a>>,
    text: String,
    marks: Marks,
    started: bool,
}

impl<'a> Fields<'a> {
    fn push(&mut self, text: &str, marks: Marks) {
        self.text.push_str(text);
        self.marks |= marks;
        self.started = true;
    }

    fn push_glob(&mut self, text: &str) {
        let before = self.text.len();
        pattern::push_glob(&mut self.text, text);
        if self.text.len() > before + text.len() {
            self.marks |= Marks::MANY;
        }
        self.started |= !text.is_empty();
    }

    fn push_split(&mut self, value: &Value<'a>) {
        for (nth, piece) in value.text.split([' ', '\t', '\n']).enumerate() {
            if nth > 0 {
                self.end();
            }
            self.push_glob(piece);
            self.marks |= value.marks;
            if pattern::has_unknown(piece) {
                self.marks |= Marks::SPLITS;
            }
        }
    }

    fn end(&mut self) {
        let (mut text, mut marks) = (std::mem::take(&mut self.text), std::mem::take(&mut self.marks));
        if marks.has(Marks::MANY) {
            text = pattern::finish_glob(text);
            if text == "[" {
                marks = marks.origin();
            }
        }
        if std::mem::take(&mut self.started) {
            let mut value = Value { text: text.into(), marks };
            // Without its start, it would be an absolute path, an option or a refspec that deletes.
            if let Some(rest) = value.if_empty().filter(|rest| rest.starts_with(['/', '-', ':', '+'])) {
                value.text = [UNKNOWN_TEXT, rest].concat().into();
            }
            self.done.push(value);
        }
    }
}

fn is_plain(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, b'{' | b'~' | b'*' | b'?' | b'['))
}

pub(super) fn is_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && text.starts_with(|c: char| !c.is_ascii_digit())
}

impl<'a> Walker<'a> {
    /// Expands a word in full, and adds what it becomes to `values`.
    pub(super) fn expand(&mut self, word: &Word<'a>, world: &mut World<'a>, values: &mut Vec<Value<'a>>) {
        if !self.spend(32) {
            return;
        }
        match word.parts.as_slice() {
            [Part::Bare(text)] if is_plain(text) => values.push(Value::new(*text)),
            [Part::Quoted(text)] => {
                self.spend(text.len());
                values.push(Value::new(text.clone()));
            }
            parts => match braces::expand(parts) {
                Ok(words) => words.iter().for_each(|atoms| self.fields(atoms, world, values)),
                Err(braces::Trouble::TooMany) => self.refuse("its braces expand to more than 4,096 words"),
                Err(braces::Trouble::Obscure) => {
                    self.unclear("its braces build another expansion");
                    self.expand_text(word, world);
                    values.push(Value::unknown(Marks::SPLITS));
                }
            },
        }
    }

    fn fields(&mut self, atoms: &[Atom<'_, 'a>], world: &mut World<'a>, values: &mut Vec<Value<'a>>) {
        let mut fields = Fields::default();
        for (position, atom) in atoms.iter().enumerate() {
            let before = fields.text.len();
            match atom {
                Atom::Bare(text) => {
                    let mut rest: &str = text;
                    if position == 0 && text.contains('~') {
                        // Bash also expands the tilde of a word that looks like an assignment.
                        let name = text.split_once('=').filter(|(name, _)| is_name(name));
                        let (start, after) = text.split_at(name.map_or(0, |(name, _)| name.len() + 1));
                        let folder;
                        (folder, rest) = self.tilde(after, atoms.len() == 1, world);
                        fields.push(&(start.to_owned() + &folder), Marks::NONE);
                    }
                    fields.push_glob(rest);
                    if text.contains(pattern::NUMBER) {
                        fields.marks |= Marks::MANY;
                    }
                }
                Atom::Part(Part::Expansion { quoted, expansion, .. }) => {
                    let held = self.expansion(expansion, world);
                    let splits_oddly = world.variable("IFS").is_some();
                    Self::add_expansion(&mut fields, &held, *quoted, atoms.len() == 1, splits_oddly);
                    self.spend(held.size());
                }
                Atom::Part(part) => {
                    let value = self.part_text(part, world);
                    fields.push(&value.text, value.marks);
                }
            }
            if !self.spend(32 + fields.text.len().saturating_sub(before)) {
                return;
            }
        }
        fields.end();
        self.spend(64 * fields.done.len());
        values.append(&mut fields.done);
    }

    fn add_expansion(
        fields: &mut Fields<'a>,
        held: &Held<'a>,
        quoted: bool,
        alone: bool,
        splits_oddly: bool,
    ) {
        let is_listing = matches!(held, Held::Listing(_));
        if (is_listing && !alone) || (splits_oddly && !quoted && !held.is_number()) {
            let splits = if quoted { Marks::NONE } else { Marks::SPLITS };
            return fields.push(UNKNOWN_TEXT, held.blurred().marks | splits);
        }
        for (nth, value) in held.values().iter().enumerate() {
            if nth > 0 {
                fields.end();
            }
            if quoted {
                fields.push(&value.text, value.marks)
            } else {
                fields.push_split(value)
            }
            // In quotes, the lines after a name stay in its word.
            if quoted && is_listing && held.values().len() > 1 {
                fields.end();
                fields.push(&format!("{}\n{}", value.text, pattern::STAR), value.marks);
            }
        }
    }

    /// Splits a leading tilde prefix off `text`, and gives the folder it stands for.
    fn tilde<'t>(&mut self, text: &'t str, ends_word: bool, world: &mut World<'a>) -> (String, &'t str) {
        let end = text.find('/').or(ends_word.then_some(text.len())).filter(|_| text.starts_with('~'));
        let Some((prefix, rest)) = end.map(|end| text.split_at(end)) else { return (String::new(), text) };
        let folder = match prefix {
            "~" => self.scalar("HOME", world).text.into_owned(),
            "~+" => self.scalar("PWD", world).text.into_owned(),
            _ if prefix.strip_prefix('~') == Some(path::name(self.home)) => self.home.to_owned(),
            _ => UNKNOWN_TEXT.to_owned(),
        };
        (folder, rest)
    }

    /// Expands a word as the value of an assignment is: one word, with tildes but no globs.
    pub(super) fn expand_scalar(&mut self, word: &Word<'a>, world: &mut World<'a>) -> Value<'a> {
        match self.expand_held(&word.parts, world) {
            Held::Scalar(value) => value,
            held => held.blurred(),
        }
    }

    /// The same, but a word that is only a listing stays one.
    pub(super) fn expand_held(&mut self, parts: &[Part<'a>], world: &mut World<'a>) -> Held<'a> {
        if let [Part::Expansion { expansion, .. }] = parts {
            return match self.expansion(expansion, world) {
                array @ Held::Array(_) => Held::Scalar(self.joined(array)),
                held => held,
            };
        }
        let mut value = Value::default();
        for (position, part) in parts.iter().enumerate() {
            let next = match part {
                Part::Bare(text) if text.contains('~') => {
                    let (mut expanded, count) = (String::new(), text.split(':').count());
                    for (nth, piece) in text.split(':').enumerate() {
                        let ends_word = nth + 1 < count || position + 1 == parts.len();
                        let starts = nth > 0 || position == 0;
                        let (folder, rest) =
                            if starts { self.tilde(piece, ends_word, world) } else { (String::new(), piece) };
                        expanded.extend([if nth > 0 { ":" } else { "" }, &folder, rest]);
                    }
                    Value::new(expanded)
                }
                part => self.part_text(part, world),
            };
            self.append(&mut value, next);
        }
        Held::Scalar(value)
    }

    /// Expands a word as a heredoc is: one word, with only its substitutions live.
    pub(super) fn expand_text(&mut self, word: &Word<'a>, world: &mut World<'a>) -> Value<'a> {
        let mut value = Value::default();
        for part in &word.parts {
            let next = self.part_text(part, world);
            self.append(&mut value, next);
        }
        value
    }

    pub(super) fn append(&mut self, value: &mut Value<'a>, next: Value<'a>) {
        value.marks |= next.marks.origin();
        if !self.spend(next.text.len()) {
            return;
        }
        if value.text.is_empty() { value.text = next.text } else { value.text.to_mut().push_str(&next.text) }
    }

    fn part_text(&mut self, part: &Part<'a>, world: &mut World<'a>) -> Value<'a> {
        match part {
            Part::Bare(text) => Value::new(*text),
            Part::Quoted(text) => Value::new(text.clone()),
            Part::Expansion { expansion, .. } => {
                let held = self.expansion(expansion, world);
                self.joined(held)
            }
            Part::Array(elements) => {
                // Only a declaration that was not recognised as one gets here.
                self.unclear("it assigns an array in an unusual way");
                self.array(elements, Default::default(), world).blurred()
            }
        }
    }

    pub(super) fn joined(&mut self, held: Held<'a>) -> Value<'a> {
        match held {
            Held::Scalar(value) => value,
            Held::Array(values) if values.iter().all(|value| !value.has(Marks::MANY)) => {
                let mut all = Value::default();
                for (nth, value) in values.into_iter().enumerate() {
                    self.append(&mut all, Value::new(if nth > 0 { " " } else { "" }));
                    self.append(&mut all, value);
                }
                all
            }
            held => held.blurred(),
        }
    }

    fn expansion(&mut self, expansion: &Expansion<'a>, world: &mut World<'a>) -> Held<'a> {
        let held = self.deeper(|walker| match expansion {
            Expansion::Parameter(parameter) => walker.parameter(parameter, world),
            Expansion::Command(list) => {
                substituted(walker.capture(world, |walker, world| walker.list(list, world.into())))
            }
            Expansion::Backquoted(text) => {
                let text = walker.keep(text.clone());
                substituted(walker.capture(world, |walker, world| walker.nested_script(text, world)))
            }
            Expansion::Arithmetic(word) => {
                walker.arithmetic_word(word, world);
                Held::Scalar(Value::number())
            }
            Expansion::ProcessInput(list) => {
                let stream = walker.capture(world, |walker, world| walker.list(list, world.into()));
                Held::Scalar(Value::new(walker.disk.new_pipe(stream)))
            }
            Expansion::ProcessOutput(list) => {
                walker.spend(4096);
                walker.consumers.push(list.clone());
                world.print(Stream::unknown(Marks::NONE));
                Held::Scalar(Value::new(walker.disk.new_pipe(Stream::unknown(Marks::NONE))))
            }
        });
        held.unwrap_or(Held::Scalar(Value::default()))
    }

    fn capture(
        &mut self,
        world: &World<'a>,
        step: impl FnOnce(&mut Self, World<'a>) -> super::world::Worlds<'a>,
    ) -> Stream<'a> {
        self.ignoring_failure(true, |walker| {
            walker.sharing_input(|walker| walker.process(|walker| step(walker, world.captured())))
        })
    }
}

/// What `$(...)` makes of a command's output.
fn substituted(stream: Stream<'_>) -> Held<'_> {
    match stream.content {
        Content::Nothing => Held::Scalar(Value::default().with(stream.marks)),
        Content::Text(text) => {
            Held::Scalar(Value::new(text.trim_end_matches('\n').to_owned()).with(stream.marks))
        }
        Content::Names(names) => Held::Listing(
            names
                .into_iter()
                .map(|name| Value::new(name).with(stream.marks | Marks::MANY | Marks::LISTED))
                .collect(),
        ),
        Content::File(_) | Content::Unknown => {
            Held::Scalar(Value::new(UNKNOWN.to_string()).with(stream.marks))
        }
    }
}
