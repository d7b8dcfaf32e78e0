//! Bash text to a syntax tree with byte spans.

mod error;
mod tree;

pub use error::{Error, ErrorKind};
pub use tree::*;

pub const MAX_DEPTH: usize = 64;
pub const MAX_NODES: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed<'a> {
    pub list: List<'a>,
    pub error: Option<Error>,
}

pub fn parse(_text: &str) -> Parsed<'_> {
    Parsed { list: Vec::new(), error: Some(Error { kind: ErrorKind::Unexpected, offset: 0 }) }
}

pub fn parse_expansions(_text: &str) -> Result<Word<'_>, Error> {
    Err(Error { kind: ErrorKind::Unexpected, offset: 0 })
}
