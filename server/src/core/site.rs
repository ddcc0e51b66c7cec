//! Where the pane is found.

use ask_user_shared::Route;
use url::Url;

#[derive(Debug, Clone, Default)]
pub(crate) struct Site {
    /// Empty, or a path such as `/ask` with no slash at its end.
    pub base_path: String,
    pub public_url: Option<Url>,
    /// Stands in where no request says how the server was reached.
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

    /// Who may frame what can be framed, as a content security policy lists them.
    pub fn frame_ancestors(&self) -> String {
        self.frame_origins
            .iter()
            .fold("'self'".into(), |list, origin| format!("{list} {origin}"))
    }

    /// The address of a page: at the public URL, else at `local_origin`, else just its path.
    pub fn url(&self, local_origin: Option<&str>, route: &Route) -> String {
        self.origin(local_origin) + &route.href(&self.base_path)
    }

    /// What every path is below, chosen in the same way.
    pub fn root(&self, local_origin: Option<&str>) -> String {
        self.origin(local_origin) + &self.base_path
    }

    fn origin(&self, local_origin: Option<&str>) -> String {
        self.public_origin()
            .or(local_origin
                .or(self.local_origin.as_deref())
                .map(String::from))
            .unwrap_or_default()
    }
}
