//! The secret that lets a client in, and the hexadecimal in which secrets and hashes are written.

use std::fmt;

use ring::rand::{SecureRandom, SystemRandom};

/// 128 random bits. Comparing two takes the same time wherever they differ, and `Debug` hides them.
#[derive(Clone, Copy, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Token(pub [u8; 16]);

impl Token {
    pub fn random() -> Self {
        let mut bytes = [0; 16];
        SystemRandom::new().fill(&mut bytes).expect("the system has no source of randomness");
        Self(bytes)
    }

    pub fn parse(text: &str) -> Option<Self> {
        from_hex(text).map(Self)
    }

    pub fn to_hex(self) -> String {
        to_hex(&self.0)
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        std::hint::black_box(u128::from_le_bytes(self.0) ^ u128::from_le_bytes(other.0)) == 0
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Token(..)")
    }
}

pub(crate) fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn from_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    let digits: Vec<u32> = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    (digits.len() == 2 * N)
        .then(|| std::array::from_fn(|at| (digits[2 * at] * 16 + digits[2 * at + 1]) as u8))
}
