//! The state of a player's own walker, from which its client predicts.

use glam::{DVec3, IVec3};
use rainshadow_core::codec::Parsed;
use rainshadow_physics::{Support, WalkerState};
use rainshadow_world::ThingId;

use super::bits::{BitReader, BitWriter};
use super::motion::{PER_METRE, pack_position};

/// To about a thousandth, whether it is a place, a velocity or a direction.
fn write_vector(to: &mut BitWriter, vector: DVec3) {
    to.group(pack_position(vector).to_array());
}

fn read_vector(from: &mut BitReader<'_>) -> Parsed<DVec3> {
    Ok(IVec3::from(from.group()?).as_dvec3() / PER_METRE)
}

pub fn write_walker(to: &mut BitWriter, state: &WalkerState) {
    write_vector(to, state.position);
    write_vector(to, state.velocity);
    to.put((state.yaw.rem_euclid(std::f64::consts::TAU) * PER_METRE).round() as u32, 13);
    to.flag(state.is_swimming);
    to.flag(state.support.is_some());
    if let Some(support) = state.support {
        to.flag(support.thing.is_some());
        support.thing.into_iter().for_each(|thing| to.id(thing.to_bits()));
        write_vector(to, support.position - state.position);
        write_vector(to, support.normal - DVec3::Y);
    }
}

pub fn read_walker(from: &mut BitReader<'_>) -> Parsed<WalkerState> {
    let mut state = WalkerState::default();
    (state.position, state.velocity) =
        (read_vector(from)?, read_vector(from)?.clamp_length_max(400.0));
    (state.yaw, state.is_swimming) = (f64::from(from.get(13)?) / PER_METRE, from.flag()?);
    state.support = from.option(|from| {
        let thing = from.option(|from| from.id().map(ThingId::from_bits))?;
        let (offset, lean) = (read_vector(from)?, read_vector(from)?);
        Ok(Support::new(thing, state.position + offset, (lean + DVec3::Y).normalize_or(DVec3::Y)))
    })?;
    Ok(state)
}
