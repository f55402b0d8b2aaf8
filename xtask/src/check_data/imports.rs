//! Imports other people's files as they are, with options alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use heatlog_testkit::{Installation, Server};
use serde_json::{Map, Value};

use super::read;

pub(super) fn check_adserp(folder: &Path, installation: &Installation, server: &Server) -> Result<String> {
    for file in files(&folder.join("mouse-movement-data"))? {
        let trial = read(&twin(&file, &folder.join("trial-metadata"), "xml")?)?;
        let tag = |name: &str| trial.split(&format!("<{name}>")).nth(1).and_then(|rest| rest.split('<').next());
        let (url, window) = tag("url").zip(tag("window")).context("a trial has no URL or window")?;
        let (width, height) = window.split_once('x').context("a window has no size")?;
        let options = format!(
            "--column time=timestamp --column x=xpos --column y=ypos --column type=event --column element=xpath \
             --type scroll=scroll_top --type mousemove=move --type *=skip --default view=1 --default url={url} \
             --default viewport_width={width} --default viewport_height={height}"
        );
        import(installation, &file, options.split(' '))?;
    }
    check_totals(server, "url=/page.php&from=2022-12-01&to=2023-03-31", 10, 12)
}

pub(super) fn check_userale(folder: &Path, installation: &Installation, server: &Server) -> Result<String> {
    let options = "--column time=clientTime --column url=pageUrl --column x=location.x --column y=location.y \
        --column viewport_width=scrnRes.width --column viewport_height=scrnRes.height --column view=sessionID \
        --type scroll=skip --type *=skip";
    import(installation, &folder.join("task_example.json"), options.split(' '))?;
    check_totals(server, "url=/superset/dashboard/10/&from=2022-05-16&to=2022-05-16", 4, 69)
}

/// Each column in turn is read as the element of a click, which a dry run prints back.
pub(super) fn check_spectrum(folder: &Path, installation: &Installation) -> Result<String> {
    let options = "--dry-run --default time=2026-01-01 --default url=/ --default x=1 --default y=1 \
        --default viewport_width=390 --default viewport_height=800 --column";
    let (files, mut cells) = (files(&folder.join("csvs"))?, 0);
    for file in &files {
        let rows: Vec<Map<String, Value>> = serde_json::from_str(&read(&twin(file, &folder.join("json"), "json")?)?)?;
        for column in rows.first().context("a file has no rows")?.keys() {
            let beacons = import(installation, file, options.split(' ').chain([&*format!("element={column}")]))?;
            let beacons = beacons.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
            let actual: Vec<_> =
                beacons.iter().map(|beacon| beacon["clicks"][0]["el"].as_str().unwrap_or_default()).collect();
            let expected: Vec<_> = rows.iter().filter_map(|row| row[column].as_str()).collect();
            ensure!(
                actual == expected,
                "{}: column {column} is {actual:?}, and should be {expected:?}",
                file.display()
            );
            cells += expected.len();
        }
    }
    Ok(format!("all {cells} cells of {} files read as expected", files.len()))
}

fn import<'a>(installation: &Installation, file: &Path, options: impl Iterator<Item = &'a str>) -> Result<String> {
    heatlog_testkit::run(installation.command(&["import", "--site", "localhost"]).arg(file).args(options))
}

fn check_totals(server: &Server, query: &str, views: u64, clicks: u64) -> Result<String> {
    let summary = server.get_json(&format!("/api/v1/sites/localhost/summary?{query}"));
    let outcome = format!("{} views and {} clicks", summary["views"], summary["clicks"]);
    ensure!(
        summary["views"] == views && summary["clicks"] == clicks,
        "{outcome}, and there should be {views} and {clicks}"
    );
    Ok(outcome)
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    let files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    ensure!(!files.is_empty(), "{} is empty", folder.display());
    Ok(files)
}

/// The file of the same name in another folder.
fn twin(file: &Path, folder: &Path, extension: &str) -> Result<PathBuf> {
    Ok(folder.join(file.file_name().context("a file has no name")?).with_extension(extension))
}
