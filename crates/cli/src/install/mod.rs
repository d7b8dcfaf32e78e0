//! `gatepost install HOST` and `gatepost uninstall HOST`.

mod document;
mod entry;

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use gatepost_relay::visible;
use serde_json::json;

pub use document::Document;
use document::Span;
pub use entry::HookCommand;

use crate::hook::{Host, Stage};
use crate::setup::read_document;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "AGENT")]
    host: Host,
}

pub fn install(Args { host }: Args) -> Result<ExitCode> {
    ensure!(cfg!(unix), "the hook's entry needs a POSIX shell, so it cannot be installed on this system");
    let program = std::env::current_exe().context("cannot locate this program")?;
    let file = host.hooks_file()?;
    let changed = edit(&file, |document| {
        let policy =
            find(document, host, host.events()[0].0)?.into_iter().find_map(|found| found.command.policy);
        let command = HookCommand::new(program, policy);
        host.events().iter().try_for_each(|(event, stage)| add(document, host, event, *stage, &command))
    })?;
    let next = match host {
        Host::Claude => "Restart Claude Code",
        Host::Codex => "Codex skips a hook until you trust it: start Codex and trust all three in /hooks",
        Host::Gemini => "Gemini runs hooks only in folders that you trust. Restart it",
    };
    report(if changed { "Installed in" } else { "Already installed in" }, &file)?;
    writeln!(io::stdout(), "{next}, then check with `gatepost doctor {}`.", host.name())?;
    Ok(ExitCode::SUCCESS)
}

pub fn uninstall(Args { host }: Args) -> Result<ExitCode> {
    let file = host.hooks_file()?;
    let changed = edit(&file, |document| {
        for (event, _) in host.events() {
            while let Some(found) = find(document, host, event)?.pop() {
                found.remove(document)?;
            }
        }
        Ok(())
    })?;
    report(if changed { "Removed from" } else { "Not installed in" }, &file)?;
    Ok(ExitCode::SUCCESS)
}

fn report(what: &str, file: &Path) -> io::Result<()> {
    writeln!(io::stdout(), "{what} {}.", visible(&file.to_string_lossy()))
}

/// One of our handlers, with all that holds it: the root, `hooks`, the event's list, its group and the group's list.
pub struct Found {
    pub command: HookCommand,
    pub group: Span,
    pub handler: Span,
    holders: [Span; 5],
}

impl Found {
    /// Also removes what would be left empty.
    fn remove(&self, document: &mut Document) -> Result<()> {
        let mut child = &self.handler;
        for holder in self.holders.iter().rev() {
            let is_spent = *holder == self.group || document.children(holder)?.len() == 1;
            if !is_spent || *holder == document.root() {
                return document.remove(holder, child);
            }
            child = holder;
        }
        Ok(())
    }
}

pub fn find(document: &Document, host: Host, event: &str) -> Result<Vec<Found>> {
    let (root, mut found) = (document.root(), Vec::new());
    let Some(hooks) = document.member(&root, "hooks")? else { return Ok(found) };
    let mut search = || {
        let Some(groups) = document.member(&hooks, event)? else { return Ok(()) };
        for group in document.items(&groups)? {
            let Some(handlers) = document.member(&group, "hooks")? else { continue };
            for handler in document.items(&handlers)? {
                let holders = [&root, &hooks, &groups, &group, &handlers].map(Span::clone);
                let command = HookCommand::of(&document.value(&handler)?, host);
                found.extend(command.map(|command| Found {
                    command,
                    group: group.clone(),
                    handler,
                    holders,
                }));
            }
        }
        anyhow::Ok(())
    };
    search().with_context(|| format!("`hooks.{event}` is not one list of hook groups"))?;
    Ok(found)
}

fn add(document: &mut Document, host: Host, event: &str, stage: Stage, command: &HookCommand) -> Result<()> {
    let handler = command.handler(host, stage)?;
    ensure!(HookCommand::of(&handler, host).is_some(), "this program's name must start with `gatepost`");
    let group = json!({ "hooks": [handler] });
    let text = serde_json::to_string_pretty(&group)?;
    loop {
        match find(document, host, event)?.as_slice() {
            [] => break,
            [only] if document.value(&only.group)? == group => return Ok(()),
            // Codex knows the hooks that it trusts by their position, so the others must not move.
            [only] if document.children(&only.holders[4])?.len() == 1 => {
                document.replace(&only.group, &text);
                return Ok(());
            }
            [.., last] => last.remove(document)?,
        }
    }
    let root = document.root();
    let hooks = ensured_member(document, root, "hooks", "{}")?;
    let groups = ensured_member(document, hooks, event, "[]")?;
    document.append(&groups, &text)
}

fn ensured_member(document: &mut Document, mut object: Span, name: &str, empty: &str) -> Result<Span> {
    if document.member(&object, name)?.is_none() {
        let after = document.text.len() - object.end;
        document.append(&object, &format!("\"{name}\": {empty}"))?;
        object.end = document.text.len() - after;
    }
    document.member(&object, name)?.with_context(|| format!("cannot add `{name}`"))
}

/// Says whether the file changed.
fn edit(file: &Path, change: impl FnOnce(&mut Document) -> Result<()>) -> Result<bool> {
    let text = read_document(file)?;
    let apply = || {
        let mut document = Document::new(text)?;
        let before = document.text.clone();
        change(&mut document)?;
        let changed = document.text != before;
        if changed {
            save(file, &document.text)?;
        }
        anyhow::Ok(changed)
    };
    apply().with_context(|| format!("{} was left as it is", file.display()))
}

/// Replaces the file in one step, behind its symlink and with its mode and owner.
fn save(file: &Path, text: &str) -> Result<()> {
    let old = fs::metadata(file).ok();
    let target = if old.is_some() { file.canonicalize()? } else { std::path::absolute(file)? };
    let folder = target.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    if let Some(old) = old {
        ensure!(!old.permissions().readonly(), "it is read-only");
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            ensure!(old.nlink() == 1, "it has a hard link, which would keep the old text");
            fchown(new.as_file(), Some(old.uid()), Some(old.gid())).context("its owner cannot be kept")?;
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}
