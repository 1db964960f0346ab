//! The objects and HLOD proxies that a frame may draw, whether streamed or added.

use rainshadow_core::geometry::Bounds;
use rainshadow_world::Model;
use rainshadow_world::views::cells::VisibleCell;
use rainshadow_world::views::objects::{ObjectInstance, ObjectKey, ObjectSet};

/// The dither range of what is not fading.
pub(crate) const NO_DITHER: [f32; 2] = [0.0, 1.0];

#[derive(Clone, Copy)]
pub(crate) struct Renderables<'a> {
    /// By the host.
    pub added: &'a ObjectSet,
    /// The HLOD cut: each cell shows its objects or a proxy.
    pub shown: &'a [VisibleCell],
}

#[derive(Clone, Copy)]
pub(crate) struct Renderable<'a> {
    pub object: &'a ObjectInstance,
    pub model: &'a Model,
    /// For one that the host added, and may move.
    pub key: Option<ObjectKey>,
    pub dither: [f32; 2],
}

impl<'a> Renderables<'a> {
    /// The cells and HLOD nodes whose bounds pass `test`.
    pub fn cells(self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = &'a VisibleCell> {
        self.shown.iter().filter(move |shown| test(shown.bounds))
    }

    /// The objects whose bounds pass `test`, which must also pass any box around one of them.
    pub fn objects(
        self,
        test: impl Fn(Bounds) -> bool + Copy,
    ) -> impl Iterator<Item = Renderable<'a>> {
        let added = self.added.iter().filter(move |(_, object)| test(object.bounds()));
        let streamed =
            self.cells(test).flat_map(move |VisibleCell { content, models, dither, .. }| {
                content.bvh.select(test).map(|index| Renderable {
                    object: &content.objects[index],
                    model: &models[content.models[index] as usize],
                    key: None,
                    dither: *dither,
                })
            });
        let renderable = |(key, object): (_, &'a ObjectInstance)| Renderable {
            object,
            model: &object.model,
            key: Some(key),
            dither: NO_DITHER,
        };
        added.map(renderable).chain(streamed)
    }
}
