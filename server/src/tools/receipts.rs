//! The server's replies to a client in another process that writes a review or confirms a result.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::reviews::claims::Grant;

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Claim {
    /// Absent if there is no verdict, the review is another workspace's, or another process writes.
    pub grant: Option<Grant>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Delivered {
    /// Another caller of the same question got the result first, so this one must not act on it.
    pub duplicate: bool,
}
