//! The making of one path: finding its ends, a route if it is long, and then each leg over the mesh.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_world::World;

use super::pinned::PinnedTiles;
use super::request::{Goal, PathRequest};
use crate::coarse::{CoarseGraph, Onward, SQUARE, least_rate};
use crate::links::Links;
use crate::mesh::{Missing, NavMesh, Place};
use crate::path::{Corner, Path, PathOutcome};
use crate::search::{Progress, Search, Target};
use crate::tiles::{Reach, Tiles};

/// In metres. A shorter way is tried on the mesh alone.
const SHORT: f64 = 160.0;
/// In points of a route: a leg aims so far ahead, and may end near any of these.
const AIM: usize = 10;
const STOPS: std::ops::Range<usize> = 5..24;
/// How much ground one search may cover, in m²: at first, and once the coarse graph has said that there is a way.
const AREAS: [f64; 2] = [60_000.0, 300_000.0];
/// A goal from which nothing further than this many metres can be walked to is known to be cut off.
const POCKET: f64 = 60.0;
/// How often a route that the mesh has no way along is replaced.
const MOST_REROUTES: u8 = 3;

/// All that a plan works with.
pub struct Surroundings<'a> {
    pub world: &'a World,
    pub tiles: &'a mut Tiles,
    pub coarse: &'a mut CoarseGraph,
    pub links: &'a mut Links,
    pub reach: Reach<'a>,
    /// Steps that are left in this tick.
    pub work: i64,
}

enum Stage {
    Routing,
    /// About to start the next leg.
    Aiming,
    Searching(Box<Search>),
    /// The search has met its limit. Is its goal shut in?
    Doubting(Box<Search>),
}

pub struct Plan {
    pub request: PathRequest,
    stage: Stage,
    pub pinned: PinnedTiles,
    /// Where the path so far ends, and the goal on the mesh. The goal is found only for the last leg.
    here: Option<Place>,
    goal: Option<Place>,
    is_last_leg: bool,
    /// Its goal, or a tile that it would have searched, is beyond every viewer.
    has_met_closed: bool,
    corners: Vec<Corner>,
    onward: Option<Onward>,
    shunned: Vec<DVec2>,
    reroutes: u8,
}

impl Plan {
    pub fn new(request: PathRequest, tiles: &Tiles) -> Self {
        let (here, goal, is_last_leg, has_met_closed, corners, shunned, reroutes) =
            Default::default();
        let (onward, pinned, stage) =
            (request.onward.clone(), PinnedTiles::new(tiles), Stage::Aiming);
        Self {
            request,
            stage,
            pinned,
            here,
            goal,
            is_last_leg,
            has_met_closed,
            corners,
            onward,
            shunned,
            reroutes,
        }
    }

    /// It is `None` if the work has run out, or it waits for tiles, which it has then asked for.
    pub fn run(&mut self, around: &mut Surroundings<'_>) -> Option<Path> {
        while around.work > 0 {
            around.work -= 1;
            match self.step(around).or_else(|Missing(key)| self.do_without(around, key)) {
                Ok(Some(outcome)) => return Some(self.finish(outcome)),
                Ok(None) => {}
                Err(Missing(key)) => {
                    self.ask_for(around, key);
                    return None;
                }
            }
        }
        None
    }

    /// Where it has had to stop, for want of memory.
    pub fn give_up(&mut self) -> Path {
        if let Stage::Searching(search) | Stage::Doubting(search) =
            std::mem::replace(&mut self.stage, Stage::Aiming)
        {
            _ = self.take_leg(&search);
        }
        self.finish(PathOutcome::GaveUp)
    }

    fn finish(&mut self, outcome: PathOutcome) -> Path {
        let onward =
            self.onward.take().filter(|_| outcome == PathOutcome::Reached && !self.is_last_leg);
        let goal = self.goal.map_or(self.request.goal.point(), |goal| goal.position);
        Path { corners: std::mem::take(&mut self.corners), outcome, onward, goal }
    }

