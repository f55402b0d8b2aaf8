//! Typed records on top of any store: JSON values, changed by compare-and-swap, and copies that follow them.

use std::sync::Arc;
use std::time::SystemTime;

use heatlog_model::Timestamp;
use parking_lot::RwLock;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{MAX_RECORD_BYTES, Result, Store, StoreError};

/// Counts the writes of a record or document, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub i64);

impl Version {
    pub const ABSENT: Version = Version(0);

    pub fn next(self) -> Version {
        Version(self.0 + 1)
    }

    pub(crate) fn previous(self) -> Version {
        Version(self.0 - 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub key: String,
    pub version: Version,
    pub value: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Versioned<T> {
    pub version: Version,
    pub value: T,
}

impl Record {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<Versioned<T>> {
        let damaged = |error: serde_json::Error| StoreError::Damaged {
            what: format!("record {:?}", self.key),
            cause: error.to_string(),
        };
        Ok(Versioned { version: self.version, value: serde_json::from_slice(&self.value).map_err(damaged)? })
    }
}

impl dyn Store + '_ {
    /// A record that is absent reads as its type's default, with [`Version::ABSENT`].
    pub async fn load<T: DeserializeOwned + Default>(&self, key: &str) -> Result<Versioned<T>> {
        self.record(key).await?.map_or_else(|| Ok(Versioned::default()), |record| record.parse())
    }

    /// [`Store::swap_record`] for a typed value.
    pub async fn swap<T: Serialize>(&self, key: &str, expected: Version, value: &T) -> Result<bool> {
        let value = serde_json::to_vec(value).map_err(|error| StoreError::Unsupported(error.to_string()))?;
        if value.len() > MAX_RECORD_BYTES {
            return Err(StoreError::Unsupported(format!("the record {key:?} would pass {MAX_RECORD_BYTES} bytes")));
        }
        self.swap_record(key, expected, value).await
    }

    /// Applies `change` to the latest value and stores the result, starting over whenever someone else was quicker.
    /// Nothing is written if `change` fails or changes nothing.
    pub async fn update<T, R, E>(
        &self,
        key: &str,
        mut change: impl FnMut(&mut T) -> std::result::Result<R, E>,
    ) -> std::result::Result<R, E>
    where
        T: Serialize + DeserializeOwned + Default + Clone + PartialEq,
        E: From<StoreError>,
    {
        loop {
            let before = self.load::<T>(key).await?;
            let mut after = before.value.clone();
            let result = change(&mut after)?;
            if after == before.value || self.swap(key, before.version, &after).await? {
                return Ok(result);
            }
        }
    }
}

/// A process's copy of one record. It goes on answering from the copy while the store is away.
pub struct Watched<T> {
    store: Arc<dyn Store>,
    key: &'static str,
    copy: RwLock<Versioned<Arc<T>>>,
}

impl<T: DeserializeOwned + Default> Watched<T> {
    pub async fn open(store: Arc<dyn Store>, key: &'static str) -> Result<Arc<Self>> {
        let watched = Watched { store, key, copy: RwLock::default() };
        watched.refresh().await?;
        Ok(Arc::new(watched))
    }

    /// The copy as last read.
    pub fn current(&self) -> Arc<T> {
        self.copy.read().value.clone()
    }

    /// The version of [`Watched::current`], for telling when something made from it is out of date.
    pub fn version(&self) -> Version {
        self.copy.read().version
    }

    /// The value as it is stored now. This is one small read unless the record has changed.
    pub async fn refresh(&self) -> Result<Arc<T>> {
        let stored = self.store.record_versions(&[self.key]).await?;
        self.at_least(stored[0]).await
    }

    /// The value in this version or a later one, for a caller that read several versions at once.
    pub async fn at_least(&self, version: Version) -> Result<Arc<T>> {
        if self.version() < version {
            let Versioned { version, value } = self.store.load::<T>(self.key).await?;
            let mut copy = self.copy.write();
            if copy.version < version {
                *copy = Versioned { version, value: Arc::new(value) };
            }
        }
        Ok(self.current())
    }
}

pub fn now() -> Timestamp {
    SystemTime::now().into()
}

/// Hexadecimal digits from this many bytes of the system's secure random source.
pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    hex::encode(random)
}
