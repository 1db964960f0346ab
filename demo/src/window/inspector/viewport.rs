//! What the tools draw over the picture: markers, the selection, the gizmo, lines and the brush's ring.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};
use rainshadow::World;
use rainshadow::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_edit::{Editor, Entry, Value};

use crate::window::state::State;
use crate::window::tools::gizmo::{Gizmo, GizmoKind, Handle, MIDDLE};
use crate::window::tools::pointer::Pointer;
use crate::window::tools::select::{REACH, Selection, markers};
use crate::window::tools::{Tool, Tools};

const SELECTED: Color32 = Color32::from_rgb(255, 170, 40);
const LIT: Color32 = Color32::from_rgb(255, 245, 120);
const AXES: [Color32; 3] = [
    Color32::from_rgb(240, 70, 70),
    Color32::from_rgb(110, 220, 70),
    Color32::from_rgb(70, 140, 255),
];
const SHADE: Color32 = Color32::from_black_alpha(170);
/// Of a selection, no more are outlined.
const MOST_OUTLINES: usize = 256;

/// Draws things of the world. Lines have a dark edge, so that they show on snow and in shade.
struct WorldPainter<'a> {
    painter: Painter,
    pointer: Pointer,
    world: &'a World,
}

impl WorldPainter<'_> {
    fn at(&self, pixel: DVec2) -> Pos2 {
        Pos2::from(pixel.as_vec2().to_array()) / self.painter.pixels_per_point()
    }

    fn project(&self, point: DVec3) -> Option<Pos2> {
        self.pointer.project(point).map(|pixel| self.at(pixel))
    }

    fn line(&self, points: &[DVec3], width: f32, colour: Color32) {
        let pieces =
            points.windows(2).filter_map(|ends| self.pointer.project_line([ends[0], ends[1]]));
        let pieces = Vec::from_iter(pieces.map(|ends| ends.map(|end| self.at(end))));
        for stroke in [Stroke::new(width + 1.5, SHADE), Stroke::new(width, colour)] {
            pieces.iter().for_each(|ends| _ = self.painter.line_segment(*ends, stroke));
        }
    }

    fn on_ground(&self, place: DVec2) -> DVec3 {
        DVec3::new(place.x, self.world.terrain().height_at(place.x, place.y), place.y)
    }

    fn draped(&self, points: &[DVec3], colour: Color32) {
        let steps = (256 / points.len().max(1)).clamp(1, 12);
        let stretches = points.windows(2).flat_map(|ends| {
            (0..steps).map(|step| ends[0].lerp(ends[1], step as f64 / steps as f64))
        });
        self.line(
            &Vec::from_iter(
                stretches.chain(points.last().copied()).map(|at| self.on_ground(at.xz())),
            ),
            1.5,
            colour,
        );
    }

    fn ring(&self, centre: DVec3, radius: f64, colour: Color32) {
        const STEPS: u32 = 64;
        let rim = |step| {
            self.on_ground(
                centre.xz()
                    + DVec2::from_angle(std::f64::consts::TAU * f64::from(step) / f64::from(STEPS))
                        * radius,
            )
        };
        self.line(&Vec::from_iter((0..=STEPS).map(rim)), 1.5, colour);
    }

    fn dot(&self, point: DVec3, radius: f32, colour: Color32) {
        self.project(point)
            .into_iter()
            .for_each(|at| _ = self.painter.circle(at, radius, colour, Stroke::new(1.5, SHADE)));
    }

    fn text(&self, point: DVec3, text: String) {
        let Some(at) = self.project(point) else { return };
        let laid = self.painter.layout_no_wrap(text, FontId::proportional(13.0), Color32::WHITE);
        let area = Align2::LEFT_BOTTOM.anchor_size(at + vec2(12.0, -8.0), laid.size());
        self.painter.rect_filled(area.expand(3.0), 3.0, SHADE);
        self.painter.galley(area.min, laid, Color32::WHITE);
    }
}

