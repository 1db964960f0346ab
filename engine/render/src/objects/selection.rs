//! Choosing what one pass draws, of the table's batches, the streamed objects and the HLOD proxies.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_asset::model::AlphaMode;
use rainshadow_core::geometry::Bounds;
use rainshadow_gpu::Gpu;
use rainshadow_world::views::cells::VisibleCell;
use rainshadow_world::views::objects::ObjectInstance;

use super::batches::{Batch, ObjectVariant};
use super::characters::CrowdBatch;
use super::culling::CullView;
use super::draw_list::{DrawCall, DrawItem, ObjectDraw, ObjectDrawList};
use super::gpu_culling::ObjectCulling;
use super::instance::{GpuInstance, InstanceSource};
use super::pipelines::{Geometry, ObjectPassKind, ObjectPipelineKey};
use super::table::ObjectTable;
use crate::depth::{CasterTarget, Receivers};
use crate::error::Result;
use crate::frame_data::{DepthMapKind, NO_DITHER, Renderable, Renderables, Roles, Viewpoint};
use crate::mesh::{GpuSubmesh, ModelCache};

/// The lists of a pass. A depth map has only the first.
const OPAQUE: usize = 0;
const EMISSIVE: usize = 1;
const BLENDED: usize = 2;

/// An object that has passed the CPU's culling.
struct Candidate<'a> {
    variant: ObjectVariant,
    transform: &'a DAffine3,
    bounds: Bounds,
    /// The error that would not show, in the model's units.
    allowed_error: f64,
    source: InstanceSource,
    instance: u32,
}

pub(super) struct Selection<'a> {
    viewpoint: &'a Viewpoint,
    pub view: CullView<'a>,
    /// `None` for the camera.
    map: Option<DepthMapKind>,
    /// What draws the choice in place of its own pass.
    pub pass: Option<ObjectPassKind>,
    pub may_use_gpu: bool,
    pub receivers: Option<Receivers>,
    /// The lamp whose shadow map this is. What glows around it is its bulb or its shade, and casts nothing.
    pub lamp: Option<DVec3>,
    items: [Vec<DrawItem>; 3],
    lists: [ObjectDrawList; 3],
}

/// The lists that a submesh goes into, each with its pipeline.
fn routes(
    map: Option<CasterTarget>,
    variant: ObjectVariant,
    submesh: &GpuSubmesh,
) -> impl Iterator<Item = (usize, ObjectPipelineKey)> {
    let ObjectVariant { is_mirrored, blends_into_ground, emits, fades, is_tattooed } = variant;
    let key = |pass| ObjectPipelineKey {
        pass,
        geometry: if submesh.is_skinned() {
            Geometry::Skinned { is_tattooed }
        } else {
            Geometry::Rigid
        },
        has_alpha: submesh.alpha != AlphaMode::Opaque,
        is_double_sided: submesh.is_double_sided,
        is_mirrored,
    };
    let first = match map {
        Some(target) => (OPAQUE, key(ObjectPassKind::Depth(target))),
        None if submesh.alpha == AlphaMode::Blend => (BLENDED, key(ObjectPassKind::Forward)),
        None => (OPAQUE, key(ObjectPassKind::GBuffer { blends_into_ground, fades })),
    };
    let glows = map.is_none() && first.0 == OPAQUE && (emits || submesh.is_emissive);
    [first].into_iter().chain(glows.then_some((EMISSIVE, key(ObjectPassKind::Forward))))
}

impl<'a> Selection<'a> {
    pub fn new(viewpoint: &'a Viewpoint, view: CullView<'a>, map: Option<DepthMapKind>) -> Self {
        Self {
            viewpoint,
            view,
            map,
            pass: None,
            may_use_gpu: true,
            receivers: None,
            lamp: None,
            items: Default::default(),
            lists: Default::default(),
        }
    }

    fn target(&self) -> Option<CasterTarget> {
        self.map.map(|kind| CasterTarget::new(kind, self.lamp.is_some()))
    }

