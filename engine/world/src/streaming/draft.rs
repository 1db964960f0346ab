//! Sorting a world's things into cells, and merging cells into trees.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assets::Asset;
use super::atlas::{Atlas, Kind, Node, Tree, Unit, UnitId};
use super::content::Sheet;
use super::layers::Condition;
use super::proxy::Face;
use super::stand_in::StandIn;
use super::store::Stored;
use super::{Catalogue, Grid, Item, Proxy, Store};
use crate::bounds::Bounds;
use crate::decals::{Entry, mesh_data};
use crate::lights::Lamp;
use crate::objects::{Placed, Tier};
use crate::pack::Writer;
use crate::progress::Progress;
use crate::terrain::Heightfield;
use crate::texture::texture_address;

/// A proxy's least error, as a share of its node's side.
const PROXY_ERROR: f64 = 1.0 / 256.0;
/// Clustering moves a vertex by about half its grid.
const GRID_PER_ERROR: f64 = 2.0;
/// The most faces that are clustered at once. A denser cell starts from a coarser grid.
const MAX_FACES: usize = 400_000;
/// A summary keeps this many of the brightest lamps below it.
const SUMMARY_LAMPS: usize = 128;

pub(crate) enum Thing {
    Object(Box<Placed>, String),
    Decal(Entry),
    Lamp(Lamp),
    Item(Item),
}

impl Thing {
    fn position(&self) -> DVec2 {
        match self {
            Self::Object(object, _) => object.centre.xz(),
            Self::Decal(decal) => decal.single().0.centre,
            Self::Lamp(lamp) => lamp.position.xz(),
            Self::Item(item) => item.position.xz(),
        }
    }
}

/// The layers that a thing belongs to and those that hide it, and its group.
pub(crate) struct Tag<'a> {
    pub layers: Vec<u32>,
    pub hidden_by: Vec<u32>,
    pub group: Option<&'a str>,
}

pub(crate) struct Draft {
    atlas: Atlas,
    stored: Vec<Stored>,
    cells: BTreeMap<Condition, BTreeMap<[i32; 2], Sheet>>,
    /// A group lies whole in the cell of its first member.
    groups: FxHashMap<String, (Condition, IVec2)>,
    /// Each asset's coarsest tier, by its address.
    assets: FxHashMap<usize, UnitId>,
}

/// A node whose summary is still to be stored.
struct Branch {
    node: Node,
    summary: Sheet,
}

impl Draft {
    pub fn new(grid: Grid) -> Self {
        let (stored, cells, groups, assets) = Default::default();
        Self { atlas: Atlas::new(grid), stored, cells, groups, assets }
    }

    pub fn add(&mut self, thing: Thing, tag: Tag<'_>) -> Result<(), String> {
        let condition = Condition { any_of: tag.layers, unless: tag.hidden_by };
        let mut place = self.atlas.grid.cell_at(thing.position());
        if let Some(name) = tag.group {
            let group = self.groups.entry(name.into()).or_insert((condition.clone(), place));
            if group.0 != condition {
                return Err(format!(
                    "the group `{name}` appears as one, so its members have to be in the same layers, and be hidden together"
                ));
            }
            place = group.1;
        }
        let sheet = self.cells.entry(condition).or_default().entry(place.into()).or_default();
        match thing {
            Thing::Object(object, name) => {
                self.atlas.bounds = self.atlas.bounds.union(object.bounds());
                sheet.objects.push((*object, name));
            }
            Thing::Decal(decal) => {
                sheet.decals.push((decal, self.atlas.decals as u32));
                self.atlas.decals += 1;
            }
            Thing::Lamp(lamp) => sheet.lamps.push(lamp),
            Thing::Item(item) => sheet.items.push(item),
        }
        Ok(())
    }

