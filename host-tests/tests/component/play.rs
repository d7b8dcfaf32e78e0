//! Plays a timeline on one gate. `host-tests/jco/play.mjs` does the same through jco.

use crate::suite::{Step, Timeline};
use crate::wire::{self, items, read, read_call};
use gatepost_core::Grant;
use host_tests::{Exports, Scripted};
use serde_json::{Value, json};
use wasmtime::{Result, bail};

/// For each step, its whole result and all that it did with the imports.
pub fn play(timeline: &Timeline, gate: &mut impl Exports) -> Vec<Value> {
    let mut saved_grants = Vec::new();
    let outcome = |step: &Step| {
        *gate.host() = Scripted {
            now: step.at,
            submit_error: step.submit_error.clone(),
            replies: step.replies.iter().map(|(id, reply)| (id.clone(), wire::read_reply(reply))).collect(),
            ..Scripted::default()
        };
        let result = call(step, gate, &mut saved_grants)
            .unwrap_or_else(|trap| panic!("{}: {} {}: {trap:?}", timeline.name, step.export, step.argument));
        let Scripted { uses, requests, clock_reads, .. } = std::mem::take(gate.host());
        let requests: Vec<Value> = requests.into_iter().map(wire::request).collect();
        json!({ "expect": result, "channel": uses, "requests": requests, "clockReads": clock_reads })
    };
    timeline.steps.iter().map(outcome).collect()
}

fn call(step: &Step, gate: &mut impl Exports, saved_grants: &mut Vec<Grant>) -> Result<Value> {
    let argument = &step.argument;
    Ok(match step.export.as_str() {
        "configure" => gate.configure(wire::read_config(argument))?.map_or_else(wire::problem, wire::status),
        "evaluate" => wire::verdict(gate.evaluate(read_call(argument))?),
        "settle" => wire::progress(gate.settle(read_call(argument))?),
        "explain" => wire::explanation(gate.explain(read_call(argument))?),
        "cancel" => gate.cancel(&read::<String>(argument))?.map(wire::record).into(),
        "grants" => {
            *saved_grants = gate.grants()?;
            json!(saved_grants)
        }
        "setGrants" if argument == "$saved" => gate.set_grants(saved_grants.clone())?.into(),
        "setGrants" => gate.set_grants(read(argument))?.into(),
        "secretPaths" => gate.secret_paths(read(argument))?.into(),
        "setSecrets" => gate.set_secrets(items(argument, wire::read_secret_file).unwrap())?.into(),
        "mask" => gate.mask(&read::<String>(argument))?.into(),
        "amend" => gate
            .amend(argument["document"].as_str(), wire::read_change(argument))?
            .map_or_else(wire::problem, Value::from),
        other => bail!("there is no export {other}"),
    })
}
