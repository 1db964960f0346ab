//! Cube shadow maps for the few lamps that matter most. Each face is a cached depth map with movers
//! drawn over it, and only the faces that reach into the view are kept up.

use glam::DVec3;
use rainshadow_core::geometry::Frustum;
use rainshadow_gpu::Gpu;
use rainshadow_world::Settings;
use rainshadow_world::views::objects::PunctualLight;

use super::punctual::{Lamp, LampShadow};
use crate::depth::{
    CasterTarget, CubeFace, DepthCache, DepthMapDesc, DepthMaps, DepthProjection, DepthSteps,
};
use crate::frame_data::{Casters, DepthMapKind, Viewpoint};

/// While the picture changes, so many cubes a frame follow their lamps, or take in what has streamed.
const RENEWALS: usize = 2;
/// A cube serves a lamp that has gone this many metres from it, until its turn comes.
const SLACK: f64 = 0.5;
/// A shadow fades in as its lamp's importance rises by this share over that of the best lamp without.
const FADE: f64 = 0.2;
/// In pre-exposed candelas. A dimmer lamp shows nothing, even in a dark room.
const DIMMEST: f64 = 1e-3;
/// A lamp whose range spans less of the picture's height has no shadows.
const SMALLEST: f64 = 0.04;

pub(crate) struct LampShadowInputs<'a> {
    pub viewpoint: &'a Viewpoint,
    pub casters: Casters<'a>,
    pub pre_exposure: f64,
    pub is_cut: bool,
}

/// What a cube's faces are drawn for.
#[derive(Clone, Copy, PartialEq)]
struct CubeKey {
    eye: DVec3,
    range: f64,
    streamed_version: u64,
}

struct Cube {
    faces: [DepthCache; 6],
    key: Option<CubeKey>,
    /// The frames for which it has waited to be renewed.
    waited: u32,
}

/// One view's cubes. It holds nothing until a lamp needs one.
pub(crate) struct LampShadows {
    count: usize,
    resolution: u32,
    maps: Option<(DepthMaps, Vec<Cube>)>,
}

impl LampShadows {
    pub fn new(settings: &Settings) -> Self {
        let count = if settings.shadows.cascades == 0 { 0 } else { settings.lamp_shadows as usize };
        Self { count, resolution: (settings.shadows.resolution / 8).max(128), maps: None }
    }

    /// Six layers for each cube.
    pub fn array(&self) -> Option<&wgpu::TextureView> {
        self.maps.as_ref().map(|(maps, _)| &maps.array)
    }

    /// Gives the lamps that matter most their shadows, and adds the steps that those need.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        lamps: &mut [Lamp],
        inputs: &LampShadowInputs<'_>,
        steps: &mut DepthSteps,
    ) {
        let (chosen, resolution) = (choose(lamps, self.count, inputs), self.resolution);
        if chosen.is_empty() {
            return;
        }
        let (_, cubes) = self.maps.get_or_insert_with(|| create(gpu, self.count, resolution));
        let LampShadowInputs { viewpoint, casters, .. } = *inputs;
        let key = |light: &PunctualLight| CubeKey {
            eye: light.position,
            range: light.range,
            streamed_version: casters.streamed_version,
        };
        let wanted = Vec::from_iter(chosen.iter().map(|(index, _)| key(&lamps[*index].light)));
        let renewals = if casters.is_at_rest || inputs.is_cut { usize::MAX } else { RENEWALS };
        let (camera, frustum) =
            (viewpoint.camera.position, Frustum::new(viewpoint.clip_from_relative));
        for ((index, strength), (cube, key)) in
            chosen.into_iter().zip(assign(cubes, &wanted, renewals))
        {
            let CubeKey { eye, range, streamed_version } = key;
            let Lamp { light, shadow, .. } = &mut lamps[index];
            *shadow = Some(LampShadow { cube, eye, strength });
            for (index, cache) in cubes[cube].faces.iter_mut().enumerate() {
                let face = CubeFace { eye, range, index };
                let bounds = face.bounds().grown(SLACK);
                if is_in_cone(light, face)
                    && frustum.may_see(bounds.centre() - camera, bounds.size() / 2.0)
                {
                    let projection = DepthProjection::of_face(face, resolution);
                    let desc = DepthMapDesc::new(DepthMapKind::Shadow, projection);
                    cache.update(gpu, desc, Casters { streamed_version, ..casters }, steps);
                }
            }
        }
    }
}

