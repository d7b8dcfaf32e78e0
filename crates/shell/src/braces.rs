//! Words whose braces make syntax. Bash expands braces first, on raw text, and reads the result afresh.

use crate::class;
use crate::parser::Parser;
use crate::{Part, Word};

/// `{Z..a}` passes through the backslash and the backquote, which then act on the rest of the word.
fn has_sequence_across_cases(text: &str) -> bool {
    text.as_bytes().windows(5).any(|window| {
        matches!(
            window,
            [b'{', b'A'..=b'Z', b'.', b'.', b'a'..=b'z'] | [b'{', b'a'..=b'z', b'.', b'.', b'A'..=b'Z']
        )
    })
}

/// `{$,}HOME` becomes `$HOME`.
fn has_loose_dollar(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, [b'$', b',' | b'}']))
}

/// The last of `joints` that a character of a name follows.
fn last_joint_before_name(text: &str, joints: &[u8]) -> Option<usize> {
    let mut pairs = text.as_bytes().windows(2);
    pairs.rposition(
        |pair| matches!(pair, [joint, next] if joints.contains(joint) && class::continues_name(*next)),
    )
}

impl<'a> Parser<'a> {
    /// Checks a word that has an unquoted opening brace.
    pub fn check_braces(&mut self, word: &Word<'a>) {
        let raw = self.slice(word.span.start, word.span.end);
        let touches_operator = matches!(self.joined_byte(self.position), b'<' | b'>');
        if touches_operator && raw.starts_with('{') && raw.contains('[') {
            self.doubt("subscript in a descriptor", word.span.start);
        }
        let expands = raw.contains(',') || raw.contains("..");
        if raw.contains("\\\n") || (expands && self.braces_make_syntax(word)) {
            self.doubt("brace expansion", word.span.start);
        }
    }

    fn braces_make_syntax(&self, word: &Word<'a>) -> bool {
        // A name can only grow at a joint after it, so the last joint of each kind decides.
        let raw = self.slice(word.span.start, word.span.end);
        let last_joint =
            |joints: &[u8]| last_joint_before_name(raw, joints).map(|index| word.span.start + index);
        let (last_of_any, last_closer) = (last_joint(b"{,}"), last_joint(b"}"));
        word.parts.iter().any(|part| match part {
            Part::Bare(text) => has_sequence_across_cases(text) || has_loose_dollar(text),
            // `$a{b,c}` becomes `$ab $ac`, and `{$a,$b}c` becomes `$ac $bc`.
            Part::Expansion { span, quoted: false, .. } if class::starts_name(self.byte(span.start + 1)) => {
                match self.byte(span.end) {
                    b'{' => last_of_any >= Some(span.end),
                    b',' | b'}' => last_closer >= Some(span.end),
                    _ => false,
                }
            }
            _ => false,
        })
    }
}
