//! What the debugger is looking at: the recordings, the moment, the selection and the camera.

use std::collections::HashMap;

use rainshadow::glam::{DVec2, DVec3};
use rainshadow_core::error::check_range;
use rainshadow_core::geometry::COORDINATES;
use rainshadow_physics::recording::{BodyKey, BodyStatus, RecordedMotion, ReplayedBody};

use super::mesh::Extent;
use super::orbit::Orbit;
use super::track::{Track, matches, places};
use crate::Result;
use crate::cli::{Colouring, ReplayArguments, Stage};

/// A recording stands for times this many seconds beyond its ends.
const LEEWAY: f64 = 0.05;

/// One of the tick's contacts, queries or events, by its place.
#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Contact(usize),
    Query(usize),
    Event(usize),
}

/// The user's choices of what to draw.
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    pub stage: Stage,
    pub colouring: Colouring,
    pub shows_queries: bool,
    /// The shapes that queries see, in place of those that are simulated.
    pub shows_exact: bool,
    pub orbit: Orbit,
    /// Both are of the lead track.
    pub body: Option<BodyKey>,
    pub item: Option<Item>,
}

pub struct Session {
    pub tracks: Vec<Track>,
    /// The track that is drawn solid, and that the panels describe.
    lead: usize,
    pub look: Look,
    /// While it plays, this runs on between ticks.
    clock: f64,
    pub is_playing: bool,
    pub speed: f64,
    /// Counts changes to the tracks, so that what is made of them can be kept until the next.
    pub edition: u64,
}

impl Session {
    pub fn open(arguments: &ReplayArguments) -> Result<Self> {
        let tracks = arguments.recordings.iter().map(|path| Track::open(path));
        let mut session = Self {
            tracks: tracks.collect::<Result<_>>()?,
            lead: 0,
            look: Look {
                stage: arguments.stage,
                colouring: arguments.colour,
                shows_queries: true,
                shows_exact: false,
                orbit: Orbit::default(),
                body: None,
                item: None,
            },
            clock: 0.0,
            is_playing: false,
            speed: 1.0,
            edition: 0,
        };
        let lead = session.lead();
        let (start, end) = (lead.time_of(0), lead.time_of(lead.last_tick()));
        let at = arguments.at.map_or(start, |at| at.as_secs_f64());
        if !(start - LEEWAY..=end + LEEWAY).contains(&at) {
            return Err(format!("--at: {} runs from {start:.2} to {end:.2} s", lead.name).into());
        }
        session.go_to(lead.tick_at(at));
        if let Some(text) = &arguments.select {
            let (text, world) = (text.to_lowercase(), session.lead().recording.world());
            let found = world.bodies().find(|body| matches(body, &text)).map(|it| it.body.key);
            session.look.body = found;
            if found.is_none() && session.lead().fault.is_none() {
                return Err(format!(
                    "--select: no body at that time has `{text}` in its name or id"
                )
                .into());
            }
        }
        session.aim(arguments.camera, arguments.look_at)?;
        Ok(session)
    }

    fn aim(&mut self, camera: Option<DVec3>, target: Option<DVec3>) -> Result<()> {
        for (name, point) in [("--camera", camera), ("--look-at", target)] {
            let mut coordinates = point.iter().flat_map(DVec3::to_array);
            coordinates.try_for_each(|value| check_range(name, value, COORDINATES))?;
        }
        self.frame_movers();
        let orbit = &mut self.look.orbit;
        orbit.target = target.unwrap_or(orbit.target);
        if camera.is_some() && camera == target {
            return Err("--look-at: the camera cannot look at its own place".into());
        }
        camera.into_iter().for_each(|position| orbit.place_camera(position));
        Ok(())
    }

    pub fn lead(&self) -> &Track {
        &self.tracks[self.lead]
    }

    pub fn lead_index(&self) -> usize {
        self.lead
    }

    /// The selection passes to the same body there.
    pub fn set_lead(&mut self, index: usize) {
        let twin = self.selected().and_then(|body| twin_in(&self.tracks[index], body));
        (self.look.body, self.lead) = (twin.map(|twin| twin.body.key), index);
        self.tracks[index].is_shown = true;
        self.go_to(self.lead().tick);
    }

    /// The other tracks that are shown, with their places.
    pub fn overlays(&self) -> impl Iterator<Item = (usize, &Track)> {
        let others = self.tracks.iter().enumerate().filter(|(index, _)| *index != self.lead);
        others.filter(|(_, track)| track.is_shown && self.is_in_step(track))
    }

    /// Whether a track has a tick at the time that is shown, and has not ended or yet to begin.
    pub fn is_in_step(&self, track: &Track) -> bool {
        (track.time_of(track.tick) - self.lead().time_of(self.lead().tick)).abs() <= LEEWAY
    }

    /// To a tick of the lead track. The others go to their nearest.
    pub fn go_to(&mut self, tick: usize) {
        self.tracks[self.lead].seek(tick);
        self.clock = self.lead().time_of(self.lead().tick);
        for (_, track) in
            self.tracks.iter_mut().enumerate().filter(|(index, _)| *index != self.lead)
        {
            track.seek(track.tick_at(self.clock));
        }
        (self.look.item, self.edition) = (None, self.edition + 1);
    }

