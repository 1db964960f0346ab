//! One wearer's cloth: fitting it, choosing its level of detail, and posing its model.
//!
//! What is kept of a step is each particle's offset from where skinning puts it. A frame adds the
//! offsets to its own pose, so pins stay on the body between steps, and fading the offsets out
//! leaves plain skinning.

use glam::{Affine3A, Vec3A};
use rainshadow_asset::model::Model;

use super::Garment;
use super::background::{self, Promised};
use super::solve::{ClothInputs, ClothSolver, Fit};

/// Out to each distance, in metres: the share of the recipe's substeps, and the level of the mesh.
const DETAILS: [(f32, f32, usize); 5] =
    [(15.0, 1.0, 0), (30.0, 0.66, 0), (50.0, 0.5, 1), (65.0, 0.33, 2), (80.0, 0.33, 3)];
/// A finer mesh is taken up again only this much nearer.
const HYSTERESIS: f32 = 0.9;
const FADE_SECONDS: f32 = 0.5;
/// The time constants of soaking in the heaviest rain, and of drying.
const SOAKING_SECONDS: f32 = 20.0;
const DRYING_SECONDS: f32 = 300.0;
/// A shorter step moves nothing by as much as single precision can tell.
const SHORTEST_STEP: f32 = 2e-4;

/// A garment on one wearer.
#[doc(hidden)]
pub struct Cloth {
    garment: Garment,
    fit: Option<Fit>,
    /// The fit that is being made, or that could not be.
    next_fit: Option<Promised<Fit>>,
    motion: Option<ClothMotion>,
    /// From 0 to 1.
    wetness: f32,
    /// If so, it has been drawn skinned, and must fade from that.
    has_stepped: bool,
}

/// The finest level is always what is drawn, whichever is simulated.
struct ClothMotion {
    solver: ClothSolver,
    /// The finest level's, after the last two steps.
    offsets: [Vec<Vec3A>; 2],
    /// From 0, which is plain skinning, to 1.
    fade: f32,
    /// The wrinkles that a coarser level lacked when it took over, and the share of them that is left.
    wrinkles: (Vec<Vec3A>, f32),
}

impl Cloth {
    pub fn new(garment: &Garment) -> Self {
        let garment = garment.clone();
        Self { garment, fit: None, next_fit: None, motion: None, wetness: 0.0, has_stepped: false }
    }

    pub fn garment(&self) -> &Garment {
        &self.garment
    }

    /// Beyond this, cloth fades to plain skinning.
    pub fn is_simulated_at(distance: f32) -> bool {
        distance < DETAILS[DETAILS.len() - 1].0
    }

    /// Whether it is being simulated, and so needs steps with a pose even if it is now far off.
    pub fn is_active(&self) -> bool {
        self.motion.is_some()
    }

    /// Blocks until it fits these weights. From then on, the same steps give the same cloth.
    pub fn wait(&mut self, morph_weights: &[f32]) {
        self.garment.wait();
        self.next_fit = None;
        if !self.fits(morph_weights)
            && let Some(fit) = Fit::new(&self.garment, morph_weights.to_vec())
        {
            self.wear(fit);
        }
    }

    pub fn step(&mut self, inputs: ClothInputs<'_>) {
        profiling::function_scope!();
        if !(SHORTEST_STEP..f32::INFINITY).contains(&inputs.seconds) {
            return;
        }
        self.soak(inputs.rain, inputs.seconds);
        let is_first = !std::mem::replace(&mut self.has_stepped, true);
        let is_wanted = Self::is_simulated_at(inputs.distance);
        if is_wanted {
            self.refit(inputs.morph_weights);
        }
        let (Some(fit), Some(built)) = (&self.fit, self.garment.built()) else { return };
        let inputs = ClothInputs { palette: usable(&self.garment, inputs.palette), ..inputs };
        let detail = |distance: f32| {
            let found = DETAILS.iter().find(|(farthest, ..)| distance < *farthest);
            let (_, share, level) = found.unwrap_or(&DETAILS[DETAILS.len() - 1]);
            (share * self.garment.0.recipe.fabric.rate, (*level).min(built.levels.len() - 1))
        };
        let (rate, level) = detail(inputs.distance);
        if is_wanted && self.motion.is_none() {
            self.motion = Some(ClothMotion {
                solver: ClothSolver::new(&self.garment, fit, level, &inputs),
                offsets: [(); 2].map(|()| vec![Vec3A::ZERO; built.unframes.len()]),
                fade: if is_first { 1.0 } else { 0.0 },
                wrinkles: Default::default(),
            });
        }
        let Some(ClothMotion { solver, offsets, fade, wrinkles }) = &mut self.motion else {
            return;
        };
        let spread =
            |solver: &ClothSolver| built.levels[solver.level].spread_to_finest(&solver.offsets());

        let level = solver.level.min(detail(inputs.distance / HYSTERESIS).1).max(level);
        if level != solver.level {
            let mut lost = spread(solver);
            lost.iter_mut().zip(&wrinkles.0).for_each(|(at, more)| *at += more * wrinkles.1);
            solver.change_to(level, fit, &built.levels);
            lost.iter_mut().zip(spread(solver)).for_each(|(at, kept)| *at -= kept);
            *wrinkles = (lost, 1.0);
        }
        solver.step((&self.garment, fit), &inputs, self.wetness, rate);

        let change = inputs.seconds / FADE_SECONDS;
        *fade = (*fade + if is_wanted { change } else { -change }).clamp(0.0, 1.0);
        wrinkles.1 = (wrinkles.1 - change).max(0.0);
        let mut latest = spread(solver);
        latest.iter_mut().zip(&wrinkles.0).for_each(|(at, more)| *at += more * wrinkles.1);
        let eased = *fade * *fade * (3.0 - 2.0 * *fade);
        latest.iter_mut().for_each(|offset| *offset *= eased);
        fit.levels[0].pins.iter().for_each(|pin| latest[*pin] = Vec3A::ZERO);
        // Only a pose or a transform that is itself broken leads here, and the next step starts afresh.
        let is_broken = !latest.iter().sum::<Vec3A>().is_finite();
        offsets[0] = std::mem::replace(&mut offsets[1], latest);
        if is_broken || *fade == 0.0 {
            self.motion = None;
        }
    }

