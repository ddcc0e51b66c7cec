//! Keeps each record in a file at `records/KIND/KEY`, so that removing one frees its space.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::disk::Stream;
use super::folder::Folder;
use super::{FileAskUserStore, blocking};
use crate::store::{RecordStore, StoreError, StoreResult, async_trait, is_record_name};
use crate::util::private_fs::if_present;

#[async_trait]
impl RecordStore for FileAskUserStore {
    async fn record(&self, kind: &str, key: &str) -> StoreResult<Option<Vec<u8>>> {
        if self.missing.contains(&self.path(&[kind, key])?) {
            return Ok(None);
        }
        let missing = self.missing.clone();
        self.with_path(&[kind, key], move |folder, path| {
            let Some(file) = missing.read(path, || if_present(folder.disk.open(path)))? else {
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
        let missing = self.missing.clone();
        self.with_path(&[kind, key], move |folder, path| {
            let staged = folder.stage(|out| out.write_all(&value))?;
            let _guard = lock.read();
            missing.write(path, || staged.put_at(path))
        })
        .await
    }

    async fn insert_record(&self, kind: &str, key: &str, value: Vec<u8>) -> StoreResult<bool> {
        let lock = self.record_lock.clone();
        let missing = self.missing.clone();
        self.with_path(&[kind, key], move |folder, path| {
            let staged = folder.stage(|out| out.write_all(&value))?;
            let _guard = lock.write();
            if if_present(folder.disk.open(path))?.is_some() {
                return Ok(false);
            }
            missing.write(path, || staged.put_at(path))?;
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
        let path = self.path(names)?;
        let folder = self.folder.clone();
        blocking(move || work(&folder, &path)).await
    }

    fn path(&self, names: &[&str]) -> StoreResult<PathBuf> {
        if let Some(name) = names.iter().find(|name| !is_record_name(name)) {
            return Err(StoreError::unavailable(format!(
                "{name:?} is not a valid record kind or key"
            )));
        }
        let mut path = self.folder.root.join("records");
        path.extend(names);
        Ok(path)
    }
}
