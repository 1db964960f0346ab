//! The sky of a draft, and a first flight.

use glam::{DQuat, DVec3, Vec3Swizzles};

use super::Draft;
use crate::world::World;

/// It swings about what the world's own camera looks at, and draws nearer. `taken` are other paths' names.
pub(super) fn describe(world: &World, taken: Vec<String>, draft: &mut Draft) {
    let (terrain, camera) = (world.terrain(), world.default_camera());
    let reach =
        camera.position.xz().distance(terrain.size() / 2.0).max(0.2 * terrain.size().max_element());
    // Any farther, it would dive at a point under the ground or beyond the edge.
    let hit = terrain.raycast(camera.position, camera.forward());
    let reach = hit.map_or(reach, |hit| reach.min(hit.position.distance(camera.position)));
    let target = camera.position + camera.forward() * reach;
    let triple = |at: DVec3| format!("[{:.0}, {:.0}, {:.0}]", at.x, at.y, at.z);
    let name =
        if taken.iter().any(|name| name == "overview") { "overview-of-all" } else { "overview" };
    draft.text += &format!(
        "
[sky]
time = \"16:30\"
weather = \"clear\"

# rainshadow render world.toml --path {name} -o {name}.mp4
[[paths]]
name = \"{name}\"
time = [\"16:30\", \"17:30\"]
clearance = 50
keys = [
"
    );
    for (at, degrees, nearness) in [(0, 0f64, 1.0), (6, 15.0, 0.8), (12, 35.0, 0.65)] {
        let position = target
            + DQuat::from_rotation_y(degrees.to_radians()) * (camera.position - target) * nearness;
        draft.text += &format!(
            "  {{ at = {at}, camera = {}, look_at = {} }},\n",
            triple(position),
            triple(target)
        );
    }
    draft.text += "]\n";
}
