//! Indexes add up, and survive their encoding and damage to it.

use std::sync::Arc;

use heatlog_model::index::{BadIndex, DayBatches, Filter, Index, Kind, Layer, Layers, MAX_INDEX_BYTES, Sections};
use heatlog_model::*;

use crate::support::*;

#[test]
fn merging_the_parts_gives_the_whole_wherever_it_is_cut() {
    for seed in 0..30 {
        // The last seed fills the deltas' queue many times, and has indexes that are stored in sections.
        let beacons = varied(seed, if seed == 29 { 20_000 } else { 150 });
        let (plan, mut fold, mut random) = (plan(Rules::default()), Fold::default(), fastrand::Rng::with_seed(seed));
        let mut parts = Vec::new();
        for (offset, beacon) in (0..).zip(&beacons) {
            fold.apply(plan.of(beacon), Offset(offset), beacon);
            if random.usize(..beacons.len()) < 6 {
                parts.push(indexes(&fold.take_deltas()));
            }
        }
        parts.push(indexes(&fold.take_deltas()));
        random.shuffle(&mut parts);
        for (key, whole) in fold_with(Rules::default(), beacons) {
            let mut merged = Index::default();
            parts
                .iter()
                .filter_map(|part| part.get(&key))
                .for_each(|part| merged.merge(&Index::decode(&part.encode()).unwrap()));
            assert!(merged == whole, "seed {seed}, {key}");
        }
    }
}

#[test]
fn days_and_layers_come_apart_and_together_again() {
    let whole = fold(varied(1, 2000));
    let mut merged = whole.only(Layers::TOTALS);
    whole.only(Layers::GRIDS).by_day().iter().for_each(|(_, day)| merged.merge(day));
    assert!(merged == whole);
    assert_eq!(whole.by_day().len(), 3);
    for layer in Layer::all() {
        assert!(sum(&whole, layer) > 0, "{layer:?} is never exercised");
        assert_eq!(counters(&whole.month_total(), layer), counters(&whole, layer));
    }
}

#[test]
fn each_day_equals_the_fold_of_its_own_beacons() {
    // Few beacons leave names out of a day, and many give groups with blocks.
    for (seed, count) in (0..20).map(|seed| (seed, 12)).chain([(20, 20_000)]) {
        let (mut random, zone) = (fastrand::Rng::with_seed(seed), Zone::named("UTC").unwrap());
        let mut beacon = |id: u32| Beacon {
            started: Timestamp(NOON.0 + random.i64(0..4) * 86_400_000),
            variant: ["", "a", "b"][random.usize(..3)].into(),
            ..view(id, vec![click(0, random.i32(0..400), random.i32(0..400), &format!("#e{}", random.u8(..8)))])
        };
        let beacons: Vec<_> = (0..count).map(&mut beacon).collect();
        for (day, index) in fold(beacons.clone()).only(Layers::GRIDS).by_day() {
            let own = beacons.iter().filter(|beacon| zone.day_of(beacon.started).number() == day);
            assert!(index == fold(own.cloned()).only(Layers::GRIDS), "seed {seed}, day {day}");
        }
    }
}

#[test]
fn days_come_whole_and_in_small_batches_in_any_order_of_beacons() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut beacon = |id: i64| Beacon {
        started: Timestamp(NOON.0 + id / 50 * 86_400_000),
        ..view(id, vec![click(0, random.i32(0..1440), random.i32(0..4000), "#buy")])
    };
    let mut beacons: Vec<_> = (0..1000).map(&mut beacon).collect();
    let whole = fold(beacons.clone()).only(Layers::GRIDS);
    let batch_bytes = whole.size() / 5;
    for order in ["of time", "of chance"] {
        let indexes: Vec<_> = beacons.chunks(130).map(|some| Arc::new(fold(some.to_vec()))).collect();
        let (mut batches, mut days) = (DayBatches::new(&indexes, batch_bytes), Vec::new());
        for batch in &mut batches {
            assert!(batch.iter().rev().skip(1).map(|(_, day)| day.size()).sum::<usize>() < batch_bytes, "{order}");
            days.extend(batch);
        }
        assert!(days == whole.by_day() && batches.into_total() == whole.month_total(), "{order}");
        random.shuffle(&mut beacons);
    }
}

#[test]
fn a_large_index_is_read_by_its_sections() {
    let whole = fold(varied(4, 30_000));
    let encoded = whole.encode();
    assert_eq!((Sections::split(&encoded).len(), Index::decode(&encoded).as_ref()), (9, Ok(&whole)));
    for (layer, band) in Layer::all().zip(Band::ALL.into_iter().cycle()) {
        let wanted: Vec<u8> = Sections::of(Layers::of(&[layer]), Some(band)).numbers().collect();
        let sections = Sections::split(&encoded).into_iter().filter(|(number, _)| wanted.contains(number));
        let excerpt: Vec<u8> = sections.flat_map(|(_, bytes)| bytes.to_vec()).collect();
        let seen = |index: &Index| {
            let (mut seen, filter) = (Vec::new(), Filter { band: Some(band), ..Filter::default() });
            index.scan(layer, &filter, DaySet::only(2), |counter| seen.push(counter));
            (seen, index.variants(), matches!(layer, Layer::Element(_)).then(|| index.elements()))
        };
        assert!(excerpt.len() < encoded.len() / 3 && !seen(&whole).0.is_empty());
        assert!(seen(&Index::decode(&excerpt).unwrap()) == seen(&whole), "{layer:?}");
    }
}

