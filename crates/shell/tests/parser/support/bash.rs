//! Real bash as the referee of syntax.

use std::process::{Command, Stdio};

/// Whether `bash -n`, which runs nothing, accepts the text.
pub fn accepts(text: &str) -> bool {
    if text.contains('\0') {
        return false;
    }
    let mut bash = Command::new("bash");
    bash.args(["-n", "-c", "--", text]).env("LC_ALL", "C").stdin(Stdio::null());
    let output = bash.output().expect("bash must be installed");
    // A syntax error inside `[[ ]]` is printed, but leaves the status at zero.
    let is_error = |line: &str| line.starts_with("bash: ") && !line.contains("warning: ");
    output.status.success() && !String::from_utf8_lossy(&output.stderr).lines().any(is_error)
}
