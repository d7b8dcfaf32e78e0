//! Deep, long and repetitive input. A quadratic reading of these sizes would not finish.

use gatepost_shell::{ErrorKind, MAX_DEPTH, MAX_NODES, parse};

const NESTINGS: &[(&str, &str)] = &[
    ("( ", " )"),
    ("{ ", "; }"),
    ("if ", "; then a; fi"),
    ("f() { ", "; }"),
    ("case a in a) ", ";; esac"),
    ("a \"$(", ")\""),
    ("a=($(", "))"),
    ("a > >(", ")"),
    ("${a:-", "}"),
    ("${a[", "]}"),
    ("$((", "))"),
    ("$[", "]"),
];

fn error_kind(text: &str) -> Option<ErrorKind> {
    parse(text).error.map(|error| error.kind)
}

#[test]
fn the_deepest_tree_is_built_and_dropped_on_half_a_wasm_stack() {
    let check = || {
        for (open, close) in NESTINGS {
            let nest = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
            assert_eq!(error_kind(&nest(MAX_DEPTH)), None, "{open}");
            assert_eq!(error_kind(&nest(MAX_DEPTH + 1)), Some(ErrorKind::TooDeep), "{open}");
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn endless_nesting_is_a_limit() {
    let openers = NESTINGS.iter().map(|(open, _)| open.repeat(50_000));
    let heredocs = (0..200).map(|level| format!("a <<E{level}\n$(")).collect();
    let retries = format!("{}a{}", "$((".repeat(50_000), ") )".repeat(50_000));
    let retries_as_commands = format!("{}a{}", "(".repeat(50_000), ") ".repeat(50_000));
    for text in openers.chain([heredocs, retries, retries_as_commands, format!("[[ {}", "( ".repeat(50_000))])
    {
        assert!(parse(&text).error.is_some_and(|error| error.is_limit()), "{}", &text[..20]);
    }
}

#[test]
fn too_many_nodes_are_a_limit() {
    for piece in ["a ", "a;", "!;", "a= ", ">&- ", "$a", "a''", "<<a "] {
        assert_eq!(error_kind(&piece.repeat(MAX_NODES + 1)), Some(ErrorKind::TooLarge), "{piece}");
    }
}

#[test]
fn long_flat_text_is_ordinary() {
    let lines = "\tsome text, \\$ and \\\n more\n".repeat(MAX_NODES);
    for text in [
        format!("a <<'E'\n{lines}E"),
        format!("a <<-E\n{lines}E"),
        format!("a \"{lines}\""),
        format!("a{}b", "\\\n".repeat(MAX_NODES)),
        format!("{}a", "! ".repeat(MAX_NODES)),
        format!("a {}", "$/".repeat(MAX_NODES)),
        "(a); ((1)); a[1]=$((2))\n".repeat(MAX_NODES / 20),
    ] {
        assert_eq!(error_kind(&text), None, "{}", &text[..20]);
    }
}
