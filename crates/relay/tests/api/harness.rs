//! Starting relays and calling them.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use gatepost_relay::Client;
use serde_json::{Value, json};

use crate::database::Database;

pub const LONG: Duration = Duration::from_secs(55);

/// Runs in the database's own temp folder, with none of the user's settings.
pub fn gatepost(database: &Database, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relay-fixture"));
    command.env_clear().current_dir(database.folder.path()).args(arguments);
    command
}

pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn fails(command: &mut Command, cause: &str) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && message.contains(cause), "expected {cause:?}, got {message:?}");
    message
}

pub fn admin(database: &Database, arguments: &[&str]) -> Command {
    let mut command = gatepost(database, &["relay"]);
    command.args(arguments).args(["--database", &database.name]);
    command
}

pub fn token(database: &Database, role: &str, name: &str) -> String {
    succeeds(&mut admin(database, &["token", "--role", role, "--name", name])).trim_end().to_owned()
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + 2 * LONG;
    while !holds() {
        assert!(Instant::now() < deadline, "timed out until {what}");
        thread::sleep(Duration::from_millis(25));
    }
}

pub fn request(id: &str) -> Value {
    json!({
        "id": id, "runId": "run-1", "tool": "bash", "input": { "command": "git push" }, "cwd": "/srv/app",
        "reason": "Publishes commits.",
        "parts": [{ "text": "git push", "start": 0, "end": 8, "decision": "ask", "why": "publishes", "effects": ["uses the network"] }],
        "requestedAt": 1000, "deadline": 901_000,
    })
}

pub fn request_with(id: &str, key: &str, value: Value) -> Value {
    let mut request = request(id);
    request[key] = value;
    request
}

/// A child that is killed with SIGKILL when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Relay {
    pub process: Process,
    pub url: String,
    pub greeting: String,
}

impl Relay {
    pub fn start(database: &Database, flags: &[&str]) -> Self {
        Self::spawn(admin(database, &["serve", "--listen", "127.0.0.1:0"]).args(flags))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut output = BufReader::new(process.0.stdout.as_mut().unwrap());
        let mut greeting = String::new();
        while !greeting.contains("--link") {
            assert_ne!(output.read_line(&mut greeting).unwrap(), 0, "the relay did not start");
        }
        let url = greeting.lines().next().unwrap().strip_prefix("Listening on ").unwrap().to_owned();
        Self { process, url, greeting }
    }

    /// A relay with an agent named `ci` and an approver named `phone`.
    pub fn with_users(database: &Database, flags: &[&str]) -> (Self, User, User) {
        let (agent, approver) = (token(database, "agent", "ci"), token(database, "approver", "phone"));
        let relay = Self::start(database, flags);
        let (agent, approver) = (relay.user(&agent), relay.user(&approver));
        (relay, agent, approver)
    }

    pub fn user(&self, token: &str) -> User {
        User { url: self.url.clone(), token: token.to_owned() }
    }
}

#[derive(Clone)]
pub struct User {
    pub url: String,
    pub token: String,
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub body: Value,
}

impl Reply {
    /// The HTTP status, and the error's code or the request's state.
    pub fn gist(&self) -> (u16, &str) {
        (self.status, self.body["code"].as_str().or(self.body["state"].as_str()).unwrap_or(""))
    }

    pub fn ids(&self) -> Vec<&str> {
        self.body["requests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|status| status["id"].as_str().unwrap())
            .collect()
    }
}

impl User {
    /// Every reply in the suite is checked against `openapi.json` here.
    pub fn call(&self, method: &str, path: &str, body: &str) -> Reply {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}/v1/{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token));
        let mut response = config.build().new_agent().run(request.body(body).unwrap()).unwrap();
        let bytes = response.body_mut().with_config().read_to_vec().unwrap();
        let reply =
            Reply { status: response.status().as_u16(), body: serde_json::from_slice(&bytes).unwrap() };
        crate::openapi::check_reply(method, path, &reply);
        reply
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, "")
    }

    pub fn submit(&self, request: &Value) -> Reply {
        self.call("POST", "requests", &request.to_string())
    }

    pub fn ask(&self, id: &str) {
        assert_eq!(self.submit(&request(id)).gist(), (201, "pending"));
    }

    pub fn status(&self, id: &str) -> Reply {
        self.get(&format!("requests/{id}/answer"))
    }

    pub fn decide(&self, id: &str, choice: &str) -> Reply {
        self.call("POST", &format!("requests/{id}/answer"), &json!({ "choice": choice }).to_string())
    }

    pub fn cancel(&self, id: &str) -> Reply {
        self.call("POST", &format!("requests/{id}/cancel"), "")
    }

    /// Starts a long poll, and fails it if it ends only because its wait ran out.
    pub fn hold(&self, path: &str) -> JoinHandle<Reply> {
        let separator = if path.contains('?') { '&' } else { '?' };
        let (user, path) = (self.clone(), format!("{path}{separator}waitMs={}", LONG.as_millis()));
        let held = thread::spawn(move || {
            let started = Instant::now();
            let reply = user.get(&path);
            assert!(started.elapsed() < LONG, "nothing woke the poll");
            reply
        });
        // Usually enough for the poll to be waiting. The result is the same if it is not.
        thread::sleep(Duration::from_millis(300));
        held
    }

    pub fn client(&self) -> Client {
        Client::new(&self.url, &self.token).unwrap()
    }
}
