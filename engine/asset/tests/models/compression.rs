//! Meshes under meshopt and Draco.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
};
use glam::Vec3;
use rainshadow_asset::model::Model;
use serde_json::{Value, json};

use crate::assert_refused;
use crate::damage::{assert_frugal, assert_gltf_survives};
use crate::gltf::Gltf;

const SIDE: u32 = 5;
const COUNT: usize = (SIDE * SIDE) as usize;
const NORMAL: [f32; 3] = [0.6, 0.0, -0.8];
const COLOUR: [u8; 4] = [255, 51, 0, 255];

fn positions() -> Vec<[f32; 3]> {
    (0..SIDE * SIDE)
        .map(|index| [index % SIDE, index / SIDE, index % 3].map(|value| value as f32))
        .collect()
}

fn indices() -> Vec<u32> {
    let corners = (0..SIDE * (SIDE - 1)).filter(|corner| corner % SIDE < SIDE - 1);
    corners.flat_map(|at| [at, at + 1, at + SIDE, at + 1, at + SIDE + 1, at + SIDE]).collect()
}

/// Codecs reorder the triangles, and turn each one's corners.
#[track_caller]
fn assert_is_grid(model: &Model) {
    let triangles = |indices: &[u32], position: &dyn Fn(usize) -> [f32; 3]| {
        let turned = indices.as_chunks::<3>().0.iter().map(|corners| {
            let [a, b, c] = corners
                .map(|index| position(index as usize).map(|value| (value * 50.0).round() as i32));
            [a, b, c].min([b, c, a]).min([c, a, b])
        });
        let mut all = Vec::from_iter(turned);
        all.sort_unstable();
        all
    };
    let submesh = &model.data().submeshes[0];
    assert_eq!(
        triangles(&submesh.indices, &|index| submesh.vertices[index].position.into()),
        triangles(&indices(), &|index| positions()[index])
    );
    for vertex in &submesh.vertices {
        assert!(vertex.normal.distance(Vec3::from(NORMAL)) < 0.02, "{}", vertex.normal);
        assert!(vertex.colour.iter().zip(COLOUR).all(|(a, b)| (a / 257).abs_diff(b.into()) <= 1));
    }
}

fn accessor(component: u32, kind: &str, count: usize) -> Value {
    json!({
        "componentType": component, "type": kind, "count": count,
        "normalized": component < 5125 && kind != "SCALAR",
    })
}

/// Adds the accessor with a compressed view, whose fallback is a file that does not exist.
fn pack(
    gltf: &mut Gltf,
    name: &str,
    mut accessor: Value,
    bytes: Vec<u8>,
    (mode, stride, filter): (&str, u64, &str),
) -> Value {
    let length = accessor["count"].as_u64().unwrap() * stride;
    let packed = json!({
        "buffer": gltf.buffer(&bytes), "byteLength": bytes.len(), "count": accessor["count"],
        "byteStride": stride, "mode": mode, "filter": filter,
    });
    let fallback = gltf.push("buffers", json!({ "byteLength": length, "uri": "fallback.bin" }));
    let stride = (mode == "ATTRIBUTES").then_some(stride);
    let view = json!({
        "buffer": fallback, "byteLength": length, "byteStride": stride,
        "extensions": { name: packed },
    });
    accessor["bufferView"] = gltf.push("bufferViews", view).into();
    gltf.push("accessors", accessor).into()
}

fn meshopt_grid(name: &str, version: i32, index_mode: &str) -> Gltf {
    fn encode<T>(values: &[T], version: i32) -> Vec<u8> {
        meshopt::encode_vertex_buffer_level(values, 2, Some(version)).unwrap()
    }
    let mut gltf = Gltf::square();
    gltf.require(name);
    let positions = meshopt::encode_filter_exp(&positions(), 16, meshopt::EncodeExpMode::Separate);
    let normals =
        meshopt::encode_filter_oct::<i8>(&[Vec3::from(NORMAL).extend(0.0).into(); COUNT], 8);
    let colours = meshopt::encode_filter_color::<u16>(
        &[COLOUR.map(|byte| f32::from(byte) / 255.0); COUNT],
        12,
    );
    let mut add = |component, kind, bytes, stride, filter| {
        pack(
            &mut gltf,
            name,
            accessor(component, kind, COUNT),
            bytes,
            ("ATTRIBUTES", stride, filter),
        )
    };
    let attributes = json!({
        "POSITION": add(5126, "VEC3", encode(&positions, version), 12, "EXPONENTIAL"),
        "NORMAL": add(5120, "VEC3", encode(&normals, version), 4, "OCTAHEDRAL"),
        "COLOR_0": add(5123, "VEC4", encode(&colours, version), 8, "COLOR"),
        "TEXCOORD_0": add(5126, "VEC2", encode(&[[0u32; 64]; COUNT], version), 256, "NONE"),
    });
    let (bytes, component, stride) = match index_mode {
        "TRIANGLES" => (meshopt::encode_index_buffer(&indices(), COUNT), 5123, 2),
        _ => (meshopt::encode_index_sequence(&indices(), COUNT), 5125, 4),
    };
    let list = accessor(component, "SCALAR", indices().len());
    let indices = pack(&mut gltf, name, list, bytes.unwrap(), (index_mode, stride, "NONE"));
    *gltf.primitive() = json!({ "attributes": attributes, "indices": indices });
    gltf
}

