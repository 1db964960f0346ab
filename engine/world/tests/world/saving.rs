//! Saving what a host has built, and models that are made in code.

use std::collections::BTreeMap;
use std::path::Path;

use rainshadow_asset::model::Submesh;
use rainshadow_core::geometry::Area;
use rainshadow_core::math::Random;
use rainshadow_world::effects::{Emitter, EmitterKind};
use rainshadow_world::glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use rainshadow_world::views::cells::{CellView, StreamingCamera};
use rainshadow_world::views::decals::{DecalDraw, DecalGeometry, DecalPlacement, DecalView};
use rainshadow_world::views::objects::{ObjectInstance, ObjectView, PunctualLight};
use rainshadow_world::{
    Brush, Dab, Decal, Flags, Light, Material, Mesh, Model, ModelMaterial, ModelMesh, Object,
    OpenOptions, Scatter, Spline, Texture, ThingId, Transform, World,
};

use crate::objects::{cube, pose};
use crate::streaming::stand;
use crate::{assert_refused, sample_copy};

const WORLD: &str = "# A comment that stays.
format = 1
include = 'parts/things.toml'
terrain = { size = 200, layers = [{ albedo = 'colour.png' }] }
foliage = [{ name = 'tuft', model = 'wedge.gltf', density = 0.05 }]
lights = [{ position = [5, 5, 5] }]
";
const THINGS: &str = "objects = [
    { name = 'a', model = '../wedge.gltf', position = [100, 1, 100], above_ground = true },
    { name = 'b', model = '../wedge.gltf', position = [110, 0, 100], rotation = 30 },
    { model = '../wedge.gltf', position = [120, 0, 100], tint = 0.5 },
    { name = 'c', model = '../wedge.gltf', position = [130, 0, 100] },
    { name = 'd', model = '../wedge.gltf', position = [0, 3, 0], parent = 'c' }]";
const POSITIONS: [Vec3; 4] = [Vec3::ZERO, Vec3::X, Vec3::new(1.0, 0.5, -1.0), Vec3::NEG_Z];
const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];
const UVS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

fn texture(seed: u8) -> Texture {
    Texture::from_rgba([2, 2], &Vec::from_iter((0..16).map(|at| seed + 13 * at))).unwrap()
}

fn painted() -> Model {
    let material =
        ModelMaterial::new().colour(Vec3::new(0.2, 0.4, 0.6)).metallic(0.75).roughness(0.25);
    let mapped =
        (material.clone().emission(Vec3::new(4.0, 2.0, 0.0)).cut_out(0.25).double_sided(true))
            .colour_map(texture(1))
            .metal_rough_map(texture(2))
            .normal_map(texture(3))
            .emission_map(texture(4))
            .occlusion_map(texture(5));
    let (mesh, colours) =
        (ModelMesh::new(&POSITIONS, &INDICES), [Vec4::new(1.0, 0.0, 0.2, 1.0); 4]);
    let normals = [Vec3::Y * 2.0; 4];
    let first = mesh.clone().normals(&normals).uvs(&UVS).material(mapped);
    Model::from_meshes([first, mesh.colours(&colours).material(material.blended(0.5))]).unwrap()
}

fn rounded(numbers: impl IntoIterator<Item = f64>) -> Vec<i64> {
    numbers.into_iter().map(|number| (number * 1e4).round() as i64).collect()
}

/// All but the tangents, which a file's reader works out.
fn describe_model(model: &Model) -> String {
    let describe = |submesh: &Submesh| {
        let corners = submesh.indices.iter().map(|index| submesh.vertices[*index as usize]);
        let corners = Vec::from_iter(corners.map(|at| (at.position, at.normal, at.uvs, at.colour)));
        let at = &submesh.material;
        let maps =
            at.maps().map(|(map, _)| map.as_ref().map(|map| (map.texture.texels(), map.wrap)));
        format!(
            "{:?}",
            (
                corners,
                at.colour,
                at.metallic,
                at.roughness,
                at.emission,
                at.alpha,
                at.is_double_sided,
                maps
            )
        )
    };
    model.data().submeshes.iter().map(describe).collect()
}

