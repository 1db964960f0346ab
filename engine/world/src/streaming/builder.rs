//! Sorting a world's things into cells, and merging cells into trees.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rainshadow_animation::Garment;
use rainshadow_asset::model::AssetLod;
use rainshadow_asset::texture::Texture;
use rainshadow_core::codec::Writer;
use rainshadow_core::geometry::Bounds;
use rainshadow_core::id::ThingId;
use rainshadow_core::progress::Progress;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assets::Asset;
use super::content::CellSource;
use super::index::{CellIndex, HlodNode, HlodTree, Unit, UnitId, UnitKind};
use super::layers::LayerCondition;
use super::proxy::Face;
use super::proxy_source::ProxySource;
use super::store::StoredUnit;
use super::{Backing, CellStore, Grid, Proxy, Residence, Spill};
use crate::decals::DecalEntry;
use crate::lights::PunctualLight;
use crate::objects::ObjectInstance;
use crate::registry::{PlacedRecord, Record};
use crate::terrain::Heightfield;

/// A proxy's least error, as a share of its node's side.
const PROXY_ERROR: f64 = 1.0 / 256.0;
/// Clustering moves a vertex by about half its grid.
const GRID_PER_ERROR: f64 = 2.0;
/// The most faces that are clustered at once. A denser cell starts from a coarser grid.
const MAX_FACES: usize = 400_000;
/// An HLOD keeps this many of the brightest lights below it.
const HLOD_LIGHTS: usize = 128;
/// A large tree is built a block of this many levels at a time, so that only one block's proxies are
/// ever held uncompressed.
const BLOCK_LEVELS: u32 = 4;
const BLOCK_CELLS: usize = 1 << (2 * BLOCK_LEVELS);

/// The finest grid by which the proxies of a level are clustered.
pub(super) fn least_grid(cells: Grid, level: u32) -> f64 {
    GRID_PER_ERROR * cells.size * PROXY_ERROR * f64::from(level).exp2()
}

pub(crate) enum CellEntry {
    Object(Box<ObjectInstance>, String),
    Decal(DecalEntry),
    Light(PunctualLight),
    /// A thing of a registered list.
    Registered(PlacedRecord),
}

impl CellEntry {
    fn position(&self) -> DVec2 {
        match self {
            Self::Object(object, _) => object.centre.xz(),
            Self::Decal(decal) => decal.single().0.centre,
            Self::Light(light) => light.position.xz(),
            Self::Registered(thing) => thing.position.xz(),
        }
    }
}

/// The layers that a thing belongs to and those that hide it, and its group.
pub(crate) struct Tag<'a> {
    pub layers: Vec<u32>,
    pub hidden_by: Vec<u32>,
    pub group: Option<&'a str>,
    /// For one that is always in memory. Its condition is yet to be filled in.
    pub residence: Option<Residence>,
}

pub(crate) struct CellBuilder {
    index: CellIndex,
    stored: Vec<StoredUnit>,
    spill: Option<Spill>,
    cells: BTreeMap<LayerCondition, BTreeMap<[i32; 2], CellSource>>,
    residents: Option<CellSource>,
    /// A group lies whole in the cell of its first member.
    groups: FxHashMap<String, (LayerCondition, IVec2)>,
    /// Each asset's coarsest LOD, by its address.
    assets: FxHashMap<usize, UnitId>,
    /// Each once.
    garments: Vec<Garment>,
}

/// A node whose HLOD is still to be stored.
struct Branch {
    node: HlodNode,
    hlod: CellSource,
}

impl Branch {
    /// Its parent's place.
    fn family(&self) -> [i32; 2] {
        (self.node.place >> 1i32).to_array()
    }
}

impl CellBuilder {
    pub fn new(grid: Grid, spill: Option<Spill>) -> Self {
        let (stored, cells, groups, assets, garments) = Default::default();
        Self {
            index: CellIndex::new(grid),
            stored,
            spill,
            cells,
            residents: None,
            groups,
            assets,
            garments,
        }
    }

