//! An agent that is awake, and how it moves in one tick. It reads only a snapshot, which has no world in it, and
//! writes only to itself.

use glam::{DQuat, DVec2, DVec3, Vec2, Vec2Swizzles, Vec3Swizzles};
use rainshadow_navigation::internals::{
    Crowd, Missing, Mover, NavMesh, PathFollower, Place, Snap, Tiles,
};
use rainshadow_navigation::{LinkId, LinkKind, PathId};
use rainshadow_world::{ObjectId, World};

use super::commands::Command;
use super::detail::Detail;
use super::record::{AgentRecord, AgentState};
use super::standing::Standing;

/// In radians a second.
const TURNING: f32 = 9.0;
/// In m/s. It does not turn to face a slower drift.
const DRIFT: f32 = 0.08;
/// It slows down over the last so many seconds of its path.
const BRAKING: f64 = 0.6;
/// In metres. It has reached the end of its path, or the start of a link, from this near.
const THERE: f64 = 0.12;
const AT_LINK: f64 = 0.3;
/// One whose floor has gone looks this many metres for another.
const REFUGE: f64 = 12.0;
/// The gait is told of a new speed once the feet have slipped this many metres, or it differs by this share.
const GAIT_SLIP: f32 = 0.005;
const GAIT_STEP: f32 = 0.25;

/// In metres: how far the mesh's heights may be from the terrain, and a path's.
pub const ON_MESH: f64 = 0.08;
const ON_PATH: f64 = 0.3;

/// What all agents read in a tick.
pub struct Snapshot<'a> {
    pub tiles: &'a Tiles,
    pub crowd: &'a Crowd,
    /// Those that someone is crossing.
    pub busy_links: &'a [LinkId],
    pub seconds: f64,
}

pub struct Agent {
    pub record: AgentRecord,
    pub detail: Detail,
    /// Absent while it coasts, crosses a link, or waits for its tile.
    pub place: Option<Place>,
    pub object: Option<ObjectId>,
    /// The speed that its gait plays at, and whether its object lacks that or its pose.
    pub gait_speed: f32,
    pub has_new_gait: bool,
    pub has_moved: bool,
    gait_slip: f32,
    /// How far its new position may be from the terrain that it stands on, until that has been put right.
    pub height_error: f64,
    /// Its yaw, worked out in the parallel part of the tick.
    pub rotation: DQuat,
    /// The path that it waits for, and whether that goes on from the end of its own.
    pub request: Option<(PathId, bool)>,
    /// The world may have changed under its path.
    pub doubts_path: bool,
    /// Its path leads to a goal that it no longer has.
    pub has_old_path: bool,
    pub standing: Standing,
    /// The deepest that it overlapped another in this tick, in metres.
    pub overlap: f32,
    pub commands: Vec<Command>,
}

impl Agent {
    pub fn new(record: AgentRecord) -> Self {
        Self {
            doubts_path: record.follower.is_some(),
            rotation: DQuat::from_rotation_y(record.yaw.into()),
            gait_slip: 0.0,
            height_error: 0.0,
            record,
            detail: Detail::Stored,
            place: None,
            object: None,
            gait_speed: 0.0,
            has_new_gait: false,
            has_moved: false,
            request: None,
            has_old_path: false,
            standing: Standing::new(),
            overlap: 0.0,
            commands: Vec::new(),
        }
    }

    pub fn state(&self) -> AgentState {
        self.record.state(self.detail, self.object)
    }

    pub fn is_placed(&self) -> bool {
        self.record.tries.is_none()
    }

    pub fn mover(&self, index: usize) -> Mover {
        let AgentRecord { position, velocity, .. } = self.record;
        Mover {
            position: position.xz(),
            height: position.y as f32,
            rank: self.standing.rank,
            velocity,
            way: self.standing.way,
            is_impatient: self.standing.is_impatient(),
            is_hemmed_in: self.standing.since_wall < 1.0,
            index: index as u32,
        }
    }

