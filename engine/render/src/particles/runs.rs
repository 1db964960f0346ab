//! From what emitters have let go to the runs of particles that one camera draws: culling, and
//! stochastic pruning with distance (Cook et al. 2007), by which the particles that are kept stand
//! for those that are not.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::Frustum;
use rainshadow_gpu::gpu_struct;
use rainshadow_world::effects::EmitterKind;
use rainshadow_world::views::effects::{EffectView, Emission};

use crate::frame_data::{Environment, Viewpoint};

/// In one view. A sort key has 15 bits for the index.
const MAX_PARTICLES: u32 = 1 << 15;
/// Particles that are narrower than this many pixels are thinned out.
const FULL_DETAIL_PIXELS: f64 = 12.0;
/// Distance alone leaves an emitter at least this many.
const FEWEST_PARTICLES: f64 = 16.0;
/// Smoke that is narrower than this many pixels is left out. Flames and sparks still show as points.
const SMALLEST_PIXELS: f64 = 0.2;
/// The albedo of wood smoke.
const SMOKE: Vec3 = Vec3::new(0.42, 0.42, 0.44);

gpu_struct! {
    pub(super) struct ParticleRun = "Run" in "particles/flight.wgsl" {
        origin: Vec3,
        first: u32,
        origin_step: Vec3,
        number: u32,
        direction: Vec3,
        stride: u32,
        colour: Vec3,
        kind: u32,
        ground_gradient: Vec2,
        ground_height: f32,
        seed: u32,
        age: f32,
        age_step: f32,
        pruning: f32,
        opacity: f32,
        size: f32,
        growth: f32,
        lifetime: f32,
        speed: f32,
        spread_cosine: f32,
        radius: f32,
        rise: f32,
        drag: f32,
        wind_share: f32,
        _padding: [f32; 3],
    }
}

/// The part of an emission that is alive and may be in view.
struct VisibleEmission {
    emission: Emission,
    /// The numbers of its oldest particle, and of the one after its youngest.
    numbers: [f64; 2],
    /// The logarithm of how many particles each one that is drawn stands for.
    level: f64,
    /// The width of a grown particle.
    pixels: f64,
}

impl VisibleEmission {
    fn new(
        emission: &Emission,
        viewpoint: &Viewpoint,
        frustum: &Frustum,
        environment: &Environment,
    ) -> Option<Self> {
        let Emission { style, times: [start, end], counts: [first, last], positions, .. } =
            *emission;
        let count_at = |time: f64| match time {
            _ if time >= end => last,
            _ if time < start => first,
            _ => first + (last - first) * (time - start) / (end - start),
        };
        let numbers = [environment.clock - style.lifetime, environment.clock]
            .map(|time| count_at(time).ceil());
        if numbers[0] >= numbers[1] {
            return None;
        }

        // A box around all that `particles/flight.wgsl` can do with them.
        let age = (environment.clock - start).min(style.lifetime);
        let wind = environment.weather.wind.as_dvec2() * style.wind;
        let carried = wind.extend(style.rise).xzy() * age;
        let width = style.size * style.growth.max(1.0);
        let travel = positions[0].distance(positions[1]) / (end - start).max(1e-6);
        let clinging = if style.kind == EmitterKind::Fire { travel * age } else { 0.0 };
        let scatter = style.speed / style.drag + 0.7 * carried.length() + clinging;
        let reach = style.radius + 2.0 * width + scatter;
        let centre =
            positions[0].midpoint(positions[1]) + carried / 2.0 - viewpoint.camera.position;
        let half_size = ((positions[1] - positions[0]).abs() + carried.abs()) / 2.0 + reach;
        if !frustum.may_see(centre, half_size) {
            return None;
        }

        // By the emitter's distance alone, so that no particle comes and goes as its box grows.
        let distance = positions[1].distance(viewpoint.camera.position)
            - style.radius
            - wind.length() * style.lifetime;
        let pixel = viewpoint.pixel_size()
            * if viewpoint.is_orthographic { 1.0 } else { distance.max(0.01) };
        // A spark is always thinner than a pixel, so it goes by how far it flies.
        let is_spark = style.kind == EmitterKind::Sparks;
        let pixels = if is_spark { width + 0.1 * style.speed } else { width } / pixel;
        let glows = is_spark || style.kind == EmitterKind::Fire;
        if pixels < if glows { 0.25 } else { 1.0 } * SMALLEST_PIXELS {
            return None;
        }
        let alive = if start == end {
            last - first
        } else {
            style.rate * style.lifetime + 16.0 * style.per_metre
        };
        let level = (FULL_DETAIL_PIXELS / pixels).min(alive / FEWEST_PARTICLES).max(1.0).log2();
        Some(Self { emission: *emission, numbers, level, pixels })
    }

