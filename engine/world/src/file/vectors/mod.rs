//! The `source` key: the features of a vector file, filtered and brought onto the terrain.

mod filter;
mod properties;
mod shapes;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use glam::DVec2;
use rainshadow_asset::import::crs::{Crs, Georeference};
use rainshadow_asset::import::vector::{Feature, Shape, VectorFile};
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fields::document::{Node, Origin, Value};
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::Area;

use crate::assets::FileSource;
use crate::keys::VECTOR_SOURCE;
use crate::outline::area_of;
use crate::terrain::TerrainData;
use filter::Filter;

pub(crate) use properties::Properties;

type NameAndLayer = (String, Option<String>);

/// The vector files of one reading of a world, each parsed once.
pub(crate) struct VectorCache {
    source: Rc<FileSource>,
    parsed: RefCell<HashMap<NameAndLayer, Rc<VectorFile>>>,
}

/// What a `source` picks.
pub(crate) struct Selection {
    /// As the world names it.
    name: String,
    file: Rc<VectorFile>,
    /// In X and Z, each with its feature's number. Their boxes touch the terrain.
    shapes: Vec<(usize, Shape)>,
    terrain: Area,
    /// Why there are no shapes, if there are none.
    pub why_empty: Option<String>,
    /// A whole column may be unfit, which is worth one warning.
    has_warned: Cell<bool>,
}

impl VectorCache {
    pub fn new(source: Rc<FileSource>) -> Self {
        Self { source, parsed: RefCell::default() }
    }

    fn file(&self, name: &str, layer: Option<&str>) -> Result<Rc<VectorFile>> {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let key = (name.to_owned(), layer.map(String::from));
        if let Some(file) = self.parsed.borrow().get(&key) {
            // The section that asks now depends on them too.
            let beside = ["dbf", "prj"].map(|extension| format!("{stem}.{extension}"));
            beside
                .iter()
                .filter(|_| name.ends_with(".shp"))
                .for_each(|name| self.source.note(name));
            self.source.note(name);
            return Ok(file.clone());
        }
        let beside = |extension: &str| self.source.read(&format!("{stem}.{extension}")).ok();
        let path = self.source.path(name);
        let file =
            VectorFile::read(&self.source.read(name)?, &path, layer, &beside).in_file(&path)?;
        Ok(self.parsed.borrow_mut().entry(key).or_insert(file.into()).clone())
    }

    /// A table's `source`, if it has one. It may not have any of the keys that it `replaces`.
    pub fn of(
        &self,
        table: &Table<'_>,
        replaces: &[&str],
        ground: &TerrainData,
    ) -> Result<Option<Selection>> {
        let Some(field) = table.get("source") else { return Ok(None) };
        if let Some(other) = replaces.iter().find_map(|key| table.get(key)) {
            return Err(other.error("give either this or a `source`, not both"));
        }
        let selection = self.select(&field, ground)?;
        match &selection.why_empty {
            Some(cause) => log::warn!("{}", field.error(cause)),
            None => selection.check_properties(&table.0),
        }
        Ok(Some(selection))
    }

