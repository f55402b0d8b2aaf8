use std::borrow::Cow;

use super::*;

const UUID: &str = "3f2b8c1e-7a4d-4e9b-8c55-0d1f2a3b4c5d";
const SHA1: &str = "9fceb02d0ae598e95dc970b74767f19372d61af8";
const JWT: &str = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2ln-x_1";

fn scrubber(intake: Intake) -> Scrubber {
    Scrubber::new("shop.example", &intake).unwrap()
}

fn list(entries: &[&str]) -> Vec<String> {
    entries.iter().map(|entry| entry.to_string()).collect()
}

#[track_caller]
fn check(scrubber: &Scrubber, address: &str, expected: &str) {
    let expected = format!("https://shop.example{expected}");
    assert_eq!(scrubber.url(&format!("https://shop.example{address}")).unwrap(), expected);
    assert_eq!(scrubber.url(&expected).unwrap(), expected, "scrubbing again");
}

#[test]
fn ordinary_addresses_stay() {
    let plain = scrubber(Intake::default());
    let (product, commit) = (format!("/product/{UUID}"), format!("/repo/commit/{SHA1}"));
    for address in [
        "/",
        "/p.php?id=1&page=2",
        "/app#/settings/profile",
        "/app#!/inbox?tab=2",
        "/product/*",
        "/p.php?id=*",
        "/p.php?*",
        &product,
        &commit,
        "/order/507f1f77bcf86cd799439011",
        "/event/01ARZ3NDEKTSV4RRFFQ69G5FAV",
        "/track/4uLU6hMCjMI75M1A2tKUQC",
        "/status/1234567890123456789",
        "/blog/2026/10/the-10-best-ways-to-reset-a-password-in-2026",
        "/t/password-reset-problem/1234567",
        "/auth/oauth2-setup",
        "/account/reset/done",
        "/Dell-XPS-13-9310-i7-1165G7-16GB-512GB-W11H/dp/B08N5WRWNW",
        "/api/AbstractSingletonProxyFactoryBean.html",
        "/api/WebGL2RenderingContext2DImageBitmap",
        "/wiki/Donaudampfschifffahrtsgesellschaftskapit%C3%A4n",
        "/@alice/posts",
        "/npm/react@18.2.0/index.js",
        "/npm/vue@3.5.0-beta.next",
        "/img/logo@2x.png",
        "/maps/@37.77,-122.41,12z",
        "/releases/1.2.3.4",
        "/api/v1.2.3.4/std::f64",
    ] {
        check(&plain, address, address);
    }
}

#[test]
fn what_identifies_a_visitor_goes() {
    let plain = scrubber(Intake::default());
    for (address, expected) in [
        ("/a?utm_source=x&fbclid=1", "/a"),
        ("/search?q=my+illness&page=2&email=a@b.example", "/search?page=2"),
        ("/a#section", "/a"),
        ("/a#access_token=abc", "/a"),
        ("/a#/route?token=abc&id=3#part", "/a#/route?id=3"),
        ("/a#/access_token=abc&state=1", "/a#/access_token=(token)&state=1"),
        ("/cart;JSESSIONID=A1B2?id=3", "/cart?id=3"),
        ("/u/jane.doe+news@mail.example/orders", "/u/(email)/orders"),
        ("/u/jane%40mail.example", "/u/(email)"),
        ("/u/jane%2540mail%252Eexample", "/u/(email)"),
        ("/u/jörg@bücher.example/a%20b", "/u/(email)/a%20b"),
        ("/a?id=li@163.com#/to/jane@mail.example", "/a?id=(email)#/to/(email)"),
        ("/a?id=203.0.113.7&p=2001%3Adb8%3A%3A7", "/a?id=(ip)&p=(ip)"),
        ("/visitors/203.0.113.7:443", "/visitors/(ip):443"),
        (&format!("/go/{JWT}/next"), "/go/(token)/next"),
        (&format!("/a?page={JWT}&id={SHA1}"), "/a?page=(token)&id=(token)"),
        (&format!("/s/Plans-{SHA1}"), "/s/Plans-(token)"),
        (&format!("/reset-password/{UUID}"), "/reset-password/(token)"),
        (&format!("/reset/MQ/c3k5ab-{SHA1}/"), "/reset/MQ/(token)/"),
        ("/verify/482913", "/verify/(token)"),
        ("/invite/x7Kp2Qa", "/invite/(token)"),
        ("/d/Zk3vQ9xT1bLw8RmYp2Hs-7Nc", "/d/(token)"),
        ("/keys/sk_live_abcdefghijklmno1", "/keys/(token)"),
        ("/a?page=%2Fnext%3Fpassword%3Dhunter", "/a?page=%2Fnext%3Fpassword%3D(token)"),
    ] {
        check(&plain, address, expected);
    }
    assert_eq!(plain.url("HTTPS://jane:hunter@Shop.Example:443").unwrap(), "https://shop.example/");
    for other in ["", "/pricing", "file:///etc", "javascript:alert(1)", "https://", "https://shop.example:port/"] {
        assert_eq!(plain.url(other), None, "{other}");
    }
}

