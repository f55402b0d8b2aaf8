//! The newest beacon schema, field by field. The tests hold it to what the `apache-avro` crate makes of the file.

use heatlog_model::{Attention, Beacon, Click, Input, Reaction, Source, Spot, Timestamp};

use super::wire::{Flaw, Put, Wire};

const NEVER: i64 = -1;
const UNKNOWN: i64 = -2;

pub(crate) fn put_beacon(out: &mut Vec<u8>, beacon: &Beacon<'_>) {
    out.bytes(&*beacon.view);
    out.long(beacon.depth);
    out.long(beacon.received.0.wrapping_sub(beacon.started.0));
    out.long(beacon.started.0);
    out.long(beacon.seq);
    out.optional_long(beacon.previous_depth);
    out.long(beacon.import.is_some());
    if let Some(import) = beacon.import {
        out.bytes(import.to_string());
    }
    out.bytes(&*beacon.name);
    out.bytes(&*beacon.variant);
    out.bytes(&*beacon.site);
    out.bytes(&*beacon.url);
    out.long(beacon.page.height);
    out.long(beacon.page.width);
    out.long(beacon.viewport.width);
    out.long(beacon.viewport.height);
    out.long(beacon.source as u8);
    out.array(&beacon.clicks, put_click);
    out.array(&beacon.rests, |out, rest| {
        put_point(out, rest);
        out.boolean(rest.fixed);
        out.bytes(&*rest.element);
    });
    out.array(&beacon.attention, |out, span| {
        [span.top, span.bottom, span.millis].into_iter().for_each(|n| out.long(n))
    });
}

fn put_click(out: &mut Vec<u8>, click: &Click<'_>) {
    out.long(click.t);
    put_point(out, &click.spot);
    out.long(match click.reaction {
        Reaction::Unknown => UNKNOWN,
        Reaction::Never => NEVER,
        Reaction::AfterMillis(millis) => millis.into(),
    });
    out.optional_long(click.error_after);
    out.boolean(click.late);
    out.boolean(click.text);
    out.boolean(click.spot.fixed);
    out.long(click.again);
    out.boolean(click.first);
    out.long(click.input as u8);
    out.bytes(&*click.spot.element);
}

fn put_point(out: &mut Vec<u8>, spot: &Spot<'_>) {
    [spot.x, spot.y, spot.at[0].into(), spot.at[1].into()].into_iter().for_each(|number| out.long(number));
}

/// Overwrites `beacon`, whose lists keep their memory from one record to the next.
pub(crate) fn read_beacon<'a>(wire: &mut Wire<'a>, beacon: &mut Beacon<'a>) -> Result<(), Flaw> {
    // A local copy can stay in registers.
    let mut local = Wire(wire.0);
    read_fields(&mut local, beacon).map(|()| *wire = local)
}

#[inline(always)]
fn read_fields<'a>(wire: &mut Wire<'a>, beacon: &mut Beacon<'a>) -> Result<(), Flaw> {
    beacon.view = wire.string()?.into();
    beacon.depth = wire.wide()?;
    let age = wire.wide()?;
    beacon.started = Timestamp(wire.wide()?);
    beacon.received = Timestamp(beacon.started.0.wrapping_add(age));
    beacon.seq = wire.number()?;
    beacon.previous_depth = wire.optional_number()?;
    beacon.import = wire.optional(|wire| wire.string()?.parse().map_err(|_| "an import id is not hexadecimal"))?;
    beacon.name = wire.string()?.into();
    beacon.variant = wire.string()?.into();
    beacon.site = wire.string()?.into();
    beacon.url = wire.string()?.into();
    beacon.page.height = wire.wide()?;
    beacon.page.width = wire.number()?;
    beacon.viewport.width = wire.number()?;
    beacon.viewport.height = wire.number()?;
    beacon.source = wire.choice(&Source::ALL)?;
    wire.array(
        &mut beacon.clicks,
        #[inline(always)]
        |wire| read_click(wire),
    )?;
    wire.array(
        &mut beacon.rests,
        #[inline(always)]
        |wire| {
            let point = read_point(wire)?;
            Ok(Spot { fixed: wire.boolean()?, element: wire.string()?.into(), ..point })
        },
    )?;
    wire.array(
        &mut beacon.attention,
        #[inline(always)]
        |wire| Ok(Attention { top: wire.number()?, bottom: wire.number()?, millis: wire.number()? }),
    )
}

#[inline(always)]
fn read_click<'a>(wire: &mut Wire<'a>) -> Result<Click<'a>, Flaw> {
    let t = wire.wide()?;
    let point = read_point(wire)?;
    let reaction = match wire.wide()? {
        UNKNOWN => Reaction::Unknown,
        NEVER => Reaction::Never,
        millis => Reaction::AfterMillis(millis.try_into().map_err(|_| "a reaction time is out of range")?),
    };
    let error_after = wire.optional_number()?;
    let (late, text, fixed) = (wire.boolean()?, wire.boolean()?, wire.boolean()?);
    let (again, first, input) = (wire.number()?, wire.boolean()?, wire.choice(&Input::ALL)?);
    let spot = Spot { fixed, element: wire.string()?.into(), ..point };
    Ok(Click { t, spot, first, again, input, reaction, text, error_after, late })
}

#[inline(always)]
fn read_point<'a>(wire: &mut Wire<'a>) -> Result<Spot<'a>, Flaw> {
    Ok(Spot { x: wire.wide()?, y: wire.wide()?, at: [wire.number()?, wire.number()?], ..Spot::default() })
}
