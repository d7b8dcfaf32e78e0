//! The server against `openapi.json`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::Value;

use crate::database::Database;
use crate::harness::{Relay, Reply, request};

static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../openapi.json")).unwrap());

pub fn check_reply(method: &str, path: &str, reply: &Reply) {
    let mut segments: Vec<&str> = path.split('?').next().unwrap().split('/').collect();
    if let Some(id) = segments.get_mut(1) {
        *id = "{id}";
    }
    let responses =
        &DOCUMENT["paths"][format!("/v1/{}", segments.join("/"))][method.to_lowercase()]["responses"];
    let response = if reply.status < 400 {
        &responses[reply.status.to_string()]
    } else {
        let error = &DOCUMENT["components"]["responses"]["error"];
        let mut listed = error["description"].as_str().unwrap().split("; ");
        let (status, code) = reply.gist();
        assert!(
            listed.any(|entry| entry.starts_with(&status.to_string()) && entry.contains(code)),
            "{reply:?}"
        );
        error
    };
    assert!(response.is_object(), "{method} {path} is not documented to reply {}", reply.status);
    check(&reply.body, &response["content"]["application/json"]["schema"]);
}

/// Stricter than JSON Schema in one way: a key that is not documented fails.
fn check(value: &Value, schema: &Value) {
    if let Some(reference) = schema["$ref"].as_str() {
        return check(value, DOCUMENT.pointer(&reference[1..]).unwrap());
    }
    assert!(schema["enum"].as_array().is_none_or(|choices| choices.contains(value)), "{value} in {schema}");
    match schema["type"].as_str() {
        Some("string") => assert!(value.is_string(), "{value} in {schema}"),
        Some("integer") => assert!(value.is_i64(), "{value} in {schema}"),
        Some("array") => value.as_array().unwrap().iter().for_each(|item| check(item, &schema["items"])),
        Some("object") => {
            for key in schema["required"].as_array().unwrap() {
                assert!(value.get(key.as_str().unwrap()).is_some(), "{key} is missing from {value}");
            }
            for (key, field) in value.as_object().unwrap() {
                check(
                    field,
                    schema["properties"].get(key).unwrap_or_else(|| panic!("{key} is undocumented")),
                );
            }
        }
        _ => {}
    }
}

#[test]
fn the_router_has_exactly_the_documented_paths() {
    let source = include_str!("../../src/server/routes.rs");
    let routed: BTreeSet<&str> = source.split('"').filter(|text| text.starts_with("/v1/")).collect();
    assert_eq!(routed, DOCUMENT["paths"].as_object().unwrap().keys().map(String::as_str).collect());
}

#[test]
fn each_path_has_exactly_its_documented_methods_and_needs_a_token() {
    let database = Database::sqlite();
    let relay = Relay::start(&database, &[]);
    for (path, operations) in DOCUMENT["paths"].as_object().unwrap() {
        for method in ["get", "post", "put", "patch", "delete"] {
            let expected = match operations.get(method) {
                None => 404,
                Some(operation) if operation.get("security").is_some() => 200,
                Some(_) => 401,
            };
            let path = path.replace("/v1/", "").replace("{id}", "a");
            let body = if method == "post" { r#"{"choice":"deny"}"# } else { "" };
            assert_eq!(
                relay.user("none").call(&method.to_uppercase(), &path, body).status,
                expected,
                "{method} {path}"
            );
        }
    }
}

#[test]
fn the_suites_request_is_a_documented_one() {
    check(&request("a"), &DOCUMENT["components"]["schemas"]["Request"]);
}