    /// Every `stride`th particle is drawn. Returns that, the first one's number, and how many there are.
    fn pruned(&self, extra_level: f64) -> (f64, f64, u32) {
        let stride = (self.level + extra_level).floor().exp2();
        let [first, end] = self.numbers.map(|number| (number / stride).ceil());
        (stride, first * stride, (end - first) as u32)
    }

    fn run(
        &self,
        effects: EffectView<'_>,
        camera: DVec3,
        clock: f64,
        extra_level: f64,
    ) -> ParticleRun {
        let Emission { style, seed, times, counts, positions, direction } = self.emission;
        let (stride, number, _) = self.pruned(extra_level);
        let [along, step] =
            [number - counts[0], stride].map(|count| count / (counts[1] - counts[0]));
        let origin = positions[0].lerp(positions[1], along);
        let lands = matches!(style.kind, EmitterKind::Sparks | EmitterKind::Dust);
        let reach = (0.4 * style.speed / style.drag).max(0.5);
        let ground = lands.then(|| effects.ground_under(positions[0], reach)).flatten();
        let (kind, usual_colour) = match style.kind {
            EmitterKind::Fire => (0, None),
            EmitterKind::Sparks => (1, None),
            EmitterKind::Dust if style.colour.is_none() => {
                (3, Some(effects.dust_albedo(positions[0])))
            }
            EmitterKind::Dust => (3, None),
            _ => (2, Some(SMOKE)),
        };
        ParticleRun {
            origin: (origin - camera).as_vec3(),
            first: 0,
            origin_step: ((positions[1] - positions[0]) * step).as_vec3(),
            number: number as i64 as u32,
            direction,
            stride: stride as u32,
            colour: style.colour.or(usual_colour).unwrap_or(Vec3::NEG_ONE),
            kind,
            ground_gradient: ground.map_or(Vec2::ZERO, |plane| plane.gradient),
            ground_height: ground.map_or(-1e9, |plane| {
                (plane.height - camera.y) as f32
                    + plane.gradient.dot((origin - positions[0]).xz().as_vec2())
            }),
            seed,
            age: (clock - times[0] - (times[1] - times[0]) * along) as f32,
            age_step: ((times[0] - times[1]) * step) as f32,
            pruning: (self.level + extra_level).fract() as f32,
            opacity: style.opacity as f32,
            size: style.size as f32,
            growth: style.growth as f32,
            lifetime: style.lifetime as f32,
            speed: style.speed as f32,
            spread_cosine: (style.spread / 2.0).to_radians().cos() as f32,
            radius: style.radius as f32,
            rise: style.rise as f32,
            drag: style.drag as f32,
            wind_share: style.wind as f32,
            _padding: [0.0; 3],
        }
    }
}

/// The particles that one frame draws.
#[derive(Default)]
pub(crate) struct ParticleRuns {
    pub(super) runs: Vec<ParticleRun>,
    pub particles: u32,
}

impl ParticleRuns {
    pub fn new(effects: EffectView<'_>, viewpoint: &Viewpoint, environment: &Environment) -> Self {
        profiling::function_scope!();
        let (frustum, mut visible) = (Frustum::new(viewpoint.clip_from_relative), Vec::new());
        effects.for_each_plume(|plume| {
            let cull = |emission| VisibleEmission::new(emission, viewpoint, &frustum, environment);
            visible.extend(plume.iter().filter_map(cull));
        });

        // Over the budget all are thinned alike. Up to twice their share is drawn, as half are fading.
        let share =
            |seen: &VisibleEmission| (seen.numbers[1] - seen.numbers[0]) / seen.level.exp2();
        let wanted = 2.0 * visible.iter().map(share).sum::<f64>() / f64::from(MAX_PARTICLES);
        let extra_level = wanted.max(1.0).log2().min(16.0);
        if extra_level > 0.0 {
            // Rounding may still leave too many, and then the smallest go without.
            visible.sort_by(|a, b| b.pixels.total_cmp(&a.pixels));
        }
        let mut all = Self::default();
        for seen in &visible {
            let count = seen.pruned(extra_level).2.min(MAX_PARTICLES - all.particles);
            if count > 0 {
                let run =
                    seen.run(effects, viewpoint.camera.position, environment.clock, extra_level);
                all.runs.push(ParticleRun { first: all.particles, ..run });
                all.particles += count;
            }
        }
        all
    }
}
