//! Hides the workspace's secret values in what a tool returned.

use anyhow::{Context, Result};
use gatepost_core::Gate;
use serde_json::{Value, json};

use super::event::Event;
use super::host::Host;
use super::run::Run;
use super::{Args, Outcome, secrets};

pub fn mask(args: &Args, event: &Event) -> Result<Outcome> {
    let Some(response) = &event.tool_response else { return Ok(Outcome::Pass) };
    let mut output: Value = serde_json::from_str(response.get()).context("the tool's output is malformed")?;
    if let (Host::Gemini, Some(for_model)) = (args.host, output.get_mut("llmContent")) {
        output = for_model.take();
    }
    let run = Run::of(args, event)?;
    // The policy may have broken while the tool ran. The built-in secrets are still known.
    let mut gate = run.gate(None).map(|local| local.gate).unwrap_or_default();
    secrets::load(&mut gate, &run.session.root);
    if !mask_strings(&gate, &mut output) {
        return Ok(Outcome::Pass);
    }
    // Codex and Gemini replace an output only with the reason for refusing it.
    let refusal = |decision| {
        let text = output.as_str().map_or_else(|| output.to_string(), str::to_owned);
        let reason = format!("gate: the tool ran. This is its output, with secrets masked:\n{text}");
        json!({ "decision": decision, "reason": reason })
    };
    Ok(Outcome::Say(match args.host {
        Host::Claude => {
            json!({ "hookSpecificOutput": { "hookEventName": "PostToolUse", "updatedToolOutput": output } })
        }
        Host::Codex => refusal("block"),
        Host::Gemini => refusal("deny"),
    }))
}

/// Says whether anything changed.
fn mask_strings(gate: &Gate, value: &mut Value) -> bool {
    let mask_next = |changed, inner| mask_strings(gate, inner) | changed;
    match value {
        Value::String(text) => {
            let masked = gate.mask(text);
            std::mem::replace(text, masked) != *text
        }
        Value::Array(items) => items.iter_mut().fold(false, mask_next),
        Value::Object(members) => members.values_mut().fold(false, mask_next),
        _ => false,
    }
}