    /// Adds the table's objects that have a `role`: large batches for the GPU to cull, and the rest one by one.
    pub fn add_table(
        &mut self,
        table: &ObjectTable,
        culling: &mut ObjectCulling,
        renderables: Renderables<'_>,
        role: Roles,
    ) {
        culling.begin_pass(&self.view, role);
        for numbered @ (_, batch @ Batch { extent, variant, .. }) in table.batches.iter() {
            if batch.model.skin().is_some()
                || !extent.roles.meets(role)
                || !self.view.is_visible(extent.bounds)
            {
                continue;
            }
            // A little under, so that rounding on the GPU finds no LOD left out.
            let least_error = 0.99 * self.view.tolerance(extent.bounds) / extent.largest_scale;
            let glows = || variant.emits || batch.submeshes.iter().any(|part| part.is_emissive);
            let is_taken = self.may_use_gpu
                && !(self.lamp.is_some() && glows())
                && culling.add_batch(numbered, least_error as f32, |submesh, call| {
                    for (list, key) in routes(self.target(), *variant, submesh) {
                        let (submesh, source, call) =
                            (submesh.clone(), InstanceSource::Table, DrawCall::Indirect(call));
                        self.lists[list].0.push(ObjectDraw { key, submesh, source, call });
                    }
                });
            if is_taken {
                continue;
            }
            for &instance in &batch.members {
                let (Some(slot), Some(object)) =
                    (&table.slots[instance as usize], renderables.added.at(instance))
                else {
                    continue;
                };
                if slot.extent.roles.meets(role) && self.view.is_visible(slot.extent.bounds) {
                    let allowed_error =
                        self.view.tolerance(slot.extent.bounds) / object.largest_scale;
                    let (transform, source) = (&object.world_from_model, InstanceSource::Table);
                    self.add(
                        &batch.submeshes,
                        Candidate {
                            variant: *variant,
                            transform,
                            bounds: slot.extent.bounds,
                            allowed_error,
                            source,
                            instance,
                        },
                    );
                }
            }
        }
    }

    /// Adds the cells' objects, and their instances to `instances`.
    pub fn add_streamed(
        &mut self,
        gpu: &Gpu,
        models: &mut ModelCache,
        renderables: Renderables<'_>,
        instances: &mut Vec<GpuInstance>,
    ) -> Result<()> {
        let (view, map) = (self.view, self.map);
        let takes_part = |object: &ObjectInstance, dither| match map {
            None => true,
            Some(_) if !VisibleCell::is_dominant(dither) => false,
            Some(DepthMapKind::Shadow) => object.casts_shadow,
            Some(DepthMapKind::Shelter) => object.blocks_rain,
            Some(DepthMapKind::Hull) => true,
            Some(DepthMapKind::Ground | DepthMapKind::Canopy) => false,
        };
        let seen = renderables.streamed(|bounds| view.is_visible(bounds));
        for renderable @ Renderable { object, model, dither } in
            seen.filter(|one| takes_part(one.object, one.dither) && one.model.skin().is_none())
        {
            let candidate = Candidate {
                variant: ObjectVariant { fades: dither != NO_DITHER, ..ObjectVariant::of(object) },
                transform: &object.world_from_model,
                bounds: object.bounds(),
                allowed_error: view.tolerance(object.bounds()) / object.largest_scale,
                source: InstanceSource::Streamed,
                instance: instances.len() as u32,
            };
            instances.push(GpuInstance::of(&renderable, self.viewpoint.camera.position));
            self.add(models.submeshes(gpu, model)?, candidate);
        }
        Ok(())
    }

