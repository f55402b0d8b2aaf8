//! A folder or an S3 prefix that holds an archive or a backup: files that appear whole and durable, or not at all,
//! and manifests that name each file's checksum and carry their own.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::{ObjectStore, PutMode, RetryConfig};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// The layout of manifests, and of the files of archives and backups. A backup holds records and indexes as the store
/// does, so this rises with the store's format.
const FORMAT: u32 = 1;
/// A file is closed once it is this large, since each is held in memory whole.
pub(crate) const FILE_BYTES: usize = 16 << 20;

pub struct Shelf {
    location: String,
    place: Place,
}

enum Place {
    Folder(PathBuf),
    Bucket(AmazonS3, object_store::path::Path),
}

/// A file as a manifest lists it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub name: String,
    pub bytes: usize,
    pub sha256: String,
}

/// Reading again will not help.
#[derive(Debug, thiserror::Error)]
#[error("{0} is missing or damaged")]
pub(crate) struct Damaged(String);

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// Of the text of `contents`.
    sha256: String,
    contents: Box<RawValue>,
}

impl Listed {
    pub fn of(name: String, contents: &[u8]) -> Listed {
        Listed { name, bytes: contents.len(), sha256: sha256(contents) }
    }
}

impl Shelf {
    /// Takes a folder's path or `s3://BUCKET/PREFIX`, for which the usual `AWS_*` variables apply.
    pub fn open(location: &str) -> Result<Shelf> {
        let place = match location.split_once("://") {
            None => Place::Folder(std::path::absolute(location)?),
            Some((scheme, path)) => {
                ensure!(scheme == "s3", "{scheme}:// is not supported: give a folder or s3://BUCKET/PREFIX");
                let (bucket, prefix) = path.split_once('/').unwrap_or((path, ""));
                let retries =
                    RetryConfig { max_retries: 4, retry_timeout: Duration::from_secs(30), ..Default::default() };
                Place::Bucket(
                    AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(retries).build()?,
                    prefix.into(),
                )
            }
        };
        Ok(Shelf { location: location.trim_end_matches('/').to_owned(), place })
    }

    pub(crate) fn locate(&self, name: &str) -> String {
        format!("{}/{name}", self.location)
    }

    pub(crate) async fn get(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let read = async {
            match &self.place {
                Place::Folder(folder) => match tokio::fs::read(folder.join(name)).await {
                    Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                    contents => anyhow::Ok(Some(contents?)),
                },
                Place::Bucket(bucket, prefix) => match bucket.get(&format!("{prefix}/{name}").into()).await {
                    Err(object_store::Error::NotFound { .. }) => Ok(None),
                    object => Ok(Some(object?.bytes().await?.into())),
                },
            }
        };
        read.await.with_context(|| format!("cannot read {}", self.locate(name)))
    }

    /// Fails with [`Damaged`] unless the file is as it was listed.
    pub(crate) async fn get_listed(&self, file: &Listed) -> Result<Vec<u8>> {
        let is_inside = file.name.split('/').all(|step| !["", ".", ".."].contains(&step));
        let contents = if is_inside { self.get(&file.name).await? } else { None };
        Ok(contents
            .filter(|contents| sha256(contents) == file.sha256)
            .ok_or_else(|| Damaged(self.locate(&file.name)))?)
    }

    pub(crate) async fn put(&self, name: String, contents: Vec<u8>) -> Result<Listed> {
        let listed = Listed::of(name, &contents);
        self.write(&listed.name, contents, PutMode::Overwrite).await?;
        Ok(listed)
    }

    /// Writes a file unless it exists, and says whether it did.
    pub(crate) async fn create(&self, name: &str, contents: Vec<u8>) -> Result<bool> {
        self.write(name, contents, PutMode::Create).await
    }

    pub(crate) async fn manifest<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let Some(text) = self.get(name).await? else { return Ok(None) };
        let damaged = || Damaged(self.locate(name));
        let Versioned { format } = serde_json::from_slice(&text).with_context(damaged)?;
        ensure!(
            format <= FORMAT,
            "{} has format {format}, and this heatlog reads format {FORMAT}: upgrade heatlog",
            self.locate(name)
        );
        let Manifest { sha256: stated, contents, .. } = serde_json::from_slice(&text).with_context(damaged)?;
        ensure!(stated == sha256(contents.get().as_bytes()), damaged());
        serde_json::from_str(contents.get()).with_context(damaged)
    }

    pub(crate) async fn put_manifest(&self, name: &str, contents: &impl Serialize) -> Result<()> {
        let contents = RawValue::from_string(serde_json::to_string_pretty(contents)?)?;
        let manifest = Manifest { format: FORMAT, sha256: sha256(contents.get().as_bytes()), contents };
        self.write(name, serde_json::to_vec(&manifest)?, PutMode::Overwrite).await.map(drop)
    }

    async fn write(&self, name: &str, contents: Vec<u8>, mode: PutMode) -> Result<bool> {
        let written = match &self.place {
            Place::Folder(folder) => {
                let path = folder.join(name);
                tokio::task::spawn_blocking(move || write_durably(&path, &contents, &mode)).await?.map_err(Into::into)
            }
            Place::Bucket(bucket, prefix) => {
                match bucket.put_opts(&format!("{prefix}/{name}").into(), contents.into(), mode.into()).await {
                    Err(object_store::Error::AlreadyExists { .. }) => Ok(false),
                    outcome => outcome.map(|_| true).map_err(anyhow::Error::from),
                }
            }
        };
        written.with_context(|| format!("cannot write {}", self.locate(name)))
    }
}

/// object_store's own folder back end does not sync, and an archive may soon be the only copy.
fn write_durably(path: &Path, contents: &[u8], mode: &PutMode) -> io::Result<bool> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    let changed_folders = 1 + folder.ancestors().take_while(|folder| fs::metadata(folder).is_err()).count();
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    let is_written = match if *mode == PutMode::Create { file.persist_noclobber(path) } else { file.persist(path) } {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => false,
        outcome => outcome.map(|_| true)?,
    };
    folder.ancestors().take(changed_folders).try_for_each(|folder| File::open(folder)?.sync_all())?;
    Ok(is_written)
}

fn sha256(contents: &[u8]) -> String {
    hex::encode(Sha256::digest(contents))
}
