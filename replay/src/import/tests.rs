//! From a file's bytes to its beacons. What the journal and the ledger add is tested end to end.

use std::io::Write;

use heatlog_model::{Intake, Reaction, Rules};

use super::*;

const HEADER: &str = "time,url,type,x,y,viewport_width,viewport_height,view,element";
const CLEAN: &str = "time,url,type,x,y,viewport_width,viewport_height,view,element
2026-11-13T14:07:21Z,https://shop.example/pricing,view,,,1440,900,a,
2026-11-13T14:07:22Z,https://shop.example/pricing,click,702.25,1260,1440,900,a,#buy
2026-11-13T14:07:23Z,https://shop.example/pricing,scroll,,2100,1440,900,a,
";
const CLEAN_BEACON: &str = "2026-11-13T14:07:21Z /pricing seq 0 1440x900 depth 0..2100 | 1000ms 702,1260 #buy first";

fn beacons_of(file: &[u8], mapping: Mapping) -> Result<(Vec<Beacon<'static>>, Counts)> {
    let rules = Rules { timezone: "Europe/Paris".to_owned(), ..Rules::default() };
    let site = Site { key: SiteKey::new("shop.example"), intake: Intake::default(), rules };
    let importer = Importer::new(&site, mapping, Timestamp(1_800_000_000_000))?;
    let (checked, mut beacons) = (importer.read("file", file)?, Vec::new());
    importer.beacons(&checked, |beacon| {
        beacons.push(beacon);
        Ok(())
    })?;
    Ok((beacons, checked.counts))
}

/// A line for each beacon, sorted, or the error.
fn picture(file: impl AsRef<[u8]>, mapping: Mapping) -> String {
    let line = |beacon: &Beacon<'_>| {
        let Beacon { seq, viewport, depth, .. } = beacon;
        let (time, path) =
            (jiff::Timestamp::from_millisecond(beacon.started.0).unwrap(), &beacon.url["https://shop.example".len()..]);
        let mut line = format!(
            "{time} {path} seq {seq} {}x{} depth {}..{depth}",
            viewport.width,
            viewport.height,
            beacon.previous_depth.unwrap()
        );
        for click in &beacon.clicks {
            line += &format!(" | {}ms {},{} {}", click.t, click.spot.x, click.spot.y, click.spot.element);
            let marks = [
                (click.first, " first"),
                (click.again > 0, " again"),
                (click.spot.fixed, " fixed"),
                (click.reaction == Reaction::Never, " dead"),
            ];
            line.extend(marks.map(|(applies, mark)| if applies { mark } else { "" }));
        }
        line + &beacon.rests.iter().map(|rest| format!(" | rest {},{}", rest.x, rest.y)).collect::<String>()
    };
    match beacons_of(file.as_ref(), mapping) {
        Ok((beacons, _)) => {
            let mut lines: Vec<_> = beacons.iter().map(line).collect();
            lines.sort();
            lines.join("\n").replace("  ", " ")
        }
        Err(error) => format!("{error:#}"),
    }
}

