//! What to call a relayed permission outside the pane.

use ask_user_shared::Question;

/// The title of a relayed permission quotes its command, which may hold a secret. This one names
/// only the tool. `None` for any other question.
pub(crate) fn without_command(question: &Question) -> Option<String> {
    question.asked.prompt.as_ref()?;
    let approval = question.asked.approval.as_ref()?;
    let tool = approval.tool.as_deref().unwrap_or("a tool");
    Some(format!("Permission to use {tool}"))
}
