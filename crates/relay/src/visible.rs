//! Makes an agent's text safe to print. `inbox/text.js` does the same for the page.

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// The text as one line, with each character that could move the cursor, reorder text or pass unseen
/// replaced by its name, such as `⟨LF⟩` or `⟨U+202E⟩`. Spaces and tabs stay.
/// To keep line breaks, split on `\n` first.
#[must_use]
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => shown.push_str("⟨LF⟩"),
            '\r' => shown.push_str("⟨CR⟩"),
            _ if is_hidden(character) => shown.push_str(&format!("⟨U+{:04X}⟩", u32::from(character))),
            _ => shown.push(character),
        }
    }
    shown
}

/// The same JSON value, with each hidden character written as an escape.
pub(crate) fn visible_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            // Unescaped, these can only stand between tokens.
            '\n' | '\r' => {}
            _ if is_hidden(character) => {
                shown.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
            _ => shown.push(character),
        }
    }
    shown
}

fn is_hidden(character: char) -> bool {
    match character {
        ' '..='~' | '\t' => false,
        // Letters and marks that Unicode calls default-ignorable, and the blank Braille cell.
        '\u{34F}'
        | '\u{115F}'..='\u{1160}'
        | '\u{17B4}'..='\u{17B5}'
        | '\u{180B}'..='\u{180F}'
        | '\u{2800}'
        | '\u{3164}'
        | '\u{FE00}'..='\u{FE0F}'
        | '\u{FFA0}'
        | '\u{E0100}'..='\u{E01EF}' => true,
        _ => matches!(
            character.general_category_group(),
            GeneralCategoryGroup::Other | GeneralCategoryGroup::Separator
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::visible;

    #[test]
    fn ordinary_text_is_unchanged() {
        let text = "echo 'naïve\t日本語 שלום 🎉' \\n > out";
        assert_eq!(visible(text), text);
    }

    #[test]
    fn hidden_characters_are_named() {
        for (text, shown) in [
            ("a\u{1b}[2Kb", "a⟨U+001B⟩[2Kb"),
            ("a\r\nb", "a⟨CR⟩⟨LF⟩b"),
            ("\0\u{7f}\u{9b}", "⟨U+0000⟩⟨U+007F⟩⟨U+009B⟩"),
            ("\u{202e}\u{2066}\u{61c}", "⟨U+202E⟩⟨U+2066⟩⟨U+061C⟩"),
            ("\u{200b}\u{feff}\u{e0041}", "⟨U+200B⟩⟨U+FEFF⟩⟨U+E0041⟩"),
            ("\u{a0}\u{2028}\u{3164}\u{fe0f}", "⟨U+00A0⟩⟨U+2028⟩⟨U+3164⟩⟨U+FE0F⟩"),
        ] {
            assert_eq!(visible(text), shown);
        }
    }
}
