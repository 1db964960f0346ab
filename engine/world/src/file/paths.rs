//! The `[[paths]]` tables.

use glam::{DVec2, DVec3};
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{Field, Table};

use super::misplaced::check_view;
use super::shots::{EYE_HEIGHT, Shots};
use super::vectors::{Selection, VectorCache};
use crate::camera::{FIELDS_OF_VIEW, Projection};
use crate::camera_path::{
    CameraKey, CameraPath, Chase, LONGEST_PATH, OVER_TREES, clearance_at, keys_along,
};
use crate::keys::scene::{CHASE, PATH, PATH_KEY};
use crate::lonlat;
use crate::registry::ReadContext;
use crate::terrain::TerrainData;

/// Between keys that do not say when they are, in seconds.
const USUAL_SPAN: f64 = 5.0;
/// How far ahead a key looks if nothing says at what, in metres.
const SIGHT: f64 = 500.0;

pub(crate) struct Paths(pub Vec<CameraPath>);

pub(crate) fn read(
    field: &Field<'_>,
    shots: Option<&Shots>,
    vectors: &VectorCache,
    context: &ReadContext<'_>,
) -> Result<Paths> {
    let mut paths = Vec::<CameraPath>::new();
    for item in field.list()? {
        let table = item.table(&[PATH, CHASE].concat())?;
        let name = table.require("name")?.text()?;
        if paths.iter().any(|path| path.name == name) {
            return Err(table
                .require("name")?
                .error(format!("an earlier path is also named `{name}`")));
        }
        let fov = table.number("fov", FIELDS_OF_VIEW)?.unwrap_or(60.0);
        let mut path = match (table.get("source"), table.get("keys")) {
            (Some(source), None) => {
                let chase = Chase {
                    height: table.number("height", 0.1..=1e5)?,
                    speed: table.number("speed", 0.01..=1e5)?,
                    seconds: table.number("seconds", 0.1..=LONGEST_PATH)?,
                };
                let ground = &context.terrain.data;
                let mut path = along(&vectors.select(&source, ground)?, &chase, ground)
                    .map_err(|cause| source.error(cause))?;
                path.keys.iter_mut().for_each(|key| key.fov = fov);
                path
            }
            (None, Some(keys)) => {
                if let Some(stray) = CHASE.iter().find_map(|key| table.get(key.name)) {
                    return Err(
                        stray.error("it is for a path with a `source`; each of `keys` has an `at`")
                    );
                }
                let keys = read_keys(&keys, fov, shots, context)?;
                CameraPath { name: String::new(), keys, clearance: None, eases: true, stretch: 1.0 }
            }
            _ => return Err(table.error("expected either `keys` or a `source`")),
        };
        path.name = name.into();
        path.clearance = table.number("clearance", 0.0..=1e5)?.or(path.clearance);
        path.eases = table.read("ease", Field::boolean)? != Some(false);
        let last = path.keys.len() - 1;
        for (key, field) in ends(&table, "time", last)? {
            path.keys[key].time = path.keys[key].time.or(Some(field.parse()?));
        }
        for (key, field) in ends(&table, "weather", last)?.into_iter().take(1) {
            path.keys[key].weather =
                path.keys[key].weather.take().or(Some(weather(&field, context)?));
        }
        paths.push(path);
    }
    Ok(Paths(paths))
}

/// A path's own value for its first key, and for a time perhaps one for its `last`.
fn ends<'a>(table: &Table<'a>, key: &str, last: usize) -> Result<Vec<(usize, Field<'a>)>> {
    let Some(field) = table.get(key) else { return Ok(Vec::new()) };
    match field.list() {
        Ok(both) if key == "time" && both.len() == 2 => {
            Ok([0, last].into_iter().zip(both).collect())
        }
        _ => Ok(vec![(0, field)]),
    }
}

