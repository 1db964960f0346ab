//! The solid world within a box, for physics and navigation.
//!
//! Its answers do not depend on what is loaded or drawn. It reads the cells and models that it needs,
//! so in a pack it may wait for the disk. Any number of threads may ask at once.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, UVec2};
use rainshadow_asset::model::{CollisionMesh, Model};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_core::id::ThingId;
use rustc_hash::FxHashSet;

use crate::foliage::FoliagePlacer;
use crate::objects::{Flags, ObjectInstance, Transform};
use crate::streaming::{Colliders, DataLayer, StoredQuery};
use crate::world::World;

/// The heights, objects and triangles in a box. Data layers are as they show from the ground.
#[derive(Clone, Copy)]
pub struct RegionView<'a> {
    world: &'a World,
    bounds: Bounds,
}

/// A copy of some of the heightmap's samples, with every edit.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightPatch {
    /// X and Z of the first sample.
    pub origin: DVec2,
    /// Metres between samples.
    pub spacing: DVec2,
    /// Samples across and down, at least two each way.
    pub count: UVec2,
    /// North row first.
    pub heights: Vec<f32>,
    /// For each square between four samples, whether the ground at its middle is cut away.
    pub holes: Vec<bool>,
}

/// One object, streamed or added.
#[derive(Clone)]
pub struct Collider {
    /// The object's id.
    pub id: ThingId,
    /// Its box in the world.
    pub bounds: Bounds,
    /// Its flags.
    pub flags: Flags,
    /// Its pose.
    pub transform: Transform,
    /// The same as a matrix, which places the mesh.
    pub world_from_mesh: DAffine3,
    /// At full detail. Objects of one model share it.
    pub mesh: Arc<CollisionMesh>,
}

/// A triangle in the world, anticlockwise from its front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    /// Its corners.
    pub corners: [DVec3; 3],
    /// The object that it belongs to. The ground's have none.
    pub owner: Option<ThingId>,
}

/// A straight piece of a spline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoadStretch {
    /// X and Z of its middle line.
    pub ends: [DVec2; 2],
    /// In metres.
    pub half_width: f64,
}

impl<'a> RegionView<'a> {
    /// Fails if the box is inside out or not finite.
    pub fn of(world: &'a World, bounds: Bounds) -> Result<Self> {
        if !(bounds.size().is_finite() && bounds.min.cmple(bounds.max).all()) {
            return Err(Error::argument(
                "region",
                "expected a finite box, with the least corner first",
            ));
        }
        Ok(Self { world, bounds })
    }

    /// The least grid of samples that covers the box from above. It is `None` beyond the terrain.
    pub fn heights(self) -> Option<HeightPatch> {
        let ground = &self.world.terrain.data;
        let (heights, spacing) = (&ground.heights, ground.heights.spacing());
        let area: Area = self.bounds.area().intersection(heights.area())?;
        let (first, last) = heights.samples_around(area);
        let first = first.min(heights.count() - 2);
        let count = last.max(first + 1) - first + 1;
        let middle = |square: UVec2| ((first + square).as_dvec2() + 0.5) * spacing;
        Some(HeightPatch {
            origin: first.as_dvec2() * spacing,
            spacing,
            count,
            heights: heights.copy(super::terrain::HeightLevel::FULL, first, count),
            holes: squares(count).map(|square| ground.is_hole(middle(square))).collect(),
        })
    }

    /// The objects whose boxes touch it, in the order of their ids.
    pub fn objects(self) -> Result<Vec<Collider>> {
        let mut found = self.stored_objects()?;
        let held = self.world.objects.within(|bounds| bounds.touches(self.bounds));
        found.extend(held.map(|(_, at)| Collider::of(at, at.model.collision_mesh().clone())));
        found.sort_by_key(|collider| collider.id);
        Ok(found)
    }

    /// Only those of them that are in cells, and so never move.
    pub fn stored_objects(self) -> Result<Vec<Collider>> {
        let layers = self.world.streamer().layers.clone();
        stored_colliders(&self.world.colliders, layers, &self.world.gone, self.bounds)
    }

    /// Just the boxes of those that are in cells. It reads no model.
    pub fn stored_bounds(self) -> Result<Vec<Bounds>> {
        let layers = self.world.streamer().layers.clone();
        let takes = &|object: &ObjectInstance| !self.world.gone.contains(&object.id);
        self.world.colliders.bounds_in(&StoredQuery { layers, distance: 0.0, takes }, self.bounds)
    }

