//! The pipelines that draw objects, each made when first needed.

use std::collections::HashMap;

use rainshadow_gpu::{Binding, Gpu, RenderPipeline, RenderPipelineDesc};
use wgpu::BindGroupLayout;

use super::characters;
use super::instance::LIST_LAYOUT;
use crate::depth;
use crate::depth::CasterTarget;
use crate::error::Result;
use crate::gbuffer;
use crate::mesh::{PROXY_LAYOUT, SKIN_LAYOUT, VERTEX_LAYOUT};
use crate::pass::{
    HDR_FORMAT, ShadingInputs, VIEW_BINDINGS, sky_layout, terrain_material_layout,
    voxeliser_layout, voxeliser_pipeline,
};
use crate::virtual_texture::PageTable;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum ObjectPassKind {
    GBuffer { blends_into_ground: bool, fades: bool },
    Depth(CasterTarget),
    Forward,
    Voxels,
}

impl ObjectPassKind {
    /// Where it binds the view with the instances. A depth map has its projection in group 0.
    pub fn instance_group(self) -> u32 {
        if matches!(self, Self::Depth(_) | Self::Voxels) { 2 } else { 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Geometry {
    Rigid,
    Proxy,
    Skinned { is_tattooed: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ObjectPipelineKey {
    pub pass: ObjectPassKind,
    pub geometry: Geometry,
    pub has_alpha: bool,
    pub is_double_sided: bool,
    /// Its triangles wind the other way.
    pub is_mirrored: bool,
}

impl ObjectPipelineKey {
    /// Clears what its pass ignores, so that equal pipelines have one key.
    fn canonical(self) -> Self {
        let geometry = match self.geometry {
            Geometry::Skinned { .. } => Geometry::Skinned { is_tattooed: false },
            other => other,
        };
        match self.pass {
            ObjectPassKind::GBuffer { .. } => self,
            ObjectPassKind::Depth(_) => {
                Self { geometry, is_double_sided: true, is_mirrored: false, ..self }
            }
            ObjectPassKind::Forward => Self { geometry, has_alpha: false, ..self },
            ObjectPassKind::Voxels => Self { geometry, ..Self::of_proxy(self.pass) },
        }
    }

    pub fn of_proxy(pass: ObjectPassKind) -> Self {
        Self {
            pass,
            geometry: Geometry::Proxy,
            has_alpha: false,
            is_double_sided: true,
            is_mirrored: false,
        }
    }
}

pub(super) struct ObjectPipelines {
    /// The view's own bindings, and after them the instances, as all four groups are in use.
    pub view: BindGroupLayout,
    pub view_with_characters: BindGroupLayout,
    material: BindGroupLayout,
    /// Absent when the virtual texture is off.
    pages: Option<BindGroupLayout>,
    terrain: BindGroupLayout,
    sky: BindGroupLayout,
    pub shading: BindGroupLayout,
    made: HashMap<ObjectPipelineKey, RenderPipeline>,
}

impl ObjectPipelines {
    pub fn new(gpu: &Gpu, material: BindGroupLayout, has_pages: bool) -> Self {
        Self {
            view: gpu.layout(
                "view with objects",
                wgpu::ShaderStages::VERTEX_FRAGMENT,
                &[VIEW_BINDINGS, &[Binding::Storage]].concat(),
            ),
            view_with_characters: gpu.layout(
                "view with characters",
                wgpu::ShaderStages::VERTEX_FRAGMENT,
                &[VIEW_BINDINGS, characters::BINDINGS].concat(),
            ),
            material,
            pages: has_pages.then(|| PageTable::layout(gpu)),
            terrain: terrain_material_layout(gpu),
            sky: sky_layout(gpu),
            shading: ShadingInputs::layout(gpu),
            made: HashMap::new(),
        }
    }

    pub fn get(&self, key: ObjectPipelineKey) -> wgpu::RenderPipeline {
        self.made[&key.canonical()].get()
    }

    /// Which of them a world's objects need is not known until every cell has been read.
    pub fn prepare_all(&mut self, gpu: &Gpu, has_characters: bool, has_voxels: bool) -> Result<()> {
        for geometry in [Geometry::Rigid, Geometry::Proxy].into_iter().filter(|_| has_voxels) {
            let key = ObjectPipelineKey::of_proxy(ObjectPassKind::Voxels);
            self.prepare(gpu, ObjectPipelineKey { geometry, ..key })?;
        }
        use ObjectPassKind::{Depth, Forward, GBuffer};
        let both = [false, true];
        let surfaces = |blends_into_ground| both.map(|fades| GBuffer { blends_into_ground, fades });
        let of_proxies = [&surfaces(false)[..], &CasterTarget::ALL.map(Depth)].concat();
        for pass in &of_proxies {
            self.prepare(gpu, ObjectPipelineKey::of_proxy(*pass))?;
        }
        let plain = of_proxies.into_iter().chain([Forward]);
        let rigid = plain.clone().chain(surfaces(true)).map(|pass| (pass, Geometry::Rigid));
        let skinned = plain
            .flat_map(|pass| both.map(|is_tattooed| (pass, Geometry::Skinned { is_tattooed })));
        for (pass, geometry) in rigid.chain(skinned.filter(|_| has_characters)) {
            for bits in 0..8 {
                let [has_alpha, is_double_sided, is_mirrored] =
                    [1, 2, 4].map(|bit| bits & bit != 0);
                self.prepare(
                    gpu,
                    ObjectPipelineKey { pass, geometry, has_alpha, is_double_sided, is_mirrored },
                )?;
            }
        }
        Ok(())
    }

    pub fn prepare(&mut self, gpu: &Gpu, key: ObjectPipelineKey) -> Result<()> {
        let key = key.canonical();
        if self.made.contains_key(&key) {
            return Ok(());
        }
        let (Self { pages, terrain, sky, shading, .. }, material) = (&*self, Some(&self.material));
        let (is_proxy, is_skinned) =
            (key.geometry == Geometry::Proxy, matches!(key.geometry, Geometry::Skinned { .. }));
        let (view, buffers) = match key.geometry {
            Geometry::Rigid => (&self.view, &[VERTEX_LAYOUT, LIST_LAYOUT][..]),
            Geometry::Proxy => (&self.view, &[PROXY_LAYOUT, LIST_LAYOUT][..]),
            Geometry::Skinned { .. } => {
                (&self.view_with_characters, &[VERTEX_LAYOUT, LIST_LAYOUT, SKIN_LAYOUT][..])
            }
        };
        let primitive = wgpu::PrimitiveState {
            front_face: if key.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            // A one-sided roof still keeps the sun off.
            cull_mode: (!key.is_double_sided && !matches!(key.pass, ObjectPassKind::Depth(_)))
                .then_some(wgpu::Face::Back),
            ..Default::default()
        };
        let desc = |file, formats, depth| RenderPipelineDesc {
            buffers: buffers.into(),
            primitive,
            depth: Some(depth),
            ..RenderPipelineDesc::new(file, formats)
        };
        let pipeline = match key.pass {
            ObjectPassKind::GBuffer { fades, .. }
                if let Geometry::Skinned { is_tattooed } = key.geometry =>
            {
                let desc = desc("characters/gbuffer.wgsl", &gbuffer::FORMATS, depth::test(true));
                let wanted =
                    [("FADE", fades), ("CUT_OUT", key.has_alpha), ("TATTOOS", is_tattooed)];
                gpu.render_pipeline(desc.defining(&wanted), &[Some(view), material])
            }
            ObjectPassKind::GBuffer { blends_into_ground, fades } => {
                let wanted = [
                    ("PROXY", is_proxy),
                    ("FADE", fades),
                    ("CUT_OUT", key.has_alpha),
                    ("GROUND_BLEND", blends_into_ground),
                    ("PAGES", pages.is_some()),
                ];
                let desc = desc("objects/gbuffer.wgsl", &gbuffer::FORMATS, depth::test(true))
                    .defining(&wanted);
                gpu.render_pipeline(desc, &[Some(view), material, pages.as_ref(), Some(terrain)])
            }
            ObjectPassKind::Depth(target) => {
                let file = if is_skinned { "characters/depth.wgsl" } else { "objects/depth.wgsl" };
                let mut desc = desc(file, &[], depth::test(true));
                desc.fragment = desc.fragment.filter(|_| key.has_alpha);
                // A roof's or a hull's height must be exact, so it takes no bias.
                if target != CasterTarget::Overhead {
                    desc = target.adapt(gpu, desc);
                }
                let desc = desc.defining(&[("PROXY", is_proxy), ("DEPTH_PASS", is_skinned)]);
                gpu.render_pipeline(desc, &[Some(&depth::layout(gpu)), material, Some(view)])
            }
            ObjectPassKind::Voxels => gpu.render_pipeline(
                voxeliser_pipeline("gi/voxelise_objects.wgsl", buffers)
                    .defining(&[("PROXY", is_proxy)]),
                &[Some(&voxeliser_layout(gpu)), material, Some(view)],
            ),
            ObjectPassKind::Forward => {
                // Alpha holds the sun's visibility on the surface behind.
                let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                let targets = vec![Some(wgpu::ColorTargetState {
                    format: HDR_FORMAT,
                    blend,
                    write_mask: wgpu::ColorWrites::COLOR,
                })];
                let desc = RenderPipelineDesc {
                    targets,
                    ..desc("objects/forward.wgsl", &[], depth::test(false))
                };
                gpu.render_pipeline(
                    desc.defining(&[("SKINNED", is_skinned)]),
                    &[Some(view), material, Some(sky), Some(shading)],
                )
            }
        };
        self.made.insert(key, pipeline?);
        Ok(())
    }
}
