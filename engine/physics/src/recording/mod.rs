//! The recorder, and the reader that the visual debugger scrubs with.
//!
//! A recording is stored as a video is: a key tick holds every body, and the ticks after it hold
//! what changed. `docs/physics-debugger.md` gives the format.
//!
//! The tick's thread only makes flat copies (`capture`, `contacts`). Another turns shapes into
//! triangles (`shapes`), compresses and writes (`writer`).

mod blocks;
mod capture;
mod columns;
mod contacts;
mod data;
mod query_log;
mod reader;
mod recorder;
mod shapes;
mod state;
mod writer;

pub use blocks::TickSummary;
pub use data::{
    BodyKey, BodyStatus, QueryKind, RecordedBody, RecordedCollider, RecordedContact, RecordedEvent,
    RecordedHit, RecordedMotion, RecordedPart, RecordedPoint, RecordedPose, RecordedQuery,
    RecordedStep,
};
pub use reader::Recording;
pub use shapes::{RecordedShape, RecordedShapeKind};
pub use state::{ReplayedBody, ReplayedWorld};

pub(crate) use capture::{BodyLabel, key_of, pose_of};
pub(crate) use query_log::QueryLog;
pub(crate) use recorder::Recorder;
