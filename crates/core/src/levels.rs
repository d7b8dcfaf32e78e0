//! The built-in levels and the floor under them: what each effect needs, and how to say what it is.

use crate::places::{Places, could_hold, emptied_folder};
use crate::{Level, secrets};
use gatepost_effects::pattern::{self, DEEP};
use gatepost_effects::{Access, Action, path};

/// The lowest level that allows an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Low,
    Medium,
    High,
    /// Asks at every level.
    Person,
    /// The floor: denied at every level.
    Never,
}

impl Need {
    pub fn is_met_at(self, level: Level) -> bool {
        self <= match level {
            Level::Low => Self::Low,
            Level::Medium => Self::Medium,
            Level::High | Level::Off => Self::High,
        }
    }
}

/// Names of files and folders whose content runs later, or sets up an agent.
const RUN_LATER: &str = ".git .envrc .husky .mcp.json .pi .omp .agents .claude .codex .gemini .cursor .opencode \
    .windsurf .continue .kiro .qwen .roo .cline .kilocode .junie .factory .crush .goose .amp .aider.conf.yml";
const DISKS: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "md", "dm-", "loop", "block/",
    "root",
];

pub(crate) fn action(action: Action) -> (Need, &'static str) {
    use Need::{High, Low, Medium, Never, Person};
    match action {
        Action::Report | Action::Wrap => (Low, "only reports"),
        Action::Project => (Medium, "runs the project's code"),
        Action::Install => (Medium, "installs what the project declares"),
        Action::Vcs => (Medium, "changes the repository"),
        Action::AddPackage => (High, "adds a package to the project"),
        Action::Download => (High, "reads from the network"),
        Action::Push => (High, "pushes commits"),
        Action::InlineCode => (High, "runs inline code"),
        Action::Unknown => (Person, "does something the gate does not know"),
        Action::Elevate => (Person, "runs with more privileges"),
        Action::Signal => (Person, "signals other processes"),
        Action::System => (Person, "changes the system"),
        Action::GlobalInstall => (Person, "installs software outside the project"),
        Action::Upload => (Person, "sends data over the network"),
        Action::Publish => (Person, "publishes or deploys"),
        Action::ForcePush => (Person, "overwrites or deletes history on a remote"),
        Action::Discard => (Person, "discards work"),
        Action::Infrastructure => (Person, "may change a cloud, cluster, container or database"),
        Action::Configure => (Person, "changes settings that run code later"),
        Action::Environment => (Person, "may reveal the environment or a credential"),
        Action::RunsOther => (Person, "can make a program run other code"),
        Action::UnlistedFiles => (Person, "uses files that are named elsewhere"),
        Action::UnlistedOption => (Person, "has an option or operand the gate does not know"),
        Action::UnknownValue => (Person, "depends on a value the gate cannot know"),
        Action::RunsDownloadedFile => (Person, "runs a file that the same line downloads"),
        Action::MakeFilesystem => (Never, "makes or wipes a filesystem"),
        Action::ForkBomb => (Never, "is a fork bomb"),
        Action::RunsDownload => (Never, "runs a download as a program"),
        Action::Approve => (Never, "changes the gate or decides an approval"),
    }
}

pub(crate) fn verb(access: Access) -> &'static str {
    match access {
        Access::Mention | Access::Hint => "names",
        Access::Filter => "searches",
        Access::Probe => "looks at",
        Access::List => "lists",
        Access::Read => "reads",
        Access::ReadTree => "reads everything in",
        Access::Load => "loads",
        Access::Stage => "stages",
        Access::Execute => "runs code from",
        Access::WorkIn => "works in",
        Access::Write | Access::Instantiate => "writes",
        Access::Output => "writes into",
        Access::WriteTree => "changes everything in",
        Access::Link => "links to",
        Access::Move => "moves",
        Access::Delete => "deletes",
        Access::DeleteTree => "recursively deletes",
    }
}

const OUTSIDE: &str = ", outside the workspace";
const RUNS_LATER: &str = ", which can run code later";

