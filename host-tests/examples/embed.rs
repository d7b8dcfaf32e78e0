//! A whole host in wasmtime: you are the channel. The command is judged, never run.
//!
//!     cargo run -p host-tests --release --example embed -- dist/gatepost.wasm 'npm publish'

use exports::gatepost::gate::gate::{Call, Channel, Config, DecisionRecord, Facts, Progress};
use gatepost::gate::host::{Answer, Choice, Host, Reply, Request};
use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, UNIX_EPOCH};
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Engine, Store};
use wasmtime::{Result, bail};

wasmtime::component::bindgen!({ path: "../wit", world: "gatepost" });

/// Imports must return at once, so each question gets a thread and a mailbox.
struct Approvals {
    ask: fn(&Request) -> Answer,
    mailboxes: HashMap<String, Receiver<Answer>>,
}

impl Host for Approvals {
    fn approvals_submit(&mut self, request: Request) -> Result<(), String> {
        let (sender, mailbox) = mpsc::channel();
        self.mailboxes.insert(request.id.clone(), mailbox);
        let (ask, settler) = (self.ask, thread::current());
        thread::spawn(move || sender.send(ask(&request)).map(|()| settler.unpark()));
        Ok(())
    }

    fn approvals_poll(&mut self, id: String) -> Result<Reply, String> {
        match self.mailboxes.get(&id).ok_or("no such request")?.try_recv() {
            Ok(answer) => Ok(Reply::Answered(answer)),
            Err(TryRecvError::Empty) => Ok(Reply::Waiting),
            Err(TryRecvError::Disconnected) => Err("the question was lost".into()),
        }
    }

    fn clock(&mut self) -> u64 {
        UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
    }
}

/// An error blocks the call, as a denial does.
pub fn decide(component: &Component, command: &str, ask: fn(&Request) -> Answer) -> Result<DecisionRecord> {
    let mut linker = Linker::new(component.engine());
    Gatepost::add_to_linker::<_, HasSelf<_>>(&mut linker, |approvals| approvals)?;
    let mut store = Store::new(component.engine(), Approvals { ask, mailboxes: HashMap::new() });
    let instance = Gatepost::instantiate(&mut store, component, &linker)?;
    let gate = instance.gatepost_gate_gate();

    let facts = Facts {
        agent: "pi".into(),
        cwd: "/home/dev/project".into(),
        home: "/home/dev".into(),
        roots: vec!["/home/dev/project".into()],
        temp_folders: vec!["/tmp".into()],
        readable: vec![],
        gate_files: vec![],
        ignore_case: false,
    };
    let config = Config {
        run_id: "example".into(),
        policy: None,
        project_policy: None,
        level: None,
        max_level: None,
        max_wait_ms: None,
        channel: Channel::Connected,
        facts,
    };
    gate.call_configure(&mut store, &config)??;

    let input = serde_json::json!({ "command": command }).to_string();
    let call = Call { id: "1".into(), tool: "bash".into(), input, cwd: None, links: None, skip_rules: None };
    loop {
        match gate.call_settle(&mut store, &call)? {
            Progress::Pending(wait_ms) => thread::park_timeout(Duration::from_millis(wait_ms.into())),
            Progress::Settled(record) => {
                store.data_mut().mailboxes.remove(&call.id);
                return Ok(record);
            }
        }
    }
}

fn ask_in_terminal(request: &Request) -> Answer {
    // `{:?}` escapes control characters, which an agent could use to redraw the question.
    eprint!("Allow {} {:?}? [y/N] ", request.tool, request.input);
    let is_yes = std::io::stdin().lines().next().is_some_and(|line| line.is_ok_and(|line| line == "y"));
    let choice = if is_yes { Choice::AllowOnce } else { Choice::Deny };
    Answer { choice, reason: None, actor: Some("terminal".into()) }
}

fn main() -> Result<()> {
    let [_, path, command] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: embed COMPONENT COMMAND");
    };
    let record = decide(&Component::from_file(&Engine::default(), path)?, command, ask_in_terminal)?;
    println!("{:?} {:?} {:?}", record.decision, record.ending, record.reason);
    Ok(())
}
