//! Tells bots from people by the User-Agent header, which is looked at and never kept.
//!
//! A bot either gives itself away by a word, or names no platform that a person could be using. A plain HTTP library
//! runs no tracker, so a beacon from one was posted on purpose by the operator's own script, and counts.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// No browser's is this long, and the rest of a longer one is not read.
const MAX_USER_AGENT_BYTES: usize = 1024;

const SCRIPT: &str = r"^( heatlog[\w-]* | curl | wget | httpie | python-(requests|urllib3?|httpx) | python/[\d.]+\ aiohttp
    | node | node-fetch | undici | axios | got | deno | bun | go-http-client | fasthttp | java | java-http-client | okhttp
    | apache-httpclient | ruby | faraday | guzzlehttp | reqwest | ureq | postmanruntime | k6 | grafana\ k6 | hey | oha
    ) ( $ | [/\ ][^,;]*$ )";

const BOT_WORD: &str = r"
    # What crawlers, monitors and previewers call themselves.
      bot(\b|[_\d]|s\b) | crawl | spider | scrap | archiv | index | fetcher | preview | favicon | proxy | transcoder
    | monitor | synthetic | uptime | check(er|\b) | probe | scan(ner|\b) | inspect | validator | verif | audit | analyz
    | classifier | observatory | optimizer | rss | feed | subscribers | daemon | agent[/\ ]\d | -agent | -user/1
    # A way to reach the operator.
    | https?:// | www\. | mailto: | \w\.(com|net|org|ai|co|ly|gy)\b
    # A product that only claims to be compatible.
    | ^mozilla/5\.0\ \(compatible;\ [\w.-]+(/[\w.]+)?\)$ | gecko;\ compatible;\ \w+\)
    # Browsers that a program drives, and services that run them.
    | headless | phantomjs | selenium | playwright | puppeteer | cypress/ | cursor/ | \ splash\  | lighthouse | ptst/
    | pingdom | statuscake | site24x7 | catchpoint | dareboost | dejaclick | dmbrowser | \brigor\b | datanyze
    | onetrust | marketgoo | securityheaders | collapsify | foregenix | mixnode | wechatdevtools | \ daum\  | ^anonymous,
    | \dmqqbrowser | ^thumbor | outbrain | morningscore | sparkler | azure-logic-apps
    # Vulnerability scanners and address harvesters.
    | burpcollaborator | \(hydra | jorgee | emailwolf | libwww-perl
    # Google's fetchers.
    | google(-|other|weblight|messages|\ page\ speed|\ search\ console) | -google
    # Apps that fetch a link to show its preview, or a feed.
    | ^(whatsapp|swcd|newsblur|reeder|readkit|downcast|duckduckgo|ddg|cursor|clamav|grpc|python|rest-client)";

/// Phone models, Android build numbers and apps that may hold a bot word.
const LOOKALIKE: &str = r"cubot | build/[\w.-]+ | camscanner";

/// A product and version, with at most a plain comment.
const BARE_PRODUCT: &str = r"^[\w\ .,:/@+|&\#=-]+(\([\w\ .:/@-]*\)[\w\ .,/-]*)*$";

const PLATFORM: &str = r"mozilla | mozac | opera | webkit | android | windows | mac\ os | darwin | \bios\b | iphone[\d;]
    | appletv | amiga | midp | up\.browser | streaming\ player | blackberry | roku | sonos | playstation | lynx | mosaic | outlook
    | googleapp | pinterest | galaxy";

struct Patterns {
    script: Regex,
    bot_word: Regex,
    lookalike: Regex,
    bare_product: Regex,
    platform: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern: &str| {
        let mut builder = RegexBuilder::new(pattern);
        builder.unicode(false).case_insensitive(true).ignore_whitespace(true).build().expect("a test compiles each")
    };
    Patterns {
        script: compile(SCRIPT),
        bot_word: compile(BOT_WORD),
        lookalike: compile(LOOKALIKE),
        bare_product: compile(BARE_PRODUCT),
        platform: compile(PLATFORM),
    }
});

pub fn is_bot(user_agent: &[u8]) -> bool {
    let Patterns { script, bot_word, lookalike, bare_product, platform } = &*PATTERNS;
    let user_agent = &user_agent[..user_agent.len().min(MAX_USER_AGENT_BYTES)];
    if script.is_match(user_agent) {
        return false;
    }
    if bot_word.is_match(user_agent) {
        return bot_word.is_match(&lookalike.replace_all(user_agent, b""));
    }
    !platform.is_match(user_agent) && bare_product.is_match(user_agent)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHROME: &str =
        "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

    #[test]
    fn people_and_the_operators_scripts_count() {
        let cubot = CHROME.replace("X11; Linux x86_64", "Linux; Android 13; CUBOT NOTE 50");
        let people =
            [CHROME, &cubot, "Mozilla/5.0", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"];
        let scripts = [
            "",
            "curl/8.14.1",
            "python-requests/2.32.3",
            "Python-urllib/3.13",
            "Python/3.13 aiohttp/3.11.0",
            "node",
            "node-fetch/1.0 (+https://github.com/bitinn/node-fetch)",
            "Go-http-client/1.1",
            "Java-http-client/21.0.4",
            "Apache-HttpClient/5.4 (Java/21)",
            "heatlog-backfill/2",
        ];
        for user_agent in people.into_iter().chain(scripts) {
            assert!(!is_bot(user_agent.as_bytes()), "{user_agent}");
        }
    }

    #[test]
    fn crawlers_monitors_and_driven_browsers_do_not() {
        let (headless, monitor) = (CHROME.replace("Chrome", "HeadlessChrome"), format!("{CHROME} AcmeSynthetics/2"));
        let others = [
            "Mozilla/5.0 (compatible; Examplebot/2.1; +https://search.example)",
            "Mozilla/5.0 (compatible; Acme/1.0)",
            "Acme/1.0",
        ];
        for user_agent in others.into_iter().chain([&*headless, &monitor]) {
            assert!(is_bot(user_agent.as_bytes()), "{user_agent}");
        }
    }
}
