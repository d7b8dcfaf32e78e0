//! The input is a call on one line (a shell line, or `TOOL {JSON}`), and then a policy. A policy that loads
//! can be amended, and what `explain` offers to save decides the call. Nothing is run.

#![no_main]

use gatepost_core::{Call, Change, Channel, Config, Facts, Gate, Level, Problem, amend, inspect};

fn gate(policy: &str, project_policy: Option<&str>) -> Result<Gate, Problem> {
    let facts = Facts {
        agent: "pi".into(),
        cwd: "/home/dev/project".into(),
        home: "/home/dev".into(),
        roots: vec!["/home/dev/project".into()],
        temp_folders: vec!["/tmp".into()],
        ..Facts::default()
    };
    let mut gate = Gate::new();
    gate.configure(Config {
        policy: Some(policy.into()),
        project_policy: project_policy.map(String::from),
        channel: Channel::Connected,
        facts,
        ..Config::default()
    })?;
    Ok(gate)
}

fn call(text: &str) -> Call {
    let (tool, input) = match text.split_once(' ') {
        Some((tool, input)) if input.starts_with("{\"") => (tool, input.to_owned()),
        _ => ("bash", serde_json::json!({ "command": text }).to_string()),
    };
    Call { tool: tool.into(), input, links: Some(Vec::new()), ..Call::default() }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (first_line, policy) = text.split_once('\n').unwrap_or((text, "{}"));
    let call = call(first_line);
    let _ = inspect(policy);
    if let Ok(tightened) = gate("{}", Some(policy)) {
        let plain = gate("{}", None).unwrap().evaluate(&call);
        assert!(tightened.evaluate(&call).decision >= plain.decision, "a project policy loosened a verdict");
    }
    let Ok(loaded) = gate(policy, None) else { return };
    let lowered = amend(Some(policy), &Change::SetLevel(Level::Low)).unwrap();
    gate(&lowered, None).unwrap();

    let explanation = loaded.explain(&call);
    assert_eq!(explanation.verdict.decision, loaded.evaluate(&call).decision);
    for offer in [explanation.allow_always, explanation.allow_similar, explanation.deny_always] {
        let Some(offer) = offer else { continue };
        let saved = amend(Some(policy), &Change::Add(offer.clone())).unwrap();
        assert_eq!(gate(&saved, None).unwrap().evaluate(&call).decision, offer.decision, "{saved}");
    }
});
