//! Cutting an image into a pyramid of pages, holding only one row of pages for each mip.

use std::collections::VecDeque;

use rainshadow_asset::import::raster::{
    ColourOptions, DrapedRows, Raster, TerrainGrid, draped_colours,
};
use rainshadow_asset::mips::{TexelKind, average};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::progress::Progress;
use rainshadow_core::with_feature;
use rayon::prelude::*;

use super::container::PackWriter;
use super::imagery::{AREA_ENTRY, SIZE_ENTRY};
use super::{CacheKey, Imagery, ImageryPage};

type Row = Vec<[u8; 4]>;

/// The files that imagery is made from, and how.
pub(crate) struct ImagerySource {
    pub rasters: Vec<Raster>,
    /// Absent if they are stretched over the terrain.
    pub grid: Option<TerrainGrid>,
    pub options: ColourOptions,
    pub key: CacheKey,
}

pub(crate) fn add_imagery(
    writer: &mut PackWriter<'_, '_>,
    source: &ImagerySource,
    progress: &Progress,
) -> Result<()> {
    let DrapedRows { size, area, mut rows } =
        draped_colours(&source.rasters, source.grid.as_ref(), &source.options)?;
    writer.add(SIZE_ENTRY, bytemuck::bytes_of(&size.to_array()))?;
    writer.add(AREA_ENTRY, bytemuck::bytes_of(&[area.min.to_array(), area.max.to_array()]))?;
    let halve = |size: &[u32; 2]| {
        (size[0].max(size[1]) > Imagery::PAYLOAD).then(|| size.map(|side| side.div_ceil(2)))
    };
    let mip = |size| Mip { size, rows: VecDeque::new(), rows_seen: 0, page_rows_written: 0 };
    let mut mips = Vec::from_iter(std::iter::successors(Some(size.into()), halve).map(mip));
    for done in 1..=size.y {
        let mut arriving = Some(rows()?);
        for (index, mip) in (0..).zip(&mut mips) {
            let Some(row) = arriving else { break };
            arriving = mip.push(row);
            mip.write_pages(index, writer)?;
        }
        progress.report("Packing imagery", done as f32 / size.y as f32);
    }
    Ok(())
}

struct Mip {
    size: [u32; 2],
    /// The latest rows, as many as a page is high.
    rows: VecDeque<Row>,
    rows_seen: u32,
    page_rows_written: u32,
}

impl Mip {
    /// Those whose rows have all arrived.
    fn write_pages(&mut self, mip: u32, writer: &mut PackWriter<'_, '_>) -> Result<()> {
        while self.has_page_row() {
            let y = self.page_rows_written;
            let pages = (0..self.size[0].div_ceil(Imagery::PAYLOAD)).into_par_iter();
            let encode = |x| with_feature!("imagery", super::uastc::encode(&self.page(x, y)));
            let files: Vec<std::result::Result<Vec<u8>, String>> = pages.map(encode).collect();
            for (x, file) in (0..).zip(files) {
                let file = file.map_err(|cause| Error::argument("imagery", cause))?;
                writer.add(&ImageryPage { mip, x, y }.entry(), &file)?;
            }
            self.page_rows_written += 1;
        }
        Ok(())
    }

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
