//! `$name` and `${...}`

use crate::class;
use crate::parser::Parser;
use crate::word::Context;
use crate::{ErrorKind, Operation, Parameter, Word};

pub fn is_special(byte: u8) -> bool {
    matches!(byte, b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!')
}

impl<'a> Parser<'a> {
    pub fn unbraced_parameter(&mut self, context: Context) -> Parameter<'a> {
        let start = self.position;
        let name = if class::starts_name(self.peek()) { self.name() } else { self.single_character() };
        let next = self.joined_byte(self.position);
        // When bash expands a word, it takes the second dollar of `$$(` for the start of a substitution.
        if name == "$" && matches!(next, b'(' | b'{' | b'[') && context != Context::Heredoc {
            self.doubt("`$$` before a bracket", start);
        }
        // Bash drops these quotes before it expands, so `"${x:-"$a"b}"` reads `$ab`.
        if context == Context::Live && next == b'"' {
            let mut after = self.joined(self.position);
            while self.byte(after) == b'"' {
                after = self.joined(after + 1);
            }
            if class::continues_name(self.byte(after)) || matches!(self.byte(after), b'(' | b'{' | b'[') {
                self.doubt("quote in an expansion", start);
            }
        }
        Parameter { name, length: false, indirect: false, index: None, operation: None }
    }

    fn single_character(&mut self) -> &'a str {
        self.position += 1;
        self.slice(self.position - 1, self.position)
    }

    /// Reads from after the opening brace.
    pub fn braced_parameter(&mut self, start: usize, context: Context) -> Parameter<'a> {
        let prefix = self.join();
        let second = self.joined(self.position + 1);
        let (next, is_last) = (self.byte(second), self.joined_byte(second + 1) == b'}');
        let length = prefix == b'#' && (class::continues_name(next) || (is_special(next) && is_last));
        let indirect =
            prefix == b'!' && (class::continues_name(next) || matches!(next, b'#' | b'?' | b'@' | b'*'));
        if length || indirect {
            self.position = second;
        }
        let first = self.peek();
        let name = match first {
            _ if class::continues_name(first) => self.name(),
            _ if is_special(first) => self.single_character(),
            _ => "",
        };
        if name.is_empty() || (first.is_ascii_digit() && !name.bytes().all(|byte| byte.is_ascii_digit())) {
            self.report(ErrorKind::BadSubstitution, start);
        }
        let index = if class::starts_name(first) { self.subscript() } else { None };
        // Bash's first reading would end the expansion at this brace.
        if index.as_ref().is_some_and(|index| crate::arithmetic::has_literal(index, &['}'])) {
            self.doubt("subscript", start);
        }
        let operation = self.operation(start, context, indirect);
        self.close(b'}', "`${`", start);
        Parameter { name, length, indirect, index, operation }
    }

    fn operation(&mut self, start: usize, context: Context, indirect: bool) -> Option<Operation<'a>> {
        let (value, pattern) = match context {
            Context::Unquoted | Context::Operand => (Context::Operand, Context::Operand),
            Context::Pattern => (Context::Pattern, Context::Pattern),
            _ => (Context::Live, Context::Pattern),
        };
        let mut operator = self.join();
        if matches!(operator, 0 | b'}') {
            return None;
        }
        let operator_start = self.position;
        self.position += 1;
        if operator == b':' && matches!(self.join(), b'-' | b'=' | b'?' | b'+') {
            operator = self.peek();
            self.position += 1;
        }
        let next = self.joined_byte(self.position);
        Some(match operator {
            b'-' => Operation::Default(self.operation_word(value, b"}")),
            b'=' => Operation::Assign(self.operation_word(value, b"}")),
            b'?' => Operation::Require(self.operation_word(value, b"}")),
            b'+' => Operation::Alternative(self.operation_word(value, b"}")),
            b'#' | b'%' => {
                let longest = self.eat(operator);
                Operation::Trim {
                    suffix: operator == b'%',
                    longest,
                    pattern: self.operation_word(pattern, b"}"),
                }
            }
            b'/' => {
                let _ = self.eat(b'/') || self.eat(b'#') || self.eat(b'%');
                Operation::Rewrite(self.operation_words(pattern, b'/'))
            }
            b'^' | b',' | b'~' => {
                self.eat(operator);
                Operation::Rewrite(vec![self.operation_word(pattern, b"}")])
            }
            b':' => Operation::Slice(self.operation_words(Context::Live, b':')),
            b'@' | b'*' if indirect && next == b'}' => Operation::Names,
            b'@' if next.is_ascii_alphabetic()
                && self.joined_byte(self.joined(self.position) + 1) == b'}' =>
            {
                self.eat(next);
                Operation::Transform(char::from(next))
            }
            _ => {
                self.report(ErrorKind::BadSubstitution, start);
                self.position = operator_start;
                Operation::Require(self.operation_word(value, b"}"))
            }
        })
    }

    fn operation_word(&mut self, context: Context, stops: &[u8]) -> Word<'a> {
        let start = self.position;
        let mut parts = Vec::new();
        self.inner_text(&mut parts, context, stops, None);
        let word = Word { span: self.span_from(start), parts };
        // With the quotes dropped, `"${x:-"$"(ls)}"` runs `ls`.
        if context == Context::Live
            && crate::arithmetic::has_literal(&word, &['$', '`', '\\'])
            && self.slice(start, self.position).contains('"')
        {
            self.doubt("quote in an expansion", start);
        }
        word
    }

    /// One word, or two around `separator`.
    fn operation_words(&mut self, context: Context, separator: u8) -> Vec<Word<'a>> {
        let mut words = vec![self.operation_word(context, &[b'}', separator])];
        if self.eat(separator) {
            words.push(self.operation_word(context, b"}"));
        }
        if context == Context::Live {
            words.iter().for_each(|expression| self.check_arithmetic(expression));
        }
        words
    }
}
