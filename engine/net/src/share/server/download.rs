//! Sending files, the list of them, and built results.

use std::fs::File;
use std::io::{ErrorKind, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{
    ACCEPT_RANGES, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, ETAG, IF_MATCH, IF_NONE_MATCH,
    IF_RANGE, RANGE,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use rainshadow_core::built::BuildKey;
use tokio::io::AsyncReadExt;

use super::index::FolderScan;
use super::refusal::{HttpAnswer, header, on_disk, refuse};
use super::site::ShareSite;
use crate::share::folder::FileStamp;
use crate::share::limits::POLL_TIME;
use crate::share::name::SharedName;
use crate::share::protocol::range_in;
use crate::share::version::FileVersion;

const CHUNK_BYTES: u64 = 256 << 10;

fn listing_of(scan: &FolderScan) -> Response {
    let headers = [(ETAG, scan.version.to_tag()), (CONTENT_TYPE, "application/json".into())];
    (headers, scan.listing.clone()).into_response()
}

pub(super) async fn listing(site: Arc<ShareSite>) -> HttpAnswer {
    on_disk(move || {
        site.index.refresh();
        Ok(listing_of(&site.index.current()))
    })
    .await
}

/// The listing, as soon as it differs from the client's.
pub(super) async fn news(site: &ShareSite, headers: &HeaderMap) -> HttpAnswer {
    let known = header(headers, IF_NONE_MATCH).and_then(FileVersion::from_tag);
    let mut scans = site.index.latest.subscribe();
    let newer = scans.wait_for(|scan| Some(scan.version) != known);
    Ok(match tokio::time::timeout(POLL_TIME, newer).await {
        Ok(Ok(scan)) => listing_of(&scan),
        _ => StatusCode::NOT_MODIFIED.into_response(),
    })
}

pub(super) async fn file(
    site: Arc<ShareSite>,
    name: SharedName,
    headers: &HeaderMap,
) -> HttpAnswer {
    let is_conditional = headers.contains_key(IF_MATCH);
    let changed = || refuse(StatusCode::PRECONDITION_FAILED, "it has changed");
    let (file, size, version) = on_disk(move || {
        let missing = || refuse(StatusCode::NOT_FOUND, format!("`{name}` is not shared"));
        let (file, found) = site.index.folder.open(&name)?.ok_or_else(missing)?;
        let (stamp, indexed) =
            (FileStamp::of(&found), || site.index.current().files.get(&name).copied());
        if indexed().is_none_or(|indexed| indexed.stamp != stamp) {
            site.index.refresh();
        }
        match indexed().ok_or_else(missing)? {
            indexed if indexed.stamp == stamp => Ok((file, found.len(), indexed.listed.sha256.0)),
            _ if is_conditional => Err(changed()),
            _ => Err(refuse(StatusCode::SERVICE_UNAVAILABLE, "it is being written")),
        }
    })
    .await?;
    let is_in = |tags: &str| {
        tags == "*" || tags.split(',').any(|tag| FileVersion::from_tag(tag) == Some(version))
    };
    let matches = |name| header(headers, name).map(is_in);
    if matches(IF_MATCH) == Some(false) {
        return Err(changed());
    }
    let range = header(headers, RANGE).filter(|_| matches(IF_RANGE) != Some(false));
    let answer = match range.and_then(|range| range_in(range, size)) {
        _ if matches(IF_NONE_MATCH) == Some(true) => StatusCode::NOT_MODIFIED.into_response(),
        None => stream(file, 0..size)?,
        Some(range) if range.is_empty() => {
            let whole = [(CONTENT_RANGE, format!("bytes */{size}"))];
            (StatusCode::RANGE_NOT_SATISFIABLE, whole).into_response()
        }
        Some(range) => {
            let part = [(CONTENT_RANGE, format!("bytes {}-{}/{size}", range.start, range.end - 1))];
            (StatusCode::PARTIAL_CONTENT, part, stream(file, range)?).into_response()
        }
    };
    Ok(([(ETAG, version.to_tag()), (ACCEPT_RANGES, "bytes".into())], answer).into_response())
}

pub(super) async fn built(site: Arc<ShareSite>, key: BuildKey) -> HttpAnswer {
    let found = on_disk(move || Ok(site.shelf.open(key)?)).await?;
    let (file, found) =
        found.ok_or_else(|| refuse(StatusCode::NOT_FOUND, "it has not been built"))?;
    stream(file, 0..found.len())
}

fn stream(mut file: File, range: Range<u64>) -> HttpAnswer {
    file.seek(SeekFrom::Start(range.start))?;
    let length = range.end - range.start;
    let file = tokio::fs::File::from_std(file).take(length);
    let chunks = futures_util::stream::try_unfold(file, |mut file| async move {
        if file.limit() == 0 {
            return Ok(None);
        }
        let mut chunk = Vec::with_capacity(file.limit().min(CHUNK_BYTES) as usize);
        match file.read_buf(&mut chunk).await? {
            0 => Err(std::io::Error::from(ErrorKind::UnexpectedEof)),
            _ => Ok(Some((chunk, file))),
        }
    });
    let headers =
        [(CONTENT_LENGTH, length.to_string()), (CONTENT_TYPE, "application/octet-stream".into())];
    Ok((headers, Body::from_stream(chunks)).into_response())
}
