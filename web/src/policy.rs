//! How long browsers may keep each built file, and what they may do with it.

use axum::http::{HeaderName, header};

/// The dashboard frames its users' pages, wherever they are, and may not be framed itself.
const DASHBOARD: &str = "default-src 'self'; img-src 'self' data: blob:; frame-src http: https:; object-src 'none'; \
                         base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// A snapshot is someone else's markup. The sandbox gives it an origin of its own, and it can load only the viewer.
const SNAPSHOT: &str = "sandbox allow-scripts; default-src 'none'; script-src 'self'; \
                        style-src 'unsafe-inline' data:; img-src data:; font-src data:; base-uri 'none'; \
                        form-action 'none'; frame-ancestors 'self'";

const DEMO: &str = "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'none'";

const RESOURCE_POLICY: HeaderName = HeaderName::from_static("cross-origin-resource-policy");

pub(crate) fn headers(path: &str) -> Vec<(HeaderName, &'static str)> {
    let mut headers = vec![(header::X_CONTENT_TYPE_OPTIONS, "nosniff"), (header::CACHE_CONTROL, caching(path))];
    match path {
        // Other sites load these, some with `crossorigin` or under an embedder policy.
        "hl.js" | "overlay.js" => {
            headers.extend([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (RESOURCE_POLICY, "cross-origin")]);
        }
        "snapshot.html" => {
            headers.extend([(header::CONTENT_SECURITY_POLICY, SNAPSHOT), (header::REFERRER_POLICY, "no-referrer")]);
        }
        _ if path.starts_with("demo/") => headers.push((header::CONTENT_SECURITY_POLICY, DEMO)),
        _ => headers.extend([(header::CONTENT_SECURITY_POLICY, DASHBOARD), (header::REFERRER_POLICY, "no-referrer")]),
    }
    headers
}

fn caching(path: &str) -> &'static str {
    match path {
        "hl.js" => "public, max-age=3600, stale-while-revalidate=86400",
        // Their names hold a hash of their content.
        _ if path.starts_with("assets/") => "public, max-age=31536000, immutable",
        _ => "no-cache",
    }
}
