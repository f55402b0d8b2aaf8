//! Understands one row at a time, whatever the file's format, and names the row and the cause when it cannot.

use std::borrow::Cow;
use std::fmt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use heatlog_model::wire::{self, values};
use heatlog_model::{Band, Source, Timestamp};
use jiff::tz::TimeZone;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::event::{Action, Event, Point, Row};
use super::mapping::{Field, Kind, Mapping};
use super::number::{self, Notation};
use super::sort::{Key, Sorter};
use super::time::Times;
use super::{Checked, ContentHash, Counts, Importer};

#[derive(Clone, Copy)]
pub(super) enum Place {
    Line(u64),
    Record(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Line(number) => write!(f, "line {number}"),
            Place::Record(number) => write!(f, "record {number}"),
        }
    }
}

/// A row's text by field. It is empty where the row has none.
#[derive(Default)]
pub(super) struct Cells<'a>([(Cow<'a, str>, Notation); Field::COUNT]);

impl<'a> Cells<'a> {
    pub(super) fn set(&mut self, field: Field, text: Cow<'a, str>, notation: Notation) {
        self.0[field as usize] = (text, notation);
    }
}

/// Takes one file's rows.
pub(super) struct Rows<'a> {
    importer: &'a Importer,
    times: Times,
    /// The end of today in the site's zone. A rebuild counts on no beacon being dated after the day on which it came.
    latest: Timestamp,
    sorter: Sorter<'a>,
    counts: Counts,
    digest: u64,
    has_view_rows: bool,
}

impl<'a> Rows<'a> {
    pub(super) fn new(importer: &'a Importer) -> Result<Rows<'a>> {
        let Importer { mapping, zone, now, spill, .. } = importer;
        let today = jiff::Timestamp::from_millisecond(now.0)?.to_zoned(zone.clone());
        let zone = mapping.zone().map_or(Ok(zone.clone()), TimeZone::get)?;
        Ok(Rows {
            importer,
            times: Times { zone, given_order: mapping.date_order, shown_order: None },
            latest: Timestamp(today.end_of_day()?.timestamp().as_millisecond()),
            sorter: spill.sorter(),
            counts: Counts::default(),
            digest: 0,
            has_view_rows: false,
        })
    }

    pub(super) fn mapping(&self) -> &'a Mapping {
        &self.importer.mapping
    }

    pub(super) fn take(&mut self, place: Place, cells: Result<Cells<'_>>) -> Result<()> {
        match cells {
            Ok(cells) => {
                let understood = self.understand(&Values { cells: &cells, importer: self.importer });
                self.keep(place, understood)
            }
            Err(fault) => self.keep(place, Err(fault)),
        }
    }

    pub(super) fn take_beacon(&mut self, place: Place, json: &str) -> Result<()> {
        #[derive(serde::Deserialize)]
        struct Dated<'a> {
            time: &'a str,
        }
        let mut understand = || {
            let time = self.time(serde_json::from_str::<Dated<'_>>(json)?.time)?;
            let sent: wire::Beacon<'_> = serde_json::from_str(json)?;
            let beacon = sent.checked(&self.importer.site, &self.importer.scrubber, time)?;
            Ok(Some((self.key(&beacon.url, &beacon.name, None, time), Event::Beacon(json))))
        };
        let understood = understand();
        self.keep(place, understood)
    }

    pub(super) fn finish(self, name: &str, content: ContentHash) -> Result<Checked> {
        let Rows { counts, digest, has_view_rows, sorter, .. } = self;
        if let Some(fault) = counts.first_fault.as_ref().filter(|_| counts.bad + counts.skipped == counts.rows) {
            bail!("every row is bad, and the first is {fault}");
        }
        Ok(Checked { name: name.to_owned(), counts, content, digest, has_view_rows, runs: sorter.finish()? })
    }

    fn keep(&mut self, place: Place, understood: Result<Option<(Key, Event<'_>)>>) -> Result<()> {
        self.counts.rows += 1;
        match understood {
            Ok(Some((key, event))) => self.digest = self.digest.rotate_left(1) ^ self.sorter.push(key, &event)?,
            Ok(None) => self.counts.skipped += 1,
            Err(fault) if !self.mapping().skip_bad_rows => return Err(fault.context(place.to_string())),
            Err(fault) => {
                self.counts.bad += 1;
                self.counts.first_fault.get_or_insert_with(|| format!("{place}: {fault:#}"));
            }
        }
        Ok(())
    }

    fn understand<'r>(&mut self, row: &Values<'r>) -> Result<Option<(Key, Event<'r>)>> {
        let (row_type, scrubber) = (row.text(Field::Type), &self.importer.scrubber);
        let unknown = || {
            anyhow!(
                "the type {:?} is not view, click or scroll: give --type NAME=KIND, or --type '*=skip'",
                excerpt(row_type)
            )
        };
        let kind = self.mapping().kind(row_type).ok_or_else(unknown)?;
        if kind == Kind::Skip {
            return Ok(None);
        }
        let time = self.time(row.required(Field::Time)?)?;
        let viewport = [
            values::viewport_width(row.pixels(Field::ViewportWidth)?)?,
            values::length("viewport_height", row.pixels(Field::ViewportHeight)?)?,
        ];
        let page_height = values::length("page_height", row.number(Field::PageHeight)?.unwrap_or_default())?;
        let action = row.action(kind, viewport[1], page_height)?;
        let (url, page_name) = (row.url()?, values::page_name(scrubber, row.text(Field::PageName))?);
        // As in the tracker, a change of width band starts a new view.
        let view = Some(row.text(Field::View)).filter(|id| !id.is_empty()).map(|id| (id, Band::of_width(viewport[0])));
        let key = Key { is_remark: kind == Kind::Dead, ..self.key(&url, &page_name, view, time) };
        let variant = values::variant(scrubber, row.text(Field::Variant))?;
        let row = Row { url, page_name, variant, source: row.source()? as u8, viewport, page_height, action };
        self.has_view_rows |= kind == Kind::View;
        Ok(Some((key, Event::Row(row))))
    }

