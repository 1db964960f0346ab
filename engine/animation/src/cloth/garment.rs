//! A garment: what all the wearers of one piece of cloth share.

use std::sync::{Arc, Weak};

use glam::{Affine3A, DVec3, Vec3};
use rainshadow_asset::model::{Model, PbrMaterial, Submesh, Vertex};
use rainshadow_asset::rig::Rig;
use rainshadow_core::error::Result;

use super::background::{self, Promised};
use super::body::{inverse_or_identity, plain_skeleton, rest_palette};
use super::build::{BuiltGarment, GarmentSource, colour_of};
use super::recipe::{GarmentMap, GarmentRecipe, Maps};
use crate::skinned;

/// A mesh that has been made into cloth for one model of body, whatever its morph weights. Clones
/// share their data.
#[derive(Clone)]
pub struct Garment(pub(super) Arc<GarmentData>);

/// A garment, for as long as something else holds it.
#[doc(hidden)]
pub struct WeakGarment(Weak<GarmentData>);

impl WeakGarment {
    pub fn upgrade(&self) -> Option<Garment> {
        self.0.upgrade().map(Garment)
    }
}

pub(super) struct GarmentData {
    mesh: Model,
    pub recipe: GarmentRecipe,
    /// The skinned twin.
    pub body: Option<Model>,
    /// The body's palette at rest.
    pub rest: Vec<Affine3A>,
    /// Where each bone's joint lies in the pose of its binding.
    pub pivots: Vec<Vec3>,
    skinned: Model,
    bounds: [Vec3; 2],
    is_painted: bool,
    built: Promised<BuiltGarment>,
}

impl Garment {
    /// `mesh` lies round `body` as that stands at rest, with no morph in use. Flags and washing
    /// have no body. The garment can be worn at once, and is skinned until it [is ready](Self::is_ready).
    pub fn new(mesh: &Model, recipe: &GarmentRecipe, body: Option<&Model>) -> Result<Self> {
        Self::drawn_as(mesh, mesh.clone(), recipe, body)
    }

    /// Whether the building of its simulation meshes, in the background, has ended.
    pub fn is_ready(&self) -> bool {
        self.0.built.get().is_some()
    }

    /// Blocks until it is ready.
    pub fn wait(&self) {
        self.0.built.wait();
    }

    pub(super) fn built(&self) -> Option<&BuiltGarment> {
        self.0.built.get()?.as_ref()
    }

