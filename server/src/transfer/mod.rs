//! Exports and imports the data of any store, in two formats: an archive that holds everything, and
//! the JSON file of the TypeScript plugin.

mod archive;
mod errors;
mod from_plugin;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) mod history;
mod restore;
mod to_plugin;

use ask_user_shared::ApiError;
use serde::{Deserialize, Serialize};
use tokio::fs::File;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncSeekExt, AsyncWrite, BufReader};

use self::errors::{ExportError, bad_file, unreadable_upload};
pub(crate) use self::from_plugin::import_plugin_file_once;
use crate::core::Core;
use crate::core::records::AnyKind;
use crate::util::json_text;

pub(crate) const RECORD_KINDS: &[&dyn AnyKind] = &[
    &from_plugin::PLUGIN_IMPORT,
    &history::LAST_IMPORTED,
    &history::MARK,
];

#[derive(Clone, Copy, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// Everything, as JSON lines
    #[default]
    Archive,
    /// Questions and answers, as the TypeScript plugin keeps them
    Plugin,
}

/// What an import added. What was there already is not counted.
#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
pub(crate) struct Imported {
    pub events: usize,
    pub records: usize,
}

pub(crate) async fn export(
    core: &Core,
    format: Format,
    out: impl AsyncWrite + Unpin + Send,
) -> Result<(), ExportError> {
    match format {
        Format::Archive => archive::write(core, out).await,
        Format::Plugin => to_plugin::write(&*core.store, out).await,
    }
}

/// Takes either format. A file with a fault changes nothing, and a second import of the same file
/// adds nothing.
pub(crate) async fn import(core: &Core, file: File) -> Result<Imported, ApiError> {
    let mut file = BufReader::new(file);
    file.rewind().await.map_err(unreadable_upload)?;
    let mut bytes = Vec::new();
    let first_line = file.read_until(b'\n', &mut bytes).await;
    let first_line_bytes = first_line.map_err(unreadable_upload)?;
    if archive::is_header(&bytes)? {
        return restore::restore(core, file, first_line_bytes as u64).await;
    }
    file.read_to_end(&mut bytes)
        .await
        .map_err(unreadable_upload)?;
    let json = json_text::parse(&bytes)
        .map_err(|fault| bad_file(format!("It is no export of ask-user's, and {fault}")))?;
    from_plugin::import(&*core.store, json, None).await
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;
    use tempfile::TempDir;

    use super::{ExportError, File, Format, export, from_plugin, import};
    use crate::core::quotas::Limits;
    use crate::core::records::Records;
    use crate::core::team::Directory;
    use crate::core::{AppendObserver, Core};
    use crate::store::{
        FileAskUserStore, Member, SessionId, SessionQuery, StoreResult, async_trait,
    };

    struct NoObserver;

    #[async_trait]
    impl AppendObserver for NoObserver {
        async fn appended(&self, _: &Core, _: &SessionId, _: bool) {}
    }

    struct Nobody;

    #[async_trait]
    impl Directory for Nobody {
        async fn members(&self, _: &Records) -> StoreResult<Vec<Member>> {
            Ok(Vec::new())
        }

        async fn member(&self, _: &Records, _: &str) -> StoreResult<Option<Member>> {
            Ok(None)
        }

        async fn has_members(&self, _: &Records) -> StoreResult<bool> {
            Ok(false)
        }
    }

    fn empty_core() -> (TempDir, Core) {
        let folder = TempDir::new().unwrap();
        let store = Arc::new(FileAskUserStore::open(folder.path()).unwrap());
        let core = Core::new(
            store,
            Vec::new(),
            Limits::DEFAULT,
            Box::new(NoObserver),
            Box::new(Nobody),
        );
        (folder, core)
    }

    #[tokio::test]
    async fn an_export_that_cannot_be_written_does_not_blame_the_store() {
        let (_folder, core) = empty_core();
        for format in [Format::Archive, Format::Plugin] {
            let (output, reader) = tokio::io::duplex(1);
            drop(reader);
            let error = export(&core, format, output).await.unwrap_err();
            assert!(matches!(error, ExportError::Output(_)), "{error}");
        }
    }

    #[tokio::test]
    async fn an_import_that_cannot_be_read_does_not_blame_the_store() {
        let (folder, core) = empty_core();
        let write_only = File::create(folder.path().join("upload")).await.unwrap();
        let message = import(&core, write_only).await.err().unwrap().to_string();
        assert!(message.contains("the file to import"), "{message}");
        assert!(!message.contains("store"), "{message}");
    }

    #[tokio::test]
    async fn an_unknown_status_is_not_imported_as_abandoned() {
        let (_folder, core) = empty_core();
        let at = "2026-01-01T00:00:00.000Z";
        let file = |status| {
            json!({"questions": {"q": {
                "questionId": "q",
                "sessionId": "s",
                "status": status,
                "createdAt": at,
                "updatedAt": at,
            }}})
        };
        let unknown = from_plugin::import(&*core.store, file("snoozed"), None).await;
        assert!(unknown.is_err());
        let sessions = core.store.sessions(&SessionQuery::all()).await;
        assert_eq!(sessions.unwrap(), []);
        let known = from_plugin::import(&*core.store, file("abandoned"), None).await;
        assert_eq!(known.unwrap().events, 3);
    }
}
