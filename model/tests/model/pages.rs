//! Which URLs are one page, and what a typed URL or pattern finds.

use heatlog_model::*;

fn page(url: &str, name: &str, rules: &Rules) -> String {
    let url = Scrubber::new("shop.example", &Intake::default()).unwrap().url(url).unwrap().into_owned();
    PageKey::of_url(&SiteKey::new("shop.example"), &url, name, rules).unwrap().grouped(rules).to_string()
}

fn lookup(typed: &str, rules: &Rules) -> String {
    let scrubber = Scrubber::new("shop.example", &Intake::default()).unwrap();
    PageKey::lookup(&SiteKey::new("shop.example"), typed, rules, |url| scrubber.url(url).map(Into::into)).unwrap().0
}

#[test]
fn spellings_of_one_page_share_a_key_that_finds_itself() {
    let rules = Rules::default();
    let cases: [(&str, &[&str]); 9] = [
        ("/", &["https://shop.example", "http://WWW.shop.example:8080/index.html", "https://shop.example/#/"]),
        (
            "/a",
            &[
                "https://shop.example/a/",
                "https://shop.example/%61?utm_source=x",
                "https://shop.example/a?fbclid=1#section",
            ],
        ),
        ("/p.php?id=1", &["https://shop.example/p.php?id=1", "https://shop.example/p.php?gclid=5&id=1"]),
        ("/p.php?id=2&page=3", &["https://shop.example/p.php?page=3&id=2"]),
        ("/app#/settings", &["https://shop.example/app#/settings/", "https://shop.example/app/#!/settings"]),
        ("/gr%C3%B6%C3%9Fe", &["https://shop.example/größe", "https://shop.example/gr%c3%b6%c3%9fe"]),
        ("/a%2Fb", &["https://shop.example/a%2fb"]),
        ("/5%2A", &["https://shop.example/5*", "https://shop.example/5%2a"]),
        ("blog.example/post", &["https://blog.example/post/"]),
    ];
    for (key, urls) in cases {
        assert_eq!(lookup(key, &rules), key);
        for url in urls {
            assert_eq!(page(url, "", &rules), key, "{url}");
            assert!(Pattern(lookup(url, &rules)).matches(key), "{url}");
        }
    }
}

#[test]
fn a_named_page_is_a_page_of_its_own() {
    let key = page("https://shop.example/checkout/", "Step 2", &Rules::default());
    assert_eq!(key, "/checkout [Step 2]");
    assert_eq!(lookup(&key, &Rules::default()), key);
    assert_eq!(PageKey::new(&key).plain_url(&SiteKey::new("shop.example#2")), "https://shop.example/checkout");
}

#[test]
fn rules_group_pages_and_ignore_parameters() {
    let rules = Rules {
        groups: vec![Pattern("/product/*".into()), Pattern("/größe/*".into())],
        ignore_parameters: vec!["page".into()],
        ..Rules::default()
    };
    assert_eq!(page("https://shop.example/product/7?id=1", "", &rules), "/product/*");
    assert_eq!(page("https://shop.example/größe/m", "", &rules), "/größe/*");
    assert_eq!(page("https://shop.example/product?page=2", "", &rules), "/product");
    assert_eq!(lookup("shop.example/product/8", &rules), "/product/*");
    assert_eq!(lookup("https://www.shop.example/blog/*/comments", &rules), "/blog/*/comments");
}

#[test]
fn a_wildcard_stands_for_any_run_of_characters() {
    let cases = [
        ("*", "", true),
        ("/a/*", "/a/b/c", true),
        ("/a/*", "/a", false),
        ("/*/x/*/y", "/1/x/2/y", true),
        ("/*b*b", "/b", false),
        ("/a*a", "/a", false),
        ("/a", "/ab", false),
    ];
    for (pattern, text, expected) in cases {
        assert_eq!(Pattern(pattern.into()).matches(text), expected, "{pattern} on {text}");
    }
}