    /// `field` is a file's name, or a table that has one.
    pub fn select(&self, field: &Field<'_>, ground: &TerrainData) -> Result<Selection> {
        let table = if field.text().is_ok() { None } else { Some(field.table(VECTOR_SOURCE)?) };
        let key = |key| table.as_ref().and_then(|table| table.get(key));
        let name =
            table.as_ref().map_or(Ok(field.clone()), |table| table.require("file"))?.file_name()?;
        let layer = key("layer").map(|field| field.text()).transpose()?;
        let file = self.file(&name, layer).map_err(|error| field.error(error))?;
        let filter = Filter::read(key("where"), key("unless"), &file)?;
        let swaps = key("swap_axes").map(|field| field.boolean()).transpose()? == Some(true);
        let order = |at: DVec2| if swaps { DVec2::new(at.y, at.x) } else { at };

        let chosen =
            || file.features.iter().enumerate().filter(|(_, feature)| filter.passes(feature));
        let all = || {
            chosen()
                .flat_map(|(index, feature)| feature.shapes.iter().map(move |shape| (index, shape)))
        };
        let whole = area_of(all().flat_map(|(_, shape)| shape.points()).map(order));
        let (earth, crs) = systems(key("crs"), &file, whole, ground).map_err(|cause| {
            key("crs").unwrap_or(field.clone()).error(format!("{name}: {cause}"))
        })?;
        if let Some(warning) = crs.datum_warning().filter(|_| crs != *earth.crs()) {
            log::warn!("{}", field.error(format!("{name}: {warning}")));
        }

        let terrain = ground.heights.area();
        // A projection may put what is far off anywhere, so that is left out beforehand.
        let bounds = earth
            .bounds_in(&crs)
            .map(|[low, high]| [low - 0.01 * (high - low), high + 0.01 * (high - low)]);
        let is_near = |shape: &Shape| {
            let Area { min, max } = area_of(shape.points().map(order));
            bounds.is_some_and(|bounds| crs.boxes_touch([min, max], bounds))
        };
        let place = |at: DVec2| earth.place(order(at), &crs);
        let near = all().filter(|(_, shape)| is_near(shape));
        let placed = near.filter_map(|(index, shape)| Some((index, shapes::moved(shape, place)?)));
        let shapes = Vec::from_iter(placed.filter(|(_, shape)| shapes::touches(shape, terrain)));
        let why_empty = shapes.is_empty().then(|| match all().next() {
            None if file.features.is_empty() => "it has no features".into(),
            None => format!(
                "none of its {} features has a shape and passes the filter",
                file.features.len()
            ),
            Some(_) => match earth.why_outside([whole.min, whole.max], &crs) {
                Some(cause) if cause.contains("swapped") => format!(
                    "{cause}; write source = {{ file = \"{name}\", swap_axes = {} }}",
                    !swaps
                ),
                cause => cause.unwrap_or("its features lie wholly outside the terrain".into()),
            },
        });
        let why_empty = why_empty.map(|cause| format!("{name}: {cause}"));
        Ok(Selection {
            name,
            file: file.clone(),
            shapes,
            terrain,
            why_empty,
            has_warned: false.into(),
        })
    }
}

/// All of a file that no world file names. It fails if none of it is on the terrain.
pub(crate) fn select_whole(file: &Path, ground: &TerrainData) -> Result<Selection> {
    let name = file.to_str().ok_or_else(|| Error::file(file, "its name is not UTF-8"))?;
    let node = Node { value: Value::Text(name.into()), origin: Origin::Override("".into()) };
    let vectors = VectorCache::new(FileSource::folder(Path::new(""), Default::default()).into());
    let cause = match vectors.select(&Field::root(&node, file), ground) {
        Ok(Selection { why_empty: Some(cause), .. }) | Err(Error::Argument { cause, .. }) => cause,
        other => return other,
    };
    Err(Error::file(file, cause.trim_start_matches(&format!("{name}: "))))
}

/// The terrain's place, and the file's system. `whole` is the box around the file's points.
fn systems(
    given: Option<Field<'_>>,
    file: &VectorFile,
    whole: Area,
    ground: &TerrainData,
) -> std::result::Result<(Georeference, Crs), String> {
    let own = match given
        .as_ref()
        .map(|field| field.text().map_err(|_| "expected text in quotes"))
        .transpose()?
    {
        Some("world") => {
            let (size, crs) = (ground.heights.size(), Crs::local(Some(1.0)));
            return Ok((Georeference::new(crs.clone(), DVec2::ZERO, size, size), crs));
        }
        Some(text) => Some(Crs::parse(text)?),
        None => file
            .crs
            .clone()
            .transpose()
            .map_err(|cause| format!("{cause}; set `crs` in the `source`"))?,
    };
    // A file that does not say is in degrees if it can be, and otherwise on the heightmap's own grid.
    let is_in_degrees = whole.min.abs().max(whole.max.abs()).max_element() <= 360.0;
    match (own.or(is_in_degrees.then(Crs::wgs84)), &ground.georeference) {
        (None, Some(grid)) => Ok((grid.clone(), grid.crs().clone())),
        (own, _) => {
            let hint = |cause| {
                format!(
                    "{cause}; for a file in the world's own X and Z, set `crs = \"world\"` in the `source`"
                )
            };
            Ok((ground.on_earth().map_err(hint)?.clone(), own.unwrap_or_else(Crs::wgs84)))
        }
    }
}

impl Selection {
    fn properties(&self, index: usize) -> Properties<'_> {
        Properties::of(self, index)
    }

    fn feature(&self, index: usize) -> &Feature {
        &self.file.features[index]
    }
}

impl Selection {
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().map(|(_, shape)| shape)
    }

    /// Whether a feature has it, with one of `values` unless there are none.
    pub fn has_property(&self, name: &str, values: &[&str]) -> bool {
        let mut found = self
            .shapes
            .iter()
            .filter_map(|(index, _)| properties::find(self.feature(*index), name));
        found.any(|value| values.is_empty() || values.contains(&&*properties::as_text(value)))
    }
}
