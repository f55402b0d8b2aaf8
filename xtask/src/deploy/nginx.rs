//! Runs both proxy examples in a real nginx, in front of a real heatlog, and uses them over TLS as a browser would.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use heatlog_testkit::install::required;
use heatlog_testkit::{Installation, Process, beacon, free_port, run, unique};
use serde_json::json;

use super::localize;

const HEATLOG: &str = "https://heatlog.example";
const FIRST_PARTY: &str = "https://shop.example/hl";

const MAIN_CONFIGURATION: &str = "daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log access.log;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    include heatlog.conf;
    include first-party.conf;
}";

pub fn check(binary: &Path) -> Result<()> {
    let installation = Installation::embedded(binary);
    installation.run(&["site", "add", "shop.example"]);
    let server = installation.serve(&[]);
    let proxy = Proxy::start(installation.scratch(), server.url.trim_start_matches("http://"))?;
    let admin = format!("Authorization: Bearer {}", server.token);
    let snapshot = installation.scratch().join("snapshot");
    fs::write(&snapshot, vec![0; 12 << 20])?;

    for base in [HEATLOG, FIRST_PARTY] {
        proxy.expect(200, &format!("{base}/hl.js"), &[])?;
        proxy.expect(200, &format!("{base}/overlay.js"), &[])?;
        let body = beacon("shop.example", "/", &unique("view"), 3).to_string();
        proxy.expect(204, &format!("{base}/b"), &["--data", &body])?;
        let upload = format!("{base}/api/v1/sites/shop.example/snapshots?url=/&width=1440&height=900");
        proxy.expect(201, &upload, &["--header", &admin, "--data-binary", &format!("@{}", snapshot.display())])?;
        proxy.expect(404, &format!("{base}/metrics"), &[])?;
    }
    server.wait_for_totals("shop.example", 2, 6);
    proxy.expect(308, "http://heatlog.example/", &[])?;
    proxy.expect(404, &format!("{FIRST_PARTY}/api/v1/tokens"), &["--header", &admin])?;
    check_cookies(&proxy, &server.output())?;
    let log = fs::read_to_string(installation.scratch().join("access.log"))?;
    ensure!(!log.contains("/b ") && !log.contains("hl.js"), "visitors are logged:\n{log}");
    Ok(())
}

/// A session's cookie is for HTTPS only, and no cookie passes the first-party path.
fn check_cookies(proxy: &Proxy, server_output: &str) -> Result<()> {
    let link = server_output.lines().find_map(|line| line.split_once("#setup=")).context("there is no set-up link")?;
    let account = json!({"token": link.1, "name": "owner", "password": "long enough to pass"}).to_string();
    let answer = proxy.expect(200, &format!("{HEATLOG}/api/v1/setup"), &["--json", &account])?;
    let cookie = answer.lines().find_map(|line| line.strip_prefix("set-cookie: ")).context("no cookie is set")?;
    ensure!(cookie.contains("; Secure"), "the cookie is not marked Secure");
    let cookie = ["--cookie", cookie.split(';').next().unwrap_or_default()];
    proxy.expect(200, &format!("{HEATLOG}/api/v1/sites/shop.example/summary"), &cookie)?;
    proxy.expect(401, &format!("{FIRST_PARTY}/api/v1/sites/shop.example/summary"), &cookie).map(drop)
}

struct Proxy {
    certificate: String,
    plain: String,
    tls: String,
    _process: Process,
}

impl Proxy {
    fn start(folder: &Path, heatlog: &str) -> Result<Proxy> {
        let request = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=example \
                       -addext subjectAltName=DNS:heatlog.example,DNS:shop.example";
        run(Command::new(required("openssl", "openssl")?).args(request.split_whitespace()).current_dir(folder))?;
        let (here, tls_port) = (folder.to_string_lossy(), free_port());
        let (plain, tls) = (format!("127.0.0.1:{}", free_port()), format!("127.0.0.1:{tls_port}"));
        let (certificate, listen_for_tls) = (format!("{here}/fullchain.pem"), format!("listen {tls}"));
        let for_heatlog = [
            ("127.0.0.1:8080", heatlog),
            ("listen [::]", "# listen [::]"),
            ("listen 80", &format!("listen {plain}")),
            ("listen 443", &listen_for_tls),
            ("/etc/letsencrypt/live/heatlog.example", &here),
            ("/var/log/nginx", &here),
        ];
        localize("nginx/heatlog.conf", folder, &for_heatlog)?;
        let for_the_site = [
            ("heatlog.example:443", &*tls),
            ("listen 443", &listen_for_tls),
            ("/etc/letsencrypt/live/shop.example", &here),
            ("/var/log/nginx", &here),
            ("/etc/ssl/certs/ca-certificates.crt", &certificate),
        ];
        localize("nginx/first-party.conf", folder, &for_the_site)?;
        fs::write(folder.join("nginx.conf"), MAIN_CONFIGURATION)?;

        let mut nginx = Command::new(required("nginx", "nginx")?);
        nginx.args(["-e", "stderr", "-p", &here, "-c", "nginx.conf"]);
        let mut process = Process::spawn(nginx, &folder.join("nginx.log"))?;
        process.wait_for_port(tls_port)?;
        Ok(Proxy { certificate, plain, tls, _process: process })
    }

    /// Returns the answer with its head. curl checks the certificate against the URL's name.
    fn expect(&self, status: u16, url: &str, arguments: &[&str]) -> Result<String> {
        let listener = if url.starts_with("https") { &self.tls } else { &self.plain };
        let mut curl = Command::new(required("curl", "curl")?);
        curl.args(["--silent", "--show-error", "--include", "--noproxy", "*", "--cacert", &self.certificate]);
        curl.args(["--connect-to", &format!("::{listener}"), "--write-out", "\n%{http_code}", url]).args(arguments);
        let answer = run(&mut curl)?;
        ensure!(answer.ends_with(&format!("\n{status}")), "{url} did not answer {status}:\n{answer}");
        Ok(answer)
    }
}
