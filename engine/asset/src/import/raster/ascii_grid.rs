//! ESRI's ASCII grid, `.asc`.

use std::collections::HashMap;
use std::io::Read;
use std::iter::Peekable;

use glam::DVec2;
use rainshadow_core::error::unknown;

use super::files::read_whole;
use super::{
    MAX_WHOLE_SIDE, Raster, RasterHeader, RowReader, RowRequest, Stream, check_window, north_up,
    rows_in_memory,
};
use crate::import::{Result, check_size, damaged};

/// The header lies within this many bytes.
const HEADER_BYTES: u64 = 1 << 16;

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
];

fn number(word: &str, line: usize) -> Result<f64> {
    word.parse().map_err(|_| {
        let hint = if word.contains([',', ';']) {
            "; write decimals with a point, and put spaces between numbers"
        } else {
            ""
        };
        format!("line {line}: `{}` is not a number{hint}", String::from_iter(word.chars().take(30)))
    })
}

fn text_of(bytes: &[u8]) -> Result<String> {
    rainshadow_core::fs::decode_text(bytes)
        .map_err(|line| format!("line {line}: it is not UTF-8 or UTF-16 text"))
}

/// Each with its line.
fn words(text: &str) -> Peekable<impl Iterator<Item = (usize, &str)>> {
    let lines = (1..).zip(text.lines().map(str::split_whitespace));
    lines.flat_map(|(line, words)| words.map(move |word| (line, word))).peekable()
}

pub(super) fn header(raster: &Raster, stream: Box<dyn Stream>) -> Result<RasterHeader> {
    let mut start = Vec::new();
    stream.take(HEADER_BYTES).read_to_end(&mut start).map_err(damaged)?;
    let mut header = read_header(&mut words(&text_of(&start)?))?;
    raster.read_prj(&mut header);
    Ok(header)
}

fn read_header<'a>(
    words: &mut Peekable<impl Iterator<Item = (usize, &'a str)>>,
) -> Result<RasterHeader> {
    let mut header = HashMap::new();
    while let Some((line, word)) = words
        .next_if(|(_, word)| word.starts_with(char::is_alphabetic) && word.parse::<f64>().is_err())
    {
        let key = KEYS
            .iter()
            .find(|key| key.eq_ignore_ascii_case(word))
            .ok_or_else(|| format!("line {line}: {}", unknown("header", word, &KEYS)))?;
        let (_, value) = words
            .next_if(|(same, _)| *same == line)
            .ok_or_else(|| format!("line {line}: `{word}` has no value"))?;
        if header.insert(*key, number(value, line)?).is_some() {
            return Err(format!("line {line}: `{word}` is given twice"));
        }
    }
    let positive = |keys: &[&str]| {
        let value = keys
            .iter()
            .find_map(|key| header.get(key))
            .ok_or_else(|| format!("its header has no `{}`", keys[0]))?;
        if *value > 0.0 && value.is_finite() {
            Ok(*value)
        } else {
            Err(format!("`{}` is {value}, but must be above 0", keys[0]))
        }
    };
    let count = DVec2::new(positive(&["ncols"])?, positive(&["nrows"])?);
    if count.fract() != DVec2::ZERO {
        return Err("`ncols` and `nrows` must be whole numbers".into());
    }
    let (count, cell) = (
        count.as_uvec2(),
        DVec2::new(positive(&["cellsize", "dx"])?, positive(&["cellsize", "dy"])?),
    );
    check_size(count.into(), MAX_WHOLE_SIDE)?;
    let edge = |centre, corner, cell: f64| {
        header.get(centre).map_or(*header.get(corner).unwrap_or(&0.0), |centre| centre - cell / 2.0)
    };
    let south = edge("yllcenter", "yllcorner", cell.y);
    let corner =
        DVec2::new(edge("xllcenter", "xllcorner", cell.x), south + cell.y * f64::from(count.y));
    Ok(RasterHeader {
        nodata: vec![header.get("nodata_value").map_or(-9999.0, |value| *value as f32)],
        grid: Some(north_up(corner, cell)),
        ..RasterHeader::of_floats(count)
    })
}

pub(super) fn rows(stream: Box<dyn Stream>, request: RowRequest) -> Result<RowReader<f32>> {
    let text = text_of(&read_whole(stream)?)?;
    let mut words = words(&text);
    let RasterHeader { size: count, nodata, .. } = read_header(&mut words)?;
    check_window(request.window, count)?;
    let (expected, nodata) = (count.element_product() as usize, nodata[0]);
    let mut samples = Vec::with_capacity(expected.min(text.len() / 2));
    for (line, word) in words {
        if samples.len() == expected {
            return Err(format!(
                "line {line}: there are more than the {}×{} values that its header gives",
                count.x, count.y
            ));
        }
        let value = number(word, line)? as f32;
        // Some programs print it with fewer digits in the grid than in the header.
        let is_void = value == nodata || nodata.abs() > 1e6 && (value / nodata - 1.0).abs() < 1e-3;
        samples.push(if is_void { f32::NAN } else { value });
    }
    if samples.len() < expected {
        return Err(format!(
            "it has {} of its {}×{} values, so it is cut short",
            samples.len(),
            count.x,
            count.y
        ));
    }
    Ok(rows_in_memory(count.x, request, move |pixel, _| samples[pixel]))
}
