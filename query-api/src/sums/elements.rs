//! Sums per element. Each part numbers its elements in its own way, so they are matched by key.

use std::cmp::Reverse;

use foldhash::HashMap;
use heatlog_model::index::{ELEMENT_SIDE, ElementCell, Kind, Layer, MAX_ELEMENTS, Names, OTHER};

use super::{Grid, Reach, Slice};

/// Elements met after this many are pooled at once, to bound the memory of a wide wildcard.
const MOST_APART: usize = 4 * MAX_ELEMENTS;

pub(crate) struct Element {
    pub key: String,
    counts: [u64; Kind::ALL.len()],
    /// The views that clicked it.
    pub clicked: u64,
    row_sum: u64,
    pub grid: Grid,
}

pub(crate) struct Elements {
    /// The kind whose cells are kept.
    grid: Option<Kind>,
    places: HashMap<String, usize>,
    elements: Vec<Element>,
    overflowed: bool,
}

impl Element {
    fn new(key: &str) -> Element {
        Element {
            key: key.to_owned(),
            counts: Default::default(),
            clicked: 0,
            row_sum: 0,
            grid: Grid::new(ELEMENT_SIDE),
        }
    }

    pub fn count(&self, kind: Kind) -> u64 {
        self.counts[kind as usize]
    }

    /// The page row at which it is clicked on average. That is 0 for a fixed element. A pool has none.
    pub fn row(&self) -> Option<u32> {
        let average = self.row_sum.checked_div(self.count(Kind::Click)).filter(|_| self.key != OTHER)?;
        Some((average as u32).max((self.row_sum > 0).into()))
    }

    /// The views that scrolled far enough to see it. Those that clicked it did, wherever it was for them.
    pub fn seen(&self, reach: &Reach) -> u64 {
        self.row().filter(|&row| row > 0).map_or(reach.views, |row| reach.at(row)).max(self.views_clicked(reach))
    }

    /// A pool counts a view once for each of its elements, and a lost first beacon leaves clicks without a view.
    pub fn views_clicked(&self, reach: &Reach) -> u64 {
        self.clicked.min(reach.views)
    }

    fn absorb(&mut self, other: &Element) {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.clicked += other.clicked;
        other.grid.cells().for_each(|(column, row, count)| self.grid.add(column, row, count));
    }
}

impl Elements {
    pub fn new(grid: Option<Kind>) -> Elements {
        Elements { grid, places: HashMap::default(), elements: Vec::new(), overflowed: false }
    }

    /// Pointer rests outnumber clicks and list elements that nobody clicked, so they count only on their own map.
    fn kinds(grid: Option<Kind>) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |&kind| kind != Kind::Move || grid == Some(kind))
    }

    pub fn layers(grid: Option<Kind>) -> impl Iterator<Item = Layer> {
        Elements::kinds(grid).map(Layer::Element).chain([Layer::ElementRows])
    }

    pub fn add(&mut self, slice: Slice<'_>) {
        let names = slice.part.index.elements();
        let mut places = vec![None; names.len()];
        for kind in Elements::kinds(self.grid) {
            let keeps_cells = self.grid == Some(kind);
            slice.scan(Layer::Element(kind), |counter| {
                let cell = ElementCell::from_slot(counter.slot);
                let Some(element) = self.find(cell.element, &names, &mut places) else { return };
                element.counts[kind as usize] += counter.count;
                element.clicked += counter.count * u64::from(cell.first);
                if keeps_cells {
                    element.grid.add(cell.column, cell.row, counter.count);
                }
            });
        }
        slice.scan(Layer::ElementRows, |counter| {
            if let Some(element) = self.find(counter.slot as u32, &names, &mut places) {
                element.row_sum += counter.count;
            }
        });
    }

    /// `places` remembers where each of the part's `names` went.
    #[inline]
    fn find(&mut self, number: u32, names: &Names, places: &mut [Option<usize>]) -> Option<&mut Element> {
        let place = *places.get_mut(number as usize)?.get_or_insert_with(|| self.place_of(names.get(number)));
        self.elements.get_mut(place)
    }

    #[inline(never)]
    fn place_of(&mut self, key: &str) -> usize {
        if let Some(&place) = self.places.get(key) {
            return place;
        }
        if self.elements.len() >= MOST_APART && key != OTHER {
            self.overflowed = true;
            return self.place_of(OTHER);
        }
        self.places.insert(key.to_owned(), self.elements.len());
        self.elements.push(Element::new(key));
        self.elements.len() - 1
    }

    /// Whether some elements were pooled before their counts were known.
    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// The busiest first. Those past the limit are pooled in a last one, named [`OTHER`].
    pub fn ranked(self, limit: usize) -> Vec<Element> {
        let (mut named, mut pooled): (Vec<_>, Vec<_>) = self.elements.into_iter().partition(|it| it.key != OTHER);
        let kind = self.grid.unwrap_or(Kind::Click);
        let rank = |element: &Element| Reverse((element.count(kind), element.count(Kind::Click)));
        named.sort_unstable_by(|a, b| (rank(a), &a.key).cmp(&(rank(b), &b.key)));
        pooled.extend(named.drain(limit.min(named.len())..));
        if !pooled.is_empty() {
            let mut other = Element::new(OTHER);
            for mut element in pooled {
                element.grid.settle();
                other.absorb(&element);
            }
            named.push(other);
        }
        named.iter_mut().for_each(|element| element.grid.settle());
        named
    }
}
