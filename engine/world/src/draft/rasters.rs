//! The `[terrain]` of a draft: which rasters are heights, imagery and land cover.

use glam::DVec2;
use rainshadow_asset::import::raster::{Raster, RasterHeader};
use rainshadow_asset::import::{extension, foreign_format};
use rainshadow_core::fs::read_start;

use super::{Download, Draft};
use crate::terrain::Terrain;

const ENDINGS: [&str; 12] =
    ["tif", "tiff", "hgt", "asc", "vrt", "png", "jpg", "jpeg", "exr", "r16", "r32", "raw"];
const HEIGHT_WORDS: &[&str] =
    &["dem", "dtm", "dsm", "elev", "height", "srtm", "terrain", "lcp", ".hgt"];
/// What surveys often come with, and is not their heights.
const OTHER_WORDS: &[&str] = &["slope", "aspect", "shade", "_num", "_msk", "_wbm", "_hem"];
const LEGENDS: [(&str, &[&str]); 3] =
    [("nlcd", &["nlcd"]), ("worldcover", &["worldcover"]), ("corine", &["corine", "clc"])];

struct Found<'a> {
    file: &'a Download,
    header: RasterHeader,
}

impl Found<'_> {
    fn legend(&self) -> Option<&'static str> {
        LEGENDS.iter().find(|(_, words)| self.file.mentions(words)).map(|(name, _)| *name)
    }

    fn is_cover(&self) -> bool {
        self.header.bands == 1 && (!self.header.categories.is_empty() || self.legend().is_some())
    }

    fn is_picture(&self) -> bool {
        self.header.bands >= 3 || !self.header.palette.is_empty()
    }

    /// How likely it is to be the heights. `None` if it cannot be.
    fn rank(&self) -> Option<impl Ord + use<>> {
        let (header, is_named) = (&self.header, self.file.mentions(HEIGHT_WORDS));
        let is_possible =
            (header.bits > 8 || is_named) && (!self.is_picture() || is_named && header.bits > 8);
        (is_possible && !self.is_cover()).then(|| {
            let (is_mosaic, is_bare_earth) =
                (extension(&self.file.path) == "vrt", !self.file.mentions(&["dsm"]));
            let pixels = header.size.as_u64vec2().element_product();
            (
                !self.file.mentions(OTHER_WORDS),
                header.place().is_some(),
                is_named,
                is_mosaic,
                is_bare_earth,
                pixels,
            )
        })
    }

    /// The least and greatest corner, in its own system.
    fn bounds(&self) -> Option<[DVec2; 2]> {
        let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
            .map(|at| at * self.header.size.as_dvec2());
        let grid = self.header.place()?;
        let area = crate::outline::area_of(corners.map(|at| grid.transform_point2(at)));
        Some([area.min, area.max])
    }

    /// Whether it is a tile like `other`, at another place.
    fn continues(&self, other: &Self) -> bool {
        let kind = |header: &RasterHeader| {
            (header.bands, header.bits, header.is_float, header.crs.clone())
        };
        let (Some(own), Some([min, max])) = (self.bounds(), other.bounds()) else { return false };
        let middle = own[0].midpoint(own[1]);
        kind(&self.header) == kind(&other.header)
            && !(middle.cmpgt(min).all() && middle.cmplt(max).all())
    }
}

