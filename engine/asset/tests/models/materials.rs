//! Materials that are converted to metallic-roughness.

use glam::{Vec3, Vec4};
use image::ImageFormat;
use rainshadow_asset::import;
use rainshadow_asset::model::{AlphaMode, PlantModel, TextureMap};
use rainshadow_asset::texture::linear_to_srgb;
use serde_json::{Value, json};

use crate::damage::{assert_gltf_survives, assert_survives};
use crate::gltf::{Gltf, picture};
use crate::{assert_refused, with_warnings};

fn extend(gltf: &mut Gltf, extension: &str, value: Value) {
    let name = format!("KHR_materials_{extension}");
    gltf.require(&name);
    gltf.json["materials"][0]["extensions"][name] = value;
}

fn texels(map: &Option<TextureMap>) -> &[[u8; 4]] {
    map.as_ref().unwrap().texture.texels()
}

#[test]
fn specular_and_glossiness_factors_become_metalness_and_roughness() {
    let convert = |diffuse: [f32; 4], specular: [f32; 3]| {
        let mut gltf = Gltf::square();
        let factors = json!({
            "diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.3,
        });
        extend(&mut gltf, "pbrSpecularGlossiness", factors);
        let (material, warnings) = with_warnings(|| gltf.material());
        assert!(warnings.is_empty() && (material.roughness - 0.7).abs() < 1e-6);
        (
            material.colour.truncate().to_array().map(linear_to_srgb),
            (material.metallic * 1e3).round() / 1e3,
        )
    };
    assert_eq!(convert([0.6, 0.1, 0.02, 1.0], [0.04; 3]), ([203, 89, 39], 0.0));
    assert_eq!(convert([0.0, 0.0, 0.0, 1.0], [0.6, 0.1, 0.02]), ([203, 89, 39], 1.0));
    // Half metal, of albedo 0.5.
    let (colour, metallic) = convert([0.24 / 0.73, 0.24 / 0.73, 0.24 / 0.73, 1.0], [0.27; 3]);
    assert!(colour[0].abs_diff(188) <= 1 && metallic == 0.5);
}

#[test]
fn specular_and_glossiness_maps_are_converted_texel_by_texel() {
    let mut gltf = Gltf::square();
    let diffuse = gltf.texture("diffuse.png", &[[203, 89, 39, 100], [0, 0, 0, 255]]);
    let specular = gltf.texture("specular.png", &[[56, 56, 56, 55], [255, 220, 150, 255]]);
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 9 });
    let maps = json!({ "diffuseTexture": diffuse, "specularGlossinessTexture": specular });
    extend(&mut gltf, "pbrSpecularGlossiness", maps);
    let material = gltf.material();
    assert_eq!((material.colour, material.metallic, material.roughness), (Vec4::ONE, 1.0, 1.0));
    assert_eq!(texels(&material.colour_map), [[203, 89, 39, 100], [255, 220, 150, 255]]);
    assert_eq!(texels(&material.metal_rough_map), [[0, 200, 0, 255], [0, 0, 255, 255]]);
    assert_gltf_survives(&gltf, 100);

    let maps = &mut gltf.json["materials"][0]["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    maps["specularGlossinessTexture"]["texCoord"] = 1.into();
    let (material, warnings) = with_warnings(|| gltf.material());
    assert_eq!((material.metal_rough_map.unwrap().uv_set, warnings.len()), (1, 1));
}

