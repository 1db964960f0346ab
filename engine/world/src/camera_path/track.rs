//! A chase camera along a track, which is smoothed so that the jitter and the hairpins of a GPS log do
//! not throw it about.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{CameraKey, LONGEST_PATH};
use crate::outline::length_of;

/// The camera is this many of its heights behind the place that it looks at.
const TRAIL: f64 = 3.0;
const MAX_KEYS: f64 = 20_000.0;

/// What is left out suits the track's length.
#[derive(Default)]
pub(crate) struct Chase {
    /// Over the ground, in metres.
    pub height: Option<f64>,
    /// In m/s.
    pub speed: Option<f64>,
    pub seconds: Option<f64>,
}

/// `track` has some length. The keys have no times of day or weathers.
pub(crate) fn keys_along(
    track: &[DVec2],
    chase: &Chase,
    floor: impl Fn(DVec2) -> f64,
) -> Vec<CameraKey> {
    let length = length_of(track);
    let height = chase.height.unwrap_or((length / 50.0).clamp(40.0, 300.0));
    let seconds =
        chase.seconds.unwrap_or(length / chase.speed.unwrap_or(height)).clamp(0.1, LONGEST_PATH);
    let mut alongs = vec![0.0];
    track
        .windows(2)
        .for_each(|ends| alongs.push(alongs[alongs.len() - 1] + ends[0].distance(ends[1])));
    let on_track = |along: f64| {
        let next = alongs.partition_point(|own| *own < along).clamp(1, track.len() - 1);
        let share = (along - alongs[next - 1]) / (alongs[next] - alongs[next - 1]).max(1e-9);
        track[next - 1].lerp(track[next], share.clamp(0.0, 1.0))
    };
    let trail = (TRAIL * height).max(10.0);
    // Beyond its ends the track goes straight on, so the camera has somewhere to start from.
    let reach = (2.0 * trail).min(length / 3.0);
    let back = (track[0] - on_track(reach)).normalize_or(DVec2::Y);
    let ahead = (on_track(length) - on_track(length - reach)).normalize_or(-back);
    let extended =
        |along: f64| on_track(along) + back * (-along).max(0.0) + ahead * (along - length).max(0.0);
    let smoothed = |along: f64, reach: f64| {
        const TAPS: i32 = 24;
        let tap = |index: i32| {
            let away = f64::from(index) / f64::from(TAPS);
            let at = extended(along + away * reach);
            (at.extend(floor(at)).xzy() * (1.0 - away * away).powi(2))
                .extend((1.0 - away * away).powi(2))
        };
        let sum = (-TAPS..=TAPS).map(tap).sum::<glam::DVec4>();
        sum.truncate() / sum.w
    };
    let count = (4.0 * length / trail).clamp(8.0, MAX_KEYS).ceil();
    let (mut keys, mut behind) = (Vec::new(), back);
    for share in (0..=count as u32).map(|index| f64::from(index) / count) {
        let (target, follower) =
            (smoothed(share * length, trail), smoothed(share * length - trail, 2.0 * trail));
        // Where the track doubles back, the camera swings round at a distance and does not pass overhead.
        let turn = behind.angle_to((follower - target).xz().normalize_or(behind));
        behind = DVec2::from_angle(turn.clamp(-0.2, 0.2)).rotate(behind);
        let place = target.xz() + behind * trail;
        let position = place.extend(follower.y.max(target.y) + height).xzy();
        // It looks a little over the track, so that the horizon shows.
        let target = target + DVec3::Y * 0.35 * (position.y - target.y);
        keys.push(CameraKey {
            at: share * seconds,
            position,
            target,
            fov: 60.0,
            time: None,
            weather: None,
        });
    }
    keys
}
