//! Answers that say no, and the helpers that every kind of request uses.

use std::io::ErrorKind;

use axum::http::header::{AsHeaderName, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

/// A status, and one sentence for a person. It names no path of the server's.
pub(super) struct HttpRefusal(StatusCode, String);

pub(super) type HttpAnswer<T = Response> = Result<T, HttpRefusal>;

pub(super) fn refuse(status: StatusCode, cause: impl ToString) -> HttpRefusal {
    HttpRefusal(status, cause.to_string())
}

impl From<std::io::Error> for HttpRefusal {
    fn from(error: std::io::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => StatusCode::FORBIDDEN,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => StatusCode::INSUFFICIENT_STORAGE,
            ErrorKind::ResourceBusy => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        // tempfile adds the path to its errors.
        refuse(status, error.to_string().split(" at path ").next().unwrap_or_default())
    }
}

impl IntoResponse for HttpRefusal {
    fn into_response(self) -> Response {
        let mut response = (self.0, self.1 + "\n").into_response();
        let hint = match self.0 {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((RETRY_AFTER, "1"))
            }
            _ => None,
        };
        response
            .headers_mut()
            .extend(hint.map(|(name, text)| (name, HeaderValue::from_static(text))));
        response
    }
}

/// A header that is not text reads as empty, which no check accepts.
pub(super) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Runs `work` where it may wait for the disk. It goes on to its end even if the client has left.
pub(super) async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> HttpAnswer<T> + Send + 'static,
) -> HttpAnswer<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|error| refuse(StatusCode::INTERNAL_SERVER_ERROR, error))?
}
