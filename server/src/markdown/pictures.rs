//! Writes pictures. One on another host is never loaded, since that would tell the host who is
//! reading, and could carry data out in its URL.

use percent_encoding::percent_decode_str;
use url::Url;

use super::links::{outside_url, title_attribute};
use super::writer::{Writer, attribute};

const RASTER_TYPES: [&str; 5] = ["png", "jpeg", "gif", "webp", "avif"];

/// A placeholder shows no more of a `data:` URL than this.
const MAX_SHOWN_DATA_CHARS: usize = 40;

impl Writer<'_> {
    /// `size` holds any attributes for the width and the height.
    pub fn picture(&mut self, target: &str, alt: &str, title: &str, size: &str) {
        let target = target.trim();
        let attributes = title_attribute(title) + size;
        if is_raster_data(target) {
            self.shown_picture(target, alt, &attributes);
        } else if let Some(url) = outside_url(target) {
            self.remote_picture(&url, alt, title);
        } else if let Some(path) = local_path(target) {
            match (self.pictures)(&path) {
                Some(url) => self.shown_picture(&url, alt, &attributes),
                None => self.missing_picture(&path, alt),
            }
        } else if target.starts_with("data:") {
            let start: String = target.chars().take(MAX_SHOWN_DATA_CHARS).collect();
            self.missing_picture(&(start + "…"), alt);
        } else {
            self.missing_picture(target, alt);
        }
    }

    pub fn shown_picture(&mut self, url: &str, alt: &str, attributes: &str) {
        let name = if alt.is_empty() { "picture" } else { alt };
        let rest = format!("{} loading=\"lazy\"{attributes}", attribute("src", url));
        if self.is_inside("a") || self.is_inside("summary") {
            // A control cannot hold a button, and may have no other name than this.
            self.tag("img", &(attribute("alt", name) + &rest));
            return;
        }
        let label = attribute("aria-label", &format!("Enlarge {name}"));
        self.start(
            "button",
            &format!(" type=\"button\" class=\"picture\"{label}"),
        );
        self.tag("img", &(attribute("alt", alt) + &rest));
        self.end();
    }

    fn remote_picture(&mut self, url: &Url, alt: &str, title: &str) {
        let class = " class=\"markdown-absent\"";
        let host = url.host_str().unwrap_or_default();
        if self.is_inside("a") {
            let words = if alt.is_empty() { host } else { alt };
            self.label("span", &(attribute("title", url.as_str()) + class), words);
            return;
        }
        self.start_link(url.as_str(), title, "", class);
        self.describe_picture(alt, &format!("picture on {host}"));
        self.end();
    }

    fn missing_picture(&mut self, path: &str, alt: &str) {
        self.start("span", " class=\"markdown-absent\"");
        self.describe_picture(alt, &format!("picture not shown: {path}"));
        self.end();
    }

    fn describe_picture(&mut self, alt: &str, place: &str) {
        if !alt.is_empty() {
            self.html += &htmlize::escape_text(alt);
            self.html.push(' ');
        }
        self.label("span", " class=\"markdown-target\"", &format!("({place})"));
    }
}

pub(super) fn is_raster_data(target: &str) -> bool {
    let rest = target.strip_prefix("data:image/");
    let kind = rest.and_then(|rest| rest.split_once(";base64,"));
    kind.is_some_and(|(kind, _)| RASTER_TYPES.contains(&kind))
}

/// The path of a picture on the agent's machine.
fn local_path(target: &str) -> Option<String> {
    let target = match target.strip_prefix("file://") {
        Some(path) if path.starts_with('/') => path,
        // A scheme of one letter is a drive on Windows.
        _ if Url::parse(target).is_ok_and(|url| url.scheme().len() > 1) => return None,
        _ => target,
    };
    let path = target.split(['?', '#']).next()?;
    let path = percent_decode_str(path).decode_utf8_lossy();
    // On Windows, two slashes of either kind begin the name of another machine.
    let is_remote = path.replace('\\', "/").starts_with("//");
    (!path.is_empty() && !is_remote).then(|| path.into())
}
