//! The outgoing HTTP set-up shared by the client and the webhook.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::{Context, ensure};
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

/// Errors leave the URL out, because a webhook's URL is a secret.
pub(crate) fn parse_url(url: &str) -> anyhow::Result<Uri> {
    let uri: Uri = url.parse().context("not a URL")?;
    ensure!(matches!(uri.scheme_str(), Some("http" | "https")), "it must start with http:// or https://");
    Ok(uri)
}

/// A relay's URL, ready to have a path appended.
pub(crate) fn base_url(url: &str) -> anyhow::Result<String> {
    let url = url.trim().trim_end_matches('/');
    let uri = parse_url(url)?;
    let has_user = uri.authority().is_some_and(|authority| authority.as_str().contains('@'));
    ensure!(!has_user && !url.contains(['?', '#']), "it must have no user name, query or fragment");
    Ok(url.to_owned())
}

/// An agent that follows no redirect and hands back every status.
pub(crate) fn agent_for(url: &str) -> anyhow::Result<ureq::Agent> {
    let uri = parse_url(url)?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but sqlx links it already")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let mut config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(concat!("gatepost/", env!("CARGO_PKG_VERSION")))
        .tls_config(
            TlsConfig::builder()
                .unversioned_rustls_crypto_provider(crypto)
                .root_certs(if uri.scheme_str() == Some("https") { roots()? } else { RootCerts::WebPki })
                .build(),
        );
    if uri.host().is_some_and(is_loopback) {
        config = config.proxy(None);
    }
    Ok(config.build().new_agent())
}

fn roots() -> anyhow::Result<RootCerts> {
    let Some(path) = std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else {
        return Ok(RootCerts::WebPki);
    };
    let pem =
        std::fs::read(&path).with_context(|| format!("cannot read SSL_CERT_FILE {}", path.display()))?;
    let mut certificates = Vec::new();
    for item in parse_pem(&pem) {
        if let PemItem::Certificate(certificate) = item.context("SSL_CERT_FILE is not PEM")? {
            certificates.push(certificate);
        }
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
