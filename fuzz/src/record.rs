//! A journal record, which any producer on the topic can write: it is garbage, or the fold can judge it.

use heatlog_journal::{decode_record, encode_record};

use crate::Decoder;
use crate::sample::{beacon, carry_through};

pub const DECODER: Decoder = Decoder { seeds: || vec![encode_record(&beacon())], check };

fn check(record: &[u8]) {
    if let Ok(beacon) = decode_record(record) {
        carry_through(&beacon);
    }
}
