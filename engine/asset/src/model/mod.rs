//! A model: meshes with their materials and levels of detail.

mod asset_lod;
mod builder;
mod collision;
mod crown;
mod mesh_lod;
mod panes;
mod plant;
mod procedural;
pub mod rig;
mod shared_levels;
mod skin;
mod structures;

use std::sync::{Arc, OnceLock};

use glam::{Affine2, DVec3, Vec2, Vec3, Vec4};
use rainshadow_core::error::{Error, Result};

use crate::mips::TexelKind;
use crate::texture::{Texture, srgb_to_linear};

pub use asset_lod::AssetLod;
pub(crate) use builder::{
    MAX_TRIANGLES, MAX_VERTICES, MeshSize, ModelBuilder, Triangles, placement,
};
pub use collision::CollisionMesh;
pub use panes::Pane;
pub use plant::{PlantModel, is_leaf};
pub use procedural::{ModelMaterial, ModelMesh};
pub use shared_levels::{IndexLevels, shared_levels};
pub use skin::{AnimationSet, MorphLevel, MorphSource, Rigging, Skin, SkinLevel};
pub use structures::{DeckStation, Extrusion, bridge};

/// The default scene of a glTF file, at rest unless an animator moves it. Clones share their data, and
/// objects that share a model are drawn together.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<ModelData>);

pub struct ModelData {
    pub submeshes: Vec<Submesh>,
    pub bounds: [Vec3; 2],
    pub rigging: Rigging,
    collision: OnceLock<Arc<CollisionMesh>>,
    panes: OnceLock<Vec<Pane>>,
}

// For the engine's other crates.
#[doc(hidden)]
impl Model {
    pub fn from_submeshes(submeshes: Vec<Submesh>, bounds: [Vec3; 2]) -> Self {
        let (rigging, collision, panes) = Default::default();
        Self(ModelData { submeshes, bounds, rigging, collision, panes }.into())
    }

    pub fn from_data(data: Arc<ModelData>) -> Self {
        Self(data)
    }

    pub fn data(&self) -> &Arc<ModelData> {
        &self.0
    }

    /// Its triangles at full detail. They are indexed when they are first asked for.
    pub fn collision_mesh(&self) -> &Arc<CollisionMesh> {
        self.0.collision.get_or_init(|| CollisionMesh::of(&self.0).into())
    }

    /// Its windows that shine at night. They are found when they are first asked for.
    pub fn panes(&self) -> &[Pane] {
        self.0.panes.get_or_init(|| panes::find(&self.0.submeshes, self.0.bounds))
    }

    pub fn has_collision_mesh(&self) -> bool {
        self.0.collision.get().is_some()
    }

    /// Whether its mesh levels exist, so that asking for them does not wait.
    pub fn is_prepared(&self) -> bool {
        self.0.submeshes.iter().all(|submesh| submesh.lods.get().is_some())
    }

    /// Makes its mesh levels, or waits for the thread that is making them.
    pub fn prepare(&self) {
        self.0.submeshes.iter().for_each(|submesh| _ = submesh.lods());
    }
}

impl Model {
    /// A matte, flat-shaded model in one sRGB colour. Each three indices are a triangle, which runs
    /// anticlockwise as seen from outside.
    pub fn from_triangles(positions: &[Vec3], indices: &[u32], colour: [u8; 3]) -> Result<Self> {
        let fault = |cause| Error::argument("model", cause);
        let (corners, rest) = indices.as_chunks();
        if !rest.is_empty() || indices.iter().any(|index| *index as usize >= positions.len()) {
            return Err(fault(format!("indices come in threes, each below {}", positions.len())));
        }
        let vertices = positions.iter().copied().map(Vertex::at).collect();
        let colour = Vec3::from(colour.map(srgb_to_linear)).extend(1.0);
        let (mut builder, material) =
            (ModelBuilder::default(), PbrMaterial { colour, ..PbrMaterial::default() });
        let triangles = Triangles { vertices, corners: corners.to_vec() };
        builder.add(None, &material, &triangles, glam::DMat4::IDENTITY).map_err(fault)?;
        builder.finish().map_err(fault)
    }

    /// How many triangles it has at full detail, counting each instance within it.
    pub fn triangles(&self) -> u64 {
        self.0.submeshes.iter().map(|submesh| submesh.indices.len() as u64 / 3).sum()
    }

