//! Parameter expansion: the values of variables, and the operations on them.

use super::Walker;
use super::world::{Attribute, Held, World};
use crate::pattern::{self, DEEP, STAR};
use crate::tables::variables::is_secret_name;
use crate::value::{Marks, Value};
use gatepost_shell::{Operation, Parameter, Part, Word};

/// The longest value that `${x%pattern}` and its kin are worked out for.
const MAX_TRIMMED_BYTES: usize = 512;

/// Variables that bash keeps as numbers, whatever is assigned to them.
pub(super) fn is_counter(name: &str) -> bool {
    let counters = ["RANDOM", "SRANDOM", "SECONDS", "LINENO", "PPID", "UID", "EUID", "BASHPID", "OPTIND"];
    counters.contains(&name)
        || matches!(name, "EPOCHSECONDS" | "HISTCMD" | "PIPESTATUS" | "?" | "#" | "$" | "!")
}

impl<'a> Walker<'a> {
    pub(super) fn held(&mut self, name: &str, world: &World<'a>) -> Held<'a> {
        let unknown = |marks| Held::Scalar(Value::unknown(marks));
        if is_counter(name) {
            return Held::Scalar(Value::number());
        }
        if matches!(name, "@" | "*") {
            return world
                .arguments()
                .map_or(unknown(Marks::SPLITS), |arguments| Held::Array(arguments.to_vec()));
        }
        if let Ok(position @ 1..) = name.parse::<usize>() {
            return world
                .arguments()
                .map_or(unknown(Marks::NONE), |all| Held::Scalar(element(&all, position - 1)));
        }
        let set_by_bash =
            matches!(name, "_" | "FUNCNAME" | "GROUPS" | "DIRSTACK" | "REPLY" | "OPTARG" | "MAPFILE");
        match (name, world.variable(name)) {
            (_, Some(variable)) if !set_by_bash && !name.starts_with("BASH") => {
                self.spend(variable.held.size());
                (*variable.held).clone()
            }
            ("HOME", _) => Held::Scalar(Value::new(self.home)),
            ("PWD", _) => Held::Scalar(Value::new(world.folder.clone())),
            ("OLDPWD", _) => Held::Scalar(Value::new(world.previous_folder.clone())),
            _ => unknown(if is_secret_name(name) { Marks::SECRET } else { Marks::NONE }),
        }
    }

    pub(super) fn scalar(&mut self, name: &str, world: &World<'a>) -> Value<'a> {
        match self.held(name, world) {
            Held::Scalar(value) => value,
            held => held.blurred(),
        }
    }

    pub(super) fn parameter(&mut self, parameter: &Parameter<'a>, world: &mut World<'a>) -> Held<'a> {
        let index = parameter.index.as_ref().map(|index| self.subscript(parameter.name, index, world));
        let index = index
            .as_ref()
            .map(|index| &*index.text)
            .or(matches!(parameter.name, "@" | "*").then_some(parameter.name));
        let mut held = match (self.held(parameter.name, world), index) {
            (held @ Held::Array(_), Some("@")) => held,
            (held, Some("*")) if world.variable("IFS").is_some() => Held::Scalar(held.blurred()),
            (held @ Held::Array(_), Some("*")) => Held::Scalar(self.joined(held)),
            (Held::Array(values), index) => Held::Scalar(match index.unwrap_or("0") {
                index if index == "0" || !index.starts_with('0') => index
                    .parse()
                    .map_or_else(|_| Held::Array(values.clone()).blurred(), |at| element(&values, at)),
                _ => Held::Array(values).blurred(),
            }),
            (held, None) => held,
            (held, Some("@")) => Held::Scalar(held.blurred().with(Marks::SPLITS)),
            (held, Some(_)) if is_counter(parameter.name) => held,
            (held, Some(_)) => Held::Scalar(held.blurred()),
        };
        if parameter.indirect {
            held = self.indirect(parameter, &held, index, world);
        }
        if let Some(operation) = &parameter.operation {
            held = self.maybe_skipped(|walker| walker.operate(parameter.name, held, operation, world));
        }
        if self.tracing && held.blurred().has(Marks::SECRET) {
            self.attach(|walker| walker.does(crate::Action::Environment));
        }
        if parameter.length { Held::Scalar(Value::number()) } else { held }
    }

    /// Evaluates the subscript of `name`, which for an indexed array is arithmetic.
    pub(super) fn subscript(&mut self, name: &str, index: &Word<'a>, world: &mut World<'a>) -> Value<'a> {
        let index = self.expand_text(index, world);
        let associative = world.variable(name).is_some_and(|known| known.attribute == Attribute::Associative);
        if !associative && !matches!(&*index.text, "@" | "*") {
            self.arithmetic(&index, world);
        }
        index
    }

