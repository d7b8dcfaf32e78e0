//! What a word expands to, and what flows through a pipe.

use crate::pattern::{self, NUMBER_TEXT, UNKNOWN_TEXT};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    /// Stands for any number of file names.
    pub const MANY: Self = Self(1);
    /// Unknown and unquoted: any number of any words.
    pub const SPLITS: Self = Self(2);
    pub const DOWNLOADED: Self = Self(4);
    /// From an environment variable named like a secret.
    pub const SECRET: Self = Self(8);
    /// Known to be only data for its program.
    pub const DATA: Self = Self(16);
    /// An option, or its value, that stands before a subcommand.
    pub const GLOBAL: Self = Self(32);
    /// From a listing, which may be empty and in any order.
    pub const LISTED: Self = Self(64);
    /// Printed by a command that may fail, and then prints nothing.
    pub const MAY_BE_EMPTY: Self = Self(128);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The marks that say where text came from, and so follow it everywhere.
    pub fn origin(self) -> Self {
        Self(self.0 & (Self::DOWNLOADED.0 | Self::SECRET.0 | Self::MAY_BE_EMPTY.0))
    }
}

impl std::ops::BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// One expanded word. Its text may hold the markers of [`crate::pattern`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Value<'a> {
    pub text: Cow<'a, str>,
    pub(crate) marks: Marks,
}

impl<'a> Value<'a> {
    pub(crate) fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), marks: Marks::NONE }
    }

    pub(crate) fn unknown(marks: Marks) -> Self {
        Self { text: UNKNOWN_TEXT.into(), marks }
    }

    pub(crate) fn number() -> Self {
        Self::new(NUMBER_TEXT)
    }

    pub(crate) fn with(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

    /// One of the words that this stands for.
    pub(crate) fn single(&self) -> Self {
        Self { text: self.text.clone(), marks: self.marks.origin() }
    }

    pub(crate) fn has(&self, marks: Marks) -> bool {
        self.marks.has(marks)
    }

    pub(crate) fn tail(&self, offset: usize) -> Self {
        let text = match &self.text {
            Cow::Borrowed(text) => text.get(offset..).unwrap_or_default().into(),
            Cow::Owned(text) => text.get(offset..).unwrap_or_default().to_owned().into(),
        };
        Self { text, marks: self.marks }
    }

    pub(crate) fn is_number(&self) -> bool {
        !self.text.is_empty() && self.text.chars().all(|c| c.is_ascii_digit() || c == pattern::NUMBER)
    }

    /// What is left of the word if the output that it starts with is empty.
    pub(crate) fn if_empty(&self) -> Option<&str> {
        let rest = self
            .has(Marks::MAY_BE_EMPTY)
            .then(|| self.text.trim_start_matches([pattern::NUMBER, pattern::STAR]));
        rest.filter(|rest| rest.len() < self.text.len())
    }

    pub fn is_literal(&self) -> bool {
        pattern::is_literal(&self.text)
    }

    /// Whether the word stands for any number of names, or none.
    pub fn is_many(&self) -> bool {
        self.has(Marks::MANY)
    }

    /// Whether the word is an option before a subcommand, as in `git -C dir push`.
    pub fn is_global_option(&self) -> bool {
        self.has(Marks::GLOBAL)
    }

    /// Whether the word is only data: a message, a search pattern, text to print.
    pub fn is_data(&self) -> bool {
        self.has(Marks::DATA)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Content<'a> {
    #[default]
    Nothing,
    Text(Cow<'a, str>),
    /// Any number of lines, each matching one of these.
    Names(Vec<String>),
    /// The content of this file.
    File(String),
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stream<'a> {
    pub content: Content<'a>,
    pub marks: Marks,
}

/// The most names that a stream keeps apart.
const MAX_NAMES: usize = 64;
/// The longest text that is built up from pieces.
const MAX_JOINED_BYTES: usize = 1 << 16;

impl<'a> Stream<'a> {
    pub fn unknown(marks: Marks) -> Self {
        Self { content: Content::Unknown, marks: marks.origin() }
    }

    pub fn text(value: Value<'a>) -> Self {
        Self { content: Content::Text(value.text), marks: value.marks.origin() }
    }

    pub fn names(names: Vec<String>, marks: Marks) -> Self {
        let content = if names.len() > MAX_NAMES { Content::Unknown } else { Content::Names(names) };
        Self { content, marks: marks.origin() }
    }

    pub fn is_number(&self) -> bool {
        matches!(&self.content, Content::Text(text) if Value::new(text.trim()).is_number())
    }

    /// The bytes that a copy takes.
    pub fn size(&self) -> usize {
        match &self.content {
            Content::Text(text) => text.len(),
            Content::Names(names) => names.iter().map(String::len).sum(),
            Content::File(file) => file.len(),
            Content::Nothing | Content::Unknown => 0,
        }
    }

    /// This stream followed by another.
    pub fn append(&mut self, next: Self) {
        self.marks |= next.marks;
        self.content = match (std::mem::take(&mut self.content), next.content) {
            (Content::Nothing, content) | (content, Content::Nothing) => content,
            (Content::Text(first), Content::Text(second))
                if first.len() + second.len() <= MAX_JOINED_BYTES =>
            {
                Content::Text((first.into_owned() + &second).into())
            }
            (Content::Names(mut names), Content::Names(more)) => {
                for name in more {
                    if !names.contains(&name) {
                        names.push(name);
                    }
                }
                Self::names(names, Marks::NONE).content
            }
            _ => Content::Unknown,
        };
    }

    /// This stream or another.
    pub fn merge(&mut self, other: Self) {
        let is_vague = |content: &Content| matches!(content, Content::Nothing | Content::Names(_));
        if is_vague(&self.content) && is_vague(&other.content) {
            return self.append(other);
        }
        self.marks |= other.marks;
        if self.content != other.content {
            // A count whose input is missing prints nothing, and a run of digits may be empty.
            let both_numbers =
                [&*self, &other].iter().all(|one| one.is_number() || one.content == Content::Nothing);
            self.marks |= if both_numbers { Marks::MAY_BE_EMPTY } else { Marks::NONE };
            self.content = if both_numbers { Content::Text(NUMBER_TEXT.into()) } else { Content::Unknown };
        }
    }

    /// What is left known once lines may have been dropped, reordered or read by another command.
    pub fn some_lines(&self) -> Self {
        let is_plain = |c: char| c == '\n' || !(c.is_whitespace() || matches!(c, '\\' | '\'' | '"'));
        match &self.content {
            Content::Nothing | Content::Names(_) => self.clone(),
            Content::Text(text) if text.len() <= MAX_JOINED_BYTES && text.chars().all(is_plain) => {
                Self::names(text.lines().map(str::to_owned).collect(), self.marks)
            }
            _ => Self::unknown(self.marks),
        }
    }
}
