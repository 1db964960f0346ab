//! Adding emitters, and drawing shapes for debugging.

use std::time::Duration;

use glam::DAffine3;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::fields::Table;
use rainshadow_core::id::ThingId;
use toml_edit::ArrayOfTables;

use super::World;
use crate::effects::drawn::DebugBatch;
use crate::effects::{
    DebugShape, Emitter, EmitterId, EmitterScene, EmitterSet, FileEmitter, StoredParent,
};
use crate::file::emitters::{self, Emitters};

impl World {
    /// Adds an emitter, which starts now. While the clock is at zero, it is fully developed at once.
    pub fn add_emitter(&mut self, emitter: Emitter) -> Result<EmitterId> {
        let emitter = self.check_emitter(emitter, None)?;
        let key = self.edit_emitters(|set, scene| set.add(emitter, scene))?;
        Ok(EmitterId { world: self.id, key })
    }

    /// The emitter that the world's files give this name, unless it has been removed.
    pub fn find_emitter(&self, name: &str) -> Option<EmitterId> {
        let id = EmitterId { world: self.id, key: ThingId::named("emitters", name).to_bits() };
        self.emitter(id).ok().map(|_| id)
    }

    /// An emitter as it is now, to change and hand to [`Self::set_emitter`].
    pub fn emitter(&self, id: EmitterId) -> Result<Emitter> {
        let emitter = self.effects.emitters.get(id.key, self.filed_emitters());
        emitter.filter(|_| id.world == self.id).ok_or(Error::StaleHandle)
    }

    /// Replaces an emitter. The particles that have left it carry on as they were.
    pub fn set_emitter(&mut self, id: EmitterId, emitter: Emitter) -> Result<()> {
        let old = self.emitter(id)?;
        let new = self.check_emitter(emitter, old.parent)?;
        self.edit_emitters(|set, scene| set.replace(id.key, old, Some(new), scene));
        Ok(())
    }

    /// Removes an emitter. The particles that have left it live out their lives.
    pub fn remove_emitter(&mut self, id: EmitterId) -> Result<()> {
        let old = self.emitter(id)?;
        self.edit_emitters(|set, scene| set.replace(id.key, old, None, scene));
        Ok(())
    }

    /// Lets `count` particles go at once, up to 10,000. The emitter's rates play no part.
    pub fn emit_burst(&mut self, emitter: Emitter, count: u32) -> Result<()> {
        self.emit_seeded_burst(emitter, count, None)
    }

    /// With a `seed`, it changes the ids and the particles of no later emitter.
    #[doc(hidden)]
    pub fn emit_seeded_burst(
        &mut self,
        emitter: Emitter,
        count: u32,
        seed: Option<u64>,
    ) -> Result<()> {
        check_range("particles in a burst", count.into(), 0.0..=10_000.0)?;
        let emitter = self.check_emitter(emitter, None)?;
        self.edit_emitters(|set, scene| set.burst(&emitter, count, seed, scene));
        Ok(())
    }

    /// Replaces all the shapes of a named layer. They are drawn in every frame until it is next set
    /// or cleared. On an error the layer stays as it was.
    pub fn set_debug_layer(
        &self,
        name: &str,
        shapes: impl IntoIterator<Item = DebugShape>,
    ) -> Result<()> {
        let batch = DebugBatch::new(shapes)?;
        self.effects.debug_layers().set(name, batch, self.clock())
    }

    /// Removes a layer of debug shapes, if there is one of that name.
    pub fn clear_debug_layer(&self, name: &str) {
        self.effects.debug_layers().clear(name);
    }

    /// Adds shapes that are drawn until the clock has moved on by `span`, or if that is zero until
    /// it next moves.
    pub fn show_debug_shapes(
        &self,
        span: Duration,
        shapes: impl IntoIterator<Item = DebugShape>,
    ) -> Result<()> {
        let batch = DebugBatch::new(shapes)?;
        self.effects.debug_layers().add_timed(batch, self.clock(), span)
    }

    /// Lays the trails of moving emitters, once the moves of a tick are complete.
    pub(super) fn advance_emitters(&mut self) {
        self.edit_emitters(EmitterSet::advance);
    }