    pub(super) fn maps(&self) -> Maps<'_> {
        Maps::new(&self.0.recipe, self.0.mesh.data().bounds)
    }

    fn drawn_as(
        mesh: &Model,
        shown: Model,
        recipe: &GarmentRecipe,
        body: Option<&Model>,
    ) -> Result<Self> {
        profiling::function_scope!();
        let is_painted = !Arc::ptr_eq(mesh.data(), shown.data());
        let body = body.map(skinned::twin).transpose()?;
        let animation = body.as_ref().and_then(Model::skin).map(|skin| &skin.animation);
        let skeleton = animation.map_or_else(|| plain_skeleton(1), |set| set.skeleton.clone());
        let clips = animation.map(|set| set.clips.clone()).unwrap_or_default();
        let rest = rest_palette(&skeleton);
        let source =
            GarmentSource::new(mesh, recipe, body.as_ref().map(|at| (at, &skeleton, &rest[..])))?;

        let pivots = (skeleton.bones.iter())
            .map(|bone| inverse_or_identity(bone.inverse_bind).translation.into())
            .collect();
        let meshes = shown.data().submeshes.iter().map(|at| source.skinned(at, &rest)).collect();
        let skinned = skinned::build(Rig { skeleton, clips, meshes });
        let ([min, max], reach) = (skinned.data().bounds, source.reach());
        let built = background::start(move || {
            let warn = |cause: &String| log::warn!("{}", source.recipe.fault(None, cause));
            BuiltGarment::new(&source, &shown.data().submeshes).inspect_err(warn).ok()
        });
        let (mesh, recipe, bounds) = (mesh.clone(), recipe.clone(), [min - reach, max + reach]);
        Ok(Self(
            GarmentData { mesh, recipe, body, rest, pivots, skinned, bounds, is_painted, built }
                .into(),
        ))
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Garment {
    pub fn mesh(&self) -> &Model {
        &self.0.mesh
    }

    pub fn recipe(&self) -> &GarmentRecipe {
        &self.0.recipe
    }

    /// Whether it was made for this model, its twin or an asset LOD of that.
    pub fn fits(&self, body: &Model) -> bool {
        // A pack's model has the same id each time that it is read.
        let id = |twin: &Model| twin.skin().map(|skin| skin.morphs.id);
        (self.0.body.as_ref())
            .is_some_and(|own| skinned::twin(body).is_ok_and(|it| id(&it) == id(own)))
    }

    pub fn downgrade(&self) -> WeakGarment {
        WeakGarment(Arc::downgrade(&self.0))
    }

    pub fn has_body(&self) -> bool {
        self.0.body.is_some()
    }

    /// With the body's bones and morphs, or else one bone.
    pub fn skinned(&self) -> &Model {
        &self.0.skinned
    }

    /// Round all that it can reach, in the body's units.
    pub fn bounds(&self) -> [DVec3; 2] {
        self.0.bounds.map(|corner| corner.as_dvec3())
    }

    /// Of each level, once it is ready.
    pub fn particles(&self) -> Vec<usize> {
        let levels = self.built().into_iter().flat_map(|built| &built.levels);
        levels.map(|level| level.particles.len()).collect()
    }

    /// The mesh in colours that show one map: red at zero, then from blue to yellow at the map's
    /// greatest value, and white where it sets no limit.
    pub fn painted(&self, map: GarmentMap) -> Model {
        let (maps, mesh) = (self.maps(), self.0.mesh.data());
        let value = |at: &Vertex| *maps.at(at.position, colour_of(at)).of(map);
        let free = if map == GarmentMap::Bending { f32::INFINITY } else { maps.free };
        let values = mesh.submeshes.iter().flat_map(|submesh| &submesh.vertices).map(value);
        let least_top = if map == GarmentMap::Bending { 1.0 } else { f32::MIN_POSITIVE };
        let top = values.filter(|value| *value < free).fold(least_top, f32::max);
        let paint = |vertex: &Vertex| {
            let colour = match value(vertex) {
                0.0 => Vec3::new(0.8, 0.02, 0.02),
                value if value >= free => Vec3::splat(0.8),
                value => Vec3::new(0.01, 0.03, 0.5).lerp(Vec3::new(0.8, 0.7, 0.02), value / top),
            };
            Vertex { colour: (colour.extend(1.0) * 65535.0).as_u16vec4().into(), ..*vertex }
        };
        let submeshes = mesh.submeshes.iter().map(|submesh| Submesh {
            material: PbrMaterial { is_double_sided: true, ..PbrMaterial::default() },
            ..submesh
                .with_mesh(submesh.vertices.iter().map(paint).collect(), submesh.indices.clone())
        });
        Model::from_submeshes(submeshes.collect(), mesh.bounds)
    }

    /// Whether it came from [`Self::showing`].
    pub fn is_painted(&self) -> bool {
        self.0.is_painted
    }

    /// A garment that moves as this one does, and is drawn in the colours of one map.
    pub fn showing(&self, map: GarmentMap) -> Result<Self> {
        Self::drawn_as(&self.0.mesh, self.painted(map), &self.0.recipe, self.0.body.as_ref())
    }
}

impl PartialEq for Garment {
    /// Whether one is a clone of the other.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Garment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Garment")
            .field("mesh", &self.0.recipe.mesh())
            .finish_non_exhaustive()
    }
}
