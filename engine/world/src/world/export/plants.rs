//! Plants, as CSV or GeoJSON.

use std::io::Write;
use std::path::Path;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::{csv_cell, replace_file};

use super::{Export, Exported, ending};

/// A file of more would fill many a disk, and grass soon has that many.
const MAX_PLANTS: f64 = 1e8;

impl Export<'_> {
    /// Writes the plants of the named `species`, or of all if that is empty, as CSV or GeoJSON. GeoJSON
    /// needs a terrain with a place on the Earth. It refuses an area with room for more than 10⁸.
    pub fn plants(&self, species: &[&str], path: impl AsRef<Path>) -> Result<Exported> {
        let (path, world) = (path.as_ref(), self.world);
        let is_csv = ending(path, &["csv", "geojson", "json"])? == "csv";
        self.protect(&[path.into()])?;
        let earth = match world.terrain.data.on_earth() {
            Err(cause) if !is_csv => {
                return Err(Error::file(path, format!("{cause}; a .csv file needs none")));
            }
            earth => earth.ok(),
        };
        let (set, find) = (&world.species_set, |name: &&str| world.species_set.find(name));
        let named = species.iter().map(find).collect::<std::result::Result<Vec<_>, _>>();
        let named = named.map_err(|cause| Error::argument("species", cause))?;
        let chosen = Vec::from_iter(
            (0..set.species.len()).filter(|own| named.is_empty() || named.contains(own)),
        );
        let room = |index: &usize| set.species[*index].density * self.extent().element_product();
        if chosen.iter().map(room).sum::<f64>() > MAX_PLANTS {
            let few = chosen.iter().filter(|index| room(index) < MAX_PLANTS);
            let few = Vec::from_iter(few.map(|index| &*set.species[*index].name)).join(", ");
            let hint =
                if few.is_empty() { few } else { format!(", or some of these species: {few}") };
            let cause = format!(
                "it has room for more than {MAX_PLANTS:e} plants; choose a smaller one{hint}"
            );
            return Err(Error::argument("area", cause));
        }

        let (plants, mut count) =
            (world.plants_of(chosen.clone(), self.area.min, self.area.max)?, 0);
        let [start, end] = match (is_csv, earth) {
            (true, None) => ["species,x,y,z,yaw,scale\n", ""],
            (true, Some(_)) => ["species,x,y,z,yaw,scale,longitude,latitude\n", ""],
            (false, _) => ["{\"type\":\"FeatureCollection\",\"features\":[\n", "]}\n"],
        };
        let mut lines = plants.map(|plant| {
            let (DVec3 { x, y, z }, yaw, scale) = (plant.position, plant.yaw, plant.scale);
            let lonlat = earth.and_then(|earth| earth.to_lonlat(plant.position.xz()));
            let lonlat = lonlat.map_or(String::new(), |at| format!("{:.8},{:.8}", at.x, at.y));
            count += 1;
            if is_csv {
                let (name, comma) = (csv_cell(&plant.species), if earth.is_some() { "," } else { "" });
                return format!("{name},{x:.4},{y:.4},{z:.4},{yaw:.2},{scale:.4}{comma}{lonlat}\n");
            }
            let (name, comma) = (serde_json::Value::from(&*plant.species), if count > 1 { "," } else { "" });
            format!(
                "{comma}{{\"type\":\"Feature\",\"properties\":{{\"species\":{name},\"yaw\":{yaw:.2},\"scale\":{scale:.4}}},\"geometry\":{{\"type\":\"Point\",\"coordinates\":[{lonlat},{y:.3}]}}}}\n"
            )
        });
        replace_file(path, |to| {
            let mut write = |text: &str| to.write_all(text.as_bytes()).in_file(path);
            write(start)?;
            lines.try_for_each(|line| write(&line))?;
            write(end)
        })?;
        drop(lines);
        let corners = [self.area.min, self.area.max];
        Ok(Exported { files: vec![path.into()], corners, size: [count, 1], height_range: None })
    }
}
