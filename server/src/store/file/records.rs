//! Keyed records, each a file at `records/KIND/KEY`, so that replacing or removing one frees its space.

use std::fs;
use std::path::PathBuf;

use super::{FileAskUserStore, blocking};
use crate::private_fs::{self, if_present};
use crate::store::{RecordStore, StoreError, StoreResult, async_trait, is_record_name};

#[async_trait]
impl RecordStore for FileAskUserStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        let path = self.record_path(&[kind, key])?;
        blocking(move || if_present(fs::read(path))).await
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        let (folder, path) = (self.record_path(&[kind])?, self.record_path(&[kind, key])?);
        blocking(move || private_fs::create_dir(&folder).and_then(|()| private_fs::write(&path, &value)))
            .await
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        let (folder, path) = (self.record_path(&[kind])?, self.record_path(&[kind, key])?);
        blocking(move || private_fs::create_dir(&folder).and_then(|()| private_fs::write_new(&path, &value)))
            .await
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        let path = self.record_path(&[kind, key])?;
        blocking(move || private_fs::remove(&path)).await
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        let folder = self.record_path(&[kind])?;
        blocking(move || {
            let mut keys = Vec::new();
            for entry in if_present(fs::read_dir(folder))?.into_iter().flatten() {
                // A write in progress has a name that no key can have.
                keys.extend(entry?.file_name().into_string().ok().filter(|name| is_record_name(name)));
            }
            Ok(keys)
        })
        .await
    }
}

impl FileAskUserStore {
    fn record_path(&self, names: &[&str]) -> StoreResult<PathBuf> {
        match names.iter().find(|name| !is_record_name(name)) {
            Some(name) => Err(StoreError::unavailable(format!("{name:?} is not a valid record kind or key"))),
            None => Ok(names.iter().fold(self.records.clone(), |path, name| path.join(name))),
        }
    }
}
