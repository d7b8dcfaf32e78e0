//! What the commands share in talking to a person.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use gatepost_core::Decision;
use gatepost_relay::visible;
use serde::Serialize;

/// What a shell reports for a program ended by SIGPIPE. Never 0, which would read as "allowed" or "passed".
pub const CLOSED_PIPE: u8 = 141;
const MAX_SHOWN_CHARACTERS: usize = 200;

static COLOUR: LazyLock<bool> = LazyLock::new(|| {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
});

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

pub fn exit_code(decision: Decision) -> ExitCode {
    ExitCode::from(match decision {
        Decision::Allow => 0,
        Decision::Deny => 1,
        Decision::Ask => 3,
    })
}

pub fn painted(decision: Decision, text: &str) -> String {
    let colour = match decision {
        Decision::Allow => 32,
        Decision::Ask => 33,
        Decision::Deny => 31,
    };
    if *COLOUR { format!("\x1b[{colour}m{text}\x1b[0m") } else { text.to_owned() }
}

/// The decision's name, padded to make a column.
pub fn label(decision: Decision) -> String {
    painted(decision, &format!("{:5}", decision.name()))
}

pub fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "gatepost: warning: {}", visible(message));
}

/// "1 call", "2 calls".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARACTERS) {
        Some((end, _)) => [&text[..end], "…"].concat(),
        None => text.to_owned(),
    }
}

/// The same JSON value, with an escape for each character that a terminal would hide or obey.
pub fn visible_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for character in json.chars() {
        let is_plain = (' '..='~').contains(&character)
            || visible(character.encode_utf8(&mut [0; 4])).starts_with(character);
        match character {
            // Unescaped, these can only stand between tokens.
            '\t' | '\n' | '\r' => {}
            _ if is_plain => shown.push(character),
            _ => {
                shown.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")))
            }
        }
    }
    shown
}

pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(out, "{}", visible_json(&serde_json::to_string(value)?))?)
}
