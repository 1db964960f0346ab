//! What the mouse and the keys do.

use std::time::Duration;

use clap::ValueEnum;
use rainshadow::glam::DVec2;
use rainshadow::{Camera, Decal, DecalId, Material, TimeOfDay, World};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::Result;
use crate::cli::ViewName;
use crate::flight::Flight;

pub const HELP: &str = "\
W A S D  fly       Q E  down, up     Shift  faster    wheel, - =  speed
drag or arrows  look                 click  stamp a decal    Z  take it back
1-9, N  shots      [ ]  time         V  next view     Esc  quit
R  next weather    L  lightning      T  run the day";

/// A press that moves no further than this many pixels is a click.
const CLICK_PIXELS: f64 = 4.0;
const HOURS_PER_PRESS: f64 = 0.25;
const PIXELS_PER_NOTCH: f64 = 40.0;
const WEATHER_TRANSITION: Duration = Duration::from_secs(12);
/// In metres, of lightning that is asked for.
const STRIKE_DISTANCE: f64 = 1500.0;
/// A running day takes four minutes.
const DAY_SPEED: f64 = 360.0;

pub struct Controls {
    pub world: World,
    pub flight: Flight,
    pub view: ViewName,
    pub wants_to_quit: bool,
    cursor: DVec2,
    /// Pixels moved since a button went down.
    dragged: Option<f64>,
    scorch: Option<Material>,
    stamped: Vec<DecalId>,
    is_day_running: bool,
    /// The number of the latest shot.
    shot: usize,
    #[cfg(feature = "audio")]
    speaker: Option<crate::audio::Speaker>,
}

impl Controls {
    pub fn new(world: World, camera: Camera) -> Self {
        let flight = Flight::new(camera, world.terrain());
        Self {
            world,
            flight,
            view: ViewName::Lit,
            wants_to_quit: false,
            cursor: DVec2::ZERO,
            dragged: None,
            scorch: None,
            stamped: Vec::new(),
            is_day_running: false,
            shot: 0,
            #[cfg(feature = "audio")]
            speaker: crate::audio::Speaker::open(),
        }
    }

    /// Moves the camera and the world on.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.flight.advance(seconds, self.world.terrain());
        let _events =
            self.world.advance(Duration::from_secs_f64(seconds), &[self.flight.camera.position])?;
        #[cfg(feature = "audio")]
        self.speaker.iter().for_each(|speaker| speaker.play(&self.world.weather(), &_events));
        Ok(())
    }

    pub fn status(&self) -> String {
        let (position, minutes) =
            (self.flight.camera.position, (self.world.time().hours() * 60.0).round() as u32);
        format!(
            "{:.0},{:.0},{:.0} | {:.0} m/s | {:02}:{:02} | {}",
            position.x,
            position.y,
            position.z,
            self.flight.speed,
            minutes / 60,
            minutes % 60,
            self.world.weather().name
        )
    }

    pub fn handle(&mut self, event: &WindowEvent, size: [u32; 2]) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => self.wants_to_quit = true,
            WindowEvent::Focused(false) => (self.flight.held, self.dragged) = Default::default(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                match event.physical_key {
                    PhysicalKey::Code(key) if event.state.is_pressed() => self.press(key)?,
                    PhysicalKey::Code(key) => drop(self.flight.held.remove(&key)),
                    PhysicalKey::Unidentified(_) => {}
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.flight.change_speed(match delta {
                MouseScrollDelta::LineDelta(_, lines) => (*lines).into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
            }),
            WindowEvent::CursorMoved { position, .. } => {
                let moved = DVec2::new(position.x, position.y) - self.cursor;
                self.cursor += moved;
                self.dragged = self.dragged.map(|dragged| dragged + moved.length());
                if self.dragged > Some(CLICK_PIXELS) {
                    self.flight.drag(moved);
                }
            }
            WindowEvent::MouseInput { state, .. } if state.is_pressed() => self.dragged = Some(0.0),
            WindowEvent::MouseInput { button, .. } => {
                let is_click = self.dragged.take().is_some_and(|dragged| dragged <= CLICK_PIXELS);
                if is_click && *button == MouseButton::Left {
                    self.stamp(size)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        use KeyCode::{Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9};
        self.flight.held.insert(key);
        let later = |hours| TimeOfDay::from_hours(self.world.time().hours() + hours);
        match key {
            KeyCode::Escape => self.wants_to_quit = true,
            KeyCode::Minus => self.flight.change_speed(-1.0),
            KeyCode::Equal => self.flight.change_speed(1.0),
            KeyCode::BracketLeft => self.world.set_time(later(-HOURS_PER_PRESS)),
            KeyCode::BracketRight => self.world.set_time(later(HOURS_PER_PRESS)),
            KeyCode::KeyV => {
                self.view = ViewName::value_variants()
                    [(self.view as usize + 1) % ViewName::value_variants().len()]
            }
            KeyCode::KeyR => {
                let (names, now) =
                    (Vec::from_iter(self.world.weathers()), self.world.weather().name);
                let next = names.iter().position(|name| *name == now).map_or(0, |index| index + 1);
                let next = names[next % names.len()].to_owned();
                self.world.set_weather(&next, WEATHER_TRANSITION)?;
            }
            KeyCode::KeyT => {
                self.is_day_running ^= true;
                self.world.set_time_scale(if self.is_day_running { DAY_SPEED } else { 0.0 })?;
            }
            KeyCode::KeyL => {
                let Camera { position, .. } = self.flight.camera;
                let ahead = position + self.flight.camera.forward().with_y(0.0) * STRIKE_DISTANCE;
                self.world.strike_lightning(
                    ahead.with_y(self.world.terrain().height_at(ahead.x, ahead.z)),
                )?;
            }
            KeyCode::KeyZ => {
                self.stamped.pop().map_or(Ok(()), |decal| self.world.remove_decal(decal))?
            }
            _ => {}
        }
        let digit = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
            .iter()
            .position(|digit| *digit == key);
        let next =
            (key == KeyCode::KeyN).then_some((self.shot + 1) % self.world.shots().len().max(1));
        if let Some(shot) = digit.or(next).filter(|shot| *shot < self.world.shots().len()) {
            let name = self.world.shots()[shot].name.clone();
            self.shot = shot;
            self.flight = Flight::new(self.world.apply_shot(&name)?, self.world.terrain());
        }
        Ok(())
    }

    /// Burns the ground under the cursor, widely enough to be seen from where the camera is.
    fn stamp(&mut self, size: [u32; 2]) -> Result<()> {
        const GOLDEN_ANGLE: f64 = 137.5;
        let (origin, direction) = self.flight.camera.ray(self.cursor, size);
        let Some(hit) = self.world.terrain().raycast(origin, direction) else { return Ok(()) };
        let material = self.scorch.take().map_or_else(|| Material::built_in("scorch"), Ok)?;
        let side = (hit.distance / 12.0).clamp(2.0, 1000.0);
        let decal = Decal::new(self.scorch.insert(material).clone())
            .at(hit.position.x, hit.position.z)
            .size(side, side);
        self.stamped.push(
            self.world
                .add_decal(decal.rotation(self.stamped.len() as f64 * GOLDEN_ANGLE).order(1000))?,
        );
        Ok(())
    }
}
