//! What the plugin contributes to a host's workspace, under the TypeScript plugin's ids.

use serde::Serialize;

/// Serialise it for a host that registers plugins by description.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Manifest {
    /// `ask-user`.
    pub id: &'static str,
    /// `ask-user.provider`, which is the component `QuestionsProvider`.
    pub provider_id: &'static str,
    /// The Questions pane.
    pub panel: Panel,
    /// `questions`. A surface of this kind opens the panel.
    pub surface_kind: &'static str,
    /// The names of the agent's tools.
    pub tools: Vec<String>,
    /// The path of the stylesheet for the components. Its rules apply only inside them.
    pub stylesheet: String,
}

/// A panel, and how the host should show it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Panel {
    /// `ask-user.questions`, which is the component `QuestionsPane`.
    pub id: &'static str,
    /// `Questions`.
    pub title: &'static str,
    /// `center`.
    pub placement: &'static str,
    /// True: it brings its own heading.
    pub chromeless: bool,
    /// The path of the same for an iframe. Add `?session=ID`.
    pub frame_path: String,
}

impl Manifest {
    pub(crate) fn new(base_path: &str) -> Self {
        Self {
            id: "ask-user",
            provider_id: "ask-user.provider",
            panel: Panel {
                id: "ask-user.questions",
                title: "Questions",
                placement: "center",
                chromeless: true,
                frame_path: format!("{base_path}/embed"),
            },
            surface_kind: "questions",
            tools: crate::tools::definitions()
                .into_iter()
                .map(|tool| tool.name)
                .collect(),
            stylesheet: format!("{}/embedded.css", crate::http::assets::folder(base_path)),
        }
    }
}
