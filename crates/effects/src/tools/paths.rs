//! Reads a file tool's path as its agent does.

use super::Agent;
use crate::{Place, path};

/// The most globs that the braces of a search pattern are spelled out into.
const MAX_ALTERNATIVES: usize = 64;
const MAX_GLOB_BYTES: usize = 4096;

pub(super) fn resolve(agent: Agent, written: &str, place: Place<'_>) -> String {
    let is_odd_space =
        |c| matches!(c, '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | '\u{3000}');
    let mut text = written.to_owned();
    if matches!(agent, Agent::Pi | Agent::OhMyPi) && !text.is_ascii() {
        text = text.replace(is_odd_space, " ");
    }
    let on_windows = !place.cwd.starts_with('/');
    if on_windows {
        text = with_drive(&text).replace('\\', "/");
    }
    let text = match agent {
        Agent::Pi => text.strip_prefix('@').unwrap_or(&text),
        Agent::OhMyPi if text.bytes().all(|byte| byte == b'/') => ".",
        Agent::OhMyPi => {
            let text = text.strip_prefix(':').unwrap_or(&text);
            text.strip_prefix('@')
                .filter(|rest| rest.starts_with(['/', '~']) || rest.contains("://"))
                .unwrap_or(text)
        }
        _ => text.trim(),
    };
    match text.strip_prefix("file://") {
        Some(url) => path::resolve("/", &from_file_url(url)),
        None => path::resolve_with_home(place.cwd, place.home, text),
    }
}

/// `/c/x`, `/mnt/c/x` and `/cygdrive/c/x` as `C:/x`.
fn with_drive(text: &str) -> String {
    let rest = text.strip_prefix("/mnt").or(text.strip_prefix("/cygdrive")).unwrap_or(text);
    match rest.as_bytes() {
        [b'/', letter, b'/', ..] if letter.is_ascii_alphabetic() && !text.contains('\\') => {
            format!("{}:{}", char::from(letter.to_ascii_uppercase()), rest.get(2..).unwrap_or_default())
        }
        _ => text.to_owned(),
    }
}

/// The path of what follows `file://`, as a URL parser reads it.
pub(super) fn from_file_url(url: &str) -> String {
    let url = url.trim_end_matches(|c| c <= ' ').replace(['\t', '\n', '\r'], "").replace('\\', "/");
    let url = url.split(['?', '#']).next().unwrap_or_default();
    percent_decoded(url.get(url.find('/').unwrap_or(url.len())..).unwrap_or_default())
}

pub(crate) fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let decoded =
            piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = decoded.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(super) fn scheme(text: &str) -> Option<&str> {
    let (scheme, _) = text.trim_start_matches([':', '@']).split_once("://")?;
    scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-').then_some(scheme)
}

/// The globs that `*.{a,b}` stands for. If there are too many, the rest are unknown.
pub fn alternatives(glob: &str) -> Vec<String> {
    let (mut pending, mut done) = (vec![glob.to_owned()], Vec::new());
    for _ in 0..MAX_ALTERNATIVES {
        let Some(glob) = pending.pop() else { return done };
        if glob.len() > MAX_GLOB_BYTES {
            done.push(glob);
            break;
        }
        match glob.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end))) {
            Some(((start, choices), end)) => {
                pending.extend(
                    choices.split(',').take(MAX_ALTERNATIVES).map(|choice| [start, choice, end].concat()),
                );
            }
            None => done.push(glob),
        }
        if pending.iter().map(String::len).sum::<usize>() > 1 << 16 {
            break;
        }
    }
    done.push(crate::pattern::UNKNOWN_TEXT.to_owned());
    done
}
