//! `find`: which names reach each of its actions.

use super::Walker;
use super::searches::sought_names;
use super::world::World;
use crate::pattern::{self, DEEP};
use crate::value::{Marks, Stream, Value};
use crate::{Access, Action, path};

const PLAIN_TESTS: &str = "-depth -d -empty -executable -readable -writable -true -false -nouser -nogroup -prune -quit \
    -xdev -mount -daystart -follow -noleaf -nowarn -warn -ignore_readdir_race -a -and";
const VALUE_TESTS: &str = "-type -xtype -maxdepth -mindepth -size -perm -user -group -uid -gid -links -inum -fstype \
    -mtime -atime -ctime -mmin -amin -cmin -Btime -Bmin -used -regextype -lname -ilname -newer -anewer \
    -cnewer -samefile -flags -context";
/// The most name patterns that are kept apart.
const MAX_PATTERNS: usize = 32;

/// Name patterns, one of which every file that gets this far matches. None if any file may.
type Filter = Option<Vec<String>>;

fn either(first: Filter, second: Filter) -> Filter {
    Some([first?, second?].concat()).filter(|patterns| patterns.len() <= MAX_PATTERNS)
}

struct Search<'w, 'a> {
    words: &'w [Value<'a>],
    starts: Vec<&'w Value<'a>>,
    next: usize,
    printed: Stream<'a>,
    has_action: bool,
}

impl<'a> Search<'_, 'a> {
    fn take(&mut self) -> Option<Value<'a>> {
        self.next += 1;
        self.words.get(self.next - 1).cloned()
    }
}

