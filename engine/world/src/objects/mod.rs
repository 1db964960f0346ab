//! Objects, which place models in a world.

mod debris;
mod family;
mod flags;
mod instance;
mod motion;
mod object;
mod preparation;
mod set;
mod transform;

pub(crate) use debris::DebrisPool;
pub use debris::{ChipId, DrawnObjects, MOST_CHIPS};
pub(crate) use family::MAX_GENERATIONS;
pub use flags::Flags;
pub use instance::ObjectInstance;
pub(crate) use motion::Travel;
pub(crate) use object::{EMISSIONS, TINTS, check_colour};
pub use object::{Object, ObjectId};
pub use set::ObjectSet;
pub use transform::Transform;
