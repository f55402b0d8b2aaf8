//! An index blob: it is refused, or it can be read, cut and merged.

use std::hint::black_box;
use std::sync::LazyLock;

use heatlog_model::DaySet;
use heatlog_model::index::{Filter, Index, Layer, Layers};

use crate::Decoder;
use crate::sample::{beacon, carry_through};

pub const DECODER: Decoder = Decoder { seeds: || SOUND.iter().map(Index::encode).collect(), check };

static SOUND: LazyLock<Vec<Index>> = LazyLock::new(|| carry_through(&beacon()));

fn check(blob: &[u8]) {
    let Ok(index) = Index::decode(blob) else { return };
    assert_eq!(Index::decode(&index.encode()).unwrap(), index);
    let (variants, elements) = (index.variants(), index.elements());
    black_box(elements.iter().count());
    for layer in Layer::all() {
        index.scan(layer, &Filter::default(), DaySet::ALL, |counter| {
            black_box(variants.get(counter.group.variant.into()));
        });
    }
    black_box((index.month_total(), index.by_day(), index.only(Layers::TOTALS)));
    for other in SOUND.iter().chain([&index]) {
        index.clone().merge(other);
        other.clone().merge(&index);
    }
}
