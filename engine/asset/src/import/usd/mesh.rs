//! A mesh prim's polygons as triangles, in one part for each material.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::Result;
use super::layer::{Prim, UsdLayer, parent};
use crate::model::{MAX_VERTICES, Triangles, Vertex};

const UV_NAMES: [&str; 4] = ["primvars:st", "primvars:st0", "primvars:UVMap", "primvars:uv"];
/// Of a face. Ear clipping takes time as their square.
const MAX_SIDES: usize = 4096;

pub struct UsdPart<'a> {
    pub material: Option<&'a str>,
    pub is_double_sided: bool,
    pub triangles: Triangles,
}

/// A corner of a face, by the numbers that each interpolation goes by.
#[derive(Clone, Copy)]
struct FaceCorner {
    face: usize,
    point: usize,
    corner: usize,
}

struct Primvar<'a, const N: usize> {
    name: &'a str,
    values: &'a [[f64; N]],
    indices: &'a [f64],
    interpolation: &'a str,
}

impl<'a, const N: usize> Primvar<'a, N> {
    fn first_of(prim: &'a Prim, names: &[&'a str]) -> Option<Self> {
        let name = *names.iter().find(|name| !prim.value(name).numbers().is_empty())?;
        let unsaid = if name == "normals" { "vertex" } else { "constant" };
        Some(Self {
            name,
            values: prim.value(name).numbers().as_chunks().0,
            indices: prim.value(&format!("{name}:indices")).numbers(),
            interpolation: prim.properties[name].interpolation.word().unwrap_or(unsaid),
        })
    }

    fn at(&self, corner: FaceCorner) -> Result<[f64; N]> {
        let place = match self.interpolation {
            "constant" => 0,
            "uniform" => corner.face,
            "faceVarying" => corner.corner,
            _ => corner.point,
        };
        let place = match self.indices {
            [] => Some(place),
            indices => indices.get(place).and_then(|index| whole(*index, self.values.len())),
        };
        let value = place.and_then(|place| self.values.get(place)).copied();
        value
            .filter(|value| value.iter().all(|number| number.abs() < 1e30))
            .ok_or_else(|| format!("`{}` has no finite value for face {}", self.name, corner.face))
    }
}

fn whole(number: f64, below: usize) -> Option<usize> {
    (number >= 0.0 && number < below as f64 && number.fract() == 0.0).then_some(number as usize)
}

fn indices(prim: &Prim, name: &str, below: usize) -> Result<Vec<usize>> {
    let fault = |number| format!("`{name}` holds {number}, where each must be below {below}");
    prim.value(name).numbers().iter().map(|at| whole(*at, below).ok_or_else(|| fault(at))).collect()
}

