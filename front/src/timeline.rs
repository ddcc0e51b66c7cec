//! Joins the pages of a session's timeline. Nothing here touches a signal or the DOM.

use ask_user_shared::{Entry, EntryKind, Timeline};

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

/// The number of the latest entry before `before` that may still change.
pub(crate) fn latest_unfinished(shown: &Timeline, before: u64) -> Option<u64> {
    let is_unfinished = |entry: &&Entry| match &entry.kind {
        EntryKind::Question { question, .. } => {
            let awaits_write = question.asked.writes_a_file()
                && question.reply().is_some()
                && question.written().is_none();
            !question.phase().is_delivered() || awaits_write
        }
        EntryKind::Message { read, .. } => !read,
        _ => false,
    };
    let earlier = shown.entries.iter().filter(|entry| entry.seq < before);
    earlier.filter(is_unfinished).map(|entry| entry.seq).max()
}

/// Replaces the visible entries that `page` has too.
pub(crate) fn refresh_entries(shown: &mut Timeline, page: Timeline) {
    for newer in page.entries {
        if let Some(entry) = shown
            .entries
            .iter_mut()
            .find(|entry| entry.seq == newer.seq)
        {
            *entry = newer;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::timeline_json;

    fn timeline(seqs: &[u64], earlier: Option<u64>) -> Timeline {
        let mut timeline: Timeline = serde_json::from_value(timeline_json(seqs)).unwrap();
        timeline.earlier = earlier;
        timeline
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
