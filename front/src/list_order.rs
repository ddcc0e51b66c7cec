//! Which rows the pane's lists show, and in what order. Nothing here touches a signal or the DOM.

use ask_user_shared::{QuestionId, QuestionSummary, Timeline};

use crate::boot::Inbox;

/// The question that has waited longest.
pub(crate) fn oldest(inbox: &Inbox) -> Option<&QuestionId> {
    inbox.questions.first().map(|row| &row.question_id)
}

/// The question to offer once `ended` has ended. The inbox may still list that one.
pub(crate) fn next_question<'a>(
    inbox: &'a Inbox,
    ended: &QuestionId,
) -> Option<&'a QuestionSummary> {
    inbox.questions.iter().find(|row| row.question_id != *ended)
}

pub(crate) fn is_listed(inbox: &Inbox, id: &QuestionId) -> bool {
    inbox.questions.iter().any(|row| row.question_id == *id)
}

/// How many pending questions have no row.
pub(crate) fn unlisted_count(inbox: &Inbox) -> u64 {
    inbox.pending.saturating_sub(inbox.questions.len() as u64)
}

/// Where a newly asked question is to be found.
#[derive(Debug, PartialEq)]
pub(crate) enum Arrival {
    Listed(Box<QuestionSummary>),
    /// The inbox holds only the oldest questions, so the new one must be fetched.
    BeyondPage,
}

/// Compares two readings of the inbox. `was_announced` is whether the event stream reported a new
/// question between them.
pub(crate) fn find_arrival(before: &Inbox, after: &Inbox, was_announced: bool) -> Option<Arrival> {
    // If the earlier list was cut short, a new row may be an old question that has moved up.
    let was_complete = before.next.is_none();
    let new_row = after
        .questions
        .iter()
        .find(|row| !is_listed(before, &row.question_id));
    if was_complete && let Some(row) = new_row {
        return Some(Arrival::Listed(Box::new(row.clone())));
    }
    let is_cut_short = !was_complete || after.next.is_some();
    (was_announced && is_cut_short).then_some(Arrival::BeyondPage)
}

/// The list of the sidebar that has the pointer or the focus. Its rows must stay where they are, or
/// a click could land on the wrong one.
#[derive(Clone, Copy)]
pub(crate) enum ActiveList {
    Waiting,
    /// The list below the waiting questions. It moves whenever their number changes.
    Recent,
}

/// The rows to show under "Waiting", given the visible ones and the server's latest.
pub(crate) fn waiting_rows(
    shown: &[QuestionSummary],
    latest: &[QuestionSummary],
    active: Option<ActiveList>,
) -> Vec<QuestionSummary> {
    match active {
        None => latest.to_vec(),
        Some(ActiveList::Waiting) => {
            let arrivals = latest.iter().filter(|row| !shown.contains(row));
            shown.iter().chain(arrivals).cloned().collect()
        }
        Some(ActiveList::Recent) => shown.to_vec(),
    }
}

/// The latest page of a timeline, after the earlier entries that are visible. Those are dropped if
/// the two do not overlap, since entries could be missing between them.
pub(crate) fn merge_timeline(shown: &Timeline, latest: &Timeline) -> Timeline {
    let mut merged = latest.clone();
    let first_seq = latest.entries.first().map(|entry| entry.seq);
    let overlap = shown
        .entries
        .iter()
        .position(|entry| Some(entry.seq) == first_seq);
    if let Some(overlap) = overlap {
        merged
            .entries
            .splice(..0, shown.entries[..overlap].iter().cloned());
        merged.earlier = shown.earlier;
    }
    merged
}

