//! Generated beacons in the forms in which users hand them to heatlog: the tracker's JSON, and CSV rows.

use std::fmt::Write;

use heatlog_model::{Beacon, Click, Reaction, Spot};
use serde_json::{Value, json};

pub fn wire_json(beacon: &Beacon<'_>) -> Value {
    json!({
        "site": beacon.site, "url": beacon.url, "view": beacon.view, "source": beacon.source, "seq": beacon.seq,
        "age": beacon.received.0 - beacon.started.0,
        "viewport": [beacon.viewport.width, beacon.viewport.height], "page": [beacon.page.width, beacon.page.height],
        "depth": beacon.depth, "prev": beacon.previous_depth,
        "clicks": beacon.clicks.iter().map(click_json).collect::<Value>(),
        "rests": beacon.rests.iter().map(spot_json).collect::<Value>(),
        "attention": beacon.attention.iter().map(|span| json!([span.top, span.bottom, span.millis])).collect::<Value>(),
    })
}

fn spot_json(spot: &Spot<'_>) -> Value {
    let mut json = json!({"x": spot.x, "y": spot.y, "fixed": u8::from(spot.fixed)});
    if !spot.element.is_empty() {
        json["el"] = json!(spot.element);
        json["at"] = json!(spot.at.map(|thousandths| f64::from(thousandths) / 1000.0));
    }
    json
}

fn click_json(click: &Click<'_>) -> Value {
    let mut json = spot_json(&click.spot);
    json["t"] = json!(click.t);
    json["first"] = json!(u8::from(click.first));
    json["again"] = json!(click.again);
    json["by"] = json!(click.input as u8);
    json["react"] = if let Reaction::AfterMillis(millis) = click.reaction { json!(millis) } else { json!(-1) };
    if let Some(millis) = click.error_after {
        json["error"] = json!(millis);
    }
    json
}

/// A file for `heatlog import`. No generated text needs quoting.
pub fn csv_rows(beacons: &[Beacon<'_>]) -> anyhow::Result<String> {
    let mut text = String::from("time,url,type,x,y,element,view,viewport_width,viewport_height,page_height\n");
    for beacon in beacons {
        let Beacon { url, view, viewport, page, .. } = beacon;
        let tail = format!("{view},{},{},{}", viewport.width, viewport.height, page.height);
        let time = |after: u32| jiff::Timestamp::from_millisecond(beacon.started.0 + i64::from(after));
        if beacon.seq == 0 {
            writeln!(text, "{},{url},view,,,,{tail}", time(0)?)?;
        }
        for Click { t, spot: Spot { x, y, element, .. }, .. } in &beacon.clicks {
            writeln!(text, "{},{url},click,{x},{y},{element},{tail}", time(*t)?)?;
        }
        let age = (beacon.received.0 - beacon.started.0) as u32;
        writeln!(text, "{},{url},scroll,,{},,{tail}", time(age)?, beacon.depth)?;
    }
    Ok(text)
}
