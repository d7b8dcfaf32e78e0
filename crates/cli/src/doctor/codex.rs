//! Asks Codex which hooks it would run: its trust rests on a hash that only it can compute.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::items;
use crate::hook::Host;
use crate::install::HookCommand;

const PATIENCE: Duration = Duration::from_secs(60);

/// Why Codex would skip one of our hooks, if it would.
pub fn skipped_hook(root: &Path) -> Result<Option<String>> {
    let listing = list_hooks(root).context("cannot ask `codex` whether it trusts the hook")?;
    let ours: Vec<_> =
        items(&listing["hooks"]).filter(|hook| HookCommand::of(hook, Host::Codex).is_some()).collect();
    let fault = |(event, _): &(&str, _)| {
        let is_for_event =
            |hook: &&&Value| hook["eventName"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(event));
        match ours.iter().find(is_for_event) {
            None => Some(format!("Codex does not load the {event} hook; are hooks off in its config.toml?")),
            Some(hook) if hook["enabled"] != true => {
                Some(format!("the {event} hook is turned off in Codex's /hooks"))
            }
            Some(hook) if hook["trustStatus"] == "trusted" || hook["trustStatus"] == "managed" => None,
            Some(_) => Some(format!("Codex skips the {event} hook until you trust it in /hooks")),
        }
    };
    Ok(Host::Codex.events().iter().find_map(fault))
}

fn list_hooks(root: &Path) -> Result<Value> {
    let client = json!({ "name": "gatepost", "version": env!("CARGO_PKG_VERSION") });
    let messages = [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } }),
        json!({ "method": "initialized" }),
        json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [root.to_string_lossy()] } }),
    ];
    let mut command = Command::new("codex");
    let mut server = command
        .arg("app-server")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("it has no pipes")?;
    let (send, replies) = mpsc::channel();
    std::thread::spawn(move || {
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            if let Some(reply) = serde_json::from_str::<Value>(&line).ok().filter(|reply| reply["id"] == 2) {
                let _ = send.send(reply);
            }
        }
    });
    let sent = messages.iter().try_for_each(|message| writeln!(input, "{message}"));
    let reply = sent.ok().and_then(|()| replies.recv_timeout(PATIENCE).ok());
    // The server ends when its input does. npm's launcher would not pass a kill on to it.
    drop(input);
    let _ = replies.recv_timeout(Duration::from_secs(5));
    let _ = server.kill();
    server.wait()?;
    reply.and_then(|reply| reply.pointer("/result/data/0").cloned()).context("it did not list its hooks")
}
