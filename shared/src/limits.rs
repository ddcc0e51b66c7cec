//! Every size limit of the wire format.

/// The limits of one wire version. Lengths are in the units of [`text_length`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Fields in a form.
    pub fields: usize,
    /// Options in a choice field.
    pub options: usize,
    /// A field's name.
    pub name: usize,
    /// The question's title.
    pub title: usize,
    /// A label, placeholder or option value.
    pub label: usize,
    /// A help text or an option's description.
    pub help: usize,
    /// The question's context, and a free-text answer.
    pub text: usize,
    /// A text field's pattern.
    pub pattern: usize,
    /// The schema as compact JSON, in bytes.
    pub schema_bytes: usize,
}

/// The limits of `wireVersion: 1`. They equal the TypeScript plugin's, so a form works in both.
pub const ASK_USER_SCHEMA_LIMITS: Limits = Limits {
    fields: 8,
    options: 50,
    name: 64,
    title: 200,
    label: 160,
    help: 500,
    text: 4_000,
    pattern: 512,
    schema_bytes: 32_000,
};

/// The longest note or comment: room for a pasted log.
pub const MAX_REMARK_LENGTH: usize = 40_000;

/// The largest JSON request body: far above any valid one, small enough to hold in memory.
pub const MAX_BODY_BYTES: usize = 8 * 1024 * 1024;

/// The longest session or question id.
pub(crate) const MAX_ID_CHARS: usize = 200;

/// How many unknown keys of one object a refusal names. More would only make it larger than the input.
pub(crate) const MAX_UNKNOWN_KEYS: usize = 20;

/// Nobody can answer in less.
pub(crate) const MIN_TIMEOUT_MS: u64 = 1_000;

/// Ten years, which keeps every deadline a date that RFC 3339 can write.
pub(crate) const MAX_TIMEOUT_MS: u64 = 10 * 365 * 24 * 3_600_000;

/// A text's length in UTF-16 units, which is how JavaScript and browsers count.
pub fn text_length(text: &str) -> usize {
    text.encode_utf16().count()
}
