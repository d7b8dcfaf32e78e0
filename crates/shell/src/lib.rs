//! Bash text to a syntax tree with byte spans. It knows no programs and no policy.
//!
//! The dialect is `bash -c` 5.2, not interactive: no aliases, and extended globs only inside `[[ ]]`.
//! Text that bash would run is never presented as inert. Bash reads much of a line twice, once to find
//! where a word ends and once to expand it; where the two readings can differ, or differ between
//! versions, the answer is [`ErrorKind::Ambiguous`].
//!
//! ```
//! let parsed = gatepost_shell::parse("cd src && ls | wc -l; echo \"oops");
//! assert_eq!(parsed.list.len(), 3);
//! assert_eq!(parsed.error.unwrap().to_string(), "unclosed double quote");
//! ```

#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
#![deny(clippy::string_slice)]

mod ansi_c;
mod arithmetic;
mod attach;
mod braces;
mod class;
mod compound;
mod conditional;
mod error;
mod expansion;
mod heredoc;
mod keyword;
mod list;
mod parameter;
mod parser;
mod redirect;
mod simple;
mod tree;
mod word;

pub use error::{Error, ErrorKind};
use parser::Parser;
pub use tree::*;

/// How deeply compound commands, expansions and the parentheses of `[[ ]]` may nest, all counted together.
pub const MAX_DEPTH: usize = 64;

/// How many pipelines, commands, words and parts of words a tree may hold.
pub const MAX_NODES: usize = 200_000;

#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Parsed<'a> {
    /// With an error, this holds at least every command read before it. An unfinished compound keeps what
    /// it had, an unfinished function is replaced by its body, and an unfinished simple command keeps its
    /// complete words. An unfinished word that has expansions comes last, as the lone test of a `[[ ]]`.
    pub list: List<'a>,
    pub error: Option<Error>,
}

/// Reads a script, in time linear in its length.
pub fn parse(text: &str) -> Parsed<'_> {
    let mut parser = Parser::new(text);
    let mut list = parser.script();
    attach::to_list(&mut list, &mut parser.bodies);
    Parsed { list, error: parser.error }
}

/// Reads text as the body of an unquoted heredoc is read: for strings that bash expands a second time,
/// such as prompts and the subscripts in values.
pub fn parse_expansions(text: &str) -> Result<Word<'_>, Error> {
    let mut parser = Parser::new(text);
    let parts = parser.expanding_body(false);
    let mut word = Word { span: Span { start: 0, end: text.len() }, parts };
    attach::to_word(&mut word, &mut parser.bodies);
    parser.error.map_or(Ok(word), Err)
}
