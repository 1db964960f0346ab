//! Cascaded shadow maps (CSM) of a directional light: the sun, the moon or lightning.
//! `lighting/shadows.wgsl` filters them by PCF.
//!
//! Each cascade covers a sphere around its slice of the view, so turning does not resize it, and
//! moves by whole texels, so edges stay still. A map is kept while the camera and the light move a
//! little. Its successor is drawn into a spare map, a strip or two in each frame.

use glam::{Mat4, UVec2};
use rainshadow_core::geometry::Bounds;
use rainshadow_gpu::{Gpu, gpu_struct};
use rainshadow_world::ShadowSettings;

use super::cache::{OverlaidMap, touched_regions};
use super::cascade::{Cascade, ShadowInputs};
use super::maps::{DepthLayer, DepthMaps};
use super::receivers::Receivers;
use super::region::TexelRegion;
use super::schedule::{STRIPS, Wear, strips_this_frame};
use super::splits::{ViewSlice, has_far_map, split};
use super::steps::{DepthClear, DepthDraw, DepthSteps};
use super::target::CasterTarget;
use crate::frame_data::{DepthMapKind, Mobility, Roles};

/// Four, and one for the terrain beyond them.
pub(crate) const MAX_CASCADES: usize = 5;

gpu_struct! {
    struct CascadeUniform = "Cascade" in "lighting/shadows.wgsl" {
        map_from_relative: Mat4,
        end: f32,
        texel: f32,
        _padding: [f32; 2],
    }
}

gpu_struct! {
    struct ShadowUniform = "Shadows" in "lighting/shadows.wgsl" {
        cascades: [CascadeUniform; MAX_CASCADES],
        first: u32,
        count: u32,
        side: f32,
        _padding: u32,
    }
}

/// A cascade that is in use.
#[derive(Clone, Copy)]
struct CascadeState {
    /// What its map holds, and what this frame would draw there.
    drawn: Cascade,
    wanted: Cascade,
    slice: ViewSlice,
    /// In wear a frame.
    rates: Wear,
}

/// The map that is being drawn into the spare.
struct Successor {
    layer: usize,
    cascade: Cascade,
    strips_done: u32,
}

pub(crate) struct CascadedShadowMaps {
    settings: ShadowSettings,
    pub maps: DepthMaps,
    layers: Vec<OverlaidMap>,
    states: [Option<CascadeState>; MAX_CASCADES],
    successor: Option<Successor>,
    spare: Option<DepthLayer>,
    /// How much of the log of changes has been taken in.
    revision: u64,
    pub uniform: wgpu::Buffer,
    pub sampler: wgpu::Sampler,
}

impl CascadedShadowMaps {
    pub fn new(gpu: &Gpu, settings: &ShadowSettings) -> Self {
        let resolution = if settings.cascades == 0 { 1 } else { settings.resolution };
        let layers = settings.cascades.max(1) + u32::from(has_far_map(settings));
        let maps = DepthMaps::new(
            gpu,
            "shadow maps",
            CasterTarget::Cascade.format(gpu),
            resolution,
            layers,
        );
        Self {
            settings: settings.clone(),
            layers: (0..layers).map(|layer| OverlaidMap::new(maps.layer(layer), None)).collect(),
            maps,
            states: [None; _],
            successor: None,
            spare: None,
            revision: 0,
            uniform: gpu.uniform::<ShadowUniform>("shadows"),
            sampler: gpu.comparison_sampler(),
        }
    }

