//! The help, the docs and deploy/ agree with the binary: what they name exists, and what exists is described.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use heatlog_testkit::{Installation, beacon, run, unique, wait_for};
use regex::Regex;

const BINARY: &str = env!("CARGO_BIN_EXE_heatlog");
/// Flags of other programs that the docs mention by themselves.
const FOREIGN_FLAGS: [&str; 2] = ["--features", "--locked"];
/// Variables of the tests and the benchmarks.
const FOR_DEVELOPERS: [&str; 3] = ["HEATLOG_TEST_", "HEATLOG_BENCH_", "HEATLOG_BIN"];
/// A cookie, and a crate in a log filter.
const NOT_METRICS: [&str; 2] = ["heatlog_session", "heatlog_processor"];

struct Help {
    text: String,
    /// Each with its variable, if it has one.
    flags: BTreeMap<String, Option<String>>,
    has_subcommands: bool,
}

/// By the command's words, such as `heatlog site add`.
static HELP: LazyLock<BTreeMap<String, Help>> = LazyLock::new(|| {
    let (mut all, mut unread) = (BTreeMap::new(), vec!["heatlog".to_owned()]);
    let flag_line = Regex::new(r"(?m)^(?:  -\w, | {6})--").unwrap();
    while let Some(command) = unread.pop() {
        let text = run(Command::new(BINARY).args(command.split(' ').skip(1)).arg("--help")).unwrap();
        let listed = text.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names: Vec<&str> = listed.filter_map(|line| line.split_whitespace().next()).collect();
        unread.extend(names.iter().filter(|name| **name != "help").map(|name| format!("{command} {name}")));
        let flag = |entry: &str| (format!("--{}", found(r"^[\w-]+", entry)[0]), found(r"\[env: (\w+)", entry).pop());
        let (flags, has_subcommands) = (flag_line.split(&text).skip(1).map(flag).collect(), !names.is_empty());
        all.insert(command, Help { text, flags, has_subcommands });
    }
    assert!(all["heatlog site add"].flags.contains_key("--timezone"), "the help is not understood");
    all
});

/// The README and the files of docs/ and deploy/, by their path in the repository.
static FILES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let (mut all, mut unread) = (BTreeMap::new(), ["docs", "deploy"].map(|name| root.join(name)).to_vec());
    let children =
        |folder: &Path| -> Vec<PathBuf> { fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect() };
    unread.extend(children(root).into_iter().filter(|path| path.extension().is_some_and(|it| it == "md")));
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(children(&path));
        } else {
            let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).replace("\\\n", " ");
            all.insert(path.strip_prefix(root).unwrap().display().to_string(), text);
        }
    }
    all
});

/// The last group of each match.
fn found(pattern: &str, text: &str) -> Vec<String> {
    let last_group = |groups: regex::Captures<'_>| groups[groups.len() - 1].to_owned();
    // Compiling a pattern takes far longer than running it.
    thread_local!(static COMPILED: RefCell<BTreeMap<String, Regex>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).unwrap());
        regex.captures_iter(text).map(last_group).collect()
    })
}

/// The matches in all files that are not known, each with its file.
fn unknown(pattern: &str, is_known: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let named = FILES.iter().flat_map(|(file, text)| found(pattern, text).into_iter().map(move |name| (file, name)));
    let named: Vec<_> = named.collect();
    assert!(!named.is_empty(), "{pattern} finds nothing");
    named.into_iter().filter(|(_, name)| !is_known(name)).map(|(file, name)| format!("{file}: {name}")).collect()
}

fn all_flags() -> impl Iterator<Item = (&'static String, &'static Option<String>)> {
    let flags = HELP.values().flat_map(|help| &help.flags);
    flags.filter(|(flag, _)| !["--help", "--version"].contains(&flag.as_str()))
}

fn all_variables() -> BTreeSet<String> {
    HELP.values().flat_map(|help| found(r"\[env: (\w+)", &help.text)).collect()
}

/// Whether a line such as `heatlog site add NAME --host HOST` has only flags of its command.
fn has_own_flags(line: &str) -> bool {
    let is_meant = |command: &&String| format!("{line} ").starts_with(&format!("{command} "));
    let help = &HELP[HELP.keys().rfind(is_meant).unwrap()];
    found(r" (--[a-z-]+)", line).iter().all(|flag| help.flags.contains_key(flag))
}

fn command_line_pattern() -> String {
    let commands: Vec<&str> = HELP.keys().filter_map(|command| command.split(' ').nth(1)).collect();
    format!(r"heatlog (?:{})\b[^\n`|&;#)]*", commands.join("|"))
}

#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = impl ToString>) {
    let faults: BTreeSet<String> = faults.into_iter().map(|fault| fault.to_string()).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_flag_has_a_variable() {
    let has_one = |variable: &Option<String>| variable.as_ref().is_some_and(|name| name.starts_with("HEATLOG_"));
    assert_none(all_flags().filter(|(_, variable)| !has_one(variable)).map(|(flag, _)| flag));
}

