//! The pipelines that draw objects, each made when first needed.

use std::collections::HashMap;

use super::Instance;
use super::models::{PROXY_LAYOUT, VERTEX_LAYOUT};
use crate::error::Result;
use crate::gpu::{Gpu, RenderPipeline, RenderSpec};
use crate::{depth, gbuffer};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Pass {
    GBuffer {
        blends_into_ground: bool,
        fades: bool,
    },
    /// For a shadow map it is pushed back by its slope.
    Depth {
        is_shadow: bool,
    },
    Forward,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    pub pass: Pass,
    pub is_proxy: bool,
    pub has_alpha: bool,
    pub is_double_sided: bool,
    /// Its triangles wind the other way.
    pub is_mirrored: bool,
}

/// What the other features bind around an object's own group.
pub(crate) struct Layouts {
    pub view: wgpu::BindGroupLayout,
    /// Absent when the virtual texture is off.
    pub pages: Option<wgpu::BindGroupLayout>,
    pub ground: wgpu::BindGroupLayout,
    pub sky: wgpu::BindGroupLayout,
    pub lighting: wgpu::BindGroupLayout,
    pub lit_format: wgpu::TextureFormat,
}

pub(super) struct Pipelines {
    layouts: Layouts,
    finish: wgpu::BindGroupLayout,
    made: HashMap<Key, RenderPipeline>,
}

impl Pipelines {
    pub fn new(layouts: Layouts, finish: wgpu::BindGroupLayout) -> Self {
        Self { layouts, finish, made: HashMap::new() }
    }

    pub fn get(&self, key: Key) -> wgpu::RenderPipeline {
        self.made[&key].get()
    }

    pub fn prepare(&mut self, gpu: &Gpu, key: Key) -> Result<()> {
        if self.made.contains_key(&key) {
            return Ok(());
        }
        let (Layouts { view, pages, ground, sky, lighting, lit_format }, finish) =
            (&self.layouts, Some(&self.finish));
        let primitive = wgpu::PrimitiveState {
            front_face: if key.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            // A one-sided roof still keeps the sun off.
            cull_mode: (!key.is_double_sided && !matches!(key.pass, Pass::Depth { .. }))
                .then_some(wgpu::Face::Back),
            ..Default::default()
        };
        let spec = |file, formats, depth| RenderSpec {
            buffers: vec![
                if key.is_proxy { PROXY_LAYOUT } else { VERTEX_LAYOUT },
                Instance::LAYOUT,
            ],
            primitive,
            depth: Some(depth),
            ..RenderSpec::new(file, formats)
        };
        let pipeline = match key.pass {
            Pass::GBuffer { blends_into_ground, fades } => {
                let wanted = [
                    ("PROXY", key.is_proxy),
                    ("FADE", fades),
                    ("CUT_OUT", key.has_alpha),
                    ("GROUND_BLEND", blends_into_ground),
                    ("PAGES", pages.is_some()),
                ];
                let spec = spec("objects/gbuffer.wgsl", &gbuffer::FORMATS, depth::test(true))
                    .defining(&wanted);
                gpu.render_pipeline(spec, &[Some(view), finish, pages.as_ref(), Some(ground)])
            }
            Pass::Depth { is_shadow } => {
                let test = if is_shadow { depth::caster_test() } else { depth::test(true) };
                let spec = RenderSpec {
                    fragment: key.has_alpha.then_some("fragment"),
                    ..spec("objects/depth.wgsl", &[], test)
                };
                let spec = spec.defining(&[("PROXY", key.is_proxy)]);
                gpu.render_pipeline(spec, &[Some(&depth::layout(gpu)), finish])
            }
            Pass::Forward => {
                // Alpha holds the sun's visibility on the surface behind.
                let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                let targets = vec![Some(wgpu::ColorTargetState {
                    format: *lit_format,
                    blend,
                    write_mask: wgpu::ColorWrites::COLOR,
                })];
                let spec =
                    RenderSpec { targets, ..spec("objects/forward.wgsl", &[], depth::test(false)) };
                gpu.render_pipeline(spec, &[Some(view), finish, Some(sky), Some(lighting)])
            }
        };
        self.made.insert(key, pipeline?);
        Ok(())
    }
}
