//! The shell's own commands, which change its state.

use super::Walker;
use super::assign::{Declared, declares};
use super::simple::Lookup;
use super::world::{Jump, Status, World, Worlds};
use crate::pattern::{self, UNKNOWN_TEXT};
use crate::value::{Marks, Stream, Value};
use crate::{Access, Action, path};

const MAX_PUSHED_FOLDERS: usize = 64;

pub(super) fn tests_a_file(operator: &str) -> bool {
    matches!(operator.as_bytes(), [b'-', letter] if b"bcdefghkprsuwxGLNOS".contains(letter))
        || matches!(operator, "-a" | "-nt" | "-ot" | "-ef")
}

/// Splits a builtin's words into its option letters with their values, and its operands.
pub(super) fn options<'w, 'a>(
    mut words: &'w [Value<'a>],
    with_value: &str,
) -> (Vec<(char, Value<'a>)>, &'w [Value<'a>]) {
    let mut letters = Vec::new();
    while let Some((word, rest)) =
        words.split_first().filter(|(word, _)| word.text.starts_with('-') && word.text != "-")
    {
        words = rest;
        if word.text == "--" {
            break;
        }
        for (at, letter) in word.text.char_indices().skip(1) {
            let mut value = Value::default();
            if with_value.contains(letter) {
                value = word.tail(at + 1);
                if let (true, Some((next, rest))) = (value.text.is_empty(), words.split_first()) {
                    (value, words) = (next.clone(), rest);
                }
                letters.push((letter, value));
                break;
            }
            letters.push((letter, value));
        }
    }
    (letters, words)
}

impl<'a> Walker<'a> {
    /// Walks a builtin, or gives the state back if the name is none.
    #[allow(clippy::result_large_err, reason = "the state is handed back, not an error")]
    pub(super) fn builtin(
        &mut self,
        words: &mut [Value<'a>],
        mut world: World<'a>,
    ) -> Result<Worlds<'a>, World<'a>> {
        let Some((name, arguments)) = words.split_first_mut() else { return Err(world) };
        let name = &*name.text;
        match name {
            "cd" | "pushd" | "popd" => return Ok(self.change_folder(name, arguments, world)),
            "command" | "builtin" | "exec" => return Ok(self.run_directly(name, arguments, world)),
            "eval" => return Ok(self.eval(arguments, world)),
            "source" | "." => return Ok(self.source_file(arguments, world)),
            "read" => return Ok(self.read(arguments, world)),
            "exit" | "return" | "break" | "continue" => return Ok(self.jump(name, arguments, world)),
            "true" | ":" => return Ok(world.with(Status::Succeeded).into()),
            "false" => return Ok(world.with(Status::Failed).into()),
            "echo" => self.echo(arguments, &mut world),
            "printf" => self.printf(arguments, &mut world),
            "pwd" => world.print(Stream::text(Value::new(format!("{}\n", world.folder)))),
            "test" | "[" => self.test(arguments, &mut world),
            "trap" => self.trap(arguments, &mut world),
            "set" => self.set_options(arguments, &mut world),
            "unset" => self.unset(arguments, &mut world),
            "let" => arguments.iter().for_each(|expression| self.arithmetic(expression, &mut world)),
            "shift" => {
                let shifted = world.arguments().filter(|all| {
                    arguments.is_empty() && all.iter().all(|a| !a.has(Marks::MANY | Marks::SPLITS))
                });
                world.scope_mut().arguments = shifted.map(|all| all.get(1..).unwrap_or_default().into());
            }
            "mapfile" | "readarray" | "getopts" | "wait" => self.fill_variable(name, arguments, &mut world),
            "shopt" => {
                let harmless = ["-s", "-q", "globstar", "failglob", "nocasematch", "inherit_errexit"];
                if !arguments.iter().all(|word| harmless.contains(&&*word.text)) {
                    self.unclear("it changes how the shell reads what follows");
                }
            }
            "type" | "dirs" | "help" | "times" | "umask" | "ulimit" | "disown" | "history" | "hash"
            | "jobs" | "alias" => {
                let changes_commands = match name {
                    "hash" => {
                        arguments.iter().any(|word| word.text.contains('p') && word.text.starts_with('-'))
                    }
                    "jobs" => arguments.iter().any(|word| word.text.contains('x')),
                    "history" => arguments.iter().any(|word| !word.is_number()),
                    "alias" => arguments.iter().any(|word| word.text.contains('=')),
                    _ => false,
                };
                if changes_commands
                    || (matches!(name, "hash" | "jobs" | "alias") && !arguments.iter().all(Value::is_literal))
                {
                    self.unclear("it changes what later commands mean");
                }
                world.print(Stream::unknown(Marks::NONE));
            }
            "enable" | "bind" | "fc" | "compgen" | "complete" => {
                self.unclear("it can run commands that it is not shown")
            }
            _ if declares(name) => {
                self.declare(words.iter().cloned().map(Declared::Word).collect(), &mut world)
            }
            _ => return Err(world),
        }
        Ok(world.with(Status::Either).into())
    }

    fn change_folder(&mut self, name: &str, arguments: &[Value<'a>], mut world: World<'a>) -> Worlds<'a> {
        let (letters, operands) = options(arguments, "");
        if name != "cd" || operands.first().is_some_and(|operand| operand.text == "-") {
            world.print(Stream::unknown(Marks::NONE));
        }
        let mut moved = world.clone().with(Status::Succeeded);
        let is_plain = letters.iter().all(|(letter, _)| name == "cd" && matches!(letter, 'L' | 'P'));
        let target = match (name, operands) {
            ("cd", []) => self.scalar("HOME", &world).text,
            ("cd", [only]) if only.text == "-" => self.scalar("OLDPWD", &world).text,
            ("popd", []) if is_plain => moved.scope_mut().pushed_folders.pop().unwrap_or(UNKNOWN_TEXT.into()),
            ("cd" | "pushd", [only])
                if is_plain
                    && !only.text.starts_with(['+', '-'])
                    && !only.has(Marks::LISTED)
                    && only.if_empty() != Some("") =>
            {
                only.text.clone()
            }
            _ => {
                moved.scope_mut().pushed_folders.clear();
                UNKNOWN_TEXT.into()
            }
        };
        if name == "pushd" {
            let pushed = &mut moved.scope_mut().pushed_folders;
            pushed.push(world.folder.clone());
            if pushed.len() > MAX_PUSHED_FOLDERS {
                pushed.clear();
            }
        }
        let mut folder = path::resolve(&world.folder, &target);
        if self.disk.has_links() && target.contains("..") {
            folder = UNKNOWN_TEXT.into();
        }
        self.spend(folder.len());
        moved.previous_folder = std::mem::replace(&mut moved.folder, folder.into());
        if world.variable("PWD").or(world.variable("OLDPWD")).is_some() {
            moved.scope_mut().variables.retain(|(name, _)| !matches!(*name, "PWD" | "OLDPWD"));
        }
        let mut worlds = Worlds::from(moved);
        worlds.add(world.with(Status::Failed));
        worlds
    }

    fn run_directly(&mut self, name: &str, arguments: &mut [Value<'a>], mut world: World<'a>) -> Worlds<'a> {
        let (letters, command) = options(arguments, "a");
        let command = command.to_vec();
        let only_looks = name == "command" && letters.iter().any(|(letter, _)| matches!(letter, 'v' | 'V'));
        arguments.iter_mut().for_each(|word| word.marks |= Marks::DATA);
        if only_looks || command.is_empty() {
            world.print(Stream::unknown(Marks::NONE));
            return world.with(Status::Either).into();
        }
        if letters.iter().any(|(letter, _)| *letter != 'p' || name != "command") {
            self.does(Action::UnlistedOption);
        }
        self.mark_as_wrapper();
        // `exec cd x` and `builtin ls` fail, so the state before the command is possible too.
        let before = (name != "command").then(|| world.clone().with(Status::Either));
        let mut worlds =
            self.deeper(|walker| walker.run(command, "", Lookup::Program, world)).unwrap_or_default();
        worlds.extend(before.map(Worlds::from).unwrap_or_default());
        worlds
    }

    fn jump(&mut self, name: &str, arguments: &[Value<'a>], world: World<'a>) -> Worlds<'a> {
        let jump = match name {
            "exit" => Jump::Exit,
            "return" => Jump::Return,
            "break" => Jump::Break,
            _ => Jump::Continue,
        };
        let mut worlds = Worlds::from(World { jump, ..world.clone() }.with(Status::Either));
        let in_loop = matches!(jump, Jump::Break | Jump::Continue);
        if in_loop && arguments.iter().any(|count| count.text != "1") {
            self.unclear("it leaves several loops at once");
        }
        // Out of place, or with bad arguments, these fail and the script goes on.
        let misplaced = (jump == Jump::Return && self.calls.is_empty()) || (in_loop && self.loops == 0);
        if misplaced || arguments.len() > 1 || !arguments.iter().all(Value::is_number) {
            worlds.add(world.with(Status::Either));
        }
        worlds
    }

    fn test(&mut self, arguments: &mut [Value<'a>], world: &mut World<'a>) {
        let mut previous: Option<&Value<'a>> = None;
        for word in &*arguments {
            let operator = previous.map_or("", |previous| &previous.text);
            let could_test_variable = operator.starts_with(pattern::UNKNOWN)
                && (word.text.contains('[') || pattern::has_unknown(&word.text));
            if matches!(operator, "-v" | "-R") || could_test_variable {
                self.variable_name(word, world);
            } else if word.has(Marks::SPLITS) {
                // The words could be `-v` and a subscript that runs a command.
                self.does(Action::UnknownValue);
            } else if tests_a_file(operator) && operator != "-a" {
                self.touch(Access::Probe, &word.text, &world.folder);
            }
            previous = Some(word);
        }
        arguments.iter_mut().for_each(|word| word.marks |= Marks::DATA);
    }

    fn set_options(&mut self, arguments: &[Value<'a>], world: &mut World<'a>) {
        if arguments.is_empty() {
            self.does(Action::Environment);
        }
        let mut words = arguments.iter().enumerate();
        while let Some((at, word)) = words.next() {
            let letters = word.text.strip_prefix(['-', '+']).filter(|letters| !matches!(*letters, "" | "-"));
            let Some(letters) = letters else {
                if word.text.starts_with(pattern::UNKNOWN) {
                    self.unclear("it changes how the shell reads what follows");
                }
                let skipped = usize::from(word.text.starts_with(['-', '+']));
                world.scope_mut().arguments =
                    arguments.get(at + skipped..).filter(|_| word.text != "-").map(Into::into);
                return;
            };
            let named =
                if letters.contains('o') { words.next().map_or("", |(_, name)| &name.text) } else { "" };
            let known = [
                "",
                "errexit",
                "nounset",
                "pipefail",
                "xtrace",
                "verbose",
                "allexport",
                "noclobber",
                "errtrace",
            ];
            if !letters.chars().all(|letter| "euxvaCEo".contains(letter)) || !known.contains(&named) {
                self.unclear("it changes how the shell reads what follows");
            }
            if letters.matches('o').count() > 1 {
                self.unclear("it changes how the shell reads what follows");
            }
            self.tracing |= letters.contains('x') || named == "xtrace";
            if letters.contains('e') || named == "errexit" {
                world.scope_mut().exits_on_failure = word.text.starts_with('-');
            }
            if letters.contains('o') && named.is_empty() {
                world.print(Stream::unknown(Marks::NONE));
            }
        }
    }
}
