//! What the mouse and the keys do.

use clap::ValueEnum;
use rainshadow::RayHit;
use rainshadow::glam::DVec2;
use rainshadow_server::wish::Wish;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, NamedKey, PhysicalKey};

use super::brush::ToolKind;
use super::keys::{KeyPress, Shortcut};
use super::state::{Request, State};
use crate::Result;
use crate::cli::ViewName;

pub const HELP: &[(&str, &str)] = &[
    ("W A S D, Q E", "fly; down and up, by their places on a US keyboard"),
    ("F, Space", "walk, or fly again; jump"),
    ("Ctrl and a letter", "its shortcut, if your layout has it on one of those"),
    ("Drag, arrows", "look; with a brush, drag the right button"),
    ("Wheel, - =, Shift", "change speed; sprint"),
    ("1 to 9, N", "go to a shot; to the next"),
    ("[ ], T", "earlier and later; run the day"),
    ("R, L", "the next weather; lightning"),
    ("X", "set off a blast under the cursor"),
    ("V", "the next view"),
    ("B, click", "the next brush; use it, or stamp a decal"),
    ("Z, Y, Ctrl+S", "undo, redo, save"),
    ("P or F12", "write a screenshot"),
    ("C", "copy the camera as options"),
    ("F9", "drop the device, and recover"),
    ("Drop a file", "open a world, heightmap or weather"),
    ("Tab, H or F1", "the inspector; this help"),
    ("Esc", "quit"),
];

/// A press that moves no further than this many pixels is a click.
const CLICK_PIXELS: f64 = 4.0;
const HOURS_PER_PRESS: f64 = 0.25;
const PIXELS_PER_NOTCH: f64 = 40.0;

#[derive(Default)]
pub struct Controls {
    cursor: DVec2,
    /// Pixels moved since a button went down to look around.
    dragged: Option<f64>,
    is_painting: bool,
    modifiers: ModifiersState,
}

impl Controls {
    /// The ground under the cursor.
    pub fn aim(&self, state: &State, size: [u32; 2]) -> Option<RayHit> {
        let (origin, direction) = state.flight.camera.ray(self.cursor, size);
        rainshadow_net::web::without_waiting(|| state.world.terrain().raycast(origin, direction))
    }

