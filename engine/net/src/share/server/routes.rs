//! From a request to the code that answers it.

use std::sync::Arc;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::{CACHE_CONTROL, CONNECTION, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};

use super::gate::HttpPeer;
use super::refusal::{HttpAnswer, refuse};
use super::site::ShareSite;
use super::{access, download, upload};
use crate::share::protocol::{ShareResource, VERSION, VERSION_HEADER};

/// An edit, or a fresh listing, counts as this many requests.
const HEAVY_COST: u32 = 20;
const WELCOME: &str =
    "This is a Rainshadow asset server. Open its world with `rainshadow ADDRESS`.\n";

pub(super) async fn answer(
    State(site): State<Arc<ShareSite>>,
    ConnectInfo(peer): ConnectInfo<HttpPeer>,
    request: Request,
) -> Response {
    let mut response = route(site, peer, request).await.into_response();
    // So that a stranger cannot keep a connection.
    let is_unwelcome = [400, 401, 403].contains(&response.status().as_u16());
    let (headers, text) = (response.headers_mut(), HeaderValue::from_static);
    headers.extend(is_unwelcome.then(|| (CONNECTION, text("close"))));
    headers.insert(VERSION_HEADER, text(VERSION));
    headers.insert(CACHE_CONTROL, text("no-cache"));
    // No page may show or run one of the files.
    headers.insert(X_CONTENT_TYPE_OPTIONS, text("nosniff"));
    headers.insert("cross-origin-resource-policy", text("same-origin"));
    response
}

async fn route(site: Arc<ShareSite>, peer: HttpPeer, request: Request) -> HttpAnswer {
    use ShareResource::{Built, Claim, File, Listing, News, Welcome};
    let (request, body) = request.into_parts();
    let (resource, headers) = (access::admit(&site, &request)?, &request.headers);
    let is_heavy = matches!((&request.method, &resource), (&Method::PUT, File(_)) | (_, Listing));
    if !site.rates.allow(peer.address, if is_heavy { HEAVY_COST } else { 1 }) {
        return Err(refuse(StatusCode::TOO_MANY_REQUESTS, "too many requests"));
    }
    let pace = peer.pace.upgrade();
    let _excuse = pace.as_ref().map(|pace| pace.excuse());
    match (request.method.as_str(), resource) {
        ("GET" | "HEAD", Welcome) => Ok(WELCOME.into_response()),
        ("GET" | "HEAD", Listing) => download::listing(site).await,
        ("GET", News) => download::news(&site, headers).await,
        ("GET" | "HEAD", File(name)) => download::file(site, name, headers).await,
        ("GET" | "HEAD", Built(key)) => download::built(site, key).await,
        ("PUT", File(name)) => upload::file(site, name, headers, body).await,
        ("PUT", Built(key)) => upload::built(site, key, headers, body).await,
        ("POST", Claim(key)) => site.shelf.claim(key, headers).await,
        ("DELETE", Claim(key)) => site.shelf.release(key, headers),
        _ => Err(refuse(StatusCode::METHOD_NOT_ALLOWED, "that cannot be done to it")),
    }
}
