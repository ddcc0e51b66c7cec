//! The longest lists that are repaired.

use crate::ASK_USER_SCHEMA_LIMITS_V2;

/// A longer list is refused whatever is repaired in it, so no time goes into that.
pub(super) const MAX_ITEMS: usize = 2 * ASK_USER_SCHEMA_LIMITS_V2.options;

/// The same for a list of fields or questions.
pub(super) const MAX_FIELDS: usize = 2 * ASK_USER_SCHEMA_LIMITS_V2.fields;
