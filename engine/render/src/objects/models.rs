//! Models and proxies on the GPU. They stay for as long as the world holds them.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

use glam::Vec3;
use rainshadow_world::Model;
use rainshadow_world::internal::{
    Alpha, Drawable, Finish, ModelData, Proxy, ProxyVertex, Vertex, model_data,
};
use rustc_hash::FxHashMap;

use super::finish::{Finishes, Views};
use super::upload::{Pieces, Prepared, PreparedMesh, Write};
use crate::error::Result;
use crate::gpu::{Compressor, Gpu, Lease, Pool};

pub(crate) const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Unorm16x4],
};

pub(super) const PROXY_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<ProxyVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Uint16x4, 1 => Unorm8x4],
};

/// How many models may be on their way at once. Each holds a copy of itself meanwhile.
const MAX_ARRIVING: usize = 8;

pub(crate) struct GpuPart {
    /// Its size comes first, so that the order of drawing does not follow that of loading.
    pub id: [u64; 3],
    vertices: Lease,
    indices: Lease,
    index_format: wgpu::IndexFormat,
    /// Each level's error and indices, the full mesh first.
    pub lods: Vec<(f32, Range<u32>)>,
    group: wgpu::BindGroup,
    pub centre: Vec3,
    pub alpha: Alpha,
    pub is_double_sided: bool,
    pub is_emissive: bool,
}

impl GpuPart {
    /// Where some of its indices lie in the buffer that [`Self::bind`] binds.
    pub fn bound_indices(&self, indices: &Range<u32>) -> Range<u32> {
        let first = (self.indices.place().1.start / self.index_format.byte_size() as u64) as u32;
        first + indices.start..first + indices.end
    }

    /// As group 1, the index buffer and the first vertex buffer.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        let [indices, vertices] = [&self.indices, &self.vertices].map(Lease::place);
        pass.set_bind_group(1, &self.group, &[]);
        // Mesa 22 ignores an index buffer's offset in indirect draws.
        pass.set_index_buffer(indices.0.slice(..), self.index_format);
        pass.set_vertex_buffer(0, vertices.0.slice(vertices.1));
    }
}

type Parts = Vec<Arc<GpuPart>>;

/// A streamed model that is not yet whole on the GPU.
enum Arriving {
    Preparing(Arc<Mutex<Option<Prepared>>>),
    Writing(Parts, VecDeque<Write>),
}

/// Its maps go by address, which their weak references keep from reuse.
pub(crate) struct Models {
    uploaded: FxHashMap<usize, (Weak<ModelData>, Parts)>,
    arriving: FxHashMap<usize, (Weak<ModelData>, Arriving)>,
    proxies: FxHashMap<usize, (Weak<Proxy>, Arc<GpuPart>)>,
    pub pool: Pool,
    finishes: Finishes,
    /// For proxies, whose colours are in their vertices.
    plain: wgpu::BindGroup,
    compressor: Compressor,
    is_compressed: bool,
}

fn address(model: &Model) -> usize {
    Arc::as_ptr(model_data(model)).addr()
}

impl Models {
    pub fn new(gpu: &Gpu, anisotropy: u32, is_compressed: bool) -> Self {
        let mut finishes = Finishes::new(gpu, anisotropy);
        let plain = finishes.bind(gpu, &Finish::default(), &Views::new());
        let (uploaded, arriving, proxies, pool, compressor) = Default::default();
        Self { uploaded, arriving, proxies, pool, finishes, plain, compressor, is_compressed }
    }

