//! Places in the journal, and the arithmetic that tells whether a document already holds a delta.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Partition(pub u32);

/// A record's place in its partition. Offsets grow, and may skip numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Offset(pub u64);

impl Offset {
    pub fn next(self) -> Offset {
        Offset(self.0 + 1)
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An offset plus its checkpoint's base. Marks keep growing when a new journal restarts its offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(pub u64);

/// The records `[from, to)` of one partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub partition: Partition,
    pub from: Mark,
    pub to: Mark,
}

/// How a document stands to the delta of a span.
///
/// | the document's mark | standing |
/// |---|---|
/// | at least `to` | `Holds` |
/// | at most `from` | `Lacks` |
/// | between the two | `Straddles` |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Holds,
    Lacks,
    /// The document holds an unknown part of the delta, so the delta is out of date.
    Straddles,
}

impl Span {
    pub fn standing(self, mark: Mark) -> Standing {
        if mark >= self.to {
            Standing::Holds
        } else if mark <= self.from {
            Standing::Lacks
        } else {
            Standing::Straddles
        }
    }
}

/// For each partition, the end of the last span that was merged into a document.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marks(pub Vec<(Partition, Mark)>);

impl Marks {
    pub fn get(&self, partition: Partition) -> Mark {
        self.0.iter().find(|(marked, _)| *marked == partition).map_or(Mark(0), |&(_, mark)| mark)
    }

    pub fn set(&mut self, partition: Partition, mark: Mark) {
        match self.0.binary_search_by_key(&partition, |&(marked, _)| marked) {
            Ok(found) => self.0[found].1 = mark,
            Err(place) => self.0.insert(place, (partition, mark)),
        }
    }
}
