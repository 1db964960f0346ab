//! Flying a camera path.

use std::path::Path;
use std::time::Duration;

use glam::DVec2;
use rainshadow_core::error::{Error, InFile, Result, unknown};

use super::World;
use crate::camera::Camera;
use crate::camera_path::{CameraPath, Chase};
use crate::file::paths::{self, Paths};
use crate::file::vectors::select_whole;

impl World {
    /// The world file's camera paths, in its order.
    pub fn paths(&self) -> &[CameraPath] {
        self.sections.iter().find_map(|value| value.downcast_ref()).map_or(&[], |Paths(all)| all)
    }

    /// One of them, by its name.
    pub fn path(&self, name: &str) -> Result<CameraPath> {
        let names = Vec::from_iter(self.paths().iter().map(CameraPath::name));
        let found = self.paths().iter().find(|path| path.name() == name).cloned();
        found.ok_or_else(|| Error::argument("path", unknown("path", name, &names)))
    }

    /// A flight along the lines of a GPX or other vector file, at a height and a speed that suit their length.
    pub fn path_along(&self, file: impl AsRef<Path>) -> Result<CameraPath> {
        let (file, ground) = (file.as_ref(), &self.terrain.data);
        let path =
            paths::along(&select_whole(file, ground)?, &Chase::default(), ground).in_file(file)?;
        Ok(CameraPath { name: file.to_string_lossy().into(), ..path })
    }

    /// Takes on a path's first weather, and has its later ones come as the clock runs on from now.
    pub fn start_path(&mut self, path: &CameraPath) -> Result<()> {
        let now = self.clock();
        path.weathers()
            .try_for_each(|(name, begins, takes)| self.set_weather_at(now + begins, name, takes))
    }

    /// Takes on a path's time of day, `elapsed` after its start, and returns its camera. It keeps
    /// above the ground and the water as they now are. After its end it stays at its last key.
    pub fn follow_path(&mut self, path: &CameraPath, elapsed: Duration) -> Camera {
        if let Some(time) =
            path.time(elapsed).filter(|time| (time.hours() - self.time().hours()).abs() > 1e-9)
        {
            self.set_time(time);
        }
        path.camera(elapsed, |at: DVec2| {
            let water = self.waters.still_at(at).map_or(f64::MIN, |water| water.level);
            self.terrain.height_at(at.x, at.y).max(water)
        })
    }
}
