//! Random values and hashes.

use sha2::{Digest, Sha256};

/// A fresh id for a request.
pub fn random_id() -> std::io::Result<String> {
    random_hex::<12>()
}

/// The prefix lets a secret scanner recognise a token.
pub(crate) fn new_token() -> std::io::Result<String> {
    Ok(format!("gatepost_{}", random_hex::<32>()?))
}

/// Tokens are 256 random bits, so a fast unsalted hash is enough to store them.
pub(crate) fn digest(text: &str) -> String {
    hex(&Sha256::digest(text))
}

fn random_hex<const BYTES: usize>() -> std::io::Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(hex(&bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
