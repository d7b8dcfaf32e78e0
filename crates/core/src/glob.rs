//! Globs over paths, as a policy writes them: `*` within a name, `**` across folders, `{a,b}` for choices.

use gatepost_effects::pattern::{self, DEEP_TEXT};
use gatepost_effects::{alternatives, path};

#[derive(Clone, Debug)]
pub(crate) struct PathGlob(Vec<String>);

/// Paths are resolved before they meet a glob, so one with `..` would match none.
pub(crate) fn goes_up(glob: &str) -> bool {
    glob.split('/').any(|name| name == "..")
}

impl PathGlob {
    pub fn new(glob: &str) -> Self {
        let compile = |glob: &String| {
            let glob = glob.strip_prefix("./").unwrap_or(glob);
            // A bare name is meant at any depth, and a folder with all that it holds.
            let depth =
                if glob.trim_end_matches('/').contains('/') || glob.starts_with('~') { "" } else { "**/" };
            pattern::from_glob(&format!("{depth}{glob}{}", if glob.ends_with('/') { "**" } else { "" }))
        };
        Self(alternatives(glob).iter().filter(|glob| !pattern::has_unknown(glob)).map(compile).collect())
    }

    /// Covers what the glob names, and if that is a folder, all that it holds.
    pub fn with_contents(glob: &str) -> Self {
        Self([Self::new(glob).0, Self::new(&format!("{}/", glob.trim_end_matches('/'))).0].concat())
    }

    /// The paths that a pattern would stand for, if it is aimed at one of this glob's names.
    pub fn targets_of<'g>(&'g self, file: &'g str) -> impl Iterator<Item = String> + 'g {
        let names = self.0.iter().map(|glob| path::name(glob)).filter(|_| !pattern::is_literal(file));
        names
            .filter(|name| is_aimed(path::name(file), name))
            .map(|name| format!("{}/{name}", path::parent(file)))
    }

    /// A relative glob is tried on `relative`; one that starts with `/` or `~/` on the whole path.
    pub fn matches(&self, absolute: &str, relative: Option<&str>, home: &str, ignore_case: bool) -> bool {
        self.0.iter().any(|glob| {
            let (glob, text) = match glob.strip_prefix("~/") {
                Some(glob) => (glob, path::below(absolute, home)),
                None if path::is_absolute(glob) => (glob.as_str(), Some(absolute)),
                None => (glob.as_str(), relative),
            };
            text.is_some_and(|text| match ignore_case {
                true => names_match(&glob.to_lowercase(), &text.to_lowercase()),
                false => names_match(glob, text),
            })
        })
    }
}

/// Whether a pattern spells out enough of `name`, itself a pattern, to be meant for it.
fn is_aimed(given: &str, name: &str) -> bool {
    let halves = |name| str::rsplit_once(name, '.').unwrap_or((name, ""));
    let ((stem, extension), (own_stem, own_extension)) = (halves(given), halves(name));
    match pattern::spelled_length(own_stem) {
        0 => pattern::spelled_length(extension) > 0 && pattern::matches(extension, own_extension),
        _ => pattern::spelled_length(stem) >= 3 && pattern::matches(given, name),
    }
}

/// Whether a path pattern could stand for a path, a component at a time.
pub(crate) fn names_match(glob: &str, text: &str) -> bool {
    let components = |text| str::split(text, '/').filter(|name| !name.is_empty());
    let (mut wanted, mut given) = (components(glob), components(text));
    let mut retry = None;
    loop {
        match wanted.next() {
            Some(DEEP_TEXT) => {
                retry = Some((wanted.clone(), given.clone()));
                continue;
            }
            Some(name) if given.next().is_some_and(|actual| pattern::matches(name, actual)) => continue,
            None if given.next().is_none() => return true,
            _ => {}
        }
        let Some((after_deep, from)) = &mut retry else { return false };
        if from.next().is_none() {
            return false;
        }
        (wanted, given) = (after_deep.clone(), from.clone());
    }
}
