//! `gatepost relay`: the commands that open the database.

use std::ffi::OsString;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};

use super::describe;
use super::serve::{ServeOptions, sign_in_link};
use crate::store::{Location, Role, Store, now_ms};
use crate::{http, visible};

const MAX_NAME_CHARS: usize = 64;

#[derive(Debug, Subcommand)]
pub enum RelayCommand {
    /// Run the relay and its inbox
    Serve {
        #[command(flatten)]
        options: ServeOptions,
        #[command(flatten)]
        database: Database,
    },
    /// Print a new token
    Token {
        #[arg(long)]
        role: Role,
        /// Shown in the inbox, and recorded as the actor of an approver's answers
        #[arg(long, value_parser = parse_name)]
        name: String,
        /// Print a one-time sign-in link to the inbox at this URL instead
        #[arg(long, value_name = "URL", value_parser = http::base_url)]
        link: Option<String>,
        #[command(flatten)]
        database: Database,
    },
    /// List the tokens that work
    Tokens {
        #[command(flatten)]
        database: Database,
    },
    /// Revoke every token with this name, and cancel its pending requests
    Revoke {
        name: String,
        #[command(flatten)]
        database: Database,
    },
}

#[derive(Args, Debug)]
pub struct Database {
    /// A SQLite file or a postgres:// URL [default: gatepost/relay.db in pi's agent folder]
    #[arg(long, value_name = "FILE_OR_URL", env = "GATEPOST_DATABASE", hide_env_values = true)]
    database: Option<OsString>,
}

impl Database {
    fn location(&self, state_folder: &Path) -> Result<Location> {
        match &self.database {
            Some(database) => Location::parse(database),
            None => Ok(Location::File(state_folder.join("relay.db"))),
        }
    }
}

impl RelayCommand {
    pub fn run(self, state_folder: &Path) -> Result<ExitCode> {
        let (Self::Serve { database, .. }
        | Self::Token { database, .. }
        | Self::Tokens { database }
        | Self::Revoke { database, .. }) = &self;
        let location = database.location(state_folder)?;
        tokio::runtime::Runtime::new()?.block_on(async {
            match self {
                Self::Serve { options, .. } => options.serve(location).await,
                Self::Token { role, name, link, .. } => create(location, role, &name, link).await,
                Self::Tokens { .. } => list(location).await,
                Self::Revoke { name, .. } => revoke(location, &name).await,
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

async fn create(location: Location, role: Role, name: &str, link: Option<String>) -> Result<()> {
    ensure!(link.is_none() || role == Role::Approver, "--link needs --role approver");
    if let Location::File(path) = &location
        && !path.exists()
        && stderr().is_terminal()
    {
        eprintln!("Creating a new database at {}", visible(&path.to_string_lossy()));
    }
    let store = Store::open(location).await?;
    let secret = match link {
        Some(url) => sign_in_link(&url, &store.create_sign_in_code(name).await?),
        None => store.create_token(name, role).await?,
    };
    store.close().await;
    Ok(writeln!(stdout(), "{secret}")?)
}

async fn list(location: Location) -> Result<()> {
    let store = open_existing(location).await?;
    let tokens = store.tokens().await?;
    store.close().await;
    let width = tokens.iter().map(|token| token.name.chars().count()).max().unwrap_or(0);
    for token in tokens {
        let age = describe::duration(now_ms() - token.created_at);
        let note = if token.is_unused_link { " (link not yet used)" } else { "" };
        writeln!(
            stdout(),
            "{:width$}  {:8}  made {age} ago{note}",
            visible(&token.name),
            token.role.as_str()
        )?;
    }
    Ok(())
}

async fn revoke(location: Location, name: &str) -> Result<()> {
    let store = open_existing(location).await?;
    let count = store.revoke(name).await?;
    store.close().await;
    let name = visible(name);
    ensure!(count > 0, "no token is named \"{name}\"; `gatepost relay tokens` lists them");
    Ok(writeln!(stdout(), "Revoked {count} token{} named \"{name}\".", if count == 1 { "" } else { "s" })?)
}

/// A mistyped path must not look like a relay with no tokens.
async fn open_existing(location: Location) -> Result<Store> {
    if let Location::File(path) = &location {
        ensure!(path.exists(), "there is no database at {}", path.display());
    }
    Store::open(location).await
}

fn parse_name(name: &str) -> Result<String> {
    ensure!(
        (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && name.trim() == name && visible(name) == name,
        "a name is 1 to {MAX_NAME_CHARS} visible characters"
    );
    Ok(name.to_owned())
}
