//! Getting a model to the GPU in pieces small enough to spread over frames.

use std::collections::HashMap;

use rainshadow_asset::model::Submesh;
use rainshadow_asset::texture::WeakTexture;
use rainshadow_gpu::{Allocation, BlockCompressor, Gpu};
use rainshadow_world::{Model, Texture};

use super::material::{MaterialTextures, TextureKey};
use super::submesh::MeshLod;
use super::textures::PreparedTexture;
use crate::error::Result;

/// The most that one write copies.
pub(super) const WRITE_BYTES: usize = 128 << 10;

pub(super) enum UploadOp {
    Bytes { to: Allocation, offset: u64, bytes: Vec<u8> },
    Rows { to: wgpu::Texture, mip: u32, row: u32, texels: Vec<[u8; 4]> },
    Compress { from: wgpu::Texture, to: wgpu::Texture },
}

impl UploadOp {
    pub fn run(self, gpu: &Gpu, compressor: &mut BlockCompressor) -> Result<()> {
        match self {
            Self::Bytes { to, offset, bytes } => to.write(gpu, offset, &bytes),
            Self::Rows { to, mip, row, texels } => {
                let (width, origin) =
                    ((to.width() >> mip).max(1), wgpu::Origin3d { x: 0, y: row, z: 0 });
                let place =
                    wgpu::TexelCopyTextureInfo { mip_level: mip, origin, ..to.as_image_copy() };
                gpu.write_rows(place, [width, texels.len() as u32 / width], &texels, width);
            }
            Self::Compress { from, to } => compressor.compress(gpu, &from, &to, 0)?,
        }
        Ok(())
    }
}

/// Vertices or indices, cut up for writing.
pub(super) struct UploadChunks(Vec<Vec<u8>>);

impl UploadChunks {
    pub fn new<T: bytemuck::Pod>(items: &[T]) -> Self {
        let padded = |bytes: &[u8]| [bytes, &[0; 3][..bytes.len().wrapping_neg() % 4]].concat();
        Self(bytemuck::cast_slice(items).chunks(WRITE_BYTES).map(padded).collect())
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|chunk| chunk.len() as u64).sum()
    }

    pub fn writes(self, to: Allocation) -> impl Iterator<Item = UploadOp> {
        let offsets = (0..).step_by(WRITE_BYTES);
        offsets.zip(self.0).map(move |(offset, bytes)| UploadOp::Bytes {
            to: to.clone(),
            offset,
            bytes,
        })
    }
}

pub(super) struct PreparedMesh {
    pub vertices: UploadChunks,
    pub indices: UploadChunks,
    pub influences: Option<UploadChunks>,
    pub lods: Vec<MeshLod>,
}

/// All the work on a model that needs no GPU.
pub(super) struct PreparedModel {
    pub meshes: Vec<PreparedMesh>,
    /// Those that no other model had brought to the GPU.
    pub images: HashMap<TextureKey, (WeakTexture, PreparedTexture)>,
}

impl PreparedModel {
    pub fn new(model: &Model, is_compressed: bool, present: &MaterialTextures) -> Self {
        profiling::function_scope!();
        let parts = &model.data().submeshes;
        let images = (textures_of(model).into_iter())
            .filter(|(key, _)| !present.contains_key(key))
            .map(|(key, texture)| {
                (key, (texture.downgrade(), PreparedTexture::new(texture, key.1, is_compressed)))
            })
            .collect();
        let influences = |place: usize| Some(UploadChunks::new(&model.skin()?.influences[place]));
        let meshes =
            parts.iter().enumerate().map(|(place, submesh)| mesh(submesh, influences(place)));
        Self { meshes: meshes.collect(), images }
    }
}

pub(super) fn textures_of(model: &Model) -> HashMap<TextureKey, &Texture> {
    let maps = model.data().submeshes.iter().flat_map(|submesh| submesh.material.maps());
    let textures = maps.filter_map(|(map, content)| Some((&map.as_ref()?.texture, content)));
    textures.map(|(texture, content)| ((texture.address(), content), texture)).collect()
}

fn mesh(submesh: &Submesh, influences: Option<UploadChunks>) -> PreparedMesh {
    let (mut indices, mut lods) = (Vec::new(), Vec::new());
    let coarser = submesh.lods().iter().map(|lod| (lod.error, &lod.indices));
    for (error, level) in [(0.0, &submesh.indices)].into_iter().chain(coarser) {
        let range = indices.len() as u32..(indices.len() + level.len()) as u32;
        lods.push(MeshLod { error, indices: range });
        indices.extend_from_slice(level);
    }
    PreparedMesh {
        vertices: UploadChunks::new(&submesh.vertices),
        indices: UploadChunks::new(&indices),
        influences,
        lods,
    }
}