    /// In place of a step, for cloth that nothing sees. It keeps its shape while it is near, and only
    /// gets wet or dries.
    pub fn sleep(&mut self, rain: f32, seconds: f32, distance: f32) {
        self.soak(rain, seconds);
        self.motion.take_if(|_| !Self::is_simulated_at(distance));
    }

    /// Appends the palette of the model that is to be drawn, in the body's model space, and returns
    /// that model. With none, [`Garment::skinned`] is to be drawn with the body's palette. `blend`
    /// is 0 at the step before last and 1 at the last.
    pub fn drawn(
        &self,
        palette: &[Affine3A],
        blend: f32,
        out: &mut Vec<Affine3A>,
    ) -> Option<&Model> {
        let (built, fit) = (self.garment.built()?, self.fit.as_ref()?);
        let ([before, last], finest) = (&self.motion.as_ref()?.offsets, &built.levels[0]);
        let (palette, blend) = (usable(&self.garment, palette), blend.clamp(0.0, 1.0));
        let anchors = fit.levels[0].anchors.iter().map(|anchor| anchor.posed(palette));
        let offsets = before.iter().zip(last).map(|(before, last)| before.lerp(*last, blend));
        let positions =
            Vec::from_iter(anchors.zip(offsets).map(|(anchor, offset)| anchor + offset));
        if !positions.iter().sum::<Vec3A>().is_finite() {
            return None;
        }
        let designed = finest.surface.positions.iter().zip(&built.unframes);
        out.extend(designed.enumerate().map(|(particle, (designed, unframe))| {
            let matrix3 = finest.stencils.frame(particle, |at| positions[at]) * *unframe;
            Affine3A {
                matrix3,
                translation: positions[particle] - matrix3 * Vec3A::from(*designed),
            }
        }));
        Some(&built.model)
    }

    fn fits(&self, morph_weights: &[f32]) -> bool {
        self.fit.as_ref().is_some_and(|fit| fit.morph_weights == morph_weights)
    }

    /// Takes up a fit that has been made, and asks for another if the weights have moved on.
    fn refit(&mut self, morph_weights: &[f32]) {
        if let Some(promised) = self.next_fit.as_mut().and_then(std::sync::Arc::get_mut)
            && let Some(fit) = promised.get_mut().and_then(Option::take)
        {
            self.next_fit = None;
            self.wear(fit);
        }
        if self.next_fit.is_none() && self.garment.built().is_some() && !self.fits(morph_weights) {
            let (garment, weights) = (self.garment.clone(), morph_weights.to_vec());
            self.next_fit = Some(background::start(move || Fit::new(&garment, weights)));
        }
    }

    fn wear(&mut self, fit: Fit) {
        if let (Some(motion), Some(built)) = (&mut self.motion, self.garment.built()) {
            motion.solver.change_to(motion.solver.level, &fit, &built.levels);
        }
        self.fit = Some(fit);
    }

    /// The exact solution of soaking and drying at once, so the length of the steps does not matter.
    fn soak(&mut self, rain: f32, seconds: f32) {
        let rain = if rain > 0.0 { rain.min(1.0) } else { 0.0 };
        let (soaking, drying) = (rain / SOAKING_SECONDS, (1.0 - rain) / DRYING_SECONDS);
        let settled = soaking / (soaking + drying);
        self.wetness -= (settled - self.wetness) * (-(soaking + drying) * seconds).exp_m1();
    }
}

/// The body at rest stands in for a palette that is not the body's.
fn usable<'a>(garment: &'a Garment, palette: &'a [Affine3A]) -> &'a [Affine3A] {
    let rest = &garment.0.rest;
    if garment.has_body() && palette.len() == rest.len() { palette } else { rest }
}
