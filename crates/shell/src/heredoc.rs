//! Heredocs. A body is read at the newline after its operator, and [attached](crate::attach) at the end.

use std::borrow::Cow;

use crate::class;
use crate::parser::Parser;
use crate::word::{Context, Parts};
use crate::{Part, Span, Word};

/// A heredoc whose body is still to come.
pub struct Pending {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    /// Its place in [`Parser::bodies`].
    slot: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Reads from after `<<`. Gives a stand-in for the body, whose span starts at the body's slot number.
    pub fn heredoc(&mut self) -> Option<Word<'a>> {
        let strips_tabs = self.eat(b'-');
        let word = self.operand()?;
        let mut pending = Pending {
            delimiter: String::new(),
            is_quoted: false,
            strips_tabs,
            slot: self.bodies.len(),
            depth: self.depth,
        };
        for part in &word.parts {
            pending.is_quoted |= matches!(part, Part::Quoted(_) | Part::Expansion { quoted: true, .. });
            pending.delimiter.push_str(match part {
                Part::Bare(text) => text,
                Part::Quoted(text) => text,
                Part::Expansion { span, .. } => self.slice(span.start, span.end),
                Part::Array(_) => "",
            });
        }
        // A delimiter is never expanded, but bash rewrites the text of some expansions in it.
        let has_expansion = word.parts.iter().any(|part| matches!(part, Part::Expansion { .. }));
        let raw = self.slice(word.span.start, word.span.end);
        if (has_expansion && raw.contains(['(', '{', '[', '`', '\\']))
            || pending.delimiter.contains('\n')
            || (raw.contains('$') && !pending.delimiter.is_ascii())
        {
            self.doubt("heredoc delimiter", word.span.start);
        }
        let stand_in = Word { span: Span { start: pending.slot, end: pending.slot }, parts: Vec::new() };
        self.bodies.push(Word { span: self.span_from(self.position), parts: Vec::new() });
        self.scope.has_heredoc = true;
        self.scope.pending.push(pending);
        Some(stand_in)
    }

    /// Reads the bodies of the pending heredocs, from the start of a line.
    pub fn heredoc_bodies(&mut self) {
        let mut waiting = std::mem::take(&mut self.scope.pending).into_iter();
        while let Some(heredoc) = waiting.next() {
            let start = self.position;
            let (body_end, end) = self.find_delimiter(&heredoc);
            let parts = self.heredoc_parts(&heredoc, body_end);
            if let Some(slot) = self.bodies.get_mut(heredoc.slot) {
                *slot = Word { span: Span { start, end }, parts };
            }
            if self.stopped {
                return;
            }
            self.position = end;
            if !self.eat(b'\n') && self.peek() != 0 && waiting.len() > 0 {
                self.doubt("end of a heredoc", end);
            }
        }
    }

    /// Where the body ends, and where the closing delimiter ends. The end of the text serves for both.
    fn find_delimiter(&mut self, heredoc: &Pending) -> (usize, usize) {
        let delimiter = heredoc.delimiter.as_str();
        let mut start = self.position;
        while start < self.text.len() {
            // With no lines to join, only one that has the delimiter's first character needs a look.
            if let Some(first) = delimiter.chars().next().filter(|_| heredoc.is_quoted) {
                let skipped = self.slice(start, self.find(start, first));
                start += skipped.rfind('\n').map_or(0, |newline| newline + 1);
            }
            let (line, end) = self.heredoc_line(start, heredoc.is_quoted);
            let stripped = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { &line };
            if stripped == delimiter || line == delimiter {
                return (start, end);
            }
            // In a substitution, a line that starts with the delimiter and has a `)` ends the body too.
            if self.scope.is_substitution
                && let Some(rest) = stripped.strip_prefix(delimiter)
                && rest.contains(')')
            {
                // Bash pushes the rest of the line back, and may then misread the lines after it.
                let is_last = self.slice(end, self.text.len()).trim_start_matches('\n').is_empty();
                let is_plain =
                    rest.starts_with(')') && !rest.contains("<<") && matches!(line, Cow::Borrowed(_));
                if !(is_last && is_plain && self.depth == heredoc.depth) {
                    self.doubt("end of a heredoc", start);
                }
                return (start, if matches!(line, Cow::Owned(_)) { end } else { end - rest.len() });
            }
            start = end + 1;
        }
        (self.text.len(), self.text.len())
    }

    /// The line at `start` and its end. In an unquoted body, continuations join lines first.
    #[inline]
    fn heredoc_line(&self, mut start: usize, is_quoted: bool) -> (Cow<'a, str>, usize) {
        let mut joined: Option<String> = None;
        loop {
            let end = self.find(start, '\n');
            let line = self.slice(start, end);
            let continues = !is_quoted
                && end < self.text.len()
                && line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            if !continues {
                return (joined.map_or(Cow::Borrowed(line), |joined| Cow::Owned(joined + line)), end);
            }
            joined.get_or_insert_default().push_str(self.slice(start, end - 1));
            start = end + 1;
        }
    }

    fn heredoc_parts(&mut self, heredoc: &Pending, end: usize) -> Parts<'a> {
        let text = self.slice(self.position, end);
        let mut parts = Vec::new();
        if text.is_empty() {
            return parts;
        }
        if !heredoc.is_quoted {
            let depth = self.depth;
            self.depth = depth.max(heredoc.depth);
            self.enclosed(end, |parser| parts = parser.expanding_body(heredoc.strips_tabs));
            self.depth = depth;
        } else if heredoc.strips_tabs {
            let lines = text.split_inclusive('\n').map(|line| line.trim_start_matches('\t'));
            parts = vec![Part::Quoted(Cow::Owned(lines.collect()))];
        } else {
            parts = vec![Part::Quoted(Cow::Borrowed(text))];
        }
        if !text.ends_with('\n') {
            self.push_quoted(&mut parts, Cow::Borrowed("\n"));
        }
        parts
    }

    /// The rest of the text, as the body of an unquoted heredoc.
    pub fn expanding_body(&mut self, strips_tabs: bool) -> Parts<'a> {
        let mut parts = Vec::with_capacity(1);
        if !strips_tabs {
            self.expanding_text(&mut parts, Context::Heredoc, 0);
            return parts;
        }
        while self.peek() != 0 {
            while self.eat(b'\t') {}
            self.expanding_text(&mut parts, Context::Heredoc, class::NEWLINE);
            if self.peek() == b'\n' {
                self.take_text(&mut parts, self.position + 1, Context::Heredoc);
            }
        }
        for part in &parts {
            if let Part::Expansion { span, .. } = part
                && self.slice(span.start, span.end).contains("\n\t")
            {
                self.doubt("tab in a heredoc's expansion", span.start);
            }
        }
        parts
    }

    /// Bash removes a body's continuations before it parses, even where a parser would keep them.
    pub fn check_heredoc_expansion(&mut self, start: usize) {
        let text = self.slice(start, self.position);
        if text.contains("\\\n")
            && (text.contains(['\'', '#']) || text.contains("<<") || text.contains("<\\\n"))
        {
            self.doubt("line continuation in a heredoc's expansion", start);
        }
    }
}
