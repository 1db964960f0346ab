//! The keys of the world file for bodies, blasts and joints. Breaking and the settings read their own.

mod blasts;
mod bodies;
mod joints;

pub use blasts::FiledBlasts;
pub use bodies::FiledBody;
pub use joints::{FiledJoint, FiledJoints};
