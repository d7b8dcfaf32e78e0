//! Builds `dist/gatepost.wasm`, a component whose only import is the host interface.

use crate::system::run;
use crate::wasm_target::{self, TARGET};
use anyhow::Result;
use std::fs;
use walrus::{ImportKind, Module, ModuleConfig};

const OUTPUT: &str = "dist/gatepost.wasm";
/// Smaller at the same speed, and quicker to load: V8 compiles each function on first use.
const LESS_INLINING: [&str; 4] =
    ["inline-threshold=80", "inlinehint-threshold=250", "unroll-threshold=0", "unroll-runtime=false"];

pub fn build() -> Result<()> {
    let mut cargo = crate::cargo("build -p gatepost-component --profile component --target-dir target/wasm");
    let mut flags = wasm_target::prepare(cargo.args(["--target", TARGET]))?;
    flags.push("-Clink-arg=--skip-wit-component".into());
    flags.push("-Ctarget-feature=+simd128".into());
    flags.extend(LESS_INLINING.map(|option| format!("-Cllvm-args=-{option}")));
    run(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))?;
    let linked = format!("target/wasm/{TARGET}/component/gatepost_component.wasm");
    let mut module = ModuleConfig::new()
        .generate_producers_section(false)
        .generate_name_section(false)
        .parse_file(linked)?;
    remove_wasi(&mut module)?;
    let component =
        wit_component::ComponentEncoder::default().validate(true).module(&module.emit_wasm())?.encode()?;
    fs::create_dir_all("dist")?;
    let temporary = format!("{OUTPUT}.{}", std::process::id());
    fs::write(&temporary, &component)?;
    fs::rename(temporary, OUTPUT)?;
    eprintln!("Built {OUTPUT} ({} KiB)", component.len() / 1024);
    Ok(())
}

/// The standard library imports WASI for hash seeds and panic messages. Seeds become fixed, and the rest traps.
fn remove_wasi(module: &mut Module) -> Result<()> {
    let from_wasi = module.imports.iter().filter(|import| import.module.starts_with("wasi"));
    let functions: Vec<_> = from_wasi
        .filter_map(|import| match import.kind {
            ImportKind::Function(function) => Some((function, import.name.clone())),
            _ => None,
        })
        .collect();
    for (function, name) in functions {
        module.replace_imported_func(function, |(body, _)| match name.as_str() {
            "insecure-seed" => {}
            "random_get" => _ = body.i32_const(0),
            _ => _ = body.unreachable(),
        })?;
    }
    walrus::passes::gc::run(module);
    Ok(())
}
