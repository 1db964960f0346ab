//! Models that are made in code: meshes with their attributes, and metallic-roughness materials.

use glam::{Affine2, DMat4, Vec2, Vec3, Vec4};
use rainshadow_core::error::{Error, Result, check_range};

use super::{
    AlphaMode, MAX_TRIANGLES, MAX_VERTICES, Model, ModelBuilder, PbrMaterial, TextureMap,
    Triangles, Vertex, WrapMode,
};
use crate::texture::Texture;

/// glTF's metallic-roughness material. Factors are linear, and each multiplies its map. Maps repeat.
#[derive(Clone, Default)]
#[must_use]
pub struct ModelMaterial(PbrMaterial);

fn map(texture: Texture) -> Option<TextureMap> {
    let (transform, wrap) = (Affine2::IDENTITY, [WrapMode::Repeat; 2]);
    Some(TextureMap { texture, uv_set: 0, transform, wrap, is_blocky: false })
}

impl ModelMaterial {
    /// White, opaque and fully rough, and no metal.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the base colour, from 0 to 1.
    pub fn colour(self, colour: Vec3) -> Self {
        Self(PbrMaterial { colour: colour.extend(self.0.colour.w), ..self.0 })
    }

    /// From 0 to 1.
    pub fn metallic(self, metallic: f32) -> Self {
        Self(PbrMaterial { metallic, ..self.0 })
    }

    /// From 0 to 1.
    pub fn roughness(self, roughness: f32) -> Self {
        Self(PbrMaterial { roughness, ..self.0 })
    }

    /// Sets its glow, relative to the exposure as in a glTF file: 1 is bright at any hour.
    pub fn emission(self, emission: Vec3) -> Self {
        Self(PbrMaterial { emission, ..self.0 })
    }

    /// Has it glow only after dark. Each flat piece of it then lights what is before it, as a window does.
    pub fn lit_at_night(self) -> Self {
        Self(PbrMaterial { is_lit_at_night: true, ..self.0 })
    }

    /// Has it blend with what lies behind. `opacity` multiplies the alpha of its map and its vertices.
    pub fn blended(self, opacity: f32) -> Self {
        Self(PbrMaterial {
            alpha: AlphaMode::Blend,
            colour: self.0.colour.with_w(opacity),
            ..self.0
        })
    }

    /// Has it cut away wherever its alpha is below `cutoff`.
    pub fn cut_out(self, cutoff: f32) -> Self {
        Self(PbrMaterial { alpha: AlphaMode::Mask(cutoff), ..self.0 })
    }

    /// Sets whether its triangles show from behind too.
    pub fn double_sided(self, is_double_sided: bool) -> Self {
        Self(PbrMaterial { is_double_sided, ..self.0 })
    }

    /// In sRGB, with alpha.
    pub fn colour_map(self, texture: Texture) -> Self {
        Self(PbrMaterial { colour_map: map(texture), ..self.0 })
    }

    /// With roughness in green and metalness in blue.
    pub fn metal_rough_map(self, texture: Texture) -> Self {
        Self(PbrMaterial { metal_rough_map: map(texture), ..self.0 })
    }

    /// In the OpenGL convention: green points to the image's top.
    pub fn normal_map(self, texture: Texture) -> Self {
        Self(PbrMaterial { normal_map: map(texture), ..self.0 })
    }

    /// In sRGB.
    pub fn emission_map(self, texture: Texture) -> Self {
        Self(PbrMaterial { emission_map: map(texture), ..self.0 })
    }

    /// In red: the share of the ambient light that reaches the surface.
    pub fn occlusion_map(self, texture: Texture) -> Self {
        Self(PbrMaterial { occlusion_map: map(texture), ..self.0 })
    }

    fn check(&self) -> Result<()> {
        let PbrMaterial { colour, metallic, roughness, emission, alpha, .. } = self.0;
        let cutoff = if let AlphaMode::Mask(cutoff) = alpha { cutoff } else { 0.0 };
        let each = |name, all: &[f32], most| {
            all.iter().try_for_each(|value| check_range(name, (*value).into(), 0.0..=most))
        };
        each("material colour or opacity", &colour.to_array(), 1.0)?;
        each("material metallic", &[metallic], 1.0)?;
        each("material roughness", &[roughness], 1.0)?;
        each("material cutoff", &[cutoff], 1.0)?;
        each("material emission", &emission.to_array(), 1e6)
    }
}

