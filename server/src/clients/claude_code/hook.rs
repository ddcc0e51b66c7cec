//! Handles one event of Claude Code's: from a command hook, or from the mod in `register.js`.

use std::env;
use std::path::PathBuf;

use ask_user_shared::{Prompt, Values};
use serde::Deserialize;
use serde_json::json;

use super::prompts::{self, ToolCall};
use crate::clients::relay::{self, Conversation, Decided, HookExit, Relay, RelayResult};
use crate::prompts::wire::{Decision, Fate, Happening, Listen, NewPrompt, Receipt, Request, Wake};

const STOPPED: &str = "The turn was stopped in the terminal. Claude Code now takes no message from \
    here until it has had one there.";

const REFUSED: &str = "Claude Code did not take your message. It is kept, and is offered again \
    when the next turn ends.";

#[derive(Deserialize)]
struct Payload {
    session_id: String,
    cwd: PathBuf,
    /// When the mod saw the event, in milliseconds.
    at: Option<u64>,
    #[serde(flatten)]
    event: Event,
}

#[derive(Deserialize)]
#[serde(tag = "hook_event_name")]
enum Event {
    PermissionRequest(ToolCall),
    PreToolUse {
        tool_name: String,
        tool_input: Values,
    },
    #[serde(alias = "PostToolUseFailure")]
    PostToolUse(ToolCall),
    UserPromptSubmit,
    Stop {
        last_assistant_message: Option<String>,
    },
    StopFailure {
        error: String,
    },
    SessionStart {
        source: String,
    },
    SessionEnd,
    #[serde(rename = "mod.session.start")]
    ModSessionStart {
        source: String,
    },
    #[serde(rename = "mod.turn.complete", rename_all = "camelCase")]
    ModTurnComplete {
        answer: String,
        reason: String,
        agent_id: Option<String>,
    },
    #[serde(rename = "mod.tool.run")]
    ModToolRun(ToolCall),
    #[serde(rename = "mod.woken")]
    ModWoken {
        receipt: Receipt,
    },
    #[serde(rename = "mod.refused")]
    ModRefused,
    #[serde(other)]
    Other,
}

pub(super) async fn run(relay: &Relay) -> RelayResult<HookExit> {
    let payload: Payload = relay.read_payload().await?;
    let event = match payload.event {
        Event::PreToolUse {
            tool_name,
            tool_input,
        } => {
            return name_session(relay, &tool_name, tool_input, payload.session_id);
        }
        // Under `claude -p` and the SDK nobody is shown a prompt, and nobody can be woken.
        _ if env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|name| name.starts_with("sdk")) => {
            return Ok(HookExit::Quietly);
        }
        // The mod has a better event for each of these.
        Event::PostToolUse(_)
        | Event::Stop { .. }
        | Event::StopFailure { .. }
        | Event::SessionStart { .. }
            if has_mod() =>
        {
            return Ok(HookExit::Quietly);
        }
        event => event,
    };
    // `cwd` follows the agent's `cd`, perhaps into another repository.
    let project = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let hook = Hook {
        conversation: relay.conversation(
            &payload.session_id,
            Some(project.as_ref().unwrap_or(&payload.cwd)),
        )?,
        relay,
        session_id: payload.session_id,
        cwd: payload.cwd,
        at: payload
            .at
            .map_or_else(relay::now, |millis| millis.saturating_mul(1000)),
    };
    hook.handle(event).await
}

/// The mod sets this variable for every hook.
fn has_mod() -> bool {
    env::var_os("ASK_USER_CLAUDE_MOD").is_some()
}

/// After `/clear`, `ask-user mcp` still has the old conversation's id. This decides no permission.
fn name_session(relay: &Relay, tool: &str, mut input: Values, id: String) -> RelayResult<HookExit> {
    // The second form is that of a server which a user has put in a plugin.
    let is_own_tool =
        tool.starts_with("mcp__ask-user__") || tool.starts_with("mcp__plugin_ask-user_");
    if is_own_tool && relay.session.is_none() && !input.contains_key("session") {
        input.insert("session".into(), id.into());
        let output = json!({"hookEventName": "PreToolUse", "updatedInput": input});
        relay::print(&json!({"hookSpecificOutput": output}))?;
    }
    Ok(HookExit::Quietly)
}

struct Hook<'a> {
    relay: &'a Relay,
    conversation: Conversation,
    session_id: String,
    cwd: PathBuf,
    at: u64,
}

