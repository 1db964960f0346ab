//! What is in memory: pages and cells.

use egui::{Color32, Rect, RichText, Sense, Stroke, Ui, Vec2, vec2};
use rainshadow::CellState;
use rainshadow::glam::{DVec2, Vec3Swizzles};

use super::{Readings, table};
use crate::window::overlay::PAGE_MAP_SIZE;
use crate::window::state::State;

/// Those of the view of cells, from the least to the most pressing.
const CELL_COLOURS: [(CellState, Color32); 7] = [
    (CellState::Hidden, Color32::from_gray(149)),
    (CellState::Merged, Color32::from_rgb(149, 89, 196)),
    (CellState::Proxy, Color32::from_rgb(63, 149, 243)),
    (CellState::Leaving, Color32::from_rgb(243, 149, 39)),
    (CellState::Loaded, Color32::from_rgb(80, 218, 89)),
    (CellState::Loading, Color32::from_rgb(243, 231, 63)),
    (CellState::Damaged, Color32::from_rgb(255, 39, 39)),
];
/// The most cells across the map.
const MAP_CELLS: f64 = 96.0;

pub fn show_pages(ui: &mut Ui, readings: &Readings<'_>) {
    let Some(pages) = readings.stats.pages else {
        ui.label("The virtual texture is off.");
        return;
    };
    let sharp = readings.measurements.sharp_share.unwrap_or(0.0);
    let rows = [
        ("Pages", format!("{} of {}", pages.resident, pages.capacity)),
        ("Baked; evicted", format!("{}; {}", pages.baked, pages.evicted)),
        ("Sharp; mip bias", format!("{:.1}%; {:.2}", 100.0 * sharp, pages.mip_bias)),
    ];
    table(ui, "pages", rows);
    let captions = ["The cache", "The table around the camera, from the finest mip"];
    for (caption, id) in captions.into_iter().zip(readings.page_maps) {
        ui.label(caption);
        ui.image((id, Vec2::from(PAGE_MAP_SIZE.map(|side| side as f32))));
    }
}

pub fn show_cells(ui: &mut Ui, state: &State) {
    let (cells, camera, terrain) =
        (state.world.cells(), state.flight.camera, state.world.terrain().size());
    let whole = terrain.max_element();
    let span = cells.first().map_or(whole, |cell| whole.min(cell.size * MAP_CELLS));
    let corner =
        (camera.position.xz() - span / 2.0).clamp(DVec2::ZERO, (terrain - span).max(DVec2::ZERO));
    let (response, painter) =
        ui.allocate_painter(Vec2::splat(ui.available_width()), Sense::hover());
    let scale = f64::from(response.rect.width()) / span;
    let on_map = |place: DVec2| {
        response.rect.min + Vec2::from(((place - corner) * scale).as_vec2().to_array())
    };
    painter.rect_filled(
        Rect::from_min_max(on_map(DVec2::ZERO), on_map(terrain)),
        0.0,
        Color32::from_gray(10),
    );
    for (shown, colour) in CELL_COLOURS {
        for cell in cells.iter().filter(|cell| cell.state == shown) {
            let square = Rect::from_center_size(
                on_map(cell.centre),
                Vec2::splat((0.85 * cell.size * scale) as f32),
            );
            if response.rect.intersects(square) {
                painter.rect_filled(square, 0.0, colour);
            }
        }
    }
    let (eye, heading) =
        (on_map(camera.position.xz()), camera.forward().xz().normalize_or_zero().as_vec2());
    painter.arrow(eye, vec2(heading.x, heading.y) * 22.0, Stroke::new(2.0, Color32::WHITE));
    ui.horizontal_wrapped(|ui| {
        for (shown, colour) in CELL_COLOURS {
            let count = cells.iter().filter(|cell| cell.state == shown).count();
            ui.label(RichText::new(format!("{shown:?} {count}")).color(colour));
        }
    });
}
