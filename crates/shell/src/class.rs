//! What each byte can mean, as bits in one table. NUL stands for the end of the text.

/// Ends an unquoted word.
pub const META: u8 = 1;
/// Keeps its meaning inside double quotes and heredocs.
pub const EXPANDS: u8 = 1 << 1;
pub const DOUBLE_QUOTE: u8 = 1 << 2;
pub const SINGLE_QUOTE: u8 = 1 << 3;
/// May end or nest an operand, a subscript or an arithmetic expression.
pub const PUNCTUATION: u8 = 1 << 4;
pub const NEWLINE: u8 = 1 << 5;
pub const OPEN_BRACE: u8 = 1 << 6;
/// Cannot be part of a variable's name.
pub const NOT_NAME: u8 = 1 << 7;

/// Ends a run of unquoted text.
pub const NOT_BARE: u8 = META | EXPANDS | DOUBLE_QUOTE | SINGLE_QUOTE;

#[expect(clippy::indexing_slicing, reason = "evaluated at compile time")]
static CLASSES: [u8; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < table.len() {
        let byte = index as u8;
        table[index] = match byte {
            0 => u8::MAX,
            b' ' | b'\t' | b'&' | b'|' => META,
            b'\n' => META | NEWLINE,
            b';' | b'(' | b')' | b'<' | b'>' => META | PUNCTUATION,
            b'$' | b'`' | b'\\' => EXPANDS,
            b'"' => DOUBLE_QUOTE,
            b'\'' => SINGLE_QUOTE,
            b'[' | b']' | b'}' | b'/' | b':' => PUNCTUATION,
            b'{' => OPEN_BRACE,
            _ => 0,
        };
        if !byte.is_ascii_alphanumeric() && byte != b'_' {
            table[index] |= NOT_NAME;
        }
        index += 1;
    }
    table
};

#[inline]
pub fn is(byte: u8, classes: u8) -> bool {
    CLASSES.get(usize::from(byte)).is_some_and(|class| class & classes != 0)
}

pub fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

pub fn continues_name(byte: u8) -> bool {
    !is(byte, NOT_NAME)
}

/// NUL ends a C string, and bash marks its own quoting with the other two.
pub fn is_control(byte: u8) -> bool {
    matches!(byte, 0 | 1 | 0x7f)
}

/// The offset of the first [control](is_control) byte, looked for eight bytes at a time.
pub fn find_control(text: &str) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    let has_zero = |bytes: u64| bytes.wrapping_sub(ONES) & !bytes & (ONES << 7) != 0;
    let (chunks, _) = text.as_bytes().as_chunks::<8>();
    let clean = chunks
        .iter()
        .map(|chunk| u64::from_ne_bytes(*chunk))
        .take_while(|&bytes| !(has_zero(bytes & !ONES) | has_zero(bytes ^ (ONES * 0x7f))))
        .count();
    let rest = text.as_bytes().get(clean * 8..)?;
    rest.iter().position(|&byte| is_control(byte)).map(|offset| clean * 8 + offset)
}
