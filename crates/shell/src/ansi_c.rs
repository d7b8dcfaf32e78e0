//! `$'...'`

use std::borrow::Cow;

use crate::ErrorKind;
use crate::class;
use crate::parser::Parser;
use crate::word::{Context, Parts};

impl<'a> Parser<'a> {
    /// Reads from the opening quote.
    pub fn ansi_c_quoted(&mut self, parts: &mut Parts<'a>, context: Context) {
        let start = self.position;
        let Some(end) = self.find_unescaped(start + 1, b'\'') else {
            return self.fail(ErrorKind::Unclosed("single quote"));
        };
        let raw = self.slice(start + 1, end);
        self.position = end + 1;
        let decoded = decode(raw).map(String::from_utf8);
        let Some(Ok(text)) = decoded else { return self.doubt("escape", start) };
        // Inside an expansion bash may splice the decoded text in unquoted, or not decode it at all.
        let is_syntax = |text: &str| text.contains(['$', '`', '"', '\'', '{', '}', '(', ')', '[', ']']);
        if (context != Context::Unquoted && (is_syntax(raw) || is_syntax(&text) || text.contains('\\')))
            || class::find_control(&text).is_some()
        {
            self.doubt("escape", start);
        }
        self.push_quoted(parts, Cow::Owned(text));
    }

    /// The first `wanted` from `offset` that no backslash escapes.
    pub fn find_unescaped(&self, mut offset: usize, wanted: u8) -> Option<usize> {
        loop {
            match self.byte(offset) {
                0 => return None,
                b'\\' => offset += 2,
                byte if byte == wanted => return Some(offset),
                _ => offset += 1,
            }
        }
    }
}

/// The bytes up to the first NUL, or nothing if an escape has no one meaning.
fn decode(raw: &str) -> Option<Vec<u8>> {
    let mut decoded = Vec::with_capacity(raw.len());
    let mut rest = raw.as_bytes();
    while let Some(&byte) = rest.split_off_first() {
        if byte != b'\\' {
            decoded.push(byte);
            continue;
        }
        let byte = match rest {
            [b'0'..=b'7', ..] => take_number(&mut rest, 8, 3) as u8,
            [b'x', b'{', ..] | [b'c', b'\\' | 0x80.., ..] => return None,
            [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                rest.split_off_first();
                take_number(&mut rest, 16, 2) as u8
            }
            [letter @ (b'u' | b'U'), digit, ..] if digit.is_ascii_hexdigit() => {
                let digits = if *letter == b'u' { 4 } else { 8 };
                rest.split_off_first();
                let character = char::from_u32(take_number(&mut rest, 16, digits))?;
                if character == '\0' {
                    break;
                }
                decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                continue;
            }
            [b'c', letter, after @ ..] => {
                rest = after;
                if *letter == b'?' { 0x7f } else { letter & 0x1f }
            }
            _ => match rest.first().and_then(|&letter| named_escape(letter)) {
                Some(byte) => {
                    rest.split_off_first();
                    byte
                }
                None => b'\\',
            },
        };
        if byte == 0 {
            break;
        }
        decoded.push(byte);
    }
    Some(decoded)
}

fn named_escape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' | b'E' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        b'\\' | b'\'' | b'"' | b'?' => letter,
        _ => return None,
    })
}

fn take_number(rest: &mut &[u8], radix: u32, most_digits: usize) -> u32 {
    let mut number = 0;
    for _ in 0..most_digits {
        let Some(digit) = rest.first().and_then(|&byte| char::from(byte).to_digit(radix)) else { break };
        number = number * radix + digit;
        rest.split_off_first();
    }
    number
}
