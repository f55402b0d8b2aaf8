//! The progress bar of commands that read the whole journal. It shows only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) fn progress_bar(title: &str, records: u64) -> ProgressBar {
    let template = "{prefix} {wide_bar} {human_pos} of {human_len} records, {eta} left {msg}";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar =
        ProgressBar::new(records).with_style(style).with_prefix(title.to_owned()).with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}
