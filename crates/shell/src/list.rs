//! Lists and pipelines.

use crate::keyword::Keyword;
use crate::parser::Parser;
use crate::{Command, CommandKind, ErrorKind, Follows, List, Pipeline, Test};

impl<'a> Parser<'a> {
    /// The whole text.
    pub fn script(&mut self) -> List<'a> {
        let mut list = self.list();
        if self.peek() != 0 {
            self.fail(ErrorKind::Unexpected);
        }
        if !self.scope.pending.is_empty() {
            self.heredoc_bodies();
        }
        list.extend(std::mem::take(&mut self.unfinished).into_iter().map(|word| {
            let span = word.span;
            let kind = CommandKind::Conditional(vec![Test { operator: "", operands: vec![word] }]);
            let commands = vec![Command { span, kind, redirects: Vec::new() }];
            Pipeline { follows: Follows::Always, negated: false, background: false, commands }
        }));
        list
    }

    /// A list that may be empty. It stops before the first token that cannot be part of it.
    pub fn list(&mut self) -> List<'a> {
        let mut list = Vec::new();
        while !matches!(self.skip_lines(), 0 | b')' | b';') {
            let keyword = self.keyword();
            if keyword == Some(Keyword::Closer) {
                break;
            }
            let first = list.len();
            self.chain(&mut list, keyword);
            let separator = self.peek();
            match separator {
                b'\n' => continue,
                b'&' => list.iter_mut().skip(first).for_each(|pipeline| pipeline.background = true),
                b';' if !self.at_arm_end() => {}
                _ => break,
            }
            // When bash 5.2 prints the substitution back, it drops a separator and so merges two commands.
            if self.scope.is_substitution && self.scope.has_heredoc {
                self.doubt("separator after a heredoc in a substitution", self.position);
            }
            self.position += 1;
        }
        list
    }

    /// A list with at least one command.
    pub fn body(&mut self) -> List<'a> {
        let list = self.list();
        if list.is_empty() {
            self.fail(ErrorKind::Expected("a command"));
        }
        list
    }

    /// Whether `;;`, `;&` or `;;&` is next.
    pub fn at_arm_end(&self) -> bool {
        self.peek() == b';' && matches!(self.joined_byte(self.position + 1), b';' | b'&')
    }

    /// Pipelines joined by `&&` and `||`. `keyword` is the reserved word at the cursor.
    fn chain(&mut self, list: &mut List<'a>, mut keyword: Option<Keyword>) {
        let mut follows = Follows::Always;
        loop {
            list.push(self.pipeline(follows, keyword));
            follows = if self.eat_pair(b'&', b'&') {
                Follows::And
            } else if self.eat_pair(b'|', b'|') {
                Follows::Or
            } else {
                return;
            };
            self.skip_lines();
            keyword = self.keyword();
        }
    }

    fn pipeline(&mut self, follows: Follows, mut keyword: Option<Keyword>) -> Pipeline<'a> {
        self.count_node();
        let mut pipeline = Pipeline { follows, negated: false, background: false, commands: Vec::new() };
        while matches!(keyword, Some(Keyword::Not | Keyword::Time)) {
            if self.eat_word("!") {
                pipeline.negated = !pipeline.negated;
            } else {
                self.eat_word("time");
                self.eat_word("-p");
                self.eat_word("--");
            }
            if matches!(self.skip_blanks(), 0 | b'\n' | b';') && !self.at_arm_end() {
                return pipeline;
            }
            keyword = self.keyword();
        }
        pipeline.commands = Vec::with_capacity(1);
        loop {
            pipeline.commands.extend(self.command(keyword));
            if self.skip_blanks() != b'|' || self.joined_byte(self.position + 1) == b'|' {
                return pipeline;
            }
            self.position += 1;
            self.eat(b'&');
            self.skip_lines();
            keyword = self.keyword();
            // After a pipe `time` is a program, though bash forgets the pipe two newlines later.
            if keyword == Some(Keyword::Time)
                && self.slice(0, self.position).trim_end_matches([' ', '\t']).ends_with('\n')
            {
                self.doubt("`time` after a pipe", self.position);
            }
        }
    }

    fn command(&mut self, keyword: Option<Keyword>) -> Option<Command<'a>> {
        self.count_node();
        match keyword {
            None if self.peek() == b'(' => self.compound(),
            None | Some(Keyword::Time) => self.simple(),
            Some(Keyword::Function) => self.keyword_function(),
            Some(Keyword::Coproc) => self.coprocess(),
            Some(Keyword::Not | Keyword::Closer) => {
                self.fail(ErrorKind::Unexpected);
                None
            }
            Some(_) => self.compound(),
        }
    }
}