#[test]
fn an_unlit_colour_is_emitted_by_a_surface_that_reflects_nothing() {
    let mut gltf = Gltf::square();
    let map = gltf.texture("map.png", &[[1, 2, 3, 4]]);
    gltf.json["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [0.1, 0.4, 0.8, 0.5], "baseColorTexture": map },
        "alphaMode": "BLEND", "emissiveFactor": [1, 1, 1], "normalTexture": { "index": 9 },
    });
    extend(&mut gltf, "unlit", json!({}));
    let (material, blue) = (gltf.material(), Vec3::new(0.1, 0.4, 0.8));
    assert_eq!((material.colour, material.metallic, material.roughness), (Vec4::W / 2.0, 1.0, 1.0));
    assert_eq!((material.emission, material.alpha), (blue, AlphaMode::Blend));
    assert_eq!([texels(&material.colour_map), texels(&material.emission_map)], [[[1, 2, 3, 4]]; 2]);

    let plant = PlantModel::new(&gltf.open().unwrap(), false);
    assert_eq!(plant.both.data().submeshes[0].material.colour, blue.extend(0.5));

    gltf.attribute("COLOR_0", &[[1.0, 0.0, 0.0]; 4]);
    let (material, warnings) = with_warnings(|| gltf.material());
    assert_eq!((material.colour, material.emission), (blue.extend(0.5), Vec3::ZERO));
    assert!(warnings[0].contains("vertex colours"));
}

#[test]
fn an_occlusion_map_has_its_own_place_and_strength_and_may_be_missing() {
    let mut gltf = Gltf::square();
    let mut map = gltf.texture("shade.png", &[[40, 0, 0, 255]]);
    (map["strength"], map["texCoord"]) = (0.5.into(), 1.into());
    map["extensions"]["KHR_texture_transform"]["offset"] = json!([0.25, 0]);
    gltf.json["materials"][0]["occlusionTexture"] = map;
    let (material, warnings) = with_warnings(|| gltf.material());
    assert_eq!((texels(&material.occlusion_map)[0][0], warnings.len()), (40, 0));
    let map = material.occlusion_map.unwrap();
    assert_eq!(
        (material.occlusion_strength, map.uv_set, map.transform.translation.x),
        (0.5, 1, 0.25)
    );

    gltf.files.remove("shade.png");
    let (material, warnings) = with_warnings(|| gltf.material());
    assert!(material.occlusion_map.is_none() && warnings[0].contains("shade.png"), "{warnings:?}");
}

#[test]
fn glass_shows_what_is_behind_it() {
    let mut gltf = Gltf::square();
    extend(&mut gltf, "transmission", json!({ "transmissionFactor": 1 }));
    assert_eq!(gltf.material().alpha, AlphaMode::Opaque, "the default material is metal");

    gltf.json["materials"][0]["pbrMetallicRoughness"] = json!({ "metallicFactor": 0 });
    let clear = gltf.material();
    assert!(clear.alpha == AlphaMode::Blend && clear.colour.abs_diff_eq(Vec4::W * 0.04, 1e-5));

    let mut tinted = gltf.clone();
    tinted.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] =
        json!([1, 0.3, 0.3, 1]);
    let red = tinted.material().colour;
    assert!(red.x > 0.5 && red.y == 0.0 && (0.3..0.7).contains(&red.w));

    let map = gltf.texture("panes.png", &[[255; 4], [0, 0, 0, 255]]);
    extend(
        &mut gltf,
        "transmission",
        json!({ "transmissionFactor": 1, "transmissionTexture": map }),
    );
    assert_eq!(texels(&gltf.material().colour_map), [[0, 0, 0, 10], [255; 4]]);
}

#[test]
fn webp_is_read_alone_and_in_place_of_its_fallback() {
    let colours = Vec::from_iter((0..64).map(|index| [230, 120, 20 + index, 255 - index]));
    let webp = picture(ImageFormat::WebP, 8, &colours);
    let read = |file: &[u8]| import::texture(file, "any".as_ref());
    assert_eq!(read(&webp).unwrap().texels(), colours);
    assert_refused(read(&webp[..webp.len() - 1]), &["cut short"]);
    // Past the size, which may be anything up to the limit.
    assert_survives(&webp, 25, 500, |file| drop(read(file)));

    let mut gltf = Gltf::square();
    let map = gltf.texture("fallback.png", &[[0; 4]]);
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = map;
    gltf.files.insert("orange.webp".into(), webp);
    let image = gltf.push("images", json!({ "uri": "orange.webp" }));
    gltf.json["textures"][0]["extensions"]["EXT_texture_webp"]["source"] = image.into();
    gltf.require("EXT_texture_webp");
    assert_eq!(texels(&gltf.material().colour_map), colours);
    assert!(!gltf.fetched.take().contains(&"fallback.png".into()));
}
