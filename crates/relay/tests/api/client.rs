//! The blocking client.

use std::net::TcpListener;
use std::time::Duration;

use gatepost_relay::{Answer, Choice, Client, ClientError, Request, State};
use serde_json::json;

use crate::database::Database;
use crate::harness::{LONG, Relay, request};
use crate::mock::Mock;

fn poll(url: &str) -> ClientError {
    Client::new(url, "token").unwrap().poll("a", Duration::ZERO).unwrap_err()
}

#[test]
fn submits_polls_and_cancels() {
    let database = Database::sqlite();
    let (relay, agent, approver) = Relay::with_users(&database, &[]);
    let typed = |id| serde_json::from_str::<Request>(&request(id).to_string()).unwrap();
    let client = Client::new(&format!("{}/", relay.url), &format!("{}\r\n", agent.token)).unwrap();
    assert_eq!(client.submit(&typed("a")).unwrap().state, State::Pending);
    approver.decide("a", "allow-for-run");
    let answer = Answer { choice: Choice::AllowForRun, reason: None, actor: "phone".into() };
    assert_eq!(client.poll("a", LONG).unwrap().state, State::Answered(answer));

    client.submit(&typed("b")).unwrap();
    assert_eq!(client.cancel("b").unwrap().state, State::Cancelled);
    let refused = relay.user("wrong").client().submit(&typed("c"));
    assert!(matches!(refused, Err(ClientError::Refused { code: Some(code), .. }) if code == "unauthorized"));
}

#[test]
fn tells_an_outage_from_a_refusal() {
    for (status, retryable) in [
        (408, true),
        (429, true),
        (500, true),
        (502, true),
        (200, false),
        (401, false),
        (404, false),
        (413, false),
    ] {
        let mock = Mock::start(&[(&format!("{status} Status"), "<html>a proxy's page</html>")]);
        assert_eq!(poll(&mock.url).is_retryable(), retryable, "{status}");
    }
}

#[test]
fn a_relay_that_never_replies_is_an_outage() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = Client::new(&format!("http://{}", silent.local_addr().unwrap()), "token").unwrap();
    assert!(client.with_patience(Duration::from_millis(50)).cancel("a").unwrap_err().is_retryable());
}

#[test]
fn does_not_follow_a_redirect() {
    let elsewhere = Mock::start(&[("200 OK", "")]);
    for status in [302, 307] {
        let mock = Mock::start(&[(&format!("{status} Moved\r\nlocation: {}", elsewhere.url), "")]);
        assert!(!poll(&mock.url).is_retryable());
    }
    assert!(elsewhere.is_untouched());
}

#[test]
fn a_confused_reply_is_never_an_answer() {
    let good = json!({
        "id": "a", "state": "answered", "answer": { "choice": "allow-once", "actor": "phone" },
        "agent": "ci", "preview": "", "size": 0, "createdAt": 0, "expiresAt": 0,
    });
    let mock = Mock::start(&[("200 OK", &good.to_string())]);
    assert!(Client::new(&mock.url, "token").unwrap().poll("a", Duration::ZERO).is_ok());
    for (key, value) in [("id", json!("b")), ("answer", json!(null)), ("state", json!("approved"))] {
        let mut reply = good.clone();
        reply[key] = value;
        assert!(!poll(&Mock::start(&[("200 OK", &reply.to_string())]).url).is_retryable(), "{key}");
    }
}

#[test]
fn a_wrong_url_or_token_is_refused_before_any_call() {
    for url in [
        "",
        "127.0.0.1:1",
        "ftp://127.0.0.1",
        "http://user:secret@127.0.0.1",
        "http://127.0.0.1/#token=secret",
    ] {
        let message = Client::new(url, "token").err().unwrap().to_string();
        assert!(message.starts_with("the relay's URL is wrong") && !message.contains("secret"), "{message}");
    }
    assert!(Client::new("http://127.0.0.1", "a\r\nx-header: b").is_err());
}