    /// The straight stretches of the splines that may cross it and are at least `width` metres wide.
    pub fn roads(self, width: f64) -> Vec<RoadStretch> {
        let stretches = self.world.spline_stretches(self.bounds.area(), width);
        stretches.map(|(ends, half_width)| RoadStretch { ends, half_width }).collect()
    }

    /// The plants that are rooted under or over it, of the species whose models `takes` is true of.
    pub fn plants(
        self,
        mut takes: impl FnMut(&Model) -> bool,
    ) -> Vec<(ThingId, Transform, &'a Model)> {
        profiling::function_scope!();
        let (placer, mut found) = (self.world.placer(), Vec::new());
        for (index, species) in self.world.species_set.species.iter().enumerate() {
            let model = &species.model.source;
            let area = self.bounds.area();
            let plants = takes(model).then(|| placed_plants(&placer, index, area)).flatten();
            found.extend(plants.into_iter().flatten().map(|(id, pose)| (id, pose, model)));
        }
        found
    }

    /// The triangles that touch it, with some that only come near: the ground's, and then each object's.
    pub fn triangles(self) -> Result<Vec<Triangle>> {
        let touches = |corners: &[DVec3; 3]| {
            Bounds::from_iter(corners.map(Bounds::of_point)).touches(self.bounds)
        };
        let patch = self.heights();
        let ground = patch.iter().flat_map(HeightPatch::triangles).filter(touches);
        let mut all = Vec::from_iter(ground.map(|corners| Triangle { corners, owner: None }));
        for Collider { id, world_from_mesh, mesh, .. } in self.objects()? {
            let own = mesh.triangles_in(world_from_mesh, self.bounds).into_iter();
            all.extend(own.map(|corners| Triangle { corners, owner: Some(id) }));
        }
        Ok(all)
    }
}

pub(super) fn stored_colliders(
    colliders: &Colliders,
    layers: Arc<Vec<DataLayer>>,
    gone: &FxHashSet<ThingId>,
    bounds: Bounds,
) -> Result<Vec<Collider>> {
    profiling::function_scope!();
    let (takes, mut found) = (&|object: &ObjectInstance| !gone.contains(&object.id), Vec::new());
    let add = |object: &ObjectInstance, _: &str, mesh| found.push(Collider::of(object, mesh));
    colliders.for_each_in(&StoredQuery { layers, distance: 0.0, takes }, bounds, add)?;
    found.sort_by_key(|collider| collider.id);
    Ok(found)
}

pub(super) fn placed_plants(
    placer: &FoliagePlacer,
    species: usize,
    area: Area,
) -> Option<Vec<(ThingId, Transform)>> {
    let placed = placer.place(species, area)?.into_iter().map(|plant| {
        let (position, scale) = (plant.position, DVec3::splat(plant.scale));
        (plant.id, Transform { position, rotation: plant.rotation(), scale })
    });
    Some(placed.collect())
}

impl Collider {
    fn of(object: &ObjectInstance, mesh: Arc<CollisionMesh>) -> Self {
        let ObjectInstance { id, flags, transform, world_from_model, .. } = *object;
        Self {
            id,
            bounds: object.bounds(),
            flags,
            transform,
            world_from_mesh: world_from_model,
            mesh,
        }
    }
}

impl HeightPatch {
    /// Two for each square that is no hole, facing up.
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let corner = |at: UVec2| {
            let place = self.origin + at.as_dvec2() * self.spacing;
            let height = self.heights[at.y as usize * self.count.x as usize + at.x as usize];
            DVec3::new(place.x, height.into(), place.y)
        };
        let solid = squares(self.count).zip(&self.holes).filter(|(_, is_hole)| !**is_hole);
        solid.flat_map(move |(square, _)| {
            let [a, b, c, d] =
                [UVec2::ZERO, UVec2::Y, UVec2::ONE, UVec2::X].map(|step| corner(square + step));
            [[a, b, c], [a, c, d]]
        })
    }
}

/// The squares of a grid of `count` samples, north row first.
fn squares(count: UVec2) -> impl Iterator<Item = UVec2> {
    (0..count.y - 1).flat_map(move |z| (0..count.x - 1).map(move |x| UVec2::new(x, z)))
}
