//! A throwaway home folder with a project in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_gatepost");
pub const POLICY: &str = ".pi/agent/perm-rules.json";
pub const LOG: &str = ".pi/agent/gatepost/decisions.jsonl";

pub struct Home {
    _folder: TempDir,
    pub path: PathBuf,
    pub project: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// One member of each line.
    pub fn column(&self, name: &str) -> Value {
        self.lines().iter().map(|line| line[name].clone()).collect()
    }
}

pub fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn finish(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap(), out, err }
}

impl Home {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().canonicalize().unwrap();
        fs::create_dir(path.join("project")).unwrap();
        Self { _folder: folder, project: path.join("project"), path }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let file = self.path.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.args(args).env_clear().env("HOME", &self.path).env("PATH", path).current_dir(&self.project);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.feed(args, "")
    }

    pub fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Run {
        finish(&mut self.command(BINARY, args), input.as_ref())
    }

    /// A log record of a shell command. The policy asked, unless it gave the ending itself.
    pub fn record(&self, command: &str, decision: &str, ending: &str) -> Value {
        let verdict = if ending == "policy" { decision } else { "ask" };
        json!({
            "v": 1, "time": "2026-01-02T03:04:05.678Z", "agent": "pi", "runId": "run-1", "callId": "call-1",
            "tool": "bash", "input": { "command": command }, "cwd": self.project, "root": self.project,
            "level": "medium", "verdict": { "decision": verdict, "reason": "", "step": "built-in" },
            "decision": decision, "ending": ending,
        })
    }
}

/// `record` with some members replaced.
pub fn with(mut record: Value, members: Value) -> Value {
    record.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    record
}