    pub fn finish(mut self, heights: &Heightfield, progress: &Progress) -> Catalogue {
        /// Fewer cells are built too quickly to report.
        const BATCH: usize = 256;
        let trees = std::mem::take(&mut self.cells);
        let sheets = || trees.values().flat_map(BTreeMap::values);
        let albedos = sheets()
            .flat_map(|sheet| &sheet.decals)
            .flat_map(|(decal, _)| &decal.material.0.albedo);
        let colours = albedos.map(texture_address).collect();
        let stand_ins = self.add_assets(sheets().flat_map(Sheet::assets), &colours);
        let (count, mut done) = (sheets().count(), 0);
        for (condition, cells) in trees {
            let (mut branches, mut cells) = (Vec::new(), cells.into_iter().peekable());
            while cells.peek().is_some() {
                let batch: Vec<_> = cells.by_ref().take(BATCH).collect();
                let leaf = |(place, sheet)| self.leaf(place, sheet, &stand_ins, heights);
                for (mut branch, cell) in Vec::from_par_iter(batch.into_par_iter().map(leaf)) {
                    branch.node.cell = Some(self.add_unit(cell));
                    branches.push(branch);
                    done += 1;
                }
                if count > BATCH {
                    progress.report("Building cells", done as f32 / count as f32);
                }
            }
            let roots = self.grow_tree(branches);
            self.atlas.trees.push(Tree { condition, roots });
        }
        self.atlas.link().expect("each cell and summary was made for one node");
        Catalogue { atlas: self.atlas, store: Store::Memory(self.stored) }
    }

