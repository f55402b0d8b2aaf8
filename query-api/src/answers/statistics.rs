//! Tells whether two shares of views differ, among many pairs that are looked at together.
//!
//! A difference's interval joins those of the two shares in Newcombe's way. Theirs are likelihood-ratio intervals,
//! since Wilson's give too many findings when one side is much the smaller. Bonferroni's correction widens them, so
//! that a whole table errs no more often than one test would.

use serde::Serialize;
use utoipa::ToSchema;

pub(super) const CONFIDENCE: f64 = 0.95;
const FEWEST_VIEWS: u64 = 30;
/// Were there no difference, each side should expect at least this many views that click, and as many that do not.
const FEWEST_EXPECTED: f64 = 5.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    hits: u64,
    views: u64,
}

/// How the second side stands to the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Higher,
    Lower,
    Unclear,
    SmallSample,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Difference {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub verdict: Verdict,
}

impl Sample {
    /// A click can arrive although its view's first beacon was lost, so hits are capped.
    pub fn new(hits: u64, views: u64) -> Sample {
        Sample { hits: hits.min(views), views }
    }

    pub fn share(self) -> f64 {
        self.hits as f64 / self.views.max(1) as f64
    }

    fn interval(self, z: f64) -> (f64, f64) {
        (self.lowest_share(z), 1.0 - Sample::new(self.views - self.hits, self.views).lowest_share(z))
    }

    /// The lowest true share whose likelihood ratio stays within `z`, with half a hit taken off for continuity.
    fn lowest_share(self, z: f64) -> f64 {
        if self.hits == 0 {
            return 0.0;
        }
        let (hits, views) = (self.hits as f64 - 0.5, self.views as f64);
        let log_likelihood = |share: f64| hits * share.ln() + (views - hits) * (-share).ln_1p();
        let least_likely = log_likelihood(hits / views) - z * z / 2.0;
        let (mut low, mut high) = (0.0, hits / views);
        for _ in 0..24 {
            let middle = (low + high) / 2.0;
            *if log_likelihood(middle) < least_likely { &mut low } else { &mut high } = middle;
        }
        low
    }
}

/// The second share minus the first, for each pair.
pub(super) fn differences(pairs: &[[Sample; 2]]) -> Vec<Difference> {
    let tests = pairs.iter().filter(|pair| !is_small(pair)).count().max(1);
    let z = upper_quantile((1.0 - CONFIDENCE) / 2.0 / tests as f64);
    pairs.iter().map(|pair| difference(pair, z)).collect()
}

fn is_small([first, second]: &[Sample; 2]) -> bool {
    let pooled = Sample::new(first.hits + second.hits, first.views + second.views).share();
    let fewest = first.views.min(second.views);
    fewest < FEWEST_VIEWS || pooled.min(1.0 - pooled) * (fewest as f64) < FEWEST_EXPECTED
}

fn difference(pair @ [first, second]: &[Sample; 2], z: f64) -> Difference {
    let ((first_low, first_high), (second_low, second_high)) = (first.interval(z), second.interval(z));
    let estimate = second.share() - first.share();
    let low = estimate - (second.share() - second_low).hypot(first_high - first.share());
    let high = estimate + (second_high - second.share()).hypot(first.share() - first_low);
    let verdict = if is_small(pair) {
        Verdict::SmallSample
    } else if low > 0.0 {
        Verdict::Higher
    } else if high < 0.0 {
        Verdict::Lower
    } else {
        Verdict::Unclear
    };
    Difference { estimate, low, high, verdict }
}

/// The value that a standard normal one exceeds with this probability, up to one half.
/// Abramowitz and Stegun's formula 26.2.23, which is right to 0.00045.
fn upper_quantile(tail: f64) -> f64 {
    let t = (-2.0 * tail.ln()).sqrt();
    t - (2.515517 + 0.802853 * t + 0.010328 * t * t) / (1.0 + 1.432788 * t + 0.189269 * t * t + 0.001308 * t * t * t)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shares_interval_is_close_to_the_exact_one() {
        // From scipy.stats.binomtest(hits, views).proportion_ci(method="exact").
        for (hits, views, low, high) in
            [(56, 70, 0.68726, 0.88612), (12, 100, 0.06357, 0.20024), (40, 9000, 0.00318, 0.00605)]
        {
            let found = Sample::new(hits, views).interval(upper_quantile(0.025));
            assert!((found.0 / low - 1.0).abs() < 0.03 && (found.1 / high - 1.0).abs() < 0.03, "{found:?}");
        }
    }

    #[test]
    fn few_views_or_few_clicks_are_called_small() {
        for pair in [[(0, 10), (10, 10)], [(0, 5000), (8, 5000)], [(0, 0), (500, 1000)]] {
            let pair = pair.map(|(hits, views)| Sample::new(hits, views));
            assert_eq!(differences(&[pair])[0].verdict, Verdict::SmallSample);
        }
    }

    /// The share of tables of 30 elements in which any is called different.
    fn share_with_a_finding(views: [u64; 2], lift_of_first_element: f64) -> f64 {
        const TABLES: usize = 300;
        let mut random = fastrand::Rng::with_seed(views[0]);
        let mut draw =
            |share: f64, views: u64| Sample::new((0..views).filter(|_| random.f64() < share).count() as u64, views);
        let has_a_finding = |_: &usize| {
            let pair = |rank: u32| {
                let (share, lift) = (0.3 / f64::from(rank).sqrt(), if rank == 1 { lift_of_first_element } else { 1.0 });
                [draw(share, views[0]), draw(share * lift, views[1])]
            };
            let table = differences(&(1..=30).map(pair).collect::<Vec<_>>());
            table.iter().any(|found| matches!(found.verdict, Verdict::Higher | Verdict::Lower))
        };
        (0..TABLES).filter(has_a_finding).count() as f64 / TABLES as f64
    }

    #[test]
    fn a_table_seldom_finds_what_is_not_there_and_finds_what_is() {
        for views in [[300, 300], [100, 1000]] {
            let errors = share_with_a_finding(views, 1.0);
            assert!(errors <= 0.05, "{errors} of null tables had a finding with {views:?} views");
        }
        assert!(share_with_a_finding([500, 500], 1.5) > 0.9);
    }
}
