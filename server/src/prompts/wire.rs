//! What a relay and the server send each other.

use ask_user_shared::{FileChange, Prompt, QuestionId, Values};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

/// A prompt to put in the inbox.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct NewPrompt {
    #[serde(flatten)]
    pub prompt: Prompt,
    #[serde(flatten)]
    pub request: Request,
}

/// What a prompt asks.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[schema(as = PromptRequest)]
pub(crate) enum Request {
    /// Plain questions, each as `ask_questions` takes it.
    Questions {
        questions: Vec<Value>,
    },
    Permission(Permission),
    Plan(Plan),
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub(crate) struct Permission {
    pub title: String,
    /// The agent's reason, as Markdown.
    pub reason: Option<String>,
    pub tool: String,
    #[schema(value_type = Object)]
    pub arguments: Values,
    pub changes: Vec<FileChange>,
    /// What the person can grant beyond this one action, each said in full.
    pub extras: Vec<String>,
}

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub(crate) struct Plan {
    /// As Markdown.
    pub text: String,
    /// What accepting it does.
    pub effect: String,
    /// The ways to go on, if there are several. The pane starts with the first one picked, so that
    /// one must grant the least.
    pub extras: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PromptAsked {
    pub question_id: QuestionId,
}

/// Where a prompt stands.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "status", rename_all = "camelCase")]
pub(crate) enum PromptState {
    Pending,
    Decided {
        decision: Decision,
    },
    /// It ended in the terminal, or the person left it to the terminal.
    Undecided,
    /// It was withdrawn because no relay was waiting for it.
    Unattended,
}

/// What a person made of a prompt.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
#[schema(as = PromptDecision)]
pub(crate) enum Decision {
    /// One answer for each question, in order.
    Answers { answers: Vec<Answer> },
    Allow {
        /// The position of the extra that they picked.
        extra: Option<usize>,
        /// Their comments, in words for a model.
        remark: Option<String>,
        /// Their version of a plan, if they changed it.
        edited_plan: Option<String>,
    },
    /// They refused, or want something first.
    Deny {
        /// Their reason, comments or question, in words for a model.
        remark: Option<String>,
    },
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = PromptAnswer)]
pub(crate) struct Answer {
    /// The labels that they chose, or their own text. Empty if they skipped the question.
    pub chosen: Vec<String>,
    pub note: Option<String>,
}

/// What became of a prompt in the agent's program.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Fate {
    /// The decision was passed on.
    PassedOn,
    /// The decision was passed on, but its remark could not be. That becomes a message.
    PassedOnWithoutRemark,
    /// The terminal was first.
    EndedInTerminal,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct FateReport {
    pub fate: Fate,
}

/// What has happened in a conversation.
#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Report {
    /// When, in microseconds on the relay's clock. It only puts one conversation's reports in order.
    pub at: u64,
    #[serde(flatten)]
    pub event: Happening,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(
    tag = "event",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub(crate) enum Happening {
    TurnStarted,
    /// `message` is the agent's last one, as Markdown. It is absent if a person stopped the turn.
    TurnEnded {
        message: Option<String>,
    },
    /// The action of any prompt with this subject has been allowed.
    Ran {
        subject: String,
    },
    /// The agent's program has left the conversation.
    Closed,
}

/// Waits for something to wake an idle agent with.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listen {
    /// When the agent became idle, as in a report. Any later report or listener ends this one.
    pub since: u64,
    /// Whether the agent can only be told to call a tool, and cannot be given the person's words.
    #[serde(default)]
    pub is_doorbell: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "status", rename_all = "camelCase")]
pub(crate) enum Heard {
    Nothing,
    /// This listener is no longer needed.
    Superseded,
    Wake(Wake),
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct Wake {
    /// What to give the agent.
    pub text: String,
    /// Send this back once the agent has the text.
    pub receipt: Receipt,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
#[schema(as = WakeReceipt)]
pub(crate) struct Receipt {
    /// The messages that the text holds.
    pub read: Vec<u64>,
    /// The latest message that it only points to.
    pub rung_for: Option<u64>,
    /// The questions whose results it points to.
    pub question_ids: Vec<QuestionId>,
}

/// A person's remark on the prompt with this title, as a message that stands alone.
pub(crate) fn remark_about(title: &str, remark: &str) -> String {
    format!(
        "About your request, quoted as {}: {remark}",
        Value::from(title)
    )
}
