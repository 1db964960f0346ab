//! How a model comes by its rig. A model is read at rest, and costs no more than any other for as
//! long as it stands still. Animation uses its skinned twin, which is made when it is first wanted.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{DMat4, Vec3};

use super::rig::{Clip, Influences, MorphDelta, Rig, Skeleton};
use super::{Model, ModelBuilder, ModelData, Submesh, Triangles};

#[derive(Default)]
pub enum Rigging {
    #[default]
    None,
    /// A broken rig keeps no model from standing still, so its fault is kept for whoever animates it.
    AtRest {
        rig: Box<Result<Rig, String>>,
        twin: OnceLock<Model>,
    },
    Skinned(Skin),
}

/// All that posing needs. A model's asset LODs share it.
pub struct AnimationSet {
    pub skeleton: Skeleton,
    pub clips: Vec<Clip>,
    /// For each joint, the most that a vertex strays if the joint is left at rest, in the model's units.
    pub joint_errors: Vec<f32>,
    /// For each clip, the highest speed of a vertex, in those units a second.
    pub clip_speeds: Vec<f32>,
}

/// For each submesh, the deltas of the vertices that one mesh level uses, in the order of those.
pub type MorphLevel = Vec<Vec<MorphDelta>>;

/// Where a model's morph targets are read from, a level at a time. They are no part of its mesh, so
/// that only the levels in use need be in memory.
#[derive(Clone)]
pub struct MorphSource {
    /// The same for all of a model's asset LODs.
    pub id: (u64, u32),
    /// It only reads, so a panic leaves nothing half done. Models were released as safe to unwind past.
    read: Arc<AssertUnwindSafe<Box<MorphReader>>>,
}

type MorphReader = dyn Fn(&SkinLevel) -> Result<MorphLevel, String> + Send + Sync;

impl MorphSource {
    pub fn new(
        read: impl Fn(&SkinLevel) -> Result<MorphLevel, String> + Send + Sync + 'static,
    ) -> Self {
        Self { id: (Self::new_owner(), 0), read: Arc::new(AssertUnwindSafe(Box::new(read))) }
    }

    /// A first half for [`Self::id`] that nothing else has.
    pub fn new_owner() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    /// It may wait for the disk.
    pub fn read(&self, level: &SkinLevel) -> Result<MorphLevel, String> {
        (self.read.0)(level)
    }
}

/// One mesh level, which all of a skinned model's submeshes have.
#[derive(Clone)]
pub struct SkinLevel {
    /// Among the levels of the whole model. An asset LOD lacks the first few.
    pub number: u32,
    pub error: f32,
    /// For each submesh, how many vertices the level uses. They are its first.
    pub vertices: Vec<u32>,
    pub deltas: u32,
}

#[derive(Clone)]
pub struct Skin {
    pub animation: Arc<AnimationSet>,
    /// For each vertex of each submesh.
    pub influences: Vec<Vec<Influences>>,
    /// The finest first.
    pub levels: Vec<SkinLevel>,
    pub morphs: MorphSource,
}

impl Skin {
    /// Without the levels that are finer than is needed to stay within `error`.
    pub(super) fn at_error(&self, error: f32) -> Self {
        let first = self.levels.iter().rposition(|level| level.error <= error).unwrap_or(0);
        let counts = self.influences.iter().zip(&self.levels[first].vertices);
        Self {
            animation: self.animation.clone(),
            influences: counts.map(|(all, count)| all[..*count as usize].to_vec()).collect(),
            levels: self.levels[first..].to_vec(),
            morphs: self.morphs.clone(),
        }
    }

    /// In memory, apart from its morph targets.
    pub(super) fn bytes(&self) -> usize {
        let AnimationSet { skeleton, clips, .. } = &*self.animation;
        let tracks = clips.iter().flat_map(|clip| &clip.tracks);
        let keys = tracks.map(|at| size_of_val(at) + 4 * at.times.len() + 16 * at.values.len());
        let marks = clips.iter().flat_map(|clip| &clip.marks).map(|(_, name)| name);
        let names = (skeleton.joints.iter().map(|joint| &joint.name))
            .chain(skeleton.morphs.iter().map(|morph| &morph.name))
            .chain(clips.iter().map(|clip| &clip.name).chain(marks));
        keys.sum::<usize>()
            + names.map(|name| name.len() + 96).sum::<usize>()
            + size_of_val(&skeleton.bones[..])
            + self.influences.iter().map(|all| size_of_val(&all[..])).sum::<usize>()
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Model {
    /// For a rig that is bound in its pose at rest, with no morph in use.
    pub fn from_rig(rig: Rig) -> Result<Self, String> {
        let mut builder = ModelBuilder::default();
        for (key, mesh) in rig.meshes.iter().enumerate() {
            let corners = mesh.indices.as_chunks().0.to_vec();
            let triangles = Triangles { vertices: mesh.vertices.clone(), corners };
            builder.add(Some(key), &mesh.material, &triangles, DMat4::IDENTITY)?;
        }
        Ok(builder.finish()?.with_rig(Ok(rig)))
    }

    /// For a model that has only just been made.
    pub(crate) fn with_rig(mut self, rig: Result<Rig, String>) -> Self {
        let data = Arc::get_mut(&mut self.0).expect("nothing shares a new model");
        data.rigging = Rigging::AtRest { rig: rig.into(), twin: OnceLock::new() };
        self
    }

    /// The same at rest, but it moves otherwise.
    pub fn with_other_rig(&self, rig: Rig) -> Self {
        Self::from_submeshes(self.0.submeshes.clone(), self.0.bounds).with_rig(Ok(rig))
    }

    /// `bounds` are around all its poses.
    pub fn skinned(submeshes: Vec<Submesh>, bounds: [Vec3; 2], skin: Skin) -> Self {
        let (collision, rigging) = (OnceLock::new(), Rigging::Skinned(skin));
        Self(ModelData { submeshes, bounds, collision, rigging, panes: OnceLock::new() }.into())
    }

    /// Sound or broken.
    pub fn has_rig(&self) -> bool {
        !matches!(self.0.rigging, Rigging::None)
    }

    /// Whether `other` is its skinned twin.
    pub fn is_twin(&self, other: &Self) -> bool {
        let Rigging::AtRest { twin, .. } = &self.0.rigging else { return false };
        twin.get().is_some_and(|twin| Arc::ptr_eq(&twin.0, &other.0))
    }

    #[inline]
    pub fn skin(&self) -> Option<&Skin> {
        if let Rigging::Skinned(skin) = &self.0.rigging { Some(skin) } else { None }
    }
}
