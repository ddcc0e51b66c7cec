//! The addresses at which people reach the server.

use ask_user_shared::Route;
use url::Url;

#[derive(Debug, Clone, Default)]
pub(crate) struct Site {
    /// Empty, or a path such as `/ask` with no slash at its end.
    pub base_path: String,
    pub public_url: Option<Url>,
    /// The address to use when there is no public URL, and no request to take one from.
    pub local_origin: Option<String>,
    /// The origins that may show the chromeless pane in a frame.
    pub frame_origins: Vec<String>,
}

impl Site {
    pub fn public_origin(&self) -> Option<String> {
        self.public_url
            .as_ref()
            .map(|url| url.origin().ascii_serialization())
    }

    /// The `frame-ancestors` of the pages that may be shown in a frame.
    pub fn frame_ancestors(&self) -> String {
        let mut sources = vec!["'self'"];
        sources.extend(self.frame_origins.iter().map(String::as_str));
        sources.join(" ")
    }

    /// The address of a page: at the public URL, else at `local_origin`, else just its path.
    pub fn url(&self, local_origin: Option<&str>, route: &Route) -> String {
        self.origin(local_origin) + &route.href(&self.base_path)
    }

    /// What every page's address starts with, chosen in the same way.
    pub fn root(&self, local_origin: Option<&str>) -> String {
        self.origin(local_origin) + &self.base_path
    }

    fn origin(&self, local_origin: Option<&str>) -> String {
        let local = local_origin.or(self.local_origin.as_deref());
        self.public_origin()
            .unwrap_or_else(|| local.unwrap_or_default().into())
    }
}
