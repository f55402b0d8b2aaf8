//! Whatever is sent, an index keeps its limits and its exact totals.

use heatlog_model::index::{Kind, Layer, MAX_ELEMENTS, MAX_INDEX_BYTES, MAX_VARIANTS, OTHER};
use heatlog_model::*;

use crate::support::*;

#[test]
fn rare_elements_are_pooled_and_the_used_one_stays() {
    let index = fold(
        (0..20_000).map(|id| view(id, vec![click(0, 0, 0, &format!("#noise-{id}")), click(5000, 99, 99, "#buy")])),
    );
    let elements = clicks_by_element(&index);
    assert!(index.is_reduced() && elements.len() <= MAX_ELEMENTS);
    assert_eq!(elements["#buy"], 20_000);
    assert!(elements[OTHER] > 15_000);
    assert_eq!(elements.values().sum::<u64>(), 40_000);
}

#[test]
fn rare_variants_are_pooled() {
    let variant = |id: u32| if id.is_multiple_of(2) { "main".to_owned() } else { format!("v{id}") };
    let index = fold((0..3000).map(|id| Beacon { variant: variant(id).into(), ..view(id, vec![]) }));
    assert!(index.variants().len() <= MAX_VARIANTS && index.variants().iter().any(|name| name == "main"));
    assert_eq!(totals(&index), "Views=3000");
}

#[test]
fn clicks_on_every_cell_of_a_huge_page_are_coarsened() {
    let row = |row: i32| Beacon {
        clicks: (0..512).map(|column| click(column as u32 * 2000, column * 8, row * 8, "")).collect(),
        ..view(row, vec![])
    };
    let mut index = fold((0..1024).map(row));
    let part = index.clone();
    assert!(part.by_day().pop().unwrap().1 == part, "a huge group has other bytes when it is written again");
    // The same cells on other days and from other sources are counters of their own.
    for copy in 1..20 {
        let moved = |beacon: Beacon<'static>| Beacon {
            source: Source::ALL[copy % 8],
            started: Timestamp(NOON.0 + copy as i64 / 8 * 86_400_000),
            ..beacon
        };
        index.merge(&fold((0..1024).map(row).map(moved)));
    }
    assert!(!part.is_reduced() && index.is_reduced() && index.encode().len() <= MAX_INDEX_BYTES);
    assert_eq!(sum(&index, Layer::Page(Kind::Click)), 20 * 1024 * 512);
    assert_eq!(totals(&index), format!("Views={} Clicks={}", 20 * 1024, 20 * 1024 * 512));
}