#[test]
fn each_command_has_a_sound_example_in_its_own_help_or_its_groups() {
    let pattern = command_line_pattern();
    let examples = |help: &Help| found(&pattern, help.text.split_once("\nExample").unwrap_or_default().1);
    let lacks_example = |(command, help): &(&String, &Help)| {
        let group = command.rsplit_once(' ').map(|(group, _)| group).filter(|group| *group != "heatlog");
        let mut examples = group.map(|group| &HELP[group]).into_iter().chain([*help]).flat_map(examples);
        !help.has_subcommands && !examples.any(|example| example.starts_with(*command))
    };
    assert_none(HELP.iter().filter(lacks_example).map(|(command, _)| command));
    assert_none(HELP.values().flat_map(examples).filter(|example| !has_own_flags(example)));
}

#[test]
fn the_flags_and_variables_that_are_named_exist() {
    assert!(!has_own_flags("heatlog status --timezone UTC"));
    assert_none(unknown(&command_line_pattern(), has_own_flags));
    assert_none(unknown(r"(?:args|command): \[(serve[^\]]*)", |list| {
        has_own_flags(&format!("heatlog {}", list.replace(", ", " ")))
    }));
    let is_flag = |name: &str| FOREIGN_FLAGS.contains(&name) || HELP.values().any(|help| help.flags.contains_key(name));
    // These two pages also describe the flags of `cargo xtask`.
    let is_about_xtask =
        |fault: &String| fault.starts_with("docs/performance.md") || fault.starts_with("CONTRIBUTING.md");
    assert_none(unknown(r"`(--[a-z][a-z-]*)", is_flag).into_iter().filter(|fault| !is_about_xtask(fault)));
    let variables = all_variables();
    assert_none(unknown(r"HEATLOG_[A-Z][A-Z_]*", |name| {
        FOR_DEVELOPERS.iter().any(|prefix| name.starts_with(prefix)) || variables.contains(name)
    }));
}

#[test]
fn the_configuration_page_has_every_flag_and_variable() {
    let page = &FILES["docs/configuration.md"];
    let flags = found(r"`(--[a-z-]+)", page);
    assert_none(all_flags().map(|(flag, _)| flag).filter(|flag| !flags.contains(flag)));
    let implied = flags.iter().map(|flag| format!("HEATLOG_{}", flag[2..].replace('-', "_").to_uppercase()));
    let variables: Vec<String> = implied.chain(found(r"HEATLOG_\w+", page)).collect();
    assert_none(all_variables().into_iter().filter(|variable| !variables.contains(variable)));
}

#[test]
fn the_metrics_that_are_named_exist_and_the_operations_page_has_them_all() {
    let installation = Installation::embedded(BINARY);
    installation.run(&["site", "add", "shop.example"]);
    let archive = installation.scratch().join("archive");
    let often = ["--flush-interval", "0.1s", "--archive-interval", "0.1s", "--archive", archive.to_str().unwrap()];
    let server = installation.serve(&often);
    wait_for("an archive", || (server.metric("heatlog_archive_last_success") > 0.0).then_some(()));
    // With a file in its place the archive fails, and the counter of failures appears.
    wait_for("its place", || {
        fs::rename(&archive, installation.scratch().join(unique("moved"))).ok();
        fs::write(&archive, "").ok()
    });
    server.accept(&beacon("shop.example", "/", "a", 1));
    server.wait_for_totals("shop.example", 1, 1);
    let exposed = wait_for("the metrics that are set now and then", || {
        let exposed = server.get("/metrics").text().unwrap();
        let latecomers = ["flush_seconds", "chore_failures", "delta_bytes", "in_flight_bytes", "busiest_site"];
        latecomers.iter().all(|name| exposed.contains(name)).then_some(exposed)
    });

    let (families, series) = (found(r"# TYPE (\w+)", &exposed), found(r"(?m)^\w+", &exposed));
    let is_metric = |name: &str| families.iter().chain(&series).any(|known| known == name);
    assert_none(unknown(r"\bheatlog_[a-z][a-z_]*", |name| is_metric(name) || NOT_METRICS.contains(&name)));
    assert_none(families.iter().filter(|name| !FILES["docs/operations.md"].contains(&format!("`{name}`"))));
    for selector in found(r#"heatlog_\w+\{\w+=~?"[\w|]+"\}"#, &FILES["deploy/prometheus/alerts.yaml"]) {
        let start = selector[..selector.find('"').unwrap()].trim_end_matches('~');
        let wanted = found(r#"["|](\w+)"#, &selector).into_iter().map(|value| format!("{start}\"{value}\""));
        assert_none(wanted.filter(|series| !exposed.contains(series)));
    }
}

#[test]
fn links_between_the_pages_lead_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let anchor = |heading: &String| {
        heading.to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let mut broken = Vec::new();
    for (page, text) in FILES.iter().filter(|(name, _)| name.ends_with(".md")) {
        for link in found(r"\]\(([^):\s]+)\)", text) {
            let (path, section) = link.split_once('#').unwrap_or((&link, ""));
            let target = if path.is_empty() { root.join(page) } else { root.join(page).with_file_name(path) };
            let has_section = |text: String| found(r"(?m)^#+ (.*)", &text).iter().any(|it| anchor(it) == section);
            if !target.exists() || !section.is_empty() && !fs::read_to_string(target).is_ok_and(has_section) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert_none(broken);
}
