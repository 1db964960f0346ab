//! GDAL's virtual raster (VRT): a mosaic of other files, as `gdalbuildvrt` writes it.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DVec2, UVec2};
use rainshadow_core::fields::document::folder_of;
use rainshadow_core::fs::decode_text;
use roxmltree::{Document, Node};

use super::files::read_whole;
use super::sidecars::{geo_transform, number};
use super::{
    BandScale, MAX_RASTER_SIDE, Piece, PixelWindow, Raster, RasterHeader, RasterOptions, RowReader,
    RowRequest, Stream, files, map_rows, mosaic,
};
use crate::import::crs::Crs;
use crate::import::{Result, check_size};

const MAX_BYTES: u64 = 64 << 20;
const MAX_BANDS: usize = 1024;
/// A VRT may name others, which name only plain files.
const MAX_DEPTH: usize = 2;
const CURE: &str = "convert it with gdal_translate -of GTiff IN OUT.tif";

/// A rectangle of one file's band, and where it goes.
pub(super) struct VrtSource {
    raster: Rc<Raster>,
    band: usize,
    /// Each is a corner and a size, in pixels.
    from: [DVec2; 2],
    to: [DVec2; 2],
    nodata: Option<f32>,
    scale: BandScale,
}

fn child<'a, 'text>(node: Node<'a, 'text>, name: &str) -> Option<Node<'a, 'text>> {
    node.children().find(|child| child.tag_name().name().eq_ignore_ascii_case(name))
}

fn text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim)
}

fn fault(node: Node<'_, '_>, cause: impl std::fmt::Display) -> String {
    format!("line {}: {cause}", node.document().text_pos_at(node.range().start).row)
}

fn attribute(node: Node<'_, '_>, name: &str) -> Result<f64> {
    let value = node.attribute(name).and_then(|text| text.trim().parse::<f64>().ok());
    let value = value.filter(|value| value.abs() < 1e9);
    value.ok_or_else(|| fault(node, format!("`{name}` is missing, or is not a number")))
}

/// Also opens every file that it names.
pub(super) fn open(
    raster: &mut Raster,
    mut stream: Box<dyn Stream>,
    options: &RasterOptions,
    depth: usize,
) -> Result<RasterHeader> {
    if depth == MAX_DEPTH || files::length(&mut stream)? > MAX_BYTES {
        return Err(format!(
            "a VRT is at most {} MiB, and nested {MAX_DEPTH} deep",
            MAX_BYTES >> 20
        ));
    }
    let xml = decode_text(&read_whole(stream)?)
        .map_err(|line| format!("line {line}: it is not UTF-8 or UTF-16 text"))?;
    let document =
        Document::parse(xml.trim_end()).map_err(|error| format!("it is not XML: {error}"))?;
    let root = document.root_element();
    let bands = Vec::from_iter(root.children().filter(|node| node.has_tag_name("VRTRasterBand")));
    if let Some(node) = [root].iter().chain(&bands).find(|node| {
        node.attribute("subClass").is_some_and(|class| class != "VRTSourcedRasterBand")
    }) {
        return Err(fault(*node, format!("a VRT that warps or computes is not read; {CURE}")));
    }
    if !(1..=MAX_BANDS).contains(&bands.len()) {
        return Err(fault(root, format!("a VRT has 1 to {MAX_BANDS} bands, not {}", bands.len())));
    }
    let size =
        DVec2::new(attribute(root, "rasterXSize")?, attribute(root, "rasterYSize")?).as_uvec2();
    check_size(size.into(), MAX_RASTER_SIDE)?;

    let (mut opened, mut sources) = (HashMap::<String, Rc<Raster>>::new(), Vec::new());
    let mut open_source = |name: String| match opened.get(&name) {
        Some(known) => Ok(known.clone()),
        None => {
            let source = Raster::open_nested(raster.files.clone(), &name, options, depth + 1);
            let source = source.map_err(|error| error.to_string())?;
            Ok(opened.entry(name).or_insert(source.into()).clone())
        }
    };
    for band in &bands {
        let nodes = band.children().filter(|node| node.tag_name().name().ends_with("Source"));
        let read = |node| {
            read_source(node, &raster.name, &mut open_source).map_err(|cause| fault(node, cause))
        };
        sources.push(nodes.map(read).collect::<Result<Vec<_>>>()?);
    }
    let mut header = layout(size, &bands);
    if let Some(node) = child(root, "GeoTransform") {
        let grid = node.text().and_then(geo_transform);
        header.grid = Some(grid.ok_or_else(|| fault(node, "`GeoTransform` is not six numbers"))?);
    }
    // `gdalbuildvrt` passes on little but the grid.
    let first = sources[0].first().map(|source| &source.raster.header);
    header.unit = header.unit.or(first.and_then(|first| first.unit));
    let written = text(root, "SRS").and_then(|text| Crs::parse(text).ok());
    header.crs = written.or(first.and_then(|first| first.crs.clone()));
    raster.sources = sources.into();
    Ok(header)
}

