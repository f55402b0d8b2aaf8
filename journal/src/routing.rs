//! Which partition a beacon goes to. Every beacon of a view goes to the same one, where its repeats can be seen.

use heatlog_model::{Beacon, Partition};

/// Writes the record's key over `key`: the site and the URL's path. Query, fragment and a last slash are left out,
/// so that the URLs of one page share a partition.
pub(crate) fn put_key(key: &mut Vec<u8>, beacon: &Beacon<'_>) {
    let mut url = beacon.url.as_bytes().split(|byte| matches!(byte, b'?' | b'#')).next().unwrap_or_default();
    // Two slashes follow the scheme, and the third begins the path.
    let path_start = url.iter().enumerate().filter(|&(_, &byte)| byte == b'/').nth(2);
    url = path_start.map_or(&[], |(start, _)| &url[start..]);
    key.clear();
    key.extend_from_slice(beacon.site.as_bytes());
    key.extend_from_slice(url.strip_suffix(b"/").unwrap_or(url));
}

/// What Kafka's Java producer picks for this key.
pub(crate) fn partition_of_key(key: &[u8], partitions: u32) -> Partition {
    Partition((murmur2::murmur2(key, murmur2::KAFKA_SEED) & 0x7fff_ffff) % partitions.max(1))
}

/// The partition that `append` picks for a beacon.
pub fn partition_of(beacon: &Beacon<'_>, partitions: u32) -> Partition {
    let mut key = Vec::new();
    put_key(&mut key, beacon);
    partition_of_key(&key, partitions)
}
