//! The viewport's place among the panels: its picture, its legend, and what the mouse does in it.

use egui::{Align2, Color32, FontId, PointerButton, Rect, Sense, Ui, pos2, vec2};
use rainshadow::glam::DVec2;
use rainshadow_physics::recording::{BodyStatus, RecordedShapeKind};

use super::outline::status_name;
use crate::cli::Colouring;
use crate::replay::session::Session;
use crate::replay::{markers, palette};

const POINTS_PER_DOUBLING: f64 = 200.0;

/// Returns its size, in points.
pub fn show(ui: &mut Ui, session: &mut Session, picture: egui::TextureId) -> egui::Vec2 {
    let size = ui.available_size().max(egui::Vec2::ONE);
    let (response, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
    let (rect, whole) = (response.rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)));
    painter.image(picture, rect, whole, Color32::WHITE);
    legend(&painter, rect, session);

    let as_glam = |vector: egui::Vec2| DVec2::new(vector.x.into(), vector.y.into());
    let (orbit, moved) = (&mut session.look.orbit, as_glam(response.drag_delta()));
    if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
        orbit.turn(moved);
    } else if response.dragged() {
        orbit.pan(moved / f64::from(size.y));
    }
    if response.hovered() {
        let scrolled = f64::from(ui.input(|input| input.smooth_scroll_delta().y));
        orbit.zoom((-scrolled / POINTS_PER_DOUBLING).exp2());
    }
    if let Some(point) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        session.pick(as_glam(point - rect.min), [size.x as u32, size.y as u32]);
        if response.double_clicked() {
            session.frame_selection();
        }
    }
    size
}

fn legend(painter: &egui::Painter, rect: Rect, session: &Session) {
    let of_shape = |kind| (format!("{kind:?}").to_lowercase(), palette::of_shape(kind));
    let bodies = match session.look.colouring {
        Colouring::State => {
            BodyStatus::ALL.map(|it| (status_name(it), palette::of_status(it))).into()
        }
        Colouring::Shape => RecordedShapeKind::ALL.map(of_shape).into(),
        Colouring::Body => Vec::new(),
    };
    let markers =
        markers::legend(session.look.stage).iter().map(|(name, it)| ((*name).into(), *it));
    let strip = rect.with_min_y(rect.bottom() - 22.0);
    painter.rect_filled(strip, 0.0, Color32::from_black_alpha(150));
    bodies.into_iter().chain(markers).fold(strip.left_center(), |left, (name, colour)| {
        painter.circle_filled(left + vec2(14.0, 0.0), 4.0, colour);
        let (font, ink) = (FontId::proportional(12.0), Color32::from_gray(215));
        painter.text(left + vec2(22.0, 0.0), Align2::LEFT_CENTER, name, font, ink).right_center()
    });
}
