use std::io::Read;

use axum::body::{Body, Bytes, to_bytes};
use axum::http::{Request, Response, StatusCode};
use flate2::read::GzDecoder;
use tower::ServiceExt;

async fn get(demo: bool, path: &str, headers: &[(&str, &str)]) -> Response<Bytes> {
    let request = headers.iter().fold(Request::get(path), |request, &(name, value)| request.header(name, value));
    let response = crate::router(demo).oneshot(request.body(Body::empty()).unwrap()).await.unwrap();
    let (head, body) = response.into_parts();
    Response::from_parts(head, to_bytes(body, usize::MAX).await.unwrap())
}

fn header<'a>(response: &'a Response<Bytes>, name: &str) -> &'a str {
    response.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

#[tokio::test]
async fn the_tracker_travels_compressed_within_its_budget() {
    let plain = get(false, "/hl.js", &[("accept-encoding", "br, gzip;q=0")]).await;
    assert_eq!(header(&plain, "content-type"), "text/javascript; charset=utf-8");
    assert_eq!(header(&plain, "content-encoding"), "");
    assert_eq!(header(&plain, "cross-origin-resource-policy"), "cross-origin");

    let packed = get(false, "/hl.js", &[("accept-encoding", "gzip, deflate, br")]).await;
    assert_eq!(header(&packed, "content-encoding"), "gzip");
    assert!(packed.body().len() <= 4096, "{} bytes", packed.body().len());
    let mut unpacked = Vec::new();
    GzDecoder::new(&packed.body()[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!(unpacked, plain.body()[..]);
}

#[tokio::test]
async fn an_unchanged_file_is_not_sent_again() {
    let first = get(false, "/hl.js", &[]).await;
    let again = get(false, "/hl.js", &[("if-none-match", header(&first, "etag"))]).await;
    assert_eq!((again.status(), again.body().len()), (StatusCode::NOT_MODIFIED, 0));
    let other = get(false, "/overlay.js", &[("if-none-match", header(&first, "etag"))]).await;
    assert_eq!(other.status(), StatusCode::OK);
}

#[tokio::test]
async fn pages_carry_their_policies() {
    let dashboard = get(false, "/", &[]).await;
    assert_eq!(header(&dashboard, "content-type"), "text/html; charset=utf-8");
    assert_eq!(header(&dashboard, "cache-control"), "no-cache");
    assert!(header(&dashboard, "content-security-policy").contains("frame-ancestors 'none'"));
    assert!(!header(&dashboard, "content-security-policy").contains("unsafe"));

    let snapshot = get(false, "/snapshot.html", &[]).await;
    assert!(header(&snapshot, "content-security-policy").starts_with("sandbox allow-scripts;"));

    let asset = crate::Dist::iter().find(|path| path.starts_with("assets/")).unwrap();
    assert!(header(&get(false, &format!("/{asset}"), &[]).await, "cache-control").ends_with("immutable"));
}

#[tokio::test]
async fn the_shop_is_served_only_in_a_demo() {
    assert_eq!(get(true, "/demo/", &[]).await.status(), StatusCode::OK);
    assert_eq!(get(true, "/demo/shop.css", &[]).await.status(), StatusCode::OK);
    assert_eq!(header(&get(true, "/demo", &[]).await, "location"), "demo/");
    assert_eq!(get(false, "/demo/", &[]).await.status(), StatusCode::NOT_FOUND);
}

#[tokio::test]
async fn no_path_reaches_a_file_under_another_policy() {
    for path in ["/demo/../snapshot.html", "/demo/%2e%2e/snapshot.html", "/assets/../../Cargo.toml", "/assets/none.js"]
    {
        assert_eq!(get(true, path, &[]).await.status(), StatusCode::NOT_FOUND, "{path}");
    }
}
