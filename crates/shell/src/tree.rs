//! The syntax tree. It borrows from the text, and keeps what matters to what a line would do.

use std::borrow::Cow;

/// A byte range in the parsed text, on character boundaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// Pipelines in the order they are written.
pub type List<'a> = Vec<Pipeline<'a>>;

/// How a pipeline follows the one before it. `&&` and `||` bind left to right, as in bash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follows {
    /// First in its list, or after `;`, `&` or a newline.
    Always,
    And,
    Or,
}

/// The `time` keyword and its `-p` leave no trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline<'a> {
    pub follows: Follows,
    pub negated: bool,
    /// Set on every pipeline of an `&&`/`||` chain that ends in `&`.
    pub background: bool,
    /// Joined by `|` or `|&`. Empty for a bare `time` or `!`.
    pub commands: Vec<Command<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command<'a> {
    /// Covers the redirections, but not heredoc bodies.
    pub span: Span,
    pub kind: CommandKind<'a>,
    pub redirects: Vec<Redirect<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandKind<'a> {
    Simple {
        assignments: Vec<Assignment<'a>>,
        words: Vec<Word<'a>>,
    },
    Subshell(List<'a>),
    Group(List<'a>),
    /// `branches` holds the condition and body of the `if` and of each `elif`.
    If {
        branches: Vec<(List<'a>, List<'a>)>,
        otherwise: List<'a>,
    },
    While {
        until: bool,
        condition: List<'a>,
        body: List<'a>,
    },
    /// `for` or `select`. No `words` means the positional parameters.
    For {
        select: bool,
        name: &'a str,
        words: Option<Vec<Word<'a>>>,
        body: List<'a>,
    },
    /// `for ((header))`, with the header's three expressions as one word.
    ArithmeticFor {
        header: Word<'a>,
        body: List<'a>,
    },
    Case {
        subject: Word<'a>,
        arms: Vec<CaseArm<'a>>,
    },
    /// `((expression))`
    Arithmetic(Word<'a>),
    /// The tests of `[[ ]]`, without the logic that joins them.
    Conditional(Vec<Test<'a>>),
    Function {
        name: &'a str,
        body: Box<Command<'a>>,
    },
    Coprocess {
        name: Option<&'a str>,
        body: Box<Command<'a>>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaseArm<'a> {
    pub patterns: Vec<Word<'a>>,
    pub body: List<'a>,
    /// Ends in `;&` or `;;&`, so a later arm may run too.
    pub falls_through: bool,
}

/// One test: `-f x`, `a -eq b`, or a lone word with an empty operator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test<'a> {
    pub operator: &'a str,
    pub operands: Vec<Word<'a>>,
}

/// `name=value`, `name+=value` or `name[index]=value`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment<'a> {
    pub span: Span,
    pub name: &'a str,
    pub index: Option<Word<'a>>,
    pub append: bool,
    /// For `name=(a b)`, a word whose one part is [`Part::Array`].
    pub value: Word<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirect<'a> {
    /// From the descriptor to the end of the target, or of a heredoc's delimiter.
    pub span: Span,
    pub descriptor: Descriptor<'a>,
    pub kind: RedirectKind,
    /// For a heredoc, the body: all quoted, with `<<-` tabs removed. Its span covers the body's lines
    /// and the closing delimiter in the text, but not the newline after that.
    pub target: Word<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor<'a> {
    Default,
    Number(u32),
    /// `{name}>file`, with any subscript left in the name.
    Variable(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<`
    Read,
    /// `>`, `>|` and `&>`
    Write,
    /// `>>` and `&>>`
    Append,
    /// `<>`
    ReadWrite,
    /// `<&`
    DuplicateInput,
    /// `>&`, which writes a file when the target is not a descriptor.
    DuplicateOutput,
    /// `<<` and `<<-`
    Heredoc,
    /// `<<<`
    HereString,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word<'a> {
    pub span: Span,
    pub parts: Vec<Part<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// Unquoted text, in which braces, tildes and globs are live. Two never stand side by side,
    /// except around a line continuation. In the operand of a `${ }`, braces are not live.
    Bare(&'a str),
    /// Text made literal by any kind of quoting, with escapes decoded. `""` gives an empty one;
    /// `"$x"` gives none. `$'..'` ends at a NUL, as in bash. Two never stand side by side.
    /// The text of arithmetic and subscripts is all quoted, and keeps its single quotation marks.
    Quoted(Cow<'a, str>),
    /// `quoted` is true inside double quotes, heredocs, arithmetic and subscripts, but not in a pattern there.
    Expansion { span: Span, quoted: bool, expansion: Box<Expansion<'a>> },
    /// The `(a [k]=b)` of an assignment, also after `declare x=` and its kin.
    Array(Vec<Element<'a>>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element<'a> {
    pub index: Option<Word<'a>>,
    pub value: Word<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expansion<'a> {
    Parameter(Parameter<'a>),
    /// `$(list)`
    Command(List<'a>),
    /// The text between backquotes, unescaped. Bash parses it only when it runs, and so must the caller.
    Backquoted(Cow<'a, str>),
    /// `$((expression))` and `$[expression]`. Substitutions in it are live even in single quotes.
    Arithmetic(Word<'a>),
    /// `<(list)`
    ProcessInput(List<'a>),
    /// `>(list)`
    ProcessOutput(List<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    /// A variable, digits, or one of `@ * # ? - $ !`.
    pub name: &'a str,
    /// `${#name}`
    pub length: bool,
    /// `${!name}`, `${!name[@]}` and `${!prefix*}`
    pub indirect: bool,
    pub index: Option<Word<'a>>,
    pub operation: Option<Operation<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation<'a> {
    /// `-` and `:-`
    Default(Word<'a>),
    /// `=` and `:=`
    Assign(Word<'a>),
    /// `?` and `:?`
    Require(Word<'a>),
    /// `+` and `:+`
    Alternative(Word<'a>),
    /// `#`, `##`, `%` and `%%`
    Trim { suffix: bool, longest: bool, pattern: Word<'a> },
    /// `/pattern/replacement` in all its forms, and the case operators `^` and `,`.
    Rewrite(Vec<Word<'a>>),
    /// `:offset` and `:offset:length`, each an arithmetic expression.
    Slice(Vec<Word<'a>>),
    /// `@Q`, `@P` and the like.
    Transform(char),
    /// The `*` or `@` of `${!prefix*}`.
    Names,
}
