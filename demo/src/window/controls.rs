//! What the mouse and the keys do.

use clap::ValueEnum;
use rainshadow::glam::DVec2;
use rainshadow_server::wish::Wish;
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{ModifiersState, NamedKey, PhysicalKey};

use super::keys::{KeyPress, Shortcut};
use super::state::{Request, Search, State};
use super::tools::Tool;
use super::tools::gizmo::GizmoKind;
use crate::Result;
use crate::cli::ViewName;
use crate::flight::FLYING_KEYS;

pub const HELP: [(&str, &[(&str, &str)]); 2] = [
    (
        "looking",
        &[
            ("W A S D, Q E", "fly; down and up, as on a US keyboard"),
            ("Drag, arrows", "look; with a brush, drag the right button"),
            ("Wheel, - =, Shift", "change speed; sprint"),
            ("F, Space", "walk, or fly again; jump"),
            ("1 to 9, N", "go to a shot; to the next"),
            ("[ ], T", "earlier and later; run the day"),
            ("R, L", "the next weather; lightning"),
            ("X", "set off a blast under the cursor"),
            ("F5", "stop and put all back, or play"),
            ("V", "the next view"),
            ("P or F12", "write a screenshot"),
            ("C", "copy the camera as options"),
            ("F9", "drop the device, and recover"),
            ("Tab, H or F1", "the panels; this help"),
            ("Esc", "put down the tool or the selection; quit"),
        ],
    ),
    (
        "editing",
        &[
            ("Click, Shift+click", "select; select more. Shift+drag is a box"),
            ("Alt+click", "select one thing of a group"),
            ("G", "the next gizmo: move, turn, scale"),
            ("End, full stop", "put it on the ground; go to it"),
            ("Ctrl+D, Delete", "duplicate; delete"),
            ("Ctrl+G", "group; with Shift, ungroup"),
            ("Ctrl+F, Ctrl+P", "search the outline; the palette"),
            ("B", "the next brush"),
            ("J, Enter", "draw a road, river, lake, route or area; end it"),
            ("M", "measure"),
            ("K, Shift+K", "keep the view as a shot; as a key of a path"),
            ("Z, Y, Ctrl+S", "undo, redo, save"),
            ("Drop a file", "place a model; open anything else"),
            ("Ctrl and a letter", "its shortcut, if that lies on a key that flies"),
        ],
    ),
];

const UNSAVED: &str = "There are unsaved edits. Ctrl+S saves them, and Esc again quits.";
/// A press that moves no further than this many logical pixels is a click.
const CLICK_PIXELS: f64 = 4.0;
const HOURS_PER_PRESS: f64 = 0.25;
const PIXELS_PER_NOTCH: f64 = 40.0;

#[derive(Default)]
pub struct Controls {
    /// Logical pixels moved since a button went down to look around.
    dragged: Option<f64>,
    modifiers: ModifiersState,
}

