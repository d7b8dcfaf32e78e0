//! Expands a shell glob on disk, only to find the symlinks that it would pass through.

use std::fs;

/// How many folder entries one call's globs may read.
pub const MAX_ENTRIES: usize = 4096;

enum Token {
    Star,
    Any,
    Literal(char),
    Set { is_negated: bool, ranges: Vec<(char, char)> },
}

impl Token {
    fn accepts(&self, character: char) -> bool {
        match self {
            Self::Star | Self::Any => true,
            Self::Literal(own) => *own == character,
            Self::Set { is_negated, ranges } => {
                ranges.iter().any(|(low, high)| (*low..=*high).contains(&character)) != *is_negated
            }
        }
    }
}

/// The bracket expression whose `[` comes just before `text`, and what follows it.
fn bracket(text: &[char]) -> Option<(Token, &[char])> {
    let is_negated = matches!(text.first(), Some('!' | '^'));
    let (mut rest, mut ranges, mut has_class) = (&text[usize::from(is_negated)..], Vec::new(), false);
    loop {
        rest = match rest {
            [] => return None,
            // Named classes depend on the locale. Matching too much can only make a verdict stricter.
            [']', after @ ..] if has_class => return Some((Token::Any, after)),
            [']', after @ ..] if !ranges.is_empty() => {
                return Some((Token::Set { is_negated, ranges }, after));
            }
            ['[', ':', after @ ..] => {
                has_class = true;
                let name = after.iter().take_while(|letter| letter.is_alphabetic()).count();
                after[name..].strip_prefix(&[':', ']']).unwrap_or(after)
            }
            [low, '-', high, after @ ..] if *high != ']' => {
                ranges.push((*low, *high));
                after
            }
            [only, after @ ..] => {
                ranges.push((*only, *only));
                after
            }
        };
    }
}

fn tokens(part: &str) -> Vec<Token> {
    let characters: Vec<char> = part.chars().collect();
    let (mut rest, mut tokens) = (characters.as_slice(), Vec::new());
    // Past the last `]` no bracket closes, and searching for one from each `[` would take quadratic time.
    let tail = characters.iter().rev().take_while(|character| **character != ']').count();
    while let Some((&first, after)) = rest.split_first() {
        let (token, after) = match first {
            '*' => (Token::Star, after),
            '?' => (Token::Any, after),
            '[' if after.len() > tail => bracket(after).unwrap_or((Token::Literal(first), after)),
            _ => (Token::Literal(first), after),
        };
        tokens.push(token);
        rest = after;
    }
    tokens
}

/// Goes back only to the last `*`, so a pattern full of them stays cheap.
fn matches(tokens: &[Token], name: &str) -> bool {
    if name.starts_with('.') && !matches!(tokens.first(), Some(Token::Literal('.'))) {
        return false;
    }
    let name: Vec<char> = name.chars().collect();
    let (mut at, mut next, mut retry) = (0, 0, None);
    while let Some(&character) = name.get(at) {
        match (tokens.get(next), retry) {
            (Some(Token::Star), _) => (next, retry) = (next + 1, Some((at, next + 1))),
            (Some(token), _) if token.accepts(character) => (at, next) = (at + 1, next + 1),
            (_, Some((from, after_star))) => {
                (at, next, retry) = (from + 1, after_star, Some((from + 1, after_star)));
            }
            (_, None) => return false,
        }
    }
    tokens[next..].iter().all(|token| matches!(token, Token::Star))
}

fn list(folder: &str, budget: &mut usize) -> Vec<String> {
    if *budget == 0 {
        return Vec::new();
    }
    // The shell finds no match in a folder that it cannot read.
    let entries = fs::read_dir(format!("{folder}/")).into_iter().flatten().map_while(Result::ok);
    let names: Vec<String> =
        entries.take(*budget - 1).map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    *budget -= names.len() + 1;
    names
}

/// The paths that `pattern` matches, as far as the budget reaches. None if it is no glob.
pub fn expand(pattern: &str, budget: &mut usize) -> Vec<String> {
    let is_glob = |text: &str| text.contains(['*', '?', '[']);
    let Some((top, parts)) = pattern.split_once('/').filter(|_| is_glob(pattern)) else { return Vec::new() };
    parts.split('/').fold(vec![top.to_owned()], |found, part| {
        if !is_glob(part) {
            return found.into_iter().map(|folder| folder + "/" + part).collect();
        }
        let tokens = tokens(part);
        let matches_in = |folder: String| {
            let names = list(&folder, budget).into_iter().filter(|name| matches(&tokens, name));
            names.map(move |name| format!("{folder}/{name}"))
        };
        found.into_iter().flat_map(matches_in).collect()
    })
}
