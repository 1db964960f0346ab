//! The quick part of making a garment: checking the recipe against the mesh and the body, and
//! skinning the mesh to that body.

use glam::{Affine3A, Vec3, Vec4};
use rainshadow_asset::model::{Model, Submesh, Vertex};
use rainshadow_asset::rig::{Influences, MorphDelta, RiggedMesh, Skeleton};
use rainshadow_core::error::{Error, Result};

use super::geodesic::Geodesics;
use super::transfer::{Transfer, Transferred};
use super::weld::{Welded, weld};
use crate::cloth::body::{BodySurface, blended, inverse_or_identity};
use crate::cloth::recipe::{GarmentRecipe, Maps};
use crate::surface::Surface;

/// In one level.
pub const MAX_PARTICLES: usize = 16_384;
const MAX_VERTICES: usize = 1_000_000;

/// All that a garment is built from.
pub struct GarmentSource {
    pub mesh: Model,
    pub recipe: GarmentRecipe,
    pub welded: Welded,
    pub transfer: Option<Transfer>,
}

impl GarmentSource {
    pub fn new(
        mesh: &Model,
        recipe: &GarmentRecipe,
        body: Option<(&Model, &Skeleton, &[Affine3A])>,
    ) -> Result<Self> {
        let (submeshes, [min, max]) = (&mesh.data().submeshes, mesh.data().bounds);
        if submeshes.iter().map(|submesh| submesh.vertices.len()).sum::<usize>() > MAX_VERTICES {
            return Err(recipe.fault(None, format!("its mesh has over {MAX_VERTICES} vertices")));
        }
        if let Some((part, line)) = recipe.parts.iter().find(|(part, _)| *part >= submeshes.len()) {
            let cause = format!("there is no part {part}, as the last is {}", submeshes.len() - 1);
            return Err(recipe.fault(*line, cause));
        }
        let is_simulated = |number: &usize| {
            recipe.parts.is_empty() || recipe.parts.iter().any(|(part, _)| part == number)
        };
        let parts = (0..submeshes.len()).filter(is_simulated).map(|number| &submeshes[number]);
        let welded = weld(parts, recipe.weld.max(1e-6 * min.distance(max)).max(1e-12));
        let transfer = body.map(|(twin, skeleton, rest)| {
            let body = BodySurface::read(twin, rest).map_err(|at| Error::argument("body", at))?;
            Transfer::new(body, skeleton, recipe)
        });
        let transfer = transfer.transpose()?;
        let source = Self { mesh: mesh.clone(), recipe: recipe.clone(), welded, transfer };
        source.check_size()?;
        source.check_pins()?;
        Ok(source)
    }

    fn check_size(&self) -> Result<()> {
        let (recipe, surface) = (&self.recipe, &self.welded.surface);
        let area = surface.area();
        if area <= 0.0 {
            return Err(recipe.fault(None, "no triangle of its mesh is left after welding"));
        }
        // Each vertex of an equilateral mesh has two triangles.
        let (count, line, cure) = match recipe.spacings.first() {
            Some((edge, line)) => (area / (0.866 * edge * edge), *line, "widen the `spacing`"),
            None => (surface.positions.len() as f32, None, "add a `remesh` step"),
        };
        if count > MAX_PARTICLES as f32 {
            let cause = format!("it makes {count:.0} particles, over the limit of {MAX_PARTICLES}");
            return Err(recipe.fault(line, format!("{cause}; {cure}")));
        }
        Ok(())
    }

    fn check_pins(&self) -> Result<()> {
        let (recipe, [min, max]) = (&self.recipe, self.mesh.data().bounds);
        for (stroke, line) in recipe.strokes.iter().filter(|(stroke, _)| stroke.is_pin()) {
            if stroke.pegs().next().is_none()
                && !self.points().any(|(at, hue)| stroke.pins(at, hue))
            {
                let cause = format!("this step pins no vertex; the mesh lies from {min} to {max}");
                return Err(recipe.fault(*line, cause));
            }
        }
        let maps = self.maps();
        let is_held = recipe.strokes.iter().any(|(stroke, _)| stroke.is_pin())
            || self.points().any(|(at, colour)| maps.at(at, colour).max_distance < maps.free);
        let cause = "nothing holds the cloth up; add a `pin` or a `max_distance` step";
        if is_held { Ok(()) } else { Err(recipe.fault(None, cause)) }
    }

    fn points(&self) -> impl Iterator<Item = (Vec3, Vec4)> {
        self.welded.surface.positions.iter().copied().zip(self.welded.colours.iter().copied())
    }

    pub fn maps(&self) -> Maps<'_> {
        Maps::new(&self.recipe, self.mesh.data().bounds)
    }

    /// The nearest vertex to each dab of a pin.
    pub fn pegged(&self, surface: &Surface) -> impl Iterator<Item = usize> {
        self.recipe.strokes.iter().flat_map(|(stroke, _)| stroke.pegs()).filter_map(|peg| {
            let distance = |vertex: &usize| surface.positions[*vertex].distance(peg).to_bits();
            (0..surface.positions.len()).min_by_key(distance)
        })
    }

    pub fn transferred(&self, point: Vec3) -> Transferred {
        let rigid =
            Transferred { influences: Influences::rigid(0), deltas: Vec::new(), gap: Vec3::ZERO };
        self.transfer.as_ref().map_or(rigid, |transfer| transfer.at(point))
    }

    /// How far outside the box round its skinned mesh the cloth can get.
    pub fn reach(&self) -> f32 {
        let (surface, maps) = (&self.welded.surface, self.maps());
        let limits = Vec::from_iter(self.points().map(|(at, hue)| maps.at(at, hue).max_distance));
        let pins = (0..limits.len()).filter(|vertex| limits[*vertex] == 0.0);
        let paths =
            Geodesics::new(surface).distances(&Vec::from_iter(pins.chain(self.pegged(surface))));
        let reaches = limits.into_iter().zip(paths).map(|(limit, path)| limit.min(path));
        // A tenth more allows for stretching, and for what the particles carry.
        1.1 * reaches.filter(|reach| *reach < maps.free).fold(0.0, f32::max)
    }

    /// A submesh as the body's bones and morphs move it, taken back to the pose of their binding.
    pub fn skinned(&self, submesh: &Submesh, rest: &[Affine3A]) -> RiggedMesh {
        let (mut vertices, mut influences, mut deltas) = (Vec::new(), Vec::new(), Vec::new());
        for (vertex, number) in submesh.vertices.iter().zip(0..) {
            let taken = self.transferred(vertex.position);
            let unpose = inverse_or_identity(blended(&taken.influences, rest));
            let turn = |direction: Vec3| unpose.transform_vector3(direction).normalize_or_zero();
            vertices.push(Vertex {
                position: unpose.transform_point3(vertex.position),
                normal: turn(vertex.normal),
                tangent: turn(Vec3::from_slice(&vertex.tangent)).extend(vertex.tangent[3]).into(),
                ..*vertex
            });
            influences.push(taken.influences);
            deltas.extend(taken.deltas.into_iter().map(|delta| MorphDelta {
                vertex: number,
                position: unpose.transform_vector3(delta.position),
                ..delta
            }));
        }
        let (material, indices) = (submesh.material.clone(), submesh.indices.clone());
        RiggedMesh { material, vertices, indices, influences, deltas }
    }
}
