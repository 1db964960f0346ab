//! `http://`, `https://` and `s3://` addresses, and the form of each that is safe to show.

use reqwest::Url;

use super::error::WebErrorKind::Malformed;
use super::error::WebFault;

const MAX_BYTES: usize = 16 << 10;

/// It has no `Debug`, as its URL may hold secrets.
#[derive(Clone)]
pub(super) enum WebAddress {
    Http(Url),
    /// The key is as it was written, so `%` and `+` in it are themselves.
    S3 {
        bucket: String,
        key: String,
    },
}

/// Whether `text` starts with a scheme and `://`, and so is not the path of a file.
pub fn is_address(text: &str) -> bool {
    // One letter is a drive.
    text.split_once("://").is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+')
    })
}

/// An address less its user, password, query and fragment. Any other text stays as it is.
pub fn without_secrets(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://").filter(|_| is_address(text)) else {
        return text.into();
    };
    if let Ok(address) = WebAddress::parse(text) {
        return address.shown();
    }
    // An `@` after a `?` may end a password, or lie in the query.
    let end = rest.find(['?', '#']).unwrap_or(rest.len());
    let place = rest.get(rest.rfind('@').map_or(0, |at| at + 1)..end).unwrap_or("…");
    format!("{scheme}://{}", String::from_iter(place.chars().take(256)))
}

impl WebAddress {
    pub fn parse(text: &str) -> Result<Self, WebFault> {
        if text.len() > MAX_BYTES {
            return Err(Malformed.because(format!("an address is at most {} KiB", MAX_BYTES >> 10)));
        }
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        match scheme.to_ascii_lowercase().as_str() {
            "http" | "https" => Url::parse(text)
                .map(Self::Http)
                .map_err(|cause| Malformed.because(format!("the address is malformed: {cause}"))),
            "s3" => Self::in_bucket(rest).map_err(|cause| Malformed.because(cause)),
            _ => Err(Malformed.because("expected an http://, https:// or s3:// address")),
        }
    }

    fn in_bucket(rest: &str) -> Result<Self, &'static str> {
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || ".-_".contains(c);
        if bucket.contains([':', '@']) || rest.contains(['?', '#']) {
            Err("an s3:// address holds no credentials, port or query; \
                 set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL")
        } else if !bucket.starts_with(|c: char| c.is_ascii_alphanumeric())
            || !bucket.chars().all(is_plain)
        {
            Err("expected s3://BUCKET/KEY, with only letters, digits, dots and dashes in BUCKET")
        } else if key.split('/').any(|part| part == "." || part == "..") {
            Err("a key cannot have `.` or `..` between its slashes")
        } else {
            Ok(Self::S3 { bucket: bucket.into(), key: key.into() })
        }
    }

    /// The address of `name`, if this is that of a folder.
    pub fn join(&self, name: &str) -> Self {
        let within = |folder: &str| format!("{}/{name}", folder.trim_end_matches('/'));
        let mut joined = self.clone();
        match &mut joined {
            Self::Http(url) => url.set_path(&within(url.path())),
            Self::S3 { key, .. } => *key = within(key).trim_start_matches('/').into(),
        }
        joined
    }

    pub fn shown(&self) -> String {
        match self {
            Self::Http(url) => format!("{}{}", url.origin().ascii_serialization(), url.path()),
            Self::S3 { bucket, key } => format!("s3://{bucket}/{key}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_what_has_a_scheme_is_an_address() {
        for path in ["valley.pack", "C://worlds/a.pack", "a/b://c", "builtin:barn", "://", ""] {
            assert!(!is_address(path), "{path}");
            assert_eq!(without_secrets(path), path);
        }
        assert_eq!(
            without_secrets("HTTPS://me:pw@Host:443/a b.pack?sig=1#x"),
            "https://host/a%20b.pack"
        );
        assert_eq!(without_secrets("ftp://me:pw@host/a.pack?sig=1"), "ftp://host/a.pack");
    }

    proptest! {
        #![proptest_config(crate::web::seeded())]
        #[test]
        fn no_secret_is_shown_even_of_an_address_that_is_malformed(
            scheme in "https?|s3|ftp",
            password in "(me:[a-z%:@ ]{0,3}SECRET[a-z%:@ ]{0,3}@)?",
            place in "[a-z.:\\[ ]{0,9}/[a-z/. %]{0,9}",
            query in "([?#][a-z=&@/]{0,6}SECRET[a-z=&@/]{0,6})?",
        ) {
            let text = format!("{scheme}://{password}{place}{query}");
            let shown = without_secrets(&text);
            prop_assert!(!shown.to_uppercase().contains("SECRET"), "{shown}");
        }
    }
}