fn describe_decal(draw: &DecalDraw<'_>) -> String {
    let placed = |at: DecalPlacement| {
        rounded(
            [at.centre, at.size.as_dvec2(), at.right.as_dvec2()]
                .into_iter()
                .flat_map(|at| at.to_array()),
        )
    };
    let shape = match draw.geometry {
        DecalGeometry::Flat(at) => format!("{:?}", placed(at)),
        DecalGeometry::Mesh(at, mesh) => {
            format!(
                "{:?}",
                (
                    placed(at),
                    rounded(mesh.data().vertices.as_flattened().iter().map(|at| f64::from(*at)))
                )
            )
        }
        DecalGeometry::Ribbon { ends, half_width, softness, repeat } => {
            format!("{:?}", (ends, half_width, softness, repeat))
        }
    };
    let maps = draw
        .material
        .maps()
        .channels()
        .map(|map| map.map(|map| (map.texture.texels().to_vec(), map.index)));
    format!("{shape} {maps:?}")
}

/// Everything in a world that does not depend on ids. It takes each object out of its cell.
fn describe(mut world: World) -> BTreeMap<&'static str, Vec<String>> {
    stand(&mut world, 100.0, 100.0);
    let (mut all, whole) = (BTreeMap::new(), Area::between(DVec2::ZERO, DVec2::splat(200.0)));
    let plants = world.plants(whole.min, whole.max).unwrap();
    all.insert(
        "plants",
        plants
            .map(|plant| format!("{:?}", (plant.id, rounded(plant.position.to_array()))))
            .collect(),
    );
    let camera = StreamingCamera::new(&world.default_camera(), [4000; 2], world.terrain());
    let (mut cells, identity) = (CellView::lock(&world), Default::default());
    cells.look(&identity, camera);
    cells.wait();
    let shown = cells.cut(&mut Default::default(), camera, 1.0, |_| true);
    drop(cells);
    all.insert(
        "decals",
        DecalView::of(&world)
            .draws_in(whole, 0.01, |draws| draws.iter().map(describe_decal).collect()),
    );
    let lights = shown
        .iter()
        .flat_map(|cell| cell.content.lights.clone())
        .chain(ObjectView::of(&world).drawn_lights());
    let light = |at: PunctualLight| {
        let cone = at.cone.map(|(axis, angles)| (rounded(axis.to_array()), angles));
        format!("{:?}", (rounded(at.position.to_array()), at.candelas, at.colour, at.range, cone))
    };
    all.insert("lights", lights.map(light).collect());
    for object in shown.iter().flat_map(|cell| &cell.content.objects) {
        world.set_object_visible(world.object_id(object.id).unwrap(), true).unwrap();
    }
    let object = |at: &ObjectInstance| {
        let parent = world.object_parent(world.object_id(at.id).unwrap()).unwrap();
        let parent =
            parent.map(|parent| rounded(world.object_pose(parent).unwrap().position.to_array()));
        let looks =
            (at.flags, at.tint, at.emission, at.casts_shadow, at.blocks_rain, at.ground_blend);
        format!(
            "{:?} {}",
            (rounded(at.world_from_model.to_cols_array()), parent, looks),
            describe_model(&at.model)
        )
    };
    let set = ObjectView::of(&world).added();
    all.insert(
        "objects",
        (0..set.slots() as u32).filter_map(|slot| set.at(slot)).map(object).collect(),
    );
    all.values_mut().for_each(|list: &mut Vec<String>| list.sort());
    all
}

