//! The generated site: its pages with their popularity, and the 60 elements of each with their boxes.

use fastrand::Rng;
use heatlog_model::Band;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const SITE: &str = "shop.example";
const ELEMENTS: usize = 60;
/// Every page has these, in a header that does not scroll.
const HEADER: [&str; 6] =
    ["#header>a.logo", "#search>input", "[Basket]", "#menu>ul>li:1>a", "#menu>ul>li:2>a", "#menu>ul>li:3>a"];
const HEADER_HEIGHT: u32 = 64;
const SECTIONS: [&str; 8] = ["product", "category", "blog", "help", "brand", "guide", "offers", "reviews"];
const WORDS: [&str; 16] = [
    "linen", "oak", "garden", "classic", "outdoor", "ceramic", "winter", "travel", "lamp", "chair", "jacket", "kettle",
    "blanket", "shelf", "boots", "basket",
];
const BLOCKS: [&str; 9] =
    ["hero", "gallery", "details", "options", "related", "questions", "ratings", "newsletter", "footer"];
const CONTROLS: [&str; 6] =
    ["a.title", "button.primary", "div.media>img", "ul.links>li:2>a", "form>label>input", "div.actions>button:2"];

pub struct Site {
    seed: u64,
    /// The most visited first.
    urls: Vec<String>,
    /// The pages of a section share a template, and so their elements' keys.
    keys: [Vec<String>; SECTIONS.len()],
    page_popularity: Zipf,
    element_popularity: Zipf,
}

/// An element as one viewport shows it.
pub struct Element<'s> {
    pub key: &'s str,
    pub left: u32,
    pub top: u32,
    pub width: u32,
    pub height: u32,
    pub fixed: bool,
}

impl Site {
    pub(super) fn new(pages: usize, seed: u64) -> Site {
        let url = |page: usize| {
            let [first, second, ..] = mix([seed, page as u64]).to_le_bytes().map(|byte| WORDS[usize::from(byte) % 16]);
            format!("https://{SITE}/{}/{first}-{second}-{}", SECTIONS[page % SECTIONS.len()], page + 1)
        };
        let keys = SECTIONS.map(|section| {
            let key = |number: usize| {
                let (block, control) = (BLOCKS[number / CONTROLS.len()], CONTROLS[number % CONTROLS.len()]);
                format!("#{section}-{block}>div.card:{}>{control}", 1 + number % 4)
            };
            HEADER.map(String::from).into_iter().chain((0..ELEMENTS - HEADER.len()).map(key)).collect()
        });
        Site {
            seed,
            urls: (0..pages).map(url).collect(),
            keys,
            page_popularity: Zipf::new(pages),
            element_popularity: Zipf::new(ELEMENTS),
        }
    }

    /// The pages whose answers are checked and timed, each with its rank by traffic.
    pub fn probes(&self) -> Vec<(usize, &str)> {
        [1, 10, 1000].into_iter().filter_map(|rank| Some((rank, self.urls.get(rank - 1)?.as_str()))).collect()
    }

    pub(super) fn url(&self, page: usize) -> &str {
        &self.urls[page]
    }

    pub(super) fn pick_page(&self, random: &mut Rng) -> usize {
        self.page_popularity.pick(random)
    }

    pub(super) fn page_height(&self, page: usize, band: Band) -> u32 {
        let on_desktop = 2400 + (mix([self.seed, page as u64, 1]) % 3600) as u32;
        on_desktop * [6, 5, 4][band as usize] / 4
    }

    /// Which elements are popular, and where they are, differs from page to page. The layout is fluid.
    pub(super) fn pick_element(&self, random: &mut Rng, page: usize, viewport_width: u32) -> Element<'_> {
        let rotation = mix([self.seed, page as u64, 2]) as usize % ELEMENTS;
        // 7 and 60 have no common factor, so this is a permutation.
        let number = (self.element_popularity.pick(random) * 7 + rotation) % ELEMENTS;
        let key = &self.keys[page % SECTIONS.len()][number];
        if number < HEADER.len() {
            let width = viewport_width / HEADER.len() as u32;
            return Element {
                key,
                left: width * number as u32,
                top: 12,
                width: width * 3 / 4,
                height: 40,
                fixed: true,
            };
        }
        let mut layout = Rng::with_seed(mix([self.seed, page as u64, 3, number as u64]));
        let (width, height) = (layout.u32(60..300), layout.u32(24..72));
        let room = self.page_height(page, Band::of_width(viewport_width)) - HEADER_HEIGHT - height;
        let left = (layout.f64() * f64::from(viewport_width - width)) as u32;
        let top = HEADER_HEIGHT + (layout.f64() * f64::from(room)) as u32;
        Element { key, left, top, width, height, fixed: false }
    }
}

/// Zipf's law with exponent 1: the running sums of 1, 1/2, 1/3 and so on.
struct Zipf(Vec<f64>);

impl Zipf {
    fn new(count: usize) -> Zipf {
        let add = |sum: &mut f64, rank: usize| {
            *sum += 1.0 / rank as f64;
            Some(*sum)
        };
        Zipf((1..=count).scan(0.0, add).collect())
    }

    /// A rank, counted from 0.
    fn pick(&self, random: &mut Rng) -> usize {
        let point = random.f64() * self.0[self.0.len() - 1];
        self.0.partition_point(|&sum| sum < point)
    }
}

pub(super) fn mix<const N: usize>(numbers: [u64; N]) -> u64 {
    numbers.iter().fold(0, |seed, number| xxh3_64_with_seed(&number.to_le_bytes(), seed))
}