pub fn parts<'a>(layer: &'a UsdLayer, path: &'a str) -> Result<Vec<UsdPart<'a>>> {
    let prim = &layer.prims[path];
    let points = prim.value("points").numbers().as_chunks().0;
    if points.len().max(prim.value("faceVertexIndices").numbers().len()) > MAX_VERTICES {
        return Err(format!("it has more than {MAX_VERTICES} points or corners"));
    }
    let points = Vec::from_iter(points.iter().map(|point| DVec3::from(*point).as_vec3()));
    let corners = indices(prim, "faceVertexIndices", points.len())?;
    let sides = indices(prim, "faceVertexCounts", MAX_SIDES + 1)?;
    if sides.iter().sum::<usize>() != corners.len() {
        return Err("its `faceVertexCounts` do not add up to its `faceVertexIndices`".into());
    }
    let spans = sides.iter().scan(0, |end, sides| Some(std::mem::replace(end, *end + sides)..*end));
    let faces: Vec<Range<usize>> = spans.collect();
    let outline =
        |face: &Range<usize>| Vec::from_iter(corners[face.clone()].iter().map(|at| points[*at]));

    // A binding is inherited, and a subset's overrides it.
    let mut lineage = std::iter::successors(Some(path), |at| (!at.is_empty()).then(|| parent(at)));
    let mut materials =
        vec![lineage.find_map(|at| layer.prims.get(at)?.target("material:binding"))];
    let mut part_of = vec![Some(0); faces.len()];
    for (path, subset) in layer.children(path).filter(|(_, child)| child.kind() == "GeomSubset") {
        let Some(material) = subset.target("material:binding") else { continue };
        let own = indices(subset, "indices", faces.len()).map_err(|at| format!("{path}: {at}"))?;
        own.into_iter().for_each(|face| part_of[face] = Some(materials.len()));
        materials.push(Some(material));
    }
    indices(prim, "holeIndices", faces.len())?.into_iter().for_each(|face| part_of[face] = None);

    let is_left_handed = prim.value("orientation").word() == Some("leftHanded");
    let mut smooth = vec![Vec3::ZERO; points.len()];
    if prim.value("subdivisionScheme").word() != Some("none") {
        for face in &faces {
            let normal = area_normal(&outline(face)) * if is_left_handed { -1.0 } else { 1.0 };
            corners[face.clone()].iter().for_each(|point| smooth[*point] += normal);
        }
    }
    let normals = Primvar::first_of(prim, &["primvars:normals", "normals"]);
    let uvs = Primvar::first_of(prim, &UV_NAMES);
    let colours = Primvar::first_of(prim, &["primvars:displayColor"]);
    let vertex = |at: FaceCorner, has_material: bool| -> Result<Vertex> {
        let mut vertex = Vertex { normal: smooth[at.point], ..Vertex::at(points[at.point]) };
        if let Some(normals) = &normals {
            vertex.normal = DVec3::from(normals.at(at)?).as_vec3();
        }
        if let Some(uvs) = &uvs {
            // USD's V runs up the image.
            vertex.uvs[0] = DVec2::from(uvs.at(at)?).as_vec2() * Vec2::new(1.0, -1.0) + Vec2::Y;
        }
        if let Some(colours) = colours.as_ref().filter(|_| !has_material) {
            vertex.colour =
                (DVec3::from(colours.at(at)?).extend(1.0) * 65535.0).as_u16vec4().into();
        }
        Ok(vertex)
    };

    let is_double_sided = prim.value("doubleSided").numbers() == [1.0];
    let mut parts = Vec::from_iter(materials.into_iter().map(|material| UsdPart {
        material,
        is_double_sided,
        triangles: Triangles { vertices: Vec::new(), corners: Vec::new() },
    }));
    for (face, (span, part)) in faces.iter().zip(part_of).enumerate() {
        let Some(UsdPart { material, triangles, .. }) = part.map(|at| &mut parts[at]) else {
            continue;
        };
        let first = triangles.vertices.len() as u32;
        for corner in span.clone() {
            let at = FaceCorner { face, point: corners[corner], corner };
            triangles.vertices.push(vertex(at, material.is_some())?);
        }
        let wound = |[a, b, c]: [u32; 3]| if is_left_handed { [a, c, b] } else { [a, b, c] };
        let made = triangulate(&outline(span)).into_iter();
        triangles.corners.extend(made.map(|corners| wound(corners).map(|at| first + at)));
    }
    parts.retain(|part| !part.triangles.corners.is_empty());
    Ok(parts)
}

fn area_normal(outline: &[Vec3]) -> Vec3 {
    outline.windows(2).map(|pair| (pair[0] - outline[0]).cross(pair[1] - outline[0])).sum()
}

/// A fan if that stays within the polygon, and otherwise by ear clipping.
fn triangulate(outline: &[Vec3]) -> Vec<[u32; 3]> {
    let normal = area_normal(outline);
    let is_backwards =
        |corners: &[u32; 3]| area_normal(&corners.map(|at| outline[at as usize])).dot(normal) < 0.0;
    let fan = Vec::from_iter((2..outline.len() as u32).map(|last| [0, last - 1, last]));
    let Some(unit) = normal.try_normalize().filter(|_| fan.iter().any(is_backwards)) else {
        return fan;
    };
    let (u, v) = unit.any_orthonormal_pair();
    let flat = outline.iter().map(|point| [u, v].map(|axis| f64::from(axis.dot(*point))));
    let mut ears = Vec::<u32>::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    let ears = ears.as_chunks().0.iter();
    ears.map(|ear @ &[a, b, c]| if is_backwards(ear) { [a, c, b] } else { *ear }).collect()
}
