//! The index of all that can be loaded, which stays in memory.

use std::ops::Range;

use glam::IVec2;
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};
use rainshadow_core::geometry::{Area, Bounds};

use super::layers::LayerCondition;
use super::{CellShape, Grid};

/// A place in [`CellIndex::units`].
pub(crate) type UnitId = u32;
/// No tree is deeper than this, as a cell's coordinates have 32 bits.
const MAX_LEVEL: u32 = 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnitKind {
    /// A cell's whole content.
    Cell,
    /// A node's proxy, with its brightest lights and the decals of its size.
    Hlod,
    /// One LOD of it.
    Model,
    /// One LOD of a decal's.
    Texture,
    Mesh,
}

const KINDS: [UnitKind; 5] =
    [UnitKind::Cell, UnitKind::Hlod, UnitKind::Model, UnitKind::Texture, UnitKind::Mesh];
const SHAPES: [CellShape; 2] = [CellShape::Square, CellShape::Hexagon];

/// What is read, held and freed as one.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub kind: UnitKind,
    /// In memory, once decoded.
    pub bytes: u64,
    pub objects: u32,
    /// The assets that have to be in memory before it, and while it is.
    pub needs: Vec<UnitId>,
    /// For an LOD: its error, and the next finer.
    pub error: f32,
    pub finer: Option<UnitId>,
    /// The node of a cell or HLOD.
    pub node: Option<u32>,
}

impl Unit {
    pub fn new(kind: UnitKind, bytes: u64) -> Self {
        Self { kind, bytes, objects: 0, needs: Vec::new(), error: 0.0, finer: None, node: None }
    }
}

/// A cell, or up to four nodes of the level below. Its bounds are those of what it really holds.
#[derive(Clone, Debug)]
pub(crate) struct HlodNode {
    pub place: IVec2,
    pub level: u32,
    pub tree: u32,
    pub bounds: Bounds,
    /// In metres: the proxy serves where a pixel is larger than this.
    pub error: f32,
    pub hlod: UnitId,
    /// A node has either a cell or children, which come before it.
    pub cell: Option<UnitId>,
    pub children: Range<u32>,
}

impl HlodNode {
    /// A turned footprint may reach beyond the box around its object.
    pub fn footprint_reach(&self) -> Area {
        let area = self.bounds.area();
        area.grown((area.max - area.min).min_element() / 2.0)
    }
}

/// The things that show under one condition.
#[derive(Clone, Debug)]
pub(crate) struct HlodTree {
    pub condition: LayerCondition,
    pub roots: Range<u32>,
}

#[derive(Debug)]
pub(crate) struct CellIndex {
    pub grid: Grid,
    /// Around the objects alone.
    pub bounds: Bounds,
    pub decals: u64,
    pub trees: Vec<HlodTree>,
    pub nodes: Vec<HlodNode>,
    pub units: Vec<Unit>,
}

impl CellIndex {
    pub fn new(grid: Grid) -> Self {
        let (trees, nodes, units) = Default::default();
        Self { grid, bounds: Bounds::EMPTY, decals: 0, trees, nodes, units }
    }

    pub fn node(&self, index: u32) -> &HlodNode {
        &self.nodes[index as usize]
    }

    pub fn unit(&self, id: UnitId) -> &Unit {
        &self.units[id as usize]
    }

    pub fn objects(&self) -> u64 {
        self.units.iter().map(|unit| u64::from(unit.objects)).sum()
    }

    /// Calls `visit` from the top down, entering the nodes for which it returns true.
    pub fn walk<'a>(&'a self, nodes: Range<u32>, visit: &mut impl FnMut(&'a HlodNode) -> bool) {
        for node in nodes.map(|index| self.node(index)) {
            if visit(node) {
                self.walk(node.children.clone(), visit);
            }
        }
    }

    /// An asset's LODs, from `coarsest` on.
    pub fn lods(&self, coarsest: UnitId) -> impl Iterator<Item = UnitId> {
        std::iter::successors(Some(coarsest), |lod| self.unit(*lod).finer)
    }

    /// The asset at full detail, from any of its LODs.
    pub fn finest(&self, lod: UnitId) -> UnitId {
        self.lods(lod).last().unwrap_or(lod)
    }

    /// For messages.
    pub fn describe(&self, id: UnitId) -> String {
        let unit = self.unit(id);
        match (unit.kind, unit.node.map(|node| self.node(node))) {
            (UnitKind::Cell, Some(node)) => format!("cell {}", node.place),
            (_, Some(node)) => format!("the proxy of {} at level {}", node.place, node.level),
            (UnitKind::Model, None) => "a model".into(),
            (_, None) => "a decal's texture or mesh".into(),
        }
    }

