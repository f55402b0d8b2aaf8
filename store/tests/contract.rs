//! One suite of what every store promises, run on each of them.

use std::sync::Arc;

use heatlog_model::index::Sections;
use heatlog_model::*;
use heatlog_store::*;

macro_rules! on_every_store {
    ($($case:ident),* $(,)?) => {$(
        mod $case {
            use super::*;

            #[tokio::test]
            async fn memory() {
                $case(Arc::new(MemoryStore::default())).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn sqlite() {
                let folder = tempfile::tempdir().unwrap();
                $case(Arc::new(SqliteStore::open(&folder.path().join("store")).unwrap())).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn mongodb() {
                $case(Arc::new(MongoStore::connect(&heatlog_testkit::mongo_database()).await.unwrap())).await;
            }
        }
    )*};
}

on_every_store!(
    records_swap_on_their_version,
    no_concurrent_update_is_lost,
    each_document_swap_stands_alone,
    sections_are_kept_apart_and_replaced_together,
    listing_and_deleting_keep_to_their_site_and_generation,
    the_largest_values_fit,
    a_removed_site_leaves_only_a_tombstone
);

const NOVEMBER: Month = Month(2026 * 12 + 10);

fn key(generation: u32, site: &str, month: Month, page: &str) -> DocumentKey {
    DocumentKey::month(
        GenerationId(generation),
        PageMonth { site: SiteKey::new(site), month, page: PageKey::new(page) },
    )
}

fn document(version: i64, grids: &[u8]) -> Document {
    let marks = Marks(vec![(Partition(0), Mark(u64::MAX)), (Partition(3), Mark(version as u64))]);
    Document {
        head: Head { version: Version(version), marks, split: (version > 1).then_some(DaySet::ALL), totals: vec![7] },
        grids: grids.to_vec(),
    }
}

async fn records_swap_on_their_version(store: Arc<dyn Store>) {
    assert!(!store.swap_record("a/1", Version(1), vec![0]).await.unwrap());
    for name in ["a/2", "a/1", "a0", "a/$where.é"] {
        assert!(store.swap_record(name, Version::ABSENT, vec![1]).await.unwrap());
    }
    assert!(!store.swap_record("a/1", Version::ABSENT, vec![0]).await.unwrap());
    assert!(store.swap_record("a/1", Version(1), vec![2]).await.unwrap());
    assert!(!store.swap_record("a/1", Version(1), vec![0]).await.unwrap());

    assert_eq!(
        store.record("a/1").await.unwrap(),
        Some(Record { key: "a/1".into(), version: Version(2), value: vec![2] })
    );
    assert_eq!(
        store.record_versions(&["a/2", "none", "a/1"]).await.unwrap(),
        [Version(1), Version::ABSENT, Version(2)]
    );
    assert_eq!(store.record_keys("a/").await.unwrap(), ["a/$where.é", "a/1", "a/2"]);
    store.delete_records("a/").await.unwrap();
    assert_eq!(store.records("").await.unwrap(), [Record { key: "a0".into(), version: Version(1), value: vec![1] }]);
}

async fn no_concurrent_update_is_lost(store: Arc<dyn Store>) {
    let watched = Watched::<u32>::open(store.clone(), "count").await.unwrap();
    let increment = |count: &mut u32| Ok::<_, StoreError>(std::mem::replace(count, *count + 1));
    let tasks: Vec<_> = (0..20)
        .map(|_| store.clone())
        .map(|store| tokio::spawn(async move { store.update("count", increment).await }))
        .collect();
    for task in tasks {
        task.await.unwrap().unwrap();
    }
    assert_eq!((*watched.current(), *watched.refresh().await.unwrap()), (0, 20));
}

async fn each_document_swap_stands_alone(store: Arc<dyn Store>) {
    let [a, b, c, d] = ["/a", "/b", "/c", "/d"].map(|page| key(1, "s", NOVEMBER, page));
    assert!(store.swap_documents(vec![(a.clone(), document(1, b"a")), (b.clone(), document(1, b"b"))]).await.unwrap());
    assert!(
        !store.swap_documents(vec![(a.clone(), document(1, b"stale")), (c.clone(), document(1, b"c"))]).await.unwrap()
    );
    assert!(
        !store.swap_documents(vec![(d.clone(), document(2, b"early")), (b.clone(), document(2, b"b2"))]).await.unwrap()
    );
    assert!(!store.swap_documents(vec![(b.clone(), document(2, b"stale"))]).await.unwrap());

    let keys = [d, c, b, a.clone(), a.with_day(3)];
    let expected = [None, Some(document(1, b"c")), Some(document(2, b"b2")), Some(document(1, b"a")), None];
    assert_eq!(store.documents(&keys).await.unwrap(), expected);
    assert_eq!(
        store.excerpts(&keys[1..3], Sections::ALL, Some(&[Version(1), Version(2)])).await.unwrap(),
        expected[1..3]
    );
    assert_eq!(store.heads(&keys).await.unwrap(), expected.map(|document| document.map(|document| document.head)));
}

async fn sections_are_kept_apart_and_replaced_together(store: Arc<dyn Store>) {
    let [a, b] = ["/a", "/b"].map(|page| key(1, "s", NOVEMBER, page));
    let sections = |numbers: &[u8]| numbers.iter().flat_map(|&number| [1, number, 1, 100 + number]).collect::<Vec<_>>();
    let stored =
        async || store.documents(&[a.clone(), b.clone()]).await.unwrap().into_iter().flatten().map(|it| it.grids);
    let writes = vec![(a.clone(), document(1, &sections(&[0]))), (b.clone(), document(1, &sections(&[1, 4, 9])))];
    assert!(store.swap_documents(writes).await.unwrap());
    assert!(stored().await.eq([sections(&[0]), sections(&[1, 4, 9])]));

    let excerpt =
        store.excerpts(std::slice::from_ref(&b), Sections(0b10_0000_0101), None).await.unwrap().remove(0).unwrap();
    assert!([sections(&[9]), sections(&[1, 4, 9])].contains(&excerpt.grids));
    let writes = vec![(a.clone(), document(2, &sections(&[2, 9]))), (b.clone(), document(2, &sections(&[0])))];
    assert!(store.swap_documents(writes).await.unwrap());
    assert!(stored().await.eq([sections(&[2, 9]), sections(&[0])]));
}

async fn listing_and_deleting_keep_to_their_site_and_generation(store: Arc<dyn Store>) {
    let pages = ["", "/a", "/a [Step 2]", "/a/b", "/a/é", "/b"];
    let mut keys = pages.map(|page| key(1, "s", NOVEMBER, page)).to_vec();
    let others = [key(1, "s2", NOVEMBER, "/a"), key(10, "s", NOVEMBER, "/a")];
    keys.extend([keys[1].with_day(3), key(1, "s", Month(NOVEMBER.0 + 3), "/a")].into_iter().chain(others.clone()));
    assert!(store.swap_documents(keys.iter().map(|key| (key.clone(), document(1, b""))).collect()).await.unwrap());

    let (generation, site) = (GenerationId(1), SiteKey::new("s"));
    let list = async |prefix: &str, after: Option<&str>, limit| {
        let scan = Scan {
            generation,
            site: site.clone(),
            month: NOVEMBER,
            prefix: prefix.into(),
            after: after.map(PageKey::new),
        };
        store.month_heads(&scan, limit).await.unwrap().into_iter().map(|(page, _)| page.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(list("", None, usize::MAX).await, pages);
    assert_eq!(list("/a/", None, 9).await, ["/a/b", "/a/é"]);
    assert_eq!(list("/a", Some("/a"), 2).await, ["/a [Step 2]", "/a/b"]);
    assert_eq!(store.months(generation, &site).await.unwrap(), [NOVEMBER, Month(NOVEMBER.0 + 3)]);

    let left = async || store.heads(&keys).await.unwrap().iter().flatten().count();
    store.delete_documents(generation, Some(&site)).await.unwrap();
    assert_eq!(left().await, 2);
    store.delete_documents(generation, None).await.unwrap();
    assert_eq!(store.heads(&others).await.unwrap().iter().map(Option::is_some).collect::<Vec<_>>(), [false, true]);
}

async fn the_largest_values_fit(store: Arc<dyn Store>) {
    assert!(store.swap_record("large", Version::ABSENT, vec![1; MAX_RECORD_BYTES]).await.unwrap());
    let keys = ["/a", "/b"].map(|page| key(1, "s", NOVEMBER, &page.repeat(4000)));
    for version in [1, 2] {
        let large = document(version, &vec![version as u8; index::MAX_INDEX_BYTES]);
        assert!(store.swap_documents(keys.iter().map(|key| (key.clone(), large.clone())).collect()).await.unwrap());
        assert!(store.documents(&keys).await.unwrap() == [Some(large.clone()), Some(large)]);
    }
}

async fn a_removed_site_leaves_only_a_tombstone(store: Arc<dyn Store>) {
    let catalog = Catalog::open(store.clone(), Some(4), Timestamp(0)).await.unwrap();
    let add = |catalog: &mut Catalog| catalog.add_site("Shop.example", Intake::default(), Rules::default());
    let first = store.update(Catalog::KEY, add).await.unwrap();
    assert!(matches!(store.update(Catalog::KEY, add).await, Err(CatalogError::SiteExists(_))));
    let page = [key(1, first.as_str(), NOVEMBER, "/")];
    store.swap_documents(vec![(page[0].clone(), document(1, b""))]).await.unwrap();
    store.swap(&format!("{}snapshot", Site::record_prefix(&first)), Version::ABSENT, &1).await.unwrap();

    store.remove_site("shop.example").await.unwrap();
    assert_eq!((store.heads(&page).await.unwrap(), store.record_keys("site/").await.unwrap()), (vec![None], vec![]));
    let second = store.update(Catalog::KEY, add).await.unwrap();
    let catalog = catalog.refresh().await.unwrap();
    let plan = catalog.plan(catalog.served());
    assert_eq!((second.as_str(), plan.0[&first].is_some(), plan.0[&second].is_some()), ("shop.example#2", false, true));
}

#[test]
fn a_view_keeps_the_partition_count_of_its_start() {
    let mut catalog = Catalog::default();
    catalog.note_partitions(4, Timestamp(1000));
    catalog.note_partitions(6, Timestamp(100_000));
    assert_eq!([0, 100_000, 129_999, 130_000].map(|at| catalog.partitions_at(Timestamp(at))), [4, 4, 4, 6]);
    assert_eq!(catalog.partitions(), 6);
}
