//! Tells the core where the paths of a verdict really lead.

mod glob;

use std::fs;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use gatepost_core::Link;

/// No system opens a longer path.
const MAX_PATH_BYTES: usize = 32 * 1024;
/// Linux gives up after as many.
const MAX_LINKS_FOLLOWED: usize = 40;
/// These links name the process that reads them, so here they would describe the gate, not the tool.
const PER_PROCESS: [&str; 6] =
    ["/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/self", "/proc/thread-self"];

/// The core's paths use `/` on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

pub struct Links {
    home: String,
    real_home: String,
}

impl Links {
    pub fn new(home: &str) -> Self {
        Self { home: home.to_owned(), real_home: follow(home).path }
    }

    /// Every name by which a call or a link's target may refer to `path`.
    pub fn spellings(&self, path: &str) -> Vec<String> {
        let real = follow(path).path;
        vec![path.to_owned(), real.clone(), self.under_home(&real)]
    }

    /// As `spellings`, but another name for the home folder or an ancestor must not become a root.
    pub fn root_spellings(&self, root: &str) -> Vec<String> {
        if !Path::new(&self.real_home).starts_with(follow(root).path) {
            return self.spellings(root);
        }
        // The core drops either of these, and says so.
        vec![if Path::new(&self.home).starts_with(root) { root } else { &self.home }.to_owned()]
    }

    /// A link for each path that leads elsewhere, and for each match of a glob that does.
    pub fn resolve(&self, paths: &[String]) -> Vec<Link> {
        let (mut links, mut budget) = (Vec::new(), glob::MAX_ENTRIES);
        for path in paths.iter().filter(|path| path.len() <= MAX_PATH_BYTES) {
            for candidate in [path].into_iter().chain(&glob::expand(path, &mut budget)) {
                let real = follow(candidate);
                let target = self.under_home(&real.path);
                if target != *path && (real.is_linked || target != real.path) {
                    links.push(Link { path: path.clone(), target });
                }
            }
        }
        links
    }

    /// The core knows one home folder, so its rules for `~` need targets spelled that way.
    fn under_home(&self, real: &str) -> String {
        match real.strip_prefix(&self.real_home) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => [&self.home, rest].concat(),
            _ => real.to_owned(),
        }
    }
}

struct Destination {
    path: String,
    /// Whether a symlink was followed on the way.
    is_linked: bool,
}

/// Takes `..` after the link before it, and follows dangling links, since a write would create their target.
fn follow(path: &str) -> Destination {
    let reversed = |path: &Path| path.iter().rev().map(PathBuf::from).collect::<Vec<_>>();
    let (mut ahead, mut walked, mut followed) = (reversed(Path::new(path)), PathBuf::new(), 0);
    // Below a missing part there is nothing to look up, until `..` climbs out: `mkdir -p` can make it exist.
    let mut missing_parts = 0_usize;
    while let Some(name) = ahead.pop() {
        match name.components().next() {
            Some(Component::CurDir) | None => {}
            Some(Component::RootDir | Component::Prefix(_)) => walked.push(name),
            Some(Component::ParentDir) => {
                walked.pop();
                missing_parts = missing_parts.saturating_sub(1);
            }
            Some(Component::Normal(_)) => {
                walked.push(name);
                let is_visible =
                    missing_parts == 0 && !PER_PROCESS.iter().any(|own| walked == Path::new(own));
                match is_visible.then(|| fs::symlink_metadata(&walked)) {
                    Some(Ok(found)) if found.is_symlink() && followed < MAX_LINKS_FOLLOWED => {
                        if let Ok(target) = fs::read_link(&walked) {
                            followed += 1;
                            walked.pop();
                            ahead.extend(reversed(&target));
                        }
                    }
                    Some(Ok(_)) => {}
                    // A path that cannot be inspected cannot be followed by the tool either.
                    Some(Err(_)) | None => missing_parts += 1,
                }
            }
        }
    }
    Destination { path: with_slashes(&walked), is_linked: followed > 0 }
}
