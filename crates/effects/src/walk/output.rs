//! What a program prints, as far as its table entry says.

use super::Walker;
use crate::pattern::{self, DEEP, NUMBER, STAR};
use crate::tables::arguments::Reading;
use crate::value::{Content, Marks, Stream, Value};
use crate::vocabulary::{Prints, Role};
use crate::{Action, path};

impl<'a> Walker<'a> {
    pub(super) fn printed(
        &mut self,
        reading: &Reading,
        words: &[Value<'a>],
        marks: Marks,
        folder: &str,
    ) -> Stream<'a> {
        let unknown = Stream::unknown(marks);
        if reading.prints == Prints::Other || reading.also.contains(&Action::UnknownValue) {
            return unknown;
        }
        let operands = || {
            reading
                .uses
                .iter()
                .filter(|used| used.is_operand)
                .filter_map(|used| Some((used.role, words.get(used.word)?)))
        };
        let is_file = |role: &Role| {
            matches!(
                role,
                Role::Read | Role::ReadTree | Role::List | Role::ListTree | Role::Revision | Role::Probe
            )
        };
        let files: Vec<_> = operands().filter(|(role, _)| is_file(role)).collect();
        let reads_input = files.is_empty() && reading.default.is_none() && !reading.recursive;
        let line = |text: &str| Stream::text(Value::new(format!("{text}\n")).with(marks));
        match (reading.prints, files.as_slice()) {
            (Prints::Number | Prints::Count, []) if reads_input => line(pattern::NUMBER_TEXT),
            (Prints::Numbers, []) if !reading.has_options => Stream::names(vec![NUMBER.to_string()], marks),
            (Prints::Count, [(_, file)]) if !file.has(Marks::MANY) && !reading.recursive => {
                line(pattern::NUMBER_TEXT)
            }
            (Prints::Lines, []) if reads_input => {
                let mut lines = Stream { marks, ..self.input.some_lines() };
                let inverts = words.iter().any(|word| word.text.starts_with('-') && word.text.contains('v'));
                if let (Content::Names(names), false) = (&mut lines.content, inverts) {
                    names.extend(operands().flat_map(|(_, searched)| sought_names(&searched.text)));
                }
                lines
            }
            (Prints::Input, []) if !reading.has_options => self.input.clone(),
            (Prints::Input, [(_, file)]) if !reading.has_options && file.is_literal() => {
                self.content_of(path::resolve(folder, &file.text))
            }
            (Prints::Names, _) => listed_names(reading, &files, marks),
            (Prints::TempPath, _) if words.iter().skip(1).all(|word| word.text == "-d") => {
                line(&format!("/tmp/tmp.{NUMBER}"))
            }
            (Prints::BaseName | Prints::FolderName, _) => match words {
                [_, only] if !only.has(Marks::MANY | Marks::SPLITS) && !pattern::has_unknown(&only.text) => {
                    part_of_path(&only.text, reading.prints).map_or(unknown, |part| line(&part))
                }
                _ => unknown,
            },
            _ => unknown,
        }
    }
}

/// The names that a search through a listing spells out, since they may be those of secrets.
fn sought_names(regex: &str) -> impl Iterator<Item = String> {
    let names = regex
        .split('|')
        .take(8)
        .map(|choice| path::name(choice).replace(['\\', '^', '$', '(', ')'], "").replace(".*", ""));
    names.filter(|name| name.len() > 2 && pattern::is_literal(name)).map(|name| format!("./{name}"))
}

fn part_of_path(text: &str, part: Prints) -> Option<String> {
    let (folder, name) = text.rsplit_once('/').unwrap_or((".", text));
    match part {
        _ if name.is_empty() || folder.is_empty() => None,
        Prints::BaseName => Some(name.replace(DEEP, STAR.encode_utf8(&mut [0; 4]))),
        _ => (!name.contains(DEEP)).then(|| folder.to_owned()),
    }
}

fn listed_names<'a>(reading: &Reading, files: &[(Role, &Value<'a>)], marks: Marks) -> Stream<'a> {
    let given = files.iter().map(|(role, word)| (*role, &*word.text));
    let assumed = reading.default.or(files.is_empty().then_some((Role::ListTree, ".")));
    let mut names = Vec::new();
    for (role, operand) in given.chain(assumed) {
        match role {
            _ if operand.starts_with('-') => return Stream::unknown(marks),
            // `ls folder` prints names without their folder.
            Role::List if !reading.recursive => {
                names.push(format!("./{STAR}"));
                names.extend((!files.is_empty()).then(|| operand.to_owned()));
            }
            Role::Read | Role::Probe if !reading.recursive => names.push(operand.to_owned()),
            // A revision is no folder, and a pathspec's glob reaches into every folder.
            Role::Revision | Role::ListTree if operand.contains(['*', '?']) => {
                names.push(format!("./{DEEP}/{}", pattern::from_glob(operand)));
            }
            Role::Revision => names.extend([format!("./{DEEP}"), format!("{operand}/{DEEP}")]),
            _ => names.push(format!("{operand}/{DEEP}")),
        }
    }
    Stream::names(names, marks)
}