    /// A press that the inspector has taken starts nothing, but every release counts.
    pub fn handle(
        &mut self,
        state: &mut State,
        event: &WindowEvent,
        size: [u32; 2],
        is_taken: bool,
    ) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => state.wants_to_quit = true,
            WindowEvent::DroppedFile(path) => state.open(path)?,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => {
                state.flight.held.clear();
                self.release(state);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let (physical, is_pressed) = (event.physical_key, event.state.is_pressed());
                let has_control = self.modifiers.control_key() || self.modifiers.super_key();
                if let PhysicalKey::Code(key) = physical {
                    if !is_pressed {
                        state.flight.held.remove(&key);
                    } else if !is_taken && !has_control {
                        state.flight.held.insert(key);
                    }
                }
                let (logical, is_repeat) = (&event.logical_key, event.repeat);
                match (KeyPress { logical, physical, is_repeat, has_control }).shortcut() {
                    _ if is_taken || !is_pressed => {}
                    Some(Shortcut::Character('s')) if has_control => state.save()?,
                    Some(shortcut) => self.press(state, shortcut, size)?,
                    None => {}
                }
            }
            WindowEvent::MouseWheel { delta, .. } if !is_taken => {
                state.flight.change_speed(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => (*lines).into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
                })
            }
            WindowEvent::CursorMoved { position, .. } => {
                let moved = DVec2::new(position.x, position.y) - self.cursor;
                self.cursor += moved;
                self.dragged = self.dragged.map(|dragged| dragged + moved.length());
                if self.dragged > Some(CLICK_PIXELS) {
                    state.flight.drag(moved);
                }
                self.paint(state, size)?;
            }
            WindowEvent::MouseInput { state: button_state, button, .. } => {
                let (is_left, has_brush) = (
                    *button == MouseButton::Left && !state.is_guest(),
                    state.editor.tool.kind != ToolKind::Look,
                );
                if !button_state.is_pressed() {
                    let is_click = self.dragged.is_some_and(|dragged| dragged <= CLICK_PIXELS);
                    let stamp = self.aim(state, size).filter(|_| is_click && is_left);
                    let stamp = stamp.map(|hit| state.editor.tool.stamp(hit));
                    let outcome =
                        stamp.map_or(Ok(()), |dab| state.editor.dab(&mut state.world, dab));
                    self.release(state);
                    outcome?;
                } else if !is_taken {
                    self.is_painting = is_left && has_brush;
                    self.dragged = (!self.is_painting).then_some(0.0);
                    self.paint(state, size)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn paint(&mut self, state: &mut State, size: [u32; 2]) -> Result<()> {
        let Some(hit) = self.is_painting.then(|| self.aim(state, size)).flatten() else {
            return Ok(());
        };
        let mut dabs = state.editor.tool.drag(hit.position).into_iter();
        dabs.try_for_each(|dab| state.editor.dab(&mut state.world, dab))
            .inspect_err(|_| self.release(state))
    }

    fn release(&mut self, state: &mut State) {
        (self.dragged, self.is_painting) = (None, false);
        state.editor.tool.lift();
        state.world.end_stroke();
    }

    fn press(&mut self, state: &mut State, key: Shortcut, size: [u32; 2]) -> Result<()> {
        use Shortcut::{Character, Named};
        let world = &mut *state.world;
        let hours = world.time().hours();
        match key {
            Named(NamedKey::Escape) if state.shows_help => state.shows_help = false,
            Named(NamedKey::Escape) => state.wants_to_quit = true,
            Named(NamedKey::Tab) => state.shows_inspector ^= true,
            Character('h') | Named(NamedKey::F1) => state.shows_help ^= true,
            Character('p') | Named(NamedKey::F12) => state.requests.push(Request::Screenshot),
            Character('c') => state.requests.push(Request::CopyCamera),
            Named(NamedKey::F9) => state.requests.push(Request::LoseDevice),
            Character('-') => state.flight.change_speed(-1.0),
            Character('=') => state.flight.change_speed(1.0),
            Character('[') => state.wish(Wish::Time(hours - HOURS_PER_PRESS))?,
            Character(']') => state.wish(Wish::Time(hours + HOURS_PER_PRESS))?,
            Character('v') => state.view = after(ViewName::value_variants(), &state.view),
            Character('b') => {
                state.check_alone("use a brush")?;
                state.editor.tool.kind = after(&ToolKind::ALL, &state.editor.tool.kind)
            }
            Character('r') => {
                let names = Vec::from_iter(world.weathers().map(str::to_owned));
                let next = after(&names, &world.weather().name);
                state.wish(Wish::Weather(next))?;
            }
            Character('t') => state.wish(Wish::RunDay(!state.is_day_running))?,
            Character('l') => state.wish(Wish::Lightning(state.flight.camera.forward().into()))?,
            Character('f') => state.check_alone("fly").map(|()| state.walking.is_wanted ^= true)?,
            Named(NamedKey::Space) => state.walking.wants_to_jump = true,
            Character('x') => {
                let (origin, direction) = state.flight.camera.ray(self.cursor, size);
                state.blast(origin, direction);
            }
            Character('z') if !self.modifiers.shift_key() => state.editor.undo(world),
            Character('z') | Character('y') => state.editor.redo(world)?,
            Character('n') => {
                let count = world.shots().len().max(1);
                state.go_to_shot((state.shot + 1) % count)?;
            }
            Character(digit @ '1'..='9') => state.go_to_shot(digit as usize - '1' as usize)?,
            _ => {}
        }
        Ok(())
    }
}

fn after<T: Clone + PartialEq>(all: &[T], now: &T) -> T {
    all[all.iter().position(|item| item == now).map_or(0, |index| index + 1) % all.len()].clone()
}
