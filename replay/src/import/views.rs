//! Puts sorted rows together into the beacons that the tracker would have sent.
//!
//! Rows with one view id, page and band are one view. A row with no id stands alone, and counts a view only if it is a
//! `view` row, or a scroll row in a file that has none.

use anyhow::Result;
use heatlog_model::wire::{self, values::MAX_LIST_LENGTH};
use heatlog_model::{Beacon, Click, Reaction, Size, Source, Spot, Timestamp};

use super::event::{Action, Event, Point, Row};
use super::sort::Key;
use super::{Checked, Importer};

/// Ingest dates no beacon further back than this, so an id that is used for longer starts a new view.
const LONGEST_VIEW_MILLIS: i64 = 86_400_000;
/// Past this many clicks or rests a beacon ends at the next pause, since the fold sees a burst only within one beacon.
const ENOUGH_POINTS: usize = MAX_LIST_LENGTH / 2;
const PAUSE_MILLIS: u32 = 1000;
/// How many clicks back `first` and `again` look.
const REMEMBERED_CLICKS: usize = 1000;

type Pass<'a> = &'a mut dyn FnMut(Beacon<'static>) -> Result<()>;

pub(super) fn assemble(
    importer: &Importer,
    file: &Checked,
    mut pass: impl FnMut(Beacon<'static>) -> Result<()>,
) -> Result<()> {
    let mut open: Option<View> = None;
    importer.spill.merge(&file.runs, |key, event| {
        if let Some(ended) = open.take_if(|view| !view.takes(key)) {
            pass(ended.draft)?;
        }
        match event {
            Event::Row(row) => open
                .get_or_insert_with(|| View::begin(importer, key, &row, file.has_view_rows))
                .add(key, row, &mut pass),
            Event::Beacon(json) => {
                let sent: wire::Beacon<'_> = serde_json::from_str(json)?;
                let beacon = sent.checked(&importer.site, &importer.scrubber, Timestamp(key.time))?;
                pass(Beacon { received: importer.now, ..beacon.to_static() })
            }
        }
    })?;
    open.map_or(Ok(()), |view| pass(view.draft))
}

struct View {
    first: Key,
    draft: Beacon<'static>,
    earlier_clicks: Vec<Click<'static>>,
}

impl View {
    fn begin(importer: &Importer, key: Key, row: &Row<'_>, file_has_view_rows: bool) -> View {
        let counts_a_view = match row.action {
            Action::View => true,
            Action::Scroll { .. } => key.view.is_some() || !file_has_view_rows,
            _ => key.view.is_some(),
        };
        let [width, height] = row.viewport;
        let first_screen = if row.page_height > 0 { height.min(row.page_height) } else { height };
        let draft = Beacon {
            site: importer.site.to_string().into(),
            url: row.url.to_string().into(),
            name: row.page_name.to_string().into(),
            view: format!("{:x}", key.view.unwrap_or(key.row)).into(),
            seq: (!counts_a_view).into(),
            received: importer.now,
            started: Timestamp(key.time),
            viewport: Size { width, height },
            depth: first_screen,
            previous_depth: Some(if counts_a_view { 0 } else { first_screen }),
            ..Beacon::default()
        };
        View { first: key, draft, earlier_clicks: Vec::new() }
    }

    fn takes(&self, key: Key) -> bool {
        let is_same = key.view.is_some() && (key.page, key.view) == (self.first.page, self.first.view);
        is_same && key.time - self.first.time <= LONGEST_VIEW_MILLIS
    }

    fn add(&mut self, key: Key, row: Row<'_>, pass: Pass<'_>) -> Result<()> {
        let t = (key.time - self.first.time) as u32;
        if self.needs_new_beacon(t, &row) {
            pass(self.draft.clone())?;
            let draft = &mut self.draft;
            (draft.seq, draft.previous_depth, draft.viewport.width) =
                (draft.seq + 1, Some(draft.depth), row.viewport[0]);
            draft.clicks.clear();
            draft.rests.clear();
        }
        let draft = &mut self.draft;
        draft.page.height = draft.page.height.max(row.page_height);
        // A view's beacons must share their segment, or a later one would take depth back from the wrong one.
        if draft.seq == 0 || key.view.is_none() {
            draft.source =
                if draft.source == Source::Unknown { Source::ALL[usize::from(row.source)] } else { draft.source };
            if draft.variant.is_empty() {
                draft.variant = row.variant.into_owned().into();
            }
        }
        match row.action {
            Action::View => {}
            Action::Scroll { depth } => draft.depth = draft.depth.max(depth),
            Action::Move(point) => draft.rests.push(spot(point)),
            Action::Click(point) => {
                let mut click = Click { t, spot: spot(point), ..Click::default() };
                click.follow(&self.earlier_clicks);
                if self.earlier_clicks.len() == REMEMBERED_CLICKS {
                    self.earlier_clicks.drain(..REMEMBERED_CLICKS / 2);
                }
                self.earlier_clicks.push(click.clone());
                draft.clicks.push(click);
            }
            Action::Dead(Point { x, y, .. }) => {
                let is_meant =
                    |click: &&mut Click<'_>| (click.spot.x, click.spot.y, click.reaction) == (x, y, Reaction::Unknown);
                draft.clicks.iter_mut().rfind(is_meant).into_iter().for_each(|click| click.reaction = Reaction::Never);
            }
        }
        Ok(())
    }

    /// A beacon's points are scaled by its one viewport width.
    fn needs_new_beacon(&self, t: u32, row: &Row<'_>) -> bool {
        let Beacon { clicks, rests, viewport, .. } = &self.draft;
        let is_after_pause = clicks.last().is_none_or(|last| t - last.t > PAUSE_MILLIS);
        let is_full = match row.action {
            Action::Click(_) => clicks.len() >= if is_after_pause { ENOUGH_POINTS } else { MAX_LIST_LENGTH },
            Action::Move(_) => rests.len() >= if is_after_pause { ENOUGH_POINTS } else { MAX_LIST_LENGTH },
            _ => return false,
        };
        is_full || viewport.width != row.viewport[0]
    }
}

fn spot(Point { x, y, element, fixed }: Point<'_>) -> Spot<'static> {
    Spot { x, y, element: element.into_owned().into(), at: Spot::CENTRE, fixed }
}