impl Controls {
    /// A press that the inspector has taken starts nothing, but every release counts.
    pub fn handle(&mut self, state: &mut State, event: &WindowEvent, is_taken: bool) -> Result<()> {
        match event {
            WindowEvent::CloseRequested => state.wants_to_quit = true,
            WindowEvent::DroppedFile(path) => state.take_dropped(path)?,
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                (state.cursor.has_shift, state.cursor.has_alt) =
                    (self.modifiers.shift_key(), self.modifiers.alt_key());
            }
            WindowEvent::Focused(false) => {
                state.flight.held.clear();
                self.dragged = None;
                let (tools, mut bench) = state.bench();
                tools.let_go(&mut bench);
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
                    Some(shortcut) if self.edit(state, shortcut, has_control)? => {}
                    // Ctrl+X must not set off a blast.
                    Some(_) if has_control && FLYING_KEYS.iter().all(|key| physical != *key) => {}
                    Some(shortcut) => Self::press(state, shortcut)?,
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
                let moved = DVec2::new(position.x, position.y) - state.cursor.pixel;
                state.cursor.pixel += moved;
                self.dragged =
                    self.dragged.map(|dragged| dragged + moved.length() / state.cursor.scale);
                if self.dragged > Some(CLICK_PIXELS) {
                    state.flight.drag(moved / state.cursor.scale);
                }
                // A gizmo needs only the latest place, which each frame gives it.
                let (tools, mut bench) = state.bench();
                if !matches!(tools.tool, Tool::Select) {
                    tools.drag(&mut bench)?;
                }
            }
            WindowEvent::MouseInput { state: button_state, button, .. } => {
                let (is_left, shows_markers) =
                    (*button == MouseButton::Left && !state.is_guest(), state.shows_markers());
                let (tools, mut bench) = state.bench();
                if tools.is_held() && !is_left {
                    // The other buttons wait until the tool is let go.
                } else if button_state.is_pressed() {
                    self.dragged =
                        (!(is_taken || is_left && tools.press(&mut bench)?)).then_some(0.0);
                } else if self.dragged.take().is_some_and(|dragged| dragged <= CLICK_PIXELS)
                    && is_left
                {
                    tools.click(&mut bench, shows_markers)?;
                } else if is_left {
                    if matches!(tools.tool, Tool::Select) {
                        tools.drag(&mut bench)?;
                    }
                    tools.release(&mut bench)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns whether it is one of the editor's keys.
    fn edit(&self, state: &mut State, key: Shortcut, has_control: bool) -> Result<bool> {
        use Shortcut::{Character, Named};
        let has_shift = self.modifiers.shift_key();
        match key {
            Character('s') if has_control => state.save()?,
            Character('r') if has_control => state.recover()?,
            Character(letter @ ('f' | 'p')) if has_control => {
                state.check_alone("edit its world")?;
                state.search = Some(if letter == 'f' { Search::Outline } else { Search::Palette });
                state.shows_inspector = true;
            }
            Character('d') if has_control => {
                state.edit(|tools, bench| tools.selection.duplicate(bench, tools.snapping))?
            }
            Character('g') if has_control => state.edit(|tools, bench| {
                let (editor, entries) = (&mut bench.editor, tools.selection.entries());
                Ok(if has_shift {
                    editor.ungroup(bench.world, entries)
                } else {
                    editor.group(bench.world, entries).map(drop)
                }?)
            })?,
            Character('g') => {
                if matches!(state.tools.tool, Tool::Select) {
                    state.tools.selection.gizmo_kind =
                        after(&GizmoKind::ALL, &state.tools.selection.gizmo_kind);
                }
                state.choose(Tool::Select)?
            }
            Character('b') => state.edit(|tools, bench| {
                tools.next_brush(bench);
                Ok(())
            })?,
            Character('j') => state.edit(|tools, bench| {
                tools.next_line(bench);
                Ok(())
            })?,
            Character('m') => state.choose(Tool::Measure(Vec::new()))?,
            Character('k') if has_shift => state.keep_key()?,
            Character('k') => state.keep_shot("")?,
            Character('.') => state.go_to_selection(),
            Character(letter @ ('z' | 'y')) => state.undo(has_shift || letter == 'y')?,
            Named(NamedKey::Enter) => state.edit(|tools, bench| tools.confirm(bench))?,
            Named(NamedKey::Delete | NamedKey::Backspace) => {
                state.edit(|tools, bench| tools.delete(bench))?
            }
            Named(NamedKey::End) => state.edit(|tools, bench| tools.selection.land(bench))?,
            Named(NamedKey::F5) => state.set_playing(!state.is_playing)?,
            Named(NamedKey::Escape) if !state.shows_help => {
                let (tools, mut bench) = state.bench();
                return Ok(tools.cancel(&mut bench));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn press(state: &mut State, key: Shortcut) -> Result<()> {
        use Shortcut::{Character, Named};
        let warns = state.editor.has_unsaved() && !state.is_telling(UNSAVED);
        let world = &mut *state.world;
        let hours = world.time().hours();
        match key {
            Named(NamedKey::Escape) if state.shows_help => state.shows_help = false,
            Named(NamedKey::Escape) if warns => state.tell(UNSAVED.into()),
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
            Character('r') => {
                let names = Vec::from_iter(world.weathers().map(str::to_owned));
                let next = after(&names, &world.weather().name);
                state.wish(Wish::Weather(next))?;
            }
            Character('t') => state.wish(Wish::RunDay(!state.is_day_running))?,
            Character('l') => state.wish(Wish::Lightning(state.flight.camera.forward().into()))?,
            Character('f') => {
                state.check_alone("fly")?;
                state.walking.is_wanted ^= true;
                state.is_playing |= state.walking.is_wanted;
            }
            Named(NamedKey::Space) => state.walking.wants_to_jump = true,
            Character('x') => {
                let (origin, direction) = state.pointer().ray();
                state.blast(origin, direction);
            }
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
