//! What is refused, and what is kept of it.

use gatepost_shell::{ErrorKind, parse};

use crate::support::bash;
use crate::support::outline::Outline;

#[test]
fn bad_syntax_is_refused_as_bash_refuses_it() {
    let operators =
        ["; a", "a;;", "a & ;", "a &&", "a |", "| a", "a | ! b", "a >", "a > 2>f", "a <<", "a )", "a (b)"];
    let quotes = ["'a", "\"a", "`a", "$'a\\'", "$(a", "${a", "$((1)", "$[1", "$(if)", "a !(b)", "a[1"];
    let compounds = [
        "()",
        "{ }",
        "{ a }",
        "{ a; } b",
        "{ (a) >f }",
        "if a; fi",
        "if a; then fi",
        "while a; done",
        "for x { a; }",
        "for x in a do b; done",
        "for ((1;2)); do a; done",
        "case a in b c) ;; esac",
        "case a in b) c esac",
        "f() a",
        "a=1 f() { b; }",
        "done",
        "in",
        "]]",
        "time &",
        "coproc",
    ];
    let arrays = ["a b=(c)", "a=(b; c)", "a=((b))", "a=1 >f b=(c)", "declare >f a=(b)"];
    let tests = [
        "[[ a b ]]",
        "[[ -f ]]",
        "[[ a == ]]",
        "[[ a\n]]",
        "[[ (a ]]",
        "[[ a -a b ]]",
        "[[ 1<2 ]]",
        "[[ a << b ]]",
    ];
    for text in [&operators[..], &quotes, &compounds, &arrays, &tests].concat() {
        assert!(parse(text).error.is_some(), "{text:?} is accepted");
        assert!(!bash::accepts(text), "bash accepts {text:?}");
    }
}

#[test]
fn errors_name_their_cause_and_place() {
    for (text, message, offset) in [
        ("a \"b", "unclosed double quote", 2),
        ("a $(b 'c)", "unclosed single quote", 6),
        ("if a; then b", "expected `fi`", 12),
        ("a; fi", "unexpected token", 3),
        ("a ${ b; }", "bad substitution", 2),
        ("long enough for a chunk\0", "control character", 23),
        ("a \"\x01$(b)\" and more", "control character", 3),
        ("r\x7fm and more", "control character", 1),
        ("a <<E\n`b\nE", "unclosed backquote", 6),
    ] {
        let error = parse(text).error.unwrap();
        assert_eq!(
            (error.to_string().as_str(), error.offset, error.is_limit()),
            (message, offset, false),
            "{text:?}"
        );
    }
}

#[test]
fn what_bash_reads_in_two_ways_is_ambiguous() {
    for (quirk, text) in [
        ("dropped quotes join a dollar", r#"a "${x:-"$"(b)}""#),
        ("dropped quotes take a backslash along", r#"a "${x:-"$\(b)"}""#),
        ("dropped quotes lengthen a name", r#"a "${x:-"$y"z}""#),
        ("decoded text is expanded", r#"a "${x:-$'\x24(b)'}""#),
        ("decoded text is not text", r"a $'\xc3'$'\xa9'"),
        ("old versions expand a quoted replacement", r#"a "${x/y/'$(b)'}""#),
        ("a subscript is expanded twice", r"x=([\$(b)]=1)"),
        ("an operand in a subscript is expanded twice", r"x=([${y:-\$(b)}]=1)"),
        ("a subscript is split after a redirection", "x=1 >f y[;b;]=2"),
        ("a descriptor's subscript runs", "a {x['$(b)']}>f"),
        ("braces make an expansion", "a {$,}HOME"),
        ("braces lengthen a name", "a $x{y,z}"),
        ("braces make a backslash", "a {Z..a}'$(b)'"),
        ("a name is split over lines", "a $x\\\ny"),
        ("the second dollar opens a substitution", "a \"$$(b)\""),
        ("a reprint loses a semicolon", "a $(b <<E\nE\nc; d)"),
        ("a reprint moves a body", "a $(if b <<E\nE\nthen c\nfi)"),
        ("a reprint wakes a keyword", "a $(>f ! b)"),
        ("a reprint ends a case", "a $(case x in (esac) b;; esac)"),
        ("a reprint names a coprocess", "a $(coproc b)"),
        ("a body lies outside its substitution", "a $(b <<E)\nc\nE"),
        ("a line only starts like the delimiter", "a $(b <<E\nE c)"),
        ("a delimiter is rewritten", "a <<$(b  c)\n$(b c)\nd"),
        ("a body's continuation is in a comment", "a <<E\n$(b #\\\n'\nc\n#'\n)\nE"),
        ("a body is pushed back", "((a <<E\nb\nE\n) )"),
        ("a counted parenthesis is in a pattern", "a $(( $(case x in x) b;; esac) ))"),
        ("a pattern hides that it is arithmetic", "(( $(case x in x) a;; esac) + '$(b)' ))"),
        ("a heredoc lies in a subscript", "x[$(a <<E\nb\nE\n)]=1"),
        ("a pushed-back line is not the last", "a $(b <<E\nE); for x\nin y; do c; done"),
        ("an array's backslash escapes nothing", r"$(x=(a\(b\)))"),
        ("the last backslash may vanish", "a 'b\nc' d\\"),
    ] {
        let kind = parse(text).error.map(|error| error.kind);
        assert!(matches!(kind, Some(ErrorKind::Ambiguous(_))), "{quirk}: {kind:?}");
    }
}

#[test]
fn commands_read_before_an_error_are_kept() {
    for (text, shape) in [
        ("a; b c \"d", "<a>; <b c>"),
        ("a | b &&", "<a> | <b> && "),
        ("a b >", "<a b>"),
        ("a b (", "<a b>"),
        ("a b\0c", "<a b>"),
        ("if a; then b", "if(<a>, <b>) else()"),
        ("f() { a", "group(<a>)"),
        ("a \"$(b) $(c d", "<a>; test(\"run(<b>)+' '+\"run(<c d>))"),
        ("x=($(a) '", "test(array(run(<a>) ))"),
        ("a <<E; b\n$(c) `\nE\nd", "<a> Heredoc(\"run(<c>)+' '); <b>; <d>"),
        ("a ${}; b", "<a ${}>; <b>"),
    ] {
        let parsed = parse(text);
        assert!(parsed.error.is_some(), "{text:?} is accepted");
        assert_eq!(Outline::new(text).list(&parsed.list), shape, "{text:?}");
    }
}
