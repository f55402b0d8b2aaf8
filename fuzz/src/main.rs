//! One libFuzzer program for all of heatlog's decoders. `cargo xtask fuzz` builds and runs it.
//!
//! `FUZZ_DECODER` picks the decoder, and its seeds are written to the folder `FUZZ_CORPUS`. Overflow checks are on.

#![no_main]

mod beacon;
mod import;
mod index;
mod record;
mod sample;
mod segment;
mod tail;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

struct Decoder {
    seeds: fn() -> Vec<Vec<u8>>,
    /// Panics if the input shows a fault.
    check: fn(&[u8]),
}

static DECODER: LazyLock<Decoder> = LazyLock::new(|| match env::var("FUZZ_DECODER").as_deref() {
    Ok("beacon") => beacon::DECODER,
    Ok("import") => import::DECODER,
    Ok("index") => index::DECODER,
    Ok("record") => record::DECODER,
    Ok("segment") => segment::DECODER,
    Ok("tail") => tail::DECODER,
    other => panic!("FUZZ_DECODER names no decoder: {other:?}"),
});

fn write_seeds() {
    let corpus = PathBuf::from(env::var_os("FUZZ_CORPUS").expect("FUZZ_CORPUS is set"));
    for (number, seed) in (DECODER.seeds)().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus is a folder");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| (DECODER.check)(input));
