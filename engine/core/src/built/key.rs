//! The name of a built result.

use std::fmt::Display;
use std::io::Read;

use xxhash_rust::xxh3::Xxh3;

/// Names a built result on every machine: the 128-bit XXH3 of all that it is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BuildKey([u8; 16]);

impl BuildKey {
    /// The first input should say what is built. Packs store keys, so this can never change.
    pub fn of<'a>(inputs: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut hasher = Xxh3::new();
        for input in inputs {
            hasher.update(&(input.len() as u64).to_le_bytes());
            hasher.update(input);
        }
        Self(hasher.digest128().to_be_bytes())
    }

    /// Of an input that is too large to hold.
    #[doc(hidden)]
    pub fn of_stream(mut input: impl Read) -> std::io::Result<Self> {
        let (mut hasher, mut buffer) = (Xxh3::new(), vec![0; 1 << 16]);
        loop {
            match input.read(&mut buffer)? {
                0 => return Ok(Self(hasher.digest128().to_be_bytes())),
                length => hasher.update(&buffer[..length]),
            }
        }
    }

    /// The key that has these [`Self::bytes`].
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// To store, or to be an input of another key.
    pub fn bytes(&self) -> &[u8; 16] {
        &self.0
    }
}

impl Display for BuildKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:032x}", u128::from_be_bytes(self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_tell_where_one_input_ends() {
        let key = |inputs: &[&str]| BuildKey::of(inputs.iter().map(|input| input.as_bytes()));
        assert_ne!(key(&["ab", "c"]), key(&["a", "bc"]));
        // XXH3's published value for no input.
        assert_eq!(key(&[]).to_string(), "99aa06d3014798d86001c324468d497f");
    }
}
