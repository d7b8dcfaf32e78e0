//! Uses of paths, and what the line has done to the disk so far: files written, links made, downloads.

use super::world::World;
use super::{MAX_WORK, Walker};
use crate::effect::{Effect, FileUse};
use crate::value::{Content, Marks, Stream, Value};
use crate::{Access, Action, path, pattern};

/// Paths that stand for the pipes of process substitutions start so.
const PIPE: &str = "/dev/fd/pipe-";
/// The most links that one path is followed through.
const MAX_HOPS: usize = 8;
const MAX_LINKS: usize = 100;

#[derive(Default)]
pub(super) struct Disk<'a> {
    /// Every content that a file may have been given, oldest first.
    written: Vec<(String, Stream<'a>)>,
    links: Vec<(String, String)>,
    /// The names that downloads may have been saved under.
    fetched_names: Vec<String>,
    has_patterns: bool,
    /// Scripts that a loop may run again, or that may still be running.
    pub open_scripts: Vec<String>,
    /// A file was opened on a descriptor that `/dev/stdout` could then name for writing.
    pub may_reopen: bool,
}

pub(super) fn is_pipe(path: &str) -> bool {
    path.strip_prefix(PIPE).is_some_and(|number| !number.contains('/'))
}

fn could_be_same(first: &str, second: &str) -> bool {
    let covers = |wide: &str, other: &str| {
        !pattern::is_literal(wide)
            && (pattern::matches(wide, other)
                || pattern::matches(&wide.replace(&format!("/{}", pattern::DEEP), ""), other))
    };
    first == second || covers(first, second) || covers(second, first)
}

impl<'a> Disk<'a> {
    pub fn new_pipe(&mut self, content: Stream<'a>) -> String {
        let pipe = format!("{PIPE}{}", self.written.len());
        self.written.push((pipe.clone(), content));
        pipe
    }