fn create(gpu: &Gpu, count: usize, resolution: u32) -> (DepthMaps, Vec<Cube>) {
    let maps = DepthMaps::new(
        gpu,
        "lamp shadows",
        CasterTarget::Lamp.format(gpu),
        resolution,
        6 * count as u32,
    );
    let cube = |cube: usize| {
        let cache = |face: usize| DepthCache::new(maps.layer((6 * cube + face) as u32), None);
        Cube { faces: std::array::from_fn(cache), key: None, waited: 0 }
    };
    let cubes = (0..count).map(cube).collect();
    (maps, cubes)
}

fn is_in_cone(light: &PunctualLight, face: CubeFace) -> bool {
    /// From a face's axis to its corners, with a margin.
    const CORNER_DEGREES: f64 = 60.0;
    light.cone.is_none_or(|(axis, [_, outer])| {
        axis.angle_between(face.forward()).to_degrees() < outer / 2.0 + CORNER_DEGREES
    })
}

/// The places of up to `count` lamps, each with the strength of its shadow. That depends on nothing
/// but this frame, and falls to 0 before a lamp gives up its cube, so no shadow pops.
fn choose(lamps: &[Lamp], count: usize, inputs: &LampShadowInputs<'_>) -> Vec<(usize, f64)> {
    let viewpoint = inputs.viewpoint;
    let (camera, forward) = (viewpoint.camera.position, viewpoint.camera.forward());
    let rank = |(index, Lamp { light, .. }): (usize, &Lamp)| {
        let offset = light.position - camera;
        let (apart, half_height, facing) = if viewpoint.is_orthographic {
            (offset.reject_from(forward).length(), viewpoint.half_extent.y, 1.0)
        } else {
            let ahead = offset.dot(forward) / (offset.length() + light.range / 2.0);
            (offset.length(), offset.length() * viewpoint.half_extent.y, (1.0 + ahead).powi(2))
        };
        let margin = (light.range / half_height / SMALLEST)
            .min(light.candelas * inputs.pre_exposure / DIMMEST);
        // Brightness counts for less than nearness, so that a flickering fire keeps its place.
        let importance = facing * light.candelas.sqrt() / (apart + 4.0).powi(2);
        (light.casts_shadows && margin > 1.0).then_some((index, importance, margin))
    };
    let mut ranked = Vec::from_iter(lamps.iter().enumerate().filter_map(rank));
    let mut best_without = 0.0;
    if ranked.len() > count {
        best_without = ranked.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1)).1.1;
        ranked.truncate(count);
    }
    let strength = |(index, importance, margin): (usize, f64, f64)| {
        (index, (((importance / best_without).min(margin) - 1.0) / FADE).min(1.0))
    };
    ranked.into_iter().map(strength).filter(|(_, strength)| *strength > 0.0).collect()
}

/// For each of `wanted`, a cube and what that is now drawn for. Lamps have no names, so each finds
/// its cube again by its place.
fn assign(cubes: &mut [Cube], wanted: &[CubeKey], renewals: usize) -> Vec<(usize, CubeKey)> {
    let mut free = Vec::from_iter(0..cubes.len());
    let mut found = vec![None; wanted.len()];
    for slack in [0.0, SLACK] {
        for (key, cube) in wanted.iter().zip(&mut found).filter(|(_, cube)| cube.is_none()) {
            let serves =
                |old: CubeKey| old.range == key.range && old.eye.distance(key.eye) <= slack;
            let place = free.iter().position(|cube| cubes[*cube].key.is_some_and(serves));
            *cube = place.map(|place| free.remove(place));
        }
    }
    let mut take_free = |key: &CubeKey| {
        let cube = free.remove(0);
        cubes[cube].key = Some(*key);
        cube
    };
    let found = wanted.iter().zip(found).map(|(key, cube)| cube.unwrap_or_else(|| take_free(key)));
    let found = Vec::from_iter(found);
    let all = found.iter().copied().zip(wanted);
    let mut stale = Vec::from_iter(all.filter(|(cube, key)| cubes[*cube].key != Some(**key)));
    stale.sort_by_key(|(cube, _)| std::cmp::Reverse(cubes[*cube].waited));
    for (turn, (cube, key)) in stale.into_iter().enumerate() {
        let cube = &mut cubes[cube];
        if turn < renewals {
            (cube.key, cube.waited) = (Some(*key), 0);
        } else {
            cube.waited += 1;
        }
    }
    found
        .into_iter()
        .zip(wanted)
        .map(|(cube, key)| (cube, cubes[cube].key.unwrap_or(*key)))
        .collect()
}