/// What a use of a path needs, and a remark on the path. Secrets that are denied never get here.
pub(crate) fn file(places: &Places, access: Access, file: &str, is_secret: bool) -> (Need, &'static str) {
    use Access::{
        Delete, DeleteTree, Execute, Filter, Hint, Link, List, Load, Mention, Move, Probe, Read, ReadTree,
        Stage, WorkIn,
    };
    match access {
        _ if is_secret => (Need::Person, ", which is a secret"),
        Mention | Hint if places.harms_gate(Access::Write, file) => {
            (Need::Person, ", which belongs to the gate")
        }
        Mention | Hint | Filter => (Need::Low, ""),
        _ if file.starts_with(pattern::UNKNOWN) => (Need::Person, ", a path the gate cannot know"),
        Probe | List | Read | ReadTree => read(places, access, file),
        WorkIn if places.inside(file).is_some_and(|rest| rest.split('/').any(|name| name == ".git")) => {
            (Need::Person, RUNS_LATER)
        }
        Load | Stage | Execute | WorkIn if places.inside(file).is_some() => (Need::Medium, ""),
        Load | Stage | Execute | WorkIn => (Need::Person, OUTSIDE),
        Delete | Access::Write | Access::Instantiate | Access::Output if is_disk(file) => {
            (Need::Never, ", a disk device")
        }
        Delete | DeleteTree | Move | Access::WriteTree => match emptied_folder(file) {
            Some(folder) => tree(places, if access == Delete { DeleteTree } else { access }, file, folder),
            None if access == Delete => change(places, file),
            None => tree(places, access, file, file),
        },
        Link | Access::Write | Access::Instantiate | Access::Output => change(places, file),
    }
}

fn is_disk(file: &str) -> bool {
    file.strip_prefix("/dev/").is_some_and(|device| DISKS.iter().any(|disk| device.starts_with(disk)))
}

/// Whether a path below `/proc` is all of it, or a process's folder.
fn holds_environments(rest: &str) -> bool {
    rest == "/self" || rest.chars().skip(1).all(|c| c.is_ascii_digit() || pattern::is_marker(c))
}

fn read(places: &Places, access: Access, file: &str) -> (Need, &'static str) {
    let whole_tree = match (!file.is_ascii()).then(|| file.split_once(DEEP)).flatten() {
        Some((start, _)) if matches!(access, Access::Read | Access::ReadTree) => Some(path::parent(start)),
        _ if access == Access::ReadTree => Some(emptied_folder(file).unwrap_or(file)),
        _ => None,
    };
    let holds_secrets = |folder: &str| {
        could_hold(folder, &places.home)
            || path::below(folder, "/proc").is_some_and(holds_environments)
            || path::below(folder, &places.home).is_some_and(|rest| secrets::HOLDERS.contains(&rest))
    };
    match whole_tree {
        Some(folder) if holds_secrets(folder) => (Need::Person, ", which holds the user's secrets"),
        _ if places.is_readable(file) => (Need::Low, ""),
        _ => (Need::High, OUTSIDE),
    }
}

fn change(places: &Places, file: &str) -> (Need, &'static str) {
    let runs_later = |name: &str| {
        RUN_LATER.split(' ').any(|known| {
            name.starts_with('.') && pattern::matches(name, known)
                || (name.len() > 3
                    && name.contains(known.get(1..).unwrap_or(known))
                    && !name.is_ascii()
                    && pattern::matches(name, known))
        })
    };
    match places.inside(file) {
        None => (Need::Person, OUTSIDE),
        Some(rest)
            if (pattern::has_pair(rest, *b"/.") || !rest.is_ascii()) && rest.split('/').any(runs_later) =>
        {
            (Need::Person, RUNS_LATER)
        }
        Some(_) => (Need::Medium, ""),
    }
}

/// A use that takes all of `folder`, which is `file` or what `file` covers.
fn tree(places: &Places, access: Access, file: &str, folder: &str) -> (Need, &'static str) {
    let filtered = folder.contains(DEEP) && !pattern::matches(path::name(folder), path::name(&places.home));
    if access == Access::DeleteTree && !filtered && could_hold(folder, &places.home) {
        return (
            Need::Never,
            if folder == "/" { ", the whole filesystem" } else { ", which wipes the home folder" },
        );
    }
    match change(places, file) {
        (Need::Medium, _) if places.holds_a_root(folder) => (Need::Person, ", a whole workspace"),
        (Need::Medium, _) if access != Access::Move => {
            (Need::High, if folder == file { "" } else { ", all that the folder holds" })
        }
        other => other,
    }
}
