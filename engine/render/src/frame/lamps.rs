//! The frame's point and spot lights: gathering them, planning their shadows, and clustering them.

use rainshadow_gpu::Gpu;
use rainshadow_world::views::cells::VisibleCell;
use rainshadow_world::views::effects::EffectView;
use rainshadow_world::views::objects::ObjectView;

use super::context::FrameInputs;
use crate::depth::DepthSteps;
use crate::frame_data::{CasterBox, Casters, Output, Renderables, Roles};
use crate::lighting::{Lamp, LampShadowInputs, window_lights};
use crate::view::View;

pub(super) struct LampInputs<'a> {
    pub frame: &'a FrameInputs<'a>,
    pub renderables: Renderables<'a>,
    pub casters: Casters<'a>,
    pub is_cut: bool,
}

pub(super) fn update_lamps(
    gpu: &Gpu,
    view: &mut View,
    inputs: LampInputs<'_>,
    steps: &mut DepthSteps,
) {
    profiling::function_scope!();
    let LampInputs { frame, renderables, casters, is_cut } = inputs;
    let FrameInputs { world, settings, viewpoint, environment, .. } = frame;
    let (mut lamps, pre_exposure) = (Vec::new(), environment.pre_exposure());
    if settings.lights && view.output.needs_light() {
        let cells = renderables.shown.iter().filter(|shown| VisibleCell::is_dominant(shown.dither));
        let streamed = cells.flat_map(|shown| &shown.content.lights).copied();
        let held = ObjectView::of(world).drawn_lights().chain(EffectView::of(world).lights());
        lamps.extend(held.chain(streamed).map(Lamp::from));
        lamps.extend(window_lights(renderables, viewpoint.camera.position, environment.darkness()));
    }
    if !lamps.is_empty() {
        let mut movers = casters.movers.clone();
        let of_host =
            view.host_casters.map(|bounds| CasterBox { bounds, roles: Roles::ALL_MOVING });
        of_host.into_iter().for_each(|mover| movers.add(mover));
        let casters = Casters { movers: &movers, ..casters };
        let inputs = LampShadowInputs { viewpoint, casters, pre_exposure, is_cut };
        view.lamp_shadows.update(gpu, &mut lamps, &inputs, steps);
    }
    let adapts = view.output == Output::Lit && settings.tone_map && settings.exposure.is_none();
    view.lights.upload(gpu, lamps, viewpoint, pre_exposure, adapts);
}
