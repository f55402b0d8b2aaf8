//! Goes through all the stored month documents of one site and month, a few at a time.

use heatlog_model::{Month, PageMonth, SiteKey};
use heatlog_store::{Document, DocumentKey, GenerationId, Head, Result, Scan, Store};

const PAGES_PER_STEP: usize = 128;

pub(crate) struct Walk<'a> {
    store: &'a dyn Store,
    scan: Scan,
}

impl<'a> Walk<'a> {
    pub fn new(store: &'a dyn Store, generation: GenerationId, site: &SiteKey, month: Month) -> Walk<'a> {
        Walk { store, scan: Scan { generation, site: site.clone(), month, prefix: String::new(), after: None } }
    }

    pub async fn next_heads(&mut self) -> Result<Option<Vec<(DocumentKey, Head)>>> {
        let heads = self.store.month_heads(&self.scan, PAGES_PER_STEP).await?;
        let Some((last, _)) = heads.last() else { return Ok(None) };
        self.scan.after = Some(last.clone());
        let Scan { generation, site, month, .. } = &self.scan;
        let key = |page| DocumentKey::month(*generation, PageMonth { site: site.clone(), month: *month, page });
        Ok(Some(heads.into_iter().map(|(page, head)| (key(page), head)).collect()))
    }

    pub async fn next_documents(&mut self) -> Result<Option<Vec<(DocumentKey, Document)>>> {
        let Some(heads) = self.next_heads().await? else { return Ok(None) };
        let keys: Vec<DocumentKey> = heads.into_iter().map(|(key, _)| key).collect();
        let documents = self.store.documents(&keys).await?;
        Ok(Some(keys.into_iter().zip(documents).filter_map(|(key, document)| Some((key, document?))).collect()))
    }
}

/// A day of a split month. Days can be large, so they are read one by one.
pub(crate) async fn day_document(store: &dyn Store, month: &DocumentKey, day: u8) -> Result<Document> {
    Ok(store.documents(&[month.with_day(day)]).await?.pop().flatten().unwrap_or_default())
}
