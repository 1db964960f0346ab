//! The objects and HLOD proxies that a frame may draw, whether streamed or added.

use rainshadow_core::geometry::Bounds;
use rainshadow_world::Model;
use rainshadow_world::views::cells::VisibleCell;
use rainshadow_world::views::objects::{DrawnObjects, ObjectInstance};

use super::casters::{CasterBox, CasterBoxes, Roles};

/// The dither range of what is not fading.
pub(crate) const NO_DITHER: [f32; 2] = [0.0, 1.0];

#[derive(Clone, Copy)]
pub(crate) struct Renderables<'a> {
    /// Those that are always in memory, as the host has added or changed them, and the debris.
    pub added: DrawnObjects<'a>,
    /// The HLOD cut: each cell shows its objects or a proxy.
    pub shown: &'a [VisibleCell],
}

#[derive(Clone, Copy)]
pub(crate) struct Renderable<'a> {
    pub object: &'a ObjectInstance,
    pub model: &'a Model,
    pub dither: [f32; 2],
}

impl<'a> Renderables<'a> {
    /// The cells and HLOD nodes whose bounds pass `test`.
    pub fn cells(self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = &'a VisibleCell> {
        self.shown.iter().filter(move |shown| test(shown.bounds))
    }

    /// The cells' still objects whose bounds pass `test`, which must also pass any box around one of them.
    pub fn streamed(
        self,
        test: impl Fn(Bounds) -> bool + Copy,
    ) -> impl Iterator<Item = Renderable<'a>> {
        self.cells(test).flat_map(move |VisibleCell { content, models, dither, .. }| {
            content.still().select(test).map(|index| Renderable {
                object: &content.objects[index],
                model: &models[content.models[index] as usize],
                dither: *dither,
            })
        })
    }

    /// `added` with a box for each cell that has animated objects.
    pub fn movers(self, added: &CasterBoxes) -> CasterBoxes {
        let mut all = added.clone();
        let lively = self.shown.iter().filter(|shown| !shown.content.animated().is_empty());
        lively.for_each(|shown| {
            all.add(CasterBox { bounds: shown.bounds, roles: Roles::ALL_MOVING })
        });
        all
    }

    /// Those and the added objects.
    pub fn objects(
        self,
        test: impl Fn(Bounds) -> bool + Copy,
    ) -> impl Iterator<Item = &'a ObjectInstance> {
        self.added.within(test).chain(self.streamed(test).map(|renderable| renderable.object))
    }
}
