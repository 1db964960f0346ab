//! Reaching an S3 bucket: where its objects lie, and Signature Version 4.
//!
//! Only `object_store`'s signer is used, which opens no connection. So nothing ever asks a cloud's
//! metadata address for credentials, and a bucket gets the same retries and checks as any web server.

use std::sync::Arc;

use bytes::Bytes;
use object_store::aws::{AwsAuthorizer, AwsCredential};
use object_store::client::HttpRequest;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::HeaderMap;
use reqwest::{Method, Url};

use super::error::WebErrorKind::Malformed;
use super::error::WebFault;

/// What a signature expects to be escaped in a key.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// How `s3://` addresses are reached. Without credentials requests are not signed, which suits a public bucket.
#[derive(Clone, Default)]
#[must_use]
pub struct S3Access {
    endpoint: Option<String>,
    region: Option<String>,
    keys: Option<Arc<[String; 2]>>,
    session_token: Option<String>,
}

impl S3Access {
    /// Amazon's S3 in `us-east-1`, with no credentials.
    pub fn new() -> Self {
        Self::default()
    }

    /// From `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY`, `AWS_SESSION_TOKEN`, `AWS_REGION` or
    /// `AWS_DEFAULT_REGION`, and `AWS_ENDPOINT_URL_S3` or `AWS_ENDPOINT_URL`.
    pub fn from_env() -> Self {
        let get = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let keys = [get("AWS_ACCESS_KEY_ID"), get("AWS_SECRET_ACCESS_KEY")];
        Self {
            endpoint: get("AWS_ENDPOINT_URL_S3").or_else(|| get("AWS_ENDPOINT_URL")),
            region: get("AWS_REGION").or_else(|| get("AWS_DEFAULT_REGION")),
            keys: (keys != [None, None]).then(|| keys.map(Option::unwrap_or_default).into()),
            session_token: get("AWS_SESSION_TOKEN"),
        }
    }

    /// The `http://` or `https://` address of a store other than Amazon's.
    pub fn endpoint(self, address: impl Into<String>) -> Self {
        Self { endpoint: Some(address.into()), ..self }
    }

    /// The bucket's region, such as `eu-west-2`.
    pub fn region(self, name: impl Into<String>) -> Self {
        Self { region: Some(name.into()), ..self }
    }

    /// Has requests signed.
    pub fn credentials(self, key_id: impl Into<String>, secret: impl Into<String>) -> Self {
        Self { keys: Some([key_id.into(), secret.into()].into()), ..self }
    }

    /// Goes with temporary credentials.
    pub fn session_token(self, token: impl Into<String>) -> Self {
        Self { session_token: Some(token.into()), ..self }
    }

    pub(super) fn has_credentials(&self) -> bool {
        self.keys.is_some()
    }

    fn region_name(&self) -> &str {
        self.region.as_deref().unwrap_or("us-east-1")
    }

    pub(super) fn url(&self, bucket: &str, key: &str) -> Result<Url, WebFault> {
        let (region, key) = (self.region_name(), utf8_percent_encode(key, ESCAPED));
        if !region.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(Malformed.because("the S3 region may have only letters, digits and dashes"));
        }
        if self.keys.as_ref().is_some_and(|keys| keys.iter().any(String::is_empty)) {
            return Err(Malformed.because("S3 credentials need both a key id and a secret"));
        }
        let is_host_name =
            bucket.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        let url = match &self.endpoint {
            Some(endpoint) => format!("{}/{bucket}/{key}", endpoint.trim_end_matches('/')),
            None if is_host_name => format!("https://{bucket}.s3.{region}.amazonaws.com/{key}"),
            None => format!("https://s3.{region}.amazonaws.com/{bucket}/{key}"),
        };
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && (url.username(), url.password()) == ("", None)
                && (url.query(), url.fragment()) == (None, None)
        };
        let cause =
            "the S3 endpoint has to be an http:// or https:// address with no user or query";
        Url::parse(&url).ok().filter(is_plain).ok_or_else(|| Malformed.because(cause))
    }

    /// The headers that authorise a request.
    pub(super) fn sign(
        &self,
        method: &Method,
        url: &Url,
        body: &Bytes,
    ) -> Result<HeaderMap, WebFault> {
        let Some([key_id, secret_key]) = self.keys.as_deref().cloned() else {
            return Ok(HeaderMap::new());
        };
        let credential = AwsCredential { key_id, secret_key, token: self.session_token.clone() };
        let unsignable =
            || Malformed.because("the S3 credentials hold a character that cannot be sent");
        let mut request = HttpRequest::new(body.clone().into());
        *request.method_mut() = method.clone();
        *request.uri_mut() = url.as_str().parse().map_err(|_| unsignable())?;
        let signer = AwsAuthorizer::new(&credential, "s3", self.region_name());
        signer.try_authorize(&mut request, None).map_err(|_| unsignable())?;
        Ok(std::mem::take(request.headers_mut()))
    }
}

impl std::fmt::Debug for S3Access {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("S3Access").field("region", &self.region).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_lie_where_amazon_or_the_endpoint_has_them() {
        let url =
            |access: S3Access, bucket| access.url(bucket, "a b/c+d.pack").map(String::from).ok();
        let london = || S3Access::new().region("eu-west-2");
        let expected = [
            (london(), "worlds", "https://worlds.s3.eu-west-2.amazonaws.com"),
            (london(), "my.worlds", "https://s3.eu-west-2.amazonaws.com/my.worlds"),
            (london().endpoint("http://localhost:9000/"), "w", "http://localhost:9000/w"),
        ];
        for (access, bucket, start) in expected {
            assert_eq!(url(access, bucket), Some(format!("{start}/a%20b/c%2Bd.pack")));
        }
        let bad =
            [london().region("x/"), london().endpoint("host"), london().credentials("id", "")];
        assert_eq!(bad.map(|access| url(access, "worlds")), [None, None, None]);
    }
}
