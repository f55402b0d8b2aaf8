//! Watches the free space under an embedded installation, so that its disk does not fill unnoticed.

use std::path::PathBuf;
use std::time::Duration;

use metrics::{Unit, describe_gauge, gauge};

const INTERVAL: Duration = Duration::from_secs(60);

pub(super) async fn watch(folder: PathBuf) {
    describe_gauge!("heatlog_disk_free_bytes", Unit::Bytes, "Free space on the data folder's disk.");
    describe_gauge!("heatlog_disk_size_bytes", Unit::Bytes, "The size of the data folder's disk.");
    loop {
        if let Ok(disk) = rustix::fs::statvfs(&folder) {
            let [free_bytes, size_bytes] = [disk.f_bavail, disk.f_blocks].map(|blocks| blocks * disk.f_frsize);
            gauge!("heatlog_disk_free_bytes").set(free_bytes as f64);
            gauge!("heatlog_disk_size_bytes").set(size_bytes as f64);
            if free_bytes < size_bytes / 10 {
                tracing::warn!(free_bytes, "the data folder's disk is over 90% full");
            }
        }
        tokio::time::sleep(INTERVAL).await;
    }
}
