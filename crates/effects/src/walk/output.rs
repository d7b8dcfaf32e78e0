//! What a program prints, as far as its table entry says.

use super::Walker;
use super::searches::sought_names;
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
        let unless_failed = |text: &str| Stream { marks: marks | Marks::MAY_BE_EMPTY, ..line(text) };
        match (reading.prints, files.as_slice()) {
            (Prints::Number, []) if reads_input && !reading.has_options => line(pattern::NUMBER_TEXT),
            (Prints::Number | Prints::Count, []) if reads_input => unless_failed(pattern::NUMBER_TEXT),
            (Prints::Total, _) if !reading.has_unlisted => unless_failed(pattern::NUMBER_TEXT),
            (Prints::Shortened, []) if self.input.is_number() => unless_failed(pattern::NUMBER_TEXT),
            // Git echoes an operand that it cannot resolve.
            (Prints::Ref, _)
                if !reading.has_unlisted && operands().all(|(_, word)| is_usual_ref(&word.text)) =>
            {
                unless_failed(STAR.encode_utf8(&mut [0; 4]))
            }
            (Prints::Numbers, []) if !reading.has_options => Stream::names(vec![NUMBER.to_string()], marks),
            (Prints::Count, [(_, file)]) if !file.has(Marks::MANY) && !reading.recursive => {
                unless_failed(pattern::NUMBER_TEXT)
            }
            (Prints::Lines, []) if reads_input => {
                let mut lines = Stream { marks, ..self.input.some_lines() };
                if let (Content::Names(names), false) = (&mut lines.content, words.iter().any(inverts)) {
                    let searched = reading.uses.iter().map(|used| used.text(words));
                    let sought = searched.flat_map(sought_names);
                    names.extend(sought.map(|name| format!("./{name}")));
                }
                lines
            }
            (Prints::Input, []) if !reading.has_options => self.input.clone(),
            (Prints::Input, [(_, file)]) if !reading.has_options && file.is_literal() => {
                self.content_of(path::resolve(folder, &file.text))
            }
            (Prints::Names, _) => listed_names(reading, &files, marks),
            (Prints::TempPath, _) => match operands().next().map(|(_, template)| &*template.text) {
                _ if reading.has_unlisted || operands().any(|(_, template)| !template.is_literal()) => {
                    unknown
                }
                // Where it fails, its caller goes on with an empty path.
                Some(template) if !template.contains("XXX") => unknown,
                Some(template) if template.contains('/') && path::parent(template) != "/tmp" => unknown,
                Some(template) if template.contains('/') => {
                    line(&template.replacen("XXX", pattern::NUMBER_TEXT, 1))
                }
                Some(_) if !words.iter().any(|word| word.text == "-t" || word.text == "-dt") => {
                    line(&format!("tmp.{NUMBER}"))
                }
                _ => line(&format!("/tmp/tmp.{NUMBER}")),
            },
            (Prints::BaseName | Prints::FolderName, _) => match words {
                [_, file, ..]
                    if file.has(Marks::MANY | Marks::SPLITS) || pattern::has_unknown(&file.text) =>
                {
                    unknown
                }
                [_, file] => part_of_path(&file.text, reading.prints).map_or(unknown, |part| line(&part)),
                [_, file, suffix]
                    if reading.prints == Prints::BaseName && !reading.has_options && suffix.is_literal() =>
                {
                    let name = part_of_path(&file.text, reading.prints).unwrap_or_default();
                    name.strip_suffix(&*suffix.text).filter(|stem| !stem.is_empty()).map_or(unknown, line)
                }
                _ => unknown,
            },
            _ => unknown,
        }
    }
}

fn is_usual_ref(word: &str) -> bool {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '~' | '^'));
    let name = name.strip_prefix("origin/").or(name.strip_prefix("upstream/")).unwrap_or(name);
    matches!(name, "HEAD" | "main" | "master" | "develop" | "dev" | "trunk")
}

fn inverts(word: &Value<'_>) -> bool {
    match word.text.strip_prefix("--") {
        Some(long) => long.starts_with("inv"),
        None => word.text.starts_with('-') && word.text.contains('v'),
    }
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
