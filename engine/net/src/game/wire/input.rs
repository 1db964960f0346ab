//! A client's datagram: what it has received, and every input that the server has not yet acknowledged.

use std::f64::consts::TAU;

use glam::DVec2;
use rainshadow_core::codec::Parsed;
use rainshadow_physics::WalkerInput;

use super::bits::{BitReader, BitWriter};
use super::motion::{pack_speed, unpack_speed};

/// The most that a client runs ahead of its server, and so the most in a datagram.
pub const MAX_INPUTS: usize = 120;
const HEADING_BITS: u32 = 12;

/// What a player wants in one tick. The client predicts with this, and not with what it was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackedInput {
    velocity: [i16; 3],
    jumps: bool,
    heading: Option<u16>,
}

impl PackedInput {
    pub fn of(input: WalkerInput) -> Self {
        let heading = |way: DVec2| {
            let turns = (way.to_angle() / TAU).rem_euclid(1.0);
            (turns * f64::from(1 << HEADING_BITS)).round() as u16 % (1 << HEADING_BITS)
        };
        let heading = input.facing.and_then(DVec2::try_normalize).map(heading);
        Self { velocity: pack_speed(input.velocity), jumps: input.jumps, heading }
    }

    /// No input can make a player faster than the server allows.
    pub fn unpacked(self, top_speed: f64) -> WalkerInput {
        let velocity = unpack_speed(self.velocity).clamp_length_max(top_speed);
        let mut input = WalkerInput::moving(velocity).jumping(self.jumps);
        input.facing = self
            .heading
            .map(|steps| DVec2::from_angle(f64::from(steps) * TAU / f64::from(1 << HEADING_BITS)));
        input
    }
}

/// What a client has of the server's datagrams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Acknowledgement {
    /// The newest, which is 0 before the first.
    pub newest: u32,
    /// Bit 0 is for that one, bit 1 for the one before, and so on.
    pub mask: u64,
    /// How much of the journal it has with no gap.
    pub journal: u64,
}

impl Acknowledgement {
    pub fn has(&self, sequence: u32) -> bool {
        let age = self.newest.checked_sub(sequence);
        age.and_then(|age| self.mask.checked_shr(age)).is_some_and(|bits| bits & 1 != 0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputPacket {
    pub acknowledgement: Acknowledgement,
    /// How many inputs came before these.
    pub first: u32,
    pub inputs: Vec<PackedInput>,
}

impl InputPacket {
    pub fn write(&self, to: &mut BitWriter) {
        let Acknowledgement { newest, mask, journal } = self.acknowledgement;
        [newest.into(), journal, self.first.into(), self.inputs.len() as u64]
            .into_iter()
            .for_each(|it| to.count(it));
        to.id(mask);
        let mut before = PackedInput::default();
        for input in &self.inputs {
            to.flag(*input != before);
            if std::mem::replace(&mut before, *input) != *input {
                to.group(input.velocity.map(i32::from));
                to.flag(input.jumps);
                to.flag(input.heading.is_some());
                input.heading.into_iter().for_each(|steps| to.put(steps.into(), HEADING_BITS));
            }
        }
    }

    pub fn read(bytes: &[u8]) -> Parsed<Self> {
        let from = &mut BitReader::new(bytes);
        let (newest, journal, first, count) =
            (from.number()?, from.count()?, from.number()?, from.count()?);
        if count > MAX_INPUTS as u64 {
            return Err(format!("it has over {MAX_INPUTS} inputs"));
        }
        let (acknowledgement, mut input) =
            (Acknowledgement { newest, mask: from.id()?, journal }, PackedInput::default());
        let mut next = || {
            if from.flag()? {
                input = PackedInput {
                    velocity: from.group()?.map(|part| part as i16),
                    jumps: from.flag()?,
                    heading: from.option(|from| Ok(from.get(HEADING_BITS)? as u16))?,
                };
            }
            Ok(input)
        };
        Ok(Self {
            acknowledgement,
            first,
            inputs: (0..count).map(|_| next()).collect::<Parsed<_>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use rainshadow_core::math::Random;

    use super::super::bits::MAX_PAYLOAD;
    use super::*;

    #[test]
    fn the_most_inputs_fit_a_datagram_and_none_is_too_fast() {
        let mut random = Random::new(3);
        let mut any = || {
            let velocity = DVec3::from([(); 3].map(|()| random.between(-1e4, 1e4).into()));
            PackedInput::of(WalkerInput::moving(velocity).jumping(true).facing(velocity.truncate()))
        };
        let acknowledgement = Acknowledgement { newest: 1 << 31, mask: 5, journal: 1 << 50 };
        let packet = InputPacket {
            acknowledgement,
            first: 1 << 31,
            inputs: (0..MAX_INPUTS).map(|_| any()).collect(),
        };
        let mut to = BitWriter::default();
        packet.write(&mut to);
        assert!(to.bytes().len() <= MAX_PAYLOAD);
        assert!(
            packet.inputs.iter().all(|input| input.unpacked(6.0).velocity.length() < 6.0 + 1e-9)
        );
        assert_eq!(InputPacket::read(to.bytes()), Ok(packet));
        assert_eq!(
            [0, 1, 2, 64, 65].map(|age| acknowledgement.has((1 << 31) - age)),
            [true, false, true, false, false]
        );
    }
}