/// Adds the page that was requested with the cursor `before`, unless the timeline no longer starts
/// there.
pub(crate) fn prepend_page(shown: &mut Timeline, before: Option<u64>, page: Timeline) {
    if shown.earlier == before {
        shown.entries.splice(..0, page.entries);
        shown.earlier = page.earlier;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{rows, timeline_json};

    fn inbox(ids: &[&str]) -> Inbox {
        Inbox::new(rows(ids), ids.len() as u64, None)
    }

    fn first_page(ids: &[&str]) -> Inbox {
        Inbox::new(rows(ids), 500, Some("cursor".into()))
    }

    fn timeline(seqs: &[u64], earlier: Option<u64>) -> Timeline {
        let mut timeline: Timeline = serde_json::from_value(timeline_json(seqs)).unwrap();
        timeline.earlier = earlier;
        timeline
    }

    #[test]
    fn the_next_question_is_the_oldest_other_one() {
        let inbox = inbox(&["a", "b", "c"]);
        for (ended, next) in [("a", "b"), ("b", "a"), ("unlisted", "a")] {
            let row = next_question(&inbox, &ended.parse().unwrap()).unwrap();
            assert_eq!(row.question_id.as_str(), next);
        }
    }

    #[test]
    fn a_question_is_not_offered_after_itself() {
        assert_eq!(next_question(&inbox(&["a"]), &"a".parse().unwrap()), None);
    }

    #[test]
    fn a_count_below_the_number_of_rows_leaves_none_unlisted() {
        assert_eq!(unlisted_count(&Inbox::new(rows(&["a", "b"]), 1, None)), 0);
    }

    #[test]
    fn the_first_new_row_is_the_arrival() {
        let arrival = find_arrival(&inbox(&["a"]), &inbox(&["a", "b", "c"]), false);
        let expected = Arrival::Listed(Box::new(rows(&["b"]).remove(0)));
        assert_eq!(arrival, Some(expected));
    }

    #[test]
    fn a_row_that_moves_up_into_a_full_page_is_not_an_arrival() {
        let arrival = find_arrival(&first_page(&["a", "b"]), &first_page(&["b", "c"]), false);
        assert_eq!(arrival, None);
    }

    #[test]
    fn a_question_that_arrives_at_a_full_page_is_beyond_it() {
        for before in [inbox(&["a", "b"]), first_page(&["a", "b"])] {
            let arrival = find_arrival(&before, &first_page(&["a", "b"]), true);
            assert_eq!(arrival, Some(Arrival::BeyondPage));
        }
    }

    #[test]
    fn a_question_that_ended_before_it_was_listed_is_not_an_arrival() {
        assert_eq!(find_arrival(&inbox(&["a"]), &inbox(&["a"]), true), None);
    }

    #[test]
    fn an_idle_sidebar_shows_the_latest_rows() {
        let latest = rows(&["b", "c"]);
        assert_eq!(waiting_rows(&rows(&["a", "b"]), &latest, None), latest);
    }

    #[test]
    fn an_active_waiting_list_keeps_ended_rows_and_appends_arrivals() {
        let active = Some(ActiveList::Waiting);
        let merged = waiting_rows(&rows(&["a", "b"]), &rows(&["c", "b"]), active);
        assert_eq!(merged, rows(&["a", "b", "c"]));
    }

    #[test]
    fn no_row_comes_or_goes_above_an_active_recent_list() {
        let shown = rows(&["a", "b"]);
        let active = Some(ActiveList::Recent);
        assert_eq!(waiting_rows(&shown, &rows(&["c"]), active), shown);
    }

    #[test]
    fn earlier_entries_stay_when_the_latest_page_overlaps_them() {
        let merged = merge_timeline(&timeline(&[1, 2, 3], None), &timeline(&[3, 4], Some(3)));
        assert_eq!(merged, timeline(&[1, 2, 3, 4], None));
    }

    #[test]
    fn earlier_entries_go_when_a_gap_would_follow_them() {
        let latest = timeline(&[5, 6], Some(5));
        assert_eq!(merge_timeline(&timeline(&[1, 2], None), &latest), latest);
    }

    #[test]
    fn an_earlier_page_that_arrives_twice_is_added_once() {
        let mut shown = timeline(&[3, 4], Some(3));
        prepend_page(&mut shown, Some(3), timeline(&[1, 2], None));
        prepend_page(&mut shown, Some(3), timeline(&[1, 2], None));
        assert_eq!(shown, timeline(&[1, 2, 3, 4], None));
    }
}
