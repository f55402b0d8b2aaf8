//! A file to import: it is refused while it is read, or all of it becomes beacons that can be stored and folded.

use heatlog_model::{Intake, Rules, SiteKey};
use heatlog_replay::import::{Importer, Mapping, Preset};
use heatlog_store::Site;

use crate::Decoder;
use crate::sample::{NOW, SITE, carry_through};

pub const DECODER: Decoder = Decoder { seeds: || SEEDS.map(Vec::from).to_vec(), check };

/// The first byte picks the options.
const SEEDS: [&str; 5] = [
    "0time,url,type,x,y,viewport_width,viewport_height,view,element,page_height
2026-11-03T14:07:21Z,https://shop.example/pricing,click,702,1260,1440,900,a,#plans>a,4200
2026-11-03 14:07:22.5,https://shop.example/pricing,scroll,,2000,1440,900,a,,4200
1793714400,/,view,,,390,800,,,\n",
    "3time;url;x;y;viewport_width;viewport_height\n23.10.2026 14:07;\"/a?id=1\";7,5;1.260,5;1440;900\n",
    r#"0[{"time":"2026-11-03T14:07:21+01:00","url":"/a","type":"move","x":1,"y":2,"viewport_width":800,"viewport_height":600}]"#,
    r#"1{"timestamp":"2026-11-03 14:07:21.000","current_url":"https://shop.example/","session_id":"s","type":"deadclick","x":4,"y":9,"scale_factor":16,"viewport_width":90,"viewport_height":56,"pointer_target_fixed":true}"#,
    "2created_at,url_path,event_type,page_x,page_y,viewport_w,viewport_h,page_h,scroll_pct,visit_id
2026-11-03 14:07:21,/a,2,,,1440,900,4200,55,v\n",
];

thread_local! {
    /// Making an importer takes far longer than reading a small file.
    static IMPORTERS: [Importer; 6] = std::array::from_fn(|options| {
        let preset = [None, Some(Preset::PostHog), Some(Preset::Umami)][options % 3];
        let mapping = Mapping { preset, skip_bad_rows: options % 2 == 1, ..Mapping::default() };
        let rules = Rules { timezone: "America/Sao_Paulo".to_owned(), ..Rules::default() };
        Importer::new(&Site { key: SiteKey::new(SITE), intake: Intake::default(), rules }, mapping, NOW).unwrap()
    });
}

fn check(input: &[u8]) {
    if let Some((options, file)) = input.split_first() {
        IMPORTERS.with(|importers| import(&importers[usize::from(*options) % importers.len()], file));
    }
}

fn import(importer: &Importer, file: &[u8]) {
    let Ok(checked) = importer.read("input", file) else { return };
    let pass = |beacon| {
        assert!(!carry_through(&beacon).is_empty(), "the fold drops {beacon:?}");
        Ok(())
    };
    importer.beacons(&checked, pass).unwrap();
}
