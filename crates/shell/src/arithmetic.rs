//! Arithmetic and subscripts. Bash finds their ends by counting brackets, before it looks inside.

use crate::parser::Parser;
use crate::word::{Context, Parts};
use crate::{ErrorKind, Expansion, Operation, Parameter, Part, Word};

/// Whether the word has one of `characters` as text of its own.
pub fn has_literal(word: &Word<'_>, characters: &[char]) -> bool {
    word.parts.iter().any(|part| match part {
        Part::Bare(text) => text.contains(characters),
        Part::Quoted(text) => text.contains(characters),
        Part::Expansion { .. } | Part::Array(_) => false,
    })
}

/// Whether the word's value may get shell syntax from its own text, or from that of a `${ }` in it.
fn spells_syntax(word: &Word<'_>) -> bool {
    let in_operand = |part: &Part<'_>| {
        let Part::Expansion { expansion, .. } = part else { return false };
        let Expansion::Parameter(Parameter { operation: Some(operation), .. }) = &**expansion else {
            return false;
        };
        match operation {
            Operation::Default(value) | Operation::Assign(value) | Operation::Alternative(value) => {
                spells_syntax(value)
            }
            Operation::Rewrite(words) => words.get(1).is_some_and(spells_syntax),
            _ => false,
        }
    };
    has_literal(word, &['$', '`', '\\']) || word.parts.iter().any(in_operand)
}

impl<'a> Parser<'a> {
    /// The offset of the closer that pairs with an opener before `start`, minding only quotes and escapes.
    pub fn matching(&mut self, start: usize, [opener, closer]: [u8; 2]) -> Option<usize> {
        let (mut offset, mut open) = (start, 0_usize);
        let found = loop {
            match self.byte(offset) {
                0 => break None,
                b'\\' => offset += 1,
                b'\'' => offset = self.find(offset + 1, '\''),
                quote @ (b'"' | b'`') => {
                    offset = self.find_unescaped(offset + 1, quote).unwrap_or(self.text.len())
                }
                byte if byte == opener => open += 1,
                byte if byte == closer && open == 0 => break Some(offset),
                byte if byte == closer => open -= 1,
                _ => {}
            }
            offset += 1;
        };
        let Some(left) = self.lookahead_left.checked_sub(offset - start) else {
            self.fail(ErrorKind::TooDeep);
            return None;
        };
        self.lookahead_left = left;
        found
    }

    /// Whether the range may hold a construct in which only a parser knows to ignore brackets.
    pub fn hides_brackets(&self, start: usize, end: usize) -> bool {
        let text = self.slice(start, end);
        ["<<", "\\\n", "$(", "${", "$[", "$'"].iter().any(|opener| text.contains(opener)) || has_comment(text)
    }

    /// After a first parenthesis: `(expression))`, unless the text is commands that start with a subshell.
    pub fn double_parentheses(&mut self, start: usize) -> Option<Word<'a>> {
        let second = self.joined(self.position);
        if self.byte(second) != b'(' {
            return None;
        }
        let end = self.matching(second + 1, *b"()");
        if let Some(end) = end.filter(|end| self.byte(end + 1) != b')') {
            // Bash pushes the text back to read it again, and may lose its place at the end of a line.
            if self.hides_brackets(second, end)
                || matches!(self.byte(end + 1), b'\\' | b'\n')
                || !self.scope.pending.is_empty()
            {
                self.doubt("double parenthesis", start);
            }
            return None;
        }
        self.eat(b'(');
        let expression = self.expression(*b"()", end);
        if has_comment(self.slice(second, self.position)) {
            self.doubt("comment in arithmetic", start);
        }
        self.close_double_parentheses(start);
        Some(expression)
    }

    fn close_double_parentheses(&mut self, start: usize) {
        self.close(b')', "`((`", start);
        if self.peek() == b'\\' {
            self.doubt("double parenthesis", start);
        }
        self.close(b')', "`((`", start);
    }

    /// The three expressions after `for ((`, and the closing parentheses.
    pub fn arithmetic_header(&mut self, start: usize) -> Word<'a> {
        let inside = self.position;
        let end = self.matching(inside, *b"()");
        let mut parts = Parts::new();
        for _ in 0..2 {
            self.inner_text(&mut parts, Context::Live, b";)", Some(*b"()"));
            match self.peek() {
                b';' => self.take_text(&mut parts, self.position + 1, Context::Live),
                _ => self.fail(ErrorKind::Expected("`;`")),
            }
        }
        self.inner_text(&mut parts, Context::Live, b";)", Some(*b"()"));
        let header = Word { span: self.span_from(inside), parts };
        if end != Some(self.position) || self.slice(inside, self.position).matches(';').count() != 2 {
            self.doubt("loop header", start);
        }
        self.check_arithmetic(&header);
        self.close_double_parentheses(start);
        header
    }

    /// `[expression]`, if a bracket is next.
    pub fn subscript(&mut self) -> Option<Word<'a>> {
        let start = self.joined(self.position);
        self.eat(b'[').then(|| self.square_brackets(start))
    }

    /// An expression and its closing bracket.
    pub fn square_brackets(&mut self, start: usize) -> Word<'a> {
        let end = self.matching(self.position, *b"[]");
        let expression = self.expression(*b"[]", end);
        self.close(b']', "bracket", start);
        expression
    }

    /// Reads up to the closer, which counting has put at `counted_end`.
    fn expression(&mut self, brackets: [u8; 2], counted_end: Option<usize>) -> Word<'a> {
        let start = self.position;
        let (mut parts, heredocs) = (Vec::with_capacity(1), self.bodies.len());
        let [_, closer] = brackets;
        self.inner_text(&mut parts, Context::Live, &[closer], Some(brackets));
        let expression = Word { span: self.span_from(start), parts };
        if self.peek() == closer && (counted_end != Some(self.position) || self.bodies.len() > heredocs) {
            self.doubt("bracket in arithmetic", start);
        }
        self.check_arithmetic(&expression);
        expression
    }

    /// Subscripts are expanded a second time, which brings an escaped dollar or backquote to life.
    pub fn check_arithmetic(&mut self, expression: &Word<'a>) {
        if spells_syntax(expression) {
            self.doubt("escape in arithmetic", expression.span.start);
        }
    }
}

fn has_comment(text: &str) -> bool {
    text.as_bytes()
        .windows(2)
        .any(|pair| matches!(pair, [before, b'#'] if crate::class::is(*before, crate::class::META)))
}