    /// Returns a stand-in for each model. Both it and `colours` go by address.
    fn add_assets(
        &mut self,
        assets: impl Iterator<Item = Asset>,
        colours: &FxHashSet<usize>,
    ) -> FxHashMap<usize, StandIn> {
        let mut seen = FxHashSet::default();
        let assets: Vec<_> = assets.filter(|asset| seen.insert(asset.address())).collect();
        let study = |asset: &Asset| match asset {
            Asset::Model(model) => (Kind::Model, model.tiers(), Some(StandIn::new(model))),
            Asset::Texture(texture) => (Kind::Texture, texture.tiers(), None),
            Asset::Mesh(mesh) => {
                let mesh = mesh_data(mesh);
                let bytes = size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..]);
                (Kind::Mesh, vec![Tier { error: 0.0, bytes: bytes as u64 }], None)
            }
        };
        let (studies, mut stand_ins) =
            (Vec::from_par_iter(assets.par_iter().map(study)), FxHashMap::default());
        for (asset, (kind, tiers, stand_in)) in assets.into_iter().zip(studies) {
            let address = asset.address();
            stand_ins.extend(stand_in.map(|stand_in| (address, stand_in)));
            for Tier { error, bytes } in tiers {
                let unit = Unit {
                    error,
                    finer: self.assets.get(&address).copied(),
                    ..Unit::new(kind, bytes)
                };
                let stored =
                    Stored::Asset { whole: asset.clone(), is_colour: colours.contains(&address) };
                let id = self.add_unit((unit, stored));
                self.assets.insert(address, id);
            }
        }
        stand_ins
    }

    fn add_unit(&mut self, (unit, stored): (Unit, Stored)) -> UnitId {
        self.atlas.units.push(unit);
        self.stored.push(stored);
        self.stored.len() as UnitId - 1
    }

    fn encode(&self, kind: Kind, sheet: &Sheet) -> (Unit, Stored) {
        let (assets, mut writer) = (sheet.assets(), Writer::default());
        sheet.write(&mut writer, &assets);
        let unit = Unit {
            objects: sheet.objects.len() as u32,
            needs: assets.iter().map(|asset| self.assets[&asset.address()]).collect(),
            ..Unit::new(kind, sheet.bytes())
        };
        (unit, Stored::Bytes(writer.compressed()))
    }

    fn least_error(&self, level: u32) -> f64 {
        self.atlas.grid.size * PROXY_ERROR * f64::from(level).exp2()
    }

    /// A decal shows in any pixel smaller than itself, so it goes up to the first summary that is
    /// loaded from that far.
    fn leaf(
        &self,
        place: [i32; 2],
        mut cell: Sheet,
        stand_ins: &FxHashMap<usize, StandIn>,
        heights: &Heightfield,
    ) -> (Branch, (Unit, Stored)) {
        let on_ground = |(decal, _): &(Entry, u32)| {
            let area = decal.single().0.area();
            let ground = heights.bounds(area);
            Bounds::over(area, [ground.low, ground.high].map(f64::from))
        };
        let objects = || cell.objects.iter().map(|(object, _)| object);
        let bounds = (objects().map(Placed::bounds).chain(cell.decals.iter().map(on_ground)))
            .chain(cell.lamps.iter().map(|at| Bounds::around(at.position, DVec3::splat(at.range))))
            .chain(cell.items.iter().map(|item| Bounds::around(item.position, item.size / 2.0)))
            .collect();

        let stand_in = |object: &Placed| &stand_ins[&Asset::Model(object.model.clone()).address()];
        let faces = |grid| objects().map(move |object| stand_in(object).faces(object, grid));
        let mut grid = GRID_PER_ERROR * self.least_error(0);
        while faces(grid).map(|faces| faces.len()).sum::<usize>() > MAX_FACES {
            grid *= 2.0;
        }
        let (proxy, grid) = Proxy::merge(&Vec::from_iter(faces(grid).flatten()), grid);
        let error = objects()
            .map(|object| stand_in(object).error(object))
            .fold(grid / GRID_PER_ERROR, f64::max);

        let decals =
            cell.decals.extract_if(.., |(decal, _)| decal.size() > self.least_error(0)).collect();
        let lamps = brightest(cell.lamps.clone(), grid);
        let node = Node {
            place: place.into(),
            level: 0,
            tree: self.atlas.trees.len() as u32,
            bounds,
            error: error as f32,
            summary: 0,
            cell: None,
            children: 0..0,
        };
        let summary = Sheet { decals, lamps, proxy, ..Sheet::default() };
        (Branch { node, summary }, self.encode(Kind::Cell, &cell))
    }

    /// Merges two by two until one node is left, or those that meet at the origin. Returns them.
    fn grow_tree(&mut self, mut level: Vec<Branch>) -> std::ops::Range<u32> {
        let family = |branch: &Branch| (branch.node.place >> 1i32).to_array();
        let can_merge = |branch: &Branch| family(branch) != branch.node.place.to_array();
        while level.len() > 1 && level.iter().any(can_merge) {
            level.sort_by_key(family);
            let mut first = self.atlas.nodes.len() as u32;
            let families = level.chunk_by_mut(|a, b| family(a) == family(b)).map(|children| {
                first += children.len() as u32;
                (first - children.len() as u32, children)
            });
            let families = Vec::from_iter(families).into_par_iter();
            let parents = families.map(|(first, children)| self.parent(first, children)).collect();
            self.add_nodes(std::mem::replace(&mut level, parents));
        }
        self.add_nodes(level)
    }

    fn parent(&self, first: u32, children: &mut [Branch]) -> Branch {
        let eldest = children[0].node.clone();
        let (error, mut summary) = (self.least_error(eldest.level + 1), Sheet::default());
        let mut faces = Vec::new();
        for Branch { summary: child, .. } in children.iter_mut() {
            summary.decals.extend(child.decals.extract_if(.., |(decal, _)| decal.size() > error));
            summary.lamps.extend(&child.lamps);
            faces.extend(child.proxy.iter().flat_map(Proxy::faces));
        }
        // A small object that straddles the grid would otherwise live on at every level.
        faces.retain(|Face { corners: [a, b, c], .. }| {
            [b - a, c - b, a - c].iter().any(|edge| edge.length() > 0.75 * error)
        });
        let (proxy, grid) = Proxy::merge(&faces, GRID_PER_ERROR * error);
        let node = Node {
            place: eldest.place >> 1i32,
            level: eldest.level + 1,
            bounds: children.iter().map(|child| child.node.bounds).collect(),
            error: children
                .iter()
                .map(|child| child.node.error)
                .fold((grid / GRID_PER_ERROR) as f32, f32::max),
            cell: None,
            children: first..first + children.len() as u32,
            ..eldest
        };
        Branch { node, summary: Sheet { proxy, lamps: brightest(summary.lamps, grid), ..summary } }
    }

    fn add_nodes(&mut self, branches: Vec<Branch>) -> std::ops::Range<u32> {
        let first = self.atlas.nodes.len() as u32;
        let encode = |branch: Branch| (branch.node, self.encode(Kind::Summary, &branch.summary));
        for (node, summary) in Vec::from_par_iter(branches.into_par_iter().map(encode)) {
            let summary = self.add_unit(summary);
            self.atlas.nodes.push(Node { summary, ..node });
        }
        first..self.atlas.nodes.len() as u32
    }
}

fn brightest(mut lamps: Vec<Lamp>, grid: f64) -> Vec<Lamp> {
    lamps.retain(|lamp| 4.0 * lamp.range > grid);
    lamps.sort_by(|a, b| b.candelas.total_cmp(&a.candelas));
    lamps.truncate(SUMMARY_LAMPS);
    lamps
}
