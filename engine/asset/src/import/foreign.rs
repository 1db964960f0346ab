//! Files that people bring and that we do not read, each with what to do about it.

use std::path::Path;

use super::extension;

/// Says what a file is and how to make it readable, if its first bytes or its name tell.
pub fn foreign_format(start: &[u8], path: &Path) -> Option<String> {
    const ARCHIVES: [(&[u8], &str); 7] = [
        (b"PK\x03\x04", "zip"),
        (b"\x1F\x8B", "gzip"),
        (b"7z\xBC\xAF", "7z"),
        (b"Rar!\x1A", "RAR"),
        (b"\xFD7zXZ", "xz"),
        (b"BZh91AY", "bzip2"),
        (b"\x28\xB5\x2F\xFD", "zstd"),
    ];
    const RASTERS: [(&[u8], &str); 14] = [
        (b"DSAA", "Surfer"),
        (b"DSBB", "Surfer"),
        (b"DSRB", "Surfer"),
        (b"CDF\x01", "NetCDF"),
        (b"CDF\x02", "NetCDF"),
        (b"CDF\x05", "NetCDF"),
        (b"\x89HDF", "NetCDF 4 or HDF5"),
        (b"\x0E\x03\x13\x01", "HDF4"),
        (b"\0\0\0\x0CjP  ", "JPEG 2000"),
        (b"EHFA_HEADER", "Erdas Imagine"),
        (b"GRIB", "GRIB"),
        (b"UHL1", "DTED"),
        (b"binterr", "Binary Terrain"),
        (b"SQLite format 3", "GeoPackage or MBTiles"),
    ];
    let find = |known: &[(&[u8], &'static str)]| {
        known.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, name)| *name)
    };
    if let Some(name) = find(&ARCHIVES) {
        return Some(format!("it is a {name} archive; unpack it, and open the file that is in it"));
    }
    if start.starts_with(b"LASF") {
        return Some("it is a LAS point cloud; make a GeoTIFF of it, as with pdal translate IN OUT.tif --writers.gdal.resolution=1".into());
    }
    let by_name = || match extension(path).as_str() {
        "bil" | "flt" | "adf" => Some("Esri grid"),
        "dem" => Some("USGS DEM"),
        "xyz" => Some("gridded XYZ"),
        _ => None,
    };
    find(&RASTERS).or_else(by_name).map(|name| {
        format!("its format is {name}; convert it with gdal_translate -of GTiff IN OUT.tif")
    })
}
