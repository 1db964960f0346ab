//! Level ground that the world's files make for good: river beds, basins and the pads of buildings.

use rainshadow_core::geometry::{Area, Bounds, Bvh};

use crate::terrain::RoadBed;

#[derive(Default)]
pub(crate) struct Earthworks {
    beds: Vec<RoadBed>,
    index: Bvh,
}

impl Earthworks {
    pub fn new(beds: Vec<RoadBed>) -> Self {
        let index = Bvh::new(beds.iter().map(|bed| Bounds::over(bed.area(), [0.0; 2])));
        Self { beds, index }
    }

    /// The box around them all.
    pub fn area(&self) -> Option<Area> {
        self.beds.iter().map(RoadBed::area).reduce(Area::union)
    }

    /// Those that touch `area`, in their order.
    pub fn near(&self, area: Area) -> impl Iterator<Item = &RoadBed> {
        let mut near = Vec::from_iter(self.index.select(|bounds| bounds.area().touches(area)));
        near.sort_unstable();
        near.into_iter().map(|index| &self.beds[index])
    }
}
