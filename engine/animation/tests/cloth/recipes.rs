//! Recipes, good and bad.

use glam::Vec3;
use rainshadow_animation::{Garment, GarmentMap, GarmentRecipe, Model};
use rainshadow_asset::model::Submesh;

use crate::rack::{STILL, Shape, hung, recipe, run, sheet};

const TOP: &str = "{ do = 'pin', within = [[-9, -0.001, -9], [9, 9, 9]] }";

fn square() -> Model {
    sheet([11; 2], |u, v| Vec3::new(u, -v, 0.0))
}

/// One mesh with a part for each.
fn joined(models: &[Model]) -> Model {
    let parts: Vec<Submesh> = models.iter().flat_map(|at| at.data().submeshes.clone()).collect();
    Model::from_submeshes(parts, [Vec3::splat(-2.0), Vec3::ONE])
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    for (step, cause) in [
        ("{ do = 'wled' }", "did you mean `weld`?"),
        ("{ do = 'weld', spacing = 1 }", "unknown key `spacing`"),
        ("{ do = 'weld' }, { do = 'weld' }", "only once"),
        ("{ do = 'weld', parts = 1 }", "there is no part 1"),
        ("{ do = 'remesh', spacing = [0.2, 0.1] }", "each more than the last"),
        ("{ do = 'remesh', spacing = 0.001 }", "over the limit of 16384"),
        ("{ do = 'bending', value = 2 }", "out of range"),
        ("{ do = 'backstop', value = [0, 1] }", "two values need"),
        ("{ do = 'pin', channel = 'red', dabs = [] }", "only one of"),
        ("{ do = 'pin', dabs = [[0, 0, 0, 0]] }", "radius above zero"),
        ("{ do = 'pin', within = [[5, 5, 5], [6, 6, 6]] }", "pins no vertex"),
    ] {
        let text = format!("format = 1\nmesh = 'sheet.glb'\nsteps = [\n{step},\n{TOP}]");
        let made = GarmentRecipe::parse(&text, "sheet.toml".as_ref())
            .and_then(|recipe| Garment::new(&square(), &recipe, None));
        let error = made.unwrap_err().to_string();
        assert!(error.starts_with("sheet.toml:4: ") && error.contains(cause), "{error}");
    }
    let newer = GarmentRecipe::parse("format = 2\nseams = 1", "new.toml".as_ref()).unwrap_err();
    assert!(newer.to_string().contains("up to format 1"), "{newer}");
    assert!(
        Garment::new(&square(), &recipe(""), None)
            .unwrap_err()
            .to_string()
            .contains("nothing holds")
    );
    assert!(GarmentRecipe::built_in("cloke").unwrap_err().to_string().contains("`cloak`"));
}

#[test]
fn a_recipe_of_the_first_format_opens_from_its_text_and_from_a_pack() {
    let text = include_str!("samples/format-1.toml");
    let recipe = GarmentRecipe::parse(text, "folder/format-1.toml".as_ref()).unwrap();
    assert_eq!(recipe.mesh(), "skirt.usdz");
    let length = (text.len() as u32).to_le_bytes();
    let packed = [b"\x0D\0\0\0format-1.toml", &length[..], text.as_bytes()].concat();
    assert_eq!(recipe.encode(), packed);
    assert_eq!(GarmentRecipe::decode(&packed), Ok(recipe));
    assert!((0..packed.len()).all(|length| GarmentRecipe::decode(&packed[..length]).is_err()));
}

#[test]
fn strokes_are_painted_in_order() {
    let steps = format!(
        "{TOP}, {{ do = 'max_distance', gradient = [[0, 0, 0], [0, -1, 0]], value = [0, 0.5] }},
        {{ do = 'max_distance', dabs = [[0.5, -0.5, 0, 0.05]], value = 0.5 }},
        {{ do = 'max_distance', channel = 'red', within = [[0.95, -9, -9], [9, -0.95, 9]], value = 0 }}"
    );
    let garment = Garment::new(&square(), &recipe(&steps), None).unwrap();
    let painted = garment.showing(GarmentMap::MaxDistance).unwrap().skinned().clone();
    let colour = |x: f32, y: f32| {
        let mut vertices = painted.data().submeshes[0].vertices.iter();
        vertices.find(|at| at.position.distance(Vec3::new(x, y, 0.0)) < 0.01).unwrap().colour
    };
    assert_eq!(colour(0.5, -0.5), colour(0.0, -1.0));
    assert!(
        colour(0.0, -0.5)[1] < colour(0.0, -1.0)[1] && colour(0.0, -0.5)[2] > colour(0.0, -1.0)[2]
    );
    assert_eq!(colour(1.0, -1.0), colour(0.3, 0.0));
    assert_ne!(colour(0.3, -0.1), colour(0.3, 0.0));
}

#[test]
fn welding_sews_panels_together_and_parts_that_are_left_out_are_carried() {
    let upper = sheet([6; 2], |u, v| Vec3::new(u, 0.0, 0.5 * v));
    // It is wound the other way, and lies 2 mm short of the seam.
    let lower = sheet([6; 2], |u, v| Vec3::new(1.0 - u, 0.0, 0.502 + 0.5 * v));
    let badge = sheet([2; 2], |u, v| Vec3::new(0.4 + 0.1 * u, 0.01, 0.8 + 0.1 * v));
    let steps = "{ do = 'weld', distance = 0.005, parts = [0, 1] }, { do = 'pin', within = [[-9, -9, -9], [9, 9, 0]] }";
    let garment = Garment::new(&joined(&[upper, lower, badge]), &recipe(steps), None).unwrap();
    let mut cloth = hung(&garment);
    assert_eq!(garment.particles(), [66]);
    run(&mut cloth, 12.0, STILL);
    let badge = Shape::hung(&cloth).at(Vec3::new(0.4, 0.01, 0.8));
    assert!(badge.distance(Vec3::new(0.4, -0.8, 0.01)) < 0.008, "{badge}");
}