/// Takes the first of `all` that `fits`, and the others that are tiles beside it.
fn take_tiles<'a>(all: &mut Vec<Found<'a>>, fits: impl Fn(&Found<'a>) -> bool) -> Vec<Found<'a>> {
    let mut tiles = Vec::new();
    for found in std::mem::take(all) {
        let is_tile = fits(&found) && tiles.iter().all(|tile| found.continues(tile));
        if is_tile { tiles.push(found) } else { all.push(found) }
    }
    tiles
}

fn one_or_list(tiles: &[Found<'_>], name: impl Fn(&Download) -> String) -> String {
    match tiles {
        [only] => name(only.file),
        _ => format!(
            "[\n{}]",
            String::from_iter(tiles.iter().map(|tile| format!("  {},\n", name(tile.file))))
        ),
    }
}

pub(super) struct Heights<'a> {
    tiles: Vec<Found<'a>>,
    others: Vec<Found<'a>>,
}

impl<'a> Heights<'a> {
    pub fn choose(files: &'a [Download], draft: &mut Draft) -> Option<Self> {
        let mut others = Vec::new();
        for file in files.iter().filter(|file| !super::vectors::is_vector(file)) {
            if ENDINGS.contains(&&*extension(&file.path)) {
                match Raster::open_path(&file.path) {
                    Ok(raster) => others.push(Found { file, header: raster.header }),
                    Err(error) => draft.refuse(file, error),
                }
            } else if let Some(cause) =
                read_start(&file.path, 16).ok().and_then(|start| foreign_format(&start, &file.path))
            {
                draft.leave_out(file, cause);
            }
        }
        others.sort_by_key(|found| std::cmp::Reverse(found.rank()));
        let marks =
            |found: &Found<'_>| [HEIGHT_WORDS, OTHER_WORDS].map(|words| found.file.mentions(words));
        let best = marks(others.first()?);
        let tiles = take_tiles(&mut others, |found| found.rank().is_some() && marks(found) == best);
        (!tiles.is_empty()).then_some(Self { tiles, others })
    }

    /// Those that give the ground its shape.
    pub fn keys(&self, name: impl Fn(&Download) -> String) -> String {
        let mut keys = format!("heightmap = {}\n", one_or_list(&self.tiles, name));
        if self.tiles[0].header.grid.is_none() {
            keys += "height_range = \"guess\"   # or the heights of black and of white, as in [0, 600]\n";
            keys += "# size = [4096, 4096]    # metres; the file does not say\n";
        }
        keys
    }

    pub fn describe(mut self, terrain: &Terrain, draft: &mut Draft) {
        let ([width, depth], [low, high]) = (terrain.size().to_array(), terrain.height_range());
        let system = terrain.crs().map_or(String::new(), |crs| format!(", in {crs}"));
        draft.text += &format!(
            "\n# {width:.0} × {depth:.0} m, from {low:.0} to {high:.0} m high{system}.\n[terrain]\n"
        );
        draft.text += &self.keys(|file| file.name.clone());
        if terrain.crs().is_none() {
            draft.text += "# crs = \"EPSG:27700\"     # its coordinate system, which the file does not give\n";
        }
        if let bands @ 2.. = self.tiles[0].header.bands {
            draft.text += &format!("band = 1               # of its {bands}\n");
        }
        let why_unplaced = |found: &Found<'_>| match (terrain.data.on_earth(), found.bounds()) {
            (Ok(earth), Some(bounds)) => {
                earth.why_outside(bounds, found.header.crs.as_ref().unwrap_or(earth.crs()))
            }
            (Ok(_), None) => Some("it does not say where it lies".into()),
            (Err(_), _) => None,
        };
        self.others.retain(|found| {
            why_unplaced(found).map(|cause| draft.leave_out(found.file, cause)).is_none()
        });
        let name = |file: &Download| file.name.clone();
        let cover = take_tiles(&mut self.others, Found::is_cover);
        if let Some(first) = cover.first() {
            // Classes that have names need no legend.
            let legend = first.legend().filter(|_| first.header.categories.is_empty());
            let legend = legend.map_or(String::new(), |legend| format!(", legend = \"{legend}\""));
            draft.text +=
                &format!("land_cover = {{ file = {}{legend} }}\n", one_or_list(&cover, name));
        }
        let imagery = take_tiles(&mut self.others, Found::is_picture);
        if !imagery.is_empty() {
            draft.text += &format!("imagery = {}\n", one_or_list(&imagery, name));
        }
        draft.text += "\
landscape = \"auto\"     # ground and plants that suit the place; or \"temperate\", \"arid\", \"tropical\", \"none\"
relief = 1             # fine bumps between the survey's samples; 0 for none
horizon = true         # land that carries on beyond the edges
# exaggeration = 1.5
";
        for found in self.others {
            draft.leave_out(found.file, "it is not the heights, the imagery or a known land cover; it may serve as a `mask`");
        }
    }
}
