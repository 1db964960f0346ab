//! What a server's physics tells those of its clients. The server alone decides what breaks, so a change
//! gives its outcome, and a client needs neither joints nor anchors.

use glam::{DQuat, DVec3};
use rainshadow_world::ThingId;
use serde::{Deserialize, Serialize};

/// Kicks are sent in steps of this many m/s.
const KICK_STEP: f64 = 0.125;

/// A dynamic body, by a name that it has on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SharedBody {
    /// That of one object.
    Object(ThingId),
    /// Pieces of a broken object, by their cluster's number.
    Cluster(ThingId, u64),
    /// Built parts that have come loose together.
    Assembly(u64),
}

/// How a body lies and moves. `position` is an object's origin, and otherwise the centre of mass, as a
/// cluster's own origin may be far from its pieces.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SharedMotion {
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub is_resting: bool,
}

impl SharedMotion {
    /// Where it gets to if nothing acts on it.
    #[must_use]
    pub fn after(self, seconds: f64) -> Self {
        let rotation = (DQuat::from_scaled_axis(self.spin * seconds) * self.rotation).normalize();
        Self { position: self.position + self.velocity * seconds, rotation, ..self }
    }
}

/// The shortest turn from one rotation to another, as its axis times its angle.
pub fn turn_between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.inverse();
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
}

/// A position, and then a quaternion.
pub type SharedPose = [f64; 7];

/// Pieces in order, as runs: how many are skipped, and then how many are taken.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PieceRuns(Vec<(u32, u32)>);

impl PieceRuns {
    pub(crate) fn of(pieces: impl Iterator<Item = u32>) -> Self {
        let (mut runs, mut end) = (Vec::<(u32, u32)>::new(), 0);
        for piece in pieces {
            match runs.last_mut() {
                Some((_, length)) if piece == end => *length += 1,
                _ => runs.push((piece - end, 1)),
            }
            end = piece + 1;
        }
        Self(runs)
    }

    /// Those of them that are below `count`.
    pub(crate) fn below(&self, count: u32) -> impl Iterator<Item = u32> {
        let mut end = 0u32;
        self.0.iter().flat_map(move |(gap, length)| {
            let start = end.saturating_add(*gap);
            end = start.saturating_add(*length);
            start..end.min(count)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedBlow {
    pub(crate) piece: u32,
    kick: [i16; 3],
}

impl SharedBlow {
    pub(crate) fn new(piece: u32, kick: DVec3) -> Self {
        Self { piece, kick: (kick / KICK_STEP).round().as_i16vec3().to_array() }
    }

    pub(crate) fn kick(self) -> DVec3 {
        DVec3::from(self.kick.map(f64::from)) * KICK_STEP
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedCluster {
    pub(crate) number: u64,
    pub(crate) pieces: PieceRuns,
    /// For a client that was not there when it came loose.
    pub(crate) pose: Option<SharedPose>,
}

/// An object that can break.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedBreakable {
    pub(crate) thing: u64,
    /// The middle of its box, by which its cell is found.
    pub(crate) centre: [f64; 3],
    /// Its recipe, density and toughness, if the host gave them.
    pub(crate) given: Option<(String, f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedPart {
    pub(crate) number: u32,
    pub(crate) thing: u64,
    pub(crate) body: Vec<u8>,
    /// In the axes of the first part.
    pub(crate) local: SharedPose,
}

/// Something that has happened to what is joined to what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StructureChange {
    /// Its pieces may soon be needed.
    Threatened(SharedBreakable),
    /// It is in pieces from now on: so many, with this hash.
    Ruined(SharedBreakable, (u32, u64)),
    Broke {
        thing: u64,
        blows: Vec<SharedBlow>,
        gone: PieceRuns,
        clusters: Vec<SharedCluster>,
    },
    Mended {
        thing: u64,
    },
    /// With no parts, the assembly is gone. `pose` is that of the first.
    Assembled {
        number: u64,
        parts: Vec<SharedPart>,
        pose: SharedPose,
    },
    Blast {
        position: [f64; 3],
        radius: f64,
        strength: f64,
    },
}

impl StructureChange {
    /// The object that it is about. Its changes have to be made in order.
    pub(crate) fn ruin(&self) -> Option<ThingId> {
        match self {
            Self::Threatened(SharedBreakable { thing, .. })
            | Self::Ruined(SharedBreakable { thing, .. }, _)
            | Self::Broke { thing, .. }
            | Self::Mended { thing } => Some(ThingId::from_bits(*thing)),
            Self::Assembled { .. } | Self::Blast { .. } => None,
        }
    }
}

/// What the solver notes while a server publishes it.
#[derive(Default)]
pub struct SolverLog {
    /// The clusters and assemblies that have got a body, and those that have lost one.
    pub born: Vec<SharedBody>,
    pub died: Vec<SharedBody>,
    /// The objects whose bodies or colliders are no longer of the same kind.
    pub redefined: Vec<ThingId>,
    pub blows: Vec<(ThingId, SharedBlow)>,
    pub ruined: Vec<ThingId>,
    pub mended: Vec<ThingId>,
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn runs_give_back_their_pieces() {
        let mut random = Random::new(1);
        for share in [0.0, 0.1, 0.5, 0.9, 1.0] {
            let pieces = Vec::from_iter((0..200).filter(|_| random.unit() < share));
            let runs = PieceRuns::of(pieces.iter().copied());
            assert_eq!(Vec::from_iter(runs.below(200)), pieces);
            assert!(runs.below(50).eq(pieces.into_iter().filter(|piece| *piece < 50)));
        }
        assert_eq!(PieceRuns(vec![(3, u32::MAX), (u32::MAX, 9)]).below(5).count(), 2);
    }
}
