//! The curve editor, for the present weather.

use std::time::Duration;

use egui::{Align2, Color32, DragValue, FontId, Pos2, Rect, Sense, Stroke, Ui, Vec2, vec2};
use rainshadow::{TimeOfDay, WeatherCurve};

use super::pick;
use crate::Result;
use crate::window::state::State;

/// In points: how near to a key the pointer has to be.
const GRAB: f32 = 12.0;

pub struct CurveEditor {
    property: &'static str,
    selected: usize,
    /// The axes hold still during a drag.
    dragged: Option<Axes>,
    follows_key: bool,
}

impl Default for CurveEditor {
    fn default() -> Self {
        Self { property: "fog_density", selected: 0, dragged: None, follows_key: true }
    }
}

#[derive(Clone, Copy)]
struct Axes {
    area: Rect,
    duration: f64,
    values: [f32; 2],
}

impl Axes {
    /// With room above the keys, but not so much that small values cannot be told apart.
    fn around(curve: &WeatherCurve, area: Rect) -> Self {
        let [least, most] = curve.range;
        let highest = curve.keys.iter().map(|key| height(key.1).abs()).fold(0.0, f32::max);
        let reach = if most <= 8.0 { most } else { (2.0 * highest).max(most / 500.0) };
        let last = curve.keys[curve.keys.len() - 1].0;
        let duration = if curve.builds_up { (1.5 * last).clamp(60.0, 1e6) } else { 24.0 };
        Self { area, duration, values: [least.max(-reach), most.min(reach)] }
    }

    fn point(&self, time: f64, value: f32) -> Pos2 {
        let up = (value - self.values[0]) / (self.values[1] - self.values[0]);
        self.area.lerp_inside(vec2((time / self.duration) as f32, 1.0 - up))
    }

    fn key_at(&self, point: Pos2) -> (f64, f32) {
        let share = (self.area.clamp(point) - self.area.min) / self.area.size();
        let value = self.values[1] + (self.values[0] - self.values[1]) * share.y;
        (f64::from(share.x) * self.duration, (value * 1e4).round() / 1e4)
    }
}

/// A colour is plotted by its brightest channel.
fn height(value: [f32; 3]) -> f32 {
    value.into_iter().fold(f32::MIN, f32::max)
}

/// Moves a key as near to a place as the rules of a weather file allow.
fn move_key(curve: &mut WeatherCurve, index: usize, (time, value): (f64, f32)) {
    let (steps, end) = if curve.builds_up { (10.0, 1e6) } else { (60.0, 24.0) };
    let before = index.checked_sub(1).map(|index| curve.keys[index]);
    let after = curve.keys.get(index + 1).copied();
    let earliest = before.map_or(0.0, |key| (key.0 * steps).round() + 1.0);
    let latest = after.map_or(end * steps, |key| (key.0 * steps).round() - 1.0);
    let mut value = value.clamp(curve.range[0], curve.range[1]);
    if curve.builds_up {
        let Some(before) = before else { return };
        value = value.max(before.1[0]).min(after.map_or(value.max(before.1[0]), |key| key.1[0]));
    }
    let key = &mut curve.keys[index];
    if earliest <= latest {
        key.0 = (time * steps).round().clamp(earliest, latest) / steps;
    }
    let old = height(key.1);
    key.1 = key.1.map(|part| if old > 0.0 && part != old { part / old * value } else { value });
}

impl CurveEditor {
    pub fn show(&mut self, ui: &mut Ui, state: &mut State) -> Result<()> {
        let weather = state.world.weather().name;
        let curves = state.world.weather_curves(&weather)?;
        let names = Vec::from_iter(curves.iter().map(|curve| curve.property));
        if let Some(index) = pick(ui, &format!("of {weather}"), self.property, &names) {
            (self.property, self.selected) = (names[index], 0);
        }
        let original = &curves[names.iter().position(|name| *name == self.property).unwrap_or(0)];
        let mut curve = original.clone();
        self.selected = self.selected.min(curve.keys.len() - 1);
        self.plot(ui, &mut curve, state.world.time().hours());
        ui.horizontal(|ui| self.show_key(ui, &mut curve));
        ui.checkbox(&mut self.follows_key, "Go to a key's time as it is edited");
        ui.weak("Click to add a key, drag to move it, and right-click to remove it.");
        if curve != *original {
            state.editor.begin_gesture();
            state.editor.set_curve(&mut state.world, &weather, &curve)?;
            match curve.keys[self.selected].0 {
                _ if !self.follows_key || curve.keys.len() == 1 => {}
                age if curve.builds_up => {
                    state.world.restart_weather(Duration::from_secs_f64(age))?
                }
                hour => state.world.set_time(TimeOfDay::from_hours(hour)),
            }
        }
        ui.weak(format!(
            "It is saved in {}",
            state.editor.weather_file(&state.world, &weather).display()
        ));
        Ok(())
    }

