//! Simple commands and their assignments.

use crate::class;
use crate::parser::Parser;
use crate::{Assignment, Command, CommandKind, Element, ErrorKind, Part, Span, Word};

/// Most commands have no more words than this, and so allocate for them once.
const USUAL_WORDS: usize = 6;

/// Whether bash lets this command's arguments be arrays.
fn declares(name: &Word<'_>) -> bool {
    matches!(name.parts.as_slice(), [Part::Bare("declare" | "typeset" | "local" | "export" | "readonly")])
}

impl<'a> Parser<'a> {
    /// A simple command, or a function definition that starts like one.
    pub fn simple(&mut self) -> Option<Command<'a>> {
        let mut span = self.span_from(self.position);
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word<'a>>::new(), Vec::new());
        // A redirection after a word stops bash's lexer from looking for subscripts and arrays.
        let mut interrupted = false;
        loop {
            let start = self.position;
            if let Some(redirect) = self.redirect() {
                interrupted = !(assignments.is_empty() && words.is_empty());
                span.end = redirect.span.end;
                redirects.push(redirect);
            } else if !self.is_word_at(start) {
                break;
            } else if words.is_empty() && self.at_assignment() {
                let Some(assignment) = self.assignment(!interrupted) else { break };
                if interrupted && assignment.index.is_some() {
                    self.doubt("subscript after a redirection", start);
                }
                span.end = assignment.span.end;
                assignments.push(assignment);
            } else {
                // A substitution is printed back with its redirections last, which wakes the keyword.
                if words.is_empty()
                    && !redirects.is_empty()
                    && self.scope.is_substitution
                    && self.keyword().is_some()
                {
                    self.doubt("keyword after a redirection", start);
                }
                let mut word = self.word();
                if self.joined_byte(self.position) == b'('
                    && !interrupted
                    && words.first().is_some_and(declares)
                {
                    self.declared_array(&mut word);
                }
                let Some(word) = self.finished(word) else { break };
                span.end = word.span.end;
                if words.is_empty() {
                    words = Vec::with_capacity(USUAL_WORDS);
                }
                words.push(word);
            }
            self.skip_blanks();
        }
        if span.end == span.start {
            self.fail(ErrorKind::Expected("a command"));
            return None;
        }
        if let ([name], [], [], b'(') =
            (words.as_slice(), assignments.as_slice(), redirects.as_slice(), self.peek())
            && self.eat_empty_parentheses()
        {
            return self.function(span.start, name);
        }
        Some(Command { span, kind: CommandKind::Simple { assignments, words }, redirects })
    }

    /// Where the name at `start` ends, were its line continuations removed.
    pub fn joined_name_end(&self, start: usize) -> usize {
        let mut end = self.scan(start, class::NOT_NAME);
        while class::continues_name(self.joined_byte(end)) {
            end = self.scan(self.joined(end), class::NOT_NAME);
        }
        end
    }

    /// Takes a variable's name. The tree borrows names, so it cannot hold one that is split over lines.
    pub fn name(&mut self) -> &'a str {
        let start = self.position;
        let end = self.scan(start, class::NOT_NAME);
        self.position = self.joined_name_end(end);
        if self.position != end {
            self.doubt("line continuation in a name", start);
        }
        self.slice(start, end)
    }

    fn is_assignment_operator_at(&self, offset: usize) -> bool {
        let offset = self.joined(offset);
        self.byte(offset) == b'=' || (self.byte(offset) == b'+' && self.joined_byte(offset + 1) == b'=')
    }

    /// Whether `[` at `offset` opens a subscript. A plain one with no `=` after it is only a glob.
    fn is_subscript_at(&self, offset: usize) -> bool {
        if self.byte(offset) != b'[' {
            return false;
        }
        let end = self.scan(offset + 1, class::NOT_BARE | class::PUNCTUATION);
        self.byte(end) != b']' || self.is_assignment_operator_at(end + 1)
    }

    fn at_assignment(&self) -> bool {
        if !class::starts_name(self.peek()) {
            return false;
        }
        let end = self.joined(self.joined_name_end(self.position));
        self.is_assignment_operator_at(end) || self.is_subscript_at(end)
    }

    fn assignment(&mut self, may_be_array: bool) -> Option<Assignment<'a>> {
        let start = self.position;
        self.count_node();
        let name = self.name();
        let index = self.subscript();
        let append = self.eat(b'+');
        if !self.eat(b'=') {
            self.doubt("subscript", start);
        }
        let mut value = self.word();
        if may_be_array && value.parts.is_empty() && self.joined_byte(self.position) == b'(' {
            self.array(&mut value);
        }
        if self.stopped {
            self.keep_unfinished(index.unwrap_or_default());
        } else {
            return Some(Assignment { span: self.span_from(start), name, index, append, value });
        }
        self.keep_unfinished(value);
        None
    }

    /// Adds the array to an argument that is `name=` or `name+=` so far.
    fn declared_array(&mut self, word: &mut Word<'a>) {
        let name_end = self.joined_name_end(word.span.start);
        if class::starts_name(self.byte(word.span.start))
            && matches!(self.slice(self.joined(name_end), word.span.end), "=" | "+=")
        {
            self.array(word);
        }
    }

    fn array(&mut self, word: &mut Word<'a>) {
        self.join();
        let start = self.position;
        self.position += 1;
        let mut elements = Vec::new();
        loop {
            if self.skip_blanks() == b'\n' && !self.scope.pending.is_empty() {
                self.doubt("heredoc inside an array", self.position);
            }
            self.skip_lines();
            if !self.is_word_at(self.position) {
                break;
            }
            elements.push(self.element());
        }
        self.close(b')', "array", start);
        // In a substitution, bash 5.2 does not let a backslash escape anything here.
        if self.scope.is_substitution
            && self.slice(start, self.position).split("\\\n").any(|line| line.contains('\\'))
        {
            self.doubt("escape in an array", start);
        }
        // With more text after it, the whole is a string to bash.
        if self.is_word_at(self.joined(self.position)) {
            self.fail(ErrorKind::Ambiguous("text after an array"));
        }
        word.parts.push(Part::Array(elements));
        word.span = Span { start: word.span.start, end: self.position };
    }

    fn element(&mut self) -> Element<'a> {
        let start = self.position;
        if !self.is_subscript_at(start) {
            self.refuse_descriptor();
            return Element { index: None, value: self.word() };
        }
        self.count_node();
        let index = self.subscript();
        if !self.eat(b'=') {
            self.doubt("subscript", start);
        }
        Element { index, value: self.word() }
    }
}
