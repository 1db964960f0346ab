//! Reading a range of bytes (RFC 9110, section 14), and going on from where a broken reply left off.

use std::ops::Range;

use bytes::Bytes;
use reqwest::header::{
    CONTENT_ENCODING, CONTENT_RANGE, ETAG, HeaderMap, HeaderValue, LAST_MODIFIED, RANGE,
};
use reqwest::{Method, StatusCode};

use super::error::WebErrorKind::{NotAPack, Unavailable, Unsuitable};
use super::error::WebFault;
use super::retry::Backoff;
use super::status::header_text;
use super::transport::WebResource;

/// A server may send less than it was asked for, but not so little that a range takes endless requests.
const LEAST_PART: u64 = 4096;

/// What a server says of the whole file. If any of it changes, the file may have too.
#[derive(Clone, Default, PartialEq)]
pub(super) struct WebValidator {
    pub length: u64,
    /// Its `ETag`, or else its date.
    tag: Option<HeaderValue>,
}

#[derive(Default)]
pub(super) struct RangeReply {
    /// Fewer than were asked for, if the file ends sooner.
    pub bytes: Vec<u8>,
    pub validator: WebValidator,
}

/// The bytes that a `Content-Range` names, and the length of the whole.
pub(super) fn parse_content_range(text: &str) -> Option<(Range<u64>, u64)> {
    let (span, length) = text.trim().strip_prefix("bytes ")?.split_once('/')?;
    let (first, last) = span.split_once('-')?;
    let [first, last, length] = [first, last, length].map(|number| number.parse::<u64>().ok());
    let (first, last, length) = (first?, last?, length?);
    (first <= last && last < length).then(|| (first..last + 1, length))
}

/// Fails unless `start` is how a pack starts.
pub(super) fn check_start(start: &[u8]) -> Result<(), WebFault> {
    let text = start.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(start).trim_ascii_start();
    Err(NotAPack.because(match text.first() {
        _ if start.starts_with(b"RAINPACK") => return Ok(()),
        None => "the file is empty",
        Some(b'<') => "the server sent a web page, and not a pack; it may want you to sign in",
        Some(_) => "it is not a pack; a web server can only serve what `rainshadow pack` writes",
    }))
}

impl WebResource {
    /// `range` is not empty.
    pub async fn read_range(
        &self,
        range: Range<u64>,
        retries: u32,
    ) -> Result<RangeReply, WebFault> {
        let (mut reply, mut backoff) = (RangeReply::default(), Backoff::new(retries));
        loop {
            let next = range.start + reply.bytes.len() as u64;
            if next == range.end {
                return Ok(reply);
            }
            match self.read_part(next..range.end, &mut reply).await {
                Ok(end) if end >= reply.validator.length => return Ok(reply),
                Ok(_) => {}
                Err(fault) => backoff.after(fault).await?,
            }
        }
    }

    /// Adds to `reply`, and returns how far it has got in the file.
    async fn read_part(&self, wanted: Range<u64>, reply: &mut RangeReply) -> Result<u64, WebFault> {
        let asked = HeaderValue::try_from(format!("bytes={}-{}", wanted.start, wanted.end - 1));
        let headers = HeaderMap::from_iter([(RANGE, asked.expect("digits suit a header"))]);
        let mut response = self.request(Method::GET, &headers, &Bytes::new()).await?;
        let headers = response.headers();
        if header_text(headers, CONTENT_ENCODING).is_some_and(|coding| coding != "identity") {
            return Err(Unsuitable.because(
                "the server compresses it, which spoils ranges; turn that off for packs",
            ));
        }
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::RANGE_NOT_SATISFIABLE => {
                reply.validator = WebValidator::default();
                return Ok(wanted.start);
            }
            _ => {
                check_start(&self.transport.glimpse(&mut response).await)?;
                return Err(Unsuitable.because(
                    "the server ignores range requests and sends the whole file, so it cannot be \
                     streamed; download it, or use a server that has them",
                ));
            }
        }
        let fits = |(sent, length): &(Range<u64>, u64)| {
            let least = wanted.end.min(*length).min(wanted.start.saturating_add(LEAST_PART));
            sent.start == wanted.start && (least..=wanted.end).contains(&sent.end)
        };
        let (sent, length) = (header_text(headers, CONTENT_RANGE).and_then(parse_content_range))
            .filter(fits)
            .ok_or_else(|| {
                Unsuitable.because("the server sent another range than it was asked for")
            })?;
        let tag = headers.get(ETAG).or(headers.get(LAST_MODIFIED)).cloned();
        reply.validator = WebValidator { length, tag };
        let whole = reply.bytes.len() + (sent.end - sent.start) as usize;
        self.transport.receive(&mut response, &mut reply.bytes, whole).await?;
        let cut_short = || Unavailable.because("the server's reply was cut short");
        (reply.bytes.len() == whole).then_some(sent.end).ok_or_else(cut_short)
    }
}