    pub fn advance(&mut self, index: usize, around: &Snapshot<'_>) {
        let before = self.record.position;
        (self.overlap, self.standing.touched) = (0.0, None);
        if self.record.crossing.is_some() {
            self.cross(index, around);
        } else if self.detail == Detail::Coasting {
            self.coast(around);
        } else if let Err(Missing(tile)) = self.walk(index, around) {
            self.commands.push(Command::Want(tile));
            // One that has been coasting goes on so, but one among others waits.
            if self.place.is_none() && !self.detail.avoids() {
                self.coast(around);
            }
        }
        let seconds = around.seconds as f32;
        let record = &mut self.record;
        record.velocity = (record.position - before).xz().as_vec2() / seconds;
        // Being put back on the mesh is no walk.
        record.velocity = record.velocity.clamp_length_max(2.0 * record.speed);
        self.standing.update(record, seconds);
        self.follow_motion(self.record.position - before, seconds);
    }

    /// Turns it, and sets its gait, to suit the step that it has taken.
    fn follow_motion(&mut self, step: DVec3, seconds: f32) {
        let (yaw, record) = (self.record.yaw, &mut self.record);
        if record.velocity.length() > DRIFT {
            // One who shuffles in a queue keeps facing the front, and turns slowly.
            let (ahead, rate) = (
                record.velocity + self.standing.way * 1.5 * DRIFT,
                (record.velocity.length() / 0.7).clamp(0.25, 1.0),
            );
            let (turn, most) = (
                Vec2::from_angle(record.yaw).angle_to(ahead.normalize_or(Vec2::Y).yx()),
                TURNING * rate * seconds,
            );
            record.yaw += turn.clamp(-most, most);
        }
        self.has_moved = step != DVec3::ZERO || record.yaw != yaw;
        if record.yaw != yaw {
            self.rotation = DQuat::from_rotation_y(record.yaw.into());
        }
        let speed = match record.crossing {
            Some(_) => (step.length() as f32 / seconds).min(2.0 * record.speed),
            None => record.velocity.length(),
        };
        let change = (speed - self.gait_speed).abs() / speed.max(0.5);
        self.gait_slip += (speed - self.gait_speed) * seconds;
        self.has_new_gait = self.gait_slip.abs() > GAIT_SLIP || change > GAIT_STEP;
        self.gait_slip = if self.has_new_gait { 0.0 } else { self.gait_slip };
        self.gait_speed = if self.has_new_gait { speed } else { self.gait_speed };
    }

    /// The velocity that it would have with nobody about.
    fn wish(&mut self, around: &Snapshot<'_>) -> DVec2 {
        let (at, record) = (self.record.position.xz(), &mut self.record);
        let Some(follower) = record.follower.as_mut().filter(|_| !record.is_parked) else {
            return DVec2::ZERO;
        };
        self.place.into_iter().for_each(|place| follower.pass_corner(around.tiles, place));
        let (way, speed) = (follower.aim() - at, f64::from(record.speed));
        let distance = way.length();
        let pace = match follower.ahead() {
            [corner, ..] if corner.link.is_some() => {
                let link = corner.link.map(|(link, _)| link);
                // It leaves room for whoever comes the other way.
                if link.is_some_and(|link| around.busy_links.contains(&link)) {
                    (distance / around.tiles.settings().radius - 2.5).clamp(-1.0, 1.0)
                } else {
                    self.commands.extend(link.filter(|_| distance < AT_LINK).map(Command::Claim));
                    1.0
                }
            }
            [_] if distance < THERE => {
                record.is_parked = true;
                0.0
            }
            [_] if follower.onward().is_none() => (distance / (speed * BRAKING)).clamp(0.3, 1.0),
            _ => 1.0,
        };
        way.normalize_or(DVec2::X)
            * (pace * speed).min(if self.place.is_some() {
                distance.max(THERE) / around.seconds
            } else {
                speed
            })
    }

