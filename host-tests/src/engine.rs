//! Compiles `dist/gatepost.wasm`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use wasmtime::Result;
use wasmtime::component::Component;
use wasmtime::error::Context;
use wasmtime::{Config, Engine, OptLevel};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A debug build of Cranelift is slow, so it does not optimise, and the last result is kept in `target/`.
pub fn compile() -> Result<Component> {
    let bytes = fs::read(repository().join("dist/gatepost.wasm"))
        .context("cannot read dist/gatepost.wasm: run `cargo xtask component`")?;
    let level = if cfg!(debug_assertions) { OptLevel::None } else { OptLevel::Speed };
    let engine = Engine::new(Config::new().cranelift_opt_level(level))?;
    let mut hasher = DefaultHasher::new();
    (&bytes, engine.precompile_compatibility_hash()).hash(&mut hasher);
    let key = hasher.finish().to_le_bytes();
    let cache = repository().join(format!("target/component-{level:?}.cache"));
    if let Some(compiled) = fs::read(&cache).unwrap_or_default().strip_prefix(&key) {
        // SAFETY: only this function writes the file, whole, with what `serialize` gave it.
        return unsafe { Component::deserialize(&engine, compiled) };
    }
    let component = Component::new(&engine, &bytes)?;
    let draft = cache.with_extension(std::process::id().to_string());
    fs::create_dir_all(repository().join("target"))?;
    fs::write(&draft, [key.as_slice(), &component.serialize()?].concat())?;
    fs::rename(draft, cache)?;
    Ok(component)
}
