//! What the commands share in talking to a person.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::LazyLock;

use gatepost_core::Decision;
use gatepost_relay::visible;
use serde::Serialize;

/// What a shell reports for a program ended by SIGPIPE. Never 0, which would read as "allowed" or "passed".
pub const CLOSED_PIPE: u8 = 141;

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

pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string(value)?)?)
}
