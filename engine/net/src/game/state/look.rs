//! An object's look: all of it but its pose, as far as it differs from what the world's files say.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rainshadow_physics::Physics;
use rainshadow_world::views::characters::Character;
use rainshadow_world::views::objects::{HeldObject, ObjectInstance};
use rainshadow_world::{Flags, ThingId, World};
use serde::{Deserialize, Serialize};

use super::assets::AssetNumbers;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// The files keep it in memory.
    #[default]
    Resident,
    /// The files have it in the cell at this place.
    Streamed([f32; 3]),
    Added {
        name: String,
        casts_shadow: bool,
        blocks_rain: bool,
        clears_plants: bool,
        ground_blend: f32,
    },
    /// It shows an agent or a player. Its gait follows its speed.
    Figure,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ModelChoice {
    Asset(u64),
    /// One that every client has, with its gait.
    Figure(u64),
    /// It is nothing but this garment.
    Cloth(u64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TattooInk {
    pub texture: u64,
    pub part: u8,
    /// Its centre, size, angle, tint and opacity.
    pub figures: [f32; 9],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costume {
    /// Empty for a ragdoll, and for a figure that plays its own gait.
    pub animator: Vec<u8>,
    /// Each is absent if it is as the files have it.
    pub garments: Option<Vec<u64>>,
    pub tattoos: Option<Vec<TattooInk>>,
}

/// What is absent is as the files have it, or else as a new object does. Saves hold this, so it can never change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub origin: Origin,
    pub model: Option<ModelChoice>,
    pub scale: Option<[f64; 3]>,
    pub flags: Option<u8>,
    pub tint: Option<[f32; 3]>,
    pub emission: Option<[f32; 3]>,
    pub is_visible: Option<bool>,
    /// Its parent, if it has one, and the joint of that which it follows.
    pub parent: Option<Option<(u64, Option<String>)>>,
    pub costume: Option<Costume>,
    pub body: Option<Option<Vec<u8>>>,
    pub is_ragdoll: bool,
    /// Its radius, and the heights of its ends, in millimetres.
    pub capsule: Option<[i32; 3]>,
}

/// A look with the tick at which it was taken, by which its clips are brought up to date.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DatedLook {
    pub tick: u32,
    pub look: Look,
}

/// Whatever moves gets that flag by itself, at both ends.
pub fn steady_flags(flags: Flags) -> u8 {
    flags.bits() & !Flags::MOVING.bits()
}

/// While these stay the same, so does the world's part of a look. They are quick to compare.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct LookTraits {
    model: usize,
    edition: u32,
    scale: DVec3,
    colours: [Vec3; 2],
    flags: u8,
    is_visible: bool,
    parent: Option<(ThingId, Option<usize>)>,
}

impl LookTraits {
    #[inline]
    pub fn of(
        HeldObject { object, local, parent, joint, is_visible, .. }: &HeldObject<'_>,
    ) -> Self {
        Self {
            model: Arc::as_ptr(object.model.data()).addr(),
            edition: object.character.as_ref().map_or(0, |character| character.edition),
            scale: local.scale,
            colours: [object.tint, object.emission],
            flags: steady_flags(object.flags),
            is_visible: *is_visible,
            parent: parent.map(|id| (id, joint.map(|name| name.as_ptr().addr()))),
        }
    }
}

fn unless<T: PartialEq>(now: T, usual: T) -> Option<T> {
    (now != usual).then_some(now)
}

pub fn has_model_of(one: &ObjectInstance, other: &ObjectInstance) -> bool {
    Arc::ptr_eq(one.model.data(), other.model.data()) || other.model.is_twin(&one.model)
}

pub fn family(held: &HeldObject<'_>) -> Option<(u64, Option<String>)> {
    held.parent.map(|id| (id.to_bits(), held.joint.map(str::to_owned)))
}

