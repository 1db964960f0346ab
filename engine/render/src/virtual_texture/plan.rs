//! From feedback to the pages that the cache should hold, and the mip bias that makes them fit.
//!
//! Requests ignore the mip bias, so the bias can be solved for: it is the least at which all the
//! wanted pages fit. It never feeds back on itself, and so a small cache settles and cannot thrash.

use std::cmp::Reverse;

use glam::{DVec2, IVec2, UVec2};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::geometry::{PageGeometry, PageId};
use super::lru::LruResidency;

/// Levels of detail and the bias count in these parts of a mip.
const QUARTERS: i32 = 4;
const FINEST_LOD: i32 = -4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PageRequest {
    /// In the finer of the two mips that the pixels blend.
    page: PageId,
    quarters: i32,
    pub pixels: u32,
}

impl PageRequest {
    /// For a point in texels of mip 0.
    pub fn at(geometry: &PageGeometry, texel: DVec2, lod: f64, pixels: u32) -> Self {
        let lod = lod.max(FINEST_LOD.into()).min(geometry.top_mip.into());
        Self {
            page: geometry.page_at(lod as u32, texel),
            quarters: (lod * f64::from(QUARTERS)).floor() as i32,
            pixels,
        }
    }

    /// Undoes `pack_request` in `request.wgsl`. `focus` is the table's, in the frame that asked.
    pub fn unpack(geometry: &PageGeometry, focus: IVec2, bits: u32, pixels: u32) -> Option<Self> {
        let quarters = (bits >> 14 & 127) as i32 + FINEST_LOD * QUARTERS;
        let mip = quarters.max(0) as u32 / QUARTERS as u32;
        let place = geometry.window(focus, mip) + (UVec2::new(bits, bits >> 7) & 127);
        let page = PageId::new(mip, place.x, place.y);
        geometry.contains(page).then_some(Self { page, quarters, pixels })
    }

    /// The one or two pages that serve it under a bias.
    fn pages(self, geometry: &PageGeometry, bias: i32) -> impl Iterator<Item = PageId> + use<> {
        let [finer, coarser] = [0, 1].map(|up| {
            ((self.quarters + bias).div_euclid(QUARTERS) + up).clamp(0, geometry.top_mip as i32)
                as u32
        });
        (finer..=coarser).map(move |mip| self.page.ancestor(mip))
    }
}

/// Which of the pages in view are made first.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum PagePriority {
    #[default]
    Coarsest,
    /// Those that most pixels want, which sharpens most of the picture soonest.
    Largest,
}

#[derive(Default)]
pub(crate) struct ResidencyPlan {
    order: PagePriority,
    bias: i32,
    /// The pinned pages and then those in view, each with its count of pixels.
    needed: Vec<(PageId, u32)>,
    /// What is left of the cache goes to these: pages soon to be seen, then fallbacks.
    spare: Vec<PageId>,
}

impl ResidencyPlan {
    pub fn new(order: PagePriority) -> Self {
        Self { order, ..Self::default() }
    }

    pub fn mip_bias(&self) -> f32 {
        self.bias as f32 / QUARTERS as f32
    }

    /// Fits the requests to `capacity` pages. While the camera moves, the bias falls only when
    /// there is room to spare, so that it does not flicker.
    pub fn update(
        &mut self,
        geometry: &PageGeometry,
        pinned: &[PageId],
        capacity: usize,
        visible: &[PageRequest],
        predicted: &[PageRequest],
        is_moving: bool,
    ) {
        profiling::function_scope!();
        let pages_under = |bias| {
            let mut pages: HashMap<_, _> = pinned.iter().map(|page| (*page, 0u32)).collect();
            for request in visible {
                request
                    .pages(geometry, bias)
                    .for_each(|page| *pages.entry(page).or_default() += request.pixels);
            }
            pages
        };
        let max_bias = (geometry.top_mip as i32 - FINEST_LOD) * QUARTERS;
        let roomy = if is_moving { capacity * 7 / 8 } else { capacity };
        while self.bias > 0 && pages_under(self.bias - 1).len() <= roomy {
            self.bias -= 1;
        }
        let mut pages = pages_under(self.bias);
        while pages.len() > capacity && self.bias < max_bias {
            self.bias += 1;
            pages = pages_under(self.bias);
        }

        let mut taken: HashSet<_> = pages.keys().copied().collect();
        self.needed = pages.into_iter().collect();
        self.needed.sort_unstable_by_key(|(page, pixels)| {
            let goes_by_mip = self.order == PagePriority::Coarsest || pinned.contains(page);
            (Reverse(goes_by_mip.then_some(page.mip)), Reverse(*pixels), *page)
        });
        self.spare = predicted
            .iter()
            .flat_map(|request| request.pages(geometry, self.bias))
            .filter(|page| taken.insert(*page))
            .collect();
        self.spare.sort_unstable_by_key(|page| Reverse(*page));
        for (page, _) in &self.needed {
            let ancestors = (page.mip + 1..=geometry.top_mip).map(|mip| page.ancestor(mip));
            self.spare.extend(ancestors.take_while(|ancestor| taken.insert(*ancestor)));
        }
        self.spare.truncate(capacity.saturating_sub(self.needed.len()));
    }

