//! Finds the most specific message in a chain of errors.

use std::error::Error;

/// Such as "Connection refused", where the error itself says only that a request failed.
pub(crate) fn root_cause(error: &dyn Error) -> String {
    match error.source() {
        Some(source) => root_cause(source),
        None => error.to_string(),
    }
}
