//! Announces new requests. A message links to the inbox and holds no token; a failure is only logged.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;

use super::warn;
use crate::api::Status;
use crate::{http, visible};

const MAX_QUEUED: usize = 1000;
const TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_AFTER: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum WebhookFormat {
    Json,
    Ntfy,
    Slack,
}

pub(crate) struct Webhook(SyncSender<Status>);

struct Target {
    agent: ureq::Agent,
    url: String,
    format: WebhookFormat,
    inbox_url: String,
}

impl Webhook {
    pub fn start(url: String, format: WebhookFormat, inbox_url: String) -> Result<Self> {
        let agent = http::agent_for(&url).context("the webhook's URL is wrong")?;
        let target = Target { agent, url, format, inbox_url };
        let (queue, requests) = sync_channel(MAX_QUEUED);
        std::thread::spawn(move || {
            for status in requests {
                if let Err(error) = target.deliver(&status) {
                    warn(&format!("the webhook failed for request {}", status.id), &error);
                }
            }
        });
        Ok(Self(queue))
    }

    pub(super) fn announce(&self, status: &Status) {
        if self.0.try_send(status.clone()).is_err() {
            warn(&format!("the webhook skipped request {}", status.id), &anyhow!("its queue is full"));
        }
    }
}

impl Target {
    fn deliver(&self, status: &Status) -> Result<()> {
        for pause in RETRY_AFTER {
            if self.post(status).is_ok() {
                return Ok(());
            }
            std::thread::sleep(pause);
        }
        self.post(status)
    }

    fn post(&self, status: &Status) -> Result<()> {
        let link = format!("{}/#request={}", self.inbox_url, status.id);
        let preview = visible(&status.preview);
        let text = format!("{} asks to use {preview}", status.agent);
        let post = self.agent.post(&self.url).config().timeout_global(Some(TIMEOUT)).build();
        let response = match self.format {
            WebhookFormat::Json => post.content_type("application/json").send(
                json!({
                    "version": 1,
                    "id": status.id,
                    "agent": status.agent,
                    "preview": preview,
                    "expiresAt": status.expires_at,
                    "url": link,
                })
                .to_string(),
            ),
            WebhookFormat::Ntfy => post
                .content_type("text/plain; charset=utf-8")
                .header("title", "Gatepost: approval needed")
                .header("click", &link)
                .send(text),
            // Slack reads mentions and links in `text` and `mrkdwn`, so the agent's words go in neither.
            WebhookFormat::Slack => post.content_type("application/json").send(
                json!({
                    "text": "Gatepost: approval needed",
                    "blocks": [
                        { "type": "section", "text": { "type": "plain_text", "text": escape_for_slack(&text), "emoji": false } },
                        { "type": "section", "text": { "type": "mrkdwn", "text": format!("<{link}|Open the inbox>") } },
                    ],
                })
                .to_string(),
            ),
        }?;
        ensure!(response.status().is_success(), "HTTP {}", response.status());
        Ok(())
    }
}

fn escape_for_slack(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
