//! Addressing by content: a file's version is the SHA-256 of its bytes.

use std::fmt;
use std::io::{Read, Write};

use ring::digest::{Context, Digest, SHA256, digest};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::token::{from_hex, to_hex};

/// The version of a shared file, which is the SHA-256 of its bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileVersion([u8; 32]);

impl FileVersion {
    /// The version of a file that holds `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self::from_digest(digest(&SHA256, bytes))
    }

    fn from_digest(digest: Digest) -> Self {
        Self(digest.as_ref().try_into().expect("SHA-256 has 32 bytes"))
    }

    /// Of all that it copies.
    pub(super) fn copy(mut from: impl Read, mut to: impl Write) -> std::io::Result<Self> {
        let (mut context, mut buffer) = (Context::new(&SHA256), vec![0; 1 << 16]);
        loop {
            let length = from.read(&mut buffer)?;
            if length == 0 {
                return Ok(Self::from_digest(context.finish()));
            }
            context.update(&buffer[..length]);
            to.write_all(&buffer[..length])?;
        }
    }

    pub(super) fn read(from: impl Read) -> std::io::Result<Self> {
        Self::copy(from, std::io::sink())
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        from_hex(text).map(Self)
    }

    /// As HTTP's entity tag.
    pub(super) fn to_tag(self) -> String {
        format!("\"{self}\"")
    }

    pub(super) fn from_tag(tag: &str) -> Option<Self> {
        Self::parse(tag.trim().strip_prefix('"')?.strip_suffix('"')?)
    }
}

impl fmt::Display for FileVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&to_hex(&self.0))
    }
}

impl fmt::Debug for FileVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "FileVersion({self})")
    }
}

/// A version in JSON. It is a type of its own, so that serde is no part of the public API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct StoredVersion(pub FileVersion);

impl Serialize for StoredVersion {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for StoredVersion {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let version = FileVersion::parse(&String::deserialize(from)?).map(Self);
        version.ok_or_else(|| serde::de::Error::custom("a SHA-256 is 64 hexadecimal digits"))
    }
}
