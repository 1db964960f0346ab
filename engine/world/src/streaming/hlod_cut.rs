//! The cut through the HLOD trees that one view draws: for each place, a cell or one of the proxies
//! above it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rainshadow_asset::model::Model;
use rainshadow_core::geometry::Bounds;
use rustc_hash::{FxHashMap, FxHasher};

use super::index::{HlodNode, UnitId, UnitKind};
use super::sources::StreamingSource;
use super::store::{Backing, Payload};
use super::{CellContent, Proxy, Streamer, StreamingCamera};

/// An unpacked world of up to this many objects and decals loads in a moment.
const SMALL_WORLD: u64 = 5000;

/// What has to be on the GPU before it can show.
#[derive(Clone, Copy)]
pub enum Drawable<'a> {
    Model(&'a Model),
    Proxy(&'a Arc<Proxy>),
}

/// A cell or an HLOD that is drawn.
pub struct VisibleCell {
    pub content: Arc<CellContent>,
    /// The finest LOD at hand of each of its models.
    pub models: Vec<Model>,
    pub bounds: Bounds,
    /// It takes the pixels whose dither lies within these. It is 0 to 1 unless it is fading.
    pub dither: [f32; 2],
}

impl VisibleCell {
    /// Shadows and lights cannot fade, so they change over halfway.
    pub fn is_dominant([low, high]: [f32; 2]) -> bool {
        (low..high).contains(&0.5)
    }
}

/// One view's state from frame to frame.
#[derive(Default)]
pub struct HlodCut {
    /// How far each node has given way to what lies below it, by its HLOD.
    fades: FxHashMap<UnitId, f32>,
    edition: u64,
    /// These change with what is shown: at all, as a caster, and by a switch of layers.
    pub picture_version: u64,
    pub caster_version: u64,
    pub layer_version: u64,
    /// Nothing is fading, or waiting for the GPU.
    pub is_settled: bool,
}

struct CutBuilder<'a, F> {
    streamer: &'a Streamer,
    source: StreamingSource,
    is_ready: F,
    earlier: FxHashMap<UnitId, f32>,
    step: f32,
    cut: &'a mut HlodCut,
    shown: Vec<VisibleCell>,
}

impl Streamer {
    /// A view's first frame may as well wait for such a world, and show it whole.
    pub fn is_small(&self) -> bool {
        let index = &self.store.index;
        matches!(self.store.backing, Backing::Memory(_))
            && index.objects() + index.decals <= SMALL_WORLD
    }

    /// All that is wanted and in memory, the most urgent first.
    pub fn drawables(&self) -> impl Iterator<Item = Drawable<'_>> {
        let each = self.plan.order.iter().filter_map(|id| match self.payload(*id)? {
            Payload::Content(content) => {
                // The whole proxy stands in until the one that lacks something is ready.
                let thinned = Some(self.taken.shown(*id, content));
                let both = [Some(content), thinned.filter(|at| !Arc::ptr_eq(at, content))];
                Some(both.map(|content| content?.proxy.as_ref().map(Drawable::Proxy)))
            }
            Payload::Asset(asset) => Some([asset.model().map(Drawable::Model), None]),
        });
        each.flatten().flatten()
    }

    /// Moves each fade on by `step`, and returns what to draw.
    pub fn cut(
        &self,
        cut: &mut HlodCut,
        camera: StreamingCamera,
        step: f32,
        is_ready: impl Fn(Drawable<'_>) -> bool,
    ) -> Vec<VisibleCell> {
        let room = FxHashMap::with_capacity_and_hasher(cut.fades.len(), Default::default());
        let is_same_world = std::mem::replace(&mut cut.edition, self.edition) == self.edition;
        let earlier = Some(std::mem::replace(&mut cut.fades, room)).filter(|_| is_same_world);
        cut.is_settled = true;
        let mut builder = CutBuilder {
            streamer: self,
            source: StreamingSource::seeing(camera),
            is_ready,
            earlier: earlier.unwrap_or_default(),
            step,
            cut,
            shown: Vec::new(),
        };
        let mut hashers = [(); 3].map(|()| FxHasher::default());
        self.edition.hash(&mut hashers[2]);
        for tree in &self.store.index.trees {
            let shows = tree.condition.holds(&self.layers, camera.distance);
            shows.hash(&mut hashers[2]);
            for root in tree.roots.clone().filter(|_| shows) {
                builder.visit(self.store.index.node(root), [0.0, 1.0]);
            }
        }
        let shown = builder.shown;
        for shown in &shown {
            let models = || shown.models.iter().map(|model| Arc::as_ptr(model.data()).addr());
            shown.dither.map(f32::to_bits).hash(&mut hashers[0]);
            for hasher in &mut hashers[..1 + usize::from(VisibleCell::is_dominant(shown.dither))] {
                shown.content.serial.hash(hasher);
                models().for_each(|address| address.hash(hasher));
            }
        }
        [cut.picture_version, cut.caster_version, cut.layer_version] =
            hashers.map(|hasher| hasher.finish());
        shown
    }
}