    pub fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.finishes.layout
    }

    pub fn release_unused(&mut self, gpu: &Gpu) {
        self.uploaded.retain(|_, (model, _)| model.strong_count() > 0);
        self.proxies.retain(|_, (proxy, _)| proxy.strong_count() > 0);
        self.pool.tidy(gpu);
    }

    /// Uploads the model at once if it is not there.
    pub fn parts(&mut self, gpu: &Gpu, model: &Model) -> Result<&[Arc<GpuPart>]> {
        if !self.has(Drawable::Model(model)) {
            let (parts, mut writes) =
                self.create(gpu, model, Prepared::new(model, self.is_compressed));
            self.write(gpu, &mut writes, None)?;
            self.uploaded.insert(address(model), (Arc::downgrade(model_data(model)), parts));
        }
        Ok(&self.uploaded[&address(model)].1)
    }

    /// For one that [`Self::has`] is true of.
    pub fn proxy(&self, proxy: &Arc<Proxy>) -> &Arc<GpuPart> {
        &self.proxies[&Arc::as_ptr(proxy).addr()].1
    }

    pub fn has(&self, drawable: Drawable<'_>) -> bool {
        match drawable {
            Drawable::Model(model) => self.uploaded.contains_key(&address(model)),
            Drawable::Proxy(proxy) => self.proxies.contains_key(&Arc::as_ptr(proxy).addr()),
        }
    }

    /// Works through `wanted` until `deadline`, though always a little. Returns whether it is done.
    pub fn stream<'a>(
        &mut self,
        gpu: &Gpu,
        wanted: impl Iterator<Item = Drawable<'a>>,
        deadline: Option<Instant>,
    ) -> Result<bool> {
        let missing: Vec<_> = wanted.filter(|drawable| !self.has(*drawable)).collect();
        let models = missing.iter().filter_map(|drawable| match drawable {
            Drawable::Model(model) => Some(address(model)),
            Drawable::Proxy(_) => None,
        });
        let models: HashSet<_> = models.collect();
        self.arriving.retain(|address, _| models.contains(address));
        for drawable in &missing {
            let has_worked = match (*drawable, deadline) {
                (Drawable::Proxy(proxy), _) => self.upload_proxy(gpu, proxy).map(|()| true),
                (Drawable::Model(model), None) => self.parts(gpu, model).map(|_| true),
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
        let (address, weak) = (address(model), Arc::downgrade(model_data(model)));
        let (parts, mut writes) = match self.arriving.remove(&address) {
            Some((_, Arriving::Writing(parts, writes))) => (parts, writes),
            Some((_, Arriving::Preparing(slot))) => {
                let prepared = slot.lock().unwrap_or_else(PoisonError::into_inner).take();
                let Some(prepared) = prepared else {
                    self.arriving.insert(address, (weak, Arriving::Preparing(slot)));
                    return Ok(false);
                };
                self.create(gpu, model, prepared)
            }
            None => {
                if self.arriving.len() < MAX_ARRIVING {
                    let (slot, model, is_compressed) =
                        (Arc::default(), model.clone(), self.is_compressed);
                    self.arriving.insert(address, (weak, Arriving::Preparing(Arc::clone(&slot))));
                    rayon::spawn(move || {
                        let prepared = Prepared::new(&model, is_compressed);
                        *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(prepared);
                    });
                }
                return Ok(false);
            }
        };
        self.write(gpu, &mut writes, deadline)?;
        if writes.is_empty() {
            self.uploaded.insert(address, (weak, parts));
        } else {
            self.arriving.insert(address, (weak, Arriving::Writing(parts, writes)));
        }
        Ok(true)
    }

    fn write(
        &mut self,
        gpu: &Gpu,
        writes: &mut VecDeque<Write>,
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

    fn create(&mut self, gpu: &Gpu, model: &Model, prepared: Prepared) -> (Parts, VecDeque<Write>) {
        let (mut parts, mut writes) = (Vec::new(), VecDeque::new());
        let images = prepared.images.into_iter();
        let views = images.map(|(key, image)| (key, image.create(gpu, &mut writes))).collect();
        for (part, mesh) in model_data(model).parts.iter().zip(prepared.meshes) {
            parts.push(Arc::new(GpuPart {
                group: self.finishes.bind(gpu, &part.finish, &views),
                centre: part.centre,
                alpha: part.finish.alpha,
                is_double_sided: part.finish.is_double_sided,
                is_emissive: part.finish.emission != Vec3::ZERO,
                ..self.plain_part(gpu, mesh, wgpu::IndexFormat::Uint32, &mut writes)
            }));
        }
        (parts, writes)
    }

    fn upload_proxy(&mut self, gpu: &Gpu, proxy: &Arc<Proxy>) -> Result<()> {
        let (vertices, indices) = (Pieces::new(&proxy.vertices), Pieces::new(&proxy.indices));
        let (mesh, mut writes) =
            (PreparedMesh { vertices, indices, lods: Vec::new() }, VecDeque::new());
        let part = self.plain_part(gpu, mesh, wgpu::IndexFormat::Uint16, &mut writes);
        self.proxies.insert(Arc::as_ptr(proxy).addr(), (Arc::downgrade(proxy), part.into()));
        self.write(gpu, &mut writes, None)
    }

    fn plain_part(
        &mut self,
        gpu: &Gpu,
        PreparedMesh { vertices, indices, lods }: PreparedMesh,
        index_format: wgpu::IndexFormat,
        writes: &mut VecDeque<Write>,
    ) -> GpuPart {
        let id = [vertices.bytes(), indices.bytes(), crate::renderer::unique_id()];
        let [vertices, indices] = [vertices, indices].map(|pieces| {
            let lease = self.pool.lease(gpu, pieces.bytes());
            writes.extend(pieces.writes(lease.clone()));
            lease
        });
        GpuPart {
            id,
            vertices,
            indices,
            index_format,
            lods,
            group: self.plain.clone(),
            centre: Vec3::ZERO,
            alpha: Alpha::Opaque,
            is_double_sided: true,
            is_emissive: false,
        }
    }
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}
