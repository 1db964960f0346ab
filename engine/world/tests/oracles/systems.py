"""Writes systems.tsv: a place in each family of coordinate systems, as PROJ puts it. It needs pyproj."""
import re

import pyproj

# An EPSG code, a longitude and a latitude, and the forms of WKT to give it in as well.
PLACES = [
    (4326, 10.2, 47.1, "e"), (4269, -105.6, 40.3, ""), (4277, -5.0, 56.8, "e"), (4807, 6.86, 45.83, "eg2"),
    (32612, -112.1, 36.1, "e2"), (32759, 170.1, -43.6, "g"), (26912, -111.8, 40.8, ""), (25832, 10.9, 47.4, ""),
    (26712, -111.8, 40.8, "e"), (23032, 9.9, 53.5, "e"), (7855, 148.3, -36.5, ""),
    (3857, 10.0, 60.0, "eg2"), (3395, 10.0, 60.0, "e"), (3832, 179.9, -17.0, ""),
    (2154, 6.86, 45.83, "e"), (2263, -73.9, 40.8, "eg2"), (27572, 2.8, 45.5, "eg2"), (31370, 6.1, 50.5, "e"),
    (3035, 8.0, 46.5, "e"), (5070, -114.2, 46.7, "eg"), (3577, 131.0, -25.3, ""), (3338, -151.0, 63.1, ""),
    (3413, -40.0, 72.0, "eg2"), (3031, 167.2, -77.5, "eg"), (32661, 15.0, 85.0, "e2"),
    (27700, -5.0, 56.8, "eg2"), (29903, -9.7, 52.0, "e"), (2157, -9.7, 52.0, ""), (2056, 7.66, 45.98, "eg2"),
    (21781, 7.66, 45.98, ""), (28992, 5.9, 52.0, "eg2"), (5514, 15.74, 50.73, "eg2"), (31467, 8.0, 47.9, "e"),
    (31287, 12.7, 47.07, "e"), (2180, 20.1, 49.2, ""), (3006, 18.5, 67.9, ""), (3067, 25.0, 65.0, ""),
    (2193, 170.1, -43.6, ""), (6677, 138.7, 35.4, ""), (23700, 20.0, 47.9, "e"), (2100, 22.36, 40.08, "e"),
    (3375, 102.2, 4.6, "eg2"), (3078, -85.0, 44.0, "e"), (29873, 116.5, 6.07, "g"), (2053, 29.2, -29.4, "g"),
]
FORMS = {"e": "WKT1_ESRI", "g": "WKT1_GDAL", "2": "WKT2_2019"}

with open("systems.tsv", "w") as out:
    print("code\tlongitude\tlatitude\teast\tnorth\tsystem", file=out)
    for code, longitude, latitude, forms in PLACES:
        crs = pyproj.CRS(code)
        east, north = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(longitude, latitude)
        # Without its codes, so that it is the parameters that are read.
        bare = lambda wkt: re.sub(r',(AUTHORITY|ID)\[[^]]*\]|,USAGE\[.*(?=\]$)', "", wkt)
        for system in [f"EPSG:{code}"] + [bare(crs.to_wkt(FORMS[form])) for form in forms]:
            print(code, longitude, latitude, f"{east:.8f}", f"{north:.8f}", system, sep="\t", file=out)
