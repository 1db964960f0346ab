//! Ground on which nothing grows: roads, and the footprints of objects.

use std::sync::Arc;

use glam::DVec2;
use rainshadow_core::geometry::Area;
use rstar::{AABB, RTree, RTreeObject};

/// A rectangle, turned any way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ExclusionZone {
    pub centre: DVec2,
    /// The unit vector along its first side.
    pub heading: DVec2,
    pub half_size: DVec2,
    /// The least and the greatest Y of what stands there.
    pub heights: [f64; 2],
    /// The most clearance that it asks of any plant.
    pub reach: f64,
}

impl ExclusionZone {
    pub fn strip([start, end]: [DVec2; 2], half_width: f64) -> Self {
        // A little longer than its stretch, to close the outside of a bend.
        let half_size = DVec2::new(start.distance(end) / 2.0 + 0.05 * half_width, half_width);
        Self {
            centre: start.midpoint(end),
            heading: (end - start).normalize_or(DVec2::X),
            half_size,
            heights: [f64::NEG_INFINITY, f64::INFINITY],
            reach: f64::INFINITY,
        }
    }

    pub fn area(&self) -> Area {
        let along = self.heading.abs();
        Area::around(
            self.centre,
            along * self.half_size.x + DVec2::new(along.y, along.x) * self.half_size.y,
        )
    }

    /// Whether a plant that spans `heights`, and likes `clearance` around it, keeps away from a place.
    pub fn excludes(&self, point: DVec2, [foot, top]: [f64; 2], clearance: f64) -> bool {
        /// In metres. A building on a slope stands a little over or under the ground beside it.
        const SLACK: f64 = 3.0;
        /// The ground may fall away from the plant by this much a metre.
        const FALL: f64 = 0.5;
        let distance = self.distance_to(point);
        let is_level_with =
            self.heights[0] < top + SLACK && self.heights[1] > foot - SLACK - FALL * distance;
        is_level_with && distance <= clearance.min(self.reach)
    }

    fn distance_to(&self, point: DVec2) -> f64 {
        let offset = point - self.centre;
        let local = DVec2::new(offset.dot(self.heading), offset.dot(self.heading.perp()));
        (local.abs() - self.half_size).max(DVec2::ZERO).length()
    }
}

impl RTreeObject for ExclusionZone {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        self.area().envelope()
    }
}

#[derive(Clone, Copy)]
pub(crate) enum ZoneEdit {
    Come(ExclusionZone),
    Gone(ExclusionZone),
}

impl ZoneEdit {
    pub fn area(&self) -> Area {
        let (Self::Come(zone) | Self::Gone(zone)) = self;
        zone.area()
    }
}

/// An R-tree of zones, which takes in its edits when it is next asked for.
#[derive(Default)]
pub(crate) struct ZoneTree {
    tree: Option<Arc<RTree<ExclusionZone>>>,
    edits: Vec<ZoneEdit>,
}

impl ZoneTree {
    pub fn edit(&mut self, edit: ZoneEdit) {
        match &self.tree {
            // Loading in bulk is some ten times as quick for each zone.
            Some(tree) if self.edits.len() < 16 + tree.size() / 8 => self.edits.push(edit),
            _ => *self = Self::default(),
        }
    }

    /// `all` gives every zone, if it has to start afresh.
    pub fn get(&mut self, all: impl FnOnce() -> Vec<ExclusionZone>) -> Arc<RTree<ExclusionZone>> {
        let tree = self.tree.get_or_insert_with(|| RTree::bulk_load(all()).into());
        for edit in self.edits.drain(..) {
            match edit {
                ZoneEdit::Come(zone) => Arc::make_mut(tree).insert(zone),
                ZoneEdit::Gone(zone) => _ = Arc::make_mut(tree).remove(&zone),
            }
        }
        tree.clone()
    }
}