impl<F: Fn(Drawable<'_>) -> bool> CutBuilder<'_, F> {
    fn visit(&mut self, node: &HlodNode, [low, high]: [f32; 2]) {
        let index = &self.streamer.store.index;
        let is_wanted = self.source.wants_more_than(node, &self.streamer.rules, 0.0);
        let earlier = self.earlier.get(&node.hlod).copied();
        let (mut fade, mut cell) = (0.0, None);
        if is_wanted || earlier.is_some_and(|fade| fade > 0.0) {
            cell = node.cell.and_then(|cell| self.whole(cell));
            let mut children = node.children.clone().map(|child| index.node(child).hlod);
            if cell.is_some() || node.cell.is_none() && children.all(|child| self.has_hlod(child)) {
                let target = f32::from(is_wanted);
                fade =
                    earlier.map_or(target, |fade| target.clamp(fade - self.step, fade + self.step));
                self.cut.is_settled &= fade == target;
            }
        }
        self.cut.fades.insert(node.hlod, fade);

        let (middle, bounds) = (low + (high - low) * fade, node.bounds);
        let hlod = self.streamer.content(node.hlod);
        if let Some(content) = hlod.filter(|_| fade < 1.0 && self.has_hlod(node.hlod)) {
            let thinned = self.streamer.taken.shown(node.hlod, content);
            let is_ready = thinned.proxy.iter().all(|at| (self.is_ready)(Drawable::Proxy(at)));
            self.cut.is_settled &= is_ready;
            let (content, models) = (if is_ready { thinned } else { content }.clone(), Vec::new());
            self.shown.push(VisibleCell { content, models, bounds, dither: [middle, high] });
        }
        if fade > 0.0 {
            let dither = [low, if fade == 1.0 { high } else { middle }];
            self.shown.extend(cell.map(|(content, models)| VisibleCell {
                content,
                models,
                bounds,
                dither,
            }));
            node.children.clone().for_each(|child| self.visit(index.node(child), dither));
        }
    }

    /// One that is damaged or does not fit counts, so that it hides nothing below it.
    fn has_hlod(&self, id: UnitId) -> bool {
        match self.streamer.content(id) {
            Some(content) => {
                content.proxy.iter().all(|proxy| (self.is_ready)(Drawable::Proxy(proxy)))
            }
            None => {
                self.streamer.plan.forgone.contains(&id)
                    || self.streamer.failures_of(id).next().is_some()
            }
        }
    }

    /// A cell shows only once all of its objects can.
    fn whole(&self, id: UnitId) -> Option<(Arc<CellContent>, Vec<Model>)> {
        let (content, index) = (self.streamer.content(id)?, &self.streamer.store.index);
        let finest = |model: &UnitId| {
            let lods = index.lods(*model).filter_map(|lod| self.streamer.asset(lod)?.model());
            lods.filter(|model| (self.is_ready)(Drawable::Model(model))).last().cloned()
        };
        let models = index
            .unit(id)
            .needs
            .iter()
            .take_while(|need| index.unit(**need).kind == UnitKind::Model)
            .map(finest);
        Some((self.streamer.taken.shown(id, content).clone(), models.collect::<Option<_>>()?))
    }
}
