//! What the viewport draws: solids and strokes, placed relative to the camera so that they are as
//! exact far from the origin as at it.

use bytemuck::{Pod, Zeroable};
use egui::Color32;
use rainshadow::Camera;
use rainshadow::glam::{DAffine3, DVec3, Vec3};
use rainshadow_physics::recording::{BodyKey, RecordedShapeKind, ReplayedBody};

use super::mesh::{Extent, SolidMesh};
use super::palette;
use super::session::{Item, Session, is_fixed};
use crate::cli::Colouring;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SolidInstance {
    /// Three axes and a translation.
    transform: [f32; 12],
    colour: [u8; 4],
}

/// A line of one width on the screen, with round ends. With no length it is a dot.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct StrokeInstance {
    ends: [Vec3; 2],
    /// In points.
    width: f32,
    colour: [u8; 4],
}

pub struct DisplayList<'a> {
    pub camera: Camera,
    /// To what is being looked at, in metres. It sets the haze, the near plane and the markers' size.
    pub distance: f64,
    pub solids: Vec<(&'a SolidMesh, SolidInstance)>,
    /// Solids that are seen through.
    pub ghosts: Vec<(&'a SolidMesh, SolidInstance)>,
    pub strokes: Vec<StrokeInstance>,
}

impl<'a> DisplayList<'a> {
    /// The bodies of every track.
    pub fn new(session: &'a Session) -> Self {
        let (look, lead) = (session.look, session.lead());
        let (camera, distance) = (look.orbit.camera(), look.orbit.distance);
        let mut list = Self { camera, distance, solids: vec![], ghosts: vec![], strokes: vec![] };
        let highlights = highlights(session);
        for body in lead.recording.world().bodies() {
            let highlight = highlights.iter().find(|(key, _)| *key == body.body.key);
            for (mesh, frame) in lead.solids(body, &session.motion(body).pose, look.shows_exact) {
                let own = colour_of(session, body, mesh);
                // Much of the picture may be ground, which is only tinged.
                let share = if is_fixed(body) { 0.25 } else { 0.75 };
                let colour = highlight.map_or(own, |(_, tint)| own.lerp_to_gamma(*tint, share));
                list.solids.extend(list.instance(mesh, frame, colour));
            }
        }
        for (index, track) in session.overlays() {
            for body in track.recording.world().bodies().filter(|body| !is_fixed(body)) {
                let solids = track.solids(body, &session.motion(body).pose, look.shows_exact);
                solids.for_each(|(mesh, frame)| list.ghost(mesh, frame, palette::of_track(index)));
            }
        }
        list
    }

    /// Nothing for what is behind the camera, or has a pose that is not finite.
    fn instance(
        &self,
        mesh: &'a SolidMesh,
        mut frame: DAffine3,
        colour: Color32,
    ) -> Option<(&'a SolidMesh, SolidInstance)> {
        frame.translation -= self.camera.position;
        let ahead = frame.transform_point3(mesh.extent.centre).dot(self.camera.forward());
        let transform = frame.to_cols_array().map(|value| value as f32);
        (ahead > -mesh.extent.half.length() && !mesh.corners.is_empty())
            .then_some((mesh, SolidInstance { transform, colour: colour.to_array() }))
    }

    pub fn ghost(&mut self, mesh: &'a SolidMesh, frame: DAffine3, colour: Color32) {
        self.ghosts.extend(self.instance(mesh, frame, colour));
    }

    pub fn line(&mut self, from: DVec3, to: DVec3, width: f32, colour: Color32) {
        let ends = [from, to].map(|end| (end - self.camera.position).as_vec3());
        self.strokes.push(StrokeInstance { ends, width, colour: colour.to_array() });
    }

    pub fn dot(&mut self, at: DVec3, width: f32, colour: Color32) {
        self.line(at, at, width, colour);
    }

    pub fn arrow(&mut self, from: DVec3, vector: DVec3, width: f32, colour: Color32) {
        let (tip, head) = (from + vector, (0.3 * vector.length()).min(0.012 * self.distance));
        let across = vector.cross(tip - self.camera.position).normalize_or_zero() * head / 2.0;
        let neck = tip - vector.normalize_or_zero() * head;
        for end in [from, neck + across, neck - across] {
            self.line(tip, end, width, colour);
        }
    }

    pub fn outline(&mut self, Extent { centre, half }: Extent, width: f32, colour: Color32) {
        let corner = |bits: u32| {
            centre
                + half * DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))
        };
        for bits in 0..8 {
            for bit in [1, 2, 4].into_iter().filter(|bit| bits & bit == 0) {
                self.line(corner(bits), corner(bits | bit), width, colour);
            }
        }
    }
}

fn colour_of(session: &Session, body: &ReplayedBody, mesh: &SolidMesh) -> Color32 {
    match session.look.colouring {
        Colouring::Shape => palette::of_shape(mesh.kind),
        _ if mesh.kind == RecordedShapeKind::Heightfield => palette::GROUND,
        Colouring::Body if !is_fixed(body) => palette::of_number(body.body.key),
        Colouring::State | Colouring::Body => palette::of_status(session.motion(body).status()),
    }
}

/// The bodies that the selection involves. The first entry for a body counts.
fn highlights(session: &Session) -> Vec<(BodyKey, Color32)> {
    let (lead, step) = (session.lead(), session.lead().recording.step());
    let mut found = Vec::from_iter(session.look.body.map(|key| (key, palette::SELECTED)));
    match session.look.item {
        Some(Item::Contact(place)) => {
            let sides = lead.sides(step.contacts[place].pair as usize).into_iter().flatten();
            found.extend(sides.map(|(side, _)| (side.body.key, palette::TESTED)));
        }
        Some(Item::Query(place)) => {
            let query = &step.queries[place];
            found.extend(query.hit.map(|hit| (hit.body, palette::QUERY_HIT)));
            found.extend(query.tested.iter().map(|key| (*key, palette::TESTED)));
        }
        Some(Item::Event(_)) | None => {}
    }
    found
}
