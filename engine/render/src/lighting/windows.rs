//! Lit windows as lights: each pane near the camera is a disc that shines into the half-space before it.

use glam::DVec3;
use rainshadow_core::math::smoothstep;
use rainshadow_world::views::objects::PunctualLight;

use super::punctual::Lamp;
use crate::frame_data::Renderables;

/// The metres from the camera over which their light fades out.
const FADE: [f32; 2] = [70.0, 110.0];
/// In metres, for a pane of 1 m².
const RANGE: f64 = 9.0;
/// A window's glow is drawn as the eye sees it once it has stopped down. Its true light is this much more.
const GAIN: f64 = 30.0;
/// The share of white in that light. The glow's deep colour is that of the curtains.
const PALLOR: f32 = 0.15;

/// `darkness` is from 0 by day to 1 at night.
pub(crate) fn window_lights(
    renderables: Renderables<'_>,
    camera: DVec3,
    darkness: f32,
) -> impl Iterator<Item = Lamp> {
    let is_near = move |bounds: rainshadow_core::geometry::Bounds| {
        darkness > 0.0 && bounds.distance_to(camera) < FADE[1].into()
    };
    let added = renderables.added.within(is_near).map(|object| (object, &object.model, 1.0));
    let streamed = renderables
        .streamed(is_near)
        .map(|seen| (seen.object, seen.model, (seen.dither[1] - seen.dither[0]).clamp(0.0, 1.0)));
    added.chain(streamed).flat_map(move |(object, model, presence)| {
        let pose = object.world_from_model;
        model.panes().iter().map(move |pane| {
            let position = pose.transform_point3(pane.centre.into());
            // The cofactor matrix carries an area's vector.
            let cofactors = pose.matrix3.inverse().transpose() * pose.matrix3.determinant().abs();
            let (axis, area) =
                (cofactors * (pane.normal * pane.area).as_dvec3()).normalize_and_length();
            let share = presence
                * darkness
                * (1.0 - smoothstep(FADE[0], FADE[1], position.distance(camera) as f32));
            let brightness = pane.emission.max_element();
            let light = PunctualLight {
                position,
                candelas: GAIN * area * f64::from(share * brightness),
                colour: (pane.emission / brightness).lerp(glam::Vec3::ONE, PALLOR),
                range: RANGE * area.sqrt(),
                cone: Some((axis, [0.0, 180.0])),
                casts_shadows: false,
            };
            Lamp { light, pane_area: Some(area), shadow: None }
        })
    })
}