    fn show_key(&self, ui: &mut Ui, curve: &mut WeatherCurve) {
        let (mut time, mut colour) = curve.keys[self.selected];
        let (mut value, unit) = (height(colour), if curve.builds_up { " s" } else { " h" });
        let speed = f64::from(value.abs().max(0.2)) / 100.0;
        let fields = [
            DragValue::new(&mut time).speed(0.1).suffix(unit),
            DragValue::new(&mut value).speed(speed),
        ];
        if fields.map(|field| ui.add(field).changed()).contains(&true) {
            move_key(curve, self.selected, (time, value));
        }
        if curve.is_colour {
            let scale = value.max(1.0);
            colour = colour.map(|part| part / scale);
            if ui.color_edit_button_rgb(&mut colour).changed() {
                curve.keys[self.selected].1 = colour.map(|part| (part * scale * 1e3).round() / 1e3);
            }
        }
    }

    fn plot(&mut self, ui: &mut Ui, curve: &mut WeatherCurve, hour: f64) {
        let (response, painter) =
            ui.allocate_painter(vec2(ui.available_width(), 130.0), Sense::click_and_drag());
        let axes = self.dragged.unwrap_or(Axes::around(curve, response.rect.shrink(8.0)));
        let place = |key: &(f64, [f32; 3])| axes.point(key.0, height(key.1));
        if let Some(pointer) = response.interact_pointer_pos() {
            let start = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
            let near = curve.keys.iter().position(|key| place(key).distance(start) < GRAB);
            if response.secondary_clicked() {
                let removable =
                    near.filter(|index| curve.keys.len() > 1 && (*index > 0 || !curve.builds_up));
                removable.into_iter().for_each(|index| _ = curve.keys.remove(index));
                self.selected = 0;
            } else if response.clicked() || response.drag_started() {
                self.selected = near.unwrap_or_else(|| add_key(curve, axes.key_at(start)));
            }
            if response.dragged() {
                move_key(curve, self.selected, axes.key_at(pointer));
            }
        }
        self.dragged = response.dragged().then_some(axes);

        painter.rect_filled(response.rect, 2.0, Color32::from_gray(10));
        let mut line = Vec::from_iter(curve.keys.iter().map(place));
        let (first, last) = (line[0], line[line.len() - 1]);
        if curve.builds_up {
            line.push(Pos2::new(response.rect.right(), last.y));
        } else {
            // The last key leads on to the next day's first.
            let day = Vec2::X * axes.area.width();
            line = [vec![last - day], line, vec![first + day]].concat();
            painter.vline(
                axes.point(hour, 0.0).x,
                response.rect.y_range(),
                (1.0, Color32::from_gray(90)),
            );
        }
        painter.line(line, Stroke::new(1.5, Color32::LIGHT_BLUE));
        for (index, key) in curve.keys.iter().enumerate() {
            let colour = if index == self.selected { Color32::ORANGE } else { Color32::WHITE };
            painter.circle_filled(place(key), 4.0, colour);
        }
        let end = format!("{:.0} {}", axes.duration, if curve.builds_up { "s" } else { "h" });
        for (corner, text) in
            [(Align2::LEFT_TOP, axes.values[1].to_string()), (Align2::RIGHT_BOTTOM, end)]
        {
            let at = corner.pos_in_rect(&response.rect.shrink(2.0));
            painter.text(at, corner, text, FontId::proportional(11.0), Color32::GRAY);
        }
    }
}

/// Returns its number, or that of a key which leaves no room for it.
fn add_key(curve: &mut WeatherCurve, (time, value): (f64, f32)) -> usize {
    let least_gap = if curve.builds_up { 0.3 } else { 0.05 };
    if let Some(index) = curve.keys.iter().position(|key| (key.0 - time).abs() < least_gap) {
        return index;
    }
    let index = curve.keys.partition_point(|key| key.0 < time);
    curve.keys.insert(index, (time, curve.keys[index.saturating_sub(1)].1));
    move_key(curve, index, (time, value));
    index
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wherever_keys_are_put_the_curve_stays_valid() {
        let text = "format = 1\n[[terrain.layers]]";
        let mut world = rainshadow::OpenOptions::new().parse(text, ".").unwrap();
        for mut curve in world.weather_curves("thunderstorm").unwrap() {
            for step in 0..24 {
                let share = (f64::from(step) * 0.618).fract();
                let value = curve.range[1] * (1.3 * (step as f32 * 0.377).fract() - 0.15);
                let index = add_key(&mut curve, (24.0 * share, value));
                move_key(&mut curve, index / 2, (40.0 * share - 8.0, value / 2.0));
                world.set_weather_curve("thunderstorm", &curve).unwrap();
            }
            assert!(curve.keys.len() > 10);
        }
    }
}
