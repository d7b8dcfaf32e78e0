//! Hides the workspace's secret values in what a tool returned.
//!
//! To fail here would let the output through as it is, so each step has a way to go on.

use anyhow::Result;
use gatepost_core::Gate;
use serde_json::{Value, json};

use super::event::Event;
use super::host::Host;
use super::run::Run;
use super::{Args, Outcome, secrets};

pub fn mask(args: &Args, event: &Event) -> Result<Outcome> {
    let Some(response) = &event.tool_response else { return Ok(Outcome::Pass) };
    let run = Run::of(args, event).ok();
    // The policy may have broken while the tool ran. The built-in secrets are still known.
    let mut gate = run.as_ref().and_then(|run| Some(run.gate(None).ok()?.gate)).unwrap_or_default();
    secrets::load(
        &mut gate,
        run.as_ref().map(|run| &run.session.root).or(event.cwd.as_ref()).map_or(".", String::as_str),
    );
    let Some(output) = masked(&gate, args.host, response.get()) else { return Ok(Outcome::Pass) };
    // Codex and Gemini replace an output only with the reason for refusing it.
    let refusal = |decision| {
        let text = serde_json::from_str(&output).unwrap_or_else(|_| output.clone());
        let reason = format!("gate: the tool ran. This is its output, with secrets masked:\n{text}");
        json!({ "decision": decision, "reason": reason }).to_string()
    };
    Ok(Outcome::Say(match args.host {
        Host::Claude => {
            format!(
                r#"{{"hookSpecificOutput":{{"hookEventName":"PostToolUse","updatedToolOutput":{output}}}}}"#
            )
        }
        Host::Codex => refusal("block"),
        Host::Gemini => refusal("deny"),
    }))
}

/// The JSON text of what the model should get instead, if it holds a secret.
fn masked(gate: &Gate, host: Host, response: &str) -> Option<String> {
    // Half a surrogate pair, as a cut leaves, is valid JSON but no Rust string.
    let Ok(mut output) = serde_json::from_str::<Value>(response) else {
        return Some(gate.mask(response)).filter(|text| text != response);
    };
    if let (Host::Gemini, Some(for_model)) = (host, output.get_mut("llmContent")) {
        output = for_model.take();
    }
    let masked = mask_strings(gate, &output);
    (masked != output).then(|| masked.to_string())
}

fn mask_strings(gate: &Gate, value: &Value) -> Value {
    match value {
        Value::String(text) => gate.mask(text).into(),
        Value::Array(items) => items.iter().map(|item| mask_strings(gate, item)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, item)| (gate.mask(key), mask_strings(gate, item))).collect()
        }
        other => other.clone(),
    }
}
