//! A bounding volume hierarchy (BVH) in double precision, kept as an R-tree.

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeObject, SelectionFunction};

use super::Bounds;

type Leaf = GeomWithData<Rectangle<[f64; 3]>, u32>;

/// A bounding volume hierarchy over numbered boxes.
#[derive(Default)]
pub struct Bvh(RTree<Leaf>);

impl Bvh {
    pub fn new(boxes: impl Iterator<Item = Bounds>) -> Self {
        let leaf = |(bounds, index): (Bounds, u32)| {
            Leaf::new(Rectangle::from_corners(bounds.min.into(), bounds.max.into()), index)
        };
        Self(RTree::bulk_load(boxes.zip(0..).map(leaf).collect()))
    }

    /// The boxes that pass `test`, which must also pass any box around one of them.
    pub fn select(&self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = usize> {
        self.0.locate_with_selection_function(Selection(test)).map(|leaf| leaf.data as usize)
    }
}

struct Selection<F>(F);

impl<F: Fn(Bounds) -> bool> SelectionFunction<Leaf> for Selection<F> {
    fn should_unpack_parent(&self, envelope: &AABB<[f64; 3]>) -> bool {
        self.0(Bounds { min: envelope.lower().into(), max: envelope.upper().into() })
    }

    fn should_unpack_leaf(&self, leaf: &Leaf) -> bool {
        self.should_unpack_parent(&leaf.envelope())
    }
}
