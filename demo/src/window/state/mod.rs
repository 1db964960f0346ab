//! All that outlasts the device: the world, the camera and the user's choices.

mod editing;

use rainshadow_edit::Editor;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rainshadow::glam::DVec3;
use rainshadow::{Camera, CameraPath, Event, Settings, Shot, World};
use rainshadow_net::game::ClientEvent;
use rainshadow_net::web::without_waiting;
use rainshadow_server::fuses::Fuses;
use rainshadow_server::wish::Wish;
use rainshadow_sim::{SimEvent, Simulation};

use super::guest::Guest;
use super::ticker::{Ticked, Ticker};
use super::tools::pointer::Pointer;
use super::tools::{Tools, shots};
use super::turns::Turn;
use super::walking::Walking;
use crate::cli::{SceneArguments, ViewName};
use crate::flight::{FLYING_KEYS, FlyCamera};
use crate::navigation_view::NavigationView;
use crate::{Result, mirror, scene};

pub const NOTICE_TIME: Duration = Duration::from_secs(8);

/// What the keys and the inspector ask of the window.
#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Screenshot,
    CopyCamera,
    LoseDevice,
}

/// The search field that the next keys go to.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    Outline,
    Palette,
}

type Opened = std::result::Result<(World, Simulation, Camera, Editor), String>;

pub struct State {
    pub arguments: SceneArguments,
    /// It is held, except while the window waits.
    pub world: Turn<World>,
    ticker: Ticker,
    /// Present in a server's game, where it takes the place of the ticks.
    guest: Option<Guest>,
    fuses: Fuses,
    navigation_view: NavigationView,
    pub flight: FlyCamera,
    pub walking: Walking,
    /// The path that is being flown, how far it has come, and the camera that it last gave.
    playback: Option<(CameraPath, Duration, Camera)>,
    pub editor: Editor,
    pub tools: Tools,
    /// Its camera is not kept up to date.
    pub cursor: Pointer,
    pub search: Option<Search>,
    pub wants_markers: bool,
    pub is_playing: bool,
    /// Whether a simulation that has been stopped has left its marks on the world.
    is_spent: bool,
    wants_to_save: bool,
    /// How many others have been opened.
    pub worlds: u32,
    pub view: ViewName,
    /// The renderer is handed them when they change.
    pub settings: Settings,
    pub is_day_running: bool,
    pub shows_inspector: bool,
    pub shows_help: bool,
    pub wants_to_quit: bool,
    pub requests: Vec<Request>,
    /// The latest message, whether it is an error, and its time.
    pub notice: Option<(String, bool, Instant)>,
    /// The number of the latest shot.
    pub shot: usize,
    opening: Option<(PathBuf, JoinHandle<Opened>)>,
    #[cfg(feature = "audio")]
    speaker: Option<crate::audio::Speaker>,
}

impl State {
    pub fn new(arguments: SceneArguments) -> Result<Self> {
        let (world, simulation, camera) = scene::open(&arguments, Vec::new())?;
        Self::of(arguments, world, Some(simulation), camera)
    }

    pub fn joined(arguments: SceneArguments, invite: &str) -> Result<Self> {
        let (world, guest, camera) = Guest::join(invite, &arguments)?;
        let mut state = Self::of(arguments, world, None, camera)?;
        (state.guest, state.walking.is_wanted) = (Some(guest), true);
        Ok(state)
    }

    fn of(
        arguments: SceneArguments,
        mut world: World,
        simulation: Option<Simulation>,
        camera: Camera,
    ) -> Result<Self> {
        let path = scene::path(&world, &arguments)?;
        path.iter().try_for_each(|path| scene::start_path(&mut world, &arguments, path))?;
        let (editor, world) = (editing::editor_of(&mut world)?, Turn::new(world));
        editor
            .recoveries()
            .iter()
            .for_each(|own| log::warn!("{} holds edits that were never saved", own.copy.display()));
        let is_chosen = |shot: &Shot| Some(&shot.name) == arguments.shot.as_ref();
        Ok(Self {
            shot: world.shots().iter().position(is_chosen).unwrap_or(0),
            arguments,
            playback: path.map(|path| (path, Duration::ZERO, camera)),
            flight: FlyCamera::new(camera, world.terrain()),
            editor,
            tools: Tools::new(&world),
            cursor: Pointer::new(camera),
            search: None,
            wants_markers: true,
            is_playing: true,
            is_spent: false,
            wants_to_save: false,
            worlds: 0,
            settings: world.settings().clone(),
            ticker: Ticker::new(simulation, &world)?,
            guest: None,
            fuses: Fuses::default(),
            navigation_view: NavigationView::default(),
            walking: Walking::default(),
            world,
            view: ViewName::Lit,
            is_day_running: false,
            shows_inspector: true,
            shows_help: false,
            wants_to_quit: false,
            requests: Vec::new(),
            notice: None,
            opening: None,
            #[cfg(feature = "audio")]
            speaker: crate::audio::Speaker::open(),
        })
    }

