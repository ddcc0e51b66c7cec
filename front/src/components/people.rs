//! Reads the team's people and their groups, for the views that depend on them.

use ask_user_shared::Member;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::effect::effect;
use crate::pane::Pane;

/// The list is empty until it is wanted and has arrived. It is read again whenever drafts are.
pub(super) fn load(pane: Pane, is_wanted: Memo<bool>) -> RwSignal<Vec<Member>> {
    let people = RwSignal::default();
    effect(move || {
        pane.drafts.reread.track();
        if is_wanted.get() {
            spawn_local(async move {
                if let Ok(team) = pane.api.team().await {
                    people.try_set(team.people);
                }
            });
        }
    });
    people
}
