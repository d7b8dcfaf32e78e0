//! Redirections.

use crate::class;
use crate::parser::Parser;
use crate::{Descriptor, ErrorKind, Part, Redirect, RedirectKind, Word};

impl<'a> Parser<'a> {
    /// The redirection at the cursor, if there is one and it is whole.
    #[inline]
    pub fn redirect(&mut self) -> Option<Redirect<'a>> {
        match self.peek() {
            b'<' | b'>' | b'&' | b'{' | b'0'..=b'9' => self.possible_redirect(),
            _ => None,
        }
    }

    fn possible_redirect(&mut self) -> Option<Redirect<'a>> {
        let start = self.position;
        let (descriptor, operator) = self.descriptor().unwrap_or((Descriptor::Default, start));
        if matches!(descriptor, Descriptor::Variable(name) if name.contains('\\')) {
            self.doubt("line continuation in a name", start);
        }
        self.position = operator;
        let kind = self.redirect_operator()?;
        self.count_node();
        if kind == RedirectKind::Heredoc {
            let target = self.heredoc()?;
            return Some(Redirect { span: self.span_from(start), descriptor, kind, target });
        }
        let target = match kind {
            RedirectKind::DuplicateInput | RedirectKind::DuplicateOutput => self.duplicate_target(),
            _ => self.operand(),
        }?;
        // Bash's lexer takes this target for an assignment when another redirection comes before it.
        if self.byte(start) == b'&'
            && kind == RedirectKind::Append
            && self.slice(start, self.position).contains(['=', '['])
        {
            self.doubt("redirection target", target.span.start);
        }
        Some(Redirect { span: self.span_from(start), descriptor, kind, target })
    }

    fn is_operator_at(&self, offset: usize) -> bool {
        matches!(self.byte(offset), b'<' | b'>') && !self.is_process_at(offset)
    }

    /// The number or `{name}` at the cursor, and the offset of the operator that touches it.
    fn descriptor(&self) -> Option<(Descriptor<'a>, usize)> {
        let (descriptor, end) = match self.peek() {
            b'{' => self.descriptor_variable()?,
            b'0'..=b'9' => self.descriptor_number()?,
            _ => return None,
        };
        let operator = self.joined(end);
        self.is_operator_at(operator).then_some((descriptor, operator))
    }

    /// A number too large for a C `int` is an ordinary word.
    fn descriptor_number(&self) -> Option<(Descriptor<'a>, usize)> {
        let (mut number, mut offset) = (0_i32, self.position);
        while let digit @ b'0'..=b'9' = self.byte(offset) {
            number = number.checked_mul(10)?.checked_add(i32::from(digit - b'0'))?;
            offset = self.joined(offset + 1);
        }
        Some((Descriptor::Number(number.unsigned_abs()), offset))
    }

    /// Only a plain subscript is taken here. [`Self::check_braces`] reports the others.
    fn descriptor_variable(&self) -> Option<(Descriptor<'a>, usize)> {
        let start = self.position + 1;
        if !class::starts_name(self.joined_byte(start)) {
            return None;
        }
        let mut end = self.joined(self.joined_name_end(start));
        if self.byte(end) == b'[' {
            let closer = self.scan(end + 1, class::NOT_BARE | class::PUNCTUATION);
            if closer == end + 1 || self.byte(closer) != b']' {
                return None;
            }
            end = closer + 1;
        }
        (self.byte(end) == b'}').then(|| (Descriptor::Variable(self.slice(start, end)), end + 1))
    }

    fn redirect_operator(&mut self) -> Option<RedirectKind> {
        if self.eat_pair(b'&', b'>') {
            return Some(if self.eat(b'>') { RedirectKind::Append } else { RedirectKind::Write });
        }
        if !self.is_operator_at(self.position) {
            return None;
        }
        let first = self.peek();
        self.position += 1;
        let second = self.joined_byte(self.position);
        let kind = match (first, second) {
            (b'<', b'<') => RedirectKind::Heredoc,
            (b'<', b'&') => RedirectKind::DuplicateInput,
            (b'<', b'>') => RedirectKind::ReadWrite,
            (b'<', _) => return Some(RedirectKind::Read),
            (_, b'>') => RedirectKind::Append,
            (_, b'&') => RedirectKind::DuplicateOutput,
            (_, b'|') => RedirectKind::Write,
            _ => return Some(RedirectKind::Write),
        };
        self.eat(second);
        Some(if kind == RedirectKind::Heredoc && self.eat(b'<') { RedirectKind::HereString } else { kind })
    }

    /// After `<&` and `>&` a dash is a token by itself, so `>&-ls` runs `ls`; and `>&2>f` is two redirections.
    fn duplicate_target(&mut self) -> Option<Word<'a>> {
        if self.skip_blanks() == b'-' {
            self.position += 1;
            return Some(Word { span: self.span_from(self.position - 1), parts: vec![Part::Bare("-")] });
        }
        if self.peek().is_ascii_digit() {
            let word = self.word();
            return self.finished(word);
        }
        self.operand()
    }

    /// Where only a word may stand, bash still takes one that touches `<` or `>` for a descriptor.
    pub fn refuse_descriptor(&mut self) {
        if self.descriptor().is_some() {
            self.fail(ErrorKind::Unexpected);
        }
    }
}
