//! A review: a question whose subject is the content of a file, or a set of changes.

use serde::{Deserialize, Serialize};

use crate::form::bounds::check_length;
use crate::input::questions::as_title;
use crate::limits::{MAX_LINE_COMMENTS, MAX_PASSAGE_LENGTH, MAX_RUNTIME_ERRORS, Version};
use crate::{
    Form, FormSchema, Issue, LineComment, MAX_REMARK_LENGTH, QuestionId, Reply, text_length,
};

/// What is reviewed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ReviewKind {
    /// A file, to be read.
    File,
    /// A React component, to be tried.
    Component,
    /// All that has changed in a git working tree. Nothing is written.
    Changes,
}

/// What a question knows of the content that it is about. The content itself is stored beside the
/// log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Review {
    /// What is reviewed.
    pub kind: ReviewKind,
    /// Where it is written, below the asker's workspace, with `/` between its parts. Empty for a
    /// change set.
    pub file_path: String,
    /// Its media type, in small letters and without parameters.
    pub content_type: String,
    /// How many lines it has.
    pub lines: u64,
    /// The SHA-256 of the file that was there when the review was asked for, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_hash: Option<String>,
    /// Whether that file already holds the content.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unchanged: bool,
    /// Whether that file is not UTF-8, so that accepting changes its encoding.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub base_is_not_utf8: bool,
    /// For a component, the export that is previewed: its name, or `default`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub export_name: Option<String>,
    /// For a component, each way in which its preview is known to differ from its application.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub preview_limits: Vec<String>,
    /// Present for a change set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<ChangeSummary>,
    /// Stands for the workspace's folder itself, and stays the same if that is renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace_id: Option<String>,
    /// The last review of the same file that got a verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous: Option<QuestionId>,
}

impl Review {
    /// A review of `content`, which would be a new file.
    pub fn new(kind: ReviewKind, file_path: String, content_type: String, content: &str) -> Self {
        Self {
            kind,
            file_path,
            content_type,
            lines: content.lines().count() as u64,
            base_hash: None,
            is_unchanged: false,
            base_is_not_utf8: false,
            export_name: None,
            preview_limits: Vec::new(),
            changes: None,
            workspace_id: None,
            previous: None,
        }
    }

    /// Whether its media type, or else its name, says that it is Markdown.
    pub fn is_markdown(&self) -> bool {
        let name = self.file_path.to_ascii_lowercase();
        ["text/markdown", "text/x-markdown"].contains(&self.content_type.as_str())
            || name.ends_with(".md")
            || name.ends_with(".markdown")
    }

    /// The form that is answered: a `verdict` and a `comment`.
    pub fn form(&self) -> Form {
        let schema = FormSchema::verdict([("accept", "Accept"), ("reject", "Reject")]);
        let title = match &self.changes {
            Some(changes) if changes.files == 1 => "Review 1 changed file".into(),
            Some(changes) => format!("Review {} changed files", changes.files),
            None => format!("Review {}", self.file_path),
        };
        Form {
            title: as_title(&title),
            context: None,
            schema,
        }
    }

    /// Checks what a reply holds beside its values, and leaves out blank comments.
    pub fn check(&self, reply: &mut Reply) -> Result<(), Vec<Issue>> {
        let mut issues = Vec::new();
        if reply.line_comments.len() > MAX_LINE_COMMENTS {
            issues.push(Issue::new(
                "lineComments",
                format!("Send at most {MAX_LINE_COMMENTS} line comments."),
            ));
        }
        let comments = reply.line_comments.iter().take(MAX_LINE_COMMENTS);
        for (index, comment) in comments.enumerate() {
            if let Err(message) = self.check_line_comment(comment) {
                issues.push(Issue::new(format!("lineComments[{index}]"), message));
            }
        }
        reply
            .line_comments
            .retain(|comment| !comment.text.trim().is_empty());
        // A component can throw without end, and that must not stand in the way of a verdict.
        for reports in [&mut reply.runtime_errors, &mut reply.preview_limits] {
            reports.truncate(MAX_RUNTIME_ERRORS);
            for report in reports {
                report.truncate(report.floor_char_boundary(Version::Two.limits().help));
            }
        }
        if issues.is_empty() {
            Ok(())
        } else {
            Err(issues)
        }
    }

    /// The lines of an old version, and of a change set's files, are known only to the server.
    fn check_line_comment(&self, comment: &LineComment) -> Result<(), String> {
        let is_range = (1..=comment.to).contains(&comment.from);
        if self.kind == ReviewKind::Changes {
            if comment.path.is_none() {
                return Err("Give the path of one of the changed files.".into());
            }
        } else if comment
            .path
            .as_ref()
            .is_some_and(|path| *path != self.file_path)
        {
            return Err("Leave out the path. This review has only one file.".into());
        } else if !is_range || (comment.side.is_new() && comment.to > self.lines) {
            return Err(format!(
                "Give lines from 1 to {}, the first before the last.",
                self.lines
            ));
        }
        let passage = comment.passage.as_deref().unwrap_or_default();
        if text_length(passage) > MAX_PASSAGE_LENGTH {
            return Err(format!(
                "Give a passage of at most {MAX_PASSAGE_LENGTH} characters."
            ));
        }
        check_length(&comment.text, 0, MAX_REMARK_LENGTH as u64)
    }
}

/// The size of a change set, and what it is compared with.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChangeSummary {
    /// What the agent named as the base, or `HEAD`.
    pub base: String,
    /// The full hash of the commit that it is compared with.
    pub base_commit: String,
    /// Whether it shows only what is staged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_staged: bool,
    /// How many files have changed.
    pub files: u64,
    /// How many of those are past a limit, and are not shown.
    pub left_out: u64,
    /// How many lines are added in the files that are shown.
    pub added: u64,
    /// How many lines are removed from them.
    pub removed: u64,
    /// The paths of the changed files, for a search. A large change set has only its first ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

/// What became of the content once there was a verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "state", rename_all = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its field")]
pub enum Written {
    /// It is at this path: the file itself if accepted, else a copy.
    Saved { path: String },
    /// The file had changed and was left alone. The accepted content is at this path.
    Conflict { path: String },
    /// Nothing was written, for this reason.
    Failed { error: String },
}