    fn time(&mut self, text: &str) -> Result<Timestamp> {
        let time = self.times.parse(text).with_context(|| format!("time {:?}", excerpt(text)))?;
        ensure!(time <= self.latest, "time {text:?} is in the future");
        Ok(time)
    }

    /// A view's id is kept only as a hash that differs from page to page, since files often give a session's.
    fn key(&self, url: &str, page_name: &str, view: Option<(&str, Band)>, time: Timestamp) -> Key {
        let page = xxh3_64_with_seed(page_name.as_bytes(), xxh3_64_with_seed(url.as_bytes(), 0));
        let view = view.map(|(id, band)| xxh3_64_with_seed(id.as_bytes(), page ^ band as u64));
        Key { page, view, time: time.0, is_remark: false, row: self.counts.rows }
    }
}

/// A row's cells with the mapping's defaults filled in.
struct Values<'r> {
    cells: &'r Cells<'r>,
    importer: &'r Importer,
}

impl<'r> Values<'r> {
    fn text(&self, field: Field) -> &'r str {
        let own = &self.cells.0[field as usize].0;
        if own.is_empty() { self.importer.mapping.default_for(field).unwrap_or_default() } else { own }
    }

    fn required(&self, field: Field) -> Result<&'r str> {
        let missing =
            || anyhow!("it has no {field}: give --column {field}=NAME, --default {field}=VALUE or --skip-bad-rows");
        Some(self.text(field)).filter(|text| !text.is_empty()).ok_or_else(missing)
    }

    fn number(&self, field: Field) -> Result<Option<f64>> {
        let notation = match (self.cells.0[field as usize].1, field) {
            // No window or page is a few pixels in size.
            (Notation::Typed, Field::ViewportWidth | Field::ViewportHeight | Field::PageHeight) => {
                Notation::Continental
            }
            (notation, _) => notation,
        };
        let parse = |text: &str| {
            number::parse(text, notation, self.importer.mapping.decimal_mark)
                .with_context(|| format!("{field} {:?}", excerpt(text)))
        };
        Some(self.text(field)).filter(|text| !text.is_empty()).map(parse).transpose()
    }

    fn pixels(&self, field: Field) -> Result<f64> {
        self.required(field)?;
        Ok(self.number(field)?.unwrap_or_default() * self.number(Field::Scale)?.unwrap_or(1.0))
    }

    /// A path stands for that page on the site's own host.
    fn url(&self) -> Result<Cow<'r, str>> {
        let Importer { site, scrubber, .. } = self.importer;
        let text = self.required(Field::Url)?;
        if !text.starts_with('/') {
            return Ok(values::url(scrubber, text)?);
        }
        Ok(Cow::Owned(values::url(scrubber, &format!("https://{}{text}", site.name()))?.into_owned()))
    }

    fn action(&self, kind: Kind, viewport_height: u32, page_height: u32) -> Result<Action<'r>> {
        let scroll = |depth: f64| Ok(Action::Scroll { depth: values::length("the depth", depth)? });
        match (kind, self.number(Field::ScrollPercent)?) {
            (Kind::View | Kind::Skip, _) => Ok(Action::View),
            (Kind::Click, _) => self.point().map(Action::Click),
            (Kind::Move, _) => self.point().map(Action::Move),
            (Kind::Dead, _) => self.point().map(Action::Dead),
            (Kind::Scroll, Some(percent)) => {
                self.required(Field::PageHeight)?;
                ensure!((0.0..=100.0).contains(&percent), "scroll_percent must be from 0 to 100");
                scroll(f64::from(page_height) * percent / 100.0)
            }
            (Kind::Scroll, None) => scroll(self.pixels(Field::Y)?),
            (Kind::ScrollTop, _) => scroll(self.pixels(Field::Y)?.max(0.0) + f64::from(viewport_height)),
        }
    }

    fn point(&self) -> Result<Point<'r>> {
        let is_any = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(self.text(Field::Fixed)));
        let fixed = is_any(["1", "true", "t"]);
        ensure!(
            fixed || self.text(Field::Fixed).is_empty() || is_any(["0", "false", "f"]),
            "fixed must be true or false"
        );
        Ok(Point {
            x: values::coordinate(self.pixels(Field::X)?)?,
            y: values::coordinate(self.pixels(Field::Y)?)?,
            element: values::element(&self.importer.scrubber, self.text(Field::Element))?,
            fixed,
        })
    }

    fn source(&self) -> Result<Source> {
        let text = self.text(Field::Source);
        let source = Source::ALL.into_iter().find(|source| text.is_empty() || source.name().eq_ignore_ascii_case(text));
        source.with_context(|| {
            format!("source {:?} is not one of {}", excerpt(text), Source::ALL.map(Source::name).join(", "))
        })
    }
}

fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(60)]
}
