//! The benchmark's figures for wasmtime, as JSON. `bench/run.mjs` calls this.

use gatepost_core::{Call, Decision, SecretFile};
use host_tests::{Exports, Instance, Scripted, bash, call, compile, config};
use serde::Deserialize;
use serde_json::{Value, json};
use std::hint::black_box;
use std::time::Instant;
use wasmtime::component::Component;
use wasmtime::{Result, bail};

const USAGE: &str = "usage: measure verdicts WORKLOAD | memory WORKLOAD CALLS | scaling";
const SCALING_REPEATS: usize = 7;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Workload {
    warm_up: Vec<Case>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    tool: String,
    input: Value,
    cwd: String,
    home: String,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let read = |path| -> Result<Workload> { Ok(serde_json::from_slice(&std::fs::read(path)?)?) };
    let figures = match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["verdicts", path] => verdicts(&compile()?, &read(path)?)?,
        ["memory", path, calls] => memory(&compile()?, &read(path)?.cases, calls.parse()?)?,
        ["scaling"] => scaling(&compile()?)?,
        _ => bail!("{USAGE}"),
    };
    println!("{figures}");
    Ok(())
}

fn micros_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}

fn started(component: &Component) -> Result<Instance> {
    let mut gate = Instance::new(component)?;
    gate.configure(config("/home/dev/project", "/home/dev"))??;
    Ok(gate)
}

/// Times each case once, from its parsed input to its verdict.
fn verdicts(component: &Component, workload: &Workload) -> Result<Value> {
    let mut gate = Instance::new(component)?;
    let mut place = None;
    let mut samples = Vec::new();
    for case in workload.warm_up.iter().chain(&workload.cases) {
        if place.replace((&case.cwd, &case.home)) != Some((&case.cwd, &case.home)) {
            gate.configure(config(&case.cwd, &case.home))??;
        }
        let start = Instant::now();
        let verdict = gate.evaluate(call(&case.tool, serde_json::to_string(&case.input)?))?;
        samples.push((micros_since(start), verdict.decision));
    }
    let samples = samples.iter().skip(workload.warm_up.len());
    Ok(samples.map(|(micros, decision)| json!({ "micros": micros, "decision": decision })).collect())
}

/// One instance's memory after a tenth of the calls, and after them all.
fn memory(component: &Component, cases: &[Case], calls: usize) -> Result<Value> {
    let mut gate = started(component)?;
    let prepared: Vec<Call> = cases.iter().map(|case| call(&case.tool, &case.input)).collect();
    let mut early_bytes = 0;
    for (done, next) in prepared.iter().cycle().take(calls).enumerate() {
        if done % 10 == 0 {
            let id = done.to_string();
            let _ = gate.settle(Call { id: id.clone(), ..next.clone() })?;
            gate.cancel(&id)?;
            *gate.host() = Scripted::default();
        } else {
            let _ = gate.evaluate(next.clone())?;
        }
        if done == calls / 10 {
            early_bytes = gate.memory_bytes();
        }
    }
    Ok(json!({ "earlyBytes": early_bytes, "finalBytes": gate.memory_bytes() }))
}

/// The least time and the peak memory for an input, and for one ten times as long.
fn scaling(component: &Component) -> Result<Value> {
    let lines = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let pair = |count: usize, measure: &dyn Fn(usize) -> Result<Value>| -> Result<Value> {
        Ok(json!([measure(count)?, measure(count * 10)?]))
    };
    let judge = |command: String| {
        let call = bash(&command);
        cost(component, |gate| Ok(gate.evaluate(call.clone())?.decision == Decision::Allow))
    };
    let heredoc = |count| {
        let body = lines(count, |n| format!("line {n} of a long file that an agent writes\n"));
        judge(format!("cat > notes.txt <<'END'\n{body}END"))
    };
    let list = |count| judge(lines(count, |n| format!("grep -n word{n} src/file{n}.rs\n")));
    let masked = |count| {
        let output = lines(count, |n| format!("request {n} was signed with q7Zr2mXv9Lp4Tn8c and sent\n"));
        cost(component, |gate| Ok(gate.mask(&output)?.ends_with("[masked] and sent\n")))
    };
    Ok(json!({
        "heredoc": pair(10_000, &heredoc)?,
        "list of commands": pair(500, &list)?,
        "masked output": pair(10_000, &masked)?,
    }))
}

/// `work` says whether the whole input was read. One that is cut short at a limit would only seem to scale.
fn cost(component: &Component, work: impl Fn(&mut Instance) -> Result<bool>) -> Result<Value> {
    let mut gate = started(component)?;
    let content = "API_KEY=q7Zr2mXv9Lp4Tn8c\n".into();
    gate.set_secrets(vec![SecretFile { path: "/home/dev/project/.env".into(), content }])?;
    let is_whole = work(&mut gate)?;
    let bytes = gate.memory_bytes();
    let mut micros = f64::MAX;
    for _ in 0..SCALING_REPEATS {
        let start = Instant::now();
        black_box(work(&mut gate)?);
        micros = micros.min(micros_since(start));
    }
    Ok(json!({ "micros": micros, "bytes": bytes, "isCutShort": !is_whole }))
}
