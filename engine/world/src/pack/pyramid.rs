//! Cutting an image into a pyramid of pages, holding only one row of pages for each mip.

use std::collections::VecDeque;
use std::path::Path;

use rainshadow_asset::import::{RowSink, read_rows};
use rainshadow_asset::mips::{TexelKind, average};
use rainshadow_core::error::{InFile, Result};
use rainshadow_core::progress::Progress;
use rainshadow_core::with_feature;
use rayon::prelude::*;

use super::container::PackWriter;
use super::imagery::SIZE_ENTRY;
use super::{Imagery, ImageryPage};

type Row = Vec<[u8; 4]>;

pub(crate) fn add_imagery(
    writer: &mut PackWriter<'_, '_>,
    image: &Path,
    progress: &Progress,
) -> Result<()> {
    read_rows(image, &mut Pyramid { writer, image, progress, mips: Vec::new() })
}

struct Pyramid<'a, 'writer, 'file> {
    writer: &'a mut PackWriter<'writer, 'file>,
    image: &'a Path,
    progress: &'a Progress,
    mips: Vec<Mip>,
}

struct Mip {
    size: [u32; 2],
    /// The latest rows, as many as a page is high.
    rows: VecDeque<Row>,
    rows_seen: u32,
    page_rows_written: u32,
}

impl RowSink for Pyramid<'_, '_, '_> {
    fn begin(&mut self, size: [u32; 2]) -> Result<()> {
        let halve = |size: &[u32; 2]| {
            (size[0].max(size[1]) > Imagery::PAYLOAD).then(|| size.map(|side| side.div_ceil(2)))
        };
        let mip = |size| Mip { size, rows: VecDeque::new(), rows_seen: 0, page_rows_written: 0 };
        self.mips = std::iter::successors(Some(size), halve).map(mip).collect();
        self.writer.add(SIZE_ENTRY, size.map(u32::to_le_bytes).as_flattened())
    }

    fn row(&mut self, pixels: Row) -> Result<()> {
        let mut arriving = Some(pixels);
        for (index, mip) in self.mips.iter_mut().enumerate() {
            let Some(row) = arriving else { break };
            arriving = mip.push(row);
            while mip.has_page_row() {
                let y = mip.page_rows_written;
                let pages = (0..mip.size[0].div_ceil(Imagery::PAYLOAD)).into_par_iter();
                let encode = |x| with_feature!("imagery", super::uastc::encode(&mip.page(x, y)));
                let files: Vec<std::result::Result<Vec<u8>, String>> = pages.map(encode).collect();
                for (x, file) in (0..).zip(files) {
                    self.writer.add(
                        &ImageryPage { mip: index as u32, x, y }.entry(),
                        &file.in_file(self.image)?,
                    )?;
                }
                mip.page_rows_written += 1;
            }
        }
        self.progress
            .report("Packing imagery", self.mips[0].rows_seen as f32 / self.mips[0].size[1] as f32);
        Ok(())
    }
}

impl Mip {
    /// Returns a row of the next mip whenever one is complete.
    fn push(&mut self, row: Row) -> Option<Row> {
        if self.rows.len() == Imagery::PAGE_SIDE as usize {
            self.rows.pop_front();
        }
        self.rows.push_back(row);
        self.rows_seen += 1;
        let last = self.rows_seen - 1;
        (last % 2 == 1 || self.rows_seen == self.size[1])
            .then(|| halve(self.row(last & !1), self.row(last)))
    }

    fn row(&self, y: u32) -> &Row {
        &self.rows[self.rows.len() - (self.rows_seen - y) as usize]
    }

    fn has_page_row(&self) -> bool {
        let top = self.page_rows_written * Imagery::PAYLOAD;
        top < self.size[1]
            && self.rows_seen >= (top + Imagery::PAYLOAD + Imagery::BORDER).min(self.size[1])
    }

    /// Past the image's edges, the edge texels repeat.
    fn page(&self, x: u32, y: u32) -> Vec<[u8; 4]> {
        let texels = |page: u32, side: u32| {
            (0..Imagery::PAGE_SIDE).map(move |texel| {
                (page * Imagery::PAYLOAD + texel).saturating_sub(Imagery::BORDER).min(side - 1)
            })
        };
        let rows = texels(y, self.size[1]).map(|y| self.row(y));
        rows.flat_map(|row| texels(x, self.size[0]).map(|x| row[x as usize])).collect()
    }
}

fn halve(upper: &Row, lower: &Row) -> Row {
    upper
        .chunks(2)
        .zip(lower.chunks(2))
        .map(|(upper, lower)| average(upper.iter().chain(lower), TexelKind::Translucent))
        .collect()
}