    pub fn versions<'d>(&'d self, file: &'d str) -> impl Iterator<Item = &'d Stream<'a>> {
        self.written.iter().filter(move |(known, _)| could_be_same(known, file)).map(|(_, content)| content)
    }

    pub fn marks_of(&self, file: &str) -> Marks {
        let fetched =
            self.fetched_names.iter().any(|name| file.split('/').any(|part| could_be_same(part, name)));
        let holding = self
            .written
            .iter()
            .filter(|(known, _)| path::is_within(file, known) || could_be_same(known, file));
        holding.fold(if fetched { Marks::DOWNLOADED } else { Marks::NONE }, |all, (_, content)| {
            all | content.marks
        })
    }

    /// Whether a download that a project's tools could pick up as code was saved in a folder.
    fn holds_downloaded_code(&self, folder: &str) -> bool {
        const DATA: &str =
            "csv tsv txt html xml md json jsonl png jpg svg pdf log zip gz tgz xz tar bin dat parquet";
        let is_code = |name: &str| {
            let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
            matches!(name, "package.json" | "pom.xml" | "CMakeLists.txt" | "requirements.txt")
                || if extension.is_empty() {
                    name.ends_with("file")
                } else {
                    !DATA.split(' ').any(|known| known == extension)
                }
        };
        self.written.iter().any(|(file, content)| {
            content.marks.has(Marks::DOWNLOADED) && path::is_within(file, folder) && is_code(path::name(file))
        })
    }

    /// The files that the line wrote below `folder`, as they would be named below `other`.
    pub fn moved_below(&self, folder: &str, other: &str) -> Vec<(String, Stream<'a>)> {
        let moved = |(file, content): &(String, Stream<'a>)| {
            Some((
                other.to_owned() + path::below(file, folder).filter(|rest| !rest.is_empty())?,
                content.clone(),
            ))
        };
        self.written.iter().filter_map(moved).collect()
    }

    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    pub fn note_download(&mut self, address: &str) {
        let name = path::name(address.split(['?', '#', pattern::ONE]).next().unwrap_or_default());
        if address.contains('/') {
            let unpacked =
                [".git", ".gz", ".xz", ".bz2", ".zst"].iter().find_map(|end| name.strip_suffix(end));
            self.fetched_names.extend([name].into_iter().chain(unpacked).map(str::to_owned));
        }
    }

    /// Says whether the link can be followed: its name is literal, and there are not too many.
    pub fn note_link(&mut self, link: String, target: String) -> bool {
        let can_follow = pattern::is_known(&link) && self.links.len() < MAX_LINKS;
        self.links.extend(can_follow.then_some((link, target)));
        can_follow
    }

    /// A bound on the work of comparing a path with all that is known.
    pub fn cost(&self, file: &str) -> usize {
        let per_file = if self.has_patterns || !pattern::is_literal(file) { 16 * file.len() } else { 16 };
        // Its names are compared one by one, which tells only in a path longer than any real one.
        let overlong = 16 * file.len().saturating_sub(path::MAX_REAL_BYTES);
        let through_links = self.links.len().saturating_mul(file.len()).saturating_mul(file.len()) / 4;
        // In 32 bits, the products could wrap round to a small cost.
        overlong + self.size().saturating_mul(per_file).min(MAX_WORK) + through_links.min(MAX_WORK)
    }

    pub fn is_link(&self, file: &str) -> bool {
        self.links.iter().any(|(link, _)| link == file)
    }

    pub fn is_linked(&self, file: &str) -> bool {
        self.links.iter().any(|(link, _)| path::is_within(file, link))
    }

    fn size(&self) -> usize {
        self.written.len() + self.links.len() + self.fetched_names.len() + self.open_scripts.len()
    }

    /// Where a path leads through the links that the line made. `spelled` may hold `..`.
    fn through_links(&self, spelled: &str) -> Vec<String> {
        let (mut found, mut walked, mut rest) = (Vec::new(), String::new(), spelled);
        while self.has_links() && !rest.is_empty() {
            let name;
            (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
            walked = path::resolve(&walked, name);
            let targets = self.links.iter().filter(|(link, _)| could_be_same(link, &walked));
            found.extend(targets.map(|(_, target)| format!("{target}/{rest}")));
        }
        found
    }
}

impl<'a> Walker<'a> {
    /// Adds a use of a path that is written relative to `folder`.
    pub(super) fn touch(&mut self, access: Access, written: &str, folder: &str) {
        if written.is_empty() || !self.spend(64 + written.len() + folder.len()) {
            return;
        }
        if access == Access::Execute
            && written.split_once(':').is_some_and(|(_, rest)| rest.starts_with("//"))
        {
            self.does(Action::RunsDownloadedFile);
        }
        let path = path::resolve(folder, written);
        if path.as_bytes().first_chunk() == Some(b"/dev/") && self.is_stream(access, &path) {
            return;
        }
        if (self.defining && pattern::has_unknown(&path))
            || (self.disk.size() > 0 && !self.spend(self.disk.cost(&path)))
        {
            return;
        }
        let spell =
            || if written.starts_with('/') { written.to_owned() } else { format!("{folder}/{written}") };
        let goes_up = pattern::has_pair(written, *b"..") && written.split('/').any(|name| name == "..");
        if !self.disk.links.is_empty() {
            self.follow_links(access, &spell());
        }
        if self.disk.size() > 0
            && matches!(access, Access::Execute | Access::WorkIn)
            && (self.disk.marks_of(&path).has(Marks::DOWNLOADED) || self.disk.holds_downloaded_code(&path))
        {
            self.does(Action::RunsDownloadedFile);
        }
        // A glob would later hand such a name to a program as an option.
        if access == Access::Write && path::name(&path).starts_with('-') {
            self.does(Action::UnlistedOption);
        }
        let (spelled, is_folder) = (goes_up.then(spell), written.ends_with('/'));
        self.emit(Effect::File(FileUse { access, path, spelled, is_folder }));
    }

