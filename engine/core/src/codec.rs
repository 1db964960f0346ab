//! The one byte codec, for packs and saved states. Every platform that wgpu runs on is
//! little-endian, so values are stored as they lie in memory.

use std::io::Read;

use bytemuck::Pod;

/// The error says what is wrong with an entry, without naming it.
pub type Parsed<T> = Result<T, String>;

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn put<T: Pod>(&mut self, value: T) {
        self.0.extend_from_slice(bytemuck::bytes_of(&value));
    }

    pub fn list<T: Pod>(&mut self, items: &[T]) {
        self.put(items.len() as u32);
        self.0.extend_from_slice(bytemuck::cast_slice(items));
    }

    pub fn text(&mut self, text: &str) {
        self.list(text.as_bytes());
    }

    /// An option is a list of none or one.
    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let items = items.into_iter();
        self.put(items.len() as u32);
        items.for_each(|item| write(self, item));
    }

    pub fn compressed(self) -> Vec<u8> {
        zstd::bulk::compress(&self.0, 3).expect("compressing in memory cannot fail")
    }
}

/// Gives up, without having allocated more, if there are over `limit` bytes.
pub fn decompress(bytes: &[u8], limit: u64) -> Parsed<Vec<u8>> {
    let mut plain = Vec::new();
    zstd::Decoder::with_buffer(bytes)
        .and_then(|decoder| decoder.take(limit.saturating_add(1)).read_to_end(&mut plain))
        .map_err(|error| error.to_string())?;
    (plain.len() as u64 <= limit).then_some(plain).ok_or("it is larger than it claims".into())
}

pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| "it ends too soon".into())
    }

    pub fn get<T: Pod>(&mut self) -> Parsed<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn list<T: Pod>(&mut self) -> Parsed<Vec<T>> {
        let length = (self.get::<u32>()? as usize).saturating_mul(size_of::<T>());
        self.take(length).map(bytemuck::pod_collect_to_vec)
    }

    /// A list of bytes, where it lies.
    pub fn bytes(&mut self) -> Parsed<&'a [u8]> {
        let length = self.get::<u32>()?;
        self.take(length as usize)
    }

    pub fn text(&mut self) -> Parsed<String> {
        String::from_utf8(self.list()?).map_err(|error| error.to_string())
    }

    pub fn each<T>(&mut self, mut read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items: Parsed<Vec<T>> = (0..self.get::<u32>()?).map(|_| read(self)).collect();
        items.map(|items| items.into_boxed_slice().into_vec())
    }

    pub fn option<T>(&mut self, read: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        Ok(self.each(read)?.pop())
    }

    /// The item of `items` whose place comes next.
    pub fn pick<'b, T>(&mut self, items: &'b [T]) -> Parsed<&'b T> {
        items.get(self.get::<u32>()? as usize).ok_or_else(|| STRAY_INDEX.into())
    }

    /// Three to a triangle, each below `vertices`.
    pub fn indices<T: Pod + Into<u32>>(&mut self, vertices: usize) -> Parsed<Vec<T>> {
        let indices = self.list::<T>()?;
        let is_sound = indices.len().is_multiple_of(3)
            && indices.iter().all(|index| ((*index).into() as usize) < vertices);
        is_sound.then_some(indices).ok_or_else(|| STRAY_INDEX.into())
    }
}

pub const STRAY_INDEX: &str = "an index in it is out of range";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn what_is_written_is_read_back_and_no_part_of_it_passes_for_the_whole() {
        let mut random = Random::new(1);
        for _ in 0..100 {
            let list = Vec::from_iter((0..random.bits() % 9).map(|_| random.bits() as u16));
            let text = "é".repeat(random.bits() as usize % 5);
            let option = Some(random.bits()).filter(|bits| bits % 2 == 0);
            let mut to = Writer::default();
            to.list(&list);
            to.text(&text);
            to.each(option, Writer::put);

            let read = |bytes| -> Parsed<(Vec<u16>, String, Option<u64>)> {
                let mut from = Reader(bytes);
                Ok((from.list()?, from.text()?, from.option(Reader::get)?))
            };
            assert_eq!(read(&to.0), Ok((list, text, option)));
            assert!((0..to.0.len()).all(|length| read(&to.0[..length]).is_err()));
        }
    }
}