    /// `components` are the thing's registered keys.
    pub fn add(
        &mut self,
        id: ThingId,
        thing: CellEntry,
        mut components: Vec<Record>,
        tag: Tag<'_>,
    ) -> Result<(), String> {
        let condition = LayerCondition { any_of: tag.layers, unless: tag.hidden_by };
        let mut place = self.index.grid.cell_at(thing.position());
        let is_streamed = tag.residence.is_none();
        if let Some(name) = tag.group.filter(|_| is_streamed) {
            let group = self.groups.entry(name.into()).or_insert((condition.clone(), place));
            if group.0 != condition {
                return Err(format!(
                    "the group `{name}` appears as one, so its members have to be in the same layers, and be hidden together"
                ));
            }
            place = group.1;
        }
        let cell = match tag.residence {
            Some(residence) => {
                components.push(Record::of(&Residence { condition, ..residence }));
                self.residents.get_or_insert_default()
            }
            None => self.cells.entry(condition).or_default().entry(place.into()).or_default(),
        };
        cell.other_ids.extend((!matches!(thing, CellEntry::Object(..))).then_some(id));
        cell.records.extend(components.into_iter().map(|record| (id, record)));
        match thing {
            CellEntry::Object(object, name) => {
                if is_streamed {
                    self.index.bounds = self.index.bounds.union(object.bounds());
                }
                for garment in object.character.iter().flat_map(|character| &character.garments) {
                    if !self.garments.contains(garment) {
                        self.garments.push(garment.clone());
                    }
                }
                cell.objects.push((*object, name));
            }
            CellEntry::Decal(decal) => {
                cell.decals.push((decal, self.index.decals as u32));
                self.index.decals += 1;
            }
            CellEntry::Light(light) => cell.lights.push(light),
            CellEntry::Registered(PlacedRecord { record, position, size }) => {
                cell.records.push((id, record));
                cell.boxes.push(Bounds::around(position, size / 2.0));
            }
        }
        Ok(())
    }

    pub fn finish(mut self, heights: &Heightfield, progress: &Progress) -> CellStore {
        profiling::function_scope!();
        let trees = std::mem::take(&mut self.cells);
        let all_cells = || trees.values().flat_map(BTreeMap::values);
        let albedos = all_cells()
            .flat_map(|cell| &cell.decals)
            .flat_map(|(decal, _)| &decal.material.maps().albedo);
        let colours = albedos.map(Texture::address).collect();
        let residents = self.residents.take();
        let assets = all_cells().chain(&residents).flat_map(CellSource::assets);
        let proxy_sources = self.add_assets(assets, &colours);
        if let Some(residents) = &residents {
            // They count among the objects that are always in memory, not those that stream.
            let (unit, stored) = self.encode(UnitKind::Cell, residents);
            self.add_unit((Unit { objects: 0, ..unit }, stored));
        }
        let (count, mut done) = (all_cells().count(), 0);
        for (condition, cells) in trees {
            // Fewer cells may come to their roots within a block's levels, so they are not split.
            let levels = if cells.len() > BLOCK_CELLS { BLOCK_LEVELS } else { 0 };
            let (mut blocks, mut branches) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
            for (place, cell) in cells {
                let block = (levels > 0).then(|| place.map(|at| at >> levels));
                blocks.entry(block).or_default().push((place, cell));
            }
            for cells in blocks.into_values() {
                let leaf = |(place, cell)| self.leaf(place, cell, &proxy_sources, heights);
                let mut level = Vec::new();
                for (mut branch, cell) in Vec::from_par_iter(cells.into_par_iter().map(leaf)) {
                    branch.node.cell = Some(self.add_unit(cell));
                    level.push(branch);
                }
                done += level.len();
                branches.extend((0..levels).fold(level, |level, _| self.merge(level)));
                // Fewer cells are built too quickly to report.
                if count > BLOCK_CELLS {
                    progress.report("Building cells", done as f32 / count as f32);
                }
            }
            let roots = self.grow_tree(branches);
            self.index.trees.push(HlodTree { condition, roots });
        }
        self.index.link().expect("each cell and HLOD was made for one node");
        let mut store = CellStore::new(self.index, Backing::Memory(self.stored));
        for garment in self.garments {
            let mesh = self.assets[&Asset::Model(garment.mesh().clone()).address()];
            store.wardrobe.keep(store.index.finest(mesh), garment);
        }
        store
    }

