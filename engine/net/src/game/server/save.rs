//! A server's save: all that is no longer as the world's files have it. `docs/game-server.md` gives the format.

use std::collections::BTreeMap;
use std::error::Error as AnyError;
use std::time::Duration;

use glam::{DQuat, DVec3};
use rainshadow_core::codec::{Parsed, Writer, decompress};
use rainshadow_core::error::Result;
use rainshadow_core::geometry::Bounds;
use rainshadow_physics::internals::{framed, unframed};
use rainshadow_sim::Simulation;
use rainshadow_world::views::objects::{ObjectView, WorldSummary};
use rainshadow_world::{ThingId, Transform, World};
use serde::{Deserialize, Serialize};

use super::admission::Roll;
use crate::game::state::assets::{Asset, AssetNumbers, AssetStore};
use crate::game::state::look::{Look, Origin};
use crate::game::state::properties::ThingProperties;
use crate::game::state::{Dressed, dress};
use crate::game::wire::control::Environment;
use crate::game::wire::snapshot::MAX_PROPERTIES;
use crate::game::wire::{decode, encode};

const TAG: [u8; 4] = *b"RSSV";
const VERSION: u32 = 1;
/// Before it is compressed.
const MAX_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
struct SavedObject {
    id: u64,
    look: Look,
    /// Relative to its parent, if it has one.
    position: [f64; 3],
    rotation: [f64; 4],
}

#[derive(Serialize, Deserialize)]
pub struct SavedGame {
    summary: Vec<u8>,
    environment: Environment,
    object_seconds: f64,
    added_ids: u64,
    assets: Vec<(u64, Vec<u8>)>,
    objects: Vec<SavedObject>,
    removed: Vec<u64>,
    /// Each with its box, and whether it is felled.
    plants: Vec<(u64, [[f64; 3]; 2], bool)>,
    simulation: Vec<u8>,
    pub properties: BTreeMap<u64, ThingProperties>,
    pub roll: Roll,
}

/// A save as the tick takes it. Encoding its assets is left to another thread.
pub struct TakenSave(SavedGame, Vec<(u64, Asset)>);

impl TakenSave {
    pub fn of(
        (world, simulation): (&World, &mut Simulation),
        summary: &WorldSummary,
        properties: &BTreeMap<ThingId, ThingProperties>,
        roll: Roll,
    ) -> Result<Self> {
        profiling::function_scope!();
        let (saved, mut assets) = (simulation.save(world)?, AssetNumbers::default());
        let all = (0..ObjectView::of(world).added().slots() as u32)
            .filter_map(|slot| world.held_object(slot));
        let objects = all
            .filter(|held| !(held.object.is_stand_in || held.object.is_agent))
            .filter_map(|held| {
                let (id, look) =
                    (held.object.id, Look::of(world, simulation.physics(), &held, &mut assets));
                let is_as_filed = look == Look::default()
                    && world.filed_object(id).is_some_and(|it| it.local == held.local);
                let (position, rotation) =
                    (held.local.position.into(), held.local.rotation.to_array());
                (!is_as_filed).then_some(SavedObject { id: id.to_bits(), look, position, rotation })
            });
        let plants = world
            .tended_plants()
            .map(|(id, at, is_felled)| (id.to_bits(), [at.min.into(), at.max.into()], is_felled));
        let game = SavedGame {
            summary: summary.to_bytes(),
            environment: Environment::of(world, 0),
            object_seconds: world.object_seconds(),
            added_ids: world.added_ids_used(),
            assets: Vec::new(),
            objects: objects.collect(),
            removed: world.removed_objects().map(ThingId::to_bits).collect(),
            plants: plants.collect(),
            simulation: saved,
            properties: properties.iter().map(|(id, own)| (id.to_bits(), own.clone())).collect(),
            roll,
        };
        Ok(Self(game, assets.all().collect()))
    }

    pub fn into_bytes(self) -> Parsed<Vec<u8>> {
        let Self(mut game, assets) = self;
        game.assets = assets
            .into_iter()
            .map(|(id, asset)| Ok((id, asset.to_bytes()?)))
            .collect::<Parsed<_>>()?;
        let plain = Writer(encode(&game));
        if plain.0.len() as u64 > MAX_BYTES {
            return Err(format!("it would be over {} GiB", MAX_BYTES >> 30));
        }
        Ok(framed(TAG, VERSION, |to| to.0.append(&mut plain.compressed())))
    }
}

