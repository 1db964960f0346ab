//! A model: meshes with their materials and levels of detail.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{Affine2, DVec3, Vec2, Vec3, Vec4};

use super::{ModelBuilder, Triangles};
use crate::error::{Error, InFile, Result};
use crate::file::read_file;
use crate::mips::Content;
use crate::texture::{Texture, srgb_to_linear};

/// The default scene of a glTF file, at rest. Clones share their data, and objects that share a
/// model are drawn together.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<ModelData>);

pub struct ModelData {
    pub parts: Vec<Part>,
    pub(crate) bounds: [Vec3; 2],
}

pub fn model_data(model: &Model) -> &Arc<ModelData> {
    &model.0
}

impl Model {
    /// Reads a glTF or GLB file, whatever its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let sibling = |name: &str| read_file(&path.with_file_name(name.replace('\\', "/")));
        crate::import::model(&read_file(path)?, &path.to_string_lossy(), &sibling).in_file(path)
    }

    /// Reads a GLB, or a glTF that names no other file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let sibling =
            |name: &str| Err(Error::file(name, "a model in memory has no files beside it"));
        crate::import::model(bytes, "model", &sibling)
            .map_err(|cause| Error::argument("model", cause))
    }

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
        let (mut builder, finish) =
            (ModelBuilder::default(), Finish { colour, ..Finish::default() });
        let triangles = Triangles { vertices, corners: corners.to_vec() };
        builder.add(None, &finish, &triangles, glam::DMat4::IDENTITY).map_err(fault)?;
        builder.finish().map_err(fault)
    }

    /// One of the models that a world file calls `builtin:NAME`, such as `oak` or `cottage`.
    pub fn built_in(name: &str) -> Result<Self> {
        crate::generate::model(name, &Default::default())
    }

    /// How many triangles it has at full detail, counting each instance within it.
    pub fn triangles(&self) -> u64 {
        self.0.parts.iter().map(|part| part.indices.len() as u64 / 3).sum()
    }

    /// The least and greatest corner of the box around it.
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
    pub(crate) fn at(position: Vec3) -> Self {
        Self { position, colour: [u16::MAX; 4], ..bytemuck::Zeroable::zeroed() }
    }
}

/// Triangles with one finish.
pub struct Part {
    pub finish: Finish,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// The middle of its box, by which blended parts are sorted.
    pub centre: Vec3,
    pub(crate) lods: OnceLock<Vec<Lod>>,
}

pub struct Lod {
    /// How far it may lie from the full mesh, in the model's units.
    pub error: f32,
    pub indices: Vec<u32>,
}

impl Part {
    /// Other triangles with the same finish, which need no coarser versions.
    pub(crate) fn with_mesh(&self, vertices: Vec<Vertex>, indices: Vec<u32>) -> Self {
        Self {
            finish: self.finish.clone(),
            vertices,
            indices,
            centre: self.centre,
            lods: Vec::new().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Cut out below this alpha.
    Mask(f32),
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone)]
pub struct Map {
    pub texture: Texture,
    pub uv_set: usize,
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    /// Magnified without filtering.
    pub is_blocky: bool,
}

/// glTF's metallic-roughness material. Colours are linear.
#[derive(Clone)]
pub struct Finish {
    pub colour: Vec4,
    pub metallic: f32,
    pub roughness: f32,
    pub emission: Vec3,
    pub normal_scale: f32,
    pub alpha: Alpha,
    pub is_double_sided: bool,
    pub colour_map: Option<Map>,
    /// Roughness in green and metalness in blue.
    pub metal_rough_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub emission_map: Option<Map>,
}

impl Finish {
    /// Its maps, each with what its channels mean.
    pub fn maps(&self) -> [(&Option<Map>, Content); 4] {
        let colour = match self.alpha {
            Alpha::Opaque => Content::Opaque,
            Alpha::Mask(cutoff) => Content::CutOut((cutoff / self.colour.w * 255.0).ceil() as u8),
            Alpha::Blend => Content::Translucent,
        };
        [
            (&self.colour_map, colour),
            (&self.metal_rough_map, Content::Pair([1, 2])),
            (&self.normal_map, Content::Pair([0, 1])),
            (&self.emission_map, Content::Opaque),
        ]
    }

    pub(super) fn maps_mut(&mut self) -> [&mut Option<Map>; 4] {
        [
            &mut self.colour_map,
            &mut self.metal_rough_map,
            &mut self.normal_map,
            &mut self.emission_map,
        ]
    }
}

impl Default for Finish {
    /// For a primitive with no material. glTF's own default is rough metal, which hides vertex
    /// colours and shape alike, so this is plain matte as modelling programs show it.
    fn default() -> Self {
        Self {
            colour: Vec4::ONE,
            metallic: 0.0,
            roughness: 1.0,
            emission: Vec3::ZERO,
            normal_scale: 1.0,
            alpha: Alpha::Opaque,
            is_double_sided: false,
            colour_map: None,
            metal_rough_map: None,
            normal_map: None,
            emission_map: None,
        }
    }
}
