//! Choosing a brush, and showing where it will fall.

use egui::{Color32, Slider, Stroke, Ui, pos2};
use rainshadow::glam::{DVec2, DVec3};

use super::{Readings, pick};
use crate::Result;
use crate::window::brush::ToolKind;
use crate::window::state::State;

const DECALS: [&str; 5] =
    ["builtin:scorch", "builtin:flowers", "builtin:stone", "builtin:gravel", "builtin:sand"];
const ALL_SPECIES: &str = "every species";

pub fn show(ui: &mut Ui, state: &mut State) -> Result<()> {
    let (tool, world) = (&mut state.editor.tool, &state.world);
    ui.horizontal_wrapped(|ui| {
        for kind in ToolKind::ALL {
            ui.selectable_value(&mut tool.kind, kind, format!("{kind:?}"));
        }
    });
    ui.add(Slider::new(&mut tool.radius, 0.25..=1000.0).logarithmic(true).text("Radius, m"));
    ui.add(Slider::new(&mut tool.strength, 0.01..=1.0).text("Strength"));
    match tool.kind {
        ToolKind::Look | ToolKind::Decal => {
            if let Some(index) = pick(ui, "Decal", &tool.decal, &DECALS) {
                tool.decal = DECALS[index].into();
            }
            ui.text_edit_singleline(&mut tool.decal)
                .on_hover_text("Or an image, by its path from the world file");
        }
        ToolKind::Layer => {
            let layers = Vec::from_iter(world.terrain().layers());
            if let Some(index) = pick(ui, "Layer", &tool.layer, &layers) {
                tool.layer = layers[index].into();
            }
        }
        ToolKind::Plant | ToolKind::Erase => {
            let names = Vec::from_iter([ALL_SPECIES].into_iter().chain(world.species()));
            if let Some(index) =
                pick(ui, "Species", tool.species.as_deref().unwrap_or(ALL_SPECIES), &names)
            {
                tool.species = (index > 0).then(|| names[index].into());
            }
        }
        _ => {}
    }
    ui.separator();
    let row = ui.horizontal(|ui| {
        let save = egui::Button::new("Save");
        [
            ui.button("Undo"),
            ui.button("Redo"),
            ui.add_enabled(state.editor.has_unsaved_strokes, save),
        ]
    });
    ui.label(match &state.editor.file {
        Some(path) => format!("Strokes are saved in {}", path.display()),
        None => "A pack cannot be saved to: open its world file.".into(),
    });
    match row.inner.map(|button| button.clicked()) {
        [true, ..] => state.editor.undo(&mut state.world),
        [_, true, _] => state.editor.redo(&mut state.world)?,
        [.., true] => state.save()?,
        _ => {}
    }
    Ok(())
}

/// The brush's rim, draped over the ground.
pub fn draw_outline(context: &egui::Context, state: &State, readings: &Readings<'_>) {
    const STEPS: u32 = 64;
    let tool = &state.editor.tool;
    let Some(aim) = readings.aim.filter(|_| !context.is_pointer_over_egui()) else {
        return;
    };
    let screen = context.content_rect();
    let rim = |step: u32| {
        let out = DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(STEPS))
            * tool.radius;
        let (x, z) = (aim.position.x + out.x, aim.position.z + out.y);
        let relative =
            DVec3::new(x, state.world.terrain().height_at(x, z), z) - state.flight.camera.position;
        let clip = readings.clip_from_relative * relative.as_vec3().extend(1.0);
        let place = pos2(
            (1.0 + clip.x / clip.w) * screen.width(),
            (1.0 - clip.y / clip.w) * screen.height(),
        );
        (clip.w > 0.01).then_some(place / 2.0)
    };
    let painter = context.layer_painter(egui::LayerId::background());
    for (from, to) in (0..STEPS).filter_map(|step| rim(step).zip(rim(step + 1))) {
        painter.line_segment([from, to], Stroke::new(1.5, Color32::WHITE));
    }
}
