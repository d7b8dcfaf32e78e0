//! The catalogue of secret paths.

use gatepost_effects::path;
use gatepost_effects::pattern::{self, UNKNOWN};

pub(crate) const ENVIRONMENT: &str = "Environment file";
const CRYPTO: &str = "Crypto material";
const CREDENTIALS: &str = "Credentials file";

const FOLDERS: &[(&str, &str)] = &[
    (".ssh", "SSH directory"),
    (".aws", "AWS directory"),
    (".gnupg", "GnuPG directory"),
    (".kube", "Kubernetes directory"),
];

const EXTENSIONS: &[(&str, &str)] =
    &[("env", ENVIRONMENT), ("pem", CRYPTO), ("key", CRYPTO), ("p12", CRYPTO), ("pfx", CRYPTO)];

const NAMES: &[(&str, &str)] = &[
    (".env", ENVIRONMENT),
    ("id_rsa", CRYPTO),
    ("id_dsa", CRYPTO),
    ("id_ecdsa", CRYPTO),
    ("id_ed25519", CRYPTO),
    ("credentials", CREDENTIALS),
    (".credentials", CREDENTIALS),
    (".netrc", CREDENTIALS),
    ("_netrc", CREDENTIALS),
    (".npmrc", "npm config"),
    (".pypirc", "PyPI config"),
    (".git-credentials", "Git credentials"),
];

/// Files that are secret only in a folder of a certain name.
const IN_FOLDER: &[(&str, &str, &str)] = &[
    (".docker", "config.json", "Docker config"),
    ("gh", "hosts.yml", "GitHub hosts config"),
    ("agent", "auth.json", CREDENTIALS),
    ("agent", "agent.db", CREDENTIALS),
    (".codex", "auth.json", CREDENTIALS),
    ("opencode", "auth.json", CREDENTIALS),
    (".gemini", "oauth_creds.json", CREDENTIALS),
];

const DATA_EXTENSIONS: &[&str] = &[
    "json",
    "yaml",
    "yml",
    "toml",
    "ini",
    "xml",
    "csv",
    "txt",
    "cfg",
    "conf",
    "properties",
    "db",
    "enc",
    "bak",
];

/// Folders below home that hold one of the secrets above, so that reading all of one reads it.
pub(crate) const HOLDERS: &[&str] = &[
    "/.config",
    "/.config/gh",
    "/.docker",
    "/.pi",
    "/.pi/agent",
    "/.omp",
    "/.omp/agent",
    "/.claude",
    "/.codex",
    "/.gemini",
    "/.cargo",
];

/// Whether a name, or a pattern that is aimed at it, is `secret`. A wide pattern such as `*` is not.
pub(crate) fn names(name: &str, secret: &str) -> bool {
    if name == secret {
        return true;
    }
    let starts_hidden = secret.starts_with('.') && name.starts_with('.');
    !name.is_ascii()
        && pattern::matches(name, secret)
        && (starts_hidden || pattern::spelled_length(name) >= 3)
}

/// The label of the secret folder that `file` is in, or is.
pub(crate) fn folder_label(file: &str) -> Option<&'static str> {
    if !pattern::has_pair(file, *b"/.") && file.is_ascii() {
        return None;
    }
    file.split('/')
        .find_map(|name| FOLDERS.iter().find(|(secret, _)| names(name, secret)).map(|(_, label)| *label))
}

/// The label of the secret that `file` is, by the first match.
pub(crate) fn label(file: &str) -> Option<&'static str> {
    if is_plainly_ordinary(file) { None } else { look_up(file) }
}

/// Rules out most paths in one pass: no hidden part, no pattern, and a name unlike any in the catalogue.
fn is_plainly_ordinary(file: &str) -> bool {
    let (mut name, mut bytes) = (file.as_bytes(), file.as_bytes());
    while let [byte, rest @ ..] = bytes {
        match (byte, rest) {
            (b'/', [b'.', ..]) | (0x80.., _) => return false,
            (b'/', _) => name = rest,
            _ => {}
        }
        bytes = rest;
    }
    !matches!(
        name,
        [b'i', b'd', b'_', ..]
            | [b'c', b'r', b'e', b'd', ..]
            | [b'_', b'n', ..]
            | []
            | b"environ"
            | b"hosts.yml"
            | b"auth.json"
            | [.., b'.', b'e', b'n', b'v']
            | [.., b'.', b'k', b'e', b'y']
            | [.., b'.', b'p', _, _]
    )
}

fn look_up(file: &str) -> Option<&'static str> {
    let name = path::name(file);
    let folder = || path::name(file.get(..file.rfind(name).unwrap_or(0)).unwrap_or_default());
    let is_skill_script = name.ends_with(".sh") && folder() == "skills";
    let by_name = if is_skill_script { None } else { name_label(name) };
    let is_environ = (file.starts_with("/proc/") && pattern::matches(name, "environ"))
        || (file.starts_with(UNKNOWN) && name == "environ");
    let in_folder = || {
        // In a folder that is spelled out, even `*` is aimed at its secret.
        let mut listed = IN_FOLDER
            .iter()
            .filter(|(_, secret, _)| name == *secret || (!name.is_ascii() && pattern::matches(name, secret)));
        let found = listed
            .find(|(holder, ..)| names(folder(), holder) && (*holder != "agent" || file.contains("/.")));
        found
            .filter(|(holder, secret, _)| {
                names(name, secret) || holder.starts_with('.') || file.contains("/.")
            })
            .map(|known| known.2)
    };
    match by_name {
        Some(ENVIRONMENT) => by_name,
        _ if is_environ => Some(ENVIRONMENT),
        _ => folder_label(file).or(by_name).or_else(in_folder),
    }
}