    /// `assets` has each once for every cell that uses it. Returns a proxy source for each model that
    /// several do. Both it and `colours` go by address.
    fn add_assets(
        &mut self,
        assets: impl Iterator<Item = Asset>,
        colours: &FxHashSet<usize>,
    ) -> FxHashMap<usize, ProxySource> {
        let (mut seen, mut shared) = (FxHashSet::default(), FxHashSet::default());
        let assets = Vec::from_iter(assets.filter(|asset| {
            let is_new = seen.insert(asset.address());
            shared.extend((!is_new).then(|| asset.address()));
            is_new
        }));
        let study = |asset: &Asset| match asset {
            Asset::Model(model) => {
                let is_shared = shared.contains(&asset.address());
                (UnitKind::Model, model.asset_lods(), is_shared.then(|| ProxySource::new(model)))
            }
            Asset::Texture(texture) => (UnitKind::Texture, texture.asset_lods(), None),
            Asset::Mesh(mesh) => {
                let mesh = mesh.data();
                let bytes = size_of_val(&mesh.vertices[..]) + size_of_val(&mesh.indices[..]);
                (UnitKind::Mesh, vec![AssetLod { error: 0.0, bytes: bytes as u64 }], None)
            }
        };
        let (studies, mut proxy_sources) =
            (Vec::from_par_iter(assets.par_iter().map(study)), FxHashMap::default());
        for (asset, (kind, lods, proxy_source)) in assets.into_iter().zip(studies) {
            let address = asset.address();
            proxy_sources.extend(proxy_source.map(|proxy_source| (address, proxy_source)));
            for AssetLod { error, bytes } in lods {
                let unit = Unit {
                    error,
                    finer: self.assets.get(&address).copied(),
                    ..Unit::new(kind, bytes)
                };
                let stored = StoredUnit::Asset {
                    whole: asset.clone(),
                    is_colour: colours.contains(&address),
                };
                let id = self.add_unit((unit, stored));
                self.assets.insert(address, id);
            }
        }
        proxy_sources
    }

    fn add_unit(&mut self, (unit, stored): (Unit, StoredUnit)) -> UnitId {
        self.index.units.push(unit);
        self.stored.push(stored);
        self.stored.len() as UnitId - 1
    }

    fn encode(&self, kind: UnitKind, cell: &CellSource) -> (Unit, StoredUnit) {
        let (assets, mut writer) = (cell.assets(), Writer::default());
        cell.write(&mut writer, &assets);
        let whole = cell.whole_assets();
        let need = |address| match self.assets[&address] {
            coarsest if whole.contains(&address) => self.index.finest(coarsest),
            coarsest => coarsest,
        };
        let unit = Unit {
            objects: cell.objects.len() as u32,
            needs: assets.iter().map(Asset::address).map(need).collect(),
            ..Unit::new(kind, cell.bytes())
        };
        let mut bytes = writer.compressed();
        if let Some(spilled) = self.spill.as_ref().and_then(|spill| spill.put(&bytes)) {
            return (unit, StoredUnit::Spilled(spilled));
        }
        // The compressor leaves room for the worst case.
        bytes.shrink_to_fit();
        (unit, StoredUnit::Bytes(bytes))
    }

    fn least_error(&self, level: u32) -> f64 {
        least_grid(self.index.grid, level) / GRID_PER_ERROR
    }

