//! From shapes in the world to strokes in the picture. Lines are clipped in homogeneous coordinates
//! (Liang and Barsky 1984) and in f64, so one of any length lies where it should.

use std::sync::Arc;

use glam::{DVec3, DVec4, UVec2, Vec2, Vec3};
use rainshadow_world::views::effects::{DebugBatch, DebugLabel, DebugLine, DebugPen};

use super::font;
use crate::frame_data::Viewpoint;

/// Lines are cut this many pixels outside the picture, so that no cap shows.
const MARGIN: f64 = 20.0;
/// A depth that nothing is before.
const ON_TOP: f32 = 2.0;
/// Around a letter, in pixels.
const OUTLINE: f32 = 1.25;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct ScreenStroke {
    /// In pixels.
    ends: [Vec2; 2],
    /// Where each end is tested against the scene: a pixel, and a depth as the buffer has it.
    probes: [Vec3; 2],
    width: f32,
    /// sRGB.
    colour: [u8; 4],
}

impl ScreenStroke {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x3, 2 => Float32x3, 3 => Float32, 4 => Unorm8x4],
    };

    fn new(ends: [Vec2; 2], probes: [Vec3; 2], pen: DebugPen) -> Self {
        let (probes, [red, green, blue]) = (
            probes.map(|probe| if pen.is_on_top { probe.with_z(ON_TOP) } else { probe }),
            pen.colour,
        );
        Self { ends, probes, width: pen.width, colour: [red, green, blue, 255] }
    }
}

/// In the order of drawing: lines, lines on top, and then labels from far to near.
pub(super) fn project(batches: &[Arc<DebugBatch>], viewpoint: &Viewpoint) -> Vec<ScreenStroke> {
    profiling::function_scope!();
    let mut strokes = Vec::new();
    for is_on_top in [false, true] {
        let lines = batches.iter().flat_map(|batch| &batch.lines);
        for DebugLine { ends, pen } in lines.filter(|line| line.pen.is_on_top == is_on_top) {
            let stroke =
                |probes: [Vec3; 2]| ScreenStroke::new(probes.map(Vec3::truncate), probes, *pen);
            strokes.extend(clip_line(*ends, viewpoint).map(stroke));
        }
    }
    let labels = batches.iter().flat_map(|batch| &batch.labels);
    let mut labels = Vec::from_iter(
        labels.filter_map(|label| Some((clip_line([label.position; 2], viewpoint)?[0], label))),
    );
    labels.sort_by(|(a, _), (b, _)| a.z.total_cmp(&b.z));
    labels.into_iter().for_each(|(anchor, label)| write_label(anchor, label, &mut strokes));
    strokes
}

/// The pixels and depths of the ends of the part that is in view.
fn clip_line(ends: [DVec3; 2], viewpoint: &Viewpoint) -> Option<[Vec3; 2]> {
    let size = UVec2::from(viewpoint.size).as_dvec2();
    let [from, to] = ends
        .map(|end| viewpoint.clip_from_relative * (end - viewpoint.camera.position).extend(1.0));
    let edge = 1.0 + 2.0 * MARGIN / size;
    // How far within the near plane and the four sides. There is no far plane.
    let within = |DVec4 { x, y, z, w }| {
        [w - z, edge.x * w - x, edge.x * w + x, edge.y * w - y, edge.y * w + y]
    };
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, end) in within(from).into_iter().zip(within(to)) {
        match (start < 0.0, end < 0.0) {
            (true, true) => return None,
            (true, false) => enter = enter.max(start / (start - end)),
            (false, true) => leave = leave.min(start / (start - end)),
            (false, false) => {}
        }
    }
    let to_pixel = |along: f64| {
        let place = from.lerp(to, along).project();
        DVec3::new((0.5 + 0.5 * place.x) * size.x, (0.5 - 0.5 * place.y) * size.y, place.z)
            .as_vec3()
    };
    (enter <= leave).then(|| [enter, leave].map(to_pixel))
}

/// It is hidden or shown as a whole, by the depth at its anchor.
fn write_label(anchor: Vec3, label: &DebugLabel, strokes: &mut Vec<ScreenStroke>) {
    let pen = DebugPen { width: label.pen.width.max(1.5) / 1.2, ..label.pen };
    let is_dark = pen
        .colour
        .into_iter()
        .zip([3, 6, 1])
        .map(|(level, weight)| weight * u32::from(level))
        .sum::<u32>()
        < 500;
    let outline = DebugPen {
        colour: [if is_dark { 255 } else { 0 }; 3],
        width: pen.width + 2.0 * OUTLINE,
        ..pen
    };
    let corner = anchor.truncate().floor() + 0.5;
    for ink in [outline, pen] {
        font::write(&label.text, 1.2 * pen.width, |ends| {
            strokes.push(ScreenStroke::new(ends.map(|end| corner + end), [anchor; 2], ink));
        });
    }
}
