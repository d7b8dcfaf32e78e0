//! The parser's state, its cursor and its limits.
//!
//! No rule returns a `Result`. One that fails moves the cursor to the end of the text, so every open rule
//! ends at once and hands back what it has read. Nothing is parsed twice.

use crate::class;
use crate::heredoc::Pending;
use crate::{Error, ErrorKind, MAX_DEPTH, MAX_NODES, Span, Word};

/// Looking ahead for closing brackets may cost this many passes over the text, and a small fixed amount.
const LOOKAHEAD_PASSES: usize = 8;
const LOOKAHEAD_FLOOR: usize = 1 << 16;

pub struct Parser<'a> {
    /// Cut short while an enclosed range is read. It never holds a NUL.
    pub text: &'a str,
    pub position: usize,
    pub error: Option<Error>,
    /// Whether the cursor was moved to the end by a failure.
    pub stopped: bool,
    pub depth: usize,
    nodes: usize,
    pub lookahead_left: usize,
    pub scope: Scope,
    /// Heredoc bodies, in the order of their operators, until they are attached to the tree.
    pub bodies: Vec<Word<'a>>,
    /// Words cut off by a failure, kept for the commands in their expansions.
    pub unfinished: Vec<Word<'a>>,
}

/// What starts afresh inside a command or process substitution.
#[derive(Default)]
pub struct Scope {
    /// Bash prints a substitution's tree back to text and parses that again, not always faithfully.
    pub is_substitution: bool,
    pub has_heredoc: bool,
    /// Heredocs whose bodies start after the next newline.
    pub pending: Vec<Pending>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let control = class::find_control(text);
        Parser {
            text: control.and_then(|_| text.split('\0').next()).unwrap_or(text),
            position: 0,
            error: control.map(|offset| Error { kind: ErrorKind::ControlCharacter, offset }),
            stopped: false,
            depth: 0,
            nodes: 0,
            lookahead_left: text.len().saturating_mul(LOOKAHEAD_PASSES).saturating_add(LOOKAHEAD_FLOOR),
            scope: Scope::default(),
            bodies: Vec::new(),
            unfinished: Vec::new(),
        }
    }

    /// The byte at `offset`, or NUL past the end.
    #[inline]
    pub fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.position)
    }

    pub fn slice(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span { start, end: self.position }
    }

    /// The offset of the first byte from `start` that is in one of `classes`, or the end.
    #[inline]
    pub fn scan(&self, start: usize, classes: u8) -> usize {
        let rest = self.text.as_bytes().get(start..).unwrap_or_default();
        start + rest.iter().position(|&byte| class::is(byte, classes)).unwrap_or(rest.len())
    }

    /// The offset of the first `wanted` from `start`, or the end.
    #[inline(never)]
    pub fn find(&self, start: usize, wanted: char) -> usize {
        let end = self.text.len();
        self.slice(start, end).find(wanted).map_or(end, |distance| start + distance)
    }

    /// The first offset from `offset` that is not in a line continuation.
    #[inline]
    pub fn joined(&self, mut offset: usize) -> usize {
        while self.byte(offset) == b'\\' && self.byte(offset + 1) == b'\n' {
            offset += 2;
        }
        offset
    }

    /// The next byte from `offset`, seen through line continuations.
    #[inline]
    pub fn joined_byte(&self, offset: usize) -> u8 {
        self.byte(self.joined(offset))
    }

    /// Moves past line continuations and gives the next byte.
    pub fn join(&mut self) -> u8 {
        self.position = self.joined(self.position);
        self.peek()
    }

    /// Takes `wanted` if it is next, with any line continuations before it.
    pub fn eat(&mut self, wanted: u8) -> bool {
        let offset = self.joined(self.position);
        let found = self.byte(offset) == wanted;
        if found {
            self.position = offset + 1;
        }
        found
    }

    /// Takes a two-byte operator, or nothing.
    pub fn eat_pair(&mut self, first: u8, second: u8) -> bool {
        self.peek() == first
            && self.joined_byte(self.position + 1) == second
            && self.eat(first)
            && self.eat(second)
    }

    /// Moves past blanks, line continuations and a comment, and gives the next token's first byte.
    pub fn skip_blanks(&mut self) -> u8 {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.position += 1,
                b'\\' if self.byte(self.position + 1) == b'\n' => self.position += 2,
                b'#' => self.position = self.find(self.position, '\n'),
                byte => return byte,
            }
        }
    }

    /// Like [`Self::skip_blanks`], and past newlines and the heredoc bodies that follow them.
    #[inline(never)]
    pub fn skip_lines(&mut self) -> u8 {
        while self.skip_blanks() == b'\n' {
            self.position += 1;
            if !self.scope.pending.is_empty() {
                self.heredoc_bodies();
            }
        }
        self.peek()
    }

    /// Whether a word starts or goes on at `offset`. A process substitution is part of a word.
    #[inline]
    pub fn is_word_at(&self, offset: usize) -> bool {
        !class::is(self.byte(offset), class::META) || self.is_process_at(offset)
    }

    #[inline]
    pub fn is_process_at(&self, offset: usize) -> bool {
        matches!(self.byte(offset), b'<' | b'>') && self.joined_byte(offset + 1) == b'('
    }

    /// Reads the text up to `end` as if it stopped there. Only a limit stops the reading beyond it.
    pub fn enclosed(&mut self, end: usize, read: impl FnOnce(&mut Self)) {
        let whole = self.text;
        self.text = self.slice(0, end);
        read(self);
        self.text = whole;
        self.stopped = self.error.is_some_and(|error| error.is_limit());
        self.position = if self.stopped { whole.len() } else { end };
    }

    /// Runs `read` one level deeper. Past the limit, it finds the text already ended.
    #[inline]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.fail(ErrorKind::TooDeep);
        }
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[inline]
    pub fn count_node(&mut self) {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            self.fail(ErrorKind::TooLarge);
        }
    }

    /// Records an error and reads on. The first one stands, unless a limit is passed later.
    #[cold]
    #[inline(never)]
    pub fn report(&mut self, kind: ErrorKind, offset: usize) {
        let error = Error { kind, offset: self.text.floor_char_boundary(offset) };
        if self.error.is_none_or(|first| error.is_limit() && !first.is_limit()) {
            self.error = Some(error);
        }
    }

    /// Reports something that bash may read in another way than this parser does.
    #[cold]
    #[inline(never)]
    pub fn doubt(&mut self, subject: &'static str, offset: usize) {
        self.report(ErrorKind::Ambiguous(subject), offset);
    }

    #[cold]
    pub fn fail(&mut self, kind: ErrorKind) {
        self.fail_at(kind, self.position);
    }

    #[cold]
    #[inline(never)]
    pub fn fail_at(&mut self, kind: ErrorKind, offset: usize) {
        self.report(kind, offset);
        self.stopped = true;
        self.position = self.text.len();
    }

    /// Takes the byte that closes the `subject` opened at `start`.
    #[inline(never)]
    pub fn close(&mut self, closer: u8, subject: &'static str, start: usize) {
        if self.eat(closer) {
            return;
        }
        match self.peek() {
            0 => self.fail_at(ErrorKind::Unclosed(subject), start),
            _ => self.fail(ErrorKind::Unexpected),
        }
    }
}