    /// With the tile that it waits for, those on the straight way, which it will as a rule need next.
    fn ask_for(&self, around: &mut Surroundings<'_>, key: IVec2) {
        let (settings, urgency) = (*self.pinned.settings(), self.request.urgency);
        around.tiles.want(key, urgency);
        let (from, to) = match &self.stage {
            Stage::Searching(search) => (search.start(), search.target.aim.xz()),
            _ => (self.request.from.xz(), self.request.goal.point().xz()),
        };
        let ahead = match &self.stage {
            Stage::Searching(_) if !self.is_last_leg => STOPS.start as f64 * SQUARE,
            _ => Some(from.distance(to)).filter(|length| *length <= SHORT).unwrap_or(0.0),
        };
        let steps = (4.0 * ahead / settings.tile_metres()).ceil();
        for step in 1..=steps as u32 {
            let key = settings.tile_at(from.move_towards(to, ahead * f64::from(step) / steps));
            if self.pinned.tile(key).is_err() && around.reach.holds(settings.tile_area(key)) {
                around.tiles.want(key, urgency + 1);
            }
        }
    }

    /// Takes a tile that a step lacked, or ends the search if that may not have it.
    fn do_without(
        &mut self,
        around: &mut Surroundings<'_>,
        key: IVec2,
    ) -> Result<Option<PathOutcome>, Missing> {
        let settings = *self.pinned.settings();
        let has_route = self.onward.as_ref().is_some_and(|onward| onward.route.is_whole);
        let most_tiles = AREAS[usize::from(has_route)] / settings.tile_metres().powi(2);
        let is_full = self.pinned.count() as f64 >= most_tiles.max(16.0);
        let is_closed = |key| !around.reach.holds(settings.tile_area(key));
        match std::mem::replace(&mut self.stage, Stage::Aiming) {
            // It is only a wall to a search that is going somewhere else.
            Stage::Searching(search)
                if is_closed(key) && !is_closed(settings.tile_at(search.target.aim.xz())) =>
            {
                self.pinned.shut(key);
                (self.stage, self.has_met_closed) = (Stage::Searching(search), true);
                Ok(None)
            }
            Stage::Searching(mut search) if is_closed(key) => {
                search.stop_short(&self.pinned)?;
                self.take_leg(&search).map(|()| Some(PathOutcome::Closed))
            }
            Stage::Searching(search) if is_full => {
                self.stage = Stage::Doubting(search);
                Ok(None)
            }
            stage => {
                self.stage = stage;
                self.pinned.pin(around.tiles, key).then_some(None).ok_or(Missing(key))
            }
        }
    }

    fn step(&mut self, around: &mut Surroundings<'_>) -> Result<Option<PathOutcome>, Missing> {
        let (to, settings) = (self.request.goal.point().xz(), *self.pinned.settings());
        let Some(here) = self.here else {
            self.here = self.pinned.nearest(self.request.from, self.request.snap)?;
            self.corners.extend(self.here.map(|here| Corner::at(here.position)));
            let is_long = self.onward.is_none() && self.request.from.xz().distance(to) > SHORT;
            self.stage = if is_long { Stage::Routing } else { Stage::Aiming };
            return Ok(self.here.is_none().then_some(PathOutcome::StartOffMesh));
        };
        match &mut self.stage {
            Stage::Aiming => self.stage = Stage::Searching(self.next_leg(around, here)?.into()),
            Stage::Routing => {
                let ends = [here.position.xz(), to];
                let route = around.coarse.route(
                    (around.world, &settings),
                    ends,
                    &self.shunned,
                    &mut around.work,
                );
                if let Some(route) = route {
                    (self.onward, self.stage) = (Some(Onward { route, index: 0 }), Stage::Aiming);
                }
            }
            Stage::Searching(search) => match search.step(&self.pinned, around.links)? {
                Progress::Searching => {}
                progress => return self.end_leg(matches!(progress, Progress::Arrived)),
            },
            Stage::Doubting(_) => return self.doubt(around, here),
        }
        Ok(None)
    }

    fn next_leg(&mut self, around: &mut Surroundings<'_>, here: Place) -> Result<Search, Missing> {
        let (from, settings) = (here.position.xz(), *self.pinned.settings());
        let mut target = Target::near(self.request.goal.point(), 0.0);
        let ahead =
            self.onward.as_ref().map_or(&[][..], |onward| &onward.route.points[onward.index..]);
        self.is_last_leg = ahead.len() <= AIM + 1;
        match self.request.goal {
            _ if !self.is_last_leg => {
                let DVec2 { x, y: z } = ahead[AIM];
                target = Target::near(
                    DVec3::new(x, around.world.terrain().height_at(x, z), z),
                    0.75 * SQUARE,
                );
                target.stops = ahead[STOPS.start..STOPS.end.min(ahead.len() - 1)].into();
            }
            Goal::Near(point) => {
                target.tolerance = settings.radius;
                target.most_cost = 1.5 * from.distance(point.xz()) + 10.0;
            }
            // A goal in a closed cell is not looked for, and the search stops short of it.
            Goal::At { point, .. }
                if !around.reach.holds(settings.tile_area(settings.tile_at(point.xz()))) =>
            {
                self.has_met_closed = true
            }
            Goal::At { point, snap, offset } => {
                self.goal = self.pinned.nearest(point, snap)?;
                if let Some(goal) = self.goal {
                    let (end, wall) = self.pinned.ray(goal, goal.position.xz() + offset)?;
                    let short = end.position.xz().move_towards(goal.position.xz(), settings.radius);
                    let end = if wall.is_some() { self.pinned.ray(goal, short)?.0 } else { end };
                    (target.aim, target.polygon) = (end.position, Some(end.polygon));
                }
            }
        }
        target.rate = least_rate(around.world, &settings, from, target.aim.xz());
        Ok(Search::new(here, target))
    }