/// Along all of a selection's lines, one after another.
pub(crate) fn along(
    selection: &Selection,
    chase: &Chase,
    ground: &TerrainData,
) -> std::result::Result<CameraPath, String> {
    let track = Vec::from_iter(selection.any_lines().into_iter().flat_map(|(points, _)| points));
    if track.is_empty() {
        return Err(selection.why_empty.clone().unwrap_or("it has no line to fly along".into()));
    }
    let keys = keys_along(&track, chase, |at: DVec2| ground.heights.height_at(at).into());
    let clearance = Some(chase.height.map_or(OVER_TREES, clearance_at));
    Ok(CameraPath { name: String::new(), keys, clearance, eases: true, stretch: 1.0 })
}

fn weather(field: &Field<'_>, context: &ReadContext<'_>) -> Result<String> {
    Ok(context.weathers.name(super::weather::find(field, context.weathers)?).to_owned())
}

fn read_keys(
    field: &Field<'_>,
    mut fov: f64,
    shots: Option<&Shots>,
    context: &ReadContext<'_>,
) -> Result<Vec<CameraKey>> {
    let (ground, shots) = (&context.terrain.data, shots.map_or(&[][..], |Shots(all)| all));
    let (mut keys, mut aimless) = (Vec::<CameraKey>::new(), Vec::new());
    for item in field.list()? {
        let table = item.table(PATH_KEY)?;
        let shot = table.read("shot", |field| {
            let (name, names) =
                (field.text()?, Vec::from_iter(shots.iter().map(|shot| &*shot.name)));
            shots
                .iter()
                .find(|shot| shot.name == name)
                .ok_or_else(|| field.error(unknown("shot", name, &names)))
        })?;
        let earlier = keys.last().map(|key| key.at);
        let at = table
            .number("at", 0.0..=LONGEST_PATH)?
            .unwrap_or(earlier.map_or(0.0, |at| at + USUAL_SPAN));
        match earlier {
            None if at != 0.0 => return Err(table.require("at")?.error("the first key is at 0")),
            Some(earlier) if at < earlier + 1e-3 || at > LONGEST_PATH => {
                return Err(table.error(format!(
                    "its `at` must be after the {earlier} s of the key before, and within a day"
                )));
            }
            _ => {}
        }
        let camera = shot.map(|shot| shot.camera);
        let position = lonlat::point(&table, ["camera", "lonlat"], EYE_HEIGHT, ground)?
            .or(camera.map(|own| own.position));
        let position =
            position.ok_or_else(|| table.error("give a `camera`, a `lonlat` or a `shot`"))?;
        let target = lonlat::point(&table, ["look_at", "look_at_lonlat"], 0.0, ground)?
            .or(camera.map(|own| position + own.forward() * SIGHT));
        if target == Some(position) {
            return Err(table.error("the camera cannot look at its own position"));
        }
        if shot.is_none() {
            check_view(&table, [position, target.unwrap_or(position)], ground.heights.area());
        }
        if let Some(Projection::Perspective { fov: own }) = camera.map(|own| own.projection) {
            fov = own;
        }
        fov = table.number("fov", FIELDS_OF_VIEW)?.unwrap_or(fov);
        aimless.extend(target.is_none().then_some(keys.len()));
        keys.push(CameraKey {
            at,
            position,
            target: target.unwrap_or_default(),
            fov,
            time: table.read("time", Field::parse)?.or(shot.and_then(|shot| shot.time)),
            weather: table
                .read("weather", |field| weather(field, context))?
                .or(shot.and_then(|shot| shot.weather.clone())),
        });
    }
    if keys.len() < 2 {
        return Err(field.error("a path has two keys or more"));
    }
    for index in aimless {
        let way =
            keys[(index + 1).min(keys.len() - 1)].position - keys[index.saturating_sub(1)].position;
        keys[index].target = keys[index].position + way.normalize_or(DVec3::NEG_Z) * SIGHT;
    }
    Ok(keys)
}
