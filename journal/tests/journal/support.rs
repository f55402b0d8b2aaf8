//! Seeded beacons, and ways to read a journal to its end.

use std::time::{Duration, Instant};

use fastrand::Rng;
use heatlog_journal::{Batch, Event, Journal, JournalError, KafkaJournal, KafkaOptions, Reader, encode_record};
use heatlog_model::*;
use heatlog_testkit::{PATIENCE, kafka, unique};
use rdkafka::ClientConfig;
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};

pub const FIRST: Partition = Partition(0);

/// A record as the tests compare it: encoded again, or the reason that it is garbage.
pub type Seen = (Offset, Result<Vec<u8>, String>);

/// Any beacon that the types allow, with extreme values often.
pub fn random_beacon(rng: &mut Rng) -> Beacon<'static> {
    fn number(rng: &mut Rng) -> u32 {
        rng.u32(..) >> rng.u32(..32)
    }
    fn text(rng: &mut Rng) -> std::borrow::Cow<'static, str> {
        (0..rng.usize(..12)).map(|_| if rng.bool() { rng.alphanumeric() } else { rng.char(..) }).collect()
    }
    fn spot(rng: &mut Rng) -> Spot<'static> {
        let (x, y) = (number(rng) as i32, number(rng) as i32);
        Spot { x, y, element: text(rng), at: [rng.u16(..), rng.u16(..=1000)], fixed: rng.bool() }
    }
    let click = |rng: &mut Rng| Click {
        t: number(rng),
        spot: spot(rng),
        first: rng.bool(),
        again: number(rng),
        input: Input::ALL[rng.usize(..4)],
        reaction: [Reaction::Unknown, Reaction::Never, Reaction::AfterMillis(number(rng))][rng.usize(..3)],
        text: rng.bool(),
        error_after: rng.bool().then(|| number(rng)),
        late: rng.bool(),
    };
    let span = |rng: &mut Rng| Attention { top: number(rng), bottom: number(rng), millis: number(rng) };
    Beacon {
        site: text(rng),
        url: text(rng),
        name: text(rng),
        view: text(rng),
        seq: number(rng),
        received: Timestamp(rng.i64(..) >> rng.u32(..64)),
        started: Timestamp(rng.i64(..) >> rng.u32(..64)),
        viewport: Size { width: number(rng), height: number(rng) },
        page: Size { width: number(rng), height: number(rng) },
        depth: number(rng),
        previous_depth: rng.bool().then(|| number(rng)),
        variant: text(rng),
        source: Source::ALL[rng.usize(..8)],
        clicks: (0..rng.usize(..4)).map(|_| click(rng)).collect(),
        rests: (0..rng.usize(..3)).map(|_| spot(rng)).collect(),
        attention: (0..rng.usize(..3)).map(|_| span(rng)).collect(),
        import: rng.bool().then(|| ImportId(rng.u64(..))),
    }
}

pub fn beacons(seed: u64, count: usize) -> Vec<Beacon<'static>> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| random_beacon(&mut rng)).collect()
}

/// What reading these beacons from offset `first` on must give.
pub fn expected(first: u64, beacons: &[Beacon<'_>]) -> Vec<Seen> {
    (first..).zip(beacons).map(|(offset, beacon)| (Offset(offset), Ok(encode_record(beacon)))).collect()
}

pub fn seen_in(batch: &dyn Batch) -> Vec<Seen> {
    let mut seen = Vec::new();
    batch.read(&mut |offset, record| seen.push((offset, record.map(encode_record).map_err(|bad| bad.reason.into()))));
    seen
}

/// The next thing that happens.
pub fn next_event(reader: &mut dyn Reader) -> Result<Event, JournalError> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        // A reader blocks, so it is kept off the runtime's threads.
        match std::thread::scope(|scope| scope.spawn(|| reader.poll(Duration::from_millis(200))).join().unwrap())? {
            Event::Idle => {}
            event => return Ok(event),
        }
    }
    panic!("the reader stays idle");
}

/// Reads a started partition up to `end`. An error comes with what was read before it.
pub fn read_to(reader: &mut dyn Reader, partition: Partition, end: u64) -> (Vec<Seen>, Option<JournalError>) {
    let mut seen = Vec::new();
    loop {
        let batch = match next_event(reader) {
            Ok(Event::Batch(batch)) => batch,
            Ok(_) => panic!("the reader's assignment changed"),
            Err(error) => return (seen, Some(error)),
        };
        assert_eq!(batch.partition(), partition);
        seen.extend(seen_in(&*batch));
        if batch.next_offset() >= Offset(end) {
            return (seen, None);
        }
    }
}

pub fn try_read(journal: &dyn Journal, partition: Partition, from: u64, end: u64) -> (Vec<Seen>, Option<JournalError>) {
    let mut reader = journal.reader().unwrap();
    reader.start(partition, Offset(from)).unwrap();
    read_to(&mut *reader, partition, end)
}

#[track_caller]
pub fn read(journal: &dyn Journal, partition: Partition, from: u64, end: u64) -> Vec<Seen> {
    let (seen, error) = try_read(journal, partition, from, end);
    assert!(error.is_none(), "{error:?}");
    seen
}

#[track_caller]
pub fn unreadable(error: Option<JournalError>) -> String {
    match error {
        Some(JournalError::Unreadable { partition: FIRST, cause }) => cause,
        other => panic!("expected the first partition to be unreadable: {other:?}"),
    }
}

pub async fn ends(journal: &dyn Journal) -> Vec<u64> {
    journal.extent().await.unwrap().partitions.iter().map(|held| held.end.0).collect()
}

pub fn kafka_options() -> KafkaOptions {
    KafkaOptions::new(kafka(), unique("journal"))
}

pub async fn connect(options: &KafkaOptions) -> KafkaJournal {
    KafkaJournal::connect(options.clone()).await.unwrap()
}

pub fn client_config() -> ClientConfig {
    ClientConfig::new().set("bootstrap.servers", kafka()).clone()
}

/// Writes to the first partition as some other program would.
pub fn produce(producer: &BaseProducer, topic: &str, records: &[Vec<u8>]) {
    for record in records {
        producer.send(BaseRecord::<(), _>::to(topic).partition(0).payload(record)).unwrap();
    }
    producer.flush(PATIENCE).unwrap();
}
