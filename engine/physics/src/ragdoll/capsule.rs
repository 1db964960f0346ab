//! Fitting a capsule to a patch of skin, along the patch's principal axis.

use glam::{DMat3, DVec3};

/// A point of the skin, with the area that it stands for.
#[derive(Clone, Copy)]
pub struct SkinSample {
    pub position: DVec3,
    pub area: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct FittedCapsule {
    pub ends: [DVec3; 2],
    pub radius: f64,
}

impl FittedCapsule {
    /// `pivots` are the joints at which it meets its neighbours.
    pub fn new(samples: &[SkinSample], pivots: &[DVec3], least_radius: f64) -> Self {
        let area: f64 = samples.iter().map(|sample| sample.area).sum();
        if area <= 0.0 {
            return Self { ends: [pivots[0]; 2], radius: 2.0 * least_radius };
        }
        let centre = samples.iter().map(|it| it.position * it.area).sum::<DVec3>() / area;
        let axis = principal_axis(samples, centre);
        let off_axis =
            |it: &SkinSample| (it.position - centre).reject_from_normalized(axis).length();
        let radius =
            (samples.iter().map(|it| off_axis(it) * it.area).sum::<f64>() / area).max(least_radius);

        let along = |point: DVec3| (point - centre).dot(axis);
        let widen = |[low, high]: [f64; 2], at: f64| [low.min(at), high.max(at)];
        let [low, high] = samples.iter().map(|it| along(it.position)).fold([0.0; 2], widen);
        let mut span = [(low + radius).min(0.0), (high - radius).max(0.0)];
        // A limb is as thick at its joints as between them, so its caps go there.
        if high - low > 4.0 * radius {
            span = pivots.iter().map(|pivot| along(*pivot).clamp(low, high)).fold(span, widen);
        }
        Self { ends: span.map(|at| centre + axis * at), radius }
    }

    pub fn centre(&self) -> DVec3 {
        self.ends[0].midpoint(self.ends[1])
    }
}

/// By power iteration. Squaring the covariance leaves every column along its first eigenvector.
fn principal_axis(samples: &[SkinSample], centre: DVec3) -> DVec3 {
    let outer = |sample: &SkinSample| {
        let arm = sample.position - centre;
        DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z) * sample.area
    };
    let squared = |matrix: DMat3, _| {
        let unit = matrix / matrix.diagonal().element_sum();
        unit * unit
    };
    let power = (0..10).fold(samples.iter().map(outer).sum(), squared);
    power.col(power.diagonal().max_position()).normalize_or(DVec3::Y)
}