    /// The emitters that the host has added, as `[[emitters]]`. `name_of` gives an object's name in
    /// the saved file. One whose parent has none is saved where it is now, if that object is shown.
    pub(super) fn emitter_tables(
        &self,
        name_of: impl Fn(ThingId) -> Option<String>,
    ) -> ArrayOfTables {
        let table = |emitter: &Emitter| {
            let name = emitter.parent.and_then(&name_of);
            let unnamed = emitter.parent.filter(|_| name.is_none());
            let pose = unnamed.map_or(Some(DAffine3::IDENTITY), |id| self.parent_pose(id, 1.0))?;
            let placed = emitter
                .at(pose.transform_point3(emitter.position))
                .direction(pose.transform_vector3(emitter.direction));
            Some(emitters::write(placed, name))
        };
        self.effects.emitters.added().filter_map(table).collect()
    }

    pub(crate) fn filed_emitters(&self) -> &[FileEmitter] {
        self.section().map_or(&[], |Emitters(emitters)| emitters)
    }

    /// Where an object is, `blend` of the way from the tick before to the latest, if it shows.
    pub(crate) fn parent_pose(&self, id: ThingId, blend: f64) -> Option<DAffine3> {
        if self.objects.slot_of(id).is_some() {
            return Some(self.objects.find(id)?.drawn(blend));
        }
        let StoredParent { pose, condition } = self.stored_parent(id)?;
        let is_shown = || condition.holds(&self.streamer().layers, self.layer_distance());
        (condition.is_always() || is_shown()).then_some(pose)
    }

    /// One that is still in its cell, loaded or not.
    fn stored_parent(&self, id: ThingId) -> Option<StoredParent> {
        let is_stored = !id.is_added() && !self.gone.contains(&id);
        is_stored.then(|| self.effects.stored_parents.find(&self.colliders, id)).flatten()
    }

    pub(super) fn has_object(&self, id: ThingId) -> bool {
        self.objects.slot_of(id).is_some() || self.stored_parent(id).is_some()
    }

    /// A new parent must exist, but an emitter may outlive the one that it has.
    fn check_emitter(&self, emitter: Emitter, old_parent: Option<ThingId>) -> Result<Emitter> {
        match emitter.parent {
            Some(id) if Some(id) != old_parent && !self.has_object(id) => Err(Error::StaleHandle),
            _ => emitter.checked(),
        }
    }

    /// Fails if an emitter's `parent` names no object.
    pub(super) fn check_emitter_parents(&self, root: &Table<'_>) -> Result<()> {
        emitters::check_parents(root, |id| self.has_object(id))
    }

    fn edit_emitters<T>(&mut self, edit: impl FnOnce(&mut EmitterSet, EmitterScene<'_>) -> T) -> T {
        // It is taken out, so that the rest of the world can be borrowed.
        let mut set = std::mem::take(&mut self.effects.emitters);
        let (clock, pose) = (self.clock().as_secs_f64(), &|id| self.parent_pose(id, 1.0));
        let outcome =
            edit(&mut set, EmitterScene { clock, time: clock, filed: self.filed_emitters(), pose });
        self.effects.emitters = set;
        outcome
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::effects::EmitterKind;
    use crate::{Model, Object, OpenOptions, Transform};

    #[test]
    fn saved_emitters_read_back_as_they_were() {
        const HEAD: &str = "format = 1\nterrain.layers = [{}]\n";
        let mut world = OpenOptions::new().parse(HEAD, "").unwrap();
        let model = Model::from_triangles(&Vec3::AXES, &[0, 1, 2], [0; 3]).unwrap();
        let cart = world.add_object(Object::new(model, Transform::at(5.0, 0.0, 7.0))).unwrap();
        let mut full = Emitter::new(EmitterKind::Dust, DVec3::splat(0.1)).colour([1, 20, 255]);
        for (index, (.., number)) in (1..).zip(full.overrides.entries()) {
            *number = Some(f64::from(index) / 13.0);
        }
        let carried = Emitter::new(EmitterKind::Fire, DVec3::Y).direction(DVec3::NEG_X);
        for emitter in [full, carried.parent(cart)] {
            world.add_emitter(emitter).unwrap();
        }

        let mut document = toml_edit::DocumentMut::new();
        document["emitters"] = world.emitter_tables(|_| None).into();
        let saved = OpenOptions::new().parse(&format!("{HEAD}{document}"), "").unwrap();
        let read = Vec::from_iter(saved.filed_emitters().iter().map(|filed| filed.emitter));
        assert_eq!(read, [full, carried.at(DVec3::new(5.0, 1.0, 7.0))]);
        let named = world.emitter_tables(|_| Some("cart".into()));
        assert_eq!(named.get(1).unwrap()["parent"].as_str(), Some("cart"));
    }
}
