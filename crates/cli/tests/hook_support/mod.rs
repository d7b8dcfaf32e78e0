//! A throwaway home with a project in it, and the binary run there as a host would run it.
#![allow(dead_code, reason = "each test file uses a part")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};

pub const HOSTS: [&str; 3] = ["claude", "codex", "gemini"];
pub const POLICY: &str = ".pi/agent/perm-rules.json";
pub const LOG: &str = ".pi/agent/gatepost/decisions.jsonl";
pub const GATEPOST: &str = env!("CARGO_BIN_EXE_gatepost");

pub struct Machine {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub variables: Vec<(&'static str, String)>,
    relay: Option<Child>,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let project = home.join("project");
        fs::create_dir_all(&project).unwrap();
        Self { _folder: folder, home, project, variables: Vec::new(), relay: None }
    }

    pub fn write(&self, name: &str, text: impl ToString) -> PathBuf {
        let file = self.home.join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text.to_string()).unwrap();
        file
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap()
    }

    pub fn log(&self) -> Vec<Value> {
        self.read(LOG).lines().filter(|line| !line.is_empty()).map(|line| line.parse().unwrap()).collect()
    }

    pub fn endings(&self) -> Vec<String> {
        let ending = |entry: &Value| format!("{} {}", entry["decision"], entry["ending"]).replace('"', "");
        self.log().iter().map(ending).collect()
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(&self.project).env_clear().env("HOME", &self.home);
        command
            .envs(self.variables.clone())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(GATEPOST, arguments).output().unwrap()
    }

    pub fn start(&self, arguments: &[&str], input: impl ToString) -> Child {
        let mut child = self.command(GATEPOST, arguments).spawn().unwrap();
        // A hook that refuses its input may leave before it has read it all.
        let _ = child.stdin.take().unwrap().write_all(input.to_string().as_bytes());
        child
    }

    pub fn hook(&self, host: &str, input: impl ToString) -> Output {
        self.start(&["hook", host], input).wait_with_output().unwrap()
    }

    pub fn shell(&self, host: &str, command: &str) -> Value {
        let (event, tool) =
            if host == "gemini" { ("BeforeTool", "run_shell_command") } else { ("PreToolUse", "Bash") };
        json!({
            "session_id": "one", "cwd": self.project, "hook_event_name": event,
            "tool_name": tool, "tool_input": { "command": command },
        })
    }

    pub fn start_relay(&mut self) {
        for (role, variable) in [("agent", "GATEPOST_TOKEN"), ("approver", "GATEPOST_APPROVER_TOKEN")] {
            let token = self.run(&["relay", "token", "--role", role, "--name", role]).stdout;
            self.variables.push((variable, text(&token).trim().into()));
        }
        let serve = ["-c", "exec \"$0\" relay serve --listen 127.0.0.1:0 2>&1", GATEPOST];
        let relay = self.relay.insert(self.command("/bin/sh", &serve).spawn().unwrap());
        let mut lines = BufReader::new(relay.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = |line: String| {
            Some(line.split_once("127.0.0.1:")?.1.chars().take_while(char::is_ascii_digit).collect())
        };
        let port: String = lines.find_map(port).unwrap();
        self.variables.push(("GATEPOST_URL", format!("http://127.0.0.1:{port}")));
    }

    pub fn stop_relay(&mut self) {
        if let Some(mut relay) = self.relay.take() {
            relay.kill().unwrap();
            relay.wait().unwrap();
        }
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.stop_relay();
    }
}

pub fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

pub fn with(mut object: Value, key: &str, value: impl serde::Serialize) -> Value {
    object[key] = json!(value);
    object
}

#[track_caller]
pub fn assert_passed(output: &Output) {
    assert_eq!((output.status.code(), text(&output.stdout), text(&output.stderr)), (Some(0), "", ""));
}

/// The one answer that every host takes for a block.
#[track_caller]
pub fn assert_blocked(output: &Output, cause: &str) {
    let said = text(&output.stderr);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(2), ""), "{said}");
    assert!(said.contains(cause) && said.parse::<Value>().is_err(), "{said}");
}