#[test]
fn meshopt_is_decoded_in_every_mode() {
    for (name, version, mode) in
        [("EXT_meshopt_compression", 0, "TRIANGLES"), ("KHR_meshopt_compression", 1, "INDICES")]
    {
        let gltf = meshopt_grid(name, version, mode);
        assert_is_grid(&gltf.open().unwrap());
        assert_gltf_survives(&gltf, 100);
    }
}

#[test]
fn meshopt_s_quaternions_turn_instances() {
    let mut gltf = Gltf::square();
    let quarter_turn = glam::Quat::from_rotation_z(std::f32::consts::FRAC_PI_2).to_array();
    let bytes = meshopt::encode_vertex_buffer(&meshopt::encode_filter_quat(&[quarter_turn], 16));
    let layout = ("ATTRIBUTES", 8, "QUATERNION");
    let turns = pack(
        &mut gltf,
        "EXT_meshopt_compression",
        accessor(5122, "VEC4", 1),
        bytes.unwrap(),
        layout,
    );
    gltf.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["ROTATION"] =
        turns;
    assert!(glam::DVec3::from(gltf.bounds()[0]).distance([-2.0, -1.0, 0.0].into()) < 1e-3);
}

#[test]
fn meshopt_s_counts_and_strides_are_checked_before_it_runs() {
    const NAME: &str = "EXT_meshopt_compression";
    for (view, key, value, cause) in [
        (4, "byteStride", json!(0), "multiple of 4"),
        (4, "byteStride", json!(6), "multiple of 4"),
        (4, "byteStride", json!(260), "up to 256"),
        (4, "count", json!(u32::MAX), "cannot hold"),
        (4, "count", json!(0), "damaged"),
        (4, "filter", json!("OCTAHEDRAL"), "4 or 8"),
        (4, "mode", json!("POINTS"), "ATTRIBUTES"),
        (8, "count", json!(95), "multiple of 3"),
        (8, "byteStride", json!(1), "2 or 4"),
    ] {
        let mut gltf = meshopt_grid(NAME, 0, "TRIANGLES");
        gltf.json["bufferViews"][view]["extensions"][NAME][key] = value;
        assert_refused(assert_frugal(|| gltf.open()), &[&format!("bufferViews[{view}]"), cause]);
    }
}

const DRACO: &str = "KHR_draco_mesh_compression";

/// Speeds 0, 5 and 10 each store the triangles in a different way.
fn draco_grid(speed: i32) -> Gltf {
    let mut mesh = draco_core::Mesh::new();
    mesh.set_num_points(COUNT);
    let mut add = |kind, width, data_type, bytes: &[u8]| {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data_type, false, COUNT);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute)
    };
    let (positions, colours) = (positions(), [COLOUR; COUNT]);
    let positions = bytemuck::cast_slice(&positions);
    let ids = json!({
        "POSITION": add(GeometryAttributeType::Position, 3, DataType::Float32, positions),
        "COLOR_0": add(GeometryAttributeType::Color, 4, DataType::Uint8, colours.as_flattened()),
    });
    mesh.set_num_faces(indices().len() / 3);
    mesh.set_faces_from_flat_indices(&indices());
    let (mut encoder, mut options, mut file) =
        (MeshEncoder::new(), EncoderOptions::new(), EncoderBuffer::new());
    options.set_compression_level(10 - speed);
    options.set_attribute_quantization(0, 14);
    encoder.set_mesh(mesh);
    encoder.encode(&options, &mut file).unwrap();

    let mut gltf = Gltf::square();
    gltf.require(DRACO);
    *gltf.primitive() = json!({
        "attributes": {
            "POSITION": gltf.push("accessors", accessor(5126, "VEC3", COUNT)),
            "COLOR_0": gltf.push("accessors", accessor(5121, "VEC4", COUNT)),
            "NORMAL": gltf.floats(&[NORMAL; COUNT]),
        },
        "indices": gltf.push("accessors", accessor(5123, "SCALAR", indices().len())),
        "extensions": { DRACO: { "bufferView": gltf.view(file.data()), "attributes": ids } },
    });
    gltf
}

#[test]
fn draco_is_decoded_beside_plain_attributes() {
    for speed in [0, 5, 10] {
        let gltf = draco_grid(speed);
        assert_is_grid(&gltf.open().unwrap());
        assert_gltf_survives(&gltf, 300);
    }
}

#[test]
fn draco_s_faults_name_their_place() {
    let mut gltf = draco_grid(5);
    gltf.primitive()["extensions"][DRACO]["attributes"]["COLOR_0"] = 7.into();
    assert_refused(gltf.open(), &["primitives[0]", "COLOR_0", "no attribute 7"]);
    gltf.primitive()["extensions"][DRACO]["bufferView"] = 0.into();
    assert_refused(gltf.open(), &["primitives[0]", DRACO, "cannot be decoded"]);
}
