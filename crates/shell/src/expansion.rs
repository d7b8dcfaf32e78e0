//! What a dollar starts, and the substitutions that run commands.

use std::borrow::Cow;

use crate::class;
use crate::parser::{Parser, Scope};
use crate::word::{Context, Parts};
use crate::{CommandKind, ErrorKind, Expansion, List, Part};

impl<'a> Parser<'a> {
    /// A dollar outside quotation marks, where it may start `$'..'` or `$".."`.
    pub fn dollar(&mut self, parts: &mut Parts<'a>, context: Context) {
        let next = self.joined(self.position + 1);
        match self.byte(next) {
            b'\'' => {
                self.position = next;
                self.ansi_c_quoted(parts, context);
            }
            b'"' if context != Context::Live => {
                self.position = next;
                self.double_quoted(parts, context);
            }
            _ => self.quoted_dollar(parts, context),
        }
    }

    /// A dollar that starts an expansion or stands for itself.
    pub fn quoted_dollar(&mut self, parts: &mut Parts<'a>, context: Context) {
        let start = self.position;
        let next = self.joined(start + 1);
        let expansion = match self.byte(next) {
            opener @ (b'(' | b'[' | b'{') => {
                self.position = next + 1;
                self.nested(|parser| parser.bracketed(opener, start, context))
            }
            byte if class::continues_name(byte) || crate::parameter::is_special(byte) => {
                self.position = next;
                Expansion::Parameter(self.unbraced_parameter(context))
            }
            _ => return self.take_text(parts, start + 1, context),
        };
        self.push_expansion(parts, start, context, expansion);
    }

    fn bracketed(&mut self, opener: u8, start: usize, context: Context) -> Expansion<'a> {
        match opener {
            b'{' => Expansion::Parameter(self.braced_parameter(start, context)),
            b'[' => Expansion::Arithmetic(self.square_brackets(start)),
            _ => match self.double_parentheses(start) {
                Some(expression) => Expansion::Arithmetic(expression),
                None => Expansion::Command(self.substitution(start)),
            },
        }
    }

    fn push_expansion(
        &mut self,
        parts: &mut Parts<'a>,
        start: usize,
        context: Context,
        expansion: Expansion<'a>,
    ) {
        let (span, quoted) = (self.span_from(start), context.is_quoted());
        self.push(parts, Part::Expansion { span, quoted, expansion: Box::new(expansion) });
    }

    /// `<(list)` or `>(list)`
    pub fn process(&mut self, parts: &mut Parts<'a>) {
        let start = self.position;
        let direction = if self.peek() == b'<' { Expansion::ProcessInput } else { Expansion::ProcessOutput };
        self.position = self.joined(start + 1) + 1;
        let list = self.nested(|parser| parser.substitution(start));
        self.push_expansion(parts, start, Context::Unquoted, direction(list));
    }

    /// The commands after an opening parenthesis, and the closing one.
    fn substitution(&mut self, start: usize) -> List<'a> {
        let inside = self.position;
        // If a second parenthesis follows, bash finds the end by counting them and parses only later.
        let counted_end = (self.joined_byte(inside) == b'(').then(|| self.matching(inside, *b"()"));
        let outer = std::mem::replace(&mut self.scope, Scope { is_substitution: true, ..Scope::default() });
        self.skip_lines();
        let is_timed = self.at_word("time");
        let list = self.list();
        let end = self.position;
        self.close(b')', "substitution", start);
        let inner = std::mem::replace(&mut self.scope, outer);

        let mut commands = list.iter().flat_map(|pipeline| &pipeline.commands);
        if counted_end.is_some_and(|counted| counted != Some(end) || self.hides_brackets(inside, end)) {
            self.doubt("double parenthesis", start);
        } else if inner.has_heredoc {
            // Inside a compound, bash prints a heredoc's body back in the wrong place.
            if !inner.pending.is_empty()
                || commands.any(|command| !matches!(command.kind, CommandKind::Simple { .. }))
            {
                self.doubt("heredoc in a substitution", start);
            }
        }
        // Bash's first reading takes a leading `time` for a program, and its second for the keyword.
        if is_timed && !starts_with_plain_command(&list) {
            self.doubt("`time` in a substitution", start);
        }
        list
    }

    pub fn backquoted(&mut self, parts: &mut Parts<'a>, context: Context) {
        let start = self.position;
        let Some(end) = self.find_unescaped(start + 1, b'`') else {
            return self.fail(ErrorKind::Unclosed("backquote"));
        };
        let raw = self.slice(start + 1, end);
        if matches!(context, Context::Live | Context::Pattern) && raw.contains("\\\"") {
            self.doubt("escape in backquotes", start);
        }
        self.position = end + 1;
        self.push_expansion(parts, start, context, Expansion::Backquoted(unescape(raw, context)));
    }
}

fn starts_with_plain_command(list: &List<'_>) -> bool {
    let first = list.first().and_then(|pipeline| pipeline.commands.first());
    first.is_some_and(
        |command| matches!(&command.kind, CommandKind::Simple { assignments, .. } if assignments.is_empty()),
    )
}

fn unescape(raw: &str, context: Context) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return Cow::Borrowed(raw);
    }
    let mut text = String::with_capacity(raw.len());
    let mut characters = raw.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('\n') => {}
            Some(escaped @ ('$' | '`' | '\\')) => text.push(escaped),
            Some('"') if context == Context::DoubleQuoted => text.push('"'),
            other => {
                text.push('\\');
                text.extend(other);
            }
        }
    }
    Cow::Owned(text)
}
