//! `/api/v1/questions/events`: tells panes what changes, as server-sent events.

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use futures_util::StreamExt;

use super::error::HttpResult;
use super::identity::Person;
use crate::service::{Resource, Service, ServiceResult};
use crate::store::{Change, Hint};

/// Follow changes
#[utoipa::path(
    get,
    path = "/api/v1/questions/events",
    operation_id = "followEvents",
    tag = "person",
    responses((status = 200, description = "A `snapshot`, then `change` events, and `activity` for what is about no question", content_type = "text/event-stream", body = Change))
)]
pub(super) async fn stream(Person(service): Person) -> HttpResult<impl IntoResponse> {
    let share = service.take_one(Resource::Streams)?;
    // Subscribing before reading leaves no gap between the snapshot and the changes.
    let (hints, pane) = (service.hub.subscribe(), service.hub.pane());
    let first = snapshot(&service).await?;
    let stopping = service.stopping.clone().cancelled_owned();
    let viewer = service.clone();
    let is_own =
        move |hint: &Hint| !matches!(hint, Hint::Changed(change) if !viewer.may_see(&change.party));
    let later = tokio_stream::StreamExt::filter(hints, is_own).then(move |hint| {
        let (service, _connected) = (service.clone(), (&pane, &share));
        async move {
            match hint {
                Hint::Changed(change) => {
                    let name = if change.question_id.is_some() {
                        "change"
                    } else {
                        "activity"
                    };
                    Event::default().event(name).json_data(change)
                }
                // An error ends the stream, and the pane reconnects.
                Hint::Resync => snapshot(&service).await.map_err(axum::Error::new)?,
            }
        }
    });
    let events = tokio_stream::once(first).chain(later).take_until(stopping);
    // Without this header nginx holds events back until its buffer fills.
    Ok((
        [("x-accel-buffering", "no")],
        Sse::new(events).keep_alive(KeepAlive::default()),
    ))
}

async fn snapshot(service: &Service) -> ServiceResult<Result<Event, axum::Error>> {
    Ok(Event::default()
        .event("snapshot")
        .json_data(service.inbox().await?))
}
