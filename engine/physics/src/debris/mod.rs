//! Debris, which is for the eye alone: chips, dust and spray. It follows from a tick's events, and only
//! reads the solver, so a run has the same result with it or without.

mod bursts;
mod chip;
mod looks;

use std::collections::VecDeque;

use glam::{DQuat, DVec3, Vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;
use rainshadow_world::views::objects::{ChipId, MOST_CHIPS, ObjectView};
use rainshadow_world::{Model, ThingId, World};

use crate::blast::Blast;
use crate::body::Matter;
use crate::breaking::Breaking;
use crate::event::PhysicsEvent;
use crate::floating::{WATER_DENSITY, WaterSampler};
use crate::solver::Solver;
use bursts::Bursts;
use chip::{Chip, ChipScene, FADE};

const CHIPS_PER_BREAK: usize = 6;
/// In seconds, at least and at most.
const LIFE: [f32; 2] = [7.0, 12.0];
/// Beyond this many chips the oldest start to fade, so that none has to vanish to make room.
const CROWDED: usize = MOST_CHIPS as usize * 3 / 4;
/// A landing raises dust from this speed in m/s, and this energy in joules.
const HARD_LANDING: [f64; 2] = [3.0, 150.0];
/// A chip looks for the water's surface in one tick of this many.
const WATER_TICKS: usize = 4;

pub struct Debris {
    meshes: Vec<Model>,
    /// The oldest first.
    chips: VecDeque<(ChipId, Chip)>,
    bursts: Bursts,
    random: Random,
    ticks: usize,
}

/// What has broken off.
struct Fragment {
    model: Model,
    density: f64,
    tint: Vec3,
    /// Before it was struck.
    velocity: DVec3,
}

impl Debris {
    pub fn new() -> Result<Self> {
        let (chips, bursts) = Default::default();
        Ok(Self { meshes: looks::chip_meshes()?, chips, bursts, random: Random::new(0), ticks: 0 })
    }

    pub fn clear(self, world: &mut World) {
        self.chips.into_iter().for_each(|(id, _)| world.remove_chip(id));
    }

    /// At the end of a tick, while the solver still has its events.
    pub fn step(&mut self, world: &mut World, solver: &Solver, breaking: &Breaking, seconds: f64) {
        profiling::function_scope!();
        self.bursts.advance(seconds);
        self.move_chips(world, solver, seconds);
        let mut pieces = breaking.freed.iter().copied();
        for event in &solver.events {
            match *event {
                PhysicsEvent::Break { thing, position, kick, volume } => {
                    // The breaks of pieces come first, and then those of built parts.
                    if let Some(fragment) =
                        Fragment::of(world, solver, breaking, thing, pieces.next())
                    {
                        self.shatter(world, &fragment, position, kick, volume.cbrt());
                    }
                }
                PhysicsEvent::Blast { position, radius, strength } => {
                    self.throw_chips(Blast::new(position, radius).strength(strength));
                    self.bursts.dust(world, position, 0.5 * radius * strength.min(1.0), None);
                }
                PhysicsEvent::Contact { position, speed, impulse, .. } => {
                    let energy = 0.5 * impulse * speed;
                    if speed >= HARD_LANDING[0] && energy >= HARD_LANDING[1] {
                        self.bursts.dust(world, position, 0.04 * energy.cbrt(), None);
                    }
                }
                PhysicsEvent::Splash { position, speed, radius, .. } => {
                    self.bursts.spray(world, position, radius, speed)
                }
                PhysicsEvent::Slept { .. } | PhysicsEvent::Woke { .. } => {}
            }
        }
    }

    fn move_chips(&mut self, world: &mut World, solver: &Solver, seconds: f64) {
        self.ticks += 1;
        let (mut water, scene) =
            (WaterSampler::new(world), ChipScene { solver, terrain: world.terrain(), seconds });
        let surplus = self.chips.len().saturating_sub(CROWDED);
        for (number, (_, chip)) in self.chips.iter_mut().enumerate() {
            if number < surplus {
                chip.seconds_left = chip.seconds_left.min(FADE / 2.0);
            }
            if (self.ticks + number).is_multiple_of(WATER_TICKS) {
                // Far enough round it to see the water that it is about to fall into.
                let reach = chip.size.x + chip.velocity.length() * seconds * WATER_TICKS as f64;
                chip.water = water.plane(chip.position, reach);
            }
            chip.step(scene);
        }
        self.chips.retain(|(id, chip)| {
            let stays = chip.seconds_left > 0.0 && world.move_chip(*id, chip.transform()).is_ok();
            if !stays {
                world.remove_chip(*id);
            }
            stays
        });
    }

    fn throw_chips(&mut self, blast: Blast) {
        for (_, chip) in &mut self.chips {
            let distance = chip.position.distance(blast.position);
            if distance <= blast.radius {
                let kick =
                    blast.kick(chip.position, distance, chip.density * chip.size.element_product());
                // The ground turns a blast upwards.
                chip.velocity += kick + DVec3::Y * 0.3 * kick.length();
                chip.spin += kick.cross(DVec3::Y);
            }
        }
    }

    /// `width` is that of a cube of the fragment's volume.
    fn shatter(
        &mut self,
        world: &mut World,
        fragment: &Fragment,
        position: DVec3,
        kick: DVec3,
        width: f64,
    ) {
        let random = &mut self.random;
        self.bursts.dust(
            world,
            position,
            2.0 * width + 0.4,
            Some(looks::colour_on(&fragment.model, random) * fragment.tint),
        );
        // What floats is wood as a rule, and splinters.
        let shape = if fragment.density < WATER_DENSITY {
            DVec3::new(2.2, 0.22, 0.45)
        } else {
            DVec3::new(1.1, 0.55, 0.8)
        };
        for _ in 0..CHIPS_PER_BREAK {
            let mut scatter = || DVec3::from([(); 3].map(|()| random.between(-1.0, 1.0).into()));
            let [place, way, spin, turn] = [(); 4].map(|()| scatter());
            let chip = Chip {
                position: position + place * width / 2.0,
                velocity: fragment.velocity
                    + kick * f64::from(random.between(0.4, 1.3))
                    + (way + 0.4 * DVec3::Y) * (1.2 + 0.25 * kick.length()),
                rotation: DQuat::from_scaled_axis(turn * 3.0),
                spin: spin * 12.0,
                size: shape * (0.5 * width).clamp(0.06, 0.25) * f64::from(random.between(0.4, 1.0)),
                density: fragment.density,
                seconds_left: random.between(LIFE[0], LIFE[1]).into(),
                water: None,
            };
            if self.chips.len() == MOST_CHIPS as usize {
                self.chips.pop_front().into_iter().for_each(|(id, _)| world.remove_chip(id));
            }
            let mesh = self.meshes[random.bits() as usize % self.meshes.len()].clone();
            let tint = looks::colour_on(&fragment.model, random) * fragment.tint;
            self.chips
                .extend(world.add_chip(mesh, chip.transform(), tint).ok().map(|id| (id, chip)));
        }
    }
}

impl Fragment {
    fn of(
        world: &World,
        solver: &Solver,
        breaking: &Breaking,
        thing: ThingId,
        piece: Option<(u32, DVec3)>,
    ) -> Option<Self> {
        let (tint, usual) = (world.tint_of(thing)?, Matter::USUAL.density);
        Some(match piece {
            Some((piece, velocity)) => {
                let ruin = breaking.ruins.get(&thing)?;
                let model = ruin.prefab.model(*ruin.prefab.branches_of(&[piece]).first()?).clone();
                Self { model, density: ruin.matter.density, tint, velocity }
            }
            None => {
                let body = solver.carrier(thing);
                let density = body.map_or(usual, |body| solver.state(body).form.matter.density);
                Self {
                    model: ObjectView::of(world).added().find(thing)?.model.clone(),
                    density,
                    tint,
                    velocity: DVec3::ZERO,
                }
            }
        })
    }
}
