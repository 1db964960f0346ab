//! The values of a USDC file. Each is 64 bits: three flags, a type, and the value or its offset.

use std::cell::Cell;

use rainshadow_core::codec::{Reader, STRAY_INDEX};

use super::Result;
use super::layer::UsdValue;

/// Of all that is decoded from one file, in which values may share their bytes.
const MAX_DECODED_BYTES: u64 = 2 << 30;
const IS_ARRAY: u64 = 1 << 63;
const IS_INLINED: u64 = 1 << 62;
const IS_COMPRESSED: u64 = 1 << 61;

const STRING: u8 = 10;
const TOKEN: u8 = 11;
const ASSET_PATH: u8 = 12;
const MATRIX: u8 = 15;
const QUATERNIONS: [u8; 3] = [16, 17, 18];
const PATH_LIST: u8 = 34;
const SPECIFIER: u8 = 42;
const TIME_SAMPLES: u8 = 46;

#[derive(Clone, Copy, PartialEq)]
enum UsdScalar {
    Byte,
    Int,
    Half,
    Float,
    Double,
}
use UsdScalar::{Byte, Double, Float, Half, Int};

impl UsdScalar {
    /// With how many of them make one value of a type.
    fn of(kind: u8) -> Option<(Self, usize)> {
        let in_turn = |first: u8| [Double, Float, Half, Int][usize::from(kind - first) % 4];
        Some(match kind {
            1 | 2 => (Byte, 1),
            3 | 4 => (Int, 1),
            7 => (Half, 1),
            8 => (Float, 1),
            9 => (Double, 1),
            MATRIX => (Double, 16),
            16..=18 => (in_turn(16), 4),
            19..=30 => (in_turn(19), usize::from(kind - 19) / 4 + 2),
            _ => return None,
        })
    }

    fn read(self, from: &mut Reader<'_>, count: u64) -> Result<Vec<f64>> {
        let one = |_| match self {
            Byte => from.get::<i8>().map(f64::from),
            Int => from.get::<i32>().map(f64::from),
            Half => from.get().map(|bits| half::f16::from_bits(bits).to_f64()),
            Float => from.get::<f32>().map(f64::from),
            Double => from.get(),
        };
        (0..count).map(one).collect()
    }
}

pub fn item<T>(items: &[T], index: i32) -> Result<&T> {
    items.get(index as usize).ok_or_else(|| STRAY_INDEX.into())
}

pub struct CrateFile<'a> {
    bytes: &'a [u8],
    budget: Cell<u64>,
    pub tokens: Vec<String>,
    /// Each is the number of a token.
    pub strings: Vec<i32>,
    pub paths: Vec<String>,
}

