//! Lists stored by columns: the first 32-bit word of every item, then the second, and so on.
//!
//! Like words then lie together. A compressor finds a few long matches where it would find many
//! short ones, and passes quickly over the columns that are noise. Blosc's shuffle is the same idea.

use bytemuck::Pod;
use rainshadow_core::codec::{Parsed, Reader, Writer};

type Word = [u8; 4];

pub fn write<T: Pod>(to: &mut Writer, items: &[T]) {
    to.put(items.len() as u32);
    let (start, width) = (to.0.len(), size_of::<T>() / size_of::<Word>());
    to.0.resize(start + size_of_val(items), 0);
    let (rows, columns): (&[Word], _) =
        (bytemuck::cast_slice(items), to.0[start..].as_chunks_mut().0);
    for (place, column) in columns.chunks_mut(items.len().max(1)).enumerate() {
        for (word, row) in column.iter_mut().zip(rows.chunks_exact(width)) {
            *word = row[place];
        }
    }
}

pub fn read<T: Pod>(from: &mut Reader<'_>) -> Parsed<Vec<T>> {
    let (count, width) = (from.get::<u32>()? as usize, size_of::<T>() / size_of::<Word>());
    let columns: &[Word] = from.take(count.saturating_mul(size_of::<T>()))?.as_chunks().0;
    let mut items = vec![T::zeroed(); count];
    let rows: &mut [Word] = bytemuck::cast_slice_mut(&mut items);
    for (place, column) in columns.chunks(count.max(1)).enumerate() {
        for (word, row) in column.iter().zip(rows.chunks_exact_mut(width)) {
            row[place] = *word;
        }
    }
    Ok(items)
}
