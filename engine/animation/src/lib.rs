//! Animates models: clips, blending, morph targets, root motion, feet and cloth. It has no GPU code,
//! and knows of no world. `rainshadow-world` re-exports all of it that is stable.
//!
//! ```
//! use std::time::Duration;
//! use rainshadow_animation::{Animator, Model, Motion};
//!
//! let mut animator = Animator::new(&Model::built_in("person")?)?;
//! animator.play(Motion::gait([("idle", 0.0), ("walk", 1.4), ("run", 4.0)]))?;
//! animator.set_speed(2.0)?;
//! animator.advance(Duration::from_millis(300));
//! let head = animator.pose().joint("head")?.translation;
//! assert!((1.3..1.8).contains(&head.y));
//! # Ok::<(), rainshadow_animation::Error>(())
//! ```

#![warn(missing_docs)]

mod animator;
mod blend;
mod cloth;
mod feet;
mod hierarchy;
mod ink;
mod keyframes;
mod names;
mod pose;
mod retarget;
mod root_motion;
mod skinned;
mod surface;
mod tattoo;

pub use animator::{AnimationStep, Animator, Mark, Motion};
pub use blend::JointMask;
pub use cloth::{Garment, GarmentMap, GarmentRecipe};
pub use feet::Footing;
pub use names::NameOrIndex;
pub use pose::Pose;
pub use rainshadow_asset::model::Model;
pub use rainshadow_core::error::Error;
pub use retarget::Clips;
pub use root_motion::RootMotion;
pub use tattoo::{BodyPart, Tattoo};

#[doc(hidden)]
pub use animator::{Cadence, MORPH_WEIGHTS, RATES, STARTS};
#[doc(hidden)]
pub use cloth::{Cloth, ClothInputs, WeakGarment};
#[doc(hidden)]
pub use tattoo::TattooLook;
