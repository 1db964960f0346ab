//! What each colour means.

use egui::Color32;
use rainshadow_physics::recording::{BodyStatus, RecordedShapeKind};

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub const SELECTED: Color32 = rgb(0xFFFFFF);
/// Darker than other fixed things, so that they stand out from it.
pub const GROUND: Color32 = rgb(0x596068);
pub const VELOCITY: Color32 = rgb(0xF5143C);
pub const BROAD_BOX: Color32 = rgb(0xB9C6D6);
pub const PAIR: Color32 = rgb(0xA45CFF);
pub const TOUCHING: Color32 = rgb(0x2EE66B);
pub const APPROACHING: Color32 = rgb(0x3D8BFF);
pub const IMPULSE: Color32 = rgb(0xF5143C);
pub const QUERY: Color32 = rgb(0xFFEE58);
pub const QUERY_HIT: Color32 = rgb(0xFF5C3D);
pub const TESTED: Color32 = rgb(0xC9A7FF);
pub const EVENT: Color32 = rgb(0xFF7BE5);
pub const FAULT: Color32 = rgb(0xFF8A80);

pub fn of_status(status: BodyStatus) -> Color32 {
    rgb(match status {
        BodyStatus::Awake => 0xE6B866,
        BodyStatus::Asleep => 0x5B86C4,
        BodyStatus::Kinematic => 0x58B890,
        BodyStatus::Fixed => 0x9199A3,
        BodyStatus::Disabled => 0x86609E,
    })
}

pub fn of_shape(kind: RecordedShapeKind) -> Color32 {
    rgb(match kind {
        RecordedShapeKind::Box => 0x5B9BD5,
        RecordedShapeKind::Sphere => 0xE06C75,
        RecordedShapeKind::Capsule => 0x56C2B6,
        RecordedShapeKind::Cylinder => 0xB48EDA,
        RecordedShapeKind::Hull => 0xD9B25F,
        RecordedShapeKind::Mesh => 0xA89A90,
        RecordedShapeKind::Heightfield => 0x657F5C,
        RecordedShapeKind::Other => 0xD977B8,
    })
}

/// Hues a golden angle apart, so that neighbours differ.
pub fn of_number(number: u64) -> Color32 {
    let turn = (number.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as f32 / 65_536.0;
    egui::ecolor::Hsva::new(turn, 0.75, 0.7, 1.0).into()
}

pub fn of_track(index: usize) -> Color32 {
    const TINTS: [u32; 8] =
        [0xFFFFFF, 0x3DF0FF, 0xFF6BF0, 0xA6FF4D, 0xFFE14D, 0x9E8CFF, 0xFF8A5C, 0x4DFFB8];
    rgb(TINTS[index % TINTS.len()])
}
