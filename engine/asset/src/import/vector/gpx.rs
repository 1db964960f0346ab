//! GPX 1.0 and 1.1: waypoints as points, and routes and tracks as lines.

use glam::DVec2;
use roxmltree::{Document, Node};

use super::{Feature, Shape, VectorFile};
use crate::import::Result;
use crate::import::crs::Crs;

/// GPX nests about eight deep, and the parser recurses.
const MAX_DEPTH: usize = 64;

pub(super) fn read(text: &str) -> Result<VectorFile> {
    check_depth(text)?;
    let document =
        Document::parse(text.trim_start()).map_err(|error| format!("it is not XML: {error}"))?;
    let root = document.root_element();
    if root.tag_name().name() != "gpx" {
        let name = root.tag_name().name();
        return Err(format!("it is <{name:.40}>, not GPX; convert it with ogr2ogr OUT.geojson IN"));
    }
    let mut features = Vec::new();
    for node in root.children() {
        let line =
            |node, name| children(node, name).map(point).collect::<Result<_>>().map(Shape::Line);
        let shapes = match node.tag_name().name() {
            "wpt" => vec![Shape::Point(point(node)?)],
            "rte" => vec![line(node, "rtept")?],
            "trk" => {
                children(node, "trkseg").map(|part| line(part, "trkpt")).collect::<Result<_>>()?
            }
            _ => continue,
        };
        let property = |child: Node<'_, '_>| {
            let text = child.text().map(str::trim).filter(|text| !text.is_empty())?;
            child.is_element().then(|| (child.tag_name().name().to_owned(), text.into()))
        };
        features
            .push(Feature { shapes, properties: node.children().filter_map(property).collect() });
    }
    Ok(VectorFile { features, crs: Some(Ok(Crs::wgs84())) })
}

fn check_depth(mut text: &str) -> Result<()> {
    let mut depth = 0usize;
    while let Some((_, tag)) = text.split_once('<') {
        let endings = [("![CDATA[", "]]>"), ("!--", "-->"), ("?", "?>")];
        if let Some((_, ending)) = endings.iter().find(|(start, _)| tag.starts_with(start)) {
            text = tag.split_once(ending).unwrap_or_default().1;
            continue;
        }
        // The tag ends at the first `>` that is not within quotes.
        let mut quote = None;
        let is_end = |letter: char| {
            quote = match quote {
                None => Some(letter).filter(|letter| "\"'".contains(*letter)),
                Some(open) => Some(open).filter(|open| *open != letter),
            };
            quote.is_none() && letter == '>'
        };
        let (inside, rest) = tag.split_once(is_end).unwrap_or_default();
        depth = match inside.starts_with('/') {
            true => depth.saturating_sub(1),
            false => depth + usize::from(!inside.ends_with('/')),
        };
        if depth > MAX_DEPTH {
            return Err(format!("its elements nest more than {MAX_DEPTH} deep"));
        }
        text = rest;
    }
    Ok(())
}

fn children<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn point(node: Node<'_, '_>) -> Result<DVec2> {
    let angle = |name| {
        node.attribute(name).and_then(|text| text.trim().parse().ok()).ok_or_else(|| {
            let line = node.document().text_pos_at(node.range().start).row;
            format!("line {line}: its `{name}` is missing, or is not a number with a decimal point")
        })
    };
    Ok(DVec2::new(angle("lon")?, angle("lat")?))
}
