//! A host's session, and the gates that judge its calls.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use gatepost_core::{Channel, Config, Level};

use super::Args;
use super::event::Event;
use super::host::{Host, variable};
use super::session::Session;
use crate::setup::{LocalGate, PolicyFile, Surroundings};

pub struct Run<'a> {
    args: &'a Args,
    id: &'a str,
    pub session: Session,
}

impl<'a> Run<'a> {
    pub fn of(args: &'a Args, event: &'a Event) -> Result<Self> {
        let first_root = || args.host.starting_folder(event.cwd.as_deref());
        Ok(Self {
            args,
            id: &event.session_id,
            session: Session::open(args.host, &event.session_id, first_root)?,
        })
    }

    /// A gate with the policies and grants as they are now. It can ask only if it is given time to wait.
    pub fn gate(&self, max_wait: Option<Duration>) -> Result<LocalGate> {
        let root = Path::new(&self.session.root);
        let mut surroundings = Surroundings::new(self.args.host.name(), root)?;
        let folder = self.args.host.folder()?;
        surroundings.readable = ["skills", "plugins", "plans"].map(|name| folder.join(name)).into();
        for host in Host::ALL {
            surroundings.gate_files.extend(host.settings_files(root)?);
        }
        let level = inherited_level()?;
        let config = Config {
            run_id: self.id.to_owned(),
            level,
            max_level: level,
            max_wait_ms: max_wait.map(|wait| wait.as_millis() as u64),
            channel: if max_wait.is_some() { Channel::Connected } else { Channel::Nobody },
            ..Config::default()
        };
        let open = || LocalGate::open(&PolicyFile::user(self.args.policy.as_deref())?, &surroundings, config);
        let mut local = open().context("the policy is broken")?;
        local.gate.set_grants(self.session.grants(local.status.level)?);
        Ok(local)
    }
}

fn inherited_level() -> Result<Option<Level>> {
    let level =
        |name: String| Level::from_name(&name).context("GATEPOST_LEVEL is not low, medium, high or off");
    variable("GATEPOST_LEVEL").map(level).transpose()
}
