//! nginx, answering 204 to every beacon.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use heatlog_testkit::install::required;
use heatlog_testkit::{Process, free_port};

/// Debian puts it here, which is not on a user's PATH.
const SYSTEM_PLACE: &str = "/usr/sbin/nginx";

/// Returns the process with its URL.
pub fn start(folder: &Path) -> Result<(Process, String)> {
    let program =
        if Path::new(SYSTEM_PLACE).exists() { PathBuf::from(SYSTEM_PLACE) } else { required("nginx", "nginx")? };
    let (port, settings) = (free_port(), folder.join("nginx.conf"));
    fs::write(&settings, fs::read_to_string(super::script("nginx.conf"))?.replace("PORT", &port.to_string()))?;
    let mut nginx = Command::new(program);
    nginx.args(["-e", "stderr", "-p"]).arg(folder).arg("-c").arg(settings);
    let mut process = Process::spawn(nginx, &folder.join("nginx.log"))?;
    process.wait_for_port(port)?;
    Ok((process, format!("http://127.0.0.1:{port}")))
}
