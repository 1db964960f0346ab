//! Who may do what.

use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::request::Parts;

use super::refusal::{HttpAnswer, header, refuse};
use super::site::ShareSite;
use crate::share::protocol::{ShareResource, VERSION, VERSION_HEADER, is_loopback_host, token_in};

/// Returns what the request is about, if it may be made.
pub(super) fn admit(site: &ShareSite, request: &Parts) -> HttpAnswer<ShareResource> {
    let headers = &request.headers;
    let version = header(headers, VERSION_HEADER);
    if version.is_some_and(|version| version != VERSION) {
        let cause = format!("this server speaks version {VERSION} of the protocol");
        return Err(refuse(StatusCode::BAD_REQUEST, cause));
    }
    // A browser sends it with every request by which a page could write, or could read the answer.
    if headers.contains_key(ORIGIN) {
        return Err(refuse(StatusCode::FORBIDDEN, "web pages are not served"));
    }
    let resource = ShareResource::parse(request.uri.path());
    let has_token = header(headers, AUTHORIZATION).and_then(token_in) == Some(site.home.token);
    let is_local = site.is_loopback && header(headers, HOST).is_some_and(is_loopback_host);
    let is_for_builders = matches!(resource, Ok(ShareResource::Built(_) | ShareResource::Claim(_)));
    let is_open_locally = request.method.is_safe() || is_for_builders && version.is_some();
    // A wrong token is refused at once, and not at the first save.
    if has_token || is_local && is_open_locally && !headers.contains_key(AUTHORIZATION) {
        resource.map_err(|cause| refuse(StatusCode::BAD_REQUEST, cause))
    } else {
        Err(refuse(StatusCode::UNAUTHORIZED, "this needs the server's token"))
    }
}