    /// Whether all that it plans for `requests` is resident.
    pub fn is_resident(
        &self,
        geometry: &PageGeometry,
        residency: &LruResidency,
        requests: &[PageRequest],
    ) -> bool {
        let planned = self.needed.iter().map(|(page, _)| page).chain(&self.spare);
        let missing: HashSet<_> = planned.filter(|page| residency.slot(**page).is_none()).collect();
        requests
            .iter()
            .flat_map(|request| request.pages(geometry, self.bias))
            .all(|page| !missing.contains(&page))
    }

    /// Keeps the plan's pages from eviction, and lists those to be made, most urgent first: edits
    /// in view, what is missing from the view, edits out of view, and as many spare pages as bring
    /// the list to `pace`.
    pub fn work(&self, residency: &mut LruResidency, pace: usize) -> Vec<PageId> {
        residency.begin_round();
        let (mut edited, mut missing) = (Vec::new(), Vec::new());
        for (page, pixels) in &self.needed {
            match residency.touch(*page) {
                Some(resident) if resident.is_stale => edited.push((Reverse(*pixels), *page)),
                Some(_) => {}
                None => missing.push(*page),
            }
        }
        let spare: Vec<_> =
            self.spare.iter().copied().filter(|page| residency.touch(*page).is_none()).collect();
        edited.sort_unstable();
        let in_view: HashSet<_> = edited.iter().map(|(_, page)| *page).collect();
        let out_of_view = residency
            .iter()
            .filter(|(_, r)| r.is_stale && !in_view.contains(&r.page))
            .map(|(_, r)| r.page);
        let mut work =
            Vec::from_iter(edited.iter().map(|(_, page)| *page).chain(missing).chain(out_of_view));
        work.extend(spare.into_iter().take(pace.saturating_sub(work.len())));
        work
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn after_the_pinned_page_come_the_coarsest_or_the_largest() {
        let geometry = PageGeometry::new(DVec2::splat(1e6), 4);
        let visible = [(0.0, 5000), (9.0, 3)]
            .map(|(lod, pixels)| PageRequest::at(&geometry, DVec2::ZERO, lod, pixels));
        for (order, mips) in
            [(PagePriority::Coarsest, [10, 9, 1, 0]), (PagePriority::Largest, [0, 1, 9, 10])]
        {
            let mut plan = ResidencyPlan::new(order);
            plan.update(&geometry, &[geometry.root()], 5, &visible, &[], false);
            let work = plan.work(&mut LruResidency::new(5), usize::MAX);
            assert_eq!(work[0], geometry.root());
            assert_eq!(Vec::from_iter(work[1..].iter().map(|page| page.mip)), mips);
        }
    }

    proptest! {
        #![proptest_config(crate::virtual_texture::seeded())]

        #[test]
        fn any_cache_settles_under_the_least_bias_that_fits(
            capacity in 1..120u32,
            earlier_bias in 0..40i32,
            points in prop::collection::vec((0.0..1e6f64, 0.0..1e6f64, -5.0..13.0f64), 0..100),
        ) {
            let geometry = PageGeometry::new(DVec2::splat(1e6), 4);
            let visible: Vec<_> = points.into_iter().map(|(x, y, lod)| PageRequest::at(&geometry, DVec2::new(x, y), lod, 1)).collect();
            let (mut plan, mut fresh) = (ResidencyPlan { bias: earlier_bias, ..ResidencyPlan::default() }, ResidencyPlan::default());
            for plan in [&mut plan, &mut fresh] {
                plan.update(&geometry, &[geometry.root()], capacity as usize, &visible, &[], false);
            }
            prop_assert!(fresh.bias <= plan.bias);

            let mut residency = LruResidency::new(capacity);
            let work = plan.work(&mut residency, usize::MAX);
            prop_assert_eq!(work[0], geometry.root());
            for page in work {
                prop_assert!(residency.allocate(page, false).is_some());
            }
            prop_assert!(plan.work(&mut residency, usize::MAX).is_empty());
            prop_assert_eq!(residency.evictions, 0);
            for request in visible {
                prop_assert!(request.pages(&geometry, plan.bias).all(|page| residency.slot(page).is_some()));
            }
        }
    }
}
