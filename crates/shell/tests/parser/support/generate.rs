//! Seeded scripts that are safe to run in an empty folder: they have no slash, tilde or unbounded loop,
//! and name only made-up programs.

use fastrand::Rng;

/// `%C` stands for a command, `%W` for a word, `%T` for any text and `%N` for a fresh name.
const COMMANDS: &[&str] = &[
    "%N",
    "%N %W",
    "%N %W",
    "%N %W %W",
    "%C; %C",
    "%C\n%C",
    "%C && %C",
    "! %C || %C",
    "%C | %C",
    "(%C)",
    "{ %C; }",
    "if %C; then %C; fi",
    "for v in %W; do %C; done",
    "case %W in *) %C;; esac",
    "case a in (%W|a) %C;& b) %C\nesac",
    "v=%W",
    "v=%W %N",
    "v[%T]=%W",
    "v=(%W [%T]=%W)",
    "declare v=(%W)",
    "[[ %W == %W ]]",
    "[[ a =~ (%T)|%W ]]",
    "[[ a == @(%T) ]]",
    "[[ -n %W && ( %W ) ]]",
    "((%T))",
    "((%C) )",
    "%N <<E\n%T\nE\n%C",
    "%N <<'E'\n%T\nE\n%C",
    "%N <<-E %W\n\t%T\n\tE\n%C",
    "%N <<E <<\\F\n%T\nE\n%T\nF\n%C",
    "%N <<<%W",
    ">f %C",
    "%C 2>&1",
    "{v}>f %N",
    "%N # %T\n%C",
    "time %C",
    "%N <<E && %C\n%T\nE\n%N",
];

const WORDS: &[&str] = &[
    "a",
    "b c",
    "%W%W",
    "'%T'",
    "\"%T\"",
    "\"%T\"",
    "$'%T'",
    "$\"%T\"",
    "$(%C)",
    "$(%C)",
    "$(%N)",
    "`%C`",
    "`%N`",
    "<(%C)",
    "$v",
    "${u:-%T}",
    "${u-%T}",
    "\"${u:-%T}\"",
    "${w#%T}",
    "\"${w%%%T}\"",
    "${w^%T}",
    "${w:%T}",
    "${w[%T]}",
    "${w:+%T}",
    "${u?%T}",
    "$((%T))",
    "$[%T]",
    "$((%C) )",
    "{%W,%W}",
    "\\%W",
    "$(%N <<E\n%T\nE\n)",
    "$(%N <<'E'\n%T\nE)",
    "$\\(%N\\)",
    "\\x24(%N)",
];

const NOISE: &[&str] = &[
    "\\\n", "\\\n", "\\", "'", "\"", "`", "$", "(", ")", "{", "}", "[", "]", "#", " ", "\n", "\t", ";", "|",
    "&", "<", ">", "=", "!", "E", "-", ",", "1", "\r", "é", "\nE\n",
];

struct Generator<'a> {
    random: &'a mut Rng,
    script: String,
    names: usize,
}

impl Generator<'_> {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn fill(&mut self, template: &str, depth: usize) {
        let mut characters = template.chars();
        while let Some(character) = characters.next() {
            if character != '%' {
                self.script.push(character);
                continue;
            }
            let template = match (characters.next().unwrap(), depth) {
                ('%', _) => {
                    self.script.push('%');
                    continue;
                }
                ('N', _) | ('C', 0) => {
                    self.names += 1;
                    self.script += &format!("made_up{}", self.names);
                    continue;
                }
                (_, 0) => {
                    self.pick(&["a", "1", "$(%N)", "(%N)"][..if template.contains("%T") { 4 } else { 3 }])
                }
                ('C', _) => self.pick(COMMANDS),
                ('T', _) if self.random.u8(..5) == 0 => {
                    let noise = self.pick(NOISE);
                    self.script += noise;
                    "%W"
                }
                _ => self.pick(WORDS),
            };
            self.fill(template, depth.saturating_sub(1));
        }
    }
}

/// A script from the templates, with up to `most_edits` insertions and deletions.
pub fn script(random: &mut Rng, most_edits: usize) -> String {
    let (depth, edits) = (random.usize(2..6), random.usize(..=most_edits));
    let mut generator = Generator { random, script: String::new(), names: 0 };
    generator.fill("%C", depth);
    for _ in 0..edits {
        let offset = generator.script.floor_char_boundary(generator.random.usize(..=generator.script.len()));
        if generator.random.u8(..4) == 0 && offset < generator.script.len() {
            generator.script.remove(offset);
        } else {
            let noise = generator.pick(NOISE);
            generator.script.insert_str(offset, noise);
        }
    }
    generator.script
}
