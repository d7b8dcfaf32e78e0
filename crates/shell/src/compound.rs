//! Compound commands, function definitions and coprocesses.

use crate::class;
use crate::keyword::Keyword;
use crate::parser::Parser;
use crate::{CaseArm, Command, CommandKind, ErrorKind, List, Part, Span, Word};

impl<'a> Parser<'a> {
    fn at_compound(&self) -> bool {
        self.peek() == b'(' || self.keyword().is_some_and(Keyword::opens_compound)
    }

    /// A compound command and its redirections.
    pub fn compound(&mut self) -> Option<Command<'a>> {
        if !self.at_compound() {
            self.fail(ErrorKind::Expected("a compound command"));
            return None;
        }
        let start = self.position;
        let kind = self.nested(Self::compound_kind);
        let mut command = Command { span: self.span_from(start), kind, redirects: Vec::new() };
        loop {
            self.skip_blanks();
            let Some(redirect) = self.redirect() else { break };
            command.span.end = redirect.span.end;
            command.redirects.push(redirect);
        }
        // After a redirection's target, not even a reserved word may follow.
        if !command.redirects.is_empty() && self.is_word_at(self.position) {
            self.fail(ErrorKind::Unexpected);
        }
        Some(command)
    }

    fn compound_kind(&mut self) -> CommandKind<'a> {
        let Some((keyword, end)) = self.keyword_at(self.position) else { return self.parenthesized() };
        self.position = end;
        match keyword {
            Keyword::If => self.if_command(),
            Keyword::While | Keyword::Until => {
                let condition = self.body();
                self.expect_word("`do`");
                CommandKind::While {
                    until: keyword == Keyword::Until,
                    condition,
                    body: self.body_until("`done`"),
                }
            }
            Keyword::For | Keyword::Select => self.for_command(keyword == Keyword::Select),
            Keyword::Case => self.case_command(),
            Keyword::OpenConditional => CommandKind::Conditional(self.conditional()),
            _ => CommandKind::Group(self.body_until("`}`")),
        }
    }

    fn body_until(&mut self, closer: &'static str) -> List<'a> {
        let body = self.body();
        self.expect_word(closer);
        body
    }

    /// `((expression))` or `(list)`.
    fn parenthesized(&mut self) -> CommandKind<'a> {
        let start = self.position;
        self.eat(b'(');
        if let Some(expression) = self.double_parentheses(start) {
            return CommandKind::Arithmetic(expression);
        }
        let body = self.body();
        self.close(b')', "parenthesis", start);
        CommandKind::Subshell(body)
    }

    fn if_command(&mut self) -> CommandKind<'a> {
        let mut branches = Vec::with_capacity(1);
        loop {
            branches.push((self.body_until("`then`"), self.body()));
            if !self.eat_word("elif") {
                break;
            }
        }
        let otherwise = if self.eat_word("else") { self.body() } else { Vec::new() };
        self.expect_word("`fi`");
        CommandKind::If { branches, otherwise }
    }

    fn for_command(&mut self, select: bool) -> CommandKind<'a> {
        self.skip_blanks();
        let start = self.position;
        if !select && self.eat_pair(b'(', b'(') {
            let header = self.arithmetic_header(start);
            self.skip_blanks();
            self.eat(b';');
            return CommandKind::ArithmeticFor { header, body: self.loop_body() };
        }
        let name = self.operand().map_or("", |word| self.name_of(&word));
        let mut words = None;
        if self.skip_blanks() == b';' {
            self.position += 1;
        } else if self.at_word("{") {
            self.fail(ErrorKind::Expected("`do`"));
        } else {
            self.skip_lines();
            if self.eat_word("in") {
                let words = words.insert(Vec::new());
                while !matches!(self.skip_blanks(), 0 | b';' | b'\n') {
                    words.extend(self.operand());
                }
                self.eat(b';');
            }
        }
        CommandKind::For { select, name, words, body: self.loop_body() }
    }

    fn loop_body(&mut self) -> List<'a> {
        self.skip_lines();
        if self.eat_word("{") {
            return self.body_until("`}`");
        }
        self.expect_word("`do`");
        self.body_until("`done`")
    }

    fn case_command(&mut self) -> CommandKind<'a> {
        let subject = self.operand().unwrap_or_default();
        self.skip_lines();
        self.expect_word("`in`");
        let mut arms = Vec::new();
        while self.skip_lines() != 0 && !self.at_word("esac") {
            let mut arm = CaseArm { patterns: self.patterns(), body: self.list(), falls_through: false };
            let is_last = !self.at_arm_end();
            if !is_last {
                self.position += 1;
                self.eat(b';');
                arm.falls_through = self.eat(b'&');
            }
            arms.push(arm);
            if is_last {
                break;
            }
        }
        self.expect_word("`esac`");
        CommandKind::Case { subject, arms }
    }

    fn patterns(&mut self) -> Vec<Word<'a>> {
        let start = self.position;
        self.eat(b'(');
        self.skip_blanks();
        // Printed back without its opening parenthesis, this pattern would end the `case`.
        if self.scope.is_substitution && self.at_word("esac") {
            self.doubt("`esac` as a pattern", self.position);
        }
        let mut patterns = Vec::with_capacity(1);
        loop {
            patterns.extend(self.operand());
            self.skip_blanks();
            if !self.eat(b'|') {
                self.close(b')', "pattern", start);
                return patterns;
            }
        }
    }

    /// The name of a function or a loop's variable, which bash takes as it is spelled.
    fn name_of(&mut self, word: &Word<'a>) -> &'a str {
        if !matches!(word.parts.as_slice(), [Part::Bare(_)]) {
            self.doubt("name", word.span.start);
        }
        self.slice(word.span.start, word.span.end)
    }

    /// `function name [()] compound`
    pub fn keyword_function(&mut self) -> Option<Command<'a>> {
        let start = self.position;
        self.eat_word("function");
        let name = self.operand()?;
        self.eat_empty_parentheses();
        self.function(start, &name)
    }

    pub fn eat_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        let start = self.position;
        let found = self.eat(b'(') && self.skip_blanks() == b')';
        self.position = if found { self.position + 1 } else { start };
        found
    }

    /// A function's body, after its name and parentheses.
    pub fn function(&mut self, start: usize, name: &Word<'a>) -> Option<Command<'a>> {
        let name = self.name_of(name);
        self.skip_lines();
        let body = self.compound()?;
        if self.stopped {
            return Some(body);
        }
        let span = Span { start, end: body.span.end };
        Some(Command {
            span,
            kind: CommandKind::Function { name, body: Box::new(body) },
            redirects: Vec::new(),
        })
    }

    pub fn coprocess(&mut self) -> Option<Command<'a>> {
        let start = self.position;
        self.eat_word("coproc");
        self.skip_blanks();
        let first = self.position;
        let mut name = None;
        if self.keyword().is_none() && class::starts_name(self.peek()) {
            let end = self.scan(first, class::NOT_NAME);
            self.position = end;
            if !self.is_word_at(self.joined(end)) && self.skip_blanks() != 0 && self.at_compound() {
                name = Some(self.slice(first, end));
            } else {
                self.position = first;
            }
        }
        let is_compound =
            self.peek() == b'(' || self.keyword().is_some_and(|keyword| keyword != Keyword::Time);
        let body = if is_compound { self.compound()? } else { self.simple_coprocess()? };
        let span = Span { start, end: body.span.end };
        Some(Command {
            span,
            kind: CommandKind::Coprocess { name, body: Box::new(body) },
            redirects: Vec::new(),
        })
    }

    /// Bash reads the second word as if it began a command, and prints the command back behind a name.
    fn simple_coprocess(&mut self) -> Option<Command<'a>> {
        let body = self.simple()?;
        let is_clear = match &body.kind {
            CommandKind::Simple { words, .. } => words.get(1).is_none_or(|word| {
                self.keyword_at(word.span.start).is_none()
                    && !self.slice(word.span.start, word.span.end).contains('[')
            }),
            _ => false,
        };
        if !is_clear || self.scope.is_substitution {
            self.doubt("coprocess", body.span.start);
        }
        Some(body)
    }
}
