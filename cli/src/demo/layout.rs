//! Where the shop's elements are in each band, as Chromium measured them. `npm run demo-layout` in `web/` writes it.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Layout {
    pub file: String,
    pub viewport: [u32; 2],
    pub height: u32,
    pub targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Target {
    pub key: String,
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    /// The stretch of the width that the element's text or picture covers.
    pub content_from: f64,
    pub content_to: f64,
}

impl Layout {
    pub fn all() -> Vec<Layout> {
        let lines = include_str!("layout.jsonl").lines();
        lines.map(|line| serde_json::from_str(line).expect("the layout is generated")).collect()
    }
}
