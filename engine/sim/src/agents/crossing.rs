//! The way over a link, where there is no mesh.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_navigation::{LinkId, LinkKind};

/// Up or down a ladder, in m/s.
const CLIMBING: f64 = 0.8;
const GRAVITY: f64 = 9.81;
/// A jump rises at least this many metres over its higher end.
const HOP: f64 = 0.3;

#[derive(Clone, Copy)]
pub struct LinkCrossing {
    pub link: LinkId,
    pub kind: LinkKind,
    pub ends: [DVec3; 2],
    /// Seconds since it began, at its own speed.
    pub elapsed: f64,
}

impl LinkCrossing {
    /// Where an agent of this `speed` is after `seconds`. It is the far end itself once it is over.
    pub fn at(&self, seconds: f64, speed: f64) -> DVec3 {
        let [from, to] = self.ends;
        let (across, rise) = (from.xz().distance(to.xz()), to.y - from.y);
        let share = |seconds: f64, whole: f64| (seconds / whole.max(1e-9)).clamp(0.0, 1.0);
        let (walking, climbing) = (across / speed, rise.abs() / CLIMBING);
        let [level, up] = match self.kind {
            LinkKind::Ladder if rise > 0.0 => {
                [share(seconds - climbing, walking), share(seconds, climbing)]
            }
            LinkKind::Ladder => [share(seconds, walking), share(seconds - walking, climbing)],
            LinkKind::Jump => {
                let top = rise.max(0.0) + HOP.max(0.15 * across);
                let [rising, falling] =
                    [top, top - rise].map(|height| (2.0 * height / GRAVITY).sqrt());
                let height = from.y + top - GRAVITY / 2.0 * (seconds - rising).powi(2);
                let flown = share(seconds, rising + falling);
                return if flown < 1.0 { from.lerp(to, flown).with_y(height) } else { to };
            }
            _ => [share(seconds, walking); 2],
        };
        if level.min(up) < 1.0 { from.lerp(to, level).with_y(from.y + rise * up) } else { to }
    }
}
