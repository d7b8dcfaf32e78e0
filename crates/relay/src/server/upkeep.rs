//! Background work: hearing other relays, catching what was missed, and pruning.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use sqlx::postgres::PgListener;
use tokio::time::sleep;

use super::{Relay, warn};
use crate::store::{CHANGES_CHANNEL, Location};

/// The longest a change goes unseen when its notification is lost, as behind a connection pooler.
const SWEEP_EVERY: Duration = Duration::from_secs(5);
const PRUNE_EVERY: Duration = Duration::from_secs(600);
const DAY_MS: i64 = 24 * 60 * 60 * 1000;

pub(super) async fn start(relay: &Arc<Relay>) -> Result<()> {
    prune(relay).await?;
    if let Location::Postgres(url) = &relay.store.location {
        let (relay, url) = (relay.clone(), url.clone());
        tokio::spawn(async move {
            loop {
                if let Err(error) = listen(&relay, &url).await {
                    warn("cannot hear other relays", &error);
                }
                sleep(SWEEP_EVERY).await;
            }
        });
    }
    tokio::spawn(repeat(relay.clone(), SWEEP_EVERY, "cannot check requests", |relay| async move {
        sweep(&relay).await
    }));
    tokio::spawn(repeat(
        relay.clone(),
        PRUNE_EVERY,
        "cannot prune",
        |relay| async move { prune(&relay).await },
    ));
    Ok(())
}

async fn repeat<Job: Future<Output = Result<()>>>(
    relay: Arc<Relay>,
    every: Duration,
    failure: &str,
    job: impl Fn(Arc<Relay>) -> Job,
) {
    loop {
        sleep(every).await;
        if let Err(error) = job(relay.clone()).await {
            warn(failure, &error);
        }
    }
}

async fn listen(relay: &Relay, url: &str) -> Result<()> {
    let mut listener = PgListener::connect(url).await?;
    listener.listen(CHANGES_CHANNEL).await?;
    loop {
        // Notifications sent before a connection or reconnection are lost.
        sweep(relay).await?;
        while let Some(notification) = listener.try_recv().await? {
            relay.waiters.wake(notification.payload());
        }
    }
}

/// One query stands in for every waiting agent's.
async fn sweep(relay: &Relay) -> Result<()> {
    let pending = relay.store.pending_ids().await?;
    relay.waiters.wake_closed(|id| pending.contains(id));
    Ok(())
}

async fn prune(relay: &Relay) -> Result<()> {
    relay.store.expire_overdue().await?;
    relay.store.prune(i64::from(relay.settings.keep_days) * DAY_MS).await
}
