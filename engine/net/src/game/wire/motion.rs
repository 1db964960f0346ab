//! Quantised motion, coded as its difference from a baseline that is carried forward by its own velocity.

use glam::{DQuat, DVec3, DVec4, IVec3, IVec4, Vec3};
use rainshadow_core::codec::Parsed;
use rainshadow_physics::internals::SharedMotion;

use super::RATE;
use super::bits::{BitReader, BitWriter};

/// Steps in a metre, which reach 2,097 km either way.
pub const PER_METRE: f64 = 1024.0;
/// Steps in 1 m/s and in a radian a second, which reach 512.
pub const PER_SPEED: f64 = 64.0;
/// Steps in each part of a quaternion, on the move and at rest. The far end of a large cluster needs the second.
const PER_UNIT: [f64; 2] = [4096.0, 32_000.0];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    /// It has only properties, or lies in its cell as the files have it.
    #[default]
    Unplaced,
    Moving,
    Resting,
    Gone,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackedMotion {
    position: [i32; 3],
    rotation: [i16; 4],
    velocity: [i16; 3],
    spin: [i16; 3],
    pub presence: Presence,
    /// Changes when it is teleported.
    pub jumps: u8,
}

pub fn pack_position(position: DVec3) -> IVec3 {
    (position * PER_METRE).round().as_ivec3()
}

pub fn pack_speed(velocity: DVec3) -> [i16; 3] {
    (velocity * PER_SPEED).round().as_i16vec3().to_array()
}

pub fn unpack_speed(packed: [i16; 3]) -> DVec3 {
    DVec3::from(packed.map(f64::from)) / PER_SPEED
}

fn difference<const N: usize>(now: [i16; N], before: [i16; N]) -> [i32; N] {
    std::array::from_fn(|part| now[part].wrapping_sub(before[part]).into())
}

fn sum<const N: usize>(before: [i16; N], change: [i32; N]) -> [i16; N] {
    std::array::from_fn(|part| before[part].wrapping_add(change[part] as i16))
}

impl PackedMotion {
    #[inline]
    pub fn of(motion: SharedMotion, jumps: u8) -> Self {
        let [velocity, spin] = [motion.velocity, motion.spin]
            .map(|own| if motion.is_resting { [0; 3] } else { pack_speed(own) });
        let turn = DVec4::from(motion.rotation)
            * PER_UNIT[usize::from(motion.is_resting)].copysign(motion.rotation.w);
        Self {
            position: pack_position(motion.position).to_array(),
            rotation: turn.round().as_i16vec4().to_array(),
            velocity,
            spin,
            presence: if motion.is_resting { Presence::Resting } else { Presence::Moving },
            jumps: jumps % 4,
        }
    }

    pub fn with(self, presence: Presence) -> Self {
        Self { presence, velocity: [0; 3], spin: [0; 3], ..self }
    }

    pub fn is_placed(&self) -> bool {
        matches!(self.presence, Presence::Moving | Presence::Resting)
    }

    pub fn unpacked(&self) -> SharedMotion {
        let turn = IVec4::from(self.rotation.map(i32::from)).as_dvec4();
        SharedMotion {
            position: IVec3::from(self.position).as_dvec3() / PER_METRE,
            rotation: DQuat::from_vec4(turn.normalize_or(DVec4::W)),
            velocity: unpack_speed(self.velocity),
            spin: unpack_speed(self.spin),
            is_resting: self.presence != Presence::Moving,
        }
    }

    /// How much its velocity and its spin have changed.
    #[inline]
    pub fn speeds_since(&self, before: &Self) -> [Vec3; 2] {
        [difference(self.velocity, before.velocity), difference(self.spin, before.spin)]
            .map(|change| IVec3::from(change).as_vec3() / PER_SPEED as f32)
    }

    /// In whole numbers, so that both ends agree.
    fn position_after(&self, ticks: u32) -> IVec3 {
        let scale = i64::from(ticks) * (PER_METRE / PER_SPEED) as i64;
        let travel = self.velocity.map(|part| (i64::from(part) * scale / i64::from(RATE)) as i32);
        IVec3::from(self.position).wrapping_add(travel.into())
    }

    /// The `baseline` is so many `ticks` older.
    #[inline]
    pub fn write(&self, to: &mut BitWriter, baseline: &Self, ticks: u32) {
        to.put(self.presence as u32, 2);
        to.put(self.jumps.into(), 2);
        to.group(
            IVec3::from(self.position).wrapping_sub(baseline.position_after(ticks)).to_array(),
        );
        to.group(difference(self.rotation, baseline.rotation));
        if self.presence == Presence::Moving {
            to.group(difference(self.velocity, baseline.velocity));
            to.group(difference(self.spin, baseline.spin));
        }
    }

    pub fn read(from: &mut BitReader<'_>, baseline: &Self, ticks: u32) -> Parsed<Self> {
        use Presence::{Gone, Moving, Resting, Unplaced};
        let mut own = Self {
            presence: [Unplaced, Moving, Resting, Gone][from.get(2)? as usize],
            jumps: from.get(2)? as u8,
            position: baseline.position_after(ticks).wrapping_add(from.group()?.into()).to_array(),
            rotation: sum(baseline.rotation, from.group()?),
            ..Self::default()
        };
        if own.presence == Moving {
            (own.velocity, own.spin) =
                (sum(baseline.velocity, from.group()?), sum(baseline.spin, from.group()?));
        }
        Ok(own)
    }
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    fn any(random: &mut Random, size: f32) -> SharedMotion {
        let mut vector =
            |size: f32| DVec3::from([(); 3].map(|()| random.between(-size, size).into()));
        let (position, rotation) = (vector(size), DQuat::from_scaled_axis(vector(4.0)));
        SharedMotion {
            position,
            rotation,
            velocity: vector(400.0),
            spin: vector(50.0),
            is_resting: false,
        }
    }

    #[test]
    fn any_motion_comes_through_any_baseline_within_half_a_step() {
        let mut random = Random::new(2);
        for round in 0..3000 {
            let [motion, before] = [(); 2].map(|()| any(&mut random, [1.0, 1e3, 2e6][round % 3]));
            let (packed, baseline) = (PackedMotion::of(motion, 1), PackedMotion::of(before, 0));
            let (mut to, ticks) = (BitWriter::default(), random.bits() as u32 % 600);
            packed.write(&mut to, &baseline, ticks);
            assert_eq!(
                PackedMotion::read(&mut BitReader::new(to.bytes()), &baseline, ticks),
                Ok(packed)
            );
            let back = packed.unpacked();
            assert!(back.position.abs_diff_eq(motion.position, 0.5 / PER_METRE));
            assert!(back.velocity.abs_diff_eq(motion.velocity, 0.5 / PER_SPEED));
            assert!(back.rotation.angle_between(motion.rotation) < 5e-4);
        }
    }

    #[test]
    fn steady_motion_takes_one_byte() {
        let velocity = DVec3::new(1.5, 0.0, -3.0);
        let before =
            SharedMotion { position: DVec3::splat(5e5), velocity, ..SharedMotion::default() };
        let mut to = BitWriter::default();
        PackedMotion::of(before.after(0.5), 0).write(&mut to, &PackedMotion::of(before, 0), 30);
        assert_eq!(to.bytes().len(), 1);
    }
}
