//! The renderer's mirror of the objects that are always in memory. It follows the world's changes
//! slot by slot, and from them makes the GPU's uploads and the depth maps' log.

use glam::{DAffine3, DVec3};
use rainshadow_core::geometry::Bounds;
use rainshadow_gpu::Gpu;
use rainshadow_world::views::cells::Drawable;
use rainshadow_world::views::objects::{DrawnObjects, ObjectInstance, ObjectView};
use rainshadow_world::{Flags, Model, ThingId};

use super::batches::{BatchExtent, Batches};
use super::placement::TableEntry;
use crate::error::Result;
use crate::frame_data::{CasterBox, CasterBoxes, CasterLog, DepthMapKind, Mobility, Roles};
use crate::mesh::ModelCache;

/// A batch's extent is worked out afresh after this many changes for each of its members.
const CHANGES_PER_MEMBER: usize = 32;
/// With more movers than this, the depth maps are told only where their batches are.
const MOST_LISTED_MOVERS: usize = 256;

/// One object, as it is drawn.
#[derive(Clone, Copy)]
pub(super) struct TableSlot {
    id: ThingId,
    jumps: u32,
    /// Its batch's number, and its place among the members.
    membership: [u32; 2],
    appeared_at: u32,
    changed_at: u32,
    is_listed_as_mover: bool,
    pub extent: BatchExtent,
}

#[derive(Default)]
pub(crate) struct ObjectTable {
    pub(super) slots: Vec<Option<TableSlot>>,
    /// For each slot, its transform as the kept depth maps have it.
    still_transforms: Vec<DAffine3>,
    pub(super) batches: Batches,
    /// What the GPU has yet to be told.
    pub(super) changes: Vec<TableEntry>,
    /// Rises whenever anything in it changes.
    pub stamp: u32,
    /// How much of the world has been taken in, and how far between two ticks.
    revision: Option<[u64; 2]>,
    blend: f64,
    clock: f64,
    /// The slots whose models are not yet on the GPU.
    waiting: Vec<u32>,
    mover_slots: Vec<u32>,
    /// Some of those may have stopped being movers.
    has_other_movers: bool,
    pub movers: CasterBoxes,
}

pub(crate) struct TableInputs<'a> {
    pub gpu: &'a Gpu,
    pub objects: ObjectView<'a>,
    pub models: &'a mut ModelCache,
    /// In seconds.
    pub clock: f64,
    /// Whether the frame may wait for large models.
    pub may_wait: bool,
}

#[inline]
fn roles_of(object: &ObjectInstance) -> Roles {
    let is_lively = object.is_awake || object.character.is_some();
    let mobility = |is_moving| if is_moving { Mobility::Moving } else { Mobility::Still };
    let is_mover = is_lively || object.flags.contains(Flags::MOVING);
    Roles::PICTURE
        | Roles::MOVER.only_if(is_mover)
        | Roles::of(DepthMapKind::Shadow, mobility(is_lively)).only_if(object.casts_shadow)
        | Roles::of(DepthMapKind::Hull, mobility(is_lively))
        // What is flagged as moving leaves no dry patch even where it halts, so that none comes and goes.
        | Roles::of(DepthMapKind::Shelter, mobility(is_mover)).only_if(object.blocks_rain)
}

impl ObjectTable {
    /// Takes in the world's changes, and adds those of still objects to `log`.
    pub fn follow(&mut self, mut inputs: TableInputs<'_>, log: &mut CasterLog) -> Result<()> {
        profiling::function_scope!();
        let (objects, blend) = (inputs.objects.drawn(), inputs.objects.blend());
        let (revision, old_blend) = (self.revision.replace(objects.revision()), self.blend);
        // Between two ticks, whatever is awake is drawn somewhere else in every frame.
        let is_between_ticks = blend < 1.0 || old_blend < 1.0;
        let is_new_tick = std::mem::replace(&mut self.clock, inputs.clock) != inputs.clock;
        let has_moved_on = is_between_ticks
            && (blend != old_blend || is_new_tick)
            && objects.awake().next().is_some();
        self.blend = blend;
        let has_arrivals = self
            .wanted_models(objects)
            .any(|model| inputs.may_wait || inputs.models.is_at_hand(model));
        if revision == self.revision && !has_moved_on && !has_arrivals {
            return Ok(());
        }
        self.stamp += 1;
        let count = objects.slots().max(self.slots.len());
        self.slots.resize(count, None);
        self.still_transforms.resize(count, DAffine3::IDENTITY);

        let (mut spoilt, waiting) = (CasterBoxes::default(), std::mem::take(&mut self.waiting));
        let mut update = |slot| match objects.at(slot) {
            Some(object) if self.carry_on(slot, object) => Ok(()),
            _ => self.update(slot, &mut inputs, &mut spoilt),
        };
        match revision {
            Some(revision) => objects.changed_since(revision).try_for_each(&mut update)?,
            None => (0..count as u32).try_for_each(&mut update)?,
        }
        waiting.into_iter().try_for_each(&mut update)?;
        if is_between_ticks {
            objects.awake().try_for_each(&mut update)?;
        }
        self.waiting.sort_unstable();
        self.waiting.dedup();
        spoilt.add_to(log);
        self.tighten_batches();
        self.list_movers();
        Ok(())
    }

