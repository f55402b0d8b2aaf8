//! The HTTP server under every listener: bounded connections, a limit on slow requests, and a graceful end.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::response::Response;
use heatlog_ingest::Ingest;
use heatlog_model::Network;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

pub const MAX_CONNECTIONS: usize = 8192;
/// Past this many connections, no one subscriber gets more than [`FAIR_SHARE`]. Below it, a proxy may hold them all.
const CROWDED: usize = MAX_CONNECTIONS / 4 * 3;
const FAIR_SHARE: usize = 64;
/// The time for a request's head to arrive, which is also how long an idle connection stays open.
const HEAD_PATIENCE: Duration = Duration::from_secs(20);
const MAX_HEAD_BYTES: usize = 32 << 10;
/// A connection is then asked to close, and is cut if it has not after [`CLOSE_PATIENCE`]. That frees the place of
/// a client that never reads its answer.
const LIFETIME: Duration = Duration::from_secs(900);
const CLOSE_PATIENCE: Duration = Duration::from_secs(60);

pub struct Routes {
    /// Beacons are most of all requests, so they pass the router by.
    pub ingest: Option<Arc<Ingest>>,
    pub router: Router,
}

impl Routes {
    pub fn only(router: Router) -> Routes {
        Routes { ingest: None, router }
    }

    async fn respond(&self, mut request: Request<Incoming>, peer: SocketAddr) -> Result<Response, Infallible> {
        if let Some(ingest) = self.ingest.as_ref().filter(|_| request.uri().path() == "/b") {
            return Ok(ingest.respond(request, peer.ip()).await);
        }
        request.extensions_mut().insert(ConnectInfo(peer));
        Box::pin(self.router.clone().oneshot(request)).await
    }
}

/// Returns once `shutdown` is cancelled and the requests under way are answered.
pub async fn serve(listener: TcpListener, routes: Routes, shutdown: CancellationToken) {
    let (routes, census) = (Arc::new(routes), Arc::<Mutex<Census>>::default());
    let mut connections = JoinSet::new();
    while let Some(accepted) = shutdown.run_until_cancelled(listener.accept()).await {
        while connections.try_join_next().is_some() {}
        match accepted {
            Ok((stream, peer)) => match Place::take(&census, peer.ip()) {
                Some(place) => {
                    drop(connections.spawn(converse(stream, peer, routes.clone(), shutdown.child_token(), place)))
                }
                None => metrics::counter!("heatlog_connections_refused_total").increment(1),
            },
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn converse(
    stream: TcpStream,
    peer: SocketAddr,
    routes: Arc<Routes>,
    shutdown: CancellationToken,
    _place: Place,
) {
    drop(stream.set_nodelay(true));
    let service = hyper::service::service_fn(|request| routes.respond(request, peer));
    let mut settings = http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(HEAD_PATIENCE).max_buf_size(MAX_HEAD_BYTES);
    let mut connection = pin!(settings.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        _ = tokio::time::timeout(LIFETIME, shutdown.cancelled()) => connection.as_mut().graceful_shutdown(),
    }
    drop(tokio::time::timeout(CLOSE_PATIENCE, connection).await);
}

#[derive(Default)]
struct Census {
    total: usize,
    by_address: HashMap<Network, usize>,
}

/// One open connection's place in the census.
struct Place(Arc<Mutex<Census>>, Network);

impl Place {
    fn take(shared: &Arc<Mutex<Census>>, address: IpAddr) -> Option<Place> {
        let (mut census, address) = (shared.lock(), Network::of(address));
        let own = census.by_address.get(&address).copied().unwrap_or(0);
        if census.total >= MAX_CONNECTIONS || census.total >= CROWDED && own >= FAIR_SHARE {
            return None;
        }
        census.total += 1;
        census.by_address.insert(address, own + 1);
        Some(Place(shared.clone(), address))
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut census = self.0.lock();
        census.total -= 1;
        if let Some(left) = census.by_address.remove(&self.1).map(|own| own - 1).filter(|&left| left > 0) {
            census.by_address.insert(self.1, left);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_subscriber_cannot_take_the_last_places() {
        let census = Arc::default();
        let (greedy, other) = (|host| IpAddr::from([0x2001, 0xdb8, 0, 1, 0, 0, 0, host]), IpAddr::from([127, 0, 0, 3]));
        let held: Vec<Place> = (0..).map_while(|host| Place::take(&census, greedy(host))).collect();
        assert_eq!(held.len(), CROWDED);
        assert!(Place::take(&census, other).is_some());
        drop(held);
        assert!(census.lock().by_address.is_empty());
    }
}