#[track_caller]
fn check_refused(file: impl AsRef<[u8]>, cause: &str) {
    let outcome = picture(file, Mapping::default());
    assert!(outcome.starts_with("nothing was imported: file: ") && outcome.contains(cause), "{outcome}");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(CLEAN.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted = format!("\"{}\"", CLEAN.trim().replace(',', "\", \"").replace('\n', "\"\r\n\""));
    let texts = [
        CLEAN.to_owned(),
        quoted,
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace(',', ";").replace("702.25", "702,25").replace("2100", "2\u{a0}100"),
        CLEAN.replace(',', "|").replace("1440", "1.44e3"),
        CLEAN.replace('\n', ",\n  \n,,,\n"),
        CLEAN.replace(HEADER, "Time ,URL,Type,X,Y,Viewport Width,viewportHeight,View,Element"),
        format!("sep=,\n[Clicks, by \"time\n\nSite:,shop.example\n{CLEAN}"),
        CLEAN.replace("https://shop.example", "").replace(",,", ",\\N,"),
    ];
    for file in texts.map(String::into_bytes).into_iter().chain([gzipped.finish().unwrap(), utf16]) {
        assert_eq!(picture(&file, Mapping::default()), CLEAN_BEACON, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn times_in_their_usual_spellings() {
    let row = |time: &str| format!("{HEADER}\n\"{time}\",/,view,,,1440,900,,");
    for time in [
        "2026-11-13T14:07:00Z",
        "2026-11-13 19:37:00+0530",
        "2026-11-13 14:07:00.000 +00:00",
        "2026-11-13 14:07:00 UTC",
        "2026-11-13 15:07",
        "2026/11/13 15:07:00",
        "13.11.2026 15:07",
        "13/11/2026, 15:07:00",
        "11/13/2026 3:07 PM",
        "13-Nov-2026 15:07",
        "November 13, 2026 at 3:07\u{202f}pm",
        "Fri, 13 Nov 2026 14:07:00 GMT",
        "Fri Nov 13 2026 09:07:00 GMT-0500 (Eastern Standard Time)",
        "1794578820",
        "1794578820.0",
        "1794578820000",
        "1794578820000000",
    ] {
        assert_eq!(
            picture(row(time), Mapping::default()),
            "2026-11-13T14:07:00Z / seq 0 1440x900 depth 0..900",
            "{time}"
        );
    }
    for (order, day) in [(DateOrder::DayFirst, "2026-02-01"), (DateOrder::MonthFirst, "2026-01-02")] {
        assert!(
            picture(row("01/02/26 12:00"), Mapping { date_order: Some(order), ..Mapping::default() }).starts_with(day)
        );
    }
    for (time, cause) in [
        ("01/02/2026 12:00", "--date-order"),
        ("13/02/26 12:00", "two digits"),
        ("31.02.2026", "no such date"),
        ("46339.5", "day number"),
        ("1.79458E+12", "rounded"),
        ("1970-01-01", "1990 to 2099"),
        ("2030-01-01", "future"),
        ("yesterday", "not a time"),
    ] {
        check_refused(row(time), &format!("line 2: time \"{time}\""));
        check_refused(row(time), cause);
    }
    check_refused(row("13/02/2026") + "\n02/13/2026,/,view,,,1440,900,,", "an earlier date is day-first");
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (good, bad, cause) in [
        ("702.25", "n/a", "line 3: x \"n/a\": it is not a number"),
        ("702.25", "NaN", "line 3: x \"NaN\""),
        ("702.25", "", "line 3: it has no x"),
        ("702.25", "702,25", "line 3: it has 10 cells"),
        ("1260", "\"1,260\"", "line 3: y \"1,260\": it could be 1260 or 1.26"),
        ("2100,1440", "2100,1.440", "line 4: viewport_width \"1.440\": it could be"),
        ("2100,1440", "2100,0", "line 4: the viewport's width"),
        ("scroll", "hover", "line 4: the type \"hover\""),
        ("shop.example/pricing,scroll", "other.example/,scroll", "line 4: other.example is not among the site's hosts"),
        ("#buy", "\"#buy", "line 3: a quote is never closed"),
        ("url", "address", "there is no column \"url\""),
        ("element", "X", "two columns are named x"),
    ] {
        check_refused(CLEAN.replace(good, bad), cause);
        check_refused(CLEAN.replace(good, bad).replace('\n', "\r\n"), cause);
    }
    check_refused(format!("Title\n\n{}\n\n\"a\nb\",", CLEAN.trim()), "line 8: it has 2 cells");
    check_refused(format!("{CLEAN}\"{}", "a,b\n".repeat(2 << 20)), "past 4 MiB");
    check_refused(
        CLEAN.replace("#buy", "#\0").bytes().map(|byte| if byte == 0 { 0xe9 } else { byte }).collect::<Vec<_>>(),
        "line 3: element is not UTF-8",
    );
    check_refused(" \n", "empty");
    check_refused("// Clicks\n{\"time\": 1, \"url\": 2}", "starts with other text");
    check_refused("[{\"time\": 1794578820}]", "record 1: it has no viewport_width");
    check_refused("{\"time\": ", "not valid");
}

#[test]
fn bad_rows_can_be_passed_over_but_not_all() {
    let lenient = || Mapping { skip_bad_rows: true, ..Mapping::default() };
    let (beacons, counts) = beacons_of(format!("{CLEAN}Total,,,702,,,,,\n").as_bytes(), lenient()).unwrap();
    assert_eq!((beacons.len(), counts.rows, counts.bad), (1, 4, 1));
    assert!(counts.to_string().contains("line 5: time \"Total\""), "{counts}");
    assert!(picture(CLEAN.replace("shop", "other"), lenient()).contains("every row is bad"));
}

#[test]
fn nested_json_is_mapped_by_options() {
    let records = [
        r#"{"at": 1794578841000, "Type": "load", "pos": null}"#,
        r#"{"at": 1794578842000, "Type": "tap", "pos": {"xy": [702.125, "1260"]}, "target.id": "\u0023buy"}"#,
        r#"{"at": 1794578842500, "Type": "blur"}"#,
        r#"{"at": "1794578843000", "Type": "scroll", "pos": {"xy": [0, 1200]}}"#,
    ];
    let pairs = |pairs: &[(Field, &str)]| pairs.iter().map(|&(field, text)| (field, text.to_owned())).collect();
    let mut mapping = Mapping {
        columns: pairs(&[
            (Field::Time, "at"),
            (Field::X, "pos.xy.0"),
            (Field::Y, "pos.xy.1"),
            (Field::Element, "target.id"),
        ]),
        defaults: pairs(&[
            (Field::Url, "/pricing"),
            (Field::View, "1"),
            (Field::ViewportWidth, "1440"),
            (Field::ViewportHeight, "900"),
        ]),
        types: [("load", Kind::View), ("tap", Kind::Click), ("scroll", Kind::ScrollTop), ("*", Kind::Skip)]
            .map(|(name, kind)| (name.to_owned(), kind))
            .into(),
        ..Mapping::default()
    };
    for file in [records.join("\r\n\n"), format!("\u{feff} [\n{}\n]\n", records.join(",\n"))] {
        assert_eq!(picture(file, mapping.clone()), CLEAN_BEACON);
    }
    mapping.columns.push((Field::Variant, "tpyo".to_owned()));
    assert!(picture(records.join("\n"), mapping).contains("no record has a field \"tpyo\""));
}

#[test]
fn a_posthog_dump() {
    let dump = "session_id,distinct_id,x,y,scale_factor,viewport_width,viewport_height,pointer_target_fixed,current_url,timestamp,type
s1,jane,44,79,16,90,56,false,https://shop.example/a?token=1,2026-11-13 14:07:21.000000,deadclick
s1,jane,44,79,16,90,56,false,https://shop.example/a?token=1,2026-11-13 14:07:21.000000,click
s1,jane,2,1,16,90,56,true,https://shop.example/a,2026-11-13 14:07:26.000000,click
s1,jane,2,1,16,90,56,true,https://shop.example/a,2026-11-13 14:07:26.000000,rageclick
s1,jane,5,5,16,90,56,false,https://shop.example/a,2026-11-13 14:07:26.000000,mousemove
s1,jane,0,100,16,90,56,false,https://shop.example/a,2026-11-13 14:07:30.000000,scrolldepth";
    assert_eq!(
        picture(dump, Mapping { preset: Some(Preset::PostHog), ..Mapping::default() }),
        "2026-11-13T14:07:21Z /a seq 0 1440x896 depth 0..2496 | 0ms 704,1264 first dead | 5000ms 32,16 fixed | rest 80,80"
    );
}

#[test]
fn an_umami_dump() {
    let dump = "visit_id,url_path,event_type,x,y,page_x,page_y,viewport_w,viewport_h,page_h,scroll_pct,created_at
v1,/a,1,702,60,702,1260,1440,900,4200,\\N,2026-11-13 14:07:21
v1,/a,2,\\N,\\N,\\N,\\N,1440,900,4200,50,2026-11-13 14:07:22
v1,/b,2,\\N,\\N,\\N,\\N,1440,900,600,100,2026-11-13 14:07:29+00";
    assert_eq!(
        picture(dump, Mapping { preset: Some(Preset::Umami), ..Mapping::default() }),
        "2026-11-13T14:07:21Z /a seq 0 1440x900 depth 0..2100 | 0ms 702,1260 first\n2026-11-13T14:07:29Z /b seq 0 1440x900 depth 0..600"
    );
}

#[test]
fn rows_without_a_view_id_count_no_view_twice() {
    let without_ids = CLEAN.replace(",a,", ",,");
    let click = "2026-11-13T14:07:22Z /pricing seq 1 1440x900 depth 900..900 | 0ms 702,1260 #buy first";
    assert_eq!(
        picture(&without_ids, Mapping::default()),
        format!(
            "2026-11-13T14:07:21Z /pricing seq 0 1440x900 depth 0..900\n{click}\n2026-11-13T14:07:23Z /pricing seq 1 1440x900 depth 900..2100"
        )
    );
    let without_view_rows =
        without_ids.lines().filter(|line| !line.contains("pricing,view")).collect::<Vec<_>>().join("\n");
    assert_eq!(
        picture(without_view_rows, Mapping::default()),
        format!("{click}\n2026-11-13T14:07:23Z /pricing seq 0 1440x900 depth 0..2100")
    );
}

#[test]
fn shuffled_rows_make_the_same_views() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut rows = Vec::new();
    for view in 0..100 {
        for click in 0..if view == 0 { 700 } else { random.usize(1..9) } {
            let (time, width) = (1_794_578_820_000 + click * 400, 1400 + click / 300);
            rows.push(format!("{time},/{},click,{},9,{width},900,v{view},#e{}", view % 7, random.u32(..99), click % 3));
        }
    }
    let in_order = beacons_of(format!("{HEADER}\n{}", rows.join("\n")).as_bytes(), Mapping::default()).unwrap().0;
    random.shuffle(&mut rows);
    assert_eq!(
        beacons_of(format!("{HEADER}\n{}", rows.join("\n")).as_bytes(), Mapping::default()).unwrap().0,
        in_order
    );
    let clicks = || in_order.iter().flat_map(|beacon| &beacon.clicks);
    assert_eq!((in_order.iter().filter(|beacon| beacon.seq == 0).count(), clicks().count()), (100, rows.len()));
    assert!(clicks().all(|click| click.first == (click.t < 1200)));
    assert!(in_order.iter().all(|beacon| beacon.clicks.len() <= 200));
    assert!(
        in_order
            .iter()
            .all(|beacon| beacon.clicks.iter().all(|click| beacon.viewport.width == 1400 + click.t / 120_000))
    );
}

#[test]
fn an_exported_beacon_comes_back_whole() {
    let line = r##"{"time":"2026-11-13T14:07:21.5Z","site":"shop.example","url":"https://shop.example/a","name":"Pay","view":"v","seq":3,"viewport":[390,800],"page":[390,5000],"depth":2000,"prev":900,"variant":"B","source":"paid","clicks":[{"t":5,"x":-1,"y":2,"el":"#a","at":[0.421,1.0],"fixed":1,"first":0,"again":4,"by":1,"react":-1,"text":1,"error":9,"late":1}],"rests":[{"x":3,"y":4}],"attention":[[0,800,1500]]}"##;
    let mut exported = Vec::new();
    crate::export::write_beacon(&beacons_of(line.as_bytes(), Mapping::default()).unwrap().0[0], &mut exported).unwrap();
    assert_eq!(String::from_utf8(exported).unwrap(), format!("{line}\n"));
}

#[test]
fn a_mangled_file_is_read_or_refused() {
    let json = r#"[{"time": "13 Nov 2026 3:07 pm", "url": "/a", "x": "1 000,5", "y": 2, "viewport_width": 390, "viewport_height": 800}]"#;
    let insertions: [&[u8]; 14] =
        [b"\"", b",", b";", b"\n", b"\r", b"-", b".", b"e999", b"99999", b"\xff", b"\0", b"[", "é".as_bytes(), b""];
    let mut random = fastrand::Rng::with_seed(5);
    let mut read = 0;
    for round in 0..600 {
        let mut file = [CLEAN, json][round % 2].as_bytes().to_vec();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..file.len());
            file.splice(
                start..file.len().min(start + random.usize(..3)),
                random.choice(insertions).unwrap().iter().copied(),
            );
        }
        match beacons_of(&file, Mapping::default()) {
            Ok(_) => read += 1,
            Err(error) => assert!(error.to_string().starts_with("nothing was imported"), "{error:#}"),
        }
    }
    assert!((10..590).contains(&read), "{read}");
}
