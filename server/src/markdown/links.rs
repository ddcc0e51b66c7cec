//! Writes links. Only those to the web, to an email address or within the text can be followed.

use percent_encoding::percent_decode_str;
use url::Url;

use super::writer::{Writer, attribute};

impl Writer<'_> {
    /// Opens a link, which `end` closes. `words` is its text, where that is known.
    pub fn start_link(&mut self, target: &str, title: &str, words: &str, attributes: &str) {
        let attributes = format!("{attributes}{}", title_attribute(title));
        // A link cannot hold another.
        let can_follow = !self.is_inside("a");
        if let Some(fragment) = target.strip_prefix('#') {
            if can_follow {
                let name = percent_decode_str(fragment).decode_utf8_lossy();
                let id = self.id(name.trim_start_matches("user-content-"));
                self.start("a", &(attribute("href", &format!("#{id}")) + &attributes));
            } else {
                self.start("span", &attributes);
            }
        } else if can_follow && let Some(url) = outside_url(target) {
            let href = attribute("href", url.as_str());
            let new_tab = "target=\"_blank\" rel=\"noopener noreferrer\"";
            self.start("a", &format!("{href} {new_tab}{attributes}"));
        } else {
            self.start("span", &attributes);
            self.show_target(target, words);
        }
    }

    /// A relative link would lead into our own API, so its target is only shown, after its text.
    fn show_target(&mut self, target: &str, words: &str) {
        let is_shown = target.trim_start_matches("./") == words.trim_start_matches("./");
        if target.is_empty() || is_shown {
            return;
        }
        if let Some(link) = self.open.last_mut() {
            let target = htmlize::escape_text(target);
            link.ending = format!(" <span class=\"markdown-target\">({target})</span>");
            self.elements += 1;
        }
    }
}

/// The URL, if it is one that a person may follow.
pub(super) fn outside_url(target: &str) -> Option<Url> {
    let url = match target.strip_prefix("//") {
        Some(rest) => Url::parse(&format!("https://{rest}")).ok()?,
        None => Url::parse(target).ok()?,
    };
    matches!(url.scheme(), "http" | "https" | "mailto").then_some(url)
}

pub(super) fn title_attribute(title: &str) -> String {
    match title {
        "" => String::new(),
        _ => attribute("title", title),
    }
}
