//! Reserved words, and the other short words that only count when they are not quoted.

use crate::ErrorKind;
use crate::class;
use crate::parser::Parser;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    If,
    While,
    Until,
    For,
    Select,
    Case,
    OpenGroup,
    OpenConditional,
    Function,
    Coproc,
    Not,
    Time,
    /// Ends a list or continues a compound, and can start no command.
    Closer,
}

impl Keyword {
    pub fn opens_compound(self) -> bool {
        !matches!(self, Self::Function | Self::Coproc | Self::Not | Self::Time | Self::Closer)
    }

    pub fn spelled(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"if" => Self::If,
            b"while" => Self::While,
            b"until" => Self::Until,
            b"for" => Self::For,
            b"select" => Self::Select,
            b"case" => Self::Case,
            b"{" => Self::OpenGroup,
            b"[[" => Self::OpenConditional,
            b"function" => Self::Function,
            b"coproc" => Self::Coproc,
            b"!" => Self::Not,
            b"time" => Self::Time,
            b"then" | b"elif" | b"else" | b"fi" | b"do" | b"done" | b"esac" | b"in" | b"}" | b"]]" => {
                Self::Closer
            }
            _ => return None,
        })
    }
}

/// An unquoted word no longer than the longest keyword, without its line continuations.
pub struct ShortWord {
    bytes: [u8; 8],
    length: usize,
    pub end: usize,
}

impl ShortWord {
    pub fn spelling(&self) -> &[u8] {
        self.bytes.get(..self.length).unwrap_or_default()
    }
}

impl Parser<'_> {
    pub fn short_word(&self, start: usize) -> Option<ShortWord> {
        let mut word = ShortWord { bytes: [0; 8], length: 0, end: start };
        loop {
            let offset = self.joined(word.end);
            let byte = self.byte(offset);
            if class::is(byte, class::NOT_BARE) {
                return (!self.is_word_at(offset)).then_some(word);
            }
            *word.bytes.get_mut(word.length)? = byte;
            word.length += 1;
            word.end = offset + 1;
        }
    }

    /// The reserved word at `start`, and where it ends.
    #[inline(never)]
    pub fn keyword_at(&self, start: usize) -> Option<(Keyword, usize)> {
        let word = self.short_word(start)?;
        Some((Keyword::spelled(word.spelling())?, word.end))
    }

    #[inline]
    pub fn keyword(&self) -> Option<Keyword> {
        // Two bytes rule out nearly every program's name.
        let start = [self.peek(), self.byte(self.position + 1)];
        if start.iter().all(u8::is_ascii_lowercase)
            && !matches!(
                &start,
                b"ca"
                    | b"co"
                    | b"do"
                    | b"el"
                    | b"es"
                    | b"fi"
                    | b"fo"
                    | b"fu"
                    | b"if"
                    | b"in"
                    | b"se"
                    | b"th"
                    | b"ti"
                    | b"un"
                    | b"wh"
            )
        {
            return None;
        }
        self.keyword_at(self.position).map(|(keyword, _)| keyword)
    }

    #[inline(never)]
    pub fn at_word(&self, wanted: &str) -> bool {
        self.short_word(self.position).is_some_and(|word| word.spelling() == wanted.as_bytes())
    }

    /// Takes the next token if it is the unquoted word `wanted`.
    #[inline(never)]
    pub fn eat_word(&mut self, wanted: &str) -> bool {
        self.skip_blanks();
        let found = self.short_word(self.position).filter(|word| word.spelling() == wanted.as_bytes());
        found.map(|word| self.position = word.end).is_some()
    }

    /// Takes a keyword, given in the backquotes that an error shows it in.
    #[inline(never)]
    pub fn expect_word(&mut self, shown: &'static str) {
        if !self.eat_word(shown.trim_matches('`')) {
            self.fail(ErrorKind::Expected(shown));
        }
    }
}
