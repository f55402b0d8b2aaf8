//! `heatlog import`: imports files, previews them, and lists and undoes imports.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use heatlog_model::ImportId;
use heatlog_replay::export::write_beacon;
use heatlog_replay::import::{
    self, Checked, ContentHash, DateOrder, DecimalMark, Field, Importer, Kind, Mapping, Preset, Written,
};
use heatlog_store::{Site, Store, now};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::task::block_in_place;

use crate::Common;
use crate::installation::Installation;

const READING: &str = "Reading the files";

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  heatlog import clicks.csv --site shop.example
  heatlog import heatmaps.csv.gz --site shop.example --preset posthog
  heatlog import log.json --site shop.example --column x=location.x --column y=location.y --type '*=skip'
  heatlog import clicks.csv --site shop.example --undo")]
pub struct Arguments {
    /// CSV, JSON Lines or JSON arrays, gzipped or not. With --undo, an import's id does as well
    #[arg(value_name = "FILE", required_unless_present = "list")]
    files: Vec<PathBuf>,
    /// The site that the rows belong to
    #[arg(long, env = "HEATLOG_SITE", value_name = "NAME")]
    site: String,
    /// Import nothing, and print the beacons that the rows would make
    #[arg(long, env = "HEATLOG_DRY_RUN", value_parser = BoolishValueParser::new(), group = "action")]
    dry_run: bool,
    /// Take these imports back, and rebuild the indexes without them
    #[arg(long, env = "HEATLOG_UNDO", value_parser = BoolishValueParser::new(), group = "action")]
    undo: bool,
    /// Print the site's imports
    #[arg(long, env = "HEATLOG_LIST", value_parser = BoolishValueParser::new(), group = "action", conflicts_with = "files")]
    list: bool,

    /// The tool whose table the files are dumps of: posthog or umami
    #[arg(long, env = "HEATLOG_PRESET", value_name = "TOOL", help_heading = READING)]
    preset: Option<Preset>,
    /// Take a field from a column of another name. Dots lead into nested JSON
    #[arg(long, env = "HEATLOG_COLUMN", value_name = "FIELD=NAME", value_parser = pair::<Field, String>, value_delimiter = '\n', help_heading = READING)]
    column: Vec<(Field, String)>,
    /// A field's value for rows that have none
    #[arg(long, env = "HEATLOG_DEFAULT", value_name = "FIELD=VALUE", value_parser = pair::<Field, String>, value_delimiter = '\n', help_heading = READING)]
    default: Vec<(Field, String)>,
    /// Read rows of a type, or with * of all unknown types, as view, click, scroll, scroll_top, move, dead or skip
    #[arg(long, env = "HEATLOG_TYPE", value_name = "NAME=KIND", value_parser = pair::<String, Kind>, value_delimiter = '\n', help_heading = READING)]
    r#type: Vec<(String, Kind)>,
    /// The zone of times that have no offset [default: the site's, or UTC with a preset]
    #[arg(long, env = "HEATLOG_FILE_TIMEZONE", value_name = "ZONE", help_heading = READING)]
    file_timezone: Option<String>,
    /// How to read 01/02/2026: day-first or month-first
    #[arg(long, env = "HEATLOG_DATE_ORDER", value_name = "ORDER", help_heading = READING)]
    date_order: Option<DateOrder>,
    /// The mark before a fraction, for numbers such as 1,250: point or comma
    #[arg(long, env = "HEATLOG_DECIMAL", value_name = "MARK", help_heading = READING)]
    decimal: Option<DecimalMark>,
    /// Count and leave out bad rows, where otherwise the first stops the import
    #[arg(long, env = "HEATLOG_SKIP_BAD_ROWS", value_parser = BoolishValueParser::new(), help_heading = READING)]
    skip_bad_rows: bool,
}

fn pair<L: FromStr<Err: Display>, R: FromStr<Err: Display>>(text: &str) -> Result<(L, R), String> {
    let (left, right) = text.split_once('=').ok_or("it has no =")?;
    Ok((
        left.parse().map_err(|error: L::Err| error.to_string())?,
        right.parse().map_err(|error: R::Err| error.to_string())?,
    ))
}

