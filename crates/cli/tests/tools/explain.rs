use serde_json::json;

use crate::home::Home;

fn picture(command: &str) -> Vec<String> {
    let out = Home::new().run(&["explain", command]).out;
    out.lines().take_while(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[test]
fn the_underline_counts_columns_not_bytes() {
    for (before, columns) in [("日本語", 6), ("e\u{301}", 1), ("👍", 2), ("\x1b", 8), ("\t", 4)] {
        let rows = picture(&format!("echo '{before}'; cat .env"));
        assert_eq!(rows[1], format!("  | {}^^^^^^^^", " ".repeat(9 + columns)), "{before}");
    }
}

#[test]
fn a_fault_is_underlined_on_each_of_its_lines_and_milder_parts_are_not() {
    let expected = ["1 | git push", "2 | ls; cat \\", "  |     ^^^^^", "3 | .env; pwd", "  | ^^^^"];
    assert_eq!(picture("git push\nls; cat \\\n.env; pwd"), expected);
}

#[test]
fn long_text_is_wrapped_and_cut_to_the_fault() {
    let rows = picture(&format!("{}echo {}; cat .env", "ls\n".repeat(20), "x".repeat(61)));
    let wrapped = format!("21 | echo {}; cat ", "x".repeat(61));
    let marks = format!("   | {}^^^^", " ".repeat(68));
    assert_eq!(rows, ["…", "18 | ls", "19 | ls", "20 | ls", &wrapped, &marks, "   | .env", "   | ^^^^"]);
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let (home, line) = (Home::new(), "touch '/etc/\x1b[2J\u{9b}\u{202e}'");
    for args in [&["explain", line][..], &["explain", "--json", line], &["check", line]] {
        assert!(!home.run(args).out.contains(['\x1b', '\u{9b}', '\u{202e}']), "{args:?}");
    }
    assert_eq!(home.run(&["explain", "--json", line]).json()["parts"][0]["text"], line);
}

#[test]
fn json_gives_each_part_its_range_and_step() {
    let run = Home::new().run(&["explain", "--json", "ls && cat .env"]);
    let report = run.json();
    let parts = report["parts"].as_array().unwrap().iter();
    let parts: Vec<_> = parts.map(|part| json!([part["start"], part["end"], part["step"]])).collect();
    assert_eq!((run.code, &report["step"]), (1, &json!("secret")));
    assert_eq!(parts, [json!([0, 2, "built-in"]), json!([6, 14, "secret"])]);
}
