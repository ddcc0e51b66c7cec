//! Moves data in and out of any store: as an archive that holds everything, or in the TypeScript plugin's layout.

mod archive;
mod from_plugin;
mod restore;
mod to_plugin;

use std::io::SeekFrom;

use ask_user_shared::{ApiError, ErrorCode};
use serde::{Deserialize, Serialize};
use tokio::fs::File;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncSeekExt, AsyncWrite, BufReader};

pub(crate) use self::from_plugin::import_plugin_file_once;
use crate::core::Core;
use crate::core::records::AnyKind;
use crate::store::{StoreError, StoreResult};
use crate::util::json_text;

pub(crate) const RECORD_KINDS: &[&dyn AnyKind] = &[&from_plugin::PLUGIN_IMPORT];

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
) -> StoreResult<()> {
    match format {
        Format::Archive => archive::write(core, out).await,
        Format::Plugin => to_plugin::write(&*core.store, out).await,
    }
}

/// Takes either format. A file with a fault changes nothing, and importing it twice is the same as once.
pub(crate) async fn import(core: &Core, file: File) -> Result<Imported, ApiError> {
    let (mut file, mut start) = (BufReader::new(file), Vec::new());
    file.seek(SeekFrom::Start(0))
        .await
        .map_err(StoreError::unavailable)?;
    file.read_until(b'\n', &mut start)
        .await
        .map_err(StoreError::unavailable)?;
    if archive::is_header(&start)? {
        return restore::restore(core, file, start.len() as u64).await;
    }
    file.read_to_end(&mut start)
        .await
        .map_err(StoreError::unavailable)?;
    let json = json_text::parse(&start)
        .map_err(|fault| bad_file(format!("It is no export of ask-user's, and {fault}")))?;
    from_plugin::import(&*core.store, json, None).await
}

fn bad_file(fault: impl std::fmt::Display) -> ApiError {
    ApiError::new(
        ErrorCode::Validation,
        format!("Nothing was imported. {fault}."),
    )
}
