//! Asset LODs, which are what streams: versions of a model or a texture without their finest mesh
//! levels and mips, for when they are small on screen.

use std::collections::HashMap;

use super::{MeshLod, Model, Skin, Submesh, TextureMap};
use crate::mips::{self, TexelKind};
use crate::texture::Texture;

/// The errors of the LODs that are tried, as shares of a model's size, finest first.
const ERRORS: [f32; 3] = [1.0 / 1024.0, 1.0 / 256.0, 1.0 / 64.0];
/// An LOD this small is not worth a coarser one.
const SMALL_BYTES: u64 = 64 << 10;
/// No texture is halved to below this many texels a side.
const LEAST_SIDE: u32 = 16;

#[derive(Clone, Copy)]
pub struct AssetLod {
    /// In a model's units: how far its meshes stray, and the size of its texels. For a texture: a
    /// texel as a share of its shorter side.
    pub error: f32,
    pub bytes: u64,
}

type Halvings = HashMap<(usize, TexelKind), (Texture, u32)>;

#[doc(hidden)]
impl Model {
    /// The whole model, and then LODs that are each at most half of the one before.
    pub fn asset_lods(&self) -> Vec<AssetLod> {
        let size = (self.0.bounds[1] - self.0.bounds[0]).max_element();
        let lod = |error| AssetLod { error, bytes: self.bytes_at(error) };
        let mut asset_lods = vec![lod(0.0)];
        for share in ERRORS {
            let finer = asset_lods[asset_lods.len() - 1].bytes;
            let coarser = (finer > SMALL_BYTES).then(|| lod(share * size));
            asset_lods.extend(coarser.filter(|lod| lod.bytes <= finer / 2));
        }
        asset_lods
    }

    /// Even with no error it is a new model, so that the GPU lets go of it when the streamer does.
    pub fn at_error(&self, error: f32) -> Self {
        let reduced: HashMap<_, _> = (self.halvings(error).into_iter())
            .map(|(key, (texture, count))| (key, mips::reduce(&texture, count, key.1)))
            .collect();
        let submesh = |mut coarse: Submesh| {
            let contents = coarse.material.maps().map(|(_, content)| content);
            for (map, content) in coarse.material.maps_mut().into_iter().zip(contents) {
                if let Some(TextureMap { texture, .. }) = map {
                    *texture = reduced[&(texture.address(), content)].clone();
                }
            }
            coarse
        };
        let (submeshes, skin) = self.meshes_at(error);
        let submeshes = submeshes.into_iter().map(submesh).collect();
        match skin {
            Some(skin) => Self::skinned(submeshes, self.0.bounds, skin),
            None => Self::from_submeshes(submeshes, self.0.bounds),
        }
    }

    fn meshes_at(&self, error: f32) -> (Vec<Submesh>, Option<Skin>) {
        let Some(skin) = self.skin().map(|skin| skin.at_error(error)) else {
            return (
                self.0.submeshes.iter().map(|submesh| submesh.at_error(error)).collect(),
                None,
            );
        };
        // Its vertices keep their numbers, by which morph targets name them.
        let first_few = |(submesh, count): (&Submesh, &u32)| {
            let vertices = submesh.vertices[..*count as usize].to_vec();
            let lods = submesh.lods()[submesh.lods().len() + 1 - skin.levels.len()..].to_vec();
            Submesh {
                lods: lods.into(),
                ..submesh.with_mesh(vertices, submesh.indices_within(error).into())
            }
        };
        (self.0.submeshes.iter().zip(&skin.levels[0].vertices).map(first_few).collect(), Some(skin))
    }