    fn walk(&mut self, index: usize, around: &Snapshot<'_>) -> Result<(), Missing> {
        let (tiles, at) = (around.tiles, self.record.position);
        let known = match self.place {
            Some(place) => tiles.refresh(place)?,
            None => tiles.nearest(at, Snap::usual(tiles.settings()))?,
        };
        self.place = match known {
            Some(place) => Some(place),
            None => tiles.nearest(at, Snap { across: REFUGE, up_or_down: f64::INFINITY })?,
        };
        let Some(from) = self.place else { return Ok(()) };
        let (wished, seconds) = (self.wish(around), around.seconds);
        let wished = self.standing.retreat().map_or(wished, |way| way.as_dvec2() * wished.length());
        self.standing.way = wished.normalize_or_zero().as_vec2();
        let steering = self.detail.avoids().then(|| {
            around.crowd.steer(
                &self.mover(index),
                wished.as_vec2(),
                self.record.speed,
                seconds as f32,
            )
        });
        self.overlap = steering.as_ref().map_or(0.0, |steering| steering.overlap);
        self.standing.touched = steering.as_ref().and_then(|steering| steering.least_rank);
        let step = steering.as_ref().map_or(wished * seconds, |steering| steering.step.as_dvec2());
        let mut to = from;
        if step.length() > 0.01 * seconds {
            to = tiles.slide(from, from.position.xz() + step)?;
            let taken = (to.position - from.position).xz();
            if taken.distance_squared(step) > 1e-10 {
                self.standing.since_wall = 0.0;
            }
            let share = steering.map_or(1.0, |steering| steering.share_of(taken));
            if share < 1.0 {
                to = tiles.ray(from, from.position.xz() + taken * share)?.0;
            }
        }
        if to.position.xz() != at.xz() || (to.position.y - at.y).abs() > 2.0 * ON_MESH {
            (self.record.position, self.height_error) = (to.position, ON_MESH);
        }
        self.place = Some(to);
        Ok(())
    }

    fn coast(&mut self, around: &Snapshot<'_>) {
        self.place = None;
        let (wished, record) = (self.wish(around), &mut self.record);
        // It does not back off from a busy link, as it is in nobody's way.
        let goes = |follower: &&mut Box<_>| {
            wished != DVec2::ZERO
                && wished.dot(PathFollower::aim(follower) - record.position.xz()) >= 0.0
        };
        if let Some(follower) = record.follower.as_mut().filter(goes) {
            let next = follower.coast(record.position, wished.length() * around.seconds);
            (record.position, self.height_error) = (next, ON_PATH);
        }
    }

    /// Where it will come out, if it is on a ladder. The others there make room for it as if it were with them.
    pub fn mover_ahead(&self, index: usize) -> Option<Mover> {
        let ladder =
            self.record.crossing.as_ref().filter(|crossing| crossing.kind == LinkKind::Ladder)?;
        let height = ladder.ends[1].y;
        ((height - self.record.position.y).abs() > 0.01)
            .then(|| Mover { height: height as f32, ..self.mover(index) })
    }

    fn cross(&mut self, index: usize, around: &Snapshot<'_>) {
        let (mover, ahead, record) = (self.mover(index), self.mover_ahead(index), &mut self.record);
        let Some(crossing) = &mut record.crossing else { return };
        let (speed, mut seconds) = (f64::from(record.speed), around.seconds);
        // It waits for those in its way to move off, unless it is in the air.
        if self.detail.avoids() && crossing.kind != LinkKind::Jump {
            let step = (crossing.at(crossing.elapsed + seconds, speed) - record.position).xz();
            let [here, there] = [Some(mover), ahead].map(|at| {
                at.map(|at| around.crowd.steer(&at, Vec2::ZERO, record.speed, seconds as f32))
            });
            let is_taken = there.is_some_and(|there| {
                f64::from(there.overlap) > 0.2 * around.tiles.settings().radius
            });
            seconds *= if is_taken && step == DVec2::ZERO {
                0.0
            } else {
                here.map_or(1.0, |here| here.share_of(step))
            };
        }
        crossing.elapsed += seconds;
        (record.position, self.place) = (crossing.at(crossing.elapsed, speed), None);
        if record.position == crossing.ends[1] {
            record.crossing = None;
            record.follower.iter_mut().for_each(|follower| follower.land());
        }
    }
}

/// A point within `tolerance` of the terrain is put exactly on it, which the mesh's heights are too coarse for.
/// That fades out over as much again.
pub fn on_terrain(world: &World, point: DVec3, tolerance: f64) -> DVec3 {
    let ground = world.terrain().height_at(point.x, point.z);
    let share = ((point.y - ground).abs() / tolerance - 1.0).clamp(0.0, 1.0);
    point.with_y(ground + (point.y - ground) * share)
}
