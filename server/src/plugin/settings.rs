//! The builder's settings that are text, and their rules.

use std::borrow::Cow;

use url::Url;
use validator::{Validate, ValidationError};

use crate::core::site::Site;

const MIN_TOKEN_LENGTH: usize = 16;

#[derive(Default, Validate)]
#[validate(schema(function = "check_consistent"))]
pub(super) struct Settings {
    #[validate(custom(function = "check_base_path"))]
    pub base_path: Option<String>,
    #[validate(custom(function = "check_public_url"))]
    pub public_url: Option<String>,
    #[validate(custom(function = "check_token"))]
    pub agent_token: Option<String>,
    #[validate(custom(function = "check_token"))]
    pub person_token: Option<String>,
    #[validate(custom(function = "check_origins"))]
    pub frame_origins: Vec<String>,
    pub local_origin: Option<String>,
}

impl Settings {
    pub fn site(&self) -> Site {
        let public_url = self
            .public_url
            .as_deref()
            .and_then(|url| Url::parse(url).ok());
        let base_path = self
            .base_path
            .as_deref()
            .or(public_url.as_ref().map(Url::path))
            .unwrap_or_default();
        Site {
            base_path: base_path.trim_end_matches('/').into(),
            public_url,
            local_origin: self.local_origin.clone(),
            frame_origins: self
                .frame_origins
                .iter()
                .filter_map(|origin| read_origin(origin))
                .collect(),
        }
    }
}

fn require(condition: bool, message: impl Into<Cow<'static, str>>) -> Result<(), ValidationError> {
    if condition {
        Ok(())
    } else {
        Err(ValidationError::new("invalid").with_message(message.into()))
    }
}

/// The path goes into pages, cookies and routes, so it may hold nothing that any of them would
/// interpret.
fn check_base_path(path: &str) -> Result<(), ValidationError> {
    let is_plain = |segment: &str| {
        !matches!(segment, "" | "." | "..")
            && segment
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.~".contains(c))
    };
    let path = path.strip_suffix('/').unwrap_or(path);
    let is_valid = path.is_empty()
        || path
            .strip_prefix('/')
            .is_some_and(|rest| rest.split('/').all(is_plain));
    require(
        is_valid,
        "The path must look like /ask, with only ASCII letters, digits and - _ . ~ \
         between its slashes.",
    )
}

fn check_public_url(text: &str) -> Result<(), ValidationError> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none()
    };
    match Url::parse(text) {
        Ok(url) if is_plain(&url) => check_base_path(url.path()),
        _ => require(
            false,
            "Must look like https://ask.example.com, with no user name, query or fragment.",
        ),
    }
}

fn check_token(token: &str) -> Result<(), ValidationError> {
    let is_valid =
        token.len() >= MIN_TOKEN_LENGTH && token.bytes().all(|byte| byte.is_ascii_graphic());
    require(
        is_valid,
        format!("Must be at least {MIN_TOKEN_LENGTH} ASCII characters, with no spaces."),
    )
}

fn check_consistent(settings: &Settings) -> Result<(), ValidationError> {
    let are_distinct =
        settings.agent_token.is_none() || settings.agent_token != settings.person_token;
    require(
        are_distinct,
        "The agent's token and the person's must differ, or an agent could answer itself.",
    )?;
    let site = settings.site();
    let public_path = site
        .public_url
        .as_ref()
        .map_or("", |url| url.path().trim_end_matches('/'));
    require(
        public_path.is_empty() || public_path == site.base_path,
        "The public URL's path must be the base path.",
    )
}

/// An origin goes into a content security policy, so it may hold nothing that has a meaning there.
fn read_origin(text: &str) -> Option<String> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let origin = url.origin().ascii_serialization();
    let is_plain = origin
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-.:/".contains(c));
    (is_plain && url.as_str() == format!("{origin}/")).then_some(origin)
}

fn check_origins(origins: &[String]) -> Result<(), ValidationError> {
    require(
        origins.iter().all(|origin| read_origin(origin).is_some()),
        "Each must look like https://app.example.com, with no path or wildcard.",
    )
}