fn layout(size: UVec2, bands: &[Node<'_, '_>]) -> RasterHeader {
    let kind = bands[0].attribute("dataType").unwrap_or("Byte");
    let bits = kind.trim_start_matches(char::is_alphabetic).parse().unwrap_or(8).clamp(8, 64);
    let mut header = RasterHeader::new(size, bands.len(), bits);
    header.is_float = kind.starts_with("Float");
    if header.is_float || kind.starts_with("Int") {
        header.full_scale = if header.is_float { 1.0 } else { (header.full_scale / 2.0).floor() };
    }
    let find = |colour| bands.iter().position(|band| text(*band, "ColorInterp") == Some(colour));
    header.alpha = find("Alpha").map(|band| (band, false));
    if let [Some(red), Some(green), Some(blue)] = ["Red", "Green", "Blue"].map(find) {
        header.colour_bands = Some([red, green, blue]);
    }
    for (index, band) in bands.iter().enumerate() {
        header.read_band_items(index, |name| text(*band, name));
    }
    header.nodata.extend(text(bands[0], "NoDataValue").and_then(number));
    let items = |name| {
        child(bands[0], name).into_iter().flat_map(|list| list.children()).filter(Node::is_element)
    };
    let colour = |entry| ["c1", "c2", "c3"].map(|name| attribute(entry, name).unwrap_or(0.0) as u8);
    header.palette = items("ColorTable").map(colour).collect();
    header.categories =
        items("CategoryNames").map(|name| name.text().unwrap_or("").into()).collect();
    header
}

fn read_source(
    node: Node<'_, '_>,
    own_name: &str,
    open: &mut impl FnMut(String) -> Result<Rc<Raster>>,
) -> Result<VrtSource> {
    let is_plain =
        ["SimpleSource", "ComplexSource", "AveragedSource"].contains(&node.tag_name().name());
    if !is_plain
        || ["LUT", "Exponent", "ColorTableComponent"].iter().any(|name| child(node, name).is_some())
    {
        return Err(format!("a source that is filtered or looked up is not read; {CURE}"));
    }
    let name = text(node, "SourceFilename").ok_or("it has no `SourceFilename`")?;
    if name.starts_with("/vsi") || name.contains("://") {
        return Err(format!("`{name}` is not a plain file; download or unpack it, and name that"));
    }
    let is_relative = std::path::Path::new(name).is_relative();
    let raster = open(format!("{}{name}", if is_relative { folder_of(own_name) } else { "" }))?;
    let band = text(node, "SourceBand")
        .unwrap_or("1")
        .parse::<usize>()
        .ok()
        .and_then(|band| band.checked_sub(1));
    let rectangle = |name| {
        let Some(node) = child(node, name) else {
            return Ok([DVec2::ZERO, raster.header.size.as_dvec2()]);
        };
        let pair = |x, y| Ok::<_, String>(DVec2::new(attribute(node, x)?, attribute(node, y)?));
        Ok::<_, String>([pair("xOff", "yOff")?, pair("xSize", "ySize")?.max(DVec2::splat(1e-6))])
    };
    let value = |name| text(node, name).and_then(number);
    Ok(VrtSource {
        band: band.ok_or("`SourceBand` is not the number of a band")?,
        from: rectangle("SrcRect")?,
        to: rectangle("DstRect")?,
        nodata: value("NODATA"),
        scale: BandScale {
            scale: value("ScaleRatio").unwrap_or(1.0),
            offset: value("ScaleOffset").unwrap_or(0.0),
        },
        raster,
    })
}

impl VrtSource {
    fn piece(&self, are_classes: bool) -> Piece<f32> {
        let Self { band, from, to, nodata, scale: BandScale { scale, offset }, .. } = *self;
        let (first, raster) = (to[0].as_uvec2(), self.raster.clone());
        let value = move |sample: f32| {
            if Some(sample) == nodata { f32::NAN } else { sample * scale + offset }
        };
        Piece {
            path: raster.path(),
            size: raster.header.size,
            reach: PixelWindow {
                first,
                size: (to[0] + to[1]).ceil().as_uvec2().saturating_sub(first),
            },
            to_source: Rc::new(move |at| Some(from[0] + (at - to[0]) * from[1] / to[1])),
            open: Rc::new(move |window| {
                let rows = raster.band(band, window, are_classes)?;
                Ok(map_rows(rows, move |row| row.into_iter().map(value).collect()))
            }),
        }
    }
}

pub(super) fn rows(raster: &Raster, request: RowRequest) -> Result<RowReader<f32>> {
    let RowRequest { bands, window, are_classes } = request;
    let plane = |band: &usize| {
        let pieces = raster.sources[*band].iter().map(|source| source.piece(are_classes));
        mosaic(pieces.collect(), window, are_classes)
    };
    let mut planes = Vec::from_iter(bands.iter().map(plane));
    Ok(Box::new(move || {
        let rows = planes
            .iter_mut()
            .map(|plane| plane())
            .collect::<rainshadow_core::error::Result<Vec<_>>>()?;
        Ok((0..window.size.x as usize).flat_map(|x| rows.iter().map(move |row| row[x])).collect())
    }))
}