impl<'a> CrateFile<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (tokens, strings, paths) = Default::default();
        Self { bytes, budget: MAX_DECODED_BYTES.into(), tokens, strings, paths }
    }

    pub fn at(&self, offset: u64) -> Result<Reader<'a>> {
        self.bytes.get(offset as usize..).map(Reader).ok_or_else(|| "it ends too soon".into())
    }

    pub fn afford(&self, count: u64, size: usize) -> Result<()> {
        let left = self.budget.get().checked_sub(count.saturating_mul(size as u64));
        let fault = || format!("it decodes to over the limit of {} GiB", MAX_DECODED_BYTES >> 30);
        left.map(|left| self.budget.set(left)).ok_or_else(fault)
    }

    /// One block of LZ4, which holds at most `size` bytes.
    pub fn decompress(&self, from: &mut Reader<'_>, size: u64) -> Result<Vec<u8>> {
        let length = from.get::<u64>()?;
        let [0, block @ ..] = from.take(length as usize)? else {
            return Err("a compressed block is damaged, or over the limit of 2 GiB".into());
        };
        // LZ4 cannot expand by more than this.
        let size = size.min(256 * length);
        self.afford(size, 1)?;
        lz4_flex::block::decompress(block, size as usize).map_err(crate::import::damaged)
    }

    /// Each is a step from the last. Two bits say whether it is the commonest step, or how wide it is.
    pub fn integers(&self, from: &mut Reader<'_>, count: u64) -> Result<Vec<i32>> {
        self.afford(count, 4)?;
        let bytes = self.decompress(from, 4 + count.div_ceil(4) + 4 * count)?;
        let mut from = Reader(&bytes);
        let (commonest, codes) = (from.get::<i32>()?, from.take(count.div_ceil(4) as usize)?);
        let mut sum = 0i32;
        let next = |place: usize| {
            sum = sum.wrapping_add(match (codes[place / 4] >> (2 * (place % 4))) & 3 {
                0 => commonest,
                1 => from.get::<i8>()?.into(),
                2 => from.get::<i16>()?.into(),
                _ => from.get()?,
            });
            Ok(sum)
        };
        (0..count as usize).map(next).collect()
    }

    /// Of time samples, it is the first.
    pub fn value(&self, mut bits: u64) -> Result<UsdValue> {
        let parts = |bits: u64| ((bits >> 48) as u8, bits & 0xFFFF_FFFF_FFFF);
        if let (TIME_SAMPLES, offset) = parts(bits) {
            // One jump leads to the times, and the next to the values.
            let jump = |offset: u64| self.at(offset)?.get().map(|by| offset.wrapping_add(by));
            let mut from = self.at(jump(jump(offset)?.wrapping_add(8))?)?;
            bits = if from.get::<u64>()? > 0 { from.get()? } else { 0 };
        }
        let (kind, payload) = parts(bits);
        let inlined = payload.to_le_bytes();
        let (mut from, count) = match (bits & IS_ARRAY != 0, bits & IS_INLINED != 0) {
            (true, _) if payload == 0 => return Ok(UsdValue::Other),
            (true, _) => (self.at(payload + 8)?, self.at(payload)?.get()?),
            (false, true) => (Reader(&inlined), 1),
            (false, false) => (self.at(payload)?, 1),
        };
        let mut numbers = match (kind, UsdScalar::of(kind)) {
            (TOKEN | ASSET_PATH, _) => {
                return self.words(&mut from, count, |at| item(&self.tokens, at));
            }
            (STRING, _) => {
                return self
                    .words(&mut from, count, |at| item(&self.tokens, *item(&self.strings, at)?));
            }
            // The flags are for its lists of explicit, added, prepended and appended paths.
            (PATH_LIST, _) if from.get::<u8>()? & 0b110_0110 != 0 => {
                let count = from.get()?;
                return self.words(&mut from, count, |at| item(&self.paths, at));
            }
            (SPECIFIER, _) => {
                return Ok(UsdValue::Words(vec![
                    item(&["def", "over", "class"], from.get()?)?.to_string(),
                ]));
            }
            (_, None) => return Ok(UsdValue::Other),
            (_, Some((scalar, width))) if bits & IS_INLINED != 0 => {
                inlined_numbers(scalar, width, from)?
            }
            (_, Some((scalar, width))) => {
                self.afford(count, 8 * width)?;
                match bits & IS_COMPRESSED != 0 && count >= 16 {
                    true => self.compressed_numbers(scalar, from, count)?,
                    false => scalar.read(&mut from, count * width as u64)?,
                }
            }
        };
        if QUATERNIONS.contains(&kind) {
            numbers.chunks_mut(4).for_each(|quaternion| quaternion.rotate_right(1));
        }
        Ok(UsdValue::Numbers(numbers))
    }

    fn words<'b>(
        &self,
        from: &mut Reader<'_>,
        count: u64,
        word: impl Fn(i32) -> Result<&'b String>,
    ) -> Result<UsdValue> {
        let next = |_| {
            let word = word(from.get()?)?;
            self.afford(1, size_of::<String>() + word.len()).map(|()| word.clone())
        };
        (0..count).map(next).collect::<Result<_>>().map(UsdValue::Words)
    }

    /// Floats are stored as integers if they are whole, or else as places in a table.
    fn compressed_numbers(
        &self,
        scalar: UsdScalar,
        mut from: Reader<'_>,
        count: u64,
    ) -> Result<Vec<f64>> {
        if scalar == Int || from.get::<u8>()? == b'i' {
            return Ok(self.integers(&mut from, count)?.into_iter().map(f64::from).collect());
        }
        let length = from.get::<u32>()?;
        let table = scalar.read(&mut from, length.into())?;
        self.integers(&mut from, count)?.into_iter().map(|at| item(&table, at).copied()).collect()
    }
}

/// What is too wide for four bytes is narrowed: a double to a float, a vector to bytes, and a
/// matrix to the bytes of its diagonal.
fn inlined_numbers(scalar: UsdScalar, width: usize, mut from: Reader<'_>) -> Result<Vec<f64>> {
    match (scalar, width) {
        (Double, 1) => Float.read(&mut from, 1),
        (_, 1) | (Half, 2) => scalar.read(&mut from, width as u64),
        (_, 16) => {
            let diagonal = Byte.read(&mut from, 4)?;
            Ok((0..16).map(|at| if at % 5 == 0 { diagonal[at / 5] } else { 0.0 }).collect())
        }
        _ => Byte.read(&mut from, width as u64),
    }
}
