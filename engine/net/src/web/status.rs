//! Putting a refusal or a broken connection into words, none of which can hold a secret.

use std::error::Error;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::{AsHeaderName, HeaderMap, RETRY_AFTER};

use super::error::WebErrorKind::{Denied, NotFound, Unavailable, Unsuitable, Untrusted};
use super::error::WebFault;

pub(super) fn header_text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The rest of a store's error repeats the request, with its key id and signature.
fn s3_code(body: &[u8]) -> Option<&str> {
    let (_, rest) = body.utf8_chunks().next()?.valid().split_once("<Code>")?;
    Some(rest.split_once("</Code>")?.0).filter(|code| is_word(code))
}

fn is_word(text: &str) -> bool {
    text.len() <= 64 && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

/// `body` is the start of the reply's.
pub(super) fn refusal(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> WebFault {
    let (kind, meaning) = match status.as_u16() {
        401 | 403 | 407 => (Denied, "access is denied"),
        404 | 410 => (NotFound, "there is nothing at this address"),
        408 | 425 | 429 | 500 | 502..=599 => (Unavailable, "the server is unavailable"),
        _ => (Unsuitable, "the server will not send it"),
    };
    let code = s3_code(body).map(|code| format!(", {code}")).unwrap_or_default();
    let region = header_text(headers, "x-amz-bucket-region")
        .filter(|region| kind == Unsuitable && is_word(region))
        .map(|region| format!("; the bucket is in {region}, so set AWS_REGION to that"));
    let seconds = header_text(headers, RETRY_AFTER).and_then(|text| text.parse().ok());
    WebFault {
        kind,
        cause: format!("{meaning} (HTTP {status}{code}){}", region.unwrap_or_default()),
        retry_after: seconds.map(Duration::from_secs),
    }
}

/// Only the innermost cause is told, as the outer ones quote the whole URL.
pub(super) fn broken(error: reqwest::Error) -> WebFault {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    if cause.contains("certificate") {
        Untrusted.because(format!("the server is not trusted: {cause}"))
    } else if error.is_connect() {
        Unavailable.because(format!("the server cannot be reached: {cause}"))
    } else {
        Unavailable.because(format!("the connection broke: {cause}"))
    }
}
