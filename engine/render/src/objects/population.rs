//! The objects and proxies of a frame, and which of them a projection sees.

use glam::{DMat4, DVec3};
use rainshadow_world::Model;
use rainshadow_world::internal::{Bounds, Frustum, ObjectKey, ObjectSet, Placed, Shown};

use crate::viewpoint::Viewpoint;

/// A level of detail may be this many pixels from the full mesh, and an object smaller than this
/// is not drawn.
const TOLERANCE_PIXELS: f64 = 0.7;

#[derive(Clone, Copy)]
pub(crate) struct Population<'a> {
    /// By the host.
    pub added: &'a ObjectSet,
    pub shown: &'a [Shown],
}

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub object: &'a Placed,
    pub model: &'a Model,
    /// For one that the host added, and may move.
    pub key: Option<ObjectKey>,
    pub dither: [f32; 2],
}

impl<'a> Population<'a> {
    /// The cells and summaries whose bounds pass `test`.
    pub fn cells(self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = &'a Shown> {
        self.shown.iter().filter(move |shown| test(shown.bounds))
    }

    /// The objects whose bounds pass `test`, which must also pass any box around one of them.
    pub fn objects(self, test: impl Fn(Bounds) -> bool + Copy) -> impl Iterator<Item = Member<'a>> {
        let added = self.added.iter().filter(move |(_, object)| test(object.bounds()));
        let streamed =
            self.cells(test).flat_map(move |Shown { content, models, dither, .. }| {
                content.bvh.select(test).map(|index| Member {
                    object: &content.objects[index],
                    model: &models[content.models[index] as usize],
                    key: None,
                    dither: *dither,
                })
            });
        let member = |(key, object): (_, &'a Placed)| Member {
            object,
            model: &object.model,
            key: Some(key),
            dither: super::WHOLE,
        };
        added.map(member).chain(streamed)
    }
}

/// A projection, with the detail that the view would show in it.
pub(super) struct Lens<'a> {
    viewpoint: &'a Viewpoint,
    frustum: Frustum,
    least_tolerance: f64,
}

impl<'a> Lens<'a> {
    pub fn new(viewpoint: &'a Viewpoint, clip_from_relative: DMat4, least_tolerance: f64) -> Self {
        Self { viewpoint, frustum: Frustum::new(clip_from_relative), least_tolerance }
    }

    /// The error in metres that would not show within a box.
    pub fn tolerance(&self, bounds: Bounds) -> f64 {
        let Viewpoint { camera, is_orthographic, .. } = self.viewpoint;
        let distance = if *is_orthographic { 1.0 } else { bounds.distance_to(camera.position) };
        (TOLERANCE_PIXELS * self.viewpoint.pixel_size() * distance).max(self.least_tolerance)
    }

    pub fn sees(&self, bounds: Bounds) -> bool {
        let (centre, size): (DVec3, _) =
            (bounds.centre() - self.viewpoint.camera.position, bounds.size());
        self.frustum.may_see(centre, size / 2.0) && size.length() > self.tolerance(bounds)
    }
}
