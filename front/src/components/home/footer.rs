//! The foot of a card on the home page.

use ask_user_shared::{Ending, QuestionSummary, Route};

use crate::components::labels::Label;
use crate::components::link::Link;
use crate::components::outcome::is_stranded;
use crate::components::prompt;
use crate::components::question::LiveQuestion;
use crate::markup::prelude::*;
use crate::pane::Pane;
use crate::{team, words};

/// The card's buttons, and in their place the outcome once the question has ended.
pub(super) fn footer(pane: Pane, live: LiveQuestion, buttons: AnyView) -> AnyView {
    let outcome = move || {
        let question = live.question.read();
        let summary = QuestionSummary::from(&*question);
        let label = Label::of(&summary);
        let deciders = team::deciders(&summary);
        let decision = summary.decision?;
        let state = match decision.by.as_deref() {
            None => String::new(),
            Some(_) if decision.ending == Ending::InTerminal => "This answer came too late.".into(),
            Some(_) if decision.ending == Ending::LeftToTerminal => String::new(),
            Some(_) if question.asked.prompt.is_some() && decision.ending == Ending::Denied => {
                prompt::TERMINAL_COUNTS.into()
            }
            Some(name) if deciders.len() > 1 || !pane.is_me(name) => {
                format!("by {}", words::people(&deciders, "and"))
            }
            Some(_) if decision.delivered => "Sent to the agent.".into(),
            Some(_) if is_stranded(&question, live.presence.get()) => {
                "Saved, but the agent has exited.".into()
            }
            Some(_) => "Saved.".into(),
        };
        Some(view! {
            <p class="card__outcome" data-tone=label.tone>
                <span class="outcome__icon">{label.icon.view()}</span>
                <span class="lead">{label.word}</span>
                {state}
                <Link pane to=Route::Question(summary.question_id) class="card__more">"Details"</Link>
            </p>
        })
    };
    view! {
        <div>
            <div class="actions" hidden=move || !live.is_pending()>{buttons}</div>
            <div role="status">{outcome}</div>
        </div>
    }
}