    /// Adds the steps that the maps need in this frame.
    pub fn update(&mut self, gpu: &Gpu, inputs: &ShadowInputs<'_>, steps: &mut DepthSteps) {
        profiling::function_scope!();
        let ShadowInputs { viewpoint, bounds, light, clearance, casters, .. } = *inputs;
        let slices = light.map_or_else(Vec::new, |_| split(&self.settings, viewpoint, bounds));
        // Ground at the picture's corner lies at a smaller depth than its distance.
        let nearest = 0.5 * clearance / viewpoint.half_extent.extend(1.0).length();
        let is_empty = |slice: &&ViewSlice| slice.end < nearest;
        let first = slices.iter().take_while(is_empty).count().min(slices.len().saturating_sub(1));
        let changes = casters.take_changes(&mut self.revision, DepthMapKind::Shadow);
        for layer in 0..self.layers.len() {
            if let (Some(slice), Some(light), true) = (slices.get(layer), light, layer >= first) {
                let wanted = Cascade::new(layer, *slice, light, self.settings.resolution, inputs);
                self.keep(layer, (wanted, *slice), changes.as_deref(), inputs, steps);
            } else {
                self.states[layer] = None;
                self.layers[layer].release();
                self.successor.take_if(|successor| successor.layer == layer);
            }
        }
        self.patch_successor(changes.as_deref(), inputs, steps);
        self.draw_successors(gpu, inputs, steps);

        let mut uniform = ShadowUniform {
            first: first as u32,
            count: slices.len() as u32,
            side: self.settings.resolution as f32,
            ..Default::default()
        };
        for (layer, state) in self.states.iter().enumerate() {
            let Some(state @ CascadeState { drawn: Cascade { desc, .. }, slice, .. }) = state
            else {
                continue;
            };
            if state.shows_any(inputs, casters.movers.with_role(Roles::MOVER)) {
                self.layers[layer].expect_movers(gpu, steps);
            }
            self.layers[layer].overlay(
                gpu,
                *desc,
                state.region_of_movers(inputs),
                casters.has_changed,
                steps,
            );
            uniform.cascades[layer] = CascadeUniform {
                map_from_relative: desc.projection.map_from_relative(viewpoint.camera.position),
                end: slice.end as f32,
                texel: desc.projection.texel as f32,
                ..Default::default()
            };
        }
        gpu.write(&self.uniform, &uniform);
    }

    /// Patches a map that can still serve, and redraws at once one that cannot.
    fn keep(
        &mut self,
        layer: usize,
        (wanted, slice): (Cascade, ViewSlice),
        changes: Option<&[Bounds]>,
        inputs: &ShadowInputs<'_>,
        steps: &mut DepthSteps,
    ) {
        let (old, clearance) = (self.states[layer], inputs.clearance);
        let mut state = CascadeState { drawn: wanted, wanted, slice, rates: Wear::default() };
        // What came before a jump says nothing of the frames to come.
        let motion =
            old.map(|old| old.wanted.wear(&wanted, clearance)).filter(|motion| !motion.is_spent());
        if let Some(old) = old {
            let motion = motion.unwrap_or_default();
            state.drawn = old.drawn;
            let age = state.drawn.grow_older(&wanted, motion.cover + motion.detail > 0.0);
            state.rates = old.rates.smoothed(Wear { age, ..motion });
        }
        // A view at rest gets the map that it would have drawn first, so its picture owes nothing to the past.
        let serves = match inputs.casters.is_at_rest {
            true => state.drawn == wanted,
            false => state.drawn.can_serve(&wanted, clearance),
        };
        if let Some(changes) = changes.filter(|_| old.is_some() && serves) {
            self.layers[layer].patch(state.drawn.desc, changes, steps);
        } else {
            let old = motion.map(|_| state.drawn).filter(|_| !inputs.casters.is_at_rest);
            state.drawn = wanted.following(old.as_ref(), inputs.ground_height);
            self.layers[layer].redraw(state.drawn.desc, state.drawn.desc.projection.whole(), steps);
            self.successor.take_if(|successor| successor.layer == layer);
        }
        self.states[layer] = Some(state);
    }

    /// Changes reach the strips that have been drawn already, too.
    fn patch_successor(
        &mut self,
        changes: Option<&[Bounds]>,
        inputs: &ShadowInputs<'_>,
        steps: &mut DepthSteps,
    ) {
        self.successor.take_if(|Successor { layer, cascade, .. }| {
            let serves = |state: CascadeState| cascade.can_serve(&state.wanted, inputs.clearance);
            inputs.casters.is_at_rest || !self.states[*layer].is_some_and(serves)
        });
        let (Some(successor), Some(spare), Some(changes)) = (&self.successor, &self.spare, changes)
        else {
            return;
        };
        let (desc, done) =
            (successor.cascade.desc, strips(0, successor.strips_done, self.settings.resolution));
        for region in touched_regions(&desc.projection, changes) {
            if let Some(region) = region.intersection(done) {
                steps.draw(DepthDraw::still(spare, desc, region));
            }
        }
    }

