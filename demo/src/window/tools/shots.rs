//! Keeping the view as a shot, or as a key of a camera path.

use rainshadow::glam::DVec3;
use rainshadow::{Projection, World};
use rainshadow_edit::{Entry, Value};

use super::Workbench;
use super::pointer::Pointer;
use crate::Result;

/// In metres: how far ahead the camera is said to look when it sees only sky, and the least.
const SIGHTS: [f64; 2] = [500.0, 5.0];

/// The keys that a shot and a path's key share.
fn view(world: &World, pointer: Pointer) -> Result<Value> {
    let camera = pointer.camera;
    let Projection::Perspective { fov, .. } = camera.projection else {
        return Err("a view from straight above has no camera to keep".into());
    };
    let distance = pointer
        .centred()
        .hit(world)
        .map_or(SIGHTS[0], |hit| hit.distance.clamp(SIGHTS[1], SIGHTS[0]));
    let target: DVec3 = camera.position + camera.forward() * distance;
    Ok(Value::table([
        ("camera", camera.position.into()),
        ("look_at", target.into()),
        ("fov", Value::rounded(fov)),
    ]))
}

/// With the time and the weather. A shot that has this name already is replaced.
pub fn keep_shot(
    Workbench { editor, world, pointer }: &mut Workbench<'_>,
    name: &str,
) -> Result<Entry> {
    let name = if name.is_empty() { editor.free_name("shots", "shot") } else { name.into() };
    let mut table = Value::table([("name", name.as_str().into())]);
    view(world, *pointer)?.entries().iter().for_each(|(key, value)| table.set(key, value.clone()));
    table.set("time", &crate::scene::clock(world.time().hours())[..5]);
    table.set("weather", world.weather().name);
    Ok(match editor.find("shots", &name) {
        Some(entry) => editor.replace(world, entry, &table).map(|()| entry)?,
        None => editor.add(world, "shots", table)?,
    })
}

/// Adds a key to the end of a path, or starts one. Returns how many views it has.
pub fn keep_key(
    Workbench { editor, world, pointer }: &mut Workbench<'_>,
    path: &str,
) -> Result<usize> {
    let key = view(world, *pointer)?;
    let Some(entry) = editor.find("paths", path) else {
        // A path has two keys or more, so a new one stands still until it gets its second.
        let keys = Value::from_iter([key.clone(), key]);
        editor.add(world, "paths", Value::table([("name", path.into()), ("keys", keys)]))?;
        return Ok(1);
    };
    let mut keys = editor
        .table(entry)?
        .get("keys")
        .ok_or("this path follows a `source`, and so has no keys")?
        .items()
        .to_vec();
    if matches!(&keys[..], [first, second] if first == second) {
        keys.pop();
    }
    keys.push(key);
    let count = keys.len();
    Ok(editor.set(world, entry, "keys", Value::List(keys)).map(|()| count)?)
}
