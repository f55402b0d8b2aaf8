//! Records copied out of a fetch, each with the way to read it.

use std::ops::Range;

use heatlog_model::{Beacon, Offset, Partition};
use rdkafka::Message;
use rdkafka::message::{BorrowedMessage, Headers};

use super::registry::Registry;
use crate::avro::{self, Fingerprint, Framing, WriterSchema};
use crate::{Batch, Garbage, Result};

/// With Confluent's framing, heatlog names its schema here too, so that its own records are read even while the
/// registry is away or has lost its data.
pub(super) const FINGERPRINT_HEADER: &str = "heatlog.schema";

const USUAL_BYTES: usize = 128 << 10;

enum Reading {
    /// These bytes of the batch are the fields, in the newest schema.
    Fields(Range<usize>),
    /// The record's fields are its last bytes, and its schema is not looked up yet.
    Unresolved {
        framing: Framing,
        length: usize,
    },
    Garbage(String),
}

struct Entry {
    offset: Offset,
    record: Range<usize>,
    reading: Reading,
}

pub(super) struct KafkaBatch {
    pub partition: Partition,
    pub next: Offset,
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl KafkaBatch {
    pub fn new(partition: Partition, next: Offset) -> KafkaBatch {
        KafkaBatch { partition, next, bytes: Vec::new(), entries: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= USUAL_BYTES
    }

    pub fn push(&mut self, message: &BorrowedMessage<'_>) {
        let payload = message.payload().unwrap_or_default();
        let record = self.store(payload);
        let reading = match Framing::split(payload) {
            Err(flaw) => Reading::Garbage(flaw.to_owned()),
            Ok((framing, fields)) => {
                let framing = match framing {
                    Framing::Confluent { .. } => fingerprint_header(message).map_or(framing, Framing::SingleObject),
                    Framing::SingleObject(_) => framing,
                };
                if framing == Framing::SingleObject(avro::newest().fingerprint) {
                    Reading::Fields(record.end - fields.len()..record.end)
                } else {
                    Reading::Unresolved { framing, length: fields.len() }
                }
            }
        };
        let offset = Offset(message.offset() as u64);
        self.entries.push(Entry { offset, record, reading });
        self.next = offset.next();
    }

    /// Rewrites the records of other schemas. After an outage of the registry it goes on where it stopped.
    pub fn resolve(&mut self, registry: Option<&Registry>) -> Result<()> {
        for index in 0..self.entries.len() {
            let Entry { record, reading: Reading::Unresolved { framing, length }, .. } = &self.entries[index] else {
                continue;
            };
            let fields = &self.bytes[record.end - length..record.end];
            let rewrite = |schema: &WriterSchema| schema.rewrite(fields);
            let rewritten = match (*framing, registry) {
                (Framing::SingleObject(fingerprint), _) => avro::known(fingerprint).and_then(rewrite),
                (Framing::Confluent { schema_id }, Some(registry)) => {
                    registry.look_up(schema_id)?.and_then(|schema| rewrite(&schema))
                }
                (Framing::Confluent { schema_id }, None) => {
                    Err(format!("it names schema {schema_id} of a registry, and none is set with --schema-registry"))
                }
            };
            self.entries[index].reading = match rewritten {
                Ok(fields) => Reading::Fields(self.store(&fields)),
                Err(reason) => Reading::Garbage(reason),
            };
        }
        Ok(())
    }

    fn store(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }
}

/// The header's fingerprint, if it is of a schema that this heatlog has.
fn fingerprint_header(message: &BorrowedMessage<'_>) -> Option<Fingerprint> {
    let headers = message.headers()?;
    let header = (0..headers.count()).filter_map(|index| headers.try_get(index)).find(|h| h.key == FINGERPRINT_HEADER);
    header?.value?.try_into().ok().filter(|&fingerprint| avro::known(fingerprint).is_ok())
}

impl Batch for KafkaBatch {
    fn partition(&self) -> Partition {
        self.partition
    }

    fn next_offset(&self) -> Offset {
        self.next
    }

    fn read(&self, visit: &mut dyn FnMut(Offset, std::result::Result<&Beacon<'_>, Garbage<'_>>)) {
        let mut beacon = Beacon::default();
        for Entry { offset, record, reading } in &self.entries {
            let outcome = match reading {
                Reading::Fields(fields) => {
                    avro::read_whole(&self.bytes[fields.clone()], &mut beacon).map_err(Into::into)
                }
                Reading::Garbage(reason) => Err(reason.clone().into()),
                Reading::Unresolved { .. } => unreachable!("a batch is resolved before it is delivered"),
            };
            visit(
                *offset,
                outcome.map(|()| &beacon).map_err(|reason| Garbage { reason, record: &self.bytes[record.clone()] }),
            );
        }
    }
}
