//! One decal on one page, in that page's texels.

use glam::{DVec2, Vec2, Vec3, Vec4};
use rainshadow_gpu::gpu_struct;
use rainshadow_world::views::decals::{DecalDraw, DecalGeometry, DecalPlacement};

use crate::terrain::footprint::PageFootprint;

gpu_struct! {
    pub(super) struct DecalInstance = "DecalInstance" in "decals/instance.wgsl" {
        albedo: Vec3,
        opacity: f32,
        replaces: Vec4,
        roughness: f32,
        relief: f32,
        depths: Vec2,
        start: Vec2,
        right: Vec2,
        size: Vec2,
        end: Vec2,
        end_right: Vec2,
        along: Vec2,
        beyond: Vec2,
        anchor: u32,
        top: f32,
    }
}

impl DecalInstance {
    pub fn new(piece: &DecalDraw<'_>, page: PageFootprint, anchor: u32, depths: Vec2) -> Self {
        let constants = piece.material.maps().constants();
        let has = [
            constants.albedo.is_some(),
            constants.has_normal,
            constants.roughness.is_some(),
            constants.height.is_some(),
        ];
        // A decal fades over the mip in which it shrinks to a texel, so that it does not pop.
        let fade = (piece.size / page.texel).log2().clamp(0.0, 1.0) as f32;
        let instance = Self {
            albedo: constants.albedo.unwrap_or_default().into(),
            opacity: constants.opacity * fade,
            replaces: has.map(f32::from).into(),
            roughness: constants.roughness.unwrap_or_default(),
            relief: constants.height.unwrap_or_default(),
            depths,
            anchor,
            ..Self::default()
        };
        let (texels, per_metre) = (
            |position: DVec2| ((position - page.area.min) / page.texel).as_vec2(),
            page.texel.recip() as f32,
        );
        let placed = |at: DecalPlacement| Self {
            albedo: instance.albedo * at.shade,
            start: texels(at.centre),
            right: at.right,
            size: at.size * per_metre,
            ..instance
        };
        match piece.geometry {
            DecalGeometry::Flat(placement) => placed(placement),
            // A mesh's own shape gives it a normal and a relief.
            DecalGeometry::Mesh(placement, mesh) => Self {
                replaces: instance.replaces.with_y(1.0).with_w(1.0),
                relief: 0.0,
                top: mesh.data().top,
                ..placed(placement)
            },
            DecalGeometry::Ribbon { ends: [from, to], half_width, softness, repeat } => Self {
                start: texels(from.position),
                right: from.right,
                end: texels(to.position),
                end_right: to.right,
                size: Vec2::new(half_width, softness) * per_metre,
                along: (DVec2::new(from.along, to.along) / repeat - (from.along / repeat).floor())
                    .as_vec2(),
                beyond: Vec2::new(from.beyond, to.beyond) * per_metre,
                ..instance
            },
        }
    }
}
