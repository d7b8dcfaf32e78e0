//! Many agents wait on one relay; then two approvers race to answer each request in turn.
//!
//! Latency runs from just before the answers are sent until the agent has read one, so it includes
//! the commit. Peak memory is read from `/proc`, so this needs Linux.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use gatepost_relay::{Answer, Choice, Client, ClientError, Request, State, random_id};
use serde_json::json;

/// Every request expires by then, which ends the run whatever happens.
const LIFETIME_MS: u64 = 300_000;
const POLL: Duration = Duration::from_secs(25);

#[derive(Parser)]
struct Options {
    /// The gatepost binary
    gatepost: PathBuf,
    /// A scratch SQLite file, or the URL of a scratch PostgreSQL database on loopback
    database: String,
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u16).range(1..=2000))]
    agents: u16,
}

struct Relay(Child);

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    options.check_loopback()?;
    rlimit::increase_nofile_limit(8192)?;
    let agent_token = options.token("agent", "load-agent")?;
    let (relay, url) = options.serve()?;
    let first = Client::new(&url, &options.token("approver", "load-first")?)?;
    let second = Client::new(&url, &options.token("approver", "load-second")?)?;

    let started = Instant::now();
    let (submitted, ids) = mpsc::channel();
    let mut agents = Vec::new();
    for _ in 0..options.agents {
        let (client, submitted) = (Client::new(&url, &agent_token)?, submitted.clone());
        let index = agents.len();
        agents.push(Some(thread::spawn(move || {
            let id = submit(&client)?;
            submitted.send((index, id.clone()))?;
            drop(submitted);
            wait(&client, &id)
        })));
    }
    drop(submitted);
    let ids: Vec<(usize, String)> = ids.iter().collect();
    let submitting = started.elapsed();
    ensure!(ids.len() == agents.len(), "only {} of {} submits were accepted", ids.len(), agents.len());
    // Lets the last polls arrive.
    thread::sleep(Duration::from_secs(2));
    let sockets = std::fs::read_dir(format!("/proc/{}/fd", relay.0.id()))?.count();
    ensure!(sockets > agents.len(), "the relay has only {sockets} files open, so not every agent waits");

    let mut latencies = Vec::new();
    for (index, id) in ids {
        let decided = Instant::now();
        let winner = race(&first, &second, &id)?;
        let agent = agents[index].take().context("an agent submitted twice")?;
        let (heard, answer) = agent.join().ok().context("an agent panicked")??;
        ensure!(answer == winner, "{id}: the agent got {answer:?}, but {winner:?} won");
        latencies.push(heard - decided);
    }

    latencies.sort();
    let percentile = |percent: usize| latencies[(latencies.len() - 1) * percent / 100].as_secs_f64() * 1e3;
    println!("agents waiting at once  {}, submitted in {submitting:.1?}", options.agents);
    println!("answered exactly once   {}", latencies.len());
    println!(
        "decision to agent       median {:.1} ms, 99th percentile {:.1} ms, worst {:.1} ms",
        percentile(50),
        percentile(99),
        percentile(100),
    );
    println!("relay's peak memory     {:.1} MB", peak_megabytes(&relay)?);
    Ok(())
}

fn submit(client: &Client) -> Result<String> {
    let command = "npm test && git push origin main";
    let request = json!({
        "id": random_id()?, "runId": "load", "tool": "bash", "input": { "command": command }, "cwd": "/srv/app",
        "parts": [{ "text": &command[12..], "start": 12, "end": 32, "decision": "ask", "why": "publishes", "effects": [] }],
        "requestedAt": 0, "deadline": LIFETIME_MS,
    });
    let request: Request = serde_json::from_str(&request.to_string())?;
    Ok(client.submit(&request).inspect_err(|error| eprintln!("{error}"))?.id)
}

/// No error is retried: a single failed call fails the run.
fn wait(client: &Client, id: &str) -> Result<(Instant, Answer)> {
    loop {
        match client.poll(id, POLL)?.state {
            State::Pending => {}
            State::Answered(answer) => return Ok((Instant::now(), answer)),
            other => bail!("{id} was lost: {other:?}"),
        }
    }
}

fn race(first: &Client, second: &Client, id: &str) -> Result<Answer> {
    let (allowed, denied) = thread::scope(|scope| {
        let denied = scope.spawn(|| second.decide(id, Choice::Deny, None));
        (first.decide(id, Choice::AllowOnce, None), denied.join())
    });
    match (allowed, denied.ok().context("an approver panicked")?) {
        (Ok(won), Err(ClientError::Refused { code, .. }))
        | (Err(ClientError::Refused { code, .. }), Ok(won))
            if code.as_deref() == Some("answered") =>
        {
            let State::Answered(answer) = won.state else { bail!("{id} won without an answer") };
            Ok(answer)
        }
        results => bail!("{id} was not answered exactly once: {results:?}"),
    }
}

fn peak_megabytes(relay: &Relay) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", relay.0.id()))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

impl Options {
    fn check_loopback(&self) -> Result<()> {
        if self.database.contains("://") {
            let target: sqlx::postgres::PgConnectOptions = self.database.parse()?;
            ensure!(
                ["127.0.0.1", "localhost"].contains(&target.get_host()),
                "the database must be on loopback"
            );
        }
        Ok(())
    }

    fn relay(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.gatepost);
        command.arg("relay").args(arguments).args(["--database", &self.database]);
        command.env_remove("GATEPOST_WEBHOOK").stdout(Stdio::piped()).stderr(Stdio::inherit());
        command
    }

    fn token(&self, role: &str, name: &str) -> Result<String> {
        let output = self.relay(&["token", "--role", role, "--name", name]).output()?;
        ensure!(output.status.success(), "cannot make a token");
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    fn serve(&self) -> Result<(Relay, String)> {
        let mut relay = Relay(self.relay(&["serve", "--listen", "127.0.0.1:0"]).spawn()?);
        let mut line = String::new();
        BufReader::new(relay.0.stdout.as_mut().context("no output")?).read_line(&mut line)?;
        let url = line.trim().strip_prefix("Listening on ").context("the relay did not start")?.to_owned();
        Ok((relay, url))
    }
}