    /// Works on the maps that are due, the most urgent first.
    fn draw_successors(&mut self, gpu: &Gpu, inputs: &ShadowInputs<'_>, steps: &mut DepthSteps) {
        let begun =
            self.successor.as_ref().map(|successor| (successor.layer, successor.strips_done));
        let mut queue =
            Vec::from_iter(self.states.iter().enumerate().filter_map(|(layer, state)| {
                let CascadeState { drawn, wanted, rates, .. } = state.as_ref()?;
                let wear = drawn.wear(wanted, inputs.clearance);
                let done = begun.filter(|(other, _)| *other == layer).map(|(_, done)| done);
                (done.is_some() || wear.is_due(*rates))
                    .then(|| (layer, done.unwrap_or(0), wear.frames_left(*rates)))
            }));
        queue.sort_by(|a, b| b.1.cmp(&a.1).then(a.2.total_cmp(&b.2)));
        let mut budget =
            strips_this_frame(queue.iter().map(|(_, done, frames)| (STRIPS - done, *frames)));
        for (layer, done, _) in queue {
            let (count, map) = (budget.min(STRIPS - done), &mut self.layers[layer]);
            let Some(state) = self.states[layer].as_mut().filter(|_| count > 0) else { break };
            budget -= count;
            let fresh = || state.wanted.following(Some(&state.drawn), inputs.ground_height);
            let cascade = self.successor.take().map_or_else(fresh, |successor| successor.cascade);
            let region = strips(done, done + count, self.settings.resolution);
            if count == STRIPS {
                map.redraw(cascade.desc, region, steps);
            } else {
                let spare = self.spare.get_or_insert_with(|| map.twin(gpu));
                let clear = if done == 0 { DepthClear::Whole } else { DepthClear::Nothing };
                steps.draw(DepthDraw { clear, ..DepthDraw::still(spare, cascade.desc, region) });
                if done + count < STRIPS {
                    self.successor = Some(Successor { layer, cascade, strips_done: done + count });
                    break;
                }
                map.adopt(spare, steps);
            }
            state.drawn = cascade;
        }
    }
}

impl CascadeState {
    fn receivers(&self, inputs: &ShadowInputs<'_>) -> Option<Receivers> {
        Some(Receivers::new(self.slice, inputs.viewpoint, inputs.light?, inputs.bounds[0].y))
    }

    /// Whether any of some boxes can cast a shadow that this cascade shows.
    fn shows_any(
        &self,
        inputs: &ShadowInputs<'_>,
        mut boxes: impl Iterator<Item = Bounds>,
    ) -> bool {
        let (camera, texel) = (inputs.viewpoint.camera.position, self.drawn.desc.projection.texel);
        self.receivers(inputs).is_some_and(|receivers| {
            // The filter and the lift of receivers would hide anything smaller.
            boxes.any(|at| {
                at.size().length() > 1.5 * texel
                    && receivers.may_be_shadowed(at.centre() - camera, at.size() / 2.0)
            })
        })
    }

    /// Where movers have to be drawn, if anywhere.
    fn region_of_movers(
        &self,
        inputs: &ShadowInputs<'_>,
    ) -> Option<(TexelRegion, Option<Receivers>)> {
        let (desc, receivers) = (self.drawn.desc, self.receivers(inputs)?);
        let movers =
            inputs.casters.movers.with_role(Roles::of(DepthMapKind::Shadow, Mobility::Moving));
        let has_any =
            desc.sway.is_some() || self.shows_any(inputs, movers.chain(inputs.host_casters));
        has_any.then(|| {
            Some((self.slice.region(inputs.viewpoint, &desc.projection)?, Some(receivers)))
        })?
    }
}

/// The texels from the strip numbered `first` to just before `end`.
fn strips(first: u32, end: u32, resolution: u32) -> TexelRegion {
    let [left, right] = [first, end].map(|strip| strip * resolution / STRIPS);
    TexelRegion { min: UVec2::new(left, 0), max: UVec2::new(right, resolution) }
}
