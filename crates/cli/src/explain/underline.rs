//! Shell text with some of its byte ranges underlined.

use std::ops::Range;

use gatepost_core::Decision;
use gatepost_relay::visible;
use unicode_width::UnicodeWidthStr;

use crate::output::painted;

/// With the gutter this fits 80 columns. A row that the terminal wrapped would part from its underline.
const ROW_COLUMNS: usize = 72;
/// Combining marks take no column, however many there are.
const MAX_ROW_BYTES: usize = 1024;
/// How many rows are shown on each side of one with a fault.
const CONTEXT_ROWS: usize = 3;

#[derive(Default)]
struct Row {
    /// None where a long line goes on.
    number: Option<usize>,
    text: String,
    /// One byte for each column of the text.
    marks: String,
}

fn rows(text: &str, faults: &[Range<usize>]) -> Vec<Row> {
    let (mut rows, mut offset) = (Vec::new(), 0);
    for (index, line) in text.split_terminator('\n').enumerate() {
        let mut row = Row { number: Some(index + 1), ..Row::default() };
        for (at, character) in line.char_indices() {
            let shown = if character == '\t' { "    ".to_owned() } else { visible(&character.to_string()) };
            if row.marks.len() + shown.width() > ROW_COLUMNS || row.text.len() > MAX_ROW_BYTES {
                rows.push(std::mem::take(&mut row));
            }
            row.text.push_str(&shown);
            let mark = if faults.iter().any(|fault| fault.contains(&(offset + at))) { "^" } else { " " };
            // A character can change the width of the one before it, so the whole row is measured.
            row.marks.push_str(&mark.repeat(row.text.width().saturating_sub(row.marks.len())));
        }
        rows.push(row);
        offset += line.len() + 1;
    }
    rows
}

pub fn render(text: &str, faults: &[Range<usize>], decision: Decision) -> String {
    let rows = rows(text, faults);
    let digits = text.lines().count().to_string().len();
    let (mut shown, mut is_skipping) = (String::new(), false);
    for (index, row) in rows.iter().enumerate() {
        let mut nearby = rows.iter().take(index + CONTEXT_ROWS + 1).skip(index.saturating_sub(CONTEXT_ROWS));
        let was_skipping = std::mem::replace(&mut is_skipping, !nearby.any(|row| row.marks.contains('^')));
        if is_skipping {
            shown.push_str(if was_skipping { "" } else { "…\n" });
            continue;
        }
        let number = row.number.map(|number| number.to_string()).unwrap_or_default();
        shown.push_str(&format!("{number:>digits$} | {}\n", row.text));
        if row.marks.contains('^') {
            shown.push_str(&format!("{:digits$} | {}\n", "", painted(decision, row.marks.trim_end())));
        }
    }
    shown
}