    /// The least and greatest corner of the box around it.
    #[inline]
    pub fn bounds(&self) -> [DVec3; 2] {
        self.0.bounds.map(|corner| corner.as_dvec3())
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Model")
            .field("triangles", &self.triangles())
            .finish_non_exhaustive()
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero for flat shading.
    pub normal: Vec3,
    /// Zero to take it from the texture coordinates.
    pub tangent: [f32; 4],
    pub uvs: [Vec2; 2],
    /// Linear.
    pub colour: [u16; 4],
}

impl Vertex {
    pub fn at(position: Vec3) -> Self {
        Self { position, colour: [u16::MAX; 4], ..bytemuck::Zeroable::zeroed() }
    }
}

/// Triangles with one material.
#[derive(Clone)]
pub struct Submesh {
    pub material: PbrMaterial,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// The middle of its box, by which blended submeshes are sorted.
    pub centre: Vec3,
    pub lods: OnceLock<Vec<MeshLod>>,
}

#[derive(Clone)]
pub struct MeshLod {
    /// How far it may lie from the full mesh, in the model's units.
    pub error: f32,
    pub indices: Vec<u32>,
}

impl Submesh {
    /// Other triangles with the same material, which need no coarser versions.
    pub fn with_mesh(&self, vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        Self {
            material: self.material.clone(),
            vertices,
            indices,
            centre: self.centre,
            lods: Vec::new().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    Opaque,
    /// Cut out below this alpha.
    Mask(f32),
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WrapMode {
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone)]
pub struct TextureMap {
    pub texture: Texture,
    pub uv_set: usize,
    pub transform: Affine2,
    pub wrap: [WrapMode; 2],
    /// Magnified without filtering.
    pub is_blocky: bool,
}

/// glTF's metallic-roughness material. Colours are linear.
#[derive(Clone)]
pub struct PbrMaterial {
    pub colour: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emission: Vec3,
    /// It glows only after dark, and its [panes](Pane) then light what is before them.
    pub is_lit_at_night: bool,
    pub normal_scale: f32,
    pub alpha: AlphaMode,
    pub is_double_sided: bool,
    pub colour_map: Option<TextureMap>,
    /// Roughness in green and metalness in blue.
    pub metal_rough_map: Option<TextureMap>,
    pub normal_map: Option<TextureMap>,
    pub emission_map: Option<TextureMap>,
    /// In red: the share of the ambient light that reaches the surface.
    pub occlusion_map: Option<TextureMap>,
    /// From 0, at which that map does nothing, to 1.
    pub occlusion_strength: f32,
}

impl PbrMaterial {
    /// Ends the name of a glTF material that is lit at night.
    pub(crate) const NIGHT_SUFFIX: &str = "_night";

    /// Its maps, each with what its channels mean.
    pub fn maps(&self) -> [(&Option<TextureMap>, TexelKind); 5] {
        let colour = match self.alpha {
            AlphaMode::Opaque => TexelKind::Opaque,
            AlphaMode::Mask(cutoff) => {
                TexelKind::CutOut((cutoff / self.colour.w * 255.0).ceil() as u8)
            }
            AlphaMode::Blend => TexelKind::Translucent,
        };
        [
            (&self.colour_map, colour),
            (&self.metal_rough_map, TexelKind::Pair([1, 2])),
            (&self.normal_map, TexelKind::Pair([0, 1])),
            (&self.emission_map, TexelKind::Opaque),
            (&self.occlusion_map, TexelKind::Pair([0, 0])),
        ]
    }

    /// Its colour as emission, over a black metal, which reflects nothing. Alpha stays in place.
    pub(crate) fn unlit(self) -> Self {
        Self {
            colour: Vec4::W * self.colour.w,
            metallic: 1.0,
            emission: self.colour.truncate(),
            alpha: self.alpha,
            is_double_sided: self.is_double_sided,
            colour_map: self.colour_map.clone().filter(|_| self.alpha != AlphaMode::Opaque),
            emission_map: self.colour_map,
            ..Self::default()
        }
    }

    /// If it is unlit, a matte material of its colour, for wherever emission is not drawn.
    pub fn relit(&self) -> Option<Self> {
        let address = |map: &Option<TextureMap>| map.as_ref().map(|map| map.texture.address());
        let is_unlit = self.colour.truncate() == Vec3::ZERO
            && (self.metallic, self.roughness) == (1.0, 1.0)
            && self.emission != Vec3::ZERO
            && self.metal_rough_map.is_none()
            && (self.colour_map.is_none()
                || address(&self.colour_map) == address(&self.emission_map));
        is_unlit.then(|| Self {
            colour: self.emission.extend(self.colour.w),
            alpha: self.alpha,
            is_double_sided: self.is_double_sided,
            colour_map: self.emission_map.clone(),
            ..Self::default()
        })
    }

    pub(super) fn maps_mut(&mut self) -> [&mut Option<TextureMap>; 5] {
        [
            &mut self.colour_map,
            &mut self.metal_rough_map,
            &mut self.normal_map,
            &mut self.emission_map,
            &mut self.occlusion_map,
        ]
    }
}

impl Default for PbrMaterial {
    /// For a primitive with no material. glTF's own default is rough metal, which hides vertex
    /// colours and shape alike, so this is plain matte as modelling programs show it.
    fn default() -> Self {
        Self {
            colour: Vec4::ONE,
            metallic: 0.0,
            roughness: 1.0,
            emission: Vec3::ZERO,
            is_lit_at_night: false,
            normal_scale: 1.0,
            alpha: AlphaMode::Opaque,
            is_double_sided: false,
            colour_map: None,
            metal_rough_map: None,
            normal_map: None,
            emission_map: None,
            occlusion_map: None,
            occlusion_strength: 1.0,
        }
    }
}
