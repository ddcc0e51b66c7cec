//! Whether a text is a date, a time, or of a [`TextFormat`]. A fault is worded for the person.

use time::format_description::well_known::Rfc3339;
use time::{Date, Month, OffsetDateTime, UtcOffset};

use super::TextFormat;

impl TextFormat {
    /// The format that a form or a JSON Schema calls `name`.
    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "email" | "idn-email" => Some(Self::Email),
            "uri" | "url" | "iri" => Some(Self::Uri),
            // Pydantic adds the version, as in `uuid4`.
            _ if name.trim_end_matches(|c: char| c.is_ascii_digit()) == "uuid" => Some(Self::Uuid),
            _ => None,
        }
    }

    /// What to tell a person whose text is not of this format.
    #[doc(hidden)]
    pub fn advice(self) -> &'static str {
        match self {
            Self::Email => "Enter an email address, such as name@example.com.",
            Self::Uri => "Enter a full address, such as https://example.com/page.",
            Self::Uuid => "Enter a UUID, such as 3f2b8c1e-9d4a-4f6b-8a7c-5e1d2c3b4a59.",
        }
    }

    /// Only the outline is checked. For a JSON Schema, the server's validator checks the rest.
    pub(crate) fn check(self, text: &str) -> Result<(), String> {
        let fits = match self {
            Self::Email => is_email(text),
            Self::Uri => is_uri(text),
            Self::Uuid => has_shape(
                text,
                "00000000-0000-0000-0000-000000000000",
                u8::is_ascii_hexdigit,
            ),
        };
        if fits && !text.contains(char::is_whitespace) {
            return Ok(());
        }
        Err(self.advice().into())
    }
}

fn is_email(text: &str) -> bool {
    text.split_once('@').is_some_and(|(name, domain)| {
        let is_label = |label: &str| !label.is_empty() && !label.contains(['@', ',', ';', '>']);
        !name.is_empty() && domain.contains('.') && domain.split('.').all(is_label)
    })
}

fn is_uri(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        // In `localhost:3000` or `example.com:80`, what looks like a scheme is a host.
        let is_host_and_port =
            (scheme == "localhost" || scheme.contains('.')) && !rest.starts_with("//");
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
            && !rest.trim_matches('/').is_empty()
            && !is_host_and_port
    })
}

/// Whether `text` is `shape` with a digit in place of each 0.
fn has_shape(text: &str, shape: &str, is_digit: fn(&u8) -> bool) -> bool {
    let zeroed = |byte: u8| if is_digit(&byte) { b'0' } else { byte };
    text.bytes().map(zeroed).eq(shape.bytes())
}

/// Whether `text` is a day of the years 1 to 9999, written `YYYY-MM-DD`.
pub(crate) fn is_date(text: &str) -> bool {
    let parse = || {
        let month = Month::try_from(text.get(5..7)?.parse::<u8>().ok()?).ok()?;
        Date::from_calendar_date(
            text.get(..4)?.parse().ok()?,
            month,
            text.get(8..)?.parse().ok()?,
        )
        .ok()
    };
    has_shape(text, "0000-00-00", u8::is_ascii_digit) && parse().is_some_and(|date| date.year() > 0)
}

/// Whether `text` is a moment as RFC 3339 writes it, with its offset.
pub(crate) fn is_datetime(text: &str) -> bool {
    let has_date = text.split_once('T').is_some_and(|(date, _)| is_date(date));
    has_date && OffsetDateTime::parse(text, &Rfc3339).is_ok()
}

/// Whether `text` is a time of day. It may lack its seconds, and may have an offset.
pub fn is_time(text: &str) -> bool {
    ["", "Z", ":00Z"]
        .iter()
        .any(|end| is_datetime(&format!("2000-01-01T{text}{end}")))
}

/// The same moment in UTC, which is the only spelling that every reader of RFC 3339 takes.
pub fn to_utc(datetime: &str) -> Option<String> {
    let moment = OffsetDateTime::parse(datetime, &Rfc3339).ok()?;
    moment
        .checked_to_offset(UtcOffset::UTC)?
        .format(&Rfc3339)
        .ok()
}