    pub fn step(&mut self, ticks: isize) {
        self.is_playing = false;
        self.go_to(self.lead().tick.saturating_add_signed(ticks));
    }

    pub fn toggle_play(&mut self) {
        self.is_playing ^= true;
        if self.is_playing && self.lead().tick == self.lead().last_tick() {
            self.go_to(0);
        }
    }

    pub fn play(&mut self, seconds: f64) {
        let (clock, lead) = (self.clock + seconds * self.speed, self.lead());
        let (tick, is_over) = (lead.tick_at(clock), clock >= lead.time_of(lead.last_tick()));
        if tick != lead.tick {
            self.go_to(tick);
        }
        (self.clock, self.is_playing) = (clock, !is_over);
    }

    /// At the stage that is shown.
    pub fn motion<'a>(&self, body: &'a ReplayedBody) -> &'a RecordedMotion {
        if self.look.stage == Stage::After { &body.after } else { &body.before }
    }

    pub fn selected(&self) -> Option<&ReplayedBody> {
        self.lead().recording.world().body(self.look.body?)
    }

    /// Each body of the lead track that can move, and the same body in another if it has it.
    pub fn twins<'a>(
        &'a self,
        other: &'a Track,
    ) -> impl Iterator<Item = (&'a ReplayedBody, Option<&'a ReplayedBody>)> {
        let identity = |it: &ReplayedBody| Some((it.body.thing?, it.body.part));
        let theirs = other.recording.world().bodies().filter_map(|it| Some((identity(it)?, it)));
        let theirs = HashMap::<_, _>::from_iter(theirs);
        let movers = self.lead().recording.world().bodies().filter(|it| !is_fixed(it));
        movers.filter_map(move |it| Some((it, theirs.get(&identity(it)?).copied())))
    }

    /// Where the middle of a body of the lead track is, and where its twin has the same point.
    pub fn middles(&self, body: &ReplayedBody, twin: &ReplayedBody) -> [DVec3; 2] {
        let middle = self.lead().middle(body);
        [body, twin].map(|it| self.motion(it).pose.transform().transform_point3(middle))
    }

    /// How far apart they are, in metres.
    pub fn gap(&self, body: &ReplayedBody, twin: &ReplayedBody) -> f64 {
        let [own, other] = self.middles(body, twin);
        own.distance(other)
    }

    /// Round a body of the lead track, at the stage that is shown.
    pub fn extent(&self, body: &ReplayedBody) -> Option<Extent> {
        self.lead().extent(body, &self.motion(body).pose)
    }

    /// Frames what is awake, or failing that what might be, or failing that everything.
    pub fn frame_movers(&mut self) {
        let (lead, status) = (self.lead(), |body: &ReplayedBody| body.after.status());
        let bodies = lead.recording.world().bodies();
        let liveliest = bodies.clone().map(status).min();
        let chosen = bodies.filter(|body| Some(status(body)) == liveliest);
        let boxes = chosen.filter_map(|body| self.extent(body)).collect();
        self.look.orbit.frame(boxes);
    }

    pub fn frame_selection(&mut self) {
        let of_item = self.look.item.and_then(|item| self.extent_of(item));
        match of_item.or_else(|| self.extent(self.selected()?)) {
            Some(extent) => self.look.orbit.frame(vec![extent]),
            None => self.frame_movers(),
        }
    }

    fn extent_of(&self, item: Item) -> Option<Extent> {
        /// In metres.
        const SURROUNDINGS: f64 = 1.5;
        let (lead, step) = (self.lead(), self.lead().recording.step());
        let extent = match item {
            Item::Contact(place) => {
                let (contact, points) = step.manifolds().nth(place)?;
                Extent::round(places(lead.sides(contact.pair as usize)?, points))
            }
            Item::Query(place) => {
                let query = &step.queries[place];
                Extent::round([query.start.position, query.hit.map_or(query.end, |it| it.position)])
            }
            Item::Event(place) => Extent::round(step.events[place].position),
        };
        extent.map(|extent| Extent { half: extent.half + SURROUNDINGS, ..extent })
    }

    /// Selects the body under a point of the viewport, or none.
    pub fn pick(&mut self, point: DVec2, size: [u32; 2]) {
        let ((origin, direction), lead) = (self.look.orbit.camera().ray(point, size), self.lead());
        let hits = lead.recording.world().bodies().flat_map(|body| {
            let solids = lead.solids(body, &self.motion(body).pose, self.look.shows_exact);
            solids.filter_map(move |(mesh, frame)| {
                let back = frame.inverse();
                let ray = (back.transform_point3(origin), back.transform_vector3(direction));
                Some((mesh.raycast(ray.0, ray.1)?, body.body.key))
            })
        });
        let nearest = hits.min_by(|a, b| a.0.total_cmp(&b.0));
        (self.look.body, self.look.item) = (nearest.map(|(_, key)| key), None);
    }
}

pub fn is_fixed(body: &ReplayedBody) -> bool {
    body.after.status() == BodyStatus::Fixed
}

pub fn twin_in<'a>(track: &'a Track, body: &ReplayedBody) -> Option<&'a ReplayedBody> {
    let identity = (Some(body.body.thing?), body.body.part);
    track.recording.world().bodies().find(|it| (it.body.thing, it.body.part) == identity)
}