    /// The usual case, if it holds: a mover that was one already, and is still in the right batch.
    #[inline]
    fn carry_on(&mut self, slot: u32, object: &ObjectInstance) -> bool {
        let Some(known) = &mut self.slots[slot as usize] else { return false };
        if known.changed_at == self.stamp {
            return true;
        }
        let is_same = known.id == object.id
            && known.jumps == object.jumps
            && known.extent.roles == roles_of(object);
        let batch = self.batches.get_mut(known.membership[0]);
        let Some(batch) = batch.filter(|batch| is_same && object.is_awake && batch.suits(object))
        else {
            return false;
        };
        let between;
        let (transform, bounds) = if self.blend < 1.0 {
            between = object.drawn(self.blend);
            (&between, placed_bounds(object.model_bounds(), &between))
        } else {
            (&object.world_from_model, object.bounds())
        };
        (known.extent.bounds, known.extent.largest_scale, known.changed_at) =
            (bounds, object.largest_scale, self.stamp);
        batch.extend(known.extent);
        // The GPU's table has no part in drawing a character.
        if object.character.is_some() {
            return true;
        }
        let stamps = [self.stamp, known.appeared_at];
        self.changes.push(TableEntry::new(
            slot,
            object,
            transform,
            known.membership[0],
            known.extent.roles,
            stamps,
        ));
        true
    }

    fn update(
        &mut self,
        slot: u32,
        inputs: &mut TableInputs<'_>,
        spoilt: &mut CasterBoxes,
    ) -> Result<()> {
        let (index, stamp) = (slot as usize, self.stamp);
        let before = self.slots[index];
        self.has_other_movers = true;
        let object = inputs.objects.drawn().at(slot);
        let same = before.filter(|before| object.is_some_and(|object| object.id == before.id));
        let suits = |batches: &mut Batches, membership: [u32; 2], object| {
            batches.get_mut(membership[0]).is_some_and(|batch| batch.suits(object))
        };
        let mut membership = same.map(|same| same.membership);
        let mut has_new_model = false;
        if let Some(object) = object
            .filter(|object| !membership.is_some_and(|at| suits(&mut self.batches, at, object)))
        {
            if inputs.may_wait || inputs.models.is_at_hand(&object.model) {
                (membership, has_new_model) = (None, true);
            } else {
                // Meanwhile it keeps its old model, if it had one.
                self.waiting.push(slot);
            }
        }
        if let Some(before) = before.filter(|_| membership.is_none()) {
            self.leave(before.membership);
        }
        if let Some(object) = object.filter(|_| has_new_model) {
            membership = Some(self.batches.join(
                slot,
                object,
                inputs.models.submeshes(inputs.gpu, &object.model)?,
            ));
        }

        let still_part = |extent: BatchExtent| {
            Some(CasterBox { bounds: extent.bounds, roles: extent.roles })
                .filter(|part| part.roles.meets(Roles::ALL_STILL))
        };
        let was_still = before.and_then(|before| still_part(before.extent));
        let (Some(object), Some(membership)) = (object, membership) else {
            was_still.into_iter().for_each(|part| spoilt.add(part));
            self.changes.extend(self.slots[index].take().map(|_| TableEntry::empty(slot)));
            return Ok(());
        };
        let transform =
            if object.is_awake { object.drawn(self.blend) } else { object.world_from_model };
        let extent = self.extend_batch(membership[0], object, &transform);
        let is_still = still_part(extent);
        if was_still.is_some() || is_still.is_some() {
            let old_transform = std::mem::replace(&mut self.still_transforms[index], transform);
            let roles = |part: Option<CasterBox>| part.map(|part| part.roles);
            // A new tint changes no depth.
            if has_new_model || old_transform != transform || roles(was_still) != roles(is_still) {
                was_still.into_iter().chain(is_still).for_each(|part| spoilt.add(part));
            }
        }
        let is_listed = before.is_some_and(|before| before.is_listed_as_mover);
        let is_listed_as_mover = is_listed || extent.roles.meets(Roles::MOVER);
        if is_listed_as_mover && !is_listed {
            self.mover_slots.push(slot);
        }
        let appeared_at =
            same.filter(|same| same.jumps == object.jumps).map_or(stamp, |same| same.appeared_at);
        self.changes.push(TableEntry::new(
            slot,
            object,
            &transform,
            membership[0],
            extent.roles,
            [stamp, appeared_at],
        ));
        let (id, jumps) = (object.id, object.jumps);
        self.slots[index] = Some(TableSlot {
            id,
            jumps,
            membership,
            appeared_at,
            changed_at: stamp,
            is_listed_as_mover,
            extent,
        });
        Ok(())
    }

