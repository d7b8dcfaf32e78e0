//! Gets the standard library for `wasm32-wasip2`: from rustup, or where that cannot reach its server, from source.

use crate::system::{apt_install, conda_install, is_on_path, output, tools_folder};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const TARGET: &str = "wasm32-wasip2";
/// Rustup hangs where it has no network.
const RUSTUP_PATIENCE: Duration = Duration::from_secs(60);
const LIBC_FOLDERS: [&str; 3] = ["/usr/lib/wasm32-wasip2", "/usr/lib/wasm32-wasip1", "/usr/lib/wasm32-wasi"];

fn is_installed() -> bool {
    output(Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]))
        .is_some_and(|folder| Path::new(&folder).is_dir())
}

fn add_with_rustup() -> Result<()> {
    eprintln!("Asking rustup for {TARGET}");
    let Ok(mut rustup) = Command::new("rustup")
        .args(["target", "add", TARGET])
        .stdin(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
    else {
        return Ok(());
    };
    let start = Instant::now();
    while rustup.try_wait()?.is_none() {
        if start.elapsed() > RUSTUP_PATIENCE {
            rustup.kill()?;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(())
}

/// Sets up a `cargo build` for the target, and returns the compiler flags that it needs.
pub fn prepare(build: &mut Command) -> Result<Vec<String>> {
    let version = output(Command::new("rustc").arg("--version")).context("cannot run rustc")?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    let folder = tools_folder(&format!("rust-src-{version}"))?;
    let library = folder.join("lib/rustlib/src/rust/library");
    if !is_installed() && !library.exists() {
        add_with_rustup()?;
    }
    if is_installed() {
        return Ok(Vec::new());
    }
    if !library.exists() {
        ensure!(
            is_on_path("micromamba"),
            "run `rustup target add {TARGET}`, or install micromamba to build that target from source"
        );
        conda_install(&folder, &["--no-deps", &format!("rust-src={version}")])?;
    }
    let libc = || LIBC_FOLDERS.iter().map(PathBuf::from).find(|folder| folder.join("libc.a").exists());
    if libc().is_none() {
        apt_install(&["wasi-libc"])?;
    }
    let libc = libc().context("wasi-libc has no libc.a in any of the usual places")?;
    build
        .arg("-Zbuild-std=std,panic_abort")
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
    Ok(vec!["-Clink-self-contained=no".into(), format!("-L{}", libc.display())])
}
