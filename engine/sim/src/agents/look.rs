//! What an agent looks like: a model, and the gait that it plays.

use std::sync::{Arc, OnceLock};

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::Result;
use rainshadow_world::views::characters::set_usual_feet;
use rainshadow_world::{Animator, Model, Motion, Object, Transform};

/// The clips that play unless others are named, each with the speed at which a person's feet do not slide.
const USUAL_GAIT: [(&str, f32); 3] = [("idle", 0.0), ("walk", 1.4), ("run", 4.0)];
const DEER_GAIT: [(&str, f32); 3] = [("idle", 0.0), ("walk", 1.0), ("run", 6.0)];

static PERSON: OnceLock<Look> = OnceLock::new();

#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Look {
    model: Model,
    /// It plays its gait from the start. Absent for a model with nothing to play.
    gait: Option<(Animator, Motion)>,
}

impl PartialEq for Look {
    fn eq(&self, other: &Self) -> bool {
        let motion = |look: &Self| look.gait.as_ref().map(|(_, motion)| motion.clone());
        Arc::ptr_eq(self.model.data(), other.model.data()) && motion(self) == motion(other)
    }
}

impl Look {
    /// The built-in person, which is made once.
    pub fn person() -> Result<Self> {
        match PERSON.get() {
            Some(look) => Ok(look.clone()),
            None => Self::new(Model::built_in("person")?, None)
                .map(|look| PERSON.get_or_init(|| look).clone()),
        }
    }

    /// The same, if it has been made.
    pub fn made_person() -> Option<&'static Self> {
        PERSON.get()
    }

    pub fn new(model: Model, gait: Option<Motion>) -> Result<Self> {
        let mut animator = match (Animator::new(&model), &gait) {
            (Err(_), None) => return Ok(Self { model, gait: None }),
            (animator, _) => animator?,
        };
        let Some(gait) = gait.or_else(|| usual_gait(&animator)) else {
            return Ok(Self { model, gait: None });
        };
        animator.play(gait.clone())?;
        set_usual_feet(&mut animator);
        Ok(Self { model, gait: Some((animator, gait)) })
    }

    /// As its objects have it.
    pub fn model(&self) -> &Model {
        self.gait.as_ref().map_or(&self.model, |(animator, _)| animator.model())
    }

    /// Whether an object shows it, and plays what it would.
    pub fn is_shown_by(&self, model: &Model, animator: Option<&Animator>) -> bool {
        let own = self.gait.as_ref().map(|(animator, _)| animator);
        Arc::ptr_eq(self.model().data(), model.data())
            && own.map(Animator::motion) == animator.map(Animator::motion)
    }

    /// Its model as GLB, which is empty for the built-in person, and its gait.
    pub fn write(&self, to: &mut Writer) -> Parsed<()> {
        let is_person = PERSON.get() == Some(self);
        to.list(&if is_person { Vec::new() } else { rainshadow_asset::export::glb(&self.model)? });
        to.each(&self.gait, |to, (animator, _)| to.list(&animator.to_bytes()));
        Ok(())
    }

    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let (glb, gait) = (from.bytes()?, from.option(Reader::bytes)?);
        if glb.is_empty() {
            return Self::person().map_err(|error| error.to_string());
        }
        let model = Model::from_bytes(glb).map_err(|error| error.to_string())?;
        let gait = gait.map(|bytes| Animator::from_bytes(&model, bytes)).transpose()?;
        Self::new(model, gait.and_then(|animator| animator.motion()))
            .map_err(|error| error.to_string())
    }

    /// Its clips start `phase` seconds in, so that a crowd does not march in step.
    pub fn object(&self, pose: Transform, phase: f64) -> Result<Object> {
        let Some((animator, gait)) = &self.gait else {
            return Ok(Object::new(self.model.clone(), pose));
        };
        let mut animator = animator.clone();
        animator.play(gait.clone().start(phase))?;
        Ok(Object::animated(animator, pose))
    }
}

fn usual_gait(animator: &Animator) -> Option<Motion> {
    let is_deer = animator.joints().any(|joint| joint == "fore_hoof_l");
    let find = |(name, speed): (&str, f32)| {
        Some((animator.clips().position(|(own, _)| own.eq_ignore_ascii_case(name))?, speed))
    };
    let clips =
        Vec::from_iter(if is_deer { DEER_GAIT } else { USUAL_GAIT }.into_iter().filter_map(find));
    (!clips.is_empty()).then(|| Motion::gait(clips))
}