impl SavedGame {
    pub fn from_bytes(bytes: &[u8]) -> Parsed<Self> {
        Self::from_plain(&unframed(bytes, TAG, VERSION, |from| {
            decompress(std::mem::take(&mut from.0), MAX_BYTES)
        })?)
    }

    pub fn from_plain(bytes: &[u8]) -> Parsed<Self> {
        let game: Self = decode(bytes)?;
        let is_sound = |own: &ThingProperties| {
            own.bytes_for(true).len() <= MAX_PROPERTIES && (0.1..=1000.0).contains(&own.priority)
        };
        game.properties
            .values()
            .all(is_sound)
            .then_some(game)
            .ok_or("a property is out of range".into())
    }

    /// How its world differs from this one, if it does.
    pub fn difference(&self, summary: &WorldSummary) -> Parsed<Option<String>> {
        Ok(summary.difference(&WorldSummary::from_bytes(&self.summary)?))
    }

    pub fn restore(
        &self,
        world: &mut World,
        simulation: &mut Simulation,
    ) -> std::result::Result<(), Box<dyn AnyError>> {
        world.skip_to_object_seconds(self.object_seconds);
        self.environment.apply(world)?;
        self.remove_others(world);
        world.skip_added_ids(self.added_ids);
        for (id, [min, max], is_felled) in &self.plants {
            world.tend_plant(
                ThingId::from_bits(*id),
                Bounds { min: (*min).into(), max: (*max).into() },
                *is_felled,
            )?;
        }
        let mut assets = AssetStore::default();
        assets.assets.extend(self.assets.iter().map(|(id, bytes)| (*id, Asset::from_bytes(bytes))));

        // Each pass places those whose parents are there.
        let mut waiting = Vec::from_iter(&self.objects);
        while !waiting.is_empty() {
            let (count, mut left) = (waiting.len(), Vec::new());
            for saved in waiting {
                let placed = saved.restore(world, simulation, &mut assets);
                let is_placed =
                    placed.map_err(|cause| format!("the object {:016x}: {cause}", saved.id))?;
                left.extend((!is_placed).then_some(saved));
            }
            waiting = Some(left)
                .filter(|left| left.len() < count)
                .ok_or("an object lacks its parent or its model")?;
        }
        Ok(simulation.restore(world, &self.simulation)?)
    }

    /// Those that had been removed, and those that a host has added again before starting.
    fn remove_others(&self, world: &mut World) {
        let kept = std::collections::BTreeSet::from_iter(self.objects.iter().map(|saved| saved.id));
        let set = ObjectView::of(world).added();
        let present = (0..set.slots() as u32).filter_map(|slot| Some(set.occupant(slot)?.id));
        let strays = present.filter(|id| id.is_added() && !kept.contains(&id.to_bits()));
        for id in Vec::from_iter(strays.chain(self.removed.iter().copied().map(ThingId::from_bits)))
        {
            // It may have gone with its parent, or from the files.
            _ = world.object_id(id).and_then(|object| world.remove_object(object));
        }
    }
}

impl SavedObject {
    /// Returns false if it has to wait. One that the files no longer have is left out.
    fn restore(
        &self,
        world: &mut World,
        simulation: &mut Simulation,
        assets: &mut AssetStore,
    ) -> std::result::Result<bool, Box<dyn AnyError>> {
        let (id, DVec3 { x, y, z }) = (ThingId::from_bits(self.id), self.position.into());
        if !matches!(self.look.origin, Origin::Added { .. })
            && crate::game::state::find_object(world, id, &self.look.origin).is_none()
        {
            return Ok(true);
        }
        let pose = Transform::at(x, y, z).with_rotation(DQuat::from_array(self.rotation));
        let Dressed::Done(object, scale) = dress(
            (world, simulation.physics_mut()),
            id,
            &self.look,
            (pose, Duration::ZERO),
            assets,
        )?
        else {
            return Ok(false);
        };
        if !crate::game::state::is_on_joint(world, id)
            && world.object_transform(object)? != pose.with_scale(scale)
        {
            world.teleport_object(object, pose.with_scale(scale))?;
        }
        Ok(true)
    }
}
