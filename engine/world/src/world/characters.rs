//! Telling an object what to play, what to wear and what to hold.

use std::borrow::Cow;
use std::sync::Arc;

use rainshadow_animation::{Animator, Garment, Pose, Tattoo};
use rainshadow_core::error::{Error, Result};

use super::World;
use super::animation::Socket;
use crate::characters::Character;
use crate::objects::{ObjectId, ObjectInstance, Transform, Travel};

impl World {
    /// Lends out an object's animator, at the world's present time. An object that has none is given one,
    /// if its model has a rig. If `edit` fails, nothing changes.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use rainshadow_world::{Model, Object, OpenOptions, Transform};
    /// # let mut world = OpenOptions::new().parse("format = 1\nterrain.layers = [{}]", "")?;
    /// let person = world.add_object(Object::new(Model::built_in("person")?, Transform::at(5.0, 0.0, 5.0)))?;
    /// world.edit_animator(person, |animator| animator.cross_fade("run", Duration::from_millis(300)))?;
    /// # Ok::<(), rainshadow_world::Error>(())
    /// ```
    pub fn edit_animator<T>(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Animator) -> Result<T>,
    ) -> Result<T> {
        self.edit_character(id, |character| edit(&mut character.animator))
    }

    /// [`Animator::set_speed`] in place, which is quick enough for a crowd in every tick.
    #[doc(hidden)]
    pub fn set_gait_speed(&mut self, id: ObjectId, speed: f32) -> Result<()> {
        self.catch_up(id.into());
        let (slot, now) = (self.slot(id).ok_or(Error::StaleHandle)?, self.objects.seconds());
        let mut outcome = Ok(());
        self.objects.restyle(slot, |object| {
            if let Some(character) = object.character.as_mut().map(Arc::make_mut) {
                character.animator.advance_to(now - character.epoch);
                outcome = character.animator.set_speed(speed);
            }
        });
        outcome
    }

    /// A copy of an object's animator at the world's present time, if it has one.
    pub fn object_animator(&self, id: ObjectId) -> Result<Option<Animator>> {
        Ok(self.whole_object(id)?.character.as_ref().map(|character| {
            let mut animator = character.animator.clone();
            animator.advance_to(self.objects.seconds() - character.epoch);
            animator
        }))
    }

    /// An object's tattoos, from the lowest layer up.
    pub fn object_tattoos(&self, id: ObjectId) -> Result<Vec<Tattoo>> {
        Ok(self
            .whole_object(id)?
            .character
            .iter()
            .flat_map(|character| character.tattoos.clone())
            .collect())
    }

    /// What an object wears, or the cloth that it is.
    pub fn object_garments(&self, id: ObjectId) -> Result<Vec<Garment>> {
        Ok(self
            .whole_object(id)?
            .character
            .iter()
            .flat_map(|character| character.garments.clone())
            .collect())
    }

    /// Replaces an object's tattoos. Later ones lie over earlier ones.
    pub fn set_object_tattoos(&mut self, id: ObjectId, tattoos: &[Tattoo]) -> Result<()> {
        self.edit_character(id, |character| {
            character.tattoos = tattoos.into();
            Ok(())
        })
    }

    /// Replaces what an object wears, which is 16 garments at most. Each must have been made for its model.
    pub fn set_object_garments(&mut self, id: ObjectId, garments: &[Garment]) -> Result<()> {
        self.edit_character(id, |character| {
            character.garments = garments.into();
            Ok(())
        })
    }

    /// Where an animated object's joints stand at the latest tick, within its model.
    pub fn skeleton_pose(&self, id: ObjectId) -> Result<Pose> {
        self.pose_of(&*self.whole_object(id)?)
            .ok_or_else(|| Error::argument("object", "it is not animated"))
    }

    /// Makes `prop` a child of `holder` that follows one of its joints, at `transform` within that joint's
    /// axes. It does so until it is [given another parent](Self::set_object_parent), or none.
    pub fn attach_to_joint(
        &mut self,
        prop: ObjectId,
        holder: ObjectId,
        joint: &str,
        transform: Transform,
    ) -> Result<()> {
        transform.check()?;
        self.skeleton_pose(holder)?.joint(joint)?;
        self.set_object_parent(prop, Some(holder))?;
        self.animation
            .sockets
            .insert(prop.into(), Socket { holder: holder.into(), joint: joint.into(), transform });
        self.follow_holder(holder.into(), &[prop.into()], Travel::Jump);
        self.objects_changed();
        Ok(())
    }

    fn whole_object(&self, id: ObjectId) -> Result<Cow<'_, ObjectInstance>> {
        Ok(match self.slot(id) {
            Some(slot) => Cow::Borrowed(self.objects.object(slot)),
            None => Cow::Owned(self.colliders.whole_object(&self.stored(id)?)?),
        })
    }

    fn edit_character<T>(
        &mut self,
        id: ObjectId,
        edit: impl FnOnce(&mut Character) -> Result<T>,
    ) -> Result<T> {
        self.catch_up(id.into());
        let object = self.whole_object(id)?;
        let mut character = match object.character.as_deref() {
            Some(character) if character.is_cloth => {
                return Err(Error::argument("object", "it is cloth, with no body"));
            }
            Some(character) => character.clone(),
            None => Character {
                epoch: self.objects.seconds(),
                ..Character::new(Animator::new(&object.model)?)
            },
        };
        character.animator.advance_to(self.objects.seconds() - character.epoch);
        let outcome = edit(&mut character)?;
        character.edition = character.edition.wrapping_add(1).max(1);
        // The host may have put another animator in its place, with a clock of its own.
        character.epoch = self.objects.seconds() - character.animator.time();
        let (character, pose) = (character.checked()?, object.transform);
        ObjectInstance::check_pose(character.bounds, pose)?;
        let slot = self.slot_to_edit(id, |_| Ok(()))?;
        self.objects.set_model(slot, character.model().clone(), Some(Arc::new(character)))?;
        self.note_character(slot);
        self.objects_changed();
        Ok(outcome)
    }
}
