//! Figures with their spread, and the Markdown tables that show them. Tables go to stdout, and progress to stderr.

use std::fmt;

/// Repeated measurements of one thing. It is never empty.
#[derive(Clone, Debug)]
pub struct Samples(Vec<f64>);

impl FromIterator<f64> for Samples {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Samples {
        let mut values: Vec<f64> = values.into_iter().collect();
        assert!(!values.is_empty(), "nothing was measured");
        values.sort_by(f64::total_cmp);
        Samples(values)
    }
}

impl Samples {
    pub fn of<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Samples {
        runs.iter().map(figure).collect()
    }

    pub fn quantile(&self, share: f64) -> f64 {
        let place = share * (self.0.len() - 1) as f64;
        let (below, above) = (self.0[place.floor() as usize], self.0[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    pub fn max(&self) -> f64 {
        self.quantile(1.0)
    }

    /// The median, between the extremes of a few runs or the quartiles of many.
    pub fn figure(&self) -> Figure {
        let margin = if self.0.len() < 10 { 0.0 } else { 0.25 };
        Figure { middle: self.median(), low: self.quantile(margin), high: self.quantile(1.0 - margin) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub middle: f64,
    low: f64,
    high: f64,
}

impl Figure {
    /// The spread is from the least favourable pairing to the most.
    pub fn over(self, other: Figure) -> Figure {
        Figure { middle: self.middle / other.middle, low: self.low / other.high, high: self.high / other.low }
    }
}

impl From<f64> for Figure {
    fn from(value: f64) -> Figure {
        Figure { middle: value, low: value, high: value }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [middle, low, high] = [self.middle, self.low, self.high].map(number);
        if low == high { write!(f, "{middle}") } else { write!(f, "{middle} ({low} to {high})") }
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl Target {
    /// The target, and whether the value meets it.
    pub fn verdict(self, value: f64) -> String {
        let (words, limit, is_met) = match self {
            Target::AtLeast(limit) => ("at least", limit, value >= limit),
            Target::AtMost(limit) => ("at most", limit, value <= limit),
        };
        format!("{words} {limit}: {}", if is_met { "met" } else { "**missed**" })
    }
}

/// A table that prints each row as it is measured, so that a later failure loses nothing.
pub struct Table {
    columns: usize,
}

impl Table {
    pub fn start(title: &str, columns: &[&str]) -> Table {
        println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
        Table { columns: columns.len() }
    }

    /// Missing cells at the end stay empty.
    pub fn row(&self, cells: &[&dyn fmt::Display]) {
        let mut cells: Vec<String> = cells.iter().map(ToString::to_string).collect();
        cells.resize(self.columns, String::new());
        println!("| {} |", cells.join(" | "));
    }
}

/// A table of heatlog's figures beside their targets.
pub struct Scores(Table);

impl Scores {
    pub fn start(title: &str) -> Scores {
        Scores(Table::start(title, &["measure", "figure", "target"]))
    }

    pub fn note(&self, measure: &str, figure: impl Into<Figure>) {
        self.0.row(&[&measure, &figure.into()]);
    }

    pub fn judge(&self, measure: &str, figure: impl Into<Figure>, target: Target) {
        let figure = figure.into();
        self.0.row(&[&measure, &figure, &target.verdict(figure.middle)]);
    }
}

impl From<Samples> for Figure {
    fn from(samples: Samples) -> Figure {
        samples.figure()
    }
}

/// Three significant digits, or a whole number with its thousands marked.
pub fn number(value: f64) -> String {
    if value < 99.95 && value.fract() == 0.0 || !value.is_finite() {
        return value.to_string();
    }
    if value < 99.95 {
        let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize;
        return format!("{value:.decimals$}");
    }
    let digits = format!("{value:.0}");
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_spreads_from_the_worst_pairing_to_the_best() {
        let (slow, quick) = (Samples::from_iter([30.0, 20.0, 40.0]), Samples::from_iter([4.0, 10.0, 5.0]));
        assert_eq!(slow.figure().over(quick.figure()).to_string(), "6 (2 to 10)");
    }

    #[test]
    fn numbers_are_short() {
        assert_eq!([0.0, 0.51234, 12.345, 999.6, 1234567.8].map(number), ["0", "0.512", "12.3", "1,000", "1,234,568"]);
    }
}
