//! Choosing a brush.

use egui::{Slider, Ui};

use super::pick;
use crate::Result;
use crate::window::state::State;
use crate::window::tools::Tool;
use crate::window::tools::brush::BrushKind;

const DECALS: [&str; 5] =
    ["builtin:scorch", "builtin:flowers", "builtin:stone", "builtin:gravel", "builtin:sand"];
const ALL_SPECIES: &str = "every species";

pub fn show(ui: &mut Ui, state: &mut State) -> Result<()> {
    let (is_in_use, brush, world) =
        (matches!(state.tools.tool, Tool::Brush), &mut state.tools.brush, &state.world);
    let row = ui.horizontal_wrapped(|ui| {
        let button = |kind: &BrushKind| {
            ui.selectable_label(is_in_use && brush.kind == *kind, format!("{kind:?}")).clicked()
        };
        Vec::from_iter(BrushKind::ALL.into_iter().filter(button)).pop()
    });
    brush.kind = row.inner.unwrap_or(brush.kind);
    ui.add(Slider::new(&mut brush.radius, 0.25..=1000.0).logarithmic(true).text("Radius, m"));
    ui.add_enabled(
        brush.kind.builds_up(),
        Slider::new(&mut brush.strength, 0.01..=1.0).text("Strength"),
    );
    match brush.kind {
        BrushKind::Decal => {
            if let Some(index) = pick(ui, "Decal", &brush.decal, &DECALS) {
                brush.decal = DECALS[index].into();
            }
            ui.text_edit_singleline(&mut brush.decal)
                .on_hover_text("Or an image, by its path from the world file");
        }
        BrushKind::Layer => {
            let layers = Vec::from_iter(world.terrain().layers());
            if let Some(index) = pick(ui, "Layer", &brush.layer, &layers) {
                brush.layer = layers[index].into();
            }
        }
        BrushKind::Plant | BrushKind::Erase => {
            let names = Vec::from_iter([ALL_SPECIES].into_iter().chain(world.species()));
            if let Some(index) =
                pick(ui, "Species", brush.species.as_deref().unwrap_or(ALL_SPECIES), &names)
            {
                brush.species = (index > 0).then(|| names[index].into());
            }
        }
        BrushKind::Flatten => {
            _ = ui.weak("It levels the ground to the height at which the stroke starts.")
        }
        BrushKind::Ramp => _ = ui.weak("Drag from one end to the other. Its inner half is even."),
        BrushKind::Noise => _ = ui.weak("The bumps are half as wide as the radius."),
        BrushKind::Erode => {
            _ = ui.weak("Hold it on a slope: water cuts gullies, and steep ground slumps.")
        }
        BrushKind::Hole => {
            _ = ui.weak("It cuts the ground away, as for a cave. Mend brings it back.")
        }
        _ => {}
    }
    row.inner.map_or(Ok(()), |_| state.choose(Tool::Brush))
}