#[test]
fn clean_text_is_not_copied() {
    let plain = scrubber(Intake::default());
    assert!(matches!(
        plain.url("https://shop.example/a/12?utm_source=x"),
        Some(Cow::Borrowed("https://shop.example/a/12"))
    ));
    for key in ["[Add to cart]", "#plans>div.card:2>a", "main>my-menu>>button", "~1x9kq3>span", "#login>div.@container"]
    {
        assert!(matches!(plain.text(key), Cow::Borrowed(kept) if kept == key), "{key}");
    }
}

#[test]
fn keys_and_labels_are_masked() {
    let plain = scrubber(Intake::default());
    assert_eq!(plain.text("[Write to jane@mail.example]>span"), "[Write to (email)]>span");
    assert_eq!(plain.text(r"#jane\@mail\.example>a"), "#(email)>a");
    assert_eq!(plain.text(&format!("#row-{SHA1}>td:2")), "#row-(token)>td:2");
}

#[test]
fn nearly_all_random_tokens_are_masked() {
    let plain = scrubber(Intake::default());
    let mut random = fastrand::Rng::with_seed(1);
    let base64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    for (before, alphabet, length, least) in [
        ("/x/", "0123456789abcdef", 32, 1000),
        ("/x/", &base64[26..62], 32, 990),
        ("/x/", &base64[..62], 24, 970),
        ("/x/", base64, 32, 950),
        ("/x/", base64, 43, 985),
        ("/reset/", base64, 20, 985),
    ] {
        let mut token =
            || (0..length).map(|_| random.choice(alphabet.chars().collect::<Vec<_>>()).unwrap()).collect::<String>();
        let masked = (0..1000).filter(|_| plain.text(&format!("{before}{}", token())).contains("(token)")).count();
        assert!(masked >= least, "{masked} of 1000 with {length} of {alphabet}");
    }
}

#[test]
fn a_site_adds_its_own_rules() {
    let own = scrubber(Intake {
        keep_parameters: list(&["filter[colour]"]),
        keep_patterns: list(&["^/build/[0-9a-f]+"]),
        mask_patterns: list(&["^/patients/([^/]+)", r"CUST-\d+", "^/private/.*"]),
        ..Intake::default()
    });
    check(&own, "/a?filter%5Bcolour%5D=red&q=x", "/a?filter%5Bcolour%5D=red");
    check(&own, &format!("/build/{SHA1}"), &format!("/build/{SHA1}"));
    check(&own, "/patients/jane-doe/chart?id=CUST-12", "/patients/(masked)/chart?id=(masked)");
    check(&own, "/private/a/b", "/(masked)");
}

#[test]
fn hosts_are_the_name_and_those_listed() {
    let own = scrubber(Intake {
        hosts: list(&["localhost:3000", "Bücher.example", "*.cdn.example", "[::1]"]),
        ..Intake::default()
    });
    let accepts = |host: &str| own.accepts_host(Scrubber::host_of(&own.url(&format!("http://{host}/a:1")).unwrap()));
    for host in ["shop.example", "WWW.shop.example.:8443", "localhost", "bücher.example", "a.b.cdn.example", "[::1]:80"]
    {
        assert!(accepts(host), "{host}");
    }
    for host in
        ["blog.shop.example", "myshop.example", "shop.example.org", "shop.example@other.example", "xcdn.example"]
    {
        assert!(!accepts(host), "{host}");
    }
}

#[test]
fn bad_rules_are_named() {
    let error = |intake: Intake| Scrubber::new("shop.example", &intake).unwrap_err().to_string();
    assert!(error(Intake { hosts: list(&["https://a.example"]), ..Intake::default() }).contains("no host name"));
    assert!(error(Intake { mask_patterns: list(&["("]), ..Intake::default() }).contains("unclosed group"));
    assert!(error(Intake { keep_parameters: list(&[""]), ..Intake::default() }).contains("keep_parameters takes"));
}

#[test]
fn any_url_scrubs_once_and_as_its_parsed_form() {
    let pieces = [
        "/",
        "/",
        "?",
        "#",
        "#/",
        "&",
        "=",
        "%",
        "%25",
        "%40",
        "%C3",
        "@",
        ".",
        "..",
        ":",
        "*",
        "é",
        " ",
        "\\",
        "'",
        "id=",
        "reset",
        "token=",
        "jane",
        "mail.example",
        "10.0.0.1",
        "2001:db8::1",
        "123456",
        "(token)",
        ";jsessionid=",
        "ask",
        UUID,
        SHA1,
        JWT,
    ];
    let origins =
        ["https://shop.example", "http://shop.example/", "https://a.0x1/", "https://xn--a.example/", "http://./"];
    let scrubbers =
        [scrubber(Intake::default()), scrubber(Intake { mask_patterns: list(&["ask|j.*e"]), ..Intake::default() })];
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..20_000 {
        let mut url = random.choice(origins).unwrap().to_owned();
        url.extend((0..random.usize(..9)).map(|_| random.choice(pieces).unwrap()));
        let scrubber = &scrubbers[round % 2];
        let parsed = Url::parse(&url).ok();
        assert!(!is_normal(&url) || parsed.as_ref().is_some_and(|parsed| parsed.as_str() == url), "{url}");
        let Some(once) = scrubber.url(&url) else { continue };
        assert!(Url::parse(&once).is_ok(), "{url}");
        assert_eq!(scrubber.url(&once).unwrap(), once, "{url}");
    }
}
