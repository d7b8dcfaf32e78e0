//! Words and their quoting.

use std::borrow::Cow;

use crate::class;
use crate::parser::Parser;
use crate::{ErrorKind, Part, Word};

pub type Parts<'a> = Vec<Part<'a>>;

/// The quoting rules in force.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Unquoted,
    /// The operand of an unquoted `${ }`.
    Operand,
    /// The pattern of a quoted `${ }`, which follows the unquoted rules.
    Pattern,
    DoubleQuoted,
    Heredoc,
    /// Arithmetic, subscripts and the operand of a quoted `${ }`. Quotes must pair up, but protect nothing.
    Live,
}

impl Context {
    pub fn is_quoted(self) -> bool {
        matches!(self, Self::DoubleQuoted | Self::Heredoc | Self::Live)
    }
}

impl<'a> Parser<'a> {
    /// The unquoted word at the cursor, which may be empty.
    pub fn word(&mut self) -> Word<'a> {
        let start = self.position;
        let end = self.scan(start, class::NOT_BARE | class::OPEN_BRACE);
        if end == start || self.is_word_at(end) {
            return self.mixed_word();
        }
        self.position = end;
        let word = Word { span: self.span_from(start), parts: vec![Part::Bare(self.slice(start, end))] };
        self.count_node();
        word
    }

    fn mixed_word(&mut self) -> Word<'a> {
        let mut word = Word { span: self.span_from(self.position), parts: Vec::with_capacity(1) };
        self.extend_word(&mut word);
        if word
            .parts
            .iter()
            .any(|part| matches!(part, Part::Bare(text) if text.bytes().any(|byte| byte == b'{')))
        {
            self.check_braces(&word);
        }
        word
    }

    /// Adds parts up to the next metacharacter.
    pub fn extend_word(&mut self, word: &mut Word<'a>) {
        while self.is_word_at(self.joined(self.position)) {
            self.join();
            if !self.special_part(&mut word.parts, Context::Unquoted) {
                let end = self.scan(self.position, class::NOT_BARE);
                self.take_text(&mut word.parts, end, Context::Unquoted);
            }
        }
        word.span.end = self.position;
    }

    /// The word that must come next.
    #[inline(never)]
    pub fn operand(&mut self) -> Option<Word<'a>> {
        self.skip_blanks();
        self.refuse_descriptor();
        if !self.is_word_at(self.position) {
            self.fail(ErrorKind::Expected("a word"));
            return None;
        }
        let word = self.word();
        self.finished(word)
    }

    /// Gives the word back, unless a failure cut it short.
    #[inline]
    pub fn finished(&mut self, word: Word<'a>) -> Option<Word<'a>> {
        if self.stopped {
            self.keep_unfinished(word);
            return None;
        }
        Some(word)
    }

    #[cold]
    pub fn keep_unfinished(&mut self, word: Word<'a>) {
        if word.parts.iter().any(|part| matches!(part, Part::Expansion { .. } | Part::Array(_))) {
            self.unfinished.push(word);
        }
    }

    /// Reads the quotation, escape or expansion at the cursor, if one starts there.
    pub fn special_part(&mut self, parts: &mut Parts<'a>, context: Context) -> bool {
        match self.peek() {
            b'\\' if context.is_quoted() => self.quoted_escape(parts, context),
            b'\\' => self.escape(parts),
            b'\'' => self.single_quoted(parts, context),
            b'"' => self.double_quoted(parts, context),
            b'$' => self.dollar(parts, context),
            b'`' => self.backquoted(parts, context),
            b'<' | b'>' if !context.is_quoted() && self.is_process_at(self.position) => self.process(parts),
            _ => return false,
        }
        true
    }

    /// Takes the text from the cursor to `end` as it stands.
    #[inline(never)]
    pub fn take_text(&mut self, parts: &mut Parts<'a>, end: usize, context: Context) {
        let start = self.position;
        let text = self.slice(start, end);
        self.position = end;
        if context.is_quoted() {
            return self.push_quoted(parts, Cow::Borrowed(text));
        }
        // Bare text touches the bare part before it, unless a continuation lies between them.
        let follows_continuation =
            self.text.as_bytes().get(..start).is_some_and(|before| before.ends_with(b"\\\n"));
        match parts.last_mut() {
            Some(Part::Bare(last)) if !follows_continuation => {
                *last = self.slice(start.saturating_sub(last.len()), end)
            }
            _ => self.push(parts, Part::Bare(text)),
        }
    }

    #[inline(never)]
    pub fn push(&mut self, parts: &mut Parts<'a>, part: Part<'a>) {
        parts.push(part);
        self.count_node();
    }

    pub fn push_quoted(&mut self, parts: &mut Parts<'a>, text: Cow<'a, str>) {
        match parts.last_mut() {
            Some(Part::Quoted(last)) => last.to_mut().push_str(&text),
            _ => self.push(parts, Part::Quoted(text)),
        }
    }

    fn escape(&mut self, parts: &mut Parts<'a>) {
        if self.position + 1 < self.text.len() {
            self.position += 1;
        } else if self.error.is_none() && self.text.contains('\n') {
            // Whether bash keeps a backslash that ends the text depends on the lines before it.
            self.doubt("final backslash", self.position);
        }
        let end = self.text.ceil_char_boundary(self.position + 1);
        self.take_text(parts, end, Context::DoubleQuoted);
    }

    /// A backslash where it escapes only the characters that are special there.
    pub fn quoted_escape(&mut self, parts: &mut Parts<'a>, context: Context) {
        match self.byte(self.position + 1) {
            b'\n' => {
                self.position += 2;
                return;
            }
            b'$' | b'`' | b'\\' => self.position += 1,
            b'"' if context != Context::Heredoc => self.position += 1,
            // The backslash is kept or dropped according to what encloses it.
            _ if context == Context::Live => {
                self.doubt("backslash in an expansion", self.position);
                return self.escape(parts);
            }
            _ => {}
        }
        self.take_text(parts, self.position + 1, context);
    }

    fn single_quoted(&mut self, parts: &mut Parts<'a>, context: Context) {
        let start = self.position;
        let end = self.find(start + 1, '\'');
        if end == self.text.len() {
            return self.fail(ErrorKind::Unclosed("single quote"));
        }
        let text = self.slice(start + 1, end);
        if context == Context::Live {
            if text.contains(['"', '\\']) {
                self.doubt("quote in an expansion", start);
            }
            self.enclosed(end, |parser| parser.expanding_text(parts, Context::Live, 0));
            if !self.stopped {
                self.take_text(parts, end + 1, context);
            }
            return;
        }
        // Older versions of bash expand these.
        if context == Context::Pattern && ["$(", "${", "$[", "`"].iter().any(|opener| text.contains(opener)) {
            self.doubt("quote in an expansion", start);
        }
        self.position = end + 1;
        self.push_quoted(parts, Cow::Borrowed(text));
    }

    pub fn double_quoted(&mut self, parts: &mut Parts<'a>, context: Context) {
        let start = self.position;
        self.position += 1;
        if self.eat(b'"') {
            return self.push_quoted(parts, Cow::Borrowed(""));
        }
        let inner = if context == Context::Live { context } else { Context::DoubleQuoted };
        self.expanding_text(parts, inner, class::DOUBLE_QUOTE);
        self.close(b'"', "double quote", start);
    }

    /// Quoted text with expansions in it, up to a byte in the classes `stops` or the end.
    pub fn expanding_text(&mut self, parts: &mut Parts<'a>, context: Context, stops: u8) {
        loop {
            let mut end = self.scan(self.position, class::EXPANDS | stops);
            // Patterns are full of backslashes that escape nothing, and can stay borrowed.
            while self.byte(end) == b'\\'
                && context != Context::Live
                && !class::is(self.byte(end + 1), class::EXPANDS | class::DOUBLE_QUOTE | class::NEWLINE)
            {
                end = self.scan(end + 1, class::EXPANDS | stops);
            }
            if end > self.position {
                self.take_text(parts, end, context);
            }
            let start = self.position;
            match self.peek() {
                b'\\' => self.quoted_escape(parts, context),
                b'`' => self.backquoted(parts, context),
                b'$' => self.quoted_dollar(parts, context),
                _ => return,
            }
            if context == Context::Heredoc {
                self.check_heredoc_expansion(start);
            }
        }
    }

    /// The inside of a bracketed construct, up to one of `stops` that is outside any `nesting` pair.
    pub fn inner_text(
        &mut self,
        parts: &mut Parts<'a>,
        context: Context,
        stops: &[u8],
        nesting: Option<[u8; 2]>,
    ) {
        let mut open = 0_usize;
        loop {
            let byte = self.join();
            if byte == 0 || (open == 0 && stops.contains(&byte)) {
                return;
            }
            // Everywhere but in `(( ))`, bash's two readings disagree on where this ends.
            if context == Context::Live && nesting != Some(*b"()") && self.is_process_at(self.position) {
                self.doubt("process substitution", self.position);
            }
            if self.special_part(parts, context) {
                continue;
            }
            match nesting {
                Some([opener, _]) if byte == opener => open += 1,
                Some([_, closer]) if byte == closer => open = open.saturating_sub(1),
                _ => {}
            }
            let special = class::EXPANDS | class::DOUBLE_QUOTE | class::SINGLE_QUOTE | class::PUNCTUATION;
            let end = self.scan(self.position + 1, special);
            self.take_text(parts, end, context);
        }
    }
}