impl std::fmt::Debug for ModelMaterial {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("ModelMaterial")
            .field("colour", &self.0.colour)
            .finish_non_exhaustive()
    }
}

/// Triangles with one material, for [`Model::from_meshes`]. Each attribute has a value for each position.
#[derive(Clone, Debug)]
#[must_use]
pub struct ModelMesh<'a> {
    positions: &'a [Vec3],
    indices: &'a [u32],
    normals: Option<&'a [Vec3]>,
    uvs: Option<&'a [Vec2]>,
    colours: Option<&'a [Vec4]>,
    material: ModelMaterial,
}

impl<'a> ModelMesh<'a> {
    /// Each three indices are a triangle, which runs anticlockwise as seen from outside.
    pub fn new(positions: &'a [Vec3], indices: &'a [u32]) -> Self {
        let (normals, uvs, colours, material) = Default::default();
        Self { positions, indices, normals, uvs, colours, material }
    }

    /// They need not be of unit length. Without them it is flat-shaded.
    pub fn normals(self, normals: &'a [Vec3]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Texture coordinates, from the image's top left corner.
    pub fn uvs(self, uvs: &'a [Vec2]) -> Self {
        Self { uvs: Some(uvs), ..self }
    }

    /// Linear factors from 0 to 1 on the material's colour and alpha.
    pub fn colours(self, colours: &'a [Vec4]) -> Self {
        Self { colours: Some(colours), ..self }
    }

    /// Sets the material.
    pub fn material(self, material: ModelMaterial) -> Self {
        Self { material, ..self }
    }

    fn triangles(&self) -> std::result::Result<Triangles, String> {
        let (count, (corners, rest)) = (self.positions.len(), self.indices.as_chunks());
        if count > MAX_VERTICES || corners.len() > MAX_TRIANGLES {
            return Err(format!(
                "it has more than {MAX_VERTICES} vertices or {MAX_TRIANGLES} triangles"
            ));
        }
        if !rest.is_empty() || self.indices.iter().any(|index| *index as usize >= count) {
            return Err(format!("indices come in threes, each below {count}"));
        }
        if self.uvs.is_none() && self.material.0.maps().iter().any(|(map, _)| map.is_some()) {
            return Err("its material has a map, so it needs texture coordinates".into());
        }
        let mut vertices = Vec::from_iter(self.positions.iter().copied().map(Vertex::at));
        fill(&mut vertices, "normals", self.normals, |vertex, normal| {
            normal.is_finite().then(|| vertex.normal = normal)
        })?;
        fill(&mut vertices, "uvs", self.uvs, |vertex, uv| {
            uv.is_finite().then(|| vertex.uvs[0] = uv)
        })?;
        fill(&mut vertices, "colours", self.colours, |vertex, colour| {
            vertex.colour = colour.to_array().map(|part| (part * 65_535.0 + 0.5) as u16);
            (colour.cmpge(Vec4::ZERO) & colour.cmple(Vec4::ONE)).all().then_some(())
        })?;
        Ok(Triangles { vertices, corners: corners.to_vec() })
    }
}

/// `set` returns `None` for a value that is out of range.
fn fill<T: Copy>(
    vertices: &mut [Vertex],
    name: &str,
    values: Option<&[T]>,
    set: impl Fn(&mut Vertex, T) -> Option<()>,
) -> std::result::Result<(), String> {
    let Some(values) = values else { return Ok(()) };
    if values.len() != vertices.len() {
        return Err(format!("it has {} {name} for {} positions", values.len(), vertices.len()));
    }
    let bad =
        vertices.iter_mut().zip(values).position(|(vertex, value)| set(vertex, *value).is_none());
    bad.map_or(Ok(()), |index| Err(format!("{name}[{index}] is not finite, or is out of range")))
}

impl Model {
    /// A model of meshes that are made in code.
    pub fn from_meshes<'a>(meshes: impl IntoIterator<Item = ModelMesh<'a>>) -> Result<Self> {
        let mut builder = ModelBuilder::default();
        for (index, mesh) in meshes.into_iter().enumerate() {
            mesh.material.check()?;
            (mesh.triangles())
                .and_then(|all| builder.add(Some(index), &mesh.material.0, &all, DMat4::IDENTITY))
                .map_err(|cause| Error::argument(format!("mesh {index}"), cause))?;
        }
        builder.finish().map_err(|cause| Error::argument("model", cause))
    }
}
