//! Writing GeoTIFF 1.1, a strip at a time, with deflate.

use std::io::{Seek, SeekFrom, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use super::{OutputRaster, RowSource, SampleKind};

const ASCII: u16 = 2;
const SHORT: u16 = 3;
const LONG: u16 = 4;
const DOUBLE: u16 = 12;
const LONG8: u16 = 16;
/// A raster of more bytes is written as BigTIFF, whose offsets have 64 bits.
const CLASSIC_BYTES: u64 = 3_900_000_000;
const STRIP_BYTES: usize = 1 << 18;
/// Strips are compressed this many at once.
const BATCH: u32 = 16;
const USER_DEFINED: u64 = 32_767;
const METRE: u64 = 9001;

/// A tag's number, its type, and its values' bytes.
struct TiffTag(u16, u16, Vec<u8>);

fn width_of(kind: u16) -> usize {
    match kind {
        ASCII => 1,
        SHORT => 2,
        LONG => 4,
        _ => 8,
    }
}

fn whole(number: u16, kind: u16, values: impl IntoIterator<Item = u64>) -> TiffTag {
    let bytes =
        values.into_iter().flat_map(|value| value.to_le_bytes().into_iter().take(width_of(kind)));
    TiffTag(number, kind, bytes.collect())
}

fn text(number: u16, text: &str) -> TiffTag {
    TiffTag(number, ASCII, [text.as_bytes(), b"\0"].concat())
}

pub(super) fn write(
    to: &mut (impl Write + Seek),
    raster: &OutputRaster<'_>,
    rows: RowSource<'_>,
) -> std::io::Result<()> {
    let ([width, height], bands) = (raster.size.to_array(), raster.bands.len());
    let row_bytes = width as usize * bands * raster.kind.bytes();
    let is_big = row_bytes as u64 * u64::from(height) > CLASSIC_BYTES;
    let strip_rows = (STRIP_BYTES / row_bytes).clamp(1, height as usize) as u32;
    to.write_all(if is_big { b"II\x2B\0\x08\0\0\0\0\0\0\0\0\0\0\0" } else { b"II\x2A\0\0\0\0\0" })?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for first in (0..height).step_by((strip_rows * BATCH) as usize) {
        let bytes = rows(first..height.min(first + strip_rows * BATCH));
        let deflate = |strip: &[u8]| {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(strip).and_then(|()| encoder.finish())
        };
        for strip in
            Vec::from_par_iter(bytes.par_chunks(strip_rows as usize * row_bytes).map(deflate))
        {
            let strip = strip?;
            offsets.push(to.stream_position()?);
            lengths.push(strip.len() as u64);
            to.write_all(&strip)?;
        }
    }
    let (is_colour, offset_kind) =
        (raster.kind == SampleKind::Colour, if is_big { LONG8 } else { LONG });
    let each_band = |number, value: usize| whole(number, SHORT, vec![value as u64; bands]);
    let mut tags = vec![
        whole(256, LONG, [width.into()]),
        whole(257, LONG, [height.into()]),
        each_band(258, 8 * raster.kind.bytes()),
        whole(259, SHORT, [8]),
        whole(262, SHORT, [if is_colour { 2 } else { 1 }]),
        whole(273, offset_kind, offsets),
        whole(277, SHORT, [bands as u64]),
        whole(278, LONG, [strip_rows.into()]),
        whole(279, offset_kind, lengths),
        whole(284, SHORT, [1]),
    ];
    tags.extend((!is_colour && bands > 1).then(|| whole(338, SHORT, vec![0; bands - 1])));
    tags.push(each_band(339, if raster.kind == SampleKind::Metres { 3 } else { 1 }));
    tags.extend(geo_tags(raster));
    write_directory(to, &tags, is_big)
}

fn geo_tags(raster: &OutputRaster<'_>) -> Vec<TiffTag> {
    let doubles =
        |number, values: &[f64]| whole(number, DOUBLE, values.iter().map(|value| value.to_bits()));
    let (corner, cell) = (raster.corner, raster.cell);
    let mut tags = vec![
        doubles(33_550, &[cell.x, cell.y, 0.0]),
        doubles(33_922, &[0.0, 0.0, 0.0, corner.x, corner.y, 0.0]),
    ];
    if let Some(crs) = raster.crs {
        let (code, citation) = (raster.epsg_code(), format!("{}|", crs.definition()));
        let mut keys = vec![[1024, 0, 1, 1 + u64::from(crs.is_geographic())], [1025, 0, 1, 1]];
        keys.extend(code.is_none().then_some([1026, 34_737, citation.len() as u64, 0]));
        keys.push([
            if crs.is_geographic() { 2048 } else { 3072 },
            0,
            1,
            code.unwrap_or(USER_DEFINED),
        ]);
        keys.extend((code.is_none() && !crs.is_geographic()).then_some([3076, 0, 1, METRE]));
        keys.insert(0, [1, 1, 0, keys.len() as u64]);
        tags.push(whole(34_735, SHORT, keys.into_iter().flatten()));
        tags.extend(code.is_none().then(|| text(34_737, &citation)));
    }
    let item = |band: usize, role: &str, value: &str| {
        let (name, value) = (role.to_uppercase(), super::xml_text(value));
        format!(r#"<Item name="{name}" sample="{band}" role="{role}">{value}</Item>"#)
    };
    let names = raster.bands.iter().enumerate().map(|(band, name)| item(band, "description", name));
    let unit = (raster.kind == SampleKind::Metres).then(|| item(0, "unittype", "metre"));
    let items = String::from_iter(names.chain(unit));
    tags.push(text(42_112, &format!("<GDALMetadata>{items}</GDALMetadata>")));
    tags
}

/// Values that are too long for their entries come first, and then the directory itself.
fn write_directory(
    to: &mut (impl Write + Seek),
    tags: &[TiffTag],
    is_big: bool,
) -> std::io::Result<()> {
    let word = if is_big { 8 } else { 4 };
    let mut place = |bytes: &[u8]| -> std::io::Result<[u8; 8]> {
        let at = to.stream_position()?;
        to.write_all(&[&[0][..at as usize % 2], bytes].concat())?;
        Ok(at.next_multiple_of(2).to_le_bytes())
    };
    let mut directory = (tags.len() as u64).to_le_bytes()[..if is_big { 8 } else { 2 }].to_vec();
    for TiffTag(number, kind, bytes) in tags {
        directory.extend([number.to_le_bytes(), kind.to_le_bytes()].as_flattened());
        directory.extend(&((bytes.len() / width_of(*kind)) as u64).to_le_bytes()[..word]);
        let value =
            if bytes.len() > word { place(bytes)?.to_vec() } else { [bytes, &[0; 8][..]].concat() };
        directory.extend(&value[..word]);
    }
    directory.extend(&[0; 8][..word]);
    let start = place(&directory)?;
    to.seek(SeekFrom::Start(word as u64))?;
    to.write_all(&start[..word])
}