    /// In the window and on the terminal.
    pub fn is_telling(&self, message: &str) -> bool {
        self.notice
            .as_ref()
            .is_some_and(|(own, _, since)| own == message && since.elapsed() < NOTICE_TIME)
    }

    pub fn tell(&mut self, message: String) {
        log::info!("{message}");
        self.notice = Some((message, false, Instant::now()));
    }

    /// Nothing that the user asks for ends the program by failing.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = work(self) {
            log::error!("{error}");
            self.notice = Some((error.to_string(), true, Instant::now()));
        }
    }

    /// Before a frame: takes in the latest ticks and files that were saved or dropped, and moves the camera on.
    pub fn advance(&mut self, seconds: f64) {
        let ticked = self.ticker.collect(&mut self.world);
        self.take_in(ticked);
        self.attempt(Self::finish_opening);
        self.follow_edits();
        self.attempt(|state| state.keep_running(seconds));
        if let Some((message, is_error)) = mirror::news() {
            self.notice = Some((message, is_error, Instant::now()));
        }
        self.attempt(|state| state.play(Duration::from_secs_f64(seconds)));
        if self.walking.is_wanted {
            self.flight.turn_by_keys(seconds);
        } else if self.playback.is_none() {
            without_waiting(|| self.flight.advance(seconds, self.world.terrain()));
        }
        self.attempt(|state| state.command_simulation(seconds));
        self.attempt(Self::follow_server);
        self.attempt(|state| {
            let (tools, mut bench) = state.bench();
            tools.drag(&mut bench)
        });
        self.tools.selection.follow(&self.editor, &self.world);
    }

    fn follow_server(&mut self) -> Result<()> {
        let Some(guest) = &mut self.guest else { return Ok(()) };
        let events = guest.advance(&mut self.world, &mut self.walking, &mut self.flight)?;
        for (message, is_error) in events.iter().filter_map(Guest::news) {
            if is_error { self.attempt(|_| Err(message.into())) } else { self.tell(message) }
        }
        self.sound(events.iter().filter_map(|event| {
            if let ClientEvent::Weather(own) = event { Some(own) } else { None }
        }));
        Ok(())
    }

    /// Whether it is in a server's game, whose world is not the user's to fly over or edit.
    pub fn is_guest(&self) -> bool {
        self.guest.is_some()
    }

    pub fn check_alone(&self, what: &str) -> Result<()> {
        if self.is_guest() {
            Err(format!("a player in a server's game cannot {what}").into())
        } else {
            Ok(())
        }
    }

    /// Does it, or asks the server to.
    pub fn wish(&mut self, wish: Wish) -> Result<()> {
        if let Wish::RunDay(is_running) = wish {
            self.is_day_running = is_running;
        }
        match &self.guest {
            Some(guest) => guest.ask(&wish),
            None => Ok(wish.grant(&mut self.world, self.flight.camera.position).map(drop)?),
        }
    }

    /// After a frame: has the world run for `seconds` more, on the ticks' thread.
    pub fn start_ticks(&mut self, seconds: f64) {
        if self.is_playing {
            self.ticker.start(Duration::from_secs_f64(seconds), self.flight.camera.position);
        }
    }

    fn take_in(&mut self, ticked: Ticked) {
        self.attempt(|state| {
            state.sound(ticked?.iter().filter_map(|event| {
                if let SimEvent::Weather { event, .. } = event { Some(event) } else { None }
            }));
            Ok(())
        });
    }

    fn sound<'a>(&self, _events: impl Iterator<Item = &'a Event>) {
        #[cfg(feature = "audio")]
        if let Some(speaker) = &self.speaker {
            speaker.play(&self.world.weather(), _events);
        }
    }

    /// Flies on along the path, round and round, until the user moves the camera.
    fn play(&mut self, step: Duration) -> Result<()> {
        let is_steering = self.flight.held.iter().any(|key| FLYING_KEYS.contains(key));
        self.playback.take_if(|(.., camera)| {
            is_steering || self.walking.is_wanted || *camera != self.flight.camera
        });
        let Some((path, elapsed, camera)) = &mut self.playback else { return Ok(()) };
        // Its keys may have been edited.
        if let Ok(newer) = self.world.path(path.name()) {
            *path = newer;
        }
        *elapsed += step;
        if *elapsed > path.duration() {
            *elapsed = Duration::ZERO;
            scene::start_path(&mut self.world, &self.arguments, path)?;
        }
        let (world, arguments) = (&mut self.world, &self.arguments);
        *camera = without_waiting(|| scene::follow_path(world, arguments, path, *elapsed));
        self.flight.camera = *camera;
        Ok(())
    }

    /// How far along its path the camera is, while it flies one.
    pub fn played(&self) -> Option<Duration> {
        self.playback.as_ref().map(|(_, elapsed, _)| *elapsed)
    }

    /// Goes to a moment of a path, and perhaps flies on from there.
    pub fn scrub(&mut self, path: CameraPath, elapsed: Duration, flies_on: bool) {
        self.flight.camera = without_waiting(|| self.world.follow_path(&path, elapsed));
        (self.playback, self.walking.is_wanted) =
            (flies_on.then_some((path, elapsed, self.flight.camera)), false);
    }

    /// Takes on a weather file at once, and opens anything else as a world on another thread.
    pub fn open(&mut self, path: &Path) -> Result<()> {
        self.check_alone("open another file")?;
        let text = crate::cli::has_extension(path, "toml").then(|| std::fs::read_to_string(path));
        let starts_weather_key = |line: &str| {
            ["[day]", "[transition]", "inherits"].iter().any(|key| line.trim().starts_with(key))
        };
        if text.and_then(|text| text.ok()).is_some_and(|text| text.lines().any(starts_weather_key))
        {
            let name = self.world.load_weather(path)?;
            self.world.set_weather(&name, Duration::ZERO)?;
            self.tell(format!("the weather is now {name}"));
            return Ok(());
        }
        let arguments = SceneArguments {
            world: Some(path.into()),
            quality: self.arguments.quality,
            ..Default::default()
        };
        self.reopen(path.into(), arguments);
        Ok(())
    }

    /// `path` is what the user is told is being opened.
    pub fn reopen(&mut self, path: PathBuf, arguments: SceneArguments) {
        // If it is this world again, its unsaved edits are then there to be offered.
        self.editor.unsaved_copies();
        let open = move || -> Result<_> {
            let (mut world, simulation, camera) = scene::open(&arguments, Vec::new())?;
            editing::editor_of(&mut world).map(|editor| (world, simulation, camera, editor))
        };
        self.tell(format!("opening {}", crate::address::shown(&path)));
        self.opening =
            Some((path, std::thread::spawn(move || open().map_err(|error| error.to_string()))));
    }

    fn finish_opening(&mut self) -> Result<()> {
        let Some((path, thread)) = self.opening.take_if(|(_, thread)| thread.is_finished()) else {
            return Ok(());
        };
        let (world, simulation, camera, editor) =
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let closed = self.close_world();
        (self.flight, self.tools) = (FlyCamera::new(camera, world.terrain()), Tools::new(&world));
        (self.editor, self.is_playing, self.worlds) = (editor, true, self.worlds + 1);
        (self.settings, *self.world) = (world.settings().clone(), world);
        self.ticker.replace(simulation);
        (self.fuses, self.walking) = Default::default();
        (self.is_spent, self.shot, self.is_day_running) = Default::default();
        self.tell(format!("opened {}", crate::address::shown(&path)));
        closed
    }

    /// Ends its ticks and its recording, and keeps its unsaved edits.
    pub fn close_world(&mut self) -> Result<()> {
        let ticked = self.ticker.finish(&mut self.world);
        self.take_in(ticked);
        if self.wants_to_save {
            self.attempt(Self::save_now);
        }
        for copy in self.editor.unsaved_copies() {
            log::warn!("the unsaved edits are kept in {}", copy.display());
        }
        let own = self.ticker.simulation().map(Simulation::physics_mut);
        let physics = own.or(self.guest.as_mut().map(|guest| guest.client.physics_mut()));
        let recorded = physics.map_or(Ok(()), |physics| physics.finish_recording());
        self.guest.take().into_iter().for_each(|guest| guest.client.leave());
        Ok(recorded?)
    }

    /// Lights a fuse at the first thing along a ray.
    pub fn blast(&mut self, origin: DVec3, direction: DVec3) {
        if self.is_guest() {
            return self.attempt(|state| state.wish(Wish::Blast(direction.into())));
        }
        self.is_playing = true;
        match self.world.raycast(origin, direction) {
            Some(hit) => self.fuses.light(hit.position),
            None => self.tell("there is nothing under the cursor to blast".into()),
        }
    }

    /// Does what was asked of the simulation, unless ticks are running. Then it is done at a later frame.
    fn command_simulation(&mut self, seconds: f64) -> Result<()> {
        let Some(simulation) = self.ticker.simulation() else { return Ok(()) };
        self.walking.follow(simulation, &mut self.world, &mut self.flight, seconds)?;
        simulation.set_facings(&[self.flight.camera.forward()])?;
        match self.view {
            ViewName::Navigation => {
                self.navigation_view.show(simulation, &self.world, &self.flight.camera, false)?
            }
            _ => self.navigation_view.hide(&self.world),
        }
        self.fuses.burn(simulation.physics_mut(), &self.world)
    }

    pub fn go_to_shot(&mut self, index: usize) -> Result<()> {
        self.check_alone("go to a shot")?;
        if let Some(name) = self.world.shots().get(index).map(|shot| shot.name.clone()) {
            (self.shot, self.walking.is_wanted) = (index, false);
            self.flight = FlyCamera::new(self.world.apply_shot(&name)?, self.world.terrain());
        }
        Ok(())
    }

    pub fn keep_shot(&mut self, name: &str) -> Result<()> {
        let entry = self.edit(|_, bench| shots::keep_shot(bench, name))?;
        let name = self.editor.label(entry).map(|label| label.name.clone()).unwrap_or_default();
        self.tell(format!("this view is now the shot `{name}`"));
        Ok(())
    }

    pub fn keep_key(&mut self) -> Result<()> {
        let count = self.edit(|tools, bench| shots::keep_key(bench, &tools.path))?;
        self.tell(format!("this view is key {count} of the path `{}`", self.tools.path));
        Ok(())
    }

    pub fn recover(&mut self) -> Result<()> {
        let files = self.editor.recoveries().len();
        self.edit(|_, bench| Ok(bench.editor.recover(bench.world)?))?;
        self.tell(
            if files > 0 { "recovered the unsaved edits" } else { "there is nothing to recover" }
                .into(),
        );
        Ok(())
    }

    pub fn shows_markers(&self) -> bool {
        self.wants_markers && self.shows_inspector && !self.walking.is_wanted
    }

    pub fn status(&self) -> String {
        let (position, clock) =
            (self.flight.camera.position, scene::clock(self.world.time().hours()));
        let (speed, weather) = (self.flight.speed, self.world.weather().name);
        let place = format!("{:.0},{:.0},{:.0}", position.x, position.y, position.z);
        let gait =
            if self.walking.is_wanted { "walking".into() } else { format!("{speed:.0} m/s") };
        let gait = self.guest.as_ref().map_or(gait, Guest::status);
        let server = if mirror::is_away() { " | server away" } else { "" };
        let flags = [
            (!self.is_playing, " | stopped"),
            (self.editor.is_behind(), " | updating"),
            (self.editor.has_unsaved(), " | unsaved"),
        ];
        let flags =
            String::from_iter(flags.into_iter().filter(|(is_so, _)| *is_so).map(|(_, word)| word));
        let tool =
            if self.is_guest() { String::new() } else { format!(" | {}", self.tools.hint().0) };
        format!("{place} | {gait} | {} | {weather}{server}{tool}{flags}", &clock[..5])
    }
}

#[cfg(test)]
mod tests;
