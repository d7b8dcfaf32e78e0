//! Claude Code's path patterns, which follow gitignore, as Gatepost's globs.

/// The pattern as a glob from `/` or `~/`, if it starts at a fixed place.
fn anchored(pattern: &str, base: &str) -> Option<String> {
    match pattern.strip_prefix('/') {
        Some(absolute) if absolute.starts_with('/') => Some(absolute.to_owned()),
        Some(rest) => Some(format!("{}/{rest}", base.trim_end_matches('/'))),
        None => pattern.starts_with("~/").then(|| pattern.to_owned()),
    }
}

/// A matcher's kind and text that match no more than the pattern does.
pub fn narrow(pattern: &str, base: &str) -> Option<(&'static str, String)> {
    let has_wildcard = |text: &str| text.contains(['*', '?', '[']);
    let is_from_base = pattern.starts_with('/') && !pattern.starts_with("//");
    let glob = anchored(pattern, base).unwrap_or_else(|| pattern.to_owned());
    // gitignore has no braces, and Gatepost no escapes.
    if glob.contains(['{', '\\'])
        || glob.split('/').any(|name| name == "..")
        || (is_from_base && has_wildcard(base))
    {
        return None;
    }
    // Gatepost looks for a lone name at any depth, even after `./`.
    match glob.strip_prefix("./").filter(|name| !name.trim_end_matches('/').contains('/')) {
        Some("**" | "") => Some(("glob", "**".to_owned())),
        Some(folder) if folder.ends_with('/') => Some(("glob", format!("{folder}**"))),
        Some(name) => (!has_wildcard(name)).then(|| ("equals", name.to_owned())),
        None => Some(("glob", glob)),
    }
}

/// Globs that match at least what the pattern does, wherever the agent works.
pub fn wide(pattern: &str, base: &str) -> Vec<String> {
    let is_floating = !pattern.starts_with("//") && !pattern.starts_with("~/");
    let names = pattern.split('/').filter(|name| !["", "."].contains(name));
    // What comes before a `..` says nothing of where the path ends.
    let names = names.collect::<Vec<_>>().rsplit(|name| *name == "..").next().unwrap_or_default().join("/");
    let floating = match names.as_str() {
        "" | "**" => "**".to_owned(),
        names => format!("**/{}", names.trim_start_matches("**/")),
    };
    let mut globs = Vec::new();
    for glob in anchored(pattern, base)
        .into_iter()
        .chain((is_floating || pattern.contains("/../")).then_some(floating))
    {
        let glob = unescaped(glob.trim_end_matches('/'));
        // Braces are text to gitignore, but whoever wrote them may have meant choices.
        let literal = glob.contains('{').then(|| glob.replace(['{', '}'], "?"));
        // A last `**` matches the path itself, and all that it holds if it is a folder.
        let whole = |glob: String| if glob == "**" || glob.ends_with("/**") { glob } else { glob + "/**" };
        globs.extend([glob].into_iter().chain(literal).map(whole));
    }
    globs
}

/// Any one character in place of each escaped one.
fn unescaped(glob: &str) -> String {
    let (mut characters, mut plain) = (glob.chars(), String::new());
    while let Some(character) = characters.next() {
        plain.push(if character == '\\' && characters.next().is_some() { '?' } else { character });
    }
    plain
}
