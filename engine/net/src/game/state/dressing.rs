//! Making an object as a look describes it. Only what differs is touched.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3};
use rainshadow_core::geometry::Bounds;
use rainshadow_physics::{Body, Physics};
use rainshadow_world::views::characters::Character;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::region::RegionView;
use rainshadow_world::{
    Animator, BodyPart, Flags, Model, Object, ObjectId, Tattoo, ThingId, Transform, World,
};

use super::assets::AssetStore;
use super::look::{Costume, Look, ModelChoice, Origin, family, steady_flags};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// One that is stood up again goes back to its clips over this long.
const RISING: Duration = Duration::from_millis(400);

pub enum Dressed {
    /// With its scale.
    Done(ObjectId, DVec3),
    /// Its assets or its parent have yet to come.
    Waiting,
}

/// Knowing its cell spares reading all the others.
pub fn find_object(world: &World, id: ThingId, origin: &Origin) -> Option<ObjectId> {
    if let Origin::Streamed(centre) = origin
        && ObjectView::of(world).added().slot_of(id).is_none()
    {
        let near = Bounds::of_point(Vec3::from(*centre).into()).grown(1.0);
        _ = RegionView::of(world, near).and_then(|region| region.stored_objects());
    }
    let is_filed = matches!(origin, Origin::Resident | Origin::Streamed(_));
    (is_filed || ObjectView::of(world).added().slot_of(id).is_some())
        .then(|| world.object_id(id).ok())?
}

/// Such a prop is moved by its holder's clips, and by nothing else.
pub fn is_on_joint(world: &World, id: ThingId) -> bool {
    let held = ObjectView::of(world).added().slot_of(id).and_then(|slot| world.held_object(slot));
    held.is_some_and(|held| held.joint.is_some())
}

/// An object as the files have it, or as a new one is.
struct Usual {
    model: Option<Model>,
    character: Option<Arc<Character>>,
    scale: DVec3,
    flags: Flags,
    colours: [Vec3; 2],
    is_visible: bool,
    parent: Option<(u64, Option<String>)>,
}

impl Usual {
    fn of(world: &World, id: ThingId) -> Self {
        let filed = world.filed_object(id);
        let object = filed.map(|filed| filed.object);
        Self {
            model: object.map(|own| own.model.clone()),
            character: object.and_then(|own| own.character.clone()),
            scale: filed.map_or(DVec3::ONE, |filed| filed.local.scale),
            flags: object.map_or(Flags::NONE, |own| own.flags),
            colours: object.map_or([Vec3::ONE, Vec3::ZERO], |own| [own.tint, own.emission]),
            is_visible: filed.is_none_or(|filed| filed.is_visible),
            parent: filed.as_ref().and_then(family),
        }
    }
}

/// An object that is not there is made, at `pose`. Its clips are `age` further on than the look has them.
pub fn dress(
    (world, physics): (&mut World, &mut Physics),
    id: ThingId,
    look: &Look,
    (pose, age): (Transform, Duration),
    assets: &mut AssetStore,
) -> Outcome<Dressed> {
    let parent = look.parent.clone().flatten().map(|(id, _)| ThingId::from_bits(id));
    if look.assets().any(|asset| !assets.assets.contains_key(&asset))
        || parent.is_some_and(|parent| !can_hold(world, parent, id))
    {
        return Ok(Dressed::Waiting);
    }
    let object = match find_object(world, id, &look.origin) {
        Some(found) => world.hold_object(found)?.0,
        None => create(
            world,
            id,
            look,
            pose.with_scale(look.scale.map_or(DVec3::ONE, Into::into)),
            assets,
        )?,
    };
    let usual = Usual::of(world, id);
    if physics.is_ragdoll(id) && !look.is_ragdoll {
        physics.end_ragdoll(world, object, RISING)?;
    }
    if !physics.is_ragdoll(id) {
        set_model(world, object, look, (&usual, age), assets)?;
    }
    let scale = set_style(world, object, look, &usual, pose)?;

    let [body, filed_body] = physics.bodies_of(id);
    let wanted = match &look.body {
        Some(own) => own.as_deref().map(Body::from_bytes).transpose()?,
        None => filed_body,
    };
    if body != wanted {
        physics.set_body(world, object, wanted)?;
    }
    if look.is_ragdoll && !physics.is_ragdoll(id) {
        physics.start_ragdoll(world, object, DVec3::ZERO)?;
    }
    if look.capsule.is_some() != physics.capsule_of(id).is_some() {
        let metres =
            look.capsule.map(|all| all.map(|length| f64::from(length.clamp(1, 100_000)) / 1e3));
        physics.set_capsule(object, metres.map(|[radius, bottom, top]| (radius, [bottom, top])));
    }
    Ok(Dressed::Done(object, scale))
}

/// Where two have changed places, the old child has to hear first that it is one no longer.
fn can_hold(world: &World, parent: ThingId, child: ThingId) -> bool {
    let first =
        ObjectView::of(world).added().slot_of(parent).and_then(|_| world.object_id(parent).ok());
    let mut line = std::iter::successors(first, |own| world.object_parent(*own).ok()?);
    first.is_some() && line.all(|own| ThingId::from(own) != child)
}

