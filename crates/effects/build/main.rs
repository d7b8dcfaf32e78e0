//! Compiles `programs/*.toml` into static tables, so that loading the gate parses nothing.

mod emit;
mod source;
#[path = "../src/vocabulary.rs"]
mod vocabulary;

use std::{env, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = env::var("GATEPOST_PROGRAMS").unwrap_or_else(|_| "programs".into());
    println!("cargo::rerun-if-changed={folder}");
    println!("cargo::rerun-if-env-changed=GATEPOST_PROGRAMS");
    match source::read_folder(folder.as_ref()).and_then(|programs| emit::tables(&programs)) {
        Ok(code) => fs::write(PathBuf::from(env::var("OUT_DIR")?).join("tables.rs"), code)?,
        Err(message) => message.lines().for_each(|line| println!("cargo::error={line}")),
    }
    Ok(())
}