impl Look {
    pub fn of(
        world: &World,
        physics: &Physics,
        held: &HeldObject<'_>,
        assets: &mut AssetNumbers,
    ) -> Self {
        let (object, id) = (held.object, held.object.id);
        let (filed, character) = (world.filed_object(id), object.character.as_deref());
        let origin = match filed {
            Some(_) if world.is_resident(id) => Origin::Resident,
            Some(filed) => Origin::Streamed(filed.object.centre.as_vec3().into()),
            None if object.is_agent => Origin::Figure,
            None => Origin::Added {
                name: world.held_name(id).unwrap_or_default().into(),
                casts_shadow: object.casts_shadow,
                blocks_rain: object.blocks_rain,
                clears_plants: held.clears_plants,
                ground_blend: object.ground_blend,
            },
        };
        let is_as_filed = filed.is_some_and(|filed| has_model_of(object, filed.object));
        let figure = assets
            .figure(&object.model, character.map(|own| &own.animator))
            .filter(|_| object.is_agent);
        let model = (!is_as_filed).then(|| match (character.filter(|own| own.is_cloth), figure) {
            (Some(cloth), _) => ModelChoice::Cloth(assets.garment(&cloth.garments[0])),
            (None, Some((figure, _))) => ModelChoice::Figure(figure),
            (None, None) => ModelChoice::Asset(assets.model(&object.model)),
        });
        let is_ragdoll = physics.is_ragdoll(id);
        let is_known = is_as_filed || figure.is_some_and(|(_, plays_alike)| plays_alike);
        let costume =
            character.filter(|own| !own.is_cloth && (own.edition > 0 || !is_known)).map(|own| {
                let filed = filed
                    .filter(|_| is_as_filed)
                    .and_then(|filed| filed.object.character.as_deref());
                Costume::of(own, filed, (!is_ragdoll).then(|| world.object_seconds()), assets)
            });
        let ([body, filed_body], was) = (physics.bodies_of(id), filed.map(|filed| filed.object));
        let millimetres = |(radius, [bottom, top]): (f64, [f64; 2])| {
            [radius, bottom, top].map(|it| (it * 1e3).round() as i32)
        };
        Self {
            model,
            scale: unless(held.local.scale, filed.map_or(DVec3::ONE, |filed| filed.local.scale))
                .map(Into::into),
            flags: match (&origin, was) {
                (_, Some(was)) => unless(steady_flags(object.flags), steady_flags(was.flags)),
                (Origin::Figure, _) => unless(steady_flags(object.flags), 0),
                _ => unless(object.flags.bits(), 0),
            },
            tint: unless(object.tint, was.map_or(Vec3::ONE, |was| was.tint)).map(Into::into),
            emission: unless(object.emission, was.map_or(Vec3::ZERO, |was| was.emission))
                .map(Into::into),
            is_visible: unless(held.is_visible, filed.is_none_or(|filed| filed.is_visible)),
            parent: unless(family(held), filed.as_ref().and_then(family)),
            costume,
            body: unless(body, filed_body).map(|body| body.map(|own| own.to_bytes())),
            is_ragdoll,
            capsule: physics.capsule_of(id).map(millimetres),
            origin,
        }
    }

    /// The numbers of the assets that it needs.
    pub fn assets(&self) -> impl Iterator<Item = u64> {
        let model = match self.model {
            Some(ModelChoice::Asset(id) | ModelChoice::Cloth(id)) => Some(id),
            _ => None,
        };
        let garments = self.costume.iter().flat_map(|own| own.garments.iter().flatten().copied());
        let tattoos = self.costume.iter().flat_map(|own| own.tattoos.iter().flatten());
        model.into_iter().chain(garments).chain(tattoos.map(|ink| ink.texture))
    }
}

impl Costume {
    /// `seconds` is the objects' time, if its clips are wanted.
    fn of(
        own: &Character,
        filed: Option<&Character>,
        seconds: Option<f64>,
        assets: &mut AssetNumbers,
    ) -> Self {
        let animator = seconds.map(|seconds| {
            let mut animator = own.animator.clone();
            animator.advance_to(seconds - own.epoch);
            animator.to_bytes()
        });
        let [_, same_tattoos, same_garments] = filed
            .map_or([false, own.tattoos.is_empty(), own.garments.is_empty()], |filed| {
                own.likeness(filed)
            });
        let garments =
            (!same_garments).then(|| own.garments.iter().map(|it| assets.garment(it)).collect());
        let tattoos = own.tattoos.iter().map(|tattoo| TattooInk {
            texture: assets.texture(&tattoo.image),
            part: tattoo.part as u8,
            figures: bytemuck::cast(tattoo.look),
        });
        Self {
            animator: animator.unwrap_or_default(),
            garments,
            tattoos: (!same_tattoos).then(|| tattoos.collect()),
        }
    }
}
