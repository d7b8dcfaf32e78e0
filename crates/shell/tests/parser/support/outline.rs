//! Walks a tree: spells its shape, checks its spans and lists its simple commands.
//!
//! In a shape, `<..>` is a simple command, `'..'` quoted text, and a `"` marks a quoted expansion.

use gatepost_shell::*;

pub struct Outline<'a> {
    text: &'a str,
    /// The words of each simple command; `None` for a word that is not literal.
    pub commands: Vec<Vec<Option<String>>>,
    /// Whether some backquoted text did not parse.
    pub has_unread_text: bool,
}

fn literal(word: &Word) -> Option<String> {
    let literal = |part: &Part| match part {
        Part::Bare(text) if !text.contains(['*', '?', '[', '{', '~']) => Some(text.to_string()),
        Part::Quoted(text) => Some(text.to_string()),
        _ => None,
    };
    word.parts.iter().map(literal).collect()
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        Outline { text, commands: Vec::new(), has_unread_text: false }
    }

    fn check(&self, span: Span) {
        assert!(self.text.get(span.start..span.end).is_some(), "bad {span:?} in {:?}", self.text);
    }

    pub fn list(&mut self, list: &List) -> String {
        let mut shape = String::new();
        for pipeline in list {
            shape += match pipeline.follows {
                Follows::Always if shape.is_empty() => "",
                Follows::Always => "; ",
                Follows::And => " && ",
                Follows::Or => " || ",
            };
            shape += if pipeline.negated { "!" } else { "" };
            shape += &pipeline
                .commands
                .iter()
                .map(|command| self.command(command))
                .collect::<Vec<_>>()
                .join(" | ");
            shape += if pipeline.background { "&" } else { "" };
        }
        shape
    }

    fn command(&mut self, command: &Command) -> String {
        self.check(command.span);
        let mut shape = self.kind(&command.kind);
        for redirect in &command.redirects {
            self.check(redirect.span);
            let descriptor = match redirect.descriptor {
                Descriptor::Default => String::new(),
                Descriptor::Number(number) => format!("{number}:"),
                Descriptor::Variable(name) => format!("{name}:"),
            };
            shape += &format!(" {descriptor}{:?}({})", redirect.kind, self.word(&redirect.target));
        }
        shape
    }

    fn kind(&mut self, kind: &CommandKind) -> String {
        match kind {
            CommandKind::Simple { assignments, words } => {
                self.commands.push(words.iter().map(literal).collect());
                let mut items: Vec<_> =
                    assignments.iter().map(|assignment| self.assignment(assignment)).collect();
                items.extend(words.iter().map(|word| self.word(word)));
                format!("<{}>", items.join(" "))
            }
            CommandKind::Subshell(body) => format!("subshell({})", self.list(body)),
            CommandKind::Group(body) => format!("group({})", self.list(body)),
            CommandKind::If { branches, otherwise } => {
                let branch = |(condition, body): &(List, List)| {
                    format!("if({}, {}) ", self.list(condition), self.list(body))
                };
                branches.iter().map(branch).collect::<String>() + &format!("else({})", self.list(otherwise))
            }
            CommandKind::While { until, condition, body } => {
                format!(
                    "{}({}, {})",
                    if *until { "until" } else { "while" },
                    self.list(condition),
                    self.list(body)
                )
            }
            CommandKind::For { select, name, words, body } => {
                let words =
                    words.as_ref().map_or(String::new(), |words| format!(" in {}", self.words(words)));
                format!("{}({name}{words}, {})", if *select { "select" } else { "for" }, self.list(body))
            }
            CommandKind::ArithmeticFor { header, body } => {
                format!("for({}, {})", self.word(header), self.list(body))
            }
            CommandKind::Case { subject, arms } => {
                let mut shape = format!("case({}", self.word(subject));
                for arm in arms {
                    let end = if arm.falls_through { " on" } else { "" };
                    shape += &format!(", {}: {}{end}", self.words(&arm.patterns), self.list(&arm.body));
                }
                shape + ")"
            }
            CommandKind::Arithmetic(expression) => format!("arithmetic({})", self.word(expression)),
            CommandKind::Conditional(tests) => {
                let test = |test: &Test| format!("test{}({})", test.operator, self.words(&test.operands));
                tests.iter().map(test).collect::<Vec<_>>().join(" ")
            }
            CommandKind::Function { name, body } => format!("function({name}, {})", self.command(body)),
            CommandKind::Coprocess { name, body } => {
                format!("coproc({}, {})", name.unwrap_or("-"), self.command(body))
            }
        }
    }

    fn assignment(&mut self, assignment: &Assignment) -> String {
        self.check(assignment.span);
        let operator = if assignment.append { "+:=" } else { ":=" };
        format!(
            "{}{}{operator}{}",
            assignment.name,
            self.index(&assignment.index),
            self.word(&assignment.value)
        )
    }

    fn index(&mut self, index: &Option<Word>) -> String {
        index.as_ref().map_or(String::new(), |index| format!("[{}]", self.word(index)))
    }

    fn words(&mut self, words: &[Word]) -> String {
        words.iter().map(|word| self.word(word)).collect::<Vec<_>>().join(" ")
    }

    pub fn word(&mut self, word: &Word) -> String {
        self.check(word.span);
        word.parts.iter().map(|part| self.part(part)).collect::<Vec<_>>().join("+")
    }

    fn part(&mut self, part: &Part) -> String {
        match part {
            Part::Bare(text) => text.to_string(),
            Part::Quoted(text) => format!("'{text}'"),
            Part::Array(elements) => {
                let element = |element: &Element| self.index(&element.index) + &self.word(&element.value);
                format!("array({})", elements.iter().map(element).collect::<Vec<_>>().join(" "))
            }
            Part::Expansion { span, quoted, expansion } => {
                self.check(*span);
                format!("{}{}", if *quoted { "\"" } else { "" }, self.expansion(expansion))
            }
        }
    }

    fn expansion(&mut self, expansion: &Expansion) -> String {
        match expansion {
            Expansion::Parameter(parameter) => self.parameter(parameter),
            Expansion::Command(list) => format!("run({})", self.list(list)),
            Expansion::ProcessInput(list) => format!("from({})", self.list(list)),
            Expansion::ProcessOutput(list) => format!("to({})", self.list(list)),
            Expansion::Arithmetic(expression) => format!("sum({})", self.word(expression)),
            Expansion::Backquoted(text) => {
                let (parsed, mut inner) = (parse(text), Outline::new(text));
                inner.list(&parsed.list);
                self.commands.extend(inner.commands);
                self.has_unread_text |= inner.has_unread_text || parsed.error.is_some();
                format!("`{text}`")
            }
        }
    }

    fn parameter(&mut self, parameter: &Parameter) -> String {
        let prefix = [(parameter.length, "length "), (parameter.indirect, "indirect ")]
            .into_iter()
            .find(|flag| flag.0);
        let index = self.index(&parameter.index);
        let operation = match &parameter.operation {
            None => String::new(),
            Some(Operation::Default(word)) => format!(" default {}", self.word(word)),
            Some(Operation::Assign(word)) => format!(" assign {}", self.word(word)),
            Some(Operation::Require(word)) => format!(" require {}", self.word(word)),
            Some(Operation::Alternative(word)) => format!(" alternative {}", self.word(word)),
            Some(Operation::Trim { suffix, longest, pattern }) => {
                let sign = if *suffix { "%" } else { "#" };
                format!(" trim{} {}", sign.repeat(1 + usize::from(*longest)), self.word(pattern))
            }
            Some(Operation::Rewrite(words)) => format!(" rewrite {}", self.words(words)),
            Some(Operation::Slice(words)) => format!(" slice {}", self.words(words)),
            Some(Operation::Transform(letter)) => format!(" transform {letter}"),
            Some(Operation::Names) => " names".to_string(),
        };
        format!("${{{}{}{index}{operation}}}", prefix.map_or("", |flag| flag.1), parameter.name)
    }
}