fn create(
    world: &mut World,
    id: ThingId,
    look: &Look,
    pose: Transform,
    assets: &mut AssetStore,
) -> Outcome<ObjectId> {
    let object = match look.model.ok_or("this world lacks it")? {
        ModelChoice::Asset(model) => Object::new(assets.model(model)?, pose),
        // Their ids keep a crowd out of step.
        ModelChoice::Figure(figure) => {
            assets.figure(figure)?.object(pose, (id.to_bits() % 1000) as f64 / 100.0)?
        }
        ModelChoice::Cloth(garment) => Object::cloth(assets.garment(garment, None)?, pose)?,
    };
    Ok(match &look.origin {
        Origin::Figure => world.add_agent_object(id, object)?,
        Origin::Added { name, casts_shadow, blocks_rain, clears_plants, ground_blend } => {
            let object = object.name(name).casts_shadow(*casts_shadow).blocks_rain(*blocks_rain);
            world.add_object_as(
                id,
                object.clears_plants(*clears_plants).ground_blend((*ground_blend).into()),
            )?
        }
        Origin::Resident | Origin::Streamed(_) => return Err("this world lacks it".into()),
    })
}

fn set_model(
    world: &mut World,
    object: ObjectId,
    look: &Look,
    (usual, age): (&Usual, Duration),
    assets: &mut AssetStore,
) -> Outcome<()> {
    let model = match look.model {
        Some(ModelChoice::Cloth(_)) => return Ok(()),
        Some(ModelChoice::Asset(model)) => assets.model(model)?,
        Some(ModelChoice::Figure(figure)) => assets.figure(figure)?.model().clone(),
        None => usual.model.clone().ok_or("it has no model")?,
    };
    let filed = usual.character.as_deref().filter(|_| look.model.is_none());
    let set = ObjectView::of(world).added();
    let now = set.slot_of(object.into()).and_then(|slot| set.occupant(slot)).ok_or("it is gone")?;
    let edition = now.character.as_ref().map(|own| own.edition);
    let is_animated = look.costume.is_some()
        || filed.is_some()
        || matches!(look.model, Some(ModelChoice::Figure(_)));
    let has_model =
        Arc::ptr_eq(now.model.data(), model.data()) || is_animated && model.is_twin(&now.model);
    if !has_model {
        world.set_object_model(object, model.clone())?;
    }
    let untouched = Costume { animator: Vec::new(), garments: None, tattoos: None };
    let is_changed = filed.is_some() && (!has_model || edition != Some(0));
    let Some(costume) = look.costume.as_ref().or(is_changed.then_some(&untouched)) else {
        return Ok(());
    };

    let animator = match (&costume.animator[..], filed) {
        ([], None) => None,
        ([], Some(filed)) => Some((filed.animator.clone(), world.object_seconds() - filed.epoch)),
        (bytes, _) => {
            let own = Animator::from_bytes(&model, bytes)?;
            let time = own.time() + age.as_secs_f64();
            Some((own, time))
        }
    };
    // What the old body wore may not fit the new.
    let garments = match &costume.garments {
        Some(all) => {
            all.iter().map(|id| assets.garment(*id, Some(&model))).collect::<Result<_, _>>()?
        }
        None => filed.map(|filed| filed.garments.clone()).unwrap_or_default(),
    };
    let tattoos = match &costume.tattoos {
        Some(all) => {
            let tattoo = |ink: &super::look::TattooInk| -> Outcome<Tattoo> {
                let (_, part) =
                    *BodyPart::ALL.get(usize::from(ink.part)).ok_or("it has no such part")?;
                Ok(Tattoo {
                    image: assets.texture(ink.texture)?,
                    part,
                    look: bytemuck::cast(ink.figures),
                })
            };
            all.iter().map(tattoo).collect::<Outcome<_>>()?
        }
        None => filed.map(|filed| filed.tattoos.clone()).unwrap_or_default(),
    };
    if let Some((mut animator, time)) = animator {
        animator.advance_to(time);
        world.edit_animator(object, |own| {
            *own = animator;
            Ok(())
        })?;
    }
    world.set_object_garments(object, &garments)?;
    Ok(world.set_object_tattoos(object, &tattoos)?)
}

/// Returns its scale.
fn set_style(
    world: &mut World,
    object: ObjectId,
    look: &Look,
    usual: &Usual,
    pose: Transform,
) -> Outcome<DVec3> {
    let slot = ObjectView::of(world).added().slot_of(object.into());
    let now = slot.and_then(|slot| world.held_object(slot)).ok_or("it is gone")?;
    let (local, flags, colours) =
        (now.local, now.object.flags, [now.object.tint, now.object.emission]);
    let (is_visible, parent) = (now.is_visible, family(&now));

    let moving = flags.bits() & Flags::MOVING.bits();
    let wanted = Flags::from_byte(look.flags.unwrap_or(steady_flags(usual.flags)) | moving);
    if flags != wanted {
        world.set_object_flags(object, wanted)?;
    }
    let wanted = [
        look.tint.map_or(usual.colours[0], Into::into),
        look.emission.map_or(usual.colours[1], Into::into),
    ];
    if colours != wanted {
        world.set_object_tint(object, wanted[0])?;
        world.set_object_emission(object, wanted[1])?;
    }
    if is_visible != look.is_visible.unwrap_or(usual.is_visible) {
        world.set_object_visible(object, !is_visible)?;
    }
    let scale = look.scale.map_or(usual.scale, Into::into);
    let (wanted, pose) = (look.parent.as_ref().unwrap_or(&usual.parent), pose.with_scale(scale));
    let holder =
        wanted.as_ref().map(|(id, _)| world.object_id(ThingId::from_bits(*id))).transpose()?;
    match (holder, wanted) {
        (Some(holder), Some((_, Some(joint)))) => {
            world.attach_to_joint(object, holder, joint, pose)?
        }
        _ if parent != *wanted => {
            world.set_object_parent(object, holder)?;
            world.teleport_object(object, pose)?;
        }
        _ if local.scale != scale => world.move_object(object, local.with_scale(scale))?,
        _ => {}
    }
    Ok(scale)
}
