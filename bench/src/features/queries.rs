//! The routes that read indexes, on the workload.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::Options;
use crate::answers::{check_totals, page_path};
use crate::client::Client;
use crate::data::Loaded;
use crate::report::{Samples, Table, number};
use crate::rows::click_map::NINETY_DAYS;
use crate::usage::Usage;
use crate::workload::{DAYS, date_of, period};

/// The last steps of the routes' paths.
pub const ROUTES: [&str; 10] =
    ["summary", "clicks", "elements", "scroll", "attention", "heatmap.png", "compare", "pages", "struggles", "status"];
/// A slow query is repeated only for this long.
const TIME_A_QUERY: Duration = Duration::from_secs(1);

pub fn run(options: &Options, loaded: &Loaded, table: &Table) -> Result<()> {
    let mut server = loaded.installation.serve(&[])?;
    let client = Client::of(&server)?;
    check_totals(&client, loaded.truth.totals)?;
    let mut failures = Vec::new();
    for (label, path) in of_site().into_iter().chain(of_pages(options, loaded)) {
        match time(options, &client, &path) {
            Ok([first, then, size]) => table.row(&[&label, &first, &then, &size]),
            Err(error) => {
                table.row(&[&label, &"**failed**"]);
                failures.push(format!("{label}: {error:#}"));
            }
        }
    }
    table.row(&[&format!("(the server's peak memory: {:.0} MB)", Usage::of(&server.process)?.peak_megabytes)]);
    server.terminate();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn time(options: &Options, client: &Client, path: &str) -> Result<[String; 3]> {
    let (began, first) = (Instant::now(), client.get(path)?);
    let runs = (0..options.query_runs()).take_while(|&run| run == 0 || began.elapsed() < TIME_A_QUERY);
    let millis: Samples = runs.map(|_| Ok(client.get(path)?.millis)).collect::<Result<_>>()?;
    Ok([number(first.millis), millis.figure().to_string(), number(first.body.len() as f64 / 1024.0)])
}

fn of_site() -> Vec<(String, String)> {
    let (month, last_day) = (period(&(DAYS - 30..DAYS)), date_of(DAYS - 1));
    let year = format!("from={}&to={last_day}", last_day.plus(-364));
    let queries = [
        ("status", "status".to_owned()),
        ("site summary, a year", format!("summary?{year}")),
        ("page list, 30 days", format!("pages?{month}")),
        ("page list, a year", format!("pages?{year}")),
        ("page list, a year, searched", format!("pages?{year}&search=kettle")),
        ("page list, a year, 10,000 rows of CSV", format!("pages?{year}&limit=10000&format=csv")),
        ("struggles, 30 days", format!("struggles?{month}")),
        ("summary of an eighth of the pages, 30 days", format!("summary?{month}&url=/product/*")),
        ("click map of a 128th of the pages, 30 days", format!("clicks?{month}&url=/product/oak-*")),
        ("click map of an eighth of the pages, 30 days", format!("clicks?{month}&url=/product/*")),
    ];
    queries.map(|(label, path)| (label.to_owned(), path)).into()
}

fn of_pages(options: &Options, loaded: &Loaded) -> Vec<(String, String)> {
    let earlier = format!("&from2={}&to2={}", date_of(0), date_of(NINETY_DAYS.start - 1));
    let variations = [
        ("summary", "summary", ""),
        ("click map", "clicks", ""),
        ("click map of one source", "clicks", "&source=search"),
        ("dead clicks", "clicks", "&kind=dead"),
        ("elements", "elements", ""),
        ("elements with their grids", "elements", "&grid=click"),
        ("scroll", "scroll", ""),
        ("attention", "attention", ""),
        ("PNG", "heatmap.png", ""),
        ("comparison with the 15 days before", "compare", &earlier),
    ];
    let mut queries = Vec::new();
    for (rank, url) in &loaded.truth.probes {
        for (label, route, more) in variations {
            queries.push((
                format!("rank {rank}, 90 days: {label}"),
                page_path(route, url, options.band, &NINETY_DAYS) + more,
            ));
        }
    }
    queries
}