fn build(world: &mut World) {
    let (mut random, model) = (Random::new(4), painted());
    let named = |world: &World, name| world.object_id(ThingId::named("objects", name)).unwrap();
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| named(world, name));
    let unnamed =
        world.overlap_sphere(DVec3::new(120.0, 0.0, 100.0), 2.0, &Default::default()).unwrap();
    let unnamed = world.object_id(unnamed[0].id).unwrap();
    let cart = Object::new(model.clone(), pose(&mut random, 50.0))
        .name("a")
        .tint(Vec3::new(0.1, 2.0, 0.3));
    let cart =
        world.add_object(cart.flags(Flags::DRY | Flags::HOST_B).casts_shadow(false)).unwrap();
    let wheel =
        Object::new(cube(), pose(&mut random, 3.0)).emission(Vec3::X * 70.0).ground_blend(0.5);
    let wheel = world.add_object(wheel.parent(cart)).unwrap();
    world.add_object(Object::new(cube(), pose(&mut random, 3.0)).parent(unnamed)).unwrap();
    world
        .add_object(Object::new(cube(), pose(&mut random, 50.0)).name("spare").visible(false))
        .unwrap();
    world.set_object_parent(a, Some(wheel)).unwrap();
    world.set_object_model(b, model).unwrap();
    world.set_object_tint(unnamed, Vec3::ONE).unwrap();
    world.move_object(unnamed, pose(&mut random, 50.0)).unwrap();
    world.set_object_parent(d, None).unwrap();
    world.remove_object(c).unwrap();
    let lamp =
        Light::new(DVec3::Y, 25.0).colour([255, 180, 7]).range(9.0).spot(DVec3::X, 20.0, 50.0);
    world.add_light(lamp).unwrap();
    let carried = world.add_light(lamp).unwrap();
    world.attach_light(carried, Some(wheel)).unwrap();
    let torch = world.add_object(Object::new(cube(), pose(&mut random, 50.0))).unwrap();
    world.add_emitter(Emitter::new(EmitterKind::Smoke, DVec3::Y).parent(torch)).unwrap();

    let material = Material::new()
        .albedo(texture(6))
        .normal(texture(7))
        .roughness(Texture::value(0.3))
        .height(texture(8));
    let mesh = Mesh::new(&POSITIONS, &INDICES).unwrap();
    world
        .add_decal(
            Decal::new(material.clone()).at(20.0, 30.0).size(2.0, 3.0).rotation(200.0).order(2),
        )
        .unwrap();
    world
        .add_decal(Decal::new(Texture::colour([1, 2, 3])).at(40.0, 30.0).mesh(mesh.clone()))
        .unwrap();
    let points = [[10.0, 150.0], [90.0, 160.0], [150.0, 190.0]].map(DVec2::from);
    world.add_spline(Spline::new(material.clone(), points, 3.0).offset(1.0).level(4.0)).unwrap();
    world
        .add_scatter(Scatter::new(material, 0.002).mesh(mesh).mask(&texture(9)).seed(u64::MAX))
        .unwrap();
    world.dab(Dab::new(Brush::Raise, DVec2::new(30.0, 90.0), 20.0)).unwrap();
    world.dab(Dab::new(Brush::Decal("heights.png".into()), DVec2::splat(70.0), 0.4)).unwrap();
    let plant = world.plants(DVec2::ZERO, DVec2::splat(200.0)).unwrap().nth(50).unwrap();
    world.fell_plant(&plant).unwrap();
}

fn write_world(folder: &Path) {
    std::fs::create_dir(folder.join("parts")).unwrap();
    std::fs::write(folder.join("parts/things.toml"), THINGS).unwrap();
    std::fs::write(folder.join("world.toml"), WORLD).unwrap();
}

