//! Whether a hook host would call the gate.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{Finding, State, called, codex, document, items, settings};
use crate::hook::Host;
use crate::install::find;
use crate::setup::{read_document, variable};

pub fn examine(host: Host, root: &Path) -> Finding {
    let (file, install) = (host.hooks_file()?, format!("run `gatepost install {}`", host.name()));
    let absent = Ok((State::Absent, format!("not in {}; {install}", file.display())));
    // Settings that we cannot read are no fault of the gate's if they do not name it.
    if !read_document(&file)?.is_some_and(|text| text.contains("gatepost")) {
        return absent;
    }
    let document = document(&file)?;
    let Some(first) = find(&document, host, host.events()[0].0)?.pop() else { return absent };
    for (event, stage) in host.events() {
        let mut is_intact = false;
        for found in find(&document, host, event)? {
            let covers_all =
                document.value(&found.group)?.get("matcher").is_none_or(|all| all == "" || all == "*");
            is_intact |=
                covers_all && document.value(&found.handler)? == found.command.handler(host, *stage)?;
        }
        if !is_intact {
            let fault =
                format!("its {event} entry is missing or was edited, so calls may get past it; {install}");
            return Ok((State::Inactive, fault));
        }
    }
    let switched_off = match host {
        Host::Claude => claude_switch(root)?,
        Host::Codex => codex::skipped_hook(root)?,
        Host::Gemini => gemini_switch(root)?,
    };
    if let Some(cause) = switched_off {
        return Ok((State::Inactive, cause));
    }
    check_program(&first.command.program).with_context(|| format!("every call is blocked; {install}"))?;
    called(Some(host), first.command.policy.as_deref().map(Path::new), root)
}

fn check_program(program: &Path) -> Result<()> {
    let ran = Command::new(program).arg("--version").output();
    let ran = ran.with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(ran.stdout.starts_with(b"gatepost "), "{} is not Gatepost", program.display());
    Ok(())
}

/// Settings files, weakest first.
struct Layers(Vec<(PathBuf, Value)>);

impl Layers {
    fn read(files: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        files
            .into_iter()
            .map(|file| settings(&file).map(|value| (file, value)))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// The file that decides this setting, if it gives it this value.
    fn setting(&self, pointer: &str, wanted: bool) -> Option<&Path> {
        let (file, value) =
            self.0.iter().rev().find_map(|(file, all)| Some((file, all.pointer(pointer)?)))?;
        (*value == wanted).then_some(file)
    }
}

fn system_file(on_macos: &str, elsewhere: &str) -> PathBuf {
    if cfg!(target_os = "macos") {
        Path::new("/Library/Application Support").join(on_macos)
    } else {
        elsewhere.into()
    }
}

fn claude_switch(root: &Path) -> Result<Option<String>> {
    let managed = system_file("ClaudeCode/managed-settings.json", "/etc/claude-code/managed-settings.json");
    let layers = Layers::read(Host::Claude.settings_files(root)?.into_iter().chain([managed]))?;
    let in_file =
        |key| Some(format!("`{key}` is set in {}", layers.setting(&format!("/{key}"), true)?.display()));
    let in_environment = |name| {
        let is_on = variable(name).is_some_and(|value| value != "0" && value != "false");
        is_on.then(|| format!("{name} is set, which turns hooks off"))
    };
    let in_files = ["disableAllHooks", "allowManagedHooksOnly"].into_iter().find_map(in_file);
    Ok(in_files
        .or_else(|| ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"].into_iter().find_map(in_environment)))
}

fn gemini_switch(root: &Path) -> Result<Option<String>> {
    let system = variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH").map(PathBuf::from);
    let system =
        system.unwrap_or_else(|| system_file("GeminiCli/settings.json", "/etc/gemini-cli/settings.json"));
    let user = Host::Gemini.hooks_file()?;
    let layers = Layers::read([user.clone(), root.join(".gemini/settings.json"), system.clone()])?;
    if let Some(file) = layers.setting("/hooksConfig/enabled", false) {
        return Ok(Some(format!("`hooksConfig.enabled` is false in {}", file.display())));
    }
    let disables = |all: &Value| items(&all["hooksConfig"]["disabled"]).any(|name| name == "gatepost");
    if let Some((file, _)) = layers.0.iter().find(|(_, all)| disables(all)) {
        return Ok(Some(format!("`hooksConfig.disabled` names it in {}", file.display())));
    }
    let is_trusted = match variable("GEMINI_CLI_TRUST_WORKSPACE").as_deref() {
        _ if variable("GEMINI_RESTRICTED_MODE").is_some_and(|value| value == "true") => false,
        Some("false") => false,
        Some("true") => true,
        _ => {
            Layers::read([user, system])?.setting("/security/folderTrust/enabled", false).is_some()
                || is_listed(root)?
        }
    };
    Ok((!is_trusted).then(|| "Gemini does not trust this folder, so it runs no hook here".into()))
}

/// Whether the longest of Gemini's trust rules that covers the folder trusts it.
fn is_listed(root: &Path) -> Result<bool> {
    let moved = variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from);
    let rules = settings(&moved.unwrap_or(Host::Gemini.folder()?.join("trustedFolders.json")))?;
    let covering = rules.as_object().into_iter().flatten().filter(|(folder, trust)| {
        let folder = Path::new(folder).ancestors().nth(usize::from(*trust == "TRUST_PARENT"));
        folder.and_then(|folder| folder.canonicalize().ok()).is_some_and(|folder| root.starts_with(folder))
    });
    Ok(covering.max_by_key(|(folder, _)| folder.len()).is_some_and(|(_, trust)| trust != "DO_NOT_TRUST"))
}
