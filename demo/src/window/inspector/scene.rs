//! Time, weather, shots, views and layers.

use clap::ValueEnum;
use egui::{Slider, Ui};
use rainshadow_server::wish::Wish;

use super::pick;
use crate::Result;
use crate::cli::{ViewName, name_of};
use crate::window::state::{Request, State};

pub fn show(ui: &mut Ui, state: &mut State, path: &mut String) -> Result<()> {
    let mut hours = state.world.time().hours();
    let clock = crate::scene::clock(hours);
    ui.spacing_mut().slider_width = 170.0;
    let slider = ui.add(Slider::new(&mut hours, 0.0..=23.99).show_value(false).text(&clock[..5]));
    // A drag changes it in every frame, which is more often than a server takes messages.
    if slider.drag_stopped() && state.is_guest()
        || slider.changed() && !(slider.dragged() && state.is_guest())
    {
        state.wish(Wish::Time(hours))?;
    }
    if ui.checkbox(&mut state.is_day_running, "Run the day").changed() {
        state.wish(Wish::RunDay(state.is_day_running))?;
    }
    let weathers = Vec::from_iter(state.world.weathers().map(str::to_owned));
    if let Some(index) = pick(ui, "Weather", &state.world.weather().name, &weathers) {
        state.wish(Wish::Weather(weathers[index].clone()))?;
    }
    let shots = Vec::from_iter(state.world.shots().iter().map(|shot| shot.name.clone()));
    if let Some(index) = shots.get(state.shot).and_then(|now| pick(ui, "Shot", now, &shots)) {
        state.go_to_shot(index)?;
    }
    let views = Vec::from_iter(ViewName::value_variants().iter().copied().map(name_of));
    if let Some(index) = pick(ui, "View", &name_of(state.view), &views) {
        state.view = ViewName::value_variants()[index];
    }
    for (name, mut is_on) in state.world.layers() {
        if ui.checkbox(&mut is_on, format!("Layer {name}")).changed() {
            state.wish(Wish::Layer(name, is_on))?;
        }
    }
    ui.separator();
    ui.horizontal(|ui| {
        state.requests.extend(ui.button("Screenshot").clicked().then_some(Request::Screenshot));
        state.requests.extend(ui.button("Copy camera").clicked().then_some(Request::CopyCamera));
        ui.toggle_value(&mut state.shows_help, "Keys");
    });
    let row = ui.horizontal(|ui| {
        let is_asked = ui.button("Open").clicked();
        let field = ui.add(egui::TextEdit::singleline(path).hint_text("a file; or drop one here"));
        is_asked || field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
    });
    if row.inner && !path.is_empty() { state.open(path.as_ref()) } else { Ok(()) }
}
