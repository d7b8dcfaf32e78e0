//! What the scripts given to sed, awk and jq can do beyond turning input into output.
//!
//! In a script, U+FFFF stands for a value that the gate does not know, and U+FFFE for unknown digits.

pub mod awk;
pub mod jq;
pub mod sed;
#[cfg(test)]
mod summary;

#[derive(Default)]
pub struct ScriptEffects {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    /// Literal shell text.
    pub runs: Vec<String>,
    /// May run a command, or open a connection, that the script does not spell out.
    pub runs_unknown: bool,
    /// May read or write a file that the script does not spell out.
    pub unknown_file: bool,
    /// May print the environment or a variable.
    pub environment: bool,
    /// Was not understood. The other fields hold what was found before that.
    pub unreadable: bool,
}
