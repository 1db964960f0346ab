//! The sky and the weather that a frame shows, and its pre-exposure (Lagarde and de Rousiers 2014).

use glam::{DVec2, DVec3};
use rainshadow_core::math::smoothstep;
use rainshadow_world::views::environment::{
    CelestialState, CloudLayer, Conditions, EnvironmentView, Flash,
};
use rainshadow_world::{Settings, World};

/// Above the air.
pub(crate) const SOLAR_LUX: f64 = 128_000.0;
/// From airglow and stars, on level ground.
pub(crate) const STARLIGHT_LUX: f64 = 0.002;
/// With the sun this many degrees up, the moon takes over the shadow maps. By then no sunlight
/// reaches even the highest cloud.
const MOON_TAKES_OVER: f64 = -6.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Environment {
    pub celestial: CelestialState,
    pub weather: Conditions,
    /// In seconds.
    pub clock: f64,
    /// The metres that the wind near the ground has blown.
    pub drift: DVec2,
    pub flash: Option<Flash>,
    /// Rises when the weather jumps.
    pub cuts: u64,
    /// The terrain's lowest and highest. The weather's altitudes count from the first.
    pub heights: [f64; 2],
}

impl Environment {
    pub fn new(world: &World, viewer: usize, settings: &Settings) -> Self {
        let sky = EnvironmentView::of_viewer(world, viewer);
        let mut weather = sky.conditions();
        if !settings.clouds {
            (weather.stratus.cover, weather.cumulus.cover, weather.cirrus_cover) = (0.0, 0.0, 0.0);
        }
        Self {
            celestial: sky.celestial_state(),
            weather,
            clock: sky.now().as_secs_f64(),
            drift: sky.drift(),
            flash: sky.flash(settings.flashes as f32),
            // Another viewer's weather is a jump too.
            cuts: sky.cuts().wrapping_add((viewer as u64) << 32),
            heights: world.terrain().height_range(),
        }
    }

    /// The altitude of the land beyond the terrain, within what the sky's LUTs cover.
    pub fn land(&self) -> f64 {
        self.heights[0].clamp(-480.0, 9000.0)
    }

    /// The altitudes between which stratus and cumulus lie, if there are any.
    pub fn cloud_altitudes(&self) -> Option<[f64; 2]> {
        let extent = |layer: &CloudLayer| {
            [layer.base, layer.base + layer.depth].map(|height| self.land() + f64::from(height))
        };
        let layers = [self.weather.stratus, self.weather.cumulus];
        let extents = layers.iter().filter(|layer| layer.cover > 0.0).map(extent);
        extents.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
    }

    /// How far people have lit their lamps, from 0 to 1. Under cloud they do so sooner.
    pub fn darkness(&self) -> f32 {
        let cover = self.weather.stratus.cover.max(self.weather.cumulus.cover);
        let lit_from = 2.0 + 6.0 * cover * cover;
        1.0 - smoothstep(lit_from - 4.0, lit_from, self.celestial.sun.elevation as f32)
    }

    /// The direction of the light that casts shadows, and its lux above the air.
    pub fn key_light(&self) -> (DVec3, f64) {
        let CelestialState { sun, moon, moon_lux, .. } = self.celestial;
        if sun.elevation > MOON_TAKES_OVER {
            (sun.direction(), SOLAR_LUX)
        } else {
            (moon.direction(), moon_lux * ((MOON_TAKES_OVER - sun.elevation) / 2.0).min(1.0))
        }
    }

    /// From cd/m² to the units of the HDR targets. It only has to keep light within half precision,
    /// so it is a rough guess at the real exposure, which the GPU works out.
    pub fn pre_exposure(&self) -> f64 {
        let CelestialState { sun, moon, moon_lux, .. } = self.celestial;
        // Twilight fades tenfold with each 2.5° that the sun sinks.
        let share = |elevation: f64| 0.01 * 10f64.powf((elevation / 2.5).min(1.3));
        let lux = SOLAR_LUX * share(sun.elevation) + moon_lux * share(moon.elevation);
        2.0 / (lux + STARLIGHT_LUX)
    }
}