    fn take_leg(&mut self, search: &Search) -> Result<(), Missing> {
        let (corners, end) = search.path(&self.pinned)?;
        self.corners.pop();
        // Where one leg goes straight on from another, their joint is no corner.
        let is_straight = match (self.corners.last(), &corners[..]) {
            (
                Some(before @ Corner { link: None, .. }),
                [joint @ Corner { link: None, .. }, after, ..],
            ) => {
                let [a, b, c] = [before, joint, after].map(|corner| corner.position);
                a.distance(b) + b.distance(c) - a.distance(c) < 1e-7
            }
            _ => false,
        };
        self.corners.extend(&corners[usize::from(is_straight)..]);
        self.here = Some(end);
        Ok(())
    }

    /// Why a path that has not got there will not.
    fn failure(&self) -> PathOutcome {
        let is_off =
            self.is_last_leg && self.goal.is_none() && matches!(self.request.goal, Goal::At { .. });
        match (self.has_met_closed, is_off) {
            (true, _) => PathOutcome::Closed,
            (false, true) => PathOutcome::GoalOffMesh,
            (false, false) => PathOutcome::Unreachable,
        }
    }

    fn end_leg(&mut self, has_arrived: bool) -> Result<Option<PathOutcome>, Missing> {
        if let Stage::Searching(search) = std::mem::replace(&mut self.stage, Stage::Aiming) {
            self.take_leg(&search)?;
        }
        let (Some(onward), Some(here), true) =
            (&mut self.onward, self.here, has_arrived && !self.is_last_leg)
        else {
            return Ok(Some(if has_arrived { PathOutcome::Reached } else { self.failure() }));
        };
        let ahead = &onward.route.points[onward.index..];
        let distance = |at: &usize| ahead[*at].distance(here.position.xz());
        let nearest = (STOPS.start..STOPS.end.min(ahead.len()))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        onward.index += nearest.unwrap_or(AIM);
        self.pinned.keep_only(here.polygon.tile);
        Ok((!self.request.is_whole).then_some(PathOutcome::Reached))
    }

    /// After a search that has met its limit: tries another route, or else says what is known.
    fn doubt(
        &mut self,
        around: &mut Surroundings<'_>,
        here: Place,
    ) -> Result<Option<PathOutcome>, Missing> {
        let settings = *self.pinned.settings();
        let is_cut_off = match self.goal.filter(|_| self.is_last_leg) {
            Some(goal) => {
                let near = Area::around(goal.position.xz(), DVec2::splat(POCKET));
                let has_link = settings
                    .tiles_in(near)
                    .any(|key| !around.links.starting_in(&settings, key).is_empty());
                !has_link && self.pinned.is_shut_in(goal, POCKET)?
            }
            None => self.failure() == PathOutcome::GoalOffMesh,
        };
        // What is shut in stays so, whatever is loaded.
        self.has_met_closed &= !is_cut_off;
        let is_hopeless = is_cut_off
            || self.onward.as_ref().is_some_and(|at| self.is_last_leg && !at.route.is_whole);
        let Stage::Doubting(search) = std::mem::replace(&mut self.stage, Stage::Routing) else {
            return Ok(None);
        };
        if is_hopeless || self.reroutes > MOST_REROUTES {
            self.take_leg(&search)?;
            return Ok(Some(if is_hopeless { self.failure() } else { PathOutcome::GaveUp }));
        }
        if let Some(Onward { route, index }) = self.onward.take() {
            self.shunned.extend(route.points[index..].iter().skip(1).take(AIM));
        }
        self.reroutes += 1;
        self.pinned.keep_only(here.polygon.tile);
        Ok(None)
    }
}
