//! Why a text was not understood.

use std::fmt;

/// The first thing in a text that was not understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    /// A byte offset in the text, on a character boundary.
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The named construct starts at the offset and never ends.
    Unclosed(&'static str),
    /// The named token belongs at the offset.
    Expected(&'static str),
    Unexpected,
    BadSubstitution,
    /// Bash may accept the named construct, but reads it in more than one way.
    Ambiguous(&'static str),
    /// NUL, or one of the two bytes that bash uses as its own quoting marks.
    ControlCharacter,
    /// Past [`MAX_DEPTH`](crate::MAX_DEPTH), or too many nested brackets to match in linear time.
    TooDeep,
    /// Past [`MAX_NODES`](crate::MAX_NODES).
    TooLarge,
}

impl Error {
    /// Whether the text went past one of the parser's limits, and may well be good syntax.
    pub fn is_limit(&self) -> bool {
        matches!(self.kind, ErrorKind::TooDeep | ErrorKind::TooLarge)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (problem, subject) = match self.kind {
            ErrorKind::Unclosed(subject) => ("unclosed ", subject),
            ErrorKind::Expected(subject) => ("expected ", subject),
            ErrorKind::Ambiguous(subject) => ("ambiguous ", subject),
            ErrorKind::Unexpected => ("unexpected token", ""),
            ErrorKind::BadSubstitution => ("bad substitution", ""),
            ErrorKind::ControlCharacter => ("control character", ""),
            ErrorKind::TooDeep => ("nested too deeply", ""),
            ErrorKind::TooLarge => ("too many words and commands", ""),
        };
        formatter.write_str(problem)?;
        formatter.write_str(subject)
    }
}

impl std::error::Error for Error {}
