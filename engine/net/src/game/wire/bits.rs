//! Bit packing, from the lowest bit of each byte up.

use rainshadow_core::codec::Parsed;

/// The most in a datagram, in bytes. Every path that carries QUIC takes this whole.
pub const MAX_PAYLOAD: usize = 1100;
/// A writer may run over by one record before that is taken back.
const CAPACITY: usize = 3 * MAX_PAYLOAD;

/// Small numbers of either sign become small numbers.
fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

/// It never allocates.
pub struct BitWriter {
    bytes: [u8; CAPACITY + 8],
    bits: usize,
}

impl Default for BitWriter {
    fn default() -> Self {
        Self { bytes: [0; _], bits: 0 }
    }
}

impl BitWriter {
    /// The low `width` bits of a value, which are 32 at most.
    #[inline]
    pub fn put(&mut self, value: u32, width: u32) {
        let word =
            self.bytes[self.bits / 8..].first_chunk_mut().expect("records have a size limit");
        let value = (u64::from(value) & ((1 << width) - 1)) << (self.bits % 8);
        *word = (u64::from_le_bytes(*word) | value).to_le_bytes();
        self.bits += width as usize;
    }

    #[inline]
    pub fn flag(&mut self, is_set: bool) {
        self.put(is_set.into(), 1);
    }

    pub fn id(&mut self, bits: u64) {
        self.put(bits as u32, 32);
        self.put((bits >> 32) as u32, 32);
    }

    /// Seven bits at a time, for as long as it needs.
    pub fn count(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.put(value as u32 | 0x80, 8);
            value >>= 7;
        }
        self.put(value as u32, 8);
    }

    /// Numbers of a like size, which share one width. Zeroes take one bit in all.
    #[inline]
    pub fn group<const N: usize>(&mut self, values: [i32; N]) {
        let values = values.map(zigzag);
        let width = u32::BITS - values.iter().fold(0, |all, value| all | value).leading_zeros();
        self.flag(width > 0);
        if width > 0 {
            self.put(width - 1, 5);
            values.into_iter().for_each(|value| self.put(value, width));
        }
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len() as u64);
        bytes.iter().for_each(|byte| self.put((*byte).into(), 8));
    }

    /// How many bits it has, to [rewind](Self::rewind) to.
    pub fn mark(&self) -> usize {
        self.bits
    }

    pub fn rewind(&mut self, mark: usize) {
        let end = self.bits.div_ceil(8);
        self.bytes[mark.div_ceil(8)..end].fill(0);
        self.bytes[mark / 8] &= (1 << (mark % 8)) - 1;
        self.bits = mark;
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.bits.div_ceil(8)]
    }
}

pub struct BitReader<'a> {
    bytes: &'a [u8],
    bits: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, bits: 0 }
    }

    fn need(&self, bits: u64) -> Parsed<()> {
        let left = (8 * self.bytes.len() - self.bits) as u64;
        (bits <= left).then_some(()).ok_or_else(|| "it ends too soon".into())
    }

    #[inline]
    pub fn get(&mut self, width: u32) -> Parsed<u32> {
        self.need(width.into())?;
        let (rest, mut word) = (&self.bytes[self.bits / 8..], [0; 8]);
        match rest.first_chunk() {
            Some(whole) => word = *whole,
            None => word[..rest.len()].copy_from_slice(rest),
        }
        let value = u64::from_le_bytes(word) >> (self.bits % 8) & ((1 << width) - 1);
        self.bits += width as usize;
        Ok(value as u32)
    }

    pub fn flag(&mut self) -> Parsed<bool> {
        self.get(1).map(|bit| bit != 0)
    }

    /// What `read` gives, if the next bit is set.
    pub fn option<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.flag()?.then(|| read(self)).transpose()
    }

    pub fn id(&mut self) -> Parsed<u64> {
        Ok(u64::from(self.get(32)?) | u64::from(self.get(32)?) << 32)
    }

    /// It is below 2⁵⁶, so that sums of a few cannot overflow.
    pub fn count(&mut self) -> Parsed<u64> {
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.get(8)?;
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err("a number is too large".into())
    }

    /// A count of ticks, packets or inputs.
    pub fn number(&mut self) -> Parsed<u32> {
        let number =
            u32::try_from(self.count()?).ok().filter(|number| *number < u32::MAX - (1 << 20));
        number.ok_or_else(|| "a number is too large".into())
    }

    pub fn group<const N: usize>(&mut self) -> Parsed<[i32; N]> {
        let mut values = [0; N];
        if self.flag()? {
            let width = self.get(5)? + 1;
            for value in &mut values {
                let coded = self.get(width)?;
                *value = (coded >> 1) as i32 ^ -((coded & 1) as i32);
            }
        }
        Ok(values)
    }

    pub fn blob(&mut self) -> Parsed<Vec<u8>> {
        let length = self.count()?;
        self.need(8 * length)?;
        (0..length).map(|_| self.get(8).map(|byte| byte as u8)).collect()
    }
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn what_is_written_is_read_back_and_what_is_taken_back_leaves_no_trace() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let width = (random.bits() % 33) as u32;
            let (value, count) = (random.bits() as u32, random.bits() >> (8 + random.bits() % 56));
            let group = [(); 3].map(|()| random.bits() as i32 >> (random.bits() % 32));
            let blob = Vec::from_iter((0..random.bits() % 9).map(|_| random.bits() as u8));
            let mut to = BitWriter::default();
            to.put(value, width);
            let mark = to.mark();
            to.id(u64::MAX);
            to.rewind(mark);
            to.group(group);
            to.count(count);
            to.blob(&blob);

            let read = |bytes| -> Parsed<_> {
                let mut from = BitReader::new(bytes);
                Ok((from.get(width)?, from.group()?, from.count()?, from.blob()?))
            };
            let value = (u64::from(value) & ((1 << width) - 1)) as u32;
            assert_eq!(read(to.bytes()), Ok((value, group, count, blob)));
            assert!((0..to.bytes().len()).all(|length| read(&to.bytes()[..length]).is_err()));
        }
    }
}