impl Hook<'_> {
    async fn handle(&self, event: Event) -> RelayResult<HookExit> {
        let conversation = &self.conversation;
        // A conversation is compacted in the middle of a turn.
        let is_idle = |source: &str| source != "compact";
        match event {
            Event::PermissionRequest(call) => self.relay_prompt(&call).await?,
            Event::PostToolUse(call) | Event::ModToolRun(call) => {
                conversation
                    .report(
                        self.at,
                        Happening::Ran {
                            subject: call.subject(),
                        },
                    )
                    .await?;
            }
            Event::UserPromptSubmit => conversation.report(self.at, Happening::TurnStarted).await?,
            Event::SessionEnd => conversation.report(self.at, Happening::Closed).await?,
            Event::Stop {
                last_assistant_message,
            } => {
                return self
                    .end_turn(last_assistant_message.unwrap_or_default())
                    .await;
            }
            Event::StopFailure { error } => {
                return self.end_turn(format!("The turn failed: {error}")).await;
            }
            Event::SessionStart { source } if self.relay.rings_doorbell && is_idle(&source) => {
                return self.ring_doorbell().await;
            }
            Event::ModTurnComplete {
                answer,
                reason,
                agent_id: None,
            } => self.end_turn_for_mod(answer, &reason).await?,
            Event::ModRefused => conversation.report_turn_end(REFUSED.into()).await?,
            Event::ModSessionStart { source } if is_idle(&source) => self.print_wake().await?,
            Event::ModWoken { receipt } => conversation.confirm(&receipt, &self.relay.stop).await?,
            _ => {}
        }
        Ok(HookExit::Quietly)
    }

    async fn end_turn(&self, message: String) -> RelayResult<HookExit> {
        if !self.relay.rings_doorbell {
            self.conversation.report_turn_end(message).await?;
            return Ok(HookExit::Quietly);
        }
        self.conversation
            .report_idle(self.at, Some(message), &self.relay.stop)
            .await?;
        self.ring_doorbell().await
    }

    async fn end_turn_for_mod(&self, answer: String, reason: &str) -> RelayResult<()> {
        let message = match reason {
            "aborted" => return self.conversation.report_turn_end(STOPPED.into()).await,
            "error" | "refusal" => {
                format!("The turn failed, and the terminal says why.\n\n{answer}")
            }
            _ => answer,
        };
        self.conversation
            .report_idle(self.at, Some(message), &self.relay.stop)
            .await?;
        self.print_wake().await
    }

    /// Claude Code ends this process when the terminal says No. It does not when it says Yes, so
    /// the server then learns of that from the report that the tool has run.
    async fn relay_prompt(&self, call: &ToolCall) -> RelayResult<()> {
        let request = match prompts::request(call, &self.cwd) {
            Ok(request) => request,
            Err(cause) => return self.conversation.leave_to_terminal(cause).await,
        };
        let is_permission = matches!(request, Request::Permission(_));
        if is_permission && !self.relay.relays_permissions {
            return Ok(());
        }
        let mut prompt = Prompt::default();
        prompt.subject = call.subject();
        // A subagent may run in the background, and its dialog is then held back for this hook.
        prompt.is_hidden = call.agent_id.is_some();
        prompt.outlives_turn = call.agent_id.is_some();
        let new = NewPrompt { prompt, request };
        let Some(Decided {
            question_id,
            decision,
        }) = self.conversation.ask(&new, &self.relay.stop).await?
        else {
            // A No in the terminal ends the turn, which only the mod is told.
            if self.relay.stop.is_cancelled() && call.agent_id.is_none() && !has_mod() {
                self.conversation
                    .report(self.at, Happening::TurnEnded { message: None })
                    .await?;
            }
            return Ok(());
        };
        let fate = match decision {
            Decision::Allow {
                remark: Some(_), ..
            } if is_permission => Fate::PassedOnWithoutRemark,
            _ => Fate::PassedOn,
        };
        let output = json!({"hookEventName": "PermissionRequest", "decision": prompts::reply(call, decision)?});
        relay::print(&json!({"hookSpecificOutput": output}))?;
        self.conversation.report_fate(&question_id, fate).await
    }

    /// For the mod, which submits the text and then sends the confirmation back.
    async fn print_wake(&self) -> RelayResult<()> {
        let Some(wake) = self.listen(false).await? else {
            return Ok(());
        };
        // Claude Code refuses a plugin's prompt that looks like a command.
        let prefix = if wake.text.trim_start().starts_with('/') {
            "Message: "
        } else {
            ""
        };
        relay::print(&json!({
            "text": format!("{prefix}{}", wake.text),
            "confirmation": {"session_id": self.session_id, "receipt": wake.receipt},
        }))
    }

    /// Claude Code does not count a hook's output as the user's, so this only points to a tool.
    async fn ring_doorbell(&self) -> RelayResult<HookExit> {
        let Some(wake) = self.listen(true).await? else {
            return Ok(HookExit::Quietly);
        };
        self.conversation
            .confirm(&wake.receipt, &self.relay.stop)
            .await?;
        Ok(HookExit::Ringing(wake.text))
    }

    async fn listen(&self, is_doorbell: bool) -> RelayResult<Option<Wake>> {
        let listener = Listen {
            since: self.at,
            is_doorbell,
        };
        let heard = self
            .relay
            .stop
            .run_until_cancelled(self.conversation.listen(&listener));
        Ok(heard.await.transpose()?.flatten())
    }
}
