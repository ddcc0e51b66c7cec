//! Keeps each record in a file at `records/KIND/KEY`, so that removing one frees its space.

use std::io::{self, Read};
use std::path::Path;

use super::disk::Stream;
use super::folder::Folder;
use super::{FileAskUserStore, blocking};
use crate::store::{RecordStore, StoreError, StoreResult, async_trait, is_record_name};
use crate::util::private_fs::if_present;

#[async_trait]
impl RecordStore for FileAskUserStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        self.with_path(&[kind, key], |folder, path| {
            let Some(file) = if_present(folder.disk.open(path))? else {
                return Ok(None);
            };
            let mut bytes = vec![0; file.length()? as usize];
            Stream::new(&*file, 0).read_exact(&mut bytes)?;
            Ok(Some(bytes))
        })
        .await
    }

    async fn put_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<()> {
        let lock = self.record_lock.clone();
        self.with_path(&[kind, key], move |folder, path| {
            let staged = folder.stage(|out| out.write_all(&value))?;
            let _guard = lock.read();
            staged.put_at(path)
        })
        .await
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        let lock = self.record_lock.clone();
        self.with_path(&[kind, key], move |folder, path| {
            let staged = folder.stage(|out| out.write_all(&value))?;
            let _guard = lock.write();
            if if_present(folder.disk.open(path))?.is_some() {
                return Ok(false);
            }
            staged.put_at(path)?;
            Ok(true)
        })
        .await
    }

    async fn remove_record(&self, kind: &str, key: &str) -> StoreResult<bool> {
        self.with_path(&[kind, key], Folder::remove).await
    }

    async fn record_keys(&self, kind: &str) -> StoreResult<Vec<String>> {
        let names = self
            .with_path(&[kind], |folder, path| if_present(folder.disk.list(path)))
            .await?;
        Ok(names
            .into_iter()
            .flatten()
            .filter(|name| is_record_name(name))
            .collect())
    }
}

impl FileAskUserStore {
    /// Runs `work` off the runtime, with the path of a kind, or of a kind and a key.
    async fn with_path<T: Send + 'static>(
        &self,
        names: &[&str],
        work: impl FnOnce(&Folder, &Path) -> io::Result<T> + Send + 'static,
    ) -> StoreResult<T> {
        if let Some(name) = names.iter().find(|name| !is_record_name(name)) {
            return Err(StoreError::unavailable(format!(
                "{name:?} is not a valid record kind or key"
            )));
        }
        let folder = self.folder.clone();
        let mut path = folder.root.join("records");
        path.extend(names);
        blocking(move || work(&folder, &path)).await
    }
}