    pub fn write(&self, to: &mut Writer) {
        to.put(self.grid.shape as u32);
        to.put(self.grid.size);
        to.put(self.bounds);
        to.put(self.decals);
        to.each(&self.units, |to, unit| {
            to.put(unit.kind as u32);
            to.put(unit.bytes);
            to.put(unit.objects);
            to.list(&unit.needs);
            to.put(unit.error);
            to.list(unit.finer.as_slice());
        });
        to.each(&self.nodes, |to, node| {
            to.put(node.place);
            to.put([node.level, node.tree]);
            to.put(node.bounds);
            to.put(node.error);
            to.put(node.hlod);
            to.list(node.cell.as_slice());
            to.put([node.children.start, node.children.end]);
        });
        to.each(&self.trees, |to, tree| {
            to.list(&tree.condition.any_of);
            to.list(&tree.condition.unless);
            to.put([tree.roots.start, tree.roots.end]);
        });
    }

    /// `layers` is how many the world has.
    pub fn read(from: &mut Reader<'_>, layers: usize) -> Parsed<Self> {
        let range = |from: &mut Reader<'_>| from.get().map(|[start, end]: [u32; 2]| start..end);
        let mut index = Self {
            grid: Grid { shape: *from.pick(&SHAPES)?, size: from.get()? },
            bounds: from.get()?,
            decals: from.get()?,
            units: from.each(|from| {
                Ok(Unit {
                    kind: *from.pick(&KINDS)?,
                    bytes: from.get()?,
                    objects: from.get()?,
                    needs: from.list()?,
                    error: from.get()?,
                    finer: from.list()?.pop(),
                    node: None,
                })
            })?,
            nodes: from.each(|from| {
                Ok(HlodNode {
                    place: from.get()?,
                    level: from.get()?,
                    tree: from.get()?,
                    bounds: from.get()?,
                    error: from.get()?,
                    hlod: from.get()?,
                    cell: from.list()?.pop(),
                    children: range(from)?,
                })
            })?,
            trees: from.each(|from| {
                let condition = LayerCondition { any_of: from.list()?, unless: from.list()? };
                Ok(HlodTree { condition, roots: range(from)? })
            })?,
        };
        index.link().filter(|()| index.is_sound(layers)).ok_or(STRAY_INDEX)?;
        Ok(index)
    }

    /// Tells each cell and HLOD its node. It fails if one has two.
    pub fn link(&mut self) -> Option<()> {
        for (index, node) in (0..).zip(&self.nodes) {
            let cell = node.cell.map(|cell| (cell, UnitKind::Cell));
            for (id, kind) in [(node.hlod, UnitKind::Hlod)].into_iter().chain(cell) {
                let unit = self.units.get_mut(id as usize)?;
                (unit.kind == kind && unit.node.replace(index).is_none()).then_some(())?;
            }
        }
        Some(())
    }

    /// Every index points to something of the right kind, and nothing leads back to itself.
    fn is_sound(&self, layers: usize) -> bool {
        let nodes = |range: &Range<u32>| self.nodes.get(range.start as usize..range.end as usize);
        let is_asset = |id: &UnitId| {
            self.units.get(*id as usize).is_some_and(|unit| {
                !matches!(unit.kind, UnitKind::Cell | UnitKind::Hlod) && unit.needs.is_empty()
            })
        };
        let is_unit_sound = |(id, unit): (u32, &Unit)| {
            unit.bytes < 1 << 40
                && unit.needs.iter().all(is_asset)
                && unit.finer.is_none_or(|finer| finer < id && self.unit(finer).kind == unit.kind)
        };
        let mut has_parent = vec![false; self.nodes.len()];
        let is_node_sound = |node: &HlodNode| {
            let is_below = |child: &HlodNode| child.level < node.level;
            node.level <= MAX_LEVEL
                && (node.tree as usize) < self.trees.len()
                && node.bounds.size().is_finite()
                && node.cell.is_some() == node.children.is_empty()
                && nodes(&node.children).is_some_and(|children| children.iter().all(is_below))
                && (node.children.clone())
                    .all(|child| !std::mem::replace(&mut has_parent[child as usize], true))
        };
        let is_tree_sound =
            |HlodTree { condition: LayerCondition { any_of, unless }, roots }: &HlodTree| {
                nodes(roots).is_some_and(|roots| !roots.is_empty())
                    && any_of.iter().chain(unless).all(|at| (*at as usize) < layers)
            };
        self.grid.size > 0.0
            && (self.bounds == Bounds::EMPTY || self.bounds.size().is_finite())
            && (0..).zip(&self.units).all(is_unit_sound)
            && self.nodes.iter().all(is_node_sound)
            && self.trees.iter().all(is_tree_sound)
    }
}
