//! Any text parses without a panic, and the same way twice.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(gatepost_shell::parse(text), gatepost_shell::parse(text));
    let _ = gatepost_shell::parse_expansions(text);
});
