//! The model-labelled cases in `host-tests/conformance/decisions.jsonl`, without the component.

mod support;

use gatepost_core::Level;
use serde_json::Value;

#[test]
fn every_case_gets_an_acceptable_decision() {
    let mut failures = Vec::new();
    for line in include_str!("../../../host-tests/conformance/decisions.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let gate = support::gate(None, Level::from_name(case["level"].as_str().unwrap()).unwrap());
        let verdict = gate.evaluate(&support::call(case["tool"].as_str().unwrap(), case["input"].clone()));
        if !case["expect"].as_array().unwrap().contains(&verdict.decision.name().into()) {
            failures.push(format!("{} {}: {}", case["id"], case["input"], verdict.reason));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
