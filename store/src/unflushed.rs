//! What the store does not hold yet: the questions that a partition's owner answers, and its answers.

use std::sync::Arc;

use async_trait::async_trait;
use heatlog_model::index::Index;
use heatlog_model::{Offset, PageMonth, Partition, Selection, SiteKey, Span, Timestamp};
use serde::{Deserialize, Serialize};

use crate::GenerationId;

/// The way to the owners of a generation's partitions, wherever they run.
#[async_trait]
pub trait Owners: Send + Sync {
    /// One report for each partition, in order. It is prompt: an owner that does not answer is reported as absent.
    async fn ask(&self, question: &Question) -> Vec<Report>;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub generation: GenerationId,
    /// The deltas to send, if any.
    pub selection: Option<Selection>,
    /// The site whose activity to tell, if any.
    pub activity_of: Option<SiteKey>,
}

impl Question {
    /// Asks only how far each partition is.
    pub fn progress(generation: GenerationId) -> Question {
        Question { generation, selection: None, activity_of: None }
    }

    /// Whether it asks for the deltas of many pages, which takes an owner longer.
    pub fn is_broad(&self) -> bool {
        self.selection.as_ref().is_some_and(|selection| !selection.pages.is_one())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub partition: Partition,
    pub health: Health,
    /// The first offset that answers do not cover.
    pub next: Offset,
    /// The partition's end when its owner last looked, about a second ago. An absent owner's is `next`.
    pub end: Offset,
    /// Answers cover what was received up to about this time. `None` means up to now.
    pub as_of: Option<Timestamp>,
    pub activity: Activity,
    /// Oldest first.
    #[serde(skip)]
    pub deltas: Vec<Unflushed>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// The owner has read all that the partition held when it took over, and is following it.
    Following,
    CatchingUp,
    /// The owner has stopped until an operator acts, for this reason.
    Halted(String),
    /// Nobody answered, for this reason.
    Absent(String),
}

impl Health {
    pub const NAMES: [&str; 4] = ["following", "catching_up", "halted", "absent"];

    pub fn name(&self) -> &'static str {
        Health::NAMES[match self {
            Health::Following => 0,
            Health::CatchingUp => 1,
            Health::Halted(_) => 2,
            Health::Absent(_) => 3,
        }]
    }

    /// Why answers may lack the partition's latest beacons, if they may.
    pub fn cause(&self) -> Option<&str> {
        match self {
            Health::Following => None,
            Health::CatchingUp => Some("its processor is catching up"),
            Health::Halted(cause) | Health::Absent(cause) => Some(cause),
        }
    }
}

/// The selected deltas of one span.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unflushed {
    pub span: Span,
    pub indexes: Vec<(PageMonth, Arc<Index>)>,
}

/// A site's latest traffic in one partition, as far as its present owner has read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    /// Changes whenever a beacon of the site is folded.
    pub beacons: u64,
    pub last_received: Option<Timestamp>,
    pub views_in_five_minutes: u64,
}
