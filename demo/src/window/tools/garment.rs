//! Painting a garment's maps. A recipe's dabs lie on the mesh at rest, so that is shown in its wearer's place.

use rainshadow::glam::DVec3;
use rainshadow::{Garment, GarmentMap, Object, ObjectId, World};

use super::Workbench;
use crate::Result;

/// Of the radius: how far apart the dabs of a drag are.
const SPACING: f64 = 0.4;
/// For one move of the pointer.
const MOST_DABS: f64 = 32.0;

pub struct GarmentBrush {
    pub map: GarmentMap,
    pub value: f64,
    /// In metres.
    pub radius: f64,
    wearer: ObjectId,
    /// The garment, and the object that shows it.
    shown: Option<(Garment, GarmentMap, ObjectId)>,
    latest: Option<DVec3>,
}

impl GarmentBrush {
    pub fn new(wearer: ObjectId, map: GarmentMap) -> Self {
        Self { map, value: 0.1, radius: 0.08, wearer, shown: None, latest: None }
    }

    /// Call it in every frame, with the garment as its files now have it.
    pub fn show(&mut self, world: &mut World, garment: &Garment) -> Result<()> {
        if self.shown.as_ref().is_none_or(|(own, map, _)| own != garment || *map != self.map) {
            let object = world.add_object(Object::new(
                garment.painted(self.map),
                world.object_pose(self.wearer)?,
            ))?;
            self.shown
                .replace((garment.clone(), self.map, object))
                .into_iter()
                .for_each(|(.., old)| _ = world.remove_object(old));
        }
        if world.is_object_visible(self.wearer)? {
            world.set_object_visible(self.wearer, false)?;
        }
        Ok(())
    }

    /// Neither object is there if the world has been replaced.
    pub fn put_away(self, world: &mut World) {
        self.shown.into_iter().for_each(|(.., object)| _ = world.remove_object(object));
        _ = world.set_object_visible(self.wearer, true);
    }

    pub fn drag(&mut self, Workbench { editor, world, pointer }: &mut Workbench<'_>) -> Result<()> {
        let Some((garment, _, object)) = &self.shown else { return Ok(()) };
        let Some(hit) = pointer.hit(world).filter(|hit| hit.id == Some((*object).into())) else {
            return Ok(());
        };
        if self.latest.is_some_and(|latest| latest.distance(hit.position) < SPACING * self.radius) {
            return Ok(());
        }
        let (from, pose) = (
            self.latest.replace(hit.position).unwrap_or(hit.position),
            world.object_pose(*object)?,
        );
        let dabs =
            (from.distance(hit.position) / (SPACING * self.radius)).clamp(1.0, MOST_DABS) as u32;
        editor.begin_gesture();
        for dab in 1..=dabs {
            let place = from.lerp(hit.position, f64::from(dab) / f64::from(dabs));
            let centre = pose.rotation.inverse() * (place - pose.position) / pose.scale;
            let (path, radius) = (garment.recipe().path(), self.radius / pose.scale.x.abs());
            editor.paint_garment(world, path, (self.map, self.value), centre, radius)?;
        }
        Ok(())
    }

    pub fn lift(&mut self) {
        self.latest = None;
    }
}
