//! An owner's side of interactive queries, and the form in which its reports travel.
//!
//! A reply is one line of JSON that lists the reports and their deltas, followed by the deltas' encoded indexes.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use heatlog_model::index::{Index, Layers};
use heatlog_model::{PageMonth, Span};
use heatlog_store::{Question, Report, Unflushed};

use crate::{Channel, Tenures, now};

pub(crate) const PATH: &str = "/v1/reports";
/// Enough for a batch of the longest page keys.
const MAX_QUESTION_BYTES: usize = 2 << 20;

/// Each report, with the page-month and encoded length of each of its indexes.
type Contents = Vec<(Report, Vec<(Span, Vec<(PageMonth, usize)>)>)>;

impl Tenures {
    /// The route at which other processes ask about these tenures.
    pub fn router(self: &Arc<Self>, channel: &Channel) -> Router {
        channel.guard(Router::new().route(PATH, post(answer)).with_state(self.clone()), MAX_QUESTION_BYTES)
    }

    /// A report for each partition of the generation that this process owns.
    pub(crate) async fn reports(&self, question: &Question) -> Vec<Report> {
        let mut tenures = self.all();
        tenures.retain(|tenure| tenure.generation == question.generation);
        if !question.is_broad() {
            return tenures.iter().map(|tenure| tenure.report(question, now())).collect();
        }
        let off_thread = tenures.into_iter().map(|tenure| {
            let question = question.clone();
            tokio::task::spawn_blocking(move || tenure.report(&question, now()))
        });
        futures_util::future::join_all(off_thread).await.into_iter().flatten().collect()
    }
}

async fn answer(State(tenures): State<Arc<Tenures>>, body: Bytes) -> Result<Vec<u8>, StatusCode> {
    let question: Question = serde_json::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST)?;
    let layers = question.selection.as_ref().map_or(Layers::ALL, |selection| selection.layers);
    encode(tenures.reports(&question).await, layers).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}

fn encode(reports: Vec<Report>, layers: Layers) -> serde_json::Result<Vec<u8>> {
    let mut indexes = Vec::new();
    let mut list = |(key, index): (PageMonth, Arc<Index>)| {
        let encoded = index.only(layers).encode();
        indexes.extend_from_slice(&encoded);
        (key, encoded.len())
    };
    let mut contents = Contents::new();
    for mut report in reports {
        let deltas = std::mem::take(&mut report.deltas).into_iter();
        contents.push((
            report,
            deltas.map(|delta| (delta.span, delta.indexes.into_iter().map(&mut list).collect())).collect(),
        ));
    }
    Ok([serde_json::to_vec(&contents)?, indexes].join(&b'\n'))
}

pub(crate) fn decode(reply: &[u8]) -> Option<Vec<Report>> {
    let (contents, mut indexes) = reply.split_at(reply.iter().position(|&byte| byte == b'\n')? + 1);
    let mut take =
        |(key, length): (PageMonth, usize)| Some((key, Arc::new(Index::decode(indexes.split_off(..length)?).ok()?)));
    let mut reports = Vec::new();
    for (mut report, deltas) in serde_json::from_slice::<Contents>(contents).ok()? {
        for (span, listed) in deltas {
            report.deltas.push(Unflushed { span, indexes: listed.into_iter().map(&mut take).collect::<Option<_>>()? });
        }
        reports.push(report);
    }
    Some(reports)
}
