//! The frame's depth maps: asking shadows, shelter and wakes what they need drawn, and drawing it.

use glam::DVec3;
use rainshadow_core::geometry::Bounds;
use rainshadow_gpu::Recorder;
use rainshadow_world::World;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::packs::without_waiting;
use rainshadow_world::views::water::WaterView;

use super::context::{FrameContext, FrameInputs};
use super::lamps::{LampInputs, update_lamps};
use super::streaming::StreamedCells;
use super::visibility::CasterLists;
use crate::depth::{DepthRecorder, DepthStep, DepthSteps, ShadowInputs, can_pancake};
use crate::foliage::{Foliage, PlantDrawList};
use crate::frame_data::{Casters, DepthMapKind, FrameKey, FrameMotion, Mobility, Renderables};
use crate::host::{Frame, PassPoint};
use crate::lightning::{self, Lightning};
use crate::rain::{Rain, RainInputs};
use crate::scene::GpuScene;
use crate::water::{WakeInputs, Water};

/// The Y of a light's direction below which it reaches no mountain top.
const LOWEST_LIGHT: f64 = -0.07;

pub(super) struct DepthInputs<'a> {
    pub cells: &'a StreamedCells,
    pub key: &'a FrameKey,
    pub motion: FrameMotion,
    /// From the camera to the nearest ground, in metres.
    pub to_ground: f64,
    pub needs_rain: bool,
}

