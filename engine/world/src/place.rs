//! Between the world's X and Z and longitude and latitude.

use glam::{DVec2, DVec3};
use rainshadow_asset::import::crs::Georeference;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::COORDINATES;

use crate::terrain::{Terrain, TerrainData};

impl TerrainData {
    /// The error is a cause, which says what to set.
    pub(crate) fn on_earth(&self) -> std::result::Result<&Georeference, &'static str> {
        self.georeference.as_ref().ok_or(
            "the terrain has no place on the Earth; set terrain.crs, as in \"EPSG:27700\", and if the heightmap has no coordinates either, put a world file (.tfw, .pgw) beside it",
        )
    }

    /// The place need not be on the terrain, unless it would be with its two numbers swapped.
    pub(crate) fn locate(&self, lonlat: DVec2) -> std::result::Result<DVec2, String> {
        let (earth, [longitude, latitude]) = (self.on_earth()?, lonlat.to_array());
        let place = |at: DVec2| {
            let is_angle = at.x.abs() <= 360.0 && at.y.abs() <= 90.0;
            earth.lonlat_to_world(at).filter(|_| is_angle)
        };
        let (area, found) = (self.heights.area(), place(lonlat));
        // A camera may stand well off the terrain.
        let is_near = found.is_some_and(|at| area.distance_to(at) < area.max.max_element());
        if !is_near && place(DVec2::new(latitude, longitude)).is_some_and(|at| area.contains(at)) {
            return Err(format!(
                "its axes are swapped: the longitude comes first, as in {latitude}, {longitude}"
            ));
        }
        found.filter(|at| COORDINATES.contains(&at.abs().max_element())).ok_or_else(|| {
            let cause =
                earth.why_outside([lonlat; 2], &rainshadow_asset::import::crs::Crs::wgs84());
            cause.unwrap_or(format!("{longitude}, {latitude} is not a longitude and a latitude"))
        })
    }
}

impl Terrain {
    /// Its coordinate system, as `EPSG:26912` or a PROJ string. `None` if it has no place on the Earth.
    pub fn crs(&self) -> Option<String> {
        self.data.on_earth().ok().map(|earth| earth.crs().definition())
    }

    /// The longitude and latitude of a place, in degrees of WGS 84. It fails without a [`Self::crs`].
    pub fn lonlat_at(&self, x: f64, z: f64) -> Result<DVec2> {
        [x, z].into_iter().try_for_each(|value| check_range("place", value, COORDINATES))?;
        let earth = self.data.on_earth().map_err(|cause| Error::argument("place", cause))?;
        let cause = "the terrain's coordinate system does not reach that far";
        earth.to_lonlat(DVec2::new(x, z)).ok_or_else(|| Error::argument("place", cause))
    }

    /// The point on the ground at a longitude and latitude, which may lie beyond the terrain. It
    /// fails without a [`Self::crs`], or if the two are clearly swapped.
    pub fn locate(&self, longitude: f64, latitude: f64) -> Result<DVec3> {
        let at = self.data.locate(DVec2::new(longitude, latitude));
        let [x, z] = at.map_err(|cause| Error::argument("lonlat", cause))?.into();
        Ok(DVec3::new(x, self.height_at(x, z), z))
    }

    /// How many degrees true north lies clockwise of −Z, at the terrain's middle.
    pub fn true_north(&self) -> f64 {
        self.data.on_earth().map_or(0.0, Georeference::true_north)
    }
}
