//! Models and HLOD proxies on the GPU, for objects and plants alike. They are uploaded within a
//! budget of time, and stay for as long as the world holds them.

mod material;
mod submesh;
mod textures;
mod upload;

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

use glam::Vec3;
use rainshadow_asset::model::{AlphaMode, ModelData, PbrMaterial};
use rainshadow_gpu::{BlockCompressor, BufferPool, Gpu};
use rainshadow_world::Model;
use rainshadow_world::views::cells::{Drawable, Proxy};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::frame_data::unique_id;
use crate::pools::MemoryBlock;
use material::{MaterialBinder, MaterialTextures};
use upload::{PreparedMesh, PreparedModel, UploadChunks, UploadOp, textures_of};

pub(crate) use submesh::{GpuSubmesh, PROXY_LAYOUT, SKIN_LAYOUT, VERTEX_LAYOUT};

/// How many models may be on their way at once. Each holds a copy of itself meanwhile.
const MAX_PENDING: usize = 8;

type Submeshes = Vec<Arc<GpuSubmesh>>;

/// A streamed model that is not yet whole on the GPU.
enum PendingUpload {
    Preparing(Arc<Mutex<Option<PreparedModel>>>),
    Writing(ModelUpload),
}

/// A model that has its places on the GPU, which are empty until `writes` have been done.
struct ModelUpload {
    submeshes: Submeshes,
    textures: MaterialTextures,
    writes: VecDeque<UploadOp>,
}

/// Its maps go by address, which their weak references keep from reuse.
pub(crate) struct ModelCache {
    uploaded: FxHashMap<usize, (Weak<ModelData>, Submeshes)>,
    pending: FxHashMap<usize, (Weak<ModelData>, PendingUpload)>,
    proxies: FxHashMap<usize, (Weak<Proxy>, Arc<GpuSubmesh>)>,
    /// Those that are whole on the GPU. Models share them.
    textures: MaterialTextures,
    pub pool: BufferPool,
    materials: MaterialBinder,
    /// For proxies, whose colours are in their vertices.
    plain: wgpu::BindGroup,
    compressor: BlockCompressor,
    is_compressed: bool,
}

fn address(model: &Model) -> usize {
    Arc::as_ptr(model.data()).addr()
}

