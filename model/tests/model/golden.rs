//! Pins what the fold counts and how an index is stored, so that neither changes without its version.

use heatlog_model::index::{Filter, Index, Layer};
use heatlog_model::*;
use xxhash_rust::xxh3::Xxh3;

use crate::support::*;

/// The digest of the fold's output under each version, from 1. Add to this list, and never change it.
const DIGESTS: [u64; 1] = [17_743_852_041_526_627_203];

#[test]
fn the_fold_changes_only_with_its_version() {
    let patterns = |text: &str| vec![Pattern(text.to_owned())];
    let rules = Rules {
        timezone: "America/New_York".into(),
        groups: patterns("/product/*"),
        exclude_paths: patterns("/admin"),
        exclude_elements: patterns("#banner"),
        ..Rules::default()
    };
    let mut digest = Xxh3::new();
    for (key, index) in fold_with(rules, varied(11, 3000)) {
        digest.update(
            format!(
                "{key} {:?} {:?}",
                index.variants().iter().collect::<Vec<_>>(),
                index.elements().iter().collect::<Vec<_>>()
            )
            .as_bytes(),
        );
        for layer in Layer::all() {
            index.scan(layer, &Filter::default(), DaySet::ALL, |counter| {
                let group = counter.group;
                let line = (layer, group.band, group.variant, group.source, group.day, counter.slot, counter.count);
                digest.update(format!("{line:?}").as_bytes());
            });
        }
    }
    assert_eq!(
        (DIGESTS.len() as u32, DIGESTS.last()),
        (FOLD_VERSION, Some(&digest.digest())),
        "the fold's output changed: raise FOLD_VERSION and add the new digest to the list"
    );
}

#[test]
fn an_index_is_stored_as_these_bytes() {
    let stored = "01003c010000030001620e000c23706c616e733e612e62757906020306070a03120426033a04180d00040f00840706e8200d8e040dd7f4040da1080f009d01";
    let index =
        fold([Beacon { depth: 2100, variant: "b".into(), ..view(1, vec![click(3100, 702, 1260, "#plans>a.buy")]) }]);
    assert_eq!(hex::encode(index.encode()), stored);
    assert_eq!(Index::decode(&hex::decode(stored).unwrap()), Ok(index));
}
