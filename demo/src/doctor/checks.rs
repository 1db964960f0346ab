//! Oracles: each compares a picture with what geometry or the CPU says that it must show.

use rainshadow::Output;
use rainshadow::glam::{DVec2, DVec3, Vec3Swizzles};

use super::rig::{
    DECAL, DECAL_COLOUR, DECAL_HALF_SIDE, Finding, LAKE, LAYER_COLOUR, ROOF, ROOF_HALF_SIDE, Rig,
    Variation,
};
use crate::Result;

/// In metres. Filtering blurs an edge, so pixels this near to one are not judged.
const EDGE: f64 = 0.7;
/// In m/s, of raindrops.
const FALL_SPEED: f64 = 8.0;

/// Whether a place is in a square. `None` near its edge.
fn is_within(place: DVec2, centre: DVec2, half_side: f64) -> Option<bool> {
    let outside = (place - centre).abs().max_element() - half_side;
    (outside.abs() > EDGE).then_some(outside < 0.0)
}

pub fn heights(rig: &mut Rig) -> Result<Finding> {
    let stand = rig.stand(Variation::default(), "clear")?;
    let map = stand.map(DVec2::splat(40.0), 24.0, Output::Height)?;
    let errors =
        map.iter().map(|(at, drawn)| drawn.x - stand.world.terrain().height_at(at.x, at.y));
    Ok(Finding::within("drawn ground against height_at", errors, 0.05, " m"))
}

pub fn colours(rig: &mut Rig) -> Result<Finding> {
    page_colours(rig, Variation::default(), 2.0)
}

pub fn compressed(rig: &mut Rig) -> Result<Finding> {
    if !rig.has_bc() {
        return Ok(Finding::Skipped("the adapter has no BC textures".into()));
    }
    page_colours(rig, Variation { is_compressed: true, has_plants: false }, 6.0)
}

fn page_colours(rig: &mut Rig, variation: Variation, limit: f64) -> Result<Finding> {
    let map = rig.stand(variation, "clear")?.map(DECAL, 16.0, Output::Albedo)?;
    let encode = |linear: f64| 255.0 * (1.055 * linear.max(0.0032).powf(1.0 / 2.4) - 0.055);
    let errors = map.iter().filter_map(|(at, drawn)| {
        let given =
            if is_within(*at, DECAL, DECAL_HALF_SIDE)? { DECAL_COLOUR } else { LAYER_COLOUR };
        Some((drawn.map(encode) - DVec3::from(given.map(f64::from))).to_array())
    });
    Ok(Finding::within("a layer's and a decal's colours", errors.flatten(), limit, " in 255"))
}

pub fn shadow(rig: &mut Rig) -> Result<Finding> {
    let stand = rig.stand(Variation::default(), "clear")?;
    let sun = stand.world.sun().direction();
    let centre = ROOF.xz() - sun.xz() * ROOF.y / sun.y;
    let errors = cover_errors(stand.map(centre, 12.0, Output::Shadow)?, centre);
    Ok(Finding::within("sunlight in and around a roof's shadow", errors, 0.05, ""))
}

pub fn shelter(rig: &mut Rig) -> Result<Finding> {
    let stand = rig.stand(Variation::default(), "heavy-rain")?;
    let centre = ROOF.xz() + stand.world.weather().wind * ROOF.y / FALL_SPEED;
    let errors = cover_errors(stand.map(centre, 12.0, Output::RainExposure)?, centre);
    Ok(Finding::within("rain in and around a roof's shelter", errors, 0.05, ""))
}

/// Against 0 where the roof covers the ground around `centre`, and 1 elsewhere.
fn cover_errors(map: Vec<(DVec2, DVec3)>, centre: DVec2) -> impl Iterator<Item = f64> {
    map.into_iter().filter_map(move |(at, drawn)| {
        Some(drawn.x - f64::from(!is_within(at, centre, ROOF_HALF_SIDE)?))
    })
}

pub fn water(rig: &mut Rig) -> Result<Finding> {
    let stand = rig.stand(Variation::default(), "windy")?;
    let map = stand.map(LAKE, 6.0, Output::Height)?;
    let surface =
        |at: DVec2| stand.world.water_at(at.x, at.y).map_or(f64::NAN, |water| water.height);
    let errors = map.iter().map(|(at, drawn)| drawn.x - surface(*at));
    Ok(Finding::within("drawn waves against water_at", errors, 0.02, " m"))
}

/// By Lambert's law, sunlit ground is brighter than shaded ground by its albedo × illuminance ÷ π.
pub fn light(rig: &mut Rig) -> Result<Finding> {
    /// The green of the layer's colour, as linear light.
    const ALBEDO: f64 = 0.205;
    let stand = rig.stand(Variation::default(), "clear")?;
    let sun = stand.world.sun();
    let (towards, lux) = (sun.direction(), sun.illuminance(0.0));
    let centre = ROOF.xz() - towards.xz() * ROOF.y / towards.y;
    let map = stand.map(centre, 12.0, Output::Radiance)?;
    let [lit, shaded] = [false, true].map(|side| {
        let pixels =
            map.iter().filter(|(at, _)| is_within(*at, centre, ROOF_HALF_SIDE) == Some(side));
        pixels.clone().map(|(_, light)| light.y).sum::<f64>() / pixels.count() as f64
    });
    let expected = ALBEDO * lux * towards.y / std::f64::consts::PI;
    let error = 100.0 * ((lit - shaded) / expected - 1.0);
    Ok(if shaded > 0.02 * lit {
        Finding::within("sunlit ground against Lambert's law", [error], 3.0, "%")
    } else {
        Finding::Failed(format!("the sky gives shaded ground only {shaded:.1} cd/m²"))
    })
}

pub fn plants(rig: &mut Rig) -> Result<Finding> {
    let stand = rig.stand(Variation { is_compressed: false, has_plants: true }, "clear")?;
    let (centre, width) = (DVec2::splat(190.0), 80.0);
    let map = stand.map(centre, width, Output::Height)?;
    let placed = Vec::from_iter(stand.world.plants(centre - 0.4 * width, centre + 0.4 * width)?);
    let is_drawn = |foot: DVec3| {
        map.iter().any(|(at, height)| at.distance(foot.xz()) < 3.0 && height.x > foot.y + 2.0)
    };
    let drawn = placed.iter().filter(|plant| is_drawn(plant.position)).count();
    let text = format!("{drawn} of {} trees are drawn where they were placed", placed.len());
    Ok(Finding::new(drawn == placed.len() && drawn > 0, text))
}