    /// The same for the proxies.
    pub fn add_proxies(
        &mut self,
        models: &ModelCache,
        renderables: Renderables<'_>,
        instances: &mut Vec<GpuInstance>,
    ) {
        let view = self.view;
        for VisibleCell { content, dither, .. } in
            renderables.cells(|bounds| view.is_visible(bounds))
        {
            let Some(proxy) = &content.proxy else { continue };
            let indices = match self.map {
                None => 0..proxy.indices.len() as u32,
                Some(_) if !VisibleCell::is_dominant(*dither) => continue,
                Some(DepthMapKind::Shadow) => proxy.casters(),
                Some(DepthMapKind::Shelter) => proxy.roofs(),
                Some(DepthMapKind::Hull | DepthMapKind::Ground | DepthMapKind::Canopy) => continue,
            };
            let surface =
                ObjectPassKind::GBuffer { blends_into_ground: false, fades: *dither != NO_DITHER };
            if !indices.is_empty() {
                self.items[OPAQUE].push(DrawItem {
                    key: ObjectPipelineKey::of_proxy(
                        self.target().map_or(surface, ObjectPassKind::Depth),
                    ),
                    submesh: models.proxy(proxy).clone(),
                    indices,
                    source: InstanceSource::Streamed,
                    instance: instances.len() as u32,
                    depth: f64::INFINITY,
                });
                instances.push(GpuInstance::new(
                    &proxy.world_from_proxy(),
                    self.viewpoint.camera.position,
                    *dither,
                ));
            }
        }
    }

    /// Adds characters that have been culled already. Only blended surfaces are drawn one by one.
    pub fn add_characters(&mut self, batch: CrowdBatch<'_>, listed: &mut Vec<u32>) {
        let CrowdBatch { submeshes, level, variant, instances, mut morphs, all } = batch;
        let (first, forward) = (listed.len() as u32, self.viewpoint.camera.forward().as_vec3());
        listed.extend(instances);
        for submesh in submeshes {
            let source = InstanceSource::Characters { morphs: morphs.next().unwrap_or(0) };
            let indices = &submesh.lods[level].indices;
            for (list, key) in routes(self.target(), variant, submesh) {
                if list == BLENDED {
                    self.items[list].extend(instances.iter().map(|&instance| {
                        let centre = all[instance as usize]
                            .object
                            .rows
                            .map(|row| row.dot(submesh.centre.extend(1.0)));
                        let (submesh, indices, depth) =
                            (submesh.clone(), indices.clone(), forward.dot(centre.into()).into());
                        DrawItem { key, submesh, indices, source, instance, depth }
                    }));
                } else {
                    let call = DrawCall::Direct {
                        indices: indices.clone(),
                        listed: first..listed.len() as u32,
                    };
                    self.lists[list].0.push(ObjectDraw {
                        key,
                        submesh: submesh.clone(),
                        source,
                        call,
                    });
                }
            }
        }
    }

    fn add(&mut self, submeshes: &[Arc<GpuSubmesh>], candidate: Candidate<'_>) {
        let Candidate { variant, transform, bounds, allowed_error, source, instance } = candidate;
        let holds_lamp = self.lamp.is_some_and(|lamp| bounds.distance_to(lamp) == 0.0);
        let is_bulb = |part: &GpuSubmesh| holds_lamp && (variant.emits || part.is_emissive);
        let camera = self.viewpoint.camera;
        let depth_of = |point: Vec3| {
            (transform.transform_point3(point.as_dvec3()) - camera.position).dot(camera.forward())
        };
        for submesh in submeshes.iter().filter(|part| !is_bulb(part)) {
            let lod = submesh
                .lods
                .iter()
                .rposition(|lod| f64::from(lod.error) <= allowed_error)
                .unwrap_or(0);
            for (list, key) in routes(self.target(), variant, submesh) {
                let depth = if list == BLENDED { depth_of(submesh.centre) } else { f64::INFINITY };
                let (indices, submesh) = (submesh.lods[lod].indices.clone(), submesh.clone());
                self.items[list].push(DrawItem { key, submesh, indices, source, instance, depth });
            }
        }
    }

    /// Returns the opaque, the emissive and the blended list.
    pub fn finish(mut self, listed: &mut Vec<u32>) -> [ObjectDrawList; 3] {
        self.lists
            .iter_mut()
            .zip(self.items)
            .for_each(|(list, items)| list.add_items(items, listed));
        if let Some(pass) = self.pass {
            self.lists[OPAQUE].0.iter_mut().for_each(|draw| draw.key.pass = pass);
        }
        self.lists
    }
}
