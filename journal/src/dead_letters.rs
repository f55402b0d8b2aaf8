//! Records that could not be folded, kept in a table of the journal under their origin.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use heatlog_model::{Offset, Partition, Timestamp};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::avro::{Framing, newest};
use crate::{Journal, JournalError, Result, Row};

pub(crate) const TABLE: &str = "dead-letters";
/// A key of its own marks a letter as resubmitted, because a recovery or a replay writes the letter's key again.
const RESUBMITTED: &str = "/resubmitted";
/// A letter must fit a Kafka record whatever it is about. The journal still has all of a longer record.
const MAX_KEPT_BYTES: usize = 256 << 10;

/// A record that could not be folded, with its origin and the reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeadLetter {
    pub journal: String,
    pub partition: Partition,
    pub offset: Offset,
    pub reason: String,
    pub at: Timestamp,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub record: Vec<u8>,
}

impl DeadLetter {
    /// Names the record that the letter is about.
    pub fn id(&self) -> String {
        format!("{}/{}/{}", self.journal, self.partition, self.offset)
    }

    /// Such a record may be read one day, by a newer heatlog or with a schema registry.
    pub fn is_of_another_schema(&self) -> bool {
        Framing::split(&self.record).is_ok_and(|(framing, _)| framing != Framing::SingleObject(newest().fingerprint))
    }

    pub(crate) fn into_row(mut self) -> Row {
        self.record.truncate(MAX_KEPT_BYTES);
        Row { key: self.id(), json: Some(serde_json::to_string(&self).expect("a letter is plain data")) }
    }
}

/// The letters that have not been resubmitted, each once, in the journal's order.
pub async fn dead_letters(journal: &dyn Journal) -> Result<Vec<DeadLetter>> {
    let rows = journal.rows(TABLE).await?;
    let is_open = |key: &str| !key.ends_with(RESUBMITTED) && !rows.contains_key(&format!("{key}{RESUBMITTED}"));
    let letters = rows.iter().filter(|(key, _)| is_open(key)).map(|(key, json)| {
        serde_json::from_str(json).map_err(|error| JournalError::Fatal(format!("dead letter {key}: {error}")))
    });
    let mut letters = letters.collect::<Result<Vec<DeadLetter>>>()?;
    letters.sort_by_key(|letter| (letter.partition, letter.offset));
    Ok(letters)
}

/// Takes a letter off the list for good.
pub async fn mark_resubmitted(journal: &dyn Journal, letter: &DeadLetter, at: Timestamp) -> Result<()> {
    let json = serde_json::json!({ "at": at }).to_string();
    journal.publish(TABLE, vec![Row { key: letter.id() + RESUBMITTED, json: Some(json) }]).await
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<u8>, D::Error> {
    STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
