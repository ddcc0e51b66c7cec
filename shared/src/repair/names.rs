//! The names under which a model may send a key.

/// A key's own name, then the other names that it goes by, the likeliest first.
pub(super) type Names = &'static [&'static str];
