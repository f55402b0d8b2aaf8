//! Snapshots in the store. Each is a record, and a site has one more record that lists them, so that its limits hold
//! against parallel uploads.

use heatlog_model::{SiteKey, Timestamp};
use heatlog_store::{Site, Store, Version};
use serde::{Deserialize, Serialize};

use crate::error::{ApiError, Result};

const MAX_SITE_BYTES: usize = 1 << 30;
const MAX_SITE_SNAPSHOTS: usize = 500;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Listed {
    pub id: String,
    /// The page's key before any rule, so that the snapshot follows its page into a group.
    pub page: String,
    pub url: String,
    pub variant: String,
    pub width: u32,
    pub height: u32,
    pub taken: Timestamp,
    pub bytes: usize,
}

pub(super) async fn list(store: &dyn Store, site: &SiteKey) -> Result<Vec<Listed>> {
    Ok(store.load(&list_key(site)).await?.value)
}

/// Lists the snapshot first, so that no bytes are ever stored that the limits do not count.
pub(super) async fn keep(store: &dyn Store, site: &SiteKey, new: Listed, bytes: Vec<u8>) -> Result<Listed> {
    let add = |list: &mut Vec<Listed>| {
        list.push(new.clone());
        if list.len() > MAX_SITE_SNAPSHOTS || list.iter().map(|listed| listed.bytes).sum::<usize>() > MAX_SITE_BYTES {
            return Err(ApiError::Limit(format!(
                "a site keeps at most {MAX_SITE_SNAPSHOTS} snapshots and {} MB of them: delete some first",
                MAX_SITE_BYTES >> 20
            )));
        }
        Ok(())
    };
    store.update(&list_key(site), add).await?;
    if let Err(error) = store.swap_record(&bytes_key(site, &new.id), Version::ABSENT, bytes).await {
        forget(store, site, &new.id).await?;
        return Err(error.into());
    }
    Ok(new)
}

pub(super) async fn forget(store: &dyn Store, site: &SiteKey, id: &str) -> Result<()> {
    store.delete_records(&bytes_key(site, id)).await?;
    let remove = |list: &mut Vec<Listed>| {
        list.retain(|listed| listed.id != id);
        Ok(())
    };
    store.update(&list_key(site), remove).await
}

fn list_key(site: &SiteKey) -> String {
    format!("{}snapshots", Site::record_prefix(site))
}

pub(super) fn bytes_key(site: &SiteKey, id: &str) -> String {
    format!("{}snapshot/{id}", Site::record_prefix(site))
}
