//! Wakes: ripples simulated around the camera, and driven by whatever crosses the surface.

use glam::{DMat4, DVec2, DVec3, IVec2, Mat4, Vec2, Vec3Swizzles};
use rainshadow_world::internal::{Area, Placed, scene};
use wgpu::TextureView;

use crate::canvas::{Canvas, Effect, HDR_FORMAT};
use crate::depth::{DepthMaps, DepthProjection};
use crate::error::Result;
use crate::frame::Subject;
use crate::gpu::{Gpu, Slot, TextureSpec, gpu_struct};
use crate::viewpoint::depth_range;

const STEP: Effect =
    Effect::new("wakes", "water/wake.wgsl", &[Slot::Uniform, Slot::DepthArray, Slot::Texture]);
const TEXELS: u32 = 384;
/// In metres.
const SIDE: f64 = 64.0;
const TEXEL: f64 = SIDE / TEXELS as f64;
/// In seconds. A longer step would not be stable, and a longer frame than all of them is cut short.
const LONGEST_STEP: f64 = 0.05;
const MOST_STEPS: f64 = 6.0;
/// The seconds after which ripples that nothing drives have died away.
const LINGER: f64 = 15.0;

gpu_struct! {
    struct StepUniform = "Step" in "water/wake.wgsl" {
        below_from_map: Mat4,
        above_from_map: Mat4,
        scrolled: IVec2,
        seconds: f32,
        span: f32,
        texel: f32,
        is_first: u32,
        _padding: [f32; 2],
    }
}

#[derive(Clone, Copy)]
struct Pond {
    /// The map's north-west corner, in texels.
    corner: IVec2,
    level: f64,
    clock: f64,
    /// When something last crossed the surface.
    stirred: f64,
}

pub(crate) struct Wake {
    /// From below, and from above.
    pub hulls: DepthMaps,
    /// The latest, then the one before.
    states: [TextureView; 2],
    /// For the first step of a frame, and for the rest.
    uniforms: [wgpu::Buffer; 2],
    pond: Option<Pond>,
    /// What is still to be simulated, and in how many steps.
    due: Option<(StepUniform, u32)>,
}

impl Wake {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            hulls: DepthMaps::new(gpu, "hulls", TEXELS, 2),
            states: [(); 2]
                .map(|()| gpu.texture_view("wakes", TextureSpec::target([TEXELS; 2], HDR_FORMAT))),
            uniforms: [(); 2].map(|()| gpu.uniform::<StepUniform>("wakes")),
            pond: None,
            due: None,
        }
    }

    /// Returns the projections that the hulls have to be drawn with, if they do.
    pub fn prepare(
        &mut self,
        subject @ Subject { world, viewpoint, moment, .. }: &Subject<'_>,
    ) -> Option<[DepthProjection; 2]> {
        let (scene, camera, clock) = (scene(world), viewpoint.camera, moment.clock);
        let focus = camera.position.xz() + camera.forward().xz() * 0.3 * SIDE;
        let crossed = |object: &Placed| {
            let gap =
                Some(((object.centre.xz() - focus).abs() - object.half_size.xz()).max_element())
                    .filter(|gap| *gap < SIDE / 2.0)?;
            let level = scene.waters.still_at(object.centre.xz())?.level;
            ((object.centre.y - level).abs() < object.half_size.y).then_some((gap, level))
        };
        let map = Area::around(focus, DVec2::splat(SIDE / 2.0));
        let nearest = (subject.population().objects(|bounds| bounds.area().touches(map)))
            .filter_map(|member| crossed(member.object))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let before =
            self.pond.take().filter(|pond| (pond.clock..pond.stirred + LINGER).contains(&clock));
        let (level, stirred) = nearest
            .map(|(_, level)| (level, clock))
            .or(before.map(|pond| (pond.level, pond.stirred)))?;
        let elapsed = before.map_or(0.0, |pond| clock - pond.clock);
        if before.is_some() && elapsed == 0.0 {
            self.pond = before;
            return None;
        }

        let corner = ((focus - SIDE / 2.0) / TEXEL).round().as_ivec2();
        let origin = (corner.as_dvec2() * TEXEL).extend(level).xzy();
        let projections = [DVec3::Y, DVec3::NEG_Y].map(|direction| {
            let middle = origin + DVec3::new(SIDE, 0.0, SIDE) / 2.0;
            DepthProjection::around(
                middle,
                SIDE / 2.0,
                direction,
                depth_range(world.bounds(), DVec3::ZERO, direction),
                TEXELS,
            )
        });
        let [below_from_map, above_from_map] = projections.map(|projection| {
            projection.map_from_relative(origin) * DMat4::from_scale(DVec3::splat(SIDE)).as_mat4()
        });
        let steps = (elapsed / LONGEST_STEP).ceil().clamp(1.0, MOST_STEPS);
        let uniform = StepUniform {
            below_from_map,
            above_from_map,
            scrolled: before.map_or(IVec2::ZERO, |pond| corner - pond.corner),
            seconds: (elapsed / steps).min(LONGEST_STEP) as f32,
            span: nearest.map_or(0.0, |_| projections[0].through().length() as f32),
            texel: TEXEL as f32,
            is_first: before.is_none().into(),
            _padding: [0.0; 2],
        };
        (self.pond, self.due) =
            (Some(Pond { corner, level, clock, stirred }), Some((uniform, steps as u32)));
        nearest.map(|_| projections)
    }

    pub(super) fn simulate(&mut self, canvas: &mut Canvas<'_>) -> Result<()> {
        let Some((uniform, steps)) = self.due.take() else { return Ok(()) };
        canvas.gpu.write(&self.uniforms[0], &uniform);
        canvas.gpu.write(&self.uniforms[1], &StepUniform { scrolled: IVec2::ZERO, ..uniform });
        for step in 0..steps {
            self.states.swap(0, 1);
            let [now, before] = &self.states;
            canvas.draw(
                &STEP,
                &[now],
                &[&self.uniforms[usize::from(step > 0)], &self.hulls.array, before],
            )?;
        }
        Ok(())
    }

    pub(super) fn map(&self) -> &TextureView {
        &self.states[0]
    }

    /// The map's coordinates at the camera and per metre, and its Y from the camera.
    pub(super) fn placement(&self, camera: DVec3) -> Option<(Vec2, f32, f32)> {
        let origin =
            |pond: &Pond| -> DVec2 { (camera.xz() - pond.corner.as_dvec2() * TEXEL) / SIDE };
        self.pond.map(|pond| {
            (origin(&pond).as_vec2(), (1.0 / SIDE) as f32, (pond.level - camera.y) as f32)
        })
    }
}