pub fn show(context: &egui::Context, state: &State) {
    let State { editor, tools: Tools { tool, selection, brush, snapping, .. }, .. } = state;
    let (world, pointer) = (&*state.world, state.pointer());
    let canvas = WorldPainter {
        painter: context.layer_painter(egui::LayerId::background()),
        pointer,
        world,
    };
    let aim = || pointer.over_surface(world).filter(|_| !context.is_pointer_over_egui());
    if matches!(tool, Tool::Select | Tool::Draw(_) | Tool::Place(_)) {
        selection
            .entries()
            .iter()
            .take(MOST_OUTLINES)
            .for_each(|entry| outline(&canvas, editor, *entry));
    }
    match tool {
        Tool::Select => {
            if state.shows_markers() {
                show_markers(&canvas, editor, selection);
            }
            show_handles(&canvas, editor, selection);
        }
        Tool::Brush => aim().into_iter().for_each(|aim| {
            for centre in brush.ramp_start().into_iter().chain([aim]) {
                canvas.ring(centre, brush.radius, Color32::WHITE);
                canvas.dot(centre, 2.5, Color32::WHITE);
                canvas.line(&[centre, aim], 1.5, Color32::WHITE);
            }
        }),
        Tool::Place(template) => {
            pointer.hit(world).filter(|_| !context.is_pointer_over_egui()).into_iter().for_each(
                |hit| {
                    let at = snapping.place(hit.position, world);
                    canvas.dot(at, 5.0, SELECTED);
                    canvas.text(at, template.label.clone());
                },
            )
        }
        Tool::Draw(sketch) => {
            let ends = aim()
                .map(|aim| snapping.place(aim, world))
                .into_iter()
                .chain(sketch.points.first().copied().filter(|_| sketch.line.is_closed()));
            canvas.draped(&Vec::from_iter(sketch.points.iter().copied().chain(ends)), LIT);
            sketch.points.iter().for_each(|point| canvas.dot(*point, 4.5, Color32::WHITE));
        }
        Tool::Measure(points) => {
            let next = pointer
                .hit(world)
                .filter(|_| !context.is_pointer_over_egui())
                .map(|hit| hit.position);
            show_measure(
                &canvas,
                &Vec::from_iter(
                    points.iter().copied().chain(next.filter(|next| points.last() != Some(next))),
                ),
            );
        }
        Tool::Garment(brush) => {
            if let Some(hit) = pointer.hit(world).filter(|hit| hit.id.is_some()) {
                let radius = brush.radius
                    / pointer.metres_per_pixel(hit.position)
                    / f64::from(context.pixels_per_point());
                canvas.painter.circle_stroke(
                    canvas.at(pointer.pixel),
                    radius as f32,
                    Stroke::new(1.5, Color32::WHITE),
                );
            }
        }
    }
}

/// Each kind of thing has a colour of its own, here and in the outline.
pub fn colour_of(kind: &str) -> Color32 {
    match kind {
        "lights" => Color32::from_rgb(255, 225, 90),
        "emitters" | "blasts" => Color32::from_rgb(255, 120, 70),
        "water" | "rivers" => Color32::from_rgb(90, 190, 255),
        "biomes" | "foliage" => Color32::from_rgb(120, 220, 110),
        "shots" | "paths" => Color32::from_rgb(220, 150, 255),
        "agents" | "markers" | "links" => Color32::from_rgb(90, 235, 205),
        _ => Color32::from_gray(215),
    }
}

fn show_markers(canvas: &WorldPainter<'_>, editor: &Editor, selection: &Selection) {
    let all = markers(editor, canvas.world, &canvas.pointer);
    for (entry, at) in all.iter().rev().filter(|(entry, _)| !selection.entries().contains(entry)) {
        canvas.dot(*at, 3.5, colour_of(editor.kind(*entry).name()));
    }
    let distance = |at: &DVec3| canvas.pointer.distance_to(*at);
    if let Some((entry, at)) = all
        .iter()
        .filter(|(_, at)| distance(at) <= REACH)
        .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)))
    {
        canvas.text(*at, super::outline::title(editor, *entry));
    }
}

/// An object's box, a line's course, and the ground that a radius or an area covers.
fn outline(canvas: &WorldPainter<'_>, editor: &Editor, entry: Entry) {
    let (Some(pose), Ok(table)) = (editor.pose(canvas.world, entry), editor.table(entry)) else {
        return;
    };
    if let Some([min, max]) = editor.model_bounds(canvas.world, entry) {
        // In play it may have left the place that the file gives it, where its gizmo stays.
        let object = editor.thing(entry).and_then(|thing| canvas.world.object_id(thing).ok());
        let live = object.and_then(|object| canvas.world.object_pose(object).ok()).unwrap_or(pose);
        canvas.line(&[pose.position, live.position], 0.5, SELECTED);
        let corner = |bits: u32| {
            let is_max = rainshadow::glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
            live.position + live.rotation * (live.scale * DVec3::select(is_max, max, min))
        };
        let edges = (0..8).flat_map(|bits| {
            [1, 2, 4]
                .into_iter()
                .filter(move |bit| bits & bit == 0)
                .map(move |bit| [bits, bits | bit])
        });
        edges.for_each(|ends| canvas.line(&ends.map(corner), 1.2, SELECTED));
    }
    let points = editor.points(canvas.world, entry);
    let of_key = |key| {
        Vec::from_iter(points.iter().filter(|point| point.key == key).map(|point| point.position))
    };
    let mut line =
        Vec::from_iter(points.iter().filter(|point| point.is_in_line).map(|point| point.position));
    line.extend(line.first().copied().filter(|_| editor.is_outline(entry)));
    canvas.draped(&line, SELECTED);
    canvas.line(&of_key("camera"), 1.5, SELECTED);
    of_key("camera")
        .into_iter()
        .zip(of_key("look_at"))
        .for_each(|ends| canvas.line(&[ends.0, ends.1], 0.5, SELECTED));
    canvas.line(&[of_key("from"), of_key("to")].concat(), 1.5, SELECTED);
    for corners in [of_key("area"), of_key("load")].concat().as_chunks::<2>().0 {
        let [min, max] = *corners;
        canvas.draped(&[min, min.with_x(max.x), max, min.with_z(max.z), min], SELECTED);
    }
    let radius = ["radius", "range", "spread"]
        .iter()
        .find_map(|key| table.get(key).and_then(Value::as_number));
    radius
        .filter(|_| table.get("area").is_none())
        .into_iter()
        .for_each(|radius| canvas.ring(pose.position, radius, SELECTED));
    if editor.thing(entry).is_none() && line.is_empty() {
        canvas.line(&[canvas.on_ground(pose.position.xz()), pose.position], 0.5, SELECTED);
        canvas.dot(pose.position, 4.5, SELECTED);
    }
}