    fn bytes_at(&self, error: f32) -> u64 {
        let mesh = |submesh: &Submesh| {
            let coarser: usize = submesh.lods().iter().map(|lod| lod.indices.len() + 8).sum();
            size_of::<Submesh>()
                + size_of_val(&submesh.vertices[..])
                + 4 * (submesh.indices.len() + coarser)
        };
        let image = |(texture, count): &(Texture, u32)| {
            4 * texture.size().map(|side| (side >> count).max(1) as usize).iter().product::<usize>()
        };
        let (submeshes, skin) = self.meshes_at(error);
        let meshes =
            submeshes.iter().map(mesh).sum::<usize>() + skin.map_or(0, |skin| skin.bytes());
        (meshes + self.halvings(error).values().map(image).sum::<usize>()) as u64
    }

    /// How often each texture can be halved before its texels are larger than `error`.
    fn halvings(&self, error: f32) -> Halvings {
        let mut halvings = Halvings::new();
        for submesh in &self.0.submeshes {
            for (map, content) in submesh.material.maps() {
                let Some(map) = map else { continue };
                let [width, height] = map.texture.size();
                let most = (width.min(height) / LEAST_SIDE).max(1).ilog2();
                let count = if map.is_blocky || error == 0.0 {
                    0
                } else {
                    ((submesh.texels_per_unit(map) * error).log2() as u32).min(most)
                };
                let key = (map.texture.address(), content);
                let (_, least) = halvings.entry(key).or_insert((map.texture.clone(), count));
                *least = count.min(*least);
            }
        }
        halvings
    }
}

#[doc(hidden)]
impl Texture {
    /// The whole texture, and then every second mip until it is small.
    pub fn asset_lods(&self) -> Vec<AssetLod> {
        let size = |count: u32| self.size().map(|side| (side >> count).max(1));
        let counts = std::iter::successors(Some(0), |count| {
            Some(count + 2).filter(|count| size(*count).iter().any(|side| *side >= LEAST_SIDE))
        });
        let lod = |count: u32| AssetLod {
            error: ((1 << count) as f32) / self.size()[0].min(self.size()[1]) as f32,
            bytes: 4 * u64::from(size(count)[0]) * u64::from(size(count)[1]),
        };
        counts.map(lod).collect()
    }

    /// Like a model's LOD, it is always a new one.
    pub fn at_error(&self, error: f32, is_colour: bool) -> Self {
        let count = (error * self.size()[0].min(self.size()[1]) as f32).log2().round() as u32;
        match count {
            0 => self.map_pixels(|texel| texel),
            _ if is_colour => mips::reduce(self, count, TexelKind::Translucent),
            _ => self.resized(self.size().map(|side| (side >> count).max(1))),
        }
    }
}

impl Submesh {
    /// The coarsest mesh that strays by no more than `error`.
    pub fn indices_within(&self, error: f32) -> &[u32] {
        self.lods().iter().rfind(|lod| lod.error <= error).map_or(&self.indices, |lod| &lod.indices)
    }

    fn at_error(&self, error: f32) -> Self {
        let (mut vertices, mut places) = (Vec::new(), vec![u32::MAX; self.vertices.len()]);
        let mut renumber = |indices: &[u32]| {
            Vec::from_iter(indices.iter().map(|index| {
                let place = &mut places[*index as usize];
                if *place == u32::MAX {
                    *place = vertices.len() as u32;
                    vertices.push(self.vertices[*index as usize]);
                }
                *place
            }))
        };
        let indices = renumber(self.indices_within(error));
        let lods: Vec<_> = (self.lods().iter().filter(|lod| lod.error > error))
            .map(|lod| MeshLod { error: lod.error, indices: renumber(&lod.indices) })
            .collect();
        Self { lods: lods.into(), ..self.with_mesh(vertices, indices) }
    }

    fn texels_per_unit(&self, map: &TextureMap) -> f32 {
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].uvs[map.uv_set]);
            f64::from((b - a).perp_dot(c - a).abs()) / 2.0
        };
        let image: f64 = self.indices.as_chunks().0.iter().map(area).sum();
        let surface = f64::from(self.area(&self.indices));
        let [width, height] = map.texture.size().map(f64::from);
        let scale = f64::from(map.transform.matrix2.determinant().abs());
        (image * width * height * scale / surface).sqrt() as f32
    }
}