    /// A decal shows in any pixel smaller than itself, so it goes up to the first HLOD that is
    /// loaded from that far.
    fn leaf(
        &self,
        place: [i32; 2],
        mut cell: CellSource,
        proxy_sources: &FxHashMap<usize, ProxySource>,
        heights: &Heightfield,
    ) -> (Branch, (Unit, StoredUnit)) {
        cell.objects.sort_by_key(|(object, _)| object.character.is_some());
        let on_ground = |(decal, _): &(DecalEntry, u32)| {
            let area = decal.single().0.area();
            let ground = heights.bounds(area);
            Bounds::over(area, [ground.low, ground.high].map(f64::from))
        };
        let objects = || cell.objects.iter().map(|(object, _)| object);
        let bounds = (objects()
            .map(ObjectInstance::bounds)
            .chain(cell.decals.iter().map(on_ground)))
        .chain(cell.lights.iter().map(|at| Bounds::around(at.position, DVec3::splat(at.range))))
        .chain(cell.boxes.iter().copied())
        .collect();

        // Every building of a town is a model, and a source takes several times its model's memory.
        let address = |object: &ObjectInstance| Asset::Model(object.model.clone()).address();
        let mut own = FxHashMap::default();
        for object in objects().filter(|object| !proxy_sources.contains_key(&address(object))) {
            own.entry(address(object)).or_insert_with(|| ProxySource::new(&object.model));
        }
        let proxy_source = |object: &ObjectInstance| {
            proxy_sources.get(&address(object)).unwrap_or_else(|| &own[&address(object)])
        };
        let faces = |grid| objects().map(move |object| proxy_source(object).faces(object, grid));
        let mut grid = GRID_PER_ERROR * self.least_error(0);
        while faces(grid).map(|faces| faces.len()).sum::<usize>() > MAX_FACES {
            grid *= 2.0;
        }
        let (proxy, grid) = Proxy::merge(&Vec::from_iter(faces(grid).flatten()), grid);
        let error = objects()
            .map(|object| proxy_source(object).error(object))
            .fold(grid / GRID_PER_ERROR, f64::max);

        let decals =
            cell.decals.extract_if(.., |(decal, _)| decal.size() > self.least_error(0)).collect();
        let lights = brightest(cell.lights.clone(), grid);
        let node = HlodNode {
            place: place.into(),
            level: 0,
            tree: self.index.trees.len() as u32,
            bounds,
            error: error as f32,
            hlod: 0,
            cell: None,
            children: 0..0,
        };
        let hlod = CellSource { decals, lights, proxy, ..CellSource::default() };
        (Branch { node, hlod }, self.encode(UnitKind::Cell, &cell))
    }

    /// Merges two by two until one node is left, or those that meet at the origin. Returns them.
    fn grow_tree(&mut self, mut level: Vec<Branch>) -> std::ops::Range<u32> {
        let can_merge = |branch: &Branch| branch.family() != branch.node.place.to_array();
        while level.len() > 1 && level.iter().any(can_merge) {
            level = self.merge(level);
        }
        self.add_nodes(level)
    }

    /// Stores one level's nodes, and returns their parents.
    fn merge(&mut self, mut level: Vec<Branch>) -> Vec<Branch> {
        level.sort_by_key(Branch::family);
        let mut first = self.index.nodes.len() as u32;
        let families = level.chunk_by_mut(|a, b| a.family() == b.family()).map(|children| {
            first += children.len() as u32;
            (first - children.len() as u32, children)
        });
        let families = Vec::from_iter(families).into_par_iter();
        let parents = families.map(|(first, children)| self.parent(first, children)).collect();
        self.add_nodes(level);
        parents
    }

    fn parent(&self, first: u32, children: &mut [Branch]) -> Branch {
        let eldest = children[0].node.clone();
        let (error, mut hlod) = (self.least_error(eldest.level + 1), CellSource::default());
        let mut faces = Vec::new();
        for Branch { hlod: child, .. } in children.iter_mut() {
            hlod.decals.extend(child.decals.extract_if(.., |(decal, _)| decal.size() > error));
            hlod.lights.extend(&child.lights);
            faces.extend(child.proxy.iter().flat_map(Proxy::faces));
        }
        // A small object that straddles the grid would otherwise live on at every level.
        faces.retain(|Face { corners: [a, b, c], .. }| {
            [b - a, c - b, a - c].iter().any(|edge| edge.length() > 0.75 * error)
        });
        let (proxy, grid) = Proxy::merge(&faces, GRID_PER_ERROR * error);
        let node = HlodNode {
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
        Branch { node, hlod: CellSource { proxy, lights: brightest(hlod.lights, grid), ..hlod } }
    }

    fn add_nodes(&mut self, branches: Vec<Branch>) -> std::ops::Range<u32> {
        let first = self.index.nodes.len() as u32;
        let encode = |branch: Branch| (branch.node, self.encode(UnitKind::Hlod, &branch.hlod));
        for (node, hlod) in Vec::from_par_iter(branches.into_par_iter().map(encode)) {
            let hlod = self.add_unit(hlod);
            self.index.nodes.push(HlodNode { hlod, ..node });
        }
        first..self.index.nodes.len() as u32
    }
}

fn brightest(mut lights: Vec<PunctualLight>, grid: f64) -> Vec<PunctualLight> {
    lights.retain(|light| 4.0 * light.range > grid);
    lights.sort_by(|a, b| b.candelas.total_cmp(&a.candelas));
    lights.truncate(HLOD_LIGHTS);
    lights
}