#[test]
fn a_huge_viewport_and_page_are_summed_exactly() {
    let (viewport, page) = (Size { width: 1440, height: 9000 }, Size { width: 1440, height: 33_000_000 });
    let index = fold([1, 2].map(|id| Beacon { viewport, page, ..view(id, vec![]) }));
    assert_eq!(counters(&index, Layer::Shape), [(0, 18_000), (1, 66_000_000)].into());
}

#[test]
fn packing_on_the_way_loses_nothing() {
    // That is more facts than a page keeps unpacked, and more elements than the deltas keep ids for.
    let beacon = |id: u32| {
        let element = |number| if number < 90 { format!("#e{}", id * 90 + number) } else { "#usual".to_owned() };
        let rests = (0..180).map(|number| click(0, 8, 8, &element(number)).spot).collect();
        Beacon { rests, ..view(id, vec![click(0, 8, 8, "#usual")]) }
    };
    let index = fold((0..6500).map(beacon));
    assert_eq!([Layer::Page(Kind::Move), Layer::Element(Kind::Move)].map(|it| sum(&index, it)), [6500 * 180; 2]);
    assert_eq!((totals(&index), clicks_by_element(&index)["#usual"]), ("Views=6500 Clicks=6500".to_owned(), 6500));
}

#[test]
fn a_page_too_busy_for_one_index_keeps_its_detail_in_several() {
    let (plan, mut fold, mut random) = (plan(Rules::default()), Fold::default(), fastrand::Rng::with_seed(5));
    for id in 0..17_000 {
        let rests = (0..200).map(|_| click(0, random.i32(0..1440), random.i32(0..99_000), "").spot).collect();
        let (started, source) = (Timestamp(NOON.0 + id as i64 % 25 * 86_400_000), Source::ALL[id as usize % 8]);
        let beacon = &Beacon { rests, started, source, ..view(id, vec![]) };
        fold.apply(plan.of(beacon), Offset(id), beacon);
    }
    let deltas = fold.take_deltas();
    let (_, id) = deltas.page_months().into_iter().find(|(key, _)| key.page.as_str() == "/pricing").unwrap();
    let indexes = deltas.indexes(id, &mut Indexer::new(Layers::ALL));
    assert!(indexes.iter().map(|index| index.size()).sum::<usize>() > MAX_INDEX_BYTES);
    assert!(indexes.iter().all(|index| !index.is_reduced()));
    assert_eq!(indexes.iter().map(|index| sum(index, Layer::Page(Kind::Move))).sum::<u64>(), 17_000 * 200);
    let of_a_query = deltas.indexes(id, &mut Indexer::new(Layers::of(&[Layer::Page(Kind::Move)])));
    assert!(Arc::ptr_eq(&of_a_query[0], &indexes[0]), "a query copied a full index");
}

#[test]
fn a_cleared_delta_frees_its_memory_and_leaves_the_others() {
    let (plan, mut fold) = (plan(Rules::default()), Fold::default());
    (0..).zip(&varied(6, 5000)).for_each(|(offset, beacon)| _ = fold.apply(plan.of(beacon), Offset(offset), beacon));
    let mut deltas = fold.take_deltas();
    let (mut expected, size) = (indexes(&deltas), deltas.size());
    let (_, id) = deltas.page_months().into_iter().rfind(|(key, _)| key.page.as_str() == "/pricing").unwrap();
    let freed = deltas.size_of(id);
    deltas.clear(id);
    expected.insert("2026-11 /pricing".to_owned(), Index::default());
    assert!(freed > 4000 && deltas.size() == size - freed && indexes(&deltas) == expected);
}

#[test]
fn a_filter_picks_its_segment() {
    let labelled = |id, variant: &'static str, source| Beacon { variant: variant.into(), source, ..view(id, vec![]) };
    let index = fold([labelled(1, "", Source::Paid), labelled(2, "b", Source::Paid), labelled(3, "b", Source::Search)]);
    let views = |filter: Filter| {
        let mut views = 0;
        index.scan(Layer::Totals, &filter, DaySet::ALL, |counter| views += counter.count);
        views
    };
    assert_eq!(views(Filter { variant: Some("b".into()), ..Filter::default() }), 2);
    assert_eq!(views(Filter { variant: Some("b".into()), source: Some(Source::Paid), band: Some(Band::Desktop) }), 1);
    assert_eq!(views(Filter { variant: Some("c".into()), ..Filter::default() }), 0);
    assert_eq!(views(Filter { band: Some(Band::Phone), ..Filter::default() }), 0);
}

#[test]
fn damaged_bytes_never_panic() {
    let whole = fold(varied(2, 200));
    let (encoded, mut random, mut decoded) = (whole.encode(), fastrand::Rng::with_seed(3), 0);
    for _ in 0..3000 {
        let mut bytes = encoded.clone();
        for _ in 0..random.usize(1..6) {
            bytes[random.usize(..encoded.len())] = random.u8(..);
        }
        let Ok(mut index) = Index::decode(&bytes) else { continue };
        decoded += 1;
        Layer::all().for_each(|layer| index.scan(layer, &Filter::default(), DaySet::ALL, |_| ()));
        index.merge(&whole);
        index.month_total().by_day();
    }
    assert!((100..3000).contains(&decoded), "{decoded}");
}

#[test]
fn a_cut_blob_a_huge_length_and_a_newer_format_are_refused() {
    let encoded = fold([view(1, vec![])]).encode();
    assert_eq!(Index::decode(&encoded[..encoded.len() - 1]), Err(BadIndex::Damaged));
    assert_eq!(Index::decode(&[1, 0, 11, 0, 0, 253, 255, 255, 255, 255, 255, 255, 255, 127]), Err(BadIndex::Damaged));
    assert_eq!(Index::decode(&[2, 0]), Err(BadIndex::Newer(2)));
}
