//! `http://[TOKEN@]HOST:PORT[/NAME]`.

use rainshadow_core::error::{Error, Result};
use reqwest::Url;

use crate::share::name::SharedName;
use crate::token::Token;

pub(in crate::share) struct ShareAddress {
    /// `http://HOST:PORT`, which is what messages show.
    pub origin: String,
    pub token: Option<Token>,
    /// Of a world, or of a folder that holds one.
    pub name: Option<SharedName>,
}

impl ShareAddress {
    pub fn parse(text: &str) -> Result<Self> {
        let fault = |cause: &dyn std::fmt::Display| Error::argument("the server's address", cause);
        let url = Url::parse(text).map_err(|error| fault(&error))?;
        if url.scheme() != "http" || url.query().is_some() || url.password().is_some() {
            return Err(fault(&"expected http://HOST:PORT, or http://TOKEN@HOST:PORT"));
        }
        let token = Some(url.username()).filter(|token| !token.is_empty()).map(|token| {
            Token::parse(token).ok_or_else(|| fault(&"a token is 32 hexadecimal digits"))
        });
        let path = Some(url.path().trim_matches('/')).filter(|path| !path.is_empty());
        Ok(Self {
            origin: url.origin().ascii_serialization(),
            token: token.transpose()?,
            name: path.map(SharedName::from_url).transpose().map_err(|cause| fault(&cause))?,
        })
    }

    /// For this server's mirrors in the cache.
    pub fn folder_name(&self) -> String {
        let is_odd = |letter: char| !letter.is_ascii_alphanumeric() && letter != '.';
        self.origin.replacen("://", "-", 1).replace(is_odd, "-")
    }
}
