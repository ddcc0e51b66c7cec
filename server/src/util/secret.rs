//! Makes, hashes and compares secrets.

use ask_user_shared::{ApiError, ErrorCode};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// 256 bits from the operating system, in hexadecimal.
pub(crate) fn generate() -> Result<String, ApiError> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| {
        ApiError::new(
            ErrorCode::RuntimeUnavailable,
            format!("The system has no random numbers to give: {error}."),
        )
    })?;
    Ok(hex::encode(bytes))
}

/// SHA-256, in hexadecimal. The secrets are long and random, so a slow hash would add nothing.
pub(crate) fn hash(secret: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(secret))
}

/// Compares in constant time.
pub(crate) fn equal(left: &str, right: &str) -> bool {
    left.as_bytes().ct_eq(right.as_bytes()).into()
}
