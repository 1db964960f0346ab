//! What the depth maps need to know of a world's geometry: where the still part has changed, and
//! where the moving part is.

use rainshadow_core::change_log::ChangeLog;
use rainshadow_core::geometry::Bounds;

/// Beyond this many boxes in a frame, the rest are merged into one.
const MOST_BOXES: usize = 256;

/// What a depth map is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DepthMapKind {
    Shadow,
    /// The objects that keep rain off.
    Shelter,
    /// The terrain alone, which rain lands on.
    Ground,
    /// What crosses the water.
    Hull,
    /// The crowns of plants, which keep some rain off.
    Canopy,
}

/// Still things are kept in a depth map, and moving ones are drawn over them in every frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mobility {
    Still,
    Moving,
}

/// The passes that something takes part in, as bits.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Roles(pub u32);

impl Roles {
    pub const NONE: Self = Self(0);
    /// The camera sees it.
    pub const PICTURE: Self = Self(1);
    /// It is awake, or flagged as moving. It bends plants, and TAA watches for what it uncovers.
    pub const MOVER: Self = Self(2);
    pub const ALL_STILL: Self = Self(0b01_0101_0101 << 2);
    pub const ALL_MOVING: Self = Self(Self::ALL_STILL.0 << 1);

    pub const fn of(kind: DepthMapKind, mobility: Mobility) -> Self {
        Self(4 << (2 * kind as u32 + mobility as u32))
    }

    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }
}

impl std::ops::BitOr for Roles {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A box of the world, and the passes that its contents take part in.
#[derive(Clone, Copy)]
pub(crate) struct CasterBox {
    pub bounds: Bounds,
    pub roles: Roles,
}

/// A short list of boxes that covers all that was added to it.
#[derive(Clone, Default)]
pub(crate) struct CasterBoxes(Vec<CasterBox>);

impl CasterBoxes {
    #[inline]
    pub fn add(&mut self, new: CasterBox) {
        match self.0.get_mut(MOST_BOXES) {
            Some(rest) => {
                (rest.bounds, rest.roles) = (rest.bounds.union(new.bounds), rest.roles | new.roles);
            }
            None => self.0.push(new),
        }
    }

    pub fn with_role(&self, role: Roles) -> impl Iterator<Item = Bounds> {
        self.0.iter().filter(move |entry| entry.roles.meets(role)).map(|entry| entry.bounds)
    }

    pub fn add_to(self, log: &mut CasterLog) {
        self.0.into_iter().for_each(|change| log.add(change));
    }
}

/// Where still things have come, gone or changed.
pub(crate) type CasterLog = ChangeLog<CasterBox, 4096>;

#[derive(Clone, Copy)]
pub(crate) struct Casters<'a> {
    /// A change to this spoils every map at once.
    pub version: u64,
    /// Cells and plants stream all the time, so a shadow map may put off a change to this.
    pub streamed_version: u64,
    pub changes: &'a CasterLog,
    pub movers: &'a CasterBoxes,
    /// Whether anything at all differs from the last frame.
    pub has_changed: bool,
    /// Then every map has to be exactly as if it were drawn afresh.
    pub is_at_rest: bool,
}

impl Casters<'_> {
    /// The changes to one kind of map since `revision`, which it brings up to date. `None` says that
    /// they are no longer known.
    pub fn take_changes(&self, revision: &mut u64, kind: DepthMapKind) -> Option<Vec<Bounds>> {
        let since = self.changes.since(std::mem::replace(revision, self.changes.revision()))?;
        let role = Roles::of(kind, Mobility::Still);
        Some(since.filter(|change| change.roles.meets(role)).map(|change| change.bounds).collect())
    }
}
