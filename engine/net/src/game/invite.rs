//! The one line that a player needs to join.

use std::fmt;
use std::str::FromStr;

use super::error::GameError;
use crate::token::{Token, from_hex, to_hex};

const SCHEME: &str = "rainshadow://";
/// The version of the line's form.
const FORM: &str = "1";

/// A server's address, the hash of its certificate, and its token, as
/// `rainshadow://HOST:PORT/1/CERTIFICATE/TOKEN`. Whoever has it can join, so share it as a password.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    pub(crate) address: String,
    /// SHA-256.
    pub(crate) certificate: [u8; 32],
    pub(crate) token: Token,
}

fn is_address(address: &str) -> bool {
    let is_name = |host: &str| {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || ".-_".contains(letter);
        (1..=253).contains(&host.len()) && host.chars().all(is_plain)
    };
    address.parse::<std::net::SocketAddr>().is_ok()
        || address
            .rsplit_once(':')
            .is_some_and(|(host, port)| is_name(host) && port.parse::<u16>().is_ok())
}

impl Invite {
    /// Its `HOST:PORT`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// The same invite for another `HOST:PORT` that leads to the server, such as a router's.
    pub fn at(&self, address: &str) -> Result<Self, GameError> {
        let own = is_address(address).then(|| Self { address: address.into(), ..self.clone() });
        own.ok_or_else(|| GameError::argument("invite", format!("`{address}` is not a HOST:PORT")))
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (certificate, token) = (to_hex(&self.certificate), self.token.to_hex());
        write!(formatter, "{SCHEME}{}/{FORM}/{certificate}/{token}", self.address)
    }
}

/// Spaces and line breaks are passed over, as mail and terminals wrap long lines. Errors never quote the token.
impl FromStr for Invite {
    type Err = GameError;

    fn from_str(text: &str) -> Result<Self, GameError> {
        let fault = |cause: &str| GameError::argument("invite", cause);
        let text = String::from_iter(text.split_whitespace()).to_lowercase();
        let rest = text
            .trim_matches(['<', '>', '"', '\'', '`', '.', '/', '\u{feff}'])
            .strip_prefix(SCHEME);
        let rest = rest.ok_or_else(|| {
            fault("expected the line that the server printed, which starts with rainshadow://")
        })?;
        let cut_short = || fault("it is cut short or mistyped; copy the whole line");
        let (address, certificate, token) = match Vec::from_iter(rest.split('/'))[..] {
            [address, FORM, certificate, token] => (address, certificate, token),
            [_, form, ..] if form.parse().is_ok_and(|form: u32| form > 1) => {
                return Err(fault("it is from a later release"));
            }
            _ => return Err(cut_short()),
        };
        let (certificate, token) =
            from_hex(certificate).zip(Token::parse(token)).ok_or_else(cut_short)?;
        Self { address: String::new(), certificate, token }.at(address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_invite_survives_being_pasted_and_no_part_of_it_passes_for_the_whole() {
        for address in ["127.0.0.1:4000", "[::1]:9", "play.example.org:443"] {
            let invite =
                Invite { address: address.into(), certificate: [0xAB; 32], token: Token::random() };
            let line = invite.to_string();
            let wrapped = format!("{}\r\n  {}", &line[..70], &line[70..]);
            for pasted in [line.clone(), format!(" <{line}>.\n"), wrapped, line.to_uppercase()] {
                assert_eq!(pasted.parse::<Invite>().unwrap(), invite);
            }
            assert!((0..line.len()).all(|length| line[..length].parse::<Invite>().is_err()));
            let later = line.replace("/1/", "/2/").parse::<Invite>().unwrap_err();
            assert!(later.to_string().contains("later release"));
        }
    }
}
