//! `[[ ]]`

use crate::parser::Parser;
use crate::word::Context;
use crate::{ErrorKind, Part, Test, Word};

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";
const BINARY_OPERATORS: [&str; 13] =
    ["==", "=", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

impl<'a> Parser<'a> {
    /// Reads from after `[[`.
    pub fn conditional(&mut self) -> Vec<Test<'a>> {
        let mut tests = Vec::with_capacity(1);
        self.terms(&mut tests);
        self.expect_word("`]]`");
        tests
    }

    fn terms(&mut self, tests: &mut Vec<Test<'a>>) {
        loop {
            self.term(tests);
            if !self.eat_pair(b'&', b'&') && !self.eat_pair(b'|', b'|') {
                return;
            }
        }
    }

    fn term(&mut self, tests: &mut Vec<Test<'a>>) {
        self.skip_lines();
        while self.eat_word("!") {
            self.skip_lines();
        }
        let start = self.position;
        if self.eat(b'(') {
            self.nested(|parser| parser.terms(tests));
            self.close(b')', "parenthesis", start);
            self.skip_lines();
            return;
        }
        let mut test = Test { operator: "", operands: Vec::with_capacity(2) };
        if let Some(operator) = self.unary_operator() {
            test.operator = operator;
        } else {
            test.operands.extend(self.test_operand(""));
            test.operator = self.binary_operator();
        }
        // Only a lone word may not be followed by a newline.
        if !test.operator.is_empty() {
            test.operands.extend(self.test_operand(test.operator));
            self.skip_lines();
        }
        tests.push(test);
    }

    fn unary_operator(&mut self) -> Option<&'a str> {
        let start = self.position;
        let word = self.short_word(start)?;
        if !matches!(word.spelling(), [b'-', letter] if UNARY_LETTERS.contains(letter)) {
            return None;
        }
        if word.end != start + 2 {
            self.doubt("line continuation in a name", start);
        }
        self.position = word.end;
        Some(self.slice(start, word.end))
    }

    /// Empty if no operator is next.
    fn binary_operator(&mut self) -> &'a str {
        let byte = self.skip_blanks();
        if matches!(byte, b'<' | b'>') && !self.is_process_at(self.position) {
            self.position += 1;
            return self.slice(self.position - 1, self.position);
        }
        BINARY_OPERATORS.into_iter().find(|operator| self.eat_word(operator)).unwrap_or_default()
    }

    /// The word after `operator`. A pattern or a regular expression may hold groups, with blanks in them.
    fn test_operand(&mut self, operator: &str) -> Option<Word<'a>> {
        let is_regex = operator == "=~";
        let is_pattern = matches!(operator, "==" | "=" | "!=");
        self.skip_blanks();
        if self.at_word("]]") {
            self.fail(ErrorKind::Expected("a word"));
        }
        self.refuse_descriptor();
        let mut word = Word { span: self.span_from(self.position), parts: Vec::with_capacity(1) };
        loop {
            self.extend_word(&mut word);
            let after_glob_operator = matches!(word.parts.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']));
            match self.joined_byte(self.position) {
                b'(' if is_regex || (is_pattern && after_glob_operator) => self.group(&mut word),
                b'|' if is_regex => self.take_byte(&mut word),
                _ => break,
            }
        }
        if word.parts.is_empty() {
            self.fail(ErrorKind::Expected("a word"));
        }
        self.finished(word)
    }

    fn take_byte(&mut self, word: &mut Word<'a>) {
        self.join();
        self.take_text(&mut word.parts, self.position + 1, Context::Unquoted);
    }

    /// Bash finds a group's end by counting parentheses, and its expansions only when the test runs.
    fn group(&mut self, word: &mut Word<'a>) {
        let start = self.joined(self.position);
        self.take_byte(word);
        let counted_end = self.matching(self.position, *b"()");
        let heredocs = self.bodies.len();
        self.inner_text(&mut word.parts, Context::Operand, b")", Some(*b"()"));
        if self.peek() == 0 {
            return self.fail_at(ErrorKind::Unclosed("parenthesis"), start);
        }
        if counted_end != Some(self.position) || self.bodies.len() > heredocs {
            self.doubt("parenthesis in a pattern", start);
        }
        self.take_byte(word);
    }
}