impl<'a> Walker<'a> {
    pub(super) fn find(&mut self, words: &mut [Value<'a>], world: &mut World<'a>) {
        let is_leading = |word: &&Value| {
            matches!(&*word.text, "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-O1" | "-O2" | "-O3" | "--")
        };
        let first = 1 + words.iter().skip(1).take_while(is_leading).count();
        let is_start = |word: &&Value| !word.text.starts_with('-') && !matches!(&*word.text, "(" | "!");
        let mut starts: Vec<_> = words.iter().skip(first).take_while(is_start).collect();
        let (next, here) = (first + starts.len(), Value::new("."));
        // A listing may be empty too.
        if starts.iter().all(|start| start.has(Marks::LISTED)) {
            starts.push(&here);
        }
        starts.iter().for_each(|start| self.touch(Access::List, &start.text, &world.folder));
        if words.iter().any(|word| word.has(Marks::SPLITS)) {
            self.does(Action::UnknownValue);
        }
        let mut search = Search { words, starts, next, printed: Stream::default(), has_action: false };
        let mut filter = self.find_alternatives(&mut search, &None, world);
        while search.next < words.len() && !self.refused() {
            filter = either(filter, self.find_alternatives(&mut search, &None, world));
        }
        if !search.has_action {
            search.printed = Stream::names(self.found_names(&search, &filter), Marks::NONE);
        }
        world.print(search.printed);
        let command = words
            .iter_mut()
            .skip_while(|word| !word.text.starts_with("-exec") && !word.text.starts_with("-ok"));
        command.skip(1).for_each(|word| word.marks |= Marks::DATA);
    }

    /// The patterns of the files that pass a filter.
    fn found_names(&mut self, search: &Search<'_, 'a>, filter: &Filter) -> Vec<String> {
        let mut names = Vec::new();
        for start in search.starts.iter().map(|start| &*start.text) {
            let size: usize = filter.iter().flatten().map(|name| start.len() + name.len()).sum();
            if !self.spend(start.len() + size) {
                break;
            }
            let Some(patterns) = filter else {
                names.push(format!("{start}/{DEEP}"));
                continue;
            };
            for name in patterns {
                names.push(format!("{start}/{DEEP}/{name}"));
                if pattern::matches(name, start) || pattern::matches(name, path::name(start)) {
                    names.push(start.to_owned());
                }
            }
        }
        names
    }

    /// Reads an expression up to its closing parenthesis, and returns which files pass it.
    fn find_alternatives(
        &mut self,
        search: &mut Search<'_, 'a>,
        outer: &Filter,
        world: &mut World<'a>,
    ) -> Filter {
        let (mut passing, mut current, mut negated) = (Some(Vec::new()), outer.clone(), false);
        while let Some(word) = search.take().filter(|_| self.spend(64 * search.starts.len())) {
            // Each step may copy the filters.
            self.spend([outer, &current, &passing].into_iter().flatten().flatten().map(String::len).sum());
            let narrowed = match &*word.text {
                ")" => break,
                "!" | "-not" => {
                    negated = true;
                    continue;
                }
                "-o" | "-or" | "," => {
                    passing = either(passing, std::mem::replace(&mut current, outer.clone()));
                    continue;
                }
                "(" => self.deeper(|walker| walker.find_alternatives(search, &current, world)).flatten(),
                "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                    search.take().filter(|name| !pattern::has_unknown(&name.text)).map(|name| {
                        let name = name.text.replace('\\', "").replace("[.]", ".");
                        vec![pattern::from_glob(&if word.text.starts_with("-i") {
                            name.to_lowercase()
                        } else {
                            name
                        })]
                    })
                }
                // A regex rules nothing out, but it may be aimed at a name.
                "-regex" | "-iregex" => search.take().map(|regex| {
                    let any = current.is_none().then(|| pattern::from_glob("*"));
                    sought_names(&regex.text).chain(any).collect()
                }),
                primary => {
                    self.find_primary(primary, search, &current, world);
                    None
                }
            };
            if let (false, Some(patterns)) = (std::mem::take(&mut negated), narrowed) {
                // Both must match. Keeping both loses nothing: either could be aimed at a secret.
                current = either(current.or(Some(Vec::new())), Some(patterns));
            }
        }
        either(passing, current)
    }

    fn find_primary(
        &mut self,
        primary: &str,
        search: &mut Search<'_, 'a>,
        filter: &Filter,
        world: &mut World<'a>,
    ) {
        let among = |list: &str| list.split(' ').any(|known| known == primary);
        if among(PLAIN_TESTS) {
            return;
        }
        if among(VALUE_TESTS) || primary.starts_with("-newer") {
            search.take();
            return;
        }
        search.has_action = true;
        let mut names = self.found_names(search, filter);
        if primary.ends_with("dir") && filter.is_none() {
            // For a starting point itself, the command runs in the folder above it.
            names.extend(
                search.starts.iter().filter(|start| start.text != ".").map(|start| start.text.to_string()),
            );
        }
        match primary {
            "-print" | "-print0" => search.printed.append(Stream::names(names, Marks::NONE)),
            "-ls" | "-printf" => {
                search.next += usize::from(primary == "-printf");
                search.printed = Stream::unknown(Marks::NONE);
            }
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => {
                let file = search.take().unwrap_or_default();
                self.touch(Access::Write, &file.text, &world.folder);
                self.record_content(
                    &path::resolve(&world.folder, &file.text),
                    Stream::unknown(Marks::NONE),
                    false,
                );
                search.next += usize::from(primary == "-fprintf");
            }
            "-delete" => names.iter().for_each(|name| self.touch(Access::Delete, name, &world.folder)),
            "-exec" | "-ok" | "-execdir" | "-okdir" => {
                self.find_command(primary.ends_with("dir"), search, names, world)
            }
            _ if pattern::is_literal(primary) => self.does(Action::UnlistedOption),
            _ => self.does(Action::UnknownValue),
        }
    }

    fn find_command(
        &mut self,
        in_own_folder: bool,
        search: &mut Search<'_, 'a>,
        names: Vec<String>,
        world: &World<'a>,
    ) {
        let (mut template, mut several) = (Vec::<Value<'a>>::new(), Marks::NONE);
        while let Some(word) = search.take().filter(|word| word.text != ";") {
            if word.text == "+" && template.last().is_some_and(|last| last.text == "{}") {
                several = Marks::MANY;
                break;
            }
            // An unknown word could be the `;`, and what follows it another action.
            if word.text == pattern::UNKNOWN_TEXT {
                self.does(Action::UnknownValue);
            }
            template.push(word);
        }
        let mut inner = world.captured();
        for mut name in names {
            if in_own_folder {
                name = path::resolve(&world.folder, &name);
                inner.folder =
                    if name.ends_with(DEEP) { name.clone() } else { path::parent(&name).to_owned() }.into();
            }
            self.run_filled(&template, "{}", &Value::new(name).with(several), &mut inner);
        }
        let printed = inner.output.map(|printed| printed.some_lines()).unwrap_or_default();
        search.printed.append(printed);
    }
}
