"""Writes one set of features as GDAL writes GeoJSON, a Shapefile and a GeoPackage. It needs fiona."""
import math

import fiona

EAST, NORTH = 500_000, 5_000_000


def ring(x, y, radius, count):
    turns = [2 * math.pi * (index % count) / count for index in range(count + 1)]
    return [(round(EAST + x + radius * math.cos(t), 2), round(NORTH + y + radius * math.sin(t), 2)) for t in turns]


# The first is too long for one of the database's pages, and together they need a tree of several.
shapes = [[[ring(500, 500, 300, 280), ring(500, 500, 100, 5)], [ring(900, 900, 40, 4)]]]
shapes += [[[ring(20 * index, 50, 8, 3)]] for index in range(1, 30)]
schema = {"geometry": "MultiPolygon", "properties": {"name": "str:20", "floors": "int", "height": "float"}}
for name, driver, options in [
    ("plots.geojson", "GeoJSON", {"COORDINATE_PRECISION": 2}),
    ("plots.shp", "ESRI Shapefile", {"encoding": "UTF-8"}),
    ("plots.gpkg", "GPKG", {"SPATIAL_INDEX": "NO"}),
]:
    with fiona.open(name, "w", driver, schema, "EPSG:32632", **options) as out:
        for index, shape in enumerate(shapes):
            properties = {"name": f"Tür {index}", "floors": 200 * index - 300, "height": index / 4 if index % 3 else None}
            out.write({"geometry": {"type": "MultiPolygon", "coordinates": shape}, "properties": properties})
