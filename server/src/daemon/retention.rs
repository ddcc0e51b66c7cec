//! Deletes old sessions, if the user has set a retention time.

use std::time::Duration;

use crate::core::Core;
use crate::sessions::prune;
use crate::util::age::parse_age;

const MAX_INTERVAL: Duration = Duration::from_secs(3_600);

/// Prunes now, and then every hour, or as often as `age` if that is shorter. Like `prune`, it keeps
/// whatever is pending or has not reached its agent.
pub(super) async fn prune_periodically(core: Core, age: Duration) {
    loop {
        match prune::prune(&core, age, false).await {
            Ok(pruned) if pruned.deleted > 0 => {
                tracing::info!("sessions deleted for their age: {}", pruned.deleted);
            }
            Ok(_) => {}
            Err(error) => tracing::warn!("cannot delete old sessions: {error}"),
        }
        tokio::time::sleep(age.min(MAX_INTERVAL)).await;
    }
}

/// Says what a server with this retention time keeps, as a sentence's end.
pub(crate) fn describe(retention: Option<&str>) -> String {
    match retention {
        Some(age) => format!("each session until it has been idle for {age}"),
        None => "everything (`ask-user config set retention 90d` deletes old sessions)".into(),
    }
}

/// Checks the value of `--retention`, and returns it as it was written.
pub(super) fn check(text: &str) -> Result<String, &'static str> {
    // For other options 0 means no limit. Here it would delete everything.
    if parse_age(text)? < Duration::from_secs(1) {
        return Err("give at least a second. To keep everything, set no retention time");
    }
    Ok(text.into())
}