pub async fn run(arguments: Arguments, common: &Common) -> Result<()> {
    let (store, catalog) = common.storage.catalog().await?;
    let site = catalog.current().site(&arguments.site)?.clone();
    if arguments.list {
        return list(&*store, &site).await;
    }
    if arguments.undo {
        return undo(&arguments.files, &site, &Installation::open(common).await?).await;
    }
    let mapping = Mapping {
        preset: arguments.preset,
        columns: arguments.column,
        defaults: arguments.default,
        types: arguments.r#type,
        zone: arguments.file_timezone,
        date_order: arguments.date_order,
        decimal_mark: arguments.decimal,
        skip_bad_rows: arguments.skip_bad_rows,
    };
    let importer = Arc::new(Importer::new(&site, mapping, now())?);
    let files =
        block_in_place(|| arguments.files.iter().map(|path| read(&importer, path)).collect::<Result<Vec<_>>>())?;
    if arguments.dry_run {
        return block_in_place(|| preview(&importer, &files));
    }
    let installation = Installation::open(common).await?;
    for file in files {
        let (name, counts) = (file.name.clone(), file.counts.clone());
        let bar = progress_bar("{msg}: {human_pos} beacons written", &name)?;
        let written =
            importer.write(file, &*installation.store, &installation.journal, |done| bar.set_position(done)).await;
        bar.finish_and_clear();
        match written.with_context(|| name.clone())? {
            Written::Now(entry) => println!(
                "{name}: imported {} views and {} clicks from {counts}, as {}",
                entry.views, entry.clicks, entry.id
            ),
            Written::Before(entry) => println!("{name}: already imported, as {}", entry.id),
        }
    }
    settle(&installation, &site).await
}

fn read(importer: &Importer, path: &Path) -> Result<Checked> {
    let (name, file) = (path.display().to_string(), open(path)?);
    let bar = progress_bar("{msg}: {bytes} of {total_bytes} read, {eta} left", &name)?;
    bar.set_length(file.metadata()?.len());
    let checked = importer.read(&name, bar.wrap_read(file));
    bar.finish_and_clear();
    checked
}

fn preview(importer: &Importer, files: &[Checked]) -> Result<()> {
    let mut output = BufWriter::new(std::io::stdout().lock());
    for file in files {
        importer.beacons(file, |beacon| write_beacon(&beacon, &mut output))?;
        output.flush()?;
        eprintln!("{}: {}", file.name, file.counts);
    }
    Ok(())
}

async fn list(store: &dyn Store, site: &Site) -> Result<()> {
    for entry in import::imports(store, &site.key).await? {
        let state = match entry.is_complete {
            _ if site.rules.undone_imports.contains(&entry.id) => "undone",
            true => "complete",
            false => "unfinished",
        };
        let began = jiff::Timestamp::from_millisecond(entry.began.0)?;
        println!(
            "{}  {began:.0}  {state:<10}  {} views, {} clicks  {}",
            entry.id, entry.views, entry.clicks, entry.file
        );
    }
    Ok(())
}

async fn undo(imports: &[PathBuf], site: &Site, installation: &Installation) -> Result<()> {
    let sealed = installation.history().sealed_until(&site.key).await?;
    for path in imports {
        let id = match path.to_string_lossy().parse::<ImportId>() {
            Ok(id) if !path.exists() => id,
            _ => block_in_place(|| ContentHash::of(open(path)?))?.import_id(&site.rules.undone_imports),
        };
        let entry = import::undo(&*installation.store, &site.key, id, sealed)
            .await
            .with_context(|| path.display().to_string())?;
        println!("{}: undoing {id}, with {} views and {} clicks", entry.file, entry.views, entry.clicks);
    }
    settle(installation, site).await
}

/// Returns once the answers hold every import but the undone ones, even if an undo was cut short before its rebuild.
async fn settle(installation: &Installation, site: &Site) -> Result<()> {
    let catalog = installation.catalog.refresh().await?;
    let undone = &catalog.site(site.key.name())?.rules.undone_imports;
    if catalog.served().frozen(&site.key).is_some_and(|(served, _)| served.undone_imports != *undone) {
        super::replay::rebuild(installation).await?;
    }
    installation.settle().await
}

fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

/// It shows only on a terminal.
fn progress_bar(template: &str, name: &str) -> Result<ProgressBar> {
    Ok(ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?).with_message(name.to_owned()))
}
