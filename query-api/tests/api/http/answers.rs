//! What the answers mean, beyond their counts.

use heatlog_model::{Beacon, Click, Pattern, Reaction, Rules, Size, Timestamp};
use heatlog_store::{Catalog, CatalogError, Refusal, Refusals};
use serde_json::{Value, json};

use super::rig::{Rig, SITE, click, column, now, of_site, view};

fn on_a_phone(beacon: Beacon<'static>) -> Beacon<'static> {
    Beacon { viewport: Size { width: 390, height: 800 }, ..beacon }
}

#[tokio::test]
async fn without_a_width_a_summary_takes_all_bands_and_a_map_the_busiest() {
    let rig = Rig::new().await;
    let visit = || view("/", vec![click("a", 100, 100)]);
    rig.fold(&[visit(), on_a_phone(visit()), on_a_phone(visit())]).await;
    let summary = rig.admin.ask("summary?url=/").await.ok();
    assert_eq!((&summary["clicks"], &summary["meta"]["band"]), (&json!(3), &Value::Null));
    let map = rig.admin.ask("clicks?url=/").await.ok();
    assert_eq!(
        json!([map["cells"], map["meta"]["band"], map["meta"]["band_chosen"]]),
        json!([[[100, 100, 2]], "phone", true])
    );
    assert_eq!(rig.admin.ask("clicks?url=/unseen").await.ok()["meta"]["band"], "desktop");
}

#[tokio::test]
async fn the_list_the_map_and_the_table_name_their_differences() {
    let rig = Rig::new().await;
    let mut clicks: Vec<_> = (0..50).map(|again| Click { again, first: again == 0, ..click("#more", 9, 9) }).collect();
    clicks.push(click("", 500, 500));
    rig.fold(&[view("/", clicks)]).await;
    let (list, map) = (rig.admin.ask("pages").await.ok(), rig.admin.ask("clicks?url=/").await.ok());
    let table = rig.admin.ask("elements?url=/").await.ok();
    assert_eq!(json!([list["pages"][0]["clicks"], map["total"], map["repeated"]]), json!([51, 11, 40]));
    assert_eq!(
        json!([table["clicks"], table["elements"][0]["clicks"], table["loose"], table["repeated"]]),
        json!([51, 10, 1, 40])
    );
}

#[tokio::test]
async fn reach_never_rises_or_passes_the_views_when_beacons_are_lost() {
    let rig = Rig::new().await;
    let step = |from, to| Beacon { seq: 2, previous_depth: Some(from), depth: to, ..view("/", Vec::new()) };
    rig.fold(&[view("/", Vec::new()), step(1600, 2400)]).await;
    assert_eq!(rig.admin.ask("scroll?url=/").await.ok()["reach"], json!([[0, 1], [2400, 0]]));
    rig.fold(&[step(400, 3200), step(400, 3200)]).await;
    let scroll = rig.admin.ask("scroll?url=/").await.ok();
    assert_eq!(json!([scroll["reach"], scroll["depth_share"]]), json!([[[0, 1], [3200, 0]], 0.8]));
}

#[tokio::test]
async fn pages_are_searched_and_paged_and_a_group_is_one_page() {
    let groups = ["/product/sale/*", "/product/*"].map(|group| Pattern(group.into())).into();
    let rig = Rig::with_rules(Rules { groups, ..Rules::default() }).await;
    let paths = ["/product/1", "/product/22", "/product/sale/3", "/Caf%C3%A9"];
    rig.fold(&paths.map(|path| view(path, Vec::new()))).await;
    let list = async |query: &str| rig.admin.ask(&format!("pages?{query}")).await.ok()["pages"].clone();
    assert_eq!(column(&list("").await, "views"), json!([2, 1, 1]));
    assert_eq!(column(&list("limit=1").await, "url"), json!(["https://shop.example/product/1"]));
    assert_eq!(column(&list("search=caf%C3%89").await, "page"), json!(["/Caf%C3%A9"]));
    assert_eq!(column(&list("sort=page&order=desc&offset=1&limit=1").await, "page"), json!(["/product/*"]));
    for (url, views) in [("/product/*", 2), ("/product/999", 2), ("/prod*", 3)] {
        assert_eq!(rig.admin.ask(&format!("summary?url={url}")).await.ok()["views"], views, "{url}");
    }
}

#[tokio::test]
async fn a_comparison_finds_a_planted_effect_and_no_other() {
    let rig = Rig::new().await;
    let mut random = fastrand::Rng::with_seed(7);
    for (variant, buys) in [("A", 0.10), ("A2", 0.10), ("B", 0.16)] {
        let shares =
            (0..20).map(|link| (format!("#link{link}"), 0.08)).chain([("#buy".into(), buys), ("#rare".into(), 0.001)]);
        let visit = |_| {
            let clicks = shares.clone().filter(|(_, share)| random.f64() < *share).map(|(key, _)| click(&key, 9, 9));
            Beacon { variant: variant.into(), ..view("/", clicks.collect()) }
        };
        rig.fold(&(0..2000).map(visit).collect::<Vec<_>>()).await;
    }
    let findings = async |sides: &str| {
        let comparison = rig.admin.ask(&format!("compare?url=/&{sides}")).await.ok();
        assert_eq!(json!([comparison["second"]["views"], comparison["overlap"]]), json!([2000, false]));
        let rows = comparison["elements"].as_array().unwrap().iter().filter(|row| row["verdict"] != "unclear");
        rows.map(|row| json!([row["key"], row["verdict"]])).collect::<Value>()
    };
    assert_eq!(findings("variant=A&variant2=B").await, json!([["#buy", "higher"], ["#rare", "small_sample"]]));
    assert_eq!(findings("variant=B&variant2=A").await[0], json!(["#buy", "lower"]));
    assert_eq!(findings("variant=A&variant2=A2").await, json!([["#rare", "small_sample"]]));
    let earlier = rig.admin.ask("compare?url=/&to2=2020-01-30").await.ok();
    assert_eq!(
        json!([earlier["second"]["from"], earlier["elements"][0]["verdict"]]),
        json!(["2020-01-01", "small_sample"])
    );
}

#[tokio::test]
async fn struggles_are_ranked_across_pages_and_bands() {
    let rig = Rig::new().await;
    let dead = |key| Click { reaction: Reaction::Never, ..click(key, 9, 9) };
    let mut views: Vec<_> = (0..600).map(|number| view(&format!("/calm/{}", number % 15), Vec::new())).collect();
    views.extend((0..12).map(|_| Beacon { depth: 4000, ..view("/long", vec![click("#offer", 9, 3500)]) }));
    views.extend((0..60).map(|_| view("/long", Vec::new())));
    views.extend((0..20).map(|_| on_a_phone(view("/gallery", vec![dead("img")]))));
    views.push(view("/form", vec![dead("#send"), dead("#send"), dead("#send")]));
    views.push(view("/old", vec![Click { error_after: Some(5), ..click("", 9, 9) }]));
    rig.fold(&views).await;
    let rows = async |query: &str| {
        let list = rig.admin.ask(&format!("struggles?{query}")).await.ok();
        let facts = |row: &Value| ["page", "band", "element", "kind", "count", "views"].map(|field| row[field].clone());
        list["struggles"].as_array().unwrap().iter().map(|row| Value::from(facts(row))).collect::<Vec<_>>()
    };
    let expected = [
        json!(["/gallery", "phone", "img", "dead", 20, 20]),
        json!(["/long", "desktop", "#offer", "buried", 12, 72]),
        json!(["/form", "desktop", "#send", "rage", 3, 1]),
        json!(["/form", "desktop", "#send", "dead", 3, 1]),
        json!(["/old", "desktop", null, "error", 1, 1]),
    ];
    assert_eq!(rows("").await, expected);
    assert_eq!(rows("limit=1").await, expected[..1]);
    assert_eq!(rows("band=desktop").await, expected[1..]);
}

#[tokio::test]
async fn every_table_is_also_csv_in_which_text_stays_text() {
    let rig = Rig::new().await;
    let hostile = Click { reaction: Reaction::Never, ..click("=cmd|'/c calc'!A1,\"x\"", 9, 9) };
    let attention = vec![heatlog_model::Attention { top: 0, bottom: 32, millis: 5 }];
    rig.fold(&[Beacon { variant: "@A".into(), attention, ..view("/", vec![hostile]) }]).await;
    for (route, first_row) in [
        ("summary?by=variant", "'@A,1,1,0,0,1,0,0,0"),
        ("summary?by=band", "phone,0,0,0,0,0,0,0,0"),
        ("summary?by=source", "unknown,1,1,0,0,1,0,0,0"),
        ("summary?from=2020-01-01&to=2020-01-02", "2020-01-01,0,0,0,0,0,0,0,0"),
        ("pages?", "/,https://shop.example/,1,1,0,0,1,0,800,0.2"),
        ("clicks?", "12,12,1,false"),
        ("elements?", r#""'=cmd|'/c calc'!A1,""x""",1,1,1,1.0,0,1,0,12,false"#),
        ("scroll?", "0,1,1.0"),
        ("attention?", "0,5"),
        ("compare?", r#""'=cmd|'/c calc'!A1,""x""",1,1,1.0,1.0,0.0,"#),
        ("struggles?", r#"/,https://shop.example/,desktop,"'=cmd|'/c calc'!A1,""x""",dead,1,1,1"#),
    ] {
        let answer = rig.admin.ask(&format!("{route}&url=/&format=csv")).await;
        assert_eq!(
            [answer.header("content-type"), answer.header("heatlog-partial")],
            ["text/csv; charset=utf-8", "false"]
        );
        let text = answer.text();
        let row = text.lines().nth(1).unwrap();
        assert!(row.starts_with(first_row), "{route}: {text}");
    }
}

#[tokio::test]
async fn an_image_holds_a_tall_page_whole_with_its_heat_in_place() {
    let rig = Rig::new().await;
    let tall = Beacon { page: Size { width: 390, height: 20_000 }, ..view("/", vec![click("a", 100, 19_980)]) };
    rig.fold(&[on_a_phone(tall), on_a_phone(view("/short", Vec::new()))]).await;
    let picture = async |query: &str| {
        let answer = rig.admin.ask(&format!("heatmap.png?{query}")).await;
        assert_eq!([answer.header("content-type"), answer.header("heatlog-band")], ["image/png", "phone"]);
        image::load_from_memory(&answer.body).unwrap().into_rgba8()
    };
    let clicks = picture("url=/").await;
    let lightness = |x, y| clicks.get_pixel(x, y).0[..3].iter().map(|&value| u32::from(value)).sum::<u32>();
    assert_eq!(clicks.dimensions(), (390, 20_000));
    assert!(lightness(100, 19_980) > lightness(116, 19_980) && clicks.get_pixel(100, 19_980)[3] > 200);
    assert_eq!([clicks.get_pixel(200, 19_980)[3], clicks.get_pixel(100, 19_900)[3]], [0, 0]);
    let scroll = picture("url=/short&kind=scroll").await;
    assert_eq!((scroll.height(), scroll.get_pixel(9, 790)[3] > 200, scroll.get_pixel(9, 810)[3]), (4000, true, 0));
}

#[tokio::test]
async fn answers_keep_the_old_rules_and_say_so_until_the_rebuild_is_served() {
    let rig = Rig::new().await;
    // 2028-02-29T23:30Z, which is the next day in Tokyo.
    rig.fold(&[Beacon { started: Timestamp(1_835_479_800_000), ..view("/", Vec::new()) }]).await;
    let mut rules = rig.admin.ask("rules").await.ok();
    rules["hosts"] = json!(["staging.example"]);
    assert_eq!(rig.admin.send("PUT", &of_site("rules"), rules.clone()).await.ok(), rules);
    assert_eq!(rig.admin.ask("status").await.ok()["rebuild"], Value::Null);

    rules["timezone"] = json!("Asia/Tokyo");
    rig.admin.send("PUT", &of_site("rules"), rules).await.ok();
    assert_eq!(rig.admin.ask("status").await.ok()["rebuild"], json!({"generation": 2, "done": 0, "total": 1}));
    let facts = async |site: &str| {
        let summary = rig.admin.get(&format!("sites/{site}/summary?from=2028-02-29&to=2028-02-29")).await.ok();
        json!([summary["views"], summary["meta"]["timezone"], summary["meta"]["stale"], summary["meta"]["generation"]])
    };
    assert_eq!(facts(SITE).await, json!([1, "UTC", true, 1]));
    assert_eq!(facts("other.example").await, json!([0, "UTC", false, 1]));

    let switch = |catalog: &mut Catalog| {
        catalog.switch_to(catalog.building().unwrap().id);
        Ok::<_, CatalogError>(())
    };
    rig.store.update(Catalog::KEY, switch).await.unwrap();
    assert_eq!(facts(SITE).await, json!([0, "Asia/Tokyo", false, 2]));
}

#[tokio::test]
async fn status_tells_why_a_map_is_empty_or_behind() {
    let rig = Rig::new().await;
    let before = rig.admin.ask("status").await.ok();
    assert_eq!(json!([before["last_beacon_at"], before["partial"], before["refusals"]]), json!([null, false, []]));
    let mut refusals = Refusals::default();
    refusals.add(Refusal { reason: "wrong_host".into(), host: "staging.example".into(), count: 3, last: now() });
    let key = Refusals::key(&heatlog_model::SiteKey::new(SITE));
    rig.store.swap(&key, Default::default(), &refusals).await.unwrap();
    rig.fold(&[Beacon { received: Timestamp(now().0 - 60_000), ..view("/", Vec::new()) }]).await;
    let after = rig.admin.ask("status").await.ok();
    assert_ne!(after["change"], before["change"]);
    assert_eq!(json!([after["views_in_five_minutes"], after["refusals"][0]["host"]]), json!([1, "staging.example"]));

    rig.tenure.halt("kafka-1.internal lost the topic".into());
    let summary = rig.admin.ask("summary").await.ok();
    assert_eq!(json!([summary["views"], summary["meta"]["partial"]]), json!([1, true]));
    assert!(summary["meta"]["age_seconds"].as_u64().unwrap() >= 60);
    assert_eq!(rig.admin.ask("status").await.ok()["problems"][0]["cause"], "kafka-1.internal lost the topic");
    let viewer = rig.account("vera", &[SITE]).await;
    assert_eq!(viewer.ask("status").await.ok()["problems"][0]["cause"], "halted");
}
