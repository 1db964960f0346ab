//! Rectangles of a depth map's texels.

use glam::UVec2;

/// Each takes a pass of its own, so more than this many are drawn as one.
const MOST_REGIONS: usize = 4;

/// It is never empty, and `max` lies just outside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TexelRegion {
    pub min: UVec2,
    pub max: UVec2,
}

impl TexelRegion {
    pub fn new(min: UVec2, max: UVec2) -> Option<Self> {
        min.cmplt(max).all().then_some(Self { min, max })
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Self::new(self.min.max(other.min), self.max.min(other.max))
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// A few regions that cover all of `regions`.
    pub fn merge(regions: impl Iterator<Item = Self>) -> Vec<Self> {
        let area = |region: Self| (region.max - region.min).as_i64vec2().element_product();
        let mut merged = Vec::<Self>::new();
        for region in regions {
            let waste = |other: &Self| area(other.union(region)) - area(*other) - area(region);
            let has_room = merged.len() < MOST_REGIONS;
            match merged.iter_mut().min_by_key(|other| waste(other)) {
                Some(nearest) if waste(nearest) <= 0 || !has_room => {
                    *nearest = nearest.union(region)
                }
                _ => merged.push(region),
            }
        }
        merged
    }

    pub fn set_scissor(self, pass: &mut wgpu::RenderPass<'_>) {
        let size = self.max - self.min;
        pass.set_scissor_rect(self.min.x, self.min.y, size.x, size.y);
    }
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn merged_regions_are_few_and_cover_every_one() {
        let mut random = Random::new(5);
        for count in 0..40 {
            let mut pair = |limit| UVec2::from([(); 2].map(|()| (random.bits() % limit) as u32));
            let all = Vec::from_iter((0..count).map(|_| {
                let min = pair(2000);
                TexelRegion { min, max: min + 1 + pair(100) }
            }));
            let merged = TexelRegion::merge(all.iter().copied());
            assert!(merged.len() <= MOST_REGIONS.min(count));
            for region in all {
                assert!(merged.iter().any(|other| other.intersection(region) == Some(region)));
            }
        }
    }
}
