//! The paths and headers of the protocol, which `docs/asset-server.md` describes.

use std::net::IpAddr;
use std::ops::Range;

use base64::Engine;
use rainshadow_core::built::BuildKey;

use super::name::SharedName;
use crate::token::{Token, from_hex};

/// Every answer has this header, and every request of ours.
pub(super) const VERSION_HEADER: &str = "rainshadow-share";
pub(super) const VERSION: &str = "1";
/// Says which program makes or gives up a claim.
pub(super) const BUILDER_HEADER: &str = "rainshadow-builder";

/// No shared file's name starts with a dot.
const LISTING: &str = "/.rainshadow/files";
const NEWS: &str = "/.rainshadow/news";
const BUILT: &str = "/.rainshadow/built/";
const CLAIM: &str = "/.rainshadow/claims/";

/// What a request is about.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ShareResource {
    Welcome,
    Listing,
    /// The listing, once it is no longer the one that the client has.
    News,
    Built(BuildKey),
    Claim(BuildKey),
    File(SharedName),
}

impl ShareResource {
    pub fn parse(path: &str) -> Result<Self, String> {
        let key =
            |text| from_hex(text).map(BuildKey::from_bytes).ok_or("a key is 32 hexadecimal digits");
        Ok(match (path, path.strip_prefix(BUILT), path.strip_prefix(CLAIM)) {
            ("/", ..) => Self::Welcome,
            (LISTING, ..) => Self::Listing,
            (NEWS, ..) => Self::News,
            (_, Some(text), _) => Self::Built(key(text)?),
            (.., Some(text)) => Self::Claim(key(text)?),
            _ => Self::File(SharedName::from_url(path)?),
        })
    }

    pub fn path(&self) -> String {
        match self {
            Self::Welcome => "/".into(),
            Self::Listing => LISTING.into(),
            Self::News => NEWS.into(),
            Self::Built(key) => format!("{BUILT}{key}"),
            Self::Claim(key) => format!("{CLAIM}{key}"),
            Self::File(name) => name.to_url(),
        }
    }
}

/// The token of an `Authorization` header. Other programs send the one in an address as a user's name.
pub(super) fn token_in(authorization: &str) -> Option<Token> {
    let (scheme, value) = authorization.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Token::parse(value);
    }
    let pair = base64::engine::general_purpose::STANDARD.decode(value).ok()?;
    let pair = str::from_utf8(&pair).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    pair.splitn(2, ':').find_map(Token::parse)
}

/// Whether a `Host` header names this machine. One that a web page has pointed here by DNS does not.
pub(super) fn is_loopback_host(host: &str) -> bool {
    let is_port = |(_, port): &(&str, &str)| port.parse::<u16>().is_ok();
    let name = host.rsplit_once(':').filter(is_port).map_or(host, |(name, _)| name);
    let address = name.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
    name.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// The part of `size` bytes that a `Range` header asks for, which is empty if it lies past their end.
/// A header that is malformed, or has several ranges, is ignored, as RFC 9110 allows.
pub(super) fn range_in(header: &str, size: u64) -> Option<Range<u64>> {
    let (first, last) = header.strip_prefix("bytes=")?.trim().split_once('-')?;
    if first.is_empty() {
        return Some(size.saturating_sub(last.parse().ok()?)..size);
    }
    let first = first.parse::<u64>().ok()?;
    let last = if last.is_empty() { u64::MAX } else { last.parse().ok()? };
    (first <= last).then(|| first.min(size)..last.saturating_add(1).min(size))
}