    fn leave(&mut self, membership: [u32; 2]) {
        let successor = self.batches.leave(membership);
        if let Some(successor) = successor.and_then(|slot| self.slots[slot as usize].as_mut()) {
            successor.membership = membership;
        }
    }

    /// Returns the object's own extent.
    #[inline]
    fn extend_batch(
        &mut self,
        number: u32,
        object: &ObjectInstance,
        transform: &DAffine3,
    ) -> BatchExtent {
        let mut extent = BatchExtent {
            bounds: object.bounds(),
            roles: roles_of(object),
            largest_scale: object.largest_scale,
        };
        if let Some(batch) = self.batches.get_mut(number) {
            if !batch.suits(object) {
                extent.bounds = placed_bounds(batch.model.bounds(), transform);
            } else if *transform != object.world_from_model {
                extent.bounds = placed_bounds(object.model_bounds(), transform);
            }
            batch.extend(extent);
        }
        extent
    }

    fn list_movers(&mut self) {
        if std::mem::take(&mut self.has_other_movers) {
            self.mover_slots.retain(|slot| {
                let Some(slot) = &mut self.slots[*slot as usize] else { return false };
                slot.is_listed_as_mover = slot.extent.roles.meets(Roles::MOVER);
                slot.is_listed_as_mover
            });
        }
        self.movers = CasterBoxes::default();
        let add = |BatchExtent { bounds, roles, .. }| self.movers.add(CasterBox { bounds, roles });
        if self.mover_slots.len() <= MOST_LISTED_MOVERS {
            let slots =
                self.mover_slots.iter().filter_map(|slot| self.slots[*slot as usize].as_ref());
            slots.map(|slot| slot.extent).for_each(add);
        } else {
            let extents = self.batches.iter().map(|(_, batch)| batch.extent);
            extents.filter(|extent| extent.roles.meets(Roles::MOVER)).for_each(add);
        }
    }

    fn tighten_batches(&mut self) {
        let all = self.batches.by_number.iter_mut().flatten();
        for batch in all.filter(|batch| batch.changes >= CHANGES_PER_MEMBER * batch.members.len()) {
            let members =
                batch.members.iter().filter_map(|slot| self.slots[*slot as usize].as_ref());
            batch.extent = members.fold(BatchExtent::NONE, |all, member| all.union(member.extent));
            batch.changes = 0;
        }
    }

    /// The models that objects are waiting for. One may come several times.
    fn wanted_models<'a>(&self, objects: DrawnObjects<'a>) -> impl Iterator<Item = &'a Model> {
        self.waiting.iter().filter_map(move |slot| Some(&objects.at(*slot)?.model))
    }

    pub fn wanted<'a>(&self, objects: DrawnObjects<'a>) -> impl Iterator<Item = Drawable<'a>> {
        self.wanted_models(objects).map(Drawable::Model)
    }

    /// Whether every object is drawn with its own model.
    pub fn is_complete(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The slots of the movers whose boxes touch `bounds`.
    pub fn movers_within(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        let touches = move |slot: &u32| {
            self.slots[*slot as usize]
                .as_ref()
                .is_some_and(|slot| slot.extent.bounds.touches(bounds))
        };
        self.mover_slots.iter().copied().filter(touches)
    }
}

#[inline]
fn placed_bounds([min, max]: [DVec3; 2], transform: &DAffine3) -> Bounds {
    Bounds::around(
        transform.transform_point3(min.midpoint(max)),
        transform.matrix3.abs() * (max - min) / 2.0,
    )
}