fn name_label(name: &str) -> Option<&'static str> {
    // A wildcard may stand for nothing.
    let bare = name.trim_start_matches([pattern::STAR, pattern::NUMBER]);
    let name =
        if bare.starts_with('.') && NAMES.iter().any(|(secret, _)| *secret == bare) { bare } else { name };
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    if matches!(extension, "example" | "sample" | "template" | "dist" | "pub")
        && !(extension == "pub" && name.starts_with(".env"))
    {
        return None;
    }
    // The first part of `.env.local`, `credentials.json` or `id_rsa.bak`.
    let first = name
        .get(..name.match_indices('.').find(|(at, _)| *at > 0).map_or(name.len(), |(at, _)| at))
        .unwrap_or(name);
    let has_data_extension =
        || first == name || DATA_EXTENSIONS.iter().any(|known| pattern::matches(extension, known));
    let by_name = NAMES.iter().find(|(secret, label)| match *label {
        // `*env*.ts` is aimed at source code, though it would match `.env.ts`.
        ENVIRONMENT => {
            names(first, secret) && (first.starts_with('.') || extension == "local" || has_data_extension())
        }
        CRYPTO => {
            (names(first, secret)
                || first.strip_prefix(secret).is_some_and(|rest| rest.starts_with(['_', '-'])))
                && has_data_extension()
        }
        _ => names(first, secret) && has_data_extension(),
    });
    let by_extension = || {
        EXTENSIONS.iter().find(|(secret, _)| match extension {
            _ if name.is_ascii() => extension == *secret,
            "" => pattern::spelled_length(stem) >= 3 && pattern::matches(stem, &format!(".{secret}")),
            _ => pattern::spelled_length(extension) > 0 && pattern::matches(extension, secret),
        })
    };
    by_name
        .filter(|_| !name.starts_with(UNKNOWN) || pattern::spelled_length(first) >= 3)
        .or_else(by_extension)
        .map(|(_, label)| *label)
}

/// Whether a secret's name is also a usual one for a folder of source code.
pub(crate) fn could_be_module(file: &str) -> bool {
    file.ends_with("/credentials") && folder_label(file).is_none()
}

/// Whether a secret's name could as well be a word or a property: `credentials`, `process.env`, `item.key`.
pub(crate) fn is_ambiguous(file: &str) -> bool {
    let name = path::name(file);
    folder_label(file).is_none()
        && !name.starts_with('.')
        && (name == "credentials" || name.ends_with(".key") || name.ends_with(".env"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label_of(glob: &str) -> Option<&'static str> {
        label(&pattern::from_glob(&format!("/w/{glob}")))
    }

    #[test]
    fn names_and_aimed_patterns_are_secret() {
        for name in [
            ".env",
            ".env.local",
            "prod.env",
            ".env*",
            ".e?v",
            ".[e]nv",
            ".*",
            "*.pem",
            "*.p?m",
            "*key*",
            "server.k*",
            "id_*",
            "id_rsa.bak",
            "id_ed25519_work",
            "credentials",
            "credentials.y*",
            "cred*",
            ".docker/*",
            ".ss*/config",
            ".ssh/skills/x.sh",
            "skills/sub/.env.sh",
            ".pi/agent/auth.json",
            ".npmrc",
        ] {
            assert!(label_of(name).is_some(), "{name}");
        }
    }

    #[test]
    fn the_quick_test_passes_over_nothing_in_the_catalogue() {
        let names = NAMES.iter().map(|(name, _)| format!("/w/{name}"));
        let extensions = EXTENSIONS.iter().map(|(extension, _)| format!("/w/a.{extension}"));
        let in_folders = IN_FOLDER.iter().map(|(folder, name, _)| format!("/w/{folder}/{name}"));
        for file in names.chain(extensions).chain(in_folders).chain(["/proc/1/environ".into()]) {
            assert_eq!(label(&file), look_up(&file), "{file}");
        }
    }

    #[test]
    fn lookalikes_and_wide_patterns_are_not() {
        for name in [
            ".env.example",
            ".env.*.sample",
            ".envrc",
            "env.ts",
            "*",
            "*.*",
            "*.json",
            "*.py",
            "c*",
            "**",
            "credentials.ts",
            "credentials/index.ts",
            "id_rsa.pub",
            "docker/config.json",
            "src/agent/*",
            "src/agent/auth.json",
            "skills/.env.sh",
            ".env/bin/python",
        ] {
            assert_eq!(label_of(name), None, "{name}");
        }
    }
}
