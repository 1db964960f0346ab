//! Which pieces a blast or a collision strikes hard enough to free.

use glam::DVec3;
use rainshadow_core::math::Random;

use super::ruin::Ruin;
use crate::blast::Blast;
use crate::impacts::Impact;
use crate::solver::Solver;

/// What it takes to free a cubic metre at a toughness of 1, in joules.
const WORK_PER_VOLUME: f64 = 6000.0;
/// A collision frees nothing further from its point than this, in metres.
const IMPACT_REACH: f64 = 1.5;
/// A piece flies off the line from a blast by up to this share on each axis. Otherwise one within a wall
/// would drive the pieces along it, and they would jam where they were.
const SCATTER: f32 = 0.8;
/// An object's own fragments give way as they strike it, and pass on only this share.
const FRAGMENT_SHARE: f64 = 0.25;
/// The share of their common speed that a striker and the pieces keep as it goes through.
const CARRY_THROUGH: f64 = 0.8;

#[derive(Clone, Copy, Debug)]
pub struct Blow {
    /// What it adds to the piece's velocity, in m/s.
    pub kick: DVec3,
    pub effect: BlowEffect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlowEffect {
    Frees,
    /// It frees the piece's whole cluster, of the recipe's coarsest level that is not yet apart.
    Splits,
    /// Nothing is left of the piece but debris.
    Shatters,
}

impl Ruin {
    /// Whether it is alone or gone, so that nothing is left to break.
    fn is_spent(&self, piece: u32) -> bool {
        let is_alone = self.graph.cluster_of(piece).is_some_and(|id| self.graph.size_of(id) == 1);
        (is_alone && self.is_broken) || !self.graph.contains(piece)
    }

    /// The pieces that could come free within `reach` of a point, the nearest first, with their distances.
    fn near(
        &self,
        solver: &Solver,
        point: DVec3,
        reach: f64,
        takes: impl Fn(u32) -> bool,
    ) -> Vec<(f64, u32)> {
        // Pieces that follow one another mostly have the same body.
        let mut latest = None;
        let distance = |piece: u32| {
            let carrier = self.carriers[piece as usize];
            latest.take_if(|(other, _)| *other != carrier);
            let (_, local) = *latest.get_or_insert_with(|| {
                (carrier, self.motion_of(solver, piece).pose.inverse_transform_point(point))
            });
            let convex = Some(self.prefab.convex(piece))
                .filter(|own| own.bounds.distance_to(local) <= reach)?;
            Some((convex.shape().distance_to(local), piece))
        };
        let pieces =
            (0..self.prefab.count()).filter(|piece| !self.buried[*piece as usize] && takes(*piece));
        let mut near = Vec::from_iter(
            pieces
                .filter_map(distance)
                .filter(|(at, piece)| *at <= reach && !self.is_spent(*piece)),
        );
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near
    }

    pub fn blasted(&self, solver: &Solver, blast: &Blast) -> Vec<(u32, Blow)> {
        let reach = blast.reach(self.intact.breakable.toughness);
        let blow = |(distance, piece): (f64, u32)| {
            let (mass, pose) = (self.prefab.mass(piece), self.motion_of(solver, piece).pose);
            let kick = blast.kick(pose * mass.centre, distance, mass.volume * self.matter.density);
            let mut random = Random::new(piece.into());
            let stray = DVec3::from([(); 3].map(|()| random.between(-SCATTER, SCATTER).into()));
            let kick = (kick.normalize_or_zero() + stray).normalize_or_zero() * kick.length();
            (piece, Blow { kick, effect: BlowEffect::Frees })
        };
        self.near(solver, blast.position, reach, |_| reach > 0.0).into_iter().map(blow).collect()
    }

    /// It is party number `side` of the impact. Each party takes half of the energy.
    pub fn struck(&self, solver: &mut Solver, impact: &Impact, side: usize) -> Vec<(u32, Blow)> {
        let (own, other) = (impact.parties[side], impact.parties[1 - side]);
        let share = if other.thing == own.thing { FRAGMENT_SHARE } else { 1.0 };
        let affordable =
            0.5 * share * impact.energy() / (WORK_PER_VOLUME * self.intact.breakable.toughness);
        let mut freed = self.near(solver, impact.position, IMPACT_REACH, |piece| {
            self.carriers[piece as usize] == own.body
        });
        let totals = freed.iter().scan(0.0, |sum, (_, piece)| {
            *sum += self.prefab.mass(*piece).volume;
            Some(*sum)
        });
        let (count, volume) = (1..)
            .zip(totals)
            .take_while(|(_, total)| *total <= affordable)
            .last()
            .unwrap_or((0, 0.0));
        freed.truncate(count);

        // The solver has stopped the striker dead, as if against a wall that held.
        let striker = other.body.filter(|body| {
            count > 0 && own.body.is_none() && share == 1.0 && solver.get(*body).is_some()
        });
        let kick = striker.map_or(DVec3::ZERO, |body| {
            let (kilograms, mut motion) =
                (solver.state(body).form.mass.kilograms, solver.motion(body));
            motion.velocity = other.velocity * CARRY_THROUGH * kilograms
                / (kilograms + volume * self.matter.density);
            solver.set_motion(body, motion);
            motion.velocity
        });
        let effect = if own.body.is_some() { BlowEffect::Splits } else { BlowEffect::Frees };
        freed.into_iter().map(|(_, piece)| (piece, Blow { kick, effect })).collect()
    }

    /// What a blow on a piece breaks off, in order. It is nothing if the piece is loose already.
    pub fn unit(&self, piece: u32, blow: Blow) -> Vec<u32> {
        if self.is_spent(piece) {
            return Vec::new();
        }
        let cluster = self.graph.cluster_of(piece).filter(|_| blow.effect == BlowEffect::Splits);
        let by_level = cluster.and_then(|cluster| {
            let within = |level: &Vec<u32>| {
                Vec::from_iter(
                    self.graph
                        .parts_of(cluster)
                        .filter(|other| level[*other as usize] == level[piece as usize]),
                )
            };
            self.prefab
                .fracture
                .levels()
                .iter()
                .map(within)
                .find(|unit| unit.len() < self.graph.size_of(cluster))
        });
        by_level.unwrap_or_else(|| vec![piece])
    }
}