    fn follow_links(&mut self, access: Access, spelled: &str) {
        let mut pending = self.disk.through_links(spelled);
        for _ in 0..MAX_HOPS {
            let Some(target) = pending.pop() else { return };
            if !self.spend(self.disk.cost(&target)) {
                return;
            }
            pending.extend(self.disk.through_links(&target));
            let path = path::resolve("/", &target);
            self.emit(Effect::File(FileUse { access, path, spelled: None, is_folder: false }));
        }
        self.does(Action::UnknownValue);
    }

    /// Whether a path under `/dev` is a stream and no file. A socket is an effect of its own.
    fn is_stream(&mut self, access: Access, path: &str) -> bool {
        let reads = matches!(
            access,
            Access::Read | Access::ReadTree | Access::Probe | Access::List | Access::Mention
        );
        if path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/") {
            self.does(Action::Upload);
            return true;
        }
        match path {
            "/dev/null" => {
                reads || matches!(access, Access::Write | Access::Output | Access::Execute | Access::Load)
            }
            "/dev/stdout" | "/dev/stderr" | "/dev/fd/1" | "/dev/fd/2" | "/dev/tty" => {
                reads || (access == Access::Write && !self.disk.may_reopen)
            }
            "/dev/stdin" | "/dev/zero" | "/dev/random" | "/dev/urandom" => reads,
            _ if is_pipe(path) => reads || access == Access::Write,
            _ => reads && path.strip_prefix("/dev/fd/").is_some_and(|name| Value::new(name).is_number()),
        }
    }

    /// Notes what a file is given, so that running it later in the line is judged by that.
    pub(super) fn record_content(&mut self, file: &str, mut content: Stream<'a>, append: bool) {
        if file.starts_with("/dev/") || !self.spend(self.disk.cost(file) + content.size()) {
            return;
        }
        self.disk.has_patterns |= !pattern::is_literal(file);
        if let (true, Some(mut before)) = (append, self.disk.versions(file).last().cloned()) {
            if let Content::Text(text) = &before.content {
                self.spend(text.len());
            }
            before.append(content);
            content = before;
        }
        for target in self.disk.through_links(file).into_iter().take(MAX_HOPS) {
            self.disk.written.push((path::resolve("/", &target), content.clone()));
        }
        if !self.disk.written.iter().any(|(known, version)| known == file && *version == content) {
            self.disk.written.push((file.to_owned(), content));
            if self.disk.open_scripts.iter().any(|script| could_be_same(script, file)) {
                self.unclear("it writes a script that an earlier command may still run");
            }
        }
    }

    /// A glob among words that are only data still lists a folder.
    pub(super) fn list_globs(&mut self, words: &[Value<'a>], world: &World<'a>) {
        for word in words.iter().filter(|word| word.has(Marks::MANY) && pattern::has_glob(&word.text)) {
            self.touch(Access::Probe, &word.text, &world.folder);
        }
    }

    /// The words after the name of a program that may do anything with them.
    pub(super) fn mention_all(&mut self, words: &[Value<'a>], folder: &str) {
        for (previous, word) in words.iter().zip(words.iter().skip(1)) {
            self.mention(&previous.text, &word.text, folder);
        }
    }

    pub(super) fn mention(&mut self, previous: &str, word: &str, folder: &str) {
        let loads = previous == "--env-file" || word.starts_with("--env-file=");
        let path = word.split_once('=').map_or(word, |(_, value)| value).trim_start_matches('@');
        if pattern::has_unknown(word) {
            self.does(Action::UnknownValue);
        }
        if let Some(action) = crate::tables::script_action(path::name(previous), word) {
            self.does(action);
        }
        if !path.starts_with('-') && !path.contains([' ', '\n']) && !path.contains("://") {
            self.touch(if loads { Access::Load } else { Access::Mention }, path, folder);
        }
    }
}