#[test]
fn a_saved_world_opens_as_it_was_wherever_it_is_saved() {
    let (folder, elsewhere) = (sample_copy(), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    let path = |name| folder.path().join(name);
    write_world(folder.path());
    OpenOptions::new().pack(path("world.toml"), path("world.pack")).unwrap();
    let saves = [
        path("saved.toml"),
        elsewhere[0].path().join("a.toml"),
        elsewhere[1].path().join("b.toml"),
        path("world.toml"),
    ];
    let (mut world, mut packed) =
        (World::open(path("world.toml")).unwrap(), World::open(path("world.pack")).unwrap());
    build(&mut world);
    build(&mut packed);
    packed.save(&saves[2]).unwrap();
    [0, 1, 3, 3].into_iter().for_each(|index| world.save(&saves[index]).unwrap());

    let expected = describe(world);
    assert_eq!((expected["objects"].len(), expected["lights"].len()), (8, 3));
    for save in &saves {
        let text = std::fs::read_to_string(save).unwrap();
        assert!(text.starts_with("# A comment that stays."), "{text}");
        assert_eq!(text.matches("kind = \"smoke\"\nparent = \"object-").count(), 1, "{text}");
        let mut reopened = World::open(save).unwrap();
        let spare = reopened.object_id(ThingId::named("objects", "spare")).unwrap();
        assert!(!reopened.is_object_visible(spare).unwrap() && !reopened.undo());
        describe(reopened)
            .iter()
            .for_each(|(kind, list)| assert_eq!(*list, expected[kind], "{kind}"));
    }

    // A second sitting changes what the first added, and what it changed.
    let mut world = World::open(&saves[0]).unwrap();
    let [cart, b] =
        ["a-2", "b"].map(|name| world.object_id(ThingId::named("objects", name)).unwrap());
    world.remove_object(cart).unwrap();
    world.move_object(b, Transform::at(5.0, 6.0, 7.0)).unwrap();
    world.save(&saves[0]).unwrap();
    assert_eq!(describe(World::open(&saves[0]).unwrap()), describe(world));
}

#[test]
fn a_save_replaces_no_file_that_the_world_or_anyone_else_needs() {
    let (folder, elsewhere) = (sample_copy(), tempfile::tempdir().unwrap());
    write_world(folder.path());
    let mut world = World::open(folder.path().join("world.toml")).unwrap();
    assert_refused(world.save(folder.path().join("parts/things.toml")), &["which is an input"]);
    assert_refused(world.save(folder.path().join("absent/saved.toml")), &["cannot write"]);
    for name in ["colour.png", "saved.toml"] {
        std::fs::write(elsewhere.path().join(name), "theirs").unwrap();
    }
    assert_refused(
        world.save(elsewhere.path().join("saved.toml")),
        &["colour.png", "another file"],
    );
    for name in ["colour.png", "saved.toml"] {
        assert_eq!(std::fs::read(elsewhere.path().join(name)).unwrap(), b"theirs");
    }
    let text = "format = 1\nterrain.layers = [{ albedo = '../colour.png' }]";
    let mut world =
        OpenOptions::new().set("terrain.size=77").parse(text, folder.path().join("parts")).unwrap();
    std::fs::create_dir_all(elsewhere.path().join("deep/er")).unwrap();
    assert_refused(
        world.save(elsewhere.path().join("deep/er/saved.toml")),
        &["outside this folder"],
    );
    world.save(folder.path().join("parts/saved.toml")).unwrap();
    assert_eq!(
        World::open(folder.path().join("parts/saved.toml")).unwrap().terrain().size().x,
        77.0
    );
}

#[test]
fn a_mesh_made_in_code_keeps_its_attributes_and_a_bad_one_is_refused() {
    let model = painted();
    let [first, second] = &model.data().submeshes[..] else { panic!("{model:?}") };
    assert_eq!((first.vertices[2].normal, first.vertices[2].uvs[0]), (Vec3::Y, Vec2::ONE));
    assert_eq!(
        (second.vertices[0].colour, second.material.colour.w),
        ([65_535, 0, 13_107, 65_535], 0.5)
    );
    let mesh = || ModelMesh::new(&POSITIONS, &INDICES);
    for (bad, words) in [
        (ModelMesh::new(&POSITIONS[..3], &INDICES), "each below 3"),
        (ModelMesh::new(&[Vec3::NAN; 4], &INDICES), "not finite"),
        (mesh().normals(&[Vec3::Y]), "mesh 1: it has 1 normals for 4"),
        (mesh().uvs(&[Vec2::NAN; 4]), "uvs[0]"),
        (mesh().colours(&[Vec4::NEG_X; 4]), "colours[0]"),
        (mesh().material(ModelMaterial::new().roughness(2.0)), "roughness"),
        (mesh().material(ModelMaterial::new().colour_map(texture(1))), "texture coordinates"),
    ] {
        assert_refused(Model::from_meshes([mesh(), bad]), &[words]);
    }
    assert_refused(Model::from_meshes([]), &["no triangles"]);
}

#[test]
fn a_later_save_keeps_the_removed_removed_and_emitters_on_their_parents() {
    let folder = sample_copy();
    let text = "format = 1
        terrain = { size = 200, layers = [{}] }
        objects = [
            { name = 'door', model = 'wedge.gltf', position = [10, 0, 10] },
            { name = 'knob', model = 'wedge.gltf', parent = 'door' },
            { model = 'wedge.gltf', position = [50, 0, 50] }]
        emitters = [{ kind = 'smoke', parent = 'knob' }]
        changes = [{ object = 'door', removed = true }]";
    let (path, saved) = (folder.path().join("doors.toml"), folder.path().join("saved.toml"));
    std::fs::write(&path, text).unwrap();
    let mut world = World::open(&path).unwrap();
    let under = |world: &mut World, at: f64| {
        stand(world, at, at);
        world.raycast(DVec3::new(at + 0.01, 9.0, at + 0.01), DVec3::NEG_Y).and_then(|hit| hit.id)
    };
    let unnamed = under(&mut world, 50.0).unwrap();
    world.add_emitter(Emitter::new(EmitterKind::Dust, DVec3::Y).parent(unnamed)).unwrap();
    world.add_object(Object::new(cube(), Transform::at(90.0, 0.0, 90.0)).name("door")).unwrap();
    world.save(&saved).unwrap();

    assert_eq!(under(&mut World::open(&saved).unwrap(), 10.0), None);
    assert!(std::fs::read_to_string(saved).unwrap().contains(&format!("parent = \"#{unnamed}\"")));
}