    fn indirect(
        &mut self,
        parameter: &Parameter<'a>,
        held: &Held<'a>,
        index: Option<&str>,
        world: &mut World<'a>,
    ) -> Held<'a> {
        let lists_keys =
            parameter.index.is_some() && matches!(index, Some("@" | "*")) && parameter.operation.is_none();
        if lists_keys || parameter.operation == Some(Operation::Names) {
            let is_indexed = lists_keys && matches!(held, Held::Array(_));
            return Held::Scalar(if is_indexed {
                Value::number().with(Marks::MANY)
            } else {
                Value::unknown(Marks::SPLITS)
            });
        }
        self.may_abandon_line(world);
        let target = self.joined(held.clone());
        let name = self.variable_name(&target, world);
        Held::Scalar(
            name.map_or_else(|| held.blurred(), |name| self.held(name, world).blurred()).with(Marks::SPLITS),
        )
    }

    fn operate(
        &mut self,
        name: &'a str,
        held: Held<'a>,
        operation: &Operation<'a>,
        world: &mut World<'a>,
    ) -> Held<'a> {
        let is_set = matches!(&held, Held::Scalar(value) if !value.text.is_empty() && !pattern::has_unknown(&value.text));
        let several = held.values().len() != 1
            || held.values().iter().any(|value| value.has(Marks::SPLITS | Marks::MANY));
        let mut unknown = held.blurred().with(if several { Marks::SPLITS } else { Marks::NONE });
        match operation {
            Operation::Default(word) | Operation::Assign(word) | Operation::Require(word) => {
                let other = self.expand_scalar(word, world);
                if is_set {
                    return held;
                }
                // Whichever of the two it is, it is a temp folder.
                if name == "TMPDIR" && other.text == "/tmp" && world.variable(name).is_none() {
                    return Held::Scalar(other);
                }
                unknown.marks |= other.marks;
                if matches!(operation, Operation::Assign(_)) {
                    self.set_scalar(name, unknown.clone(), world);
                }
            }
            Operation::Alternative(word) => unknown = Value::unknown(self.expand_scalar(word, world).marks),
            Operation::Trim { suffix, longest, pattern } => {
                let text = self.expand_text(pattern, world);
                let glob = match pattern.parts.as_slice() {
                    [Part::Bare(bare)] if !bare.starts_with('~') => Some(pattern::from_glob(bare)),
                    _ if text.is_literal() && !text.text.contains(['*', '?', '[', '~', '\\']) => {
                        Some(text.text.into())
                    }
                    _ => None,
                };
                if let (Held::Scalar(value), Some(glob)) = (&held, glob)
                    && self.spend(value.text.len().min(MAX_TRIMMED_BYTES).pow(2) * glob.len() / 8)
                    && let Some(trimmed) = trim(&value.text, &glob, *suffix, *longest)
                {
                    return Held::Scalar(Value::new(trimmed).with(value.marks));
                }
            }
            Operation::Rewrite(words) => {
                words.iter().for_each(|word| unknown.marks |= self.expand_text(word, world).marks)
            }
            Operation::Slice(words) => words.iter().for_each(|word| self.arithmetic_word(word, world)),
            Operation::Transform('P') => {
                self.unclear("it expands a value as a prompt, which can run commands")
            }
            Operation::Transform(_) | Operation::Names => {}
        }
        Held::Scalar(unknown)
    }
}

fn element<'a>(values: &[Value<'a>], at: usize) -> Value<'a> {
    match values.iter().take(at.saturating_add(1)).position(|value| value.has(Marks::MANY | Marks::SPLITS)) {
        None => values.get(at).cloned().unwrap_or_default(),
        Some(0) if values.len() == 1 && at == 0 => values.first().map(Value::single).unwrap_or_default(),
        Some(_) => Held::Array(values.to_vec()).blurred(),
    }
}

/// `value` without the start or the end that `glob` matches. None if that depends on what is not known.
fn trim(value: &str, glob: &str, suffix: bool, longest: bool) -> Option<String> {
    if value.len() > MAX_TRIMMED_BYTES || pattern::has_unknown(value) {
        return None;
    }
    let matches = |cut: &usize| {
        let (start, end) = value.split_at(*cut);
        let removed = if suffix { end } else { start };
        pattern::is_literal(removed) && pattern::matches(glob, removed)
    };
    let mut cuts = (0..=value.len()).filter(|cut| value.is_char_boundary(*cut));
    let cut = if suffix == longest { cuts.find(matches) } else { cuts.rfind(matches) };
    let kept = |cut| if suffix { value.split_at(cut).0 } else { value.split_at(cut).1 };
    match cut {
        _ if pattern::is_literal(value) => Some(cut.map_or(value, kept).to_owned()),
        // A wildcard that comes first could now be empty, and make what follows it an absolute path.
        Some(cut) if !suffix && kept(cut).starts_with(pattern::is_marker) && !glob.ends_with('/') => None,
        Some(cut) if !longest || pattern::is_literal(glob) => Some(kept(cut).to_owned()),
        _ if longest && !suffix && glob.chars().eq([STAR, '/']) => {
            Some(value.rsplit('/').next()?.replace(DEEP, STAR.encode_utf8(&mut [0; 4])))
        }
        _ => None,
    }
}