impl FrameContext<'_> {
    pub(super) fn plan_depth_maps(&mut self, inputs: DepthInputs<'_>) -> DepthSteps {
        profiling::function_scope!();
        let DepthInputs { cells, key, motion, to_ground, needs_rain } = inputs;
        let FrameInputs { world, settings, viewpoint, environment, .. } = self.inputs;
        let (gpu, scene, view) = (self.gpu, &*self.gpu_scene, &mut *self.view);
        let (camera, bounds, mut steps) = (
            viewpoint.camera.position,
            steady_bounds(world, view.host_casters),
            DepthSteps::default(),
        );
        let ground_height = without_waiting(|| world.terrain().height_at(camera.x, camera.z));
        let renderables = Renderables { added: ObjectView::of(world).drawn(), shown: &cells.shown };
        let casters = Casters {
            version: scene.caster_version.wrapping_add(cells.layer_version),
            streamed_version: cells.caster_version,
            changes: &scene.caster_log,
            movers: &renderables.movers(&scene.objects.table.movers),
            has_changed: view.temporal.last() != Some(*key),
            is_at_rest: motion.is_at_rest,
        };

        let foliage = scene.foliage.as_ref();
        let objects = ObjectView::of(world).bounds().into_iter().chain(view.host_casters);
        let to_objects = objects.map(|bounds| bounds.distance_to(camera));
        // Plants may stand far nearer than the ground.
        let to_plants = (to_ground - foliage.map_or(0.0, |foliage| foliage.tallest)).max(0.0);
        // A patched map has the terrain's old levels of detail around the edit, and so counts as stale.
        let streamed =
            [cells.caster_version, scene.shape_version, foliage.map_or(0, Foliage::shadow_version)];
        let sun = ShadowInputs {
            viewpoint,
            bounds,
            light: Some(environment.key_light().0).filter(|towards| towards.y > LOWEST_LIGHT),
            clearance: to_objects.fold(to_plants, f64::min),
            casters: Casters {
                streamed_version: streamed.into_iter().fold(0, u64::wrapping_add),
                ..casters
            },
            sway_radius: foliage.and_then(|foliage| foliage.sway_radius(camera)),
            host_casters: view.host_casters,
            ground_height,
            can_pancake: can_pancake(gpu),
        };
        view.shadows.update(gpu, &sun, &mut steps);
        let lamps = LampInputs {
            frame: self.inputs,
            renderables,
            casters: sun.casters,
            is_cut: motion.is_cut,
        };
        update_lamps(gpu, view, lamps, &mut steps);
        if let Some(flash) = environment.flash {
            let lightning =
                view.lightning.get_or_insert_with(|| Lightning::new(gpu, &settings.shadows));
            let light = Some(lightning::direction(&flash.strike, camera));
            lightning.shadows.update(
                gpu,
                &ShadowInputs { light, sway_radius: None, ..sun },
                &mut steps,
            );
        }
        if needs_rain {
            let canopy_version = foliage
                .map_or(0, |foliage| foliage.canopy_version(motion.is_at_rest.then_some(camera)));
            let inputs =
                RainInputs { environment, camera, ground_height, bounds, casters, canopy_version };
            view.rain.get_or_insert_with(|| Rain::new(gpu)).prepare(gpu, inputs, &mut steps);
        }
        let waters = WaterView::of(world);
        if waters.bodies().is_empty() {
            view.water = None;
        } else {
            let (camera, clock) = (&viewpoint.camera, environment.clock);
            let inputs = WakeInputs { waters, renderables, camera, clock, bounds, casters };
            view.water.get_or_insert_with(|| Water::new(gpu)).wake.prepare(gpu, inputs, &mut steps);
        }
        steps
    }

    /// `lists` are those of the draws among `steps`, in their order.
    pub(super) fn draw_depth_maps(
        &mut self,
        recorder: &mut Recorder,
        steps: &DepthSteps,
        lists: &[CasterLists],
        host: &mut dyn FnMut(&mut Frame<'_>),
    ) {
        profiling::function_scope!();
        let (gpu, camera, mut number) = (self.gpu, self.inputs.viewpoint.camera.position, 0);
        let mut host_passes = 0;
        for step in &steps.0 {
            let draw = match step {
                DepthStep::Draw(draw) => draw,
                DepthStep::Copy { from, to } => {
                    DepthRecorder::copy(recorder, from, to);
                    continue;
                }
            };
            let CasterLists {
                patches,
                objects: casters,
                plants: PlantDrawList { meshes, impostors, .. },
            } = &lists[number];
            let GpuScene { terrain, objects, foliage, .. } = &*self.gpu_scene;
            let mut pass = self.shared.depth.begin(gpu, recorder, (number, draw), camera);
            pass.set_bind_group(3, &terrain.material.group, &[]);
            patches.iter().for_each(|patches| {
                _ = terrain.mesh.draw(
                    &mut pass,
                    patches,
                    terrain.pipelines.depth(draw.desc.target()),
                )
            });
            objects.draw(&mut pass, casters);
            foliage
                .iter()
                .for_each(|foliage| foliage.draw(&mut pass, meshes.iter().chain(impostors)));
            drop(pass);
            number += 1;

            let is_for_movers =
                (draw.desc.kind, draw.mobility) == (DepthMapKind::Shadow, Mobility::Moving);
            if is_for_movers && self.view.host_casters.is_some() {
                let group =
                    self.shared.light_views.bind(gpu, host_passes, &draw.desc.projection, camera);
                host(&mut Frame {
                    shadow: Some((draw, &group)),
                    ..self.lend(PassPoint::Shadows, recorder)
                });
                host_passes += 1;
            }
        }
    }
}

/// A box around the world that grows beyond the terrain only by doubling. The maps are fitted to it, so
/// they would wear out in every frame if it followed a bird or a ship.
fn steady_bounds(world: &World, host_casters: Option<Bounds>) -> [DVec3; 2] {
    let (size, [low, high]) = (world.terrain().size(), world.terrain().height_range());
    let ground = Bounds { min: DVec3::Y * low, max: DVec3::new(size.x, high, size.y) };
    let all =
        ObjectView::of(world).bounds().into_iter().chain(host_casters).fold(ground, Bounds::union);
    let rounded = |excess: DVec3| {
        excess.map(|metres| if metres > 0.0 { metres.log2().ceil().max(2.0).exp2() } else { 0.0 })
    };
    [ground.min - rounded(ground.min - all.min), ground.max + rounded(all.max - ground.max)]
}