fn show_handles(canvas: &WorldPainter<'_>, editor: &Editor, selection: &Selection) {
    selection
        .gizmo()
        .into_iter()
        .for_each(|gizmo| show_gizmo(canvas, gizmo, selection.lit_handle(&canvas.pointer)));
    for handle in selection.point_handles(editor, canvas.world).into_iter().rev() {
        let is_lit = canvas.pointer.distance_to(handle.position) <= REACH
            || !handle.is_between && selection.point == Some(handle.number);
        let (radius, colour) =
            if handle.is_between { (3.0, SELECTED) } else { (5.5, Color32::WHITE) };
        canvas.dot(handle.position, radius, if is_lit { LIT } else { colour });
    }
    if let Some(corner) = selection.box_corner() {
        let area = Rect::from_two_pos(canvas.at(corner), canvas.at(canvas.pointer.pixel));
        canvas.painter.rect(
            area,
            0.0,
            SELECTED.gamma_multiply(0.15),
            Stroke::new(1.0, SELECTED),
            StrokeKind::Middle,
        );
    }
}

fn show_gizmo(canvas: &WorldPainter<'_>, gizmo: Gizmo, lit: Option<Handle>) {
    let (Some(middle), painter) = (canvas.project(gizmo.pivot), &canvas.painter) else { return };
    let edge = Stroke::new(1.0, SHADE);
    for (axis, colour) in AXES.into_iter().enumerate() {
        let (line, colour) = (
            gizmo.outline(axis, &canvas.pointer),
            if lit == Some(Handle::Axis(axis)) { LIT } else { colour },
        );
        canvas.line(&line, 2.5, colour);
        let Some(tip) = line.last().and_then(|tip| canvas.project(*tip)) else { continue };
        let way = (tip - middle).normalized() * 6.0;
        match gizmo.kind {
            GizmoKind::Move => {
                _ = painter.add(egui::Shape::convex_polygon(
                    vec![tip + way, tip - way + way.rot90(), tip - way - way.rot90()],
                    colour,
                    edge,
                ))
            }
            GizmoKind::Scale => {
                _ = painter.rect(
                    Rect::from_center_size(tip, vec2(10.0, 10.0)),
                    1.0,
                    colour,
                    edge,
                    StrokeKind::Middle,
                )
            }
            GizmoKind::Turn => {}
        }
    }
    if gizmo.kind != GizmoKind::Turn {
        let colour = if lit == Some(Handle::Middle) { LIT } else { Color32::WHITE };
        painter.circle(
            middle,
            (MIDDLE * canvas.pointer.scale) as f32 / painter.pixels_per_point(),
            colour.gamma_multiply(0.3),
            Stroke::new(1.5, colour),
        );
    }
}

fn show_measure(canvas: &WorldPainter<'_>, points: &[DVec3]) {
    canvas.line(points, 2.0, LIT);
    points.iter().for_each(|point| canvas.dot(*point, 4.0, Color32::WHITE));
    for ends in points.windows(2) {
        let way = ends[1] - ends[0];
        let slope = way.y.atan2(way.xz().length()).to_degrees();
        canvas.text(
            ends[0].midpoint(ends[1]),
            format!("{:.2} m, rising {:.2} m at {slope:.0}°", way.length(), way.y),
        );
    }
    if let [.., _, _, last] = points {
        canvas.text(
            *last,
            format!(
                "{:.2} m in all",
                points.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>()
            ),
        );
    }
}