impl ModelCache {
    pub fn new(gpu: &Gpu, anisotropy: u32, is_compressed: bool) -> Self {
        let mut materials = MaterialBinder::new(gpu, anisotropy);
        let plain = materials.bind(gpu, &PbrMaterial::default(), &MaterialTextures::new());
        let (uploaded, pending, proxies, textures, pool, compressor) = Default::default();
        Self {
            uploaded,
            pending,
            proxies,
            textures,
            pool,
            materials,
            plain,
            compressor,
            is_compressed,
        }
    }

    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.materials.layout
    }

    pub fn release_unused(&mut self, gpu: &Gpu) {
        self.uploaded.retain(|_, (model, _)| model.strong_count() > 0);
        self.proxies.retain(|_, (proxy, _)| proxy.strong_count() > 0);
        self.textures.retain(|_, (texture, _)| texture.is_alive());
        self.pool.compact(gpu);
    }

    /// `name` says what a model is called, if that is known.
    pub fn blocks(
        &self,
        pool: &'static str,
        name: impl Fn(&Model) -> Option<String>,
    ) -> Vec<MemoryBlock> {
        let models = self.uploaded.values().filter_map(|(model, submeshes)| {
            let model = Model::from_data(model.upgrade()?);
            let unnamed = || format!("a model of {} triangles", model.triangles());
            Some((name(&model).unwrap_or_else(unnamed), &submeshes[..]))
        });
        let proxies = self.proxies.values();
        let proxies = proxies.map(|(_, mesh)| ("a proxy".to_owned(), std::slice::from_ref(mesh)));
        let buffers = Vec::from_iter(self.pool.blocks().map(|(buffer, _)| buffer));
        let mut owners = FxHashMap::default();
        for (owner, submeshes) in models.chain(proxies) {
            let parts = submeshes.iter().flat_map(|mesh| {
                [&mesh.vertices, &mesh.indices].into_iter().chain(&mesh.influences)
            });
            for place in parts.map(|part| part.location()) {
                owners.insert(
                    (buffers.iter().position(|own| **own == place.buffer), place.range.start),
                    owner.clone(),
                );
            }
        }
        let block = |(index, (buffer, mut taken)): (usize, (&wgpu::Buffer, Vec<Range<u64>>))| {
            taken.sort_by_key(|range| range.start);
            let owned = |range: Range<u64>| {
                let owner = owners.remove(&(Some(index), range.start));
                (range, owner.unwrap_or_else(|| "a model that is coming or going".into()))
            };
            MemoryBlock {
                pool,
                bytes: buffer.size(),
                ranges: taken.into_iter().map(owned).collect(),
            }
        };
        self.pool.blocks().enumerate().map(block).collect()
    }

    /// Uploads the model at once if it is not there.
    pub fn submeshes(&mut self, gpu: &Gpu, model: &Model) -> Result<&[Arc<GpuSubmesh>]> {
        if !self.has(Drawable::Model(model)) {
            let prepared = PreparedModel::new(model, self.is_compressed, &self.textures);
            let upload = self.create(gpu, model, prepared);
            self.resume(gpu, model, upload, None)?;
        }
        Ok(&self.uploaded[&address(model)].1)
    }

    /// For one that [`Self::has`] is true of.
    pub fn proxy(&self, proxy: &Arc<Proxy>) -> &Arc<GpuSubmesh> {
        &self.proxies[&Arc::as_ptr(proxy).addr()].1
    }

    pub fn has(&self, drawable: Drawable<'_>) -> bool {
        match drawable {
            Drawable::Model(model) => self.uploaded.contains_key(&address(model)),
            Drawable::Proxy(proxy) => self.proxies.contains_key(&Arc::as_ptr(proxy).addr()),
        }
    }

    /// Whether a model is there, or so small that a frame may upload it on the spot.
    pub fn is_at_hand(&self, model: &Model) -> bool {
        const MOST_TRIANGLES: usize = 10_000;
        const MOST_TEXELS: usize = 1 << 20;
        let is_small = || {
            let submeshes = &model.data().submeshes;
            let new =
                textures_of(model).into_iter().filter(|(key, _)| !self.textures.contains_key(key));
            submeshes.iter().map(|submesh| submesh.indices.len() / 3).sum::<usize>()
                <= MOST_TRIANGLES
                && new.map(|(_, texture)| texture.texels().len()).sum::<usize>() <= MOST_TEXELS
        };
        self.has(Drawable::Model(model)) || is_small()
    }

    /// Works through `wanted` until `deadline`, though always a little. Returns whether it is done.
    pub fn stream<'a>(
        &mut self,
        gpu: &Gpu,
        wanted: impl Iterator<Item = Drawable<'a>>,
        deadline: Option<Instant>,
    ) -> Result<bool> {
        profiling::function_scope!();
        let missing: Vec<_> = wanted.filter(|drawable| !self.has(*drawable)).collect();
        let models = missing.iter().filter_map(|drawable| match drawable {
            Drawable::Model(model) => Some(address(model)),
            Drawable::Proxy(_) => None,
        });
        let models: HashSet<_> = models.collect();
        self.pending.retain(|address, _| models.contains(address));
        for drawable in &missing {
            let has_worked = match (*drawable, deadline) {
                (Drawable::Proxy(proxy), _) => self.upload_proxy(gpu, proxy).map(|()| true),
                (Drawable::Model(model), None) => self.submeshes(gpu, model).map(|_| true),
                (Drawable::Model(_), Some(_)) if self.has(*drawable) => Ok(false),
                (Drawable::Model(model), Some(_)) => self.advance(gpu, model, deadline),
            };
            if has_worked? && is_past(deadline) {
                break;
            }
        }
        Ok(missing.into_iter().all(|drawable| self.has(drawable)))
    }

    /// Returns whether there was anything for this thread to do.
    fn advance(&mut self, gpu: &Gpu, model: &Model, deadline: Option<Instant>) -> Result<bool> {
        let (address, weak) = (address(model), Arc::downgrade(model.data()));
        let upload = match self.pending.remove(&address) {
            Some((_, PendingUpload::Writing(upload))) => upload,
            Some((_, PendingUpload::Preparing(slot))) => {
                let prepared = slot.lock().unwrap_or_else(PoisonError::into_inner).take();
                let Some(prepared) = prepared else {
                    self.pending.insert(address, (weak, PendingUpload::Preparing(slot)));
                    return Ok(false);
                };
                self.create(gpu, model, prepared)
            }
            None => {
                if self.pending.len() < MAX_PENDING {
                    let present = (textures_of(model).into_keys())
                        .filter_map(|key| Some((key, self.textures.get(&key)?.clone())))
                        .collect();
                    let (slot, model, is_compressed) =
                        (Arc::default(), model.clone(), self.is_compressed);
                    self.pending
                        .insert(address, (weak, PendingUpload::Preparing(Arc::clone(&slot))));
                    rayon::spawn(move || {
                        let prepared = PreparedModel::new(&model, is_compressed, &present);
                        *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(prepared);
                    });
                }
                return Ok(false);
            }
        };
        self.resume(gpu, model, upload, deadline).map(|()| true)
    }

    fn resume(
        &mut self,
        gpu: &Gpu,
        model: &Model,
        mut upload: ModelUpload,
        deadline: Option<Instant>,
    ) -> Result<()> {
        let (address, weak) = (address(model), Arc::downgrade(model.data()));
        self.write(gpu, &mut upload.writes, deadline)?;
        if upload.writes.is_empty() {
            self.textures.extend(upload.textures);
            self.uploaded.insert(address, (weak, upload.submeshes));
        } else {
            self.pending.insert(address, (weak, PendingUpload::Writing(upload)));
        }
        Ok(())
    }

    fn write(
        &mut self,
        gpu: &Gpu,
        writes: &mut VecDeque<UploadOp>,
        deadline: Option<Instant>,
    ) -> Result<()> {
        while let Some(write) = writes.pop_front() {
            write.run(gpu, &mut self.compressor)?;
            if is_past(deadline) {
                break;
            }
        }
        Ok(())
    }

    fn create(&mut self, gpu: &Gpu, model: &Model, prepared: PreparedModel) -> ModelUpload {
        let (mut submeshes, mut writes) = (Vec::new(), VecDeque::new());
        let mut images = prepared.images;
        // Another model may have brought one while this was being prepared.
        let texture = |key| {
            let present = self.textures.get(&key).cloned();
            let new =
                || images.remove(&key).map(|(weak, image)| (weak, image.create(gpu, &mut writes)));
            Some((key, present.or_else(new)?))
        };
        let textures = textures_of(model).into_keys().filter_map(texture).collect();
        for (submesh, mesh) in model.data().submeshes.iter().zip(prepared.meshes) {
            submeshes.push(Arc::new(GpuSubmesh {
                group: self.materials.bind(gpu, &submesh.material, &textures),
                centre: submesh.centre,
                alpha: submesh.material.alpha,
                is_double_sided: submesh.material.is_double_sided,
                is_emissive: submesh.material.emission != Vec3::ZERO,
                ..self.plain_submesh(gpu, mesh, wgpu::IndexFormat::Uint32, &mut writes)
            }));
        }
        ModelUpload { submeshes, textures, writes }
    }

    fn upload_proxy(&mut self, gpu: &Gpu, proxy: &Arc<Proxy>) -> Result<()> {
        let (vertices, indices) =
            (UploadChunks::new(&proxy.vertices), UploadChunks::new(&proxy.indices));
        let (mesh, mut writes) = (
            PreparedMesh { vertices, indices, influences: None, lods: Vec::new() },
            VecDeque::new(),
        );
        let submesh = self.plain_submesh(gpu, mesh, wgpu::IndexFormat::Uint16, &mut writes);
        self.proxies.insert(Arc::as_ptr(proxy).addr(), (Arc::downgrade(proxy), submesh.into()));
        self.write(gpu, &mut writes, None)
    }

    fn plain_submesh(
        &mut self,
        gpu: &Gpu,
        PreparedMesh { vertices, indices, influences, lods }: PreparedMesh,
        index_format: wgpu::IndexFormat,
        writes: &mut VecDeque<UploadOp>,
    ) -> GpuSubmesh {
        let id = [vertices.bytes(), indices.bytes(), unique_id()];
        let mut allocate = |chunks: UploadChunks| {
            let allocation = self.pool.allocate(gpu, chunks.bytes());
            writes.extend(chunks.writes(allocation.clone()));
            allocation
        };
        let ([vertices, indices], influences) =
            ([vertices, indices].map(&mut allocate), influences.map(allocate));
        GpuSubmesh {
            id,
            vertices,
            indices,
            influences,
            index_format,
            lods,
            group: self.plain.clone(),
            centre: Vec3::ZERO,
            alpha: AlphaMode::Opaque,
            is_double_sided: true,
            is_emissive: false,
        }
    }
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}
