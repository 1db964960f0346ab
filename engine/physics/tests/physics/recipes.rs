//! Reading recipes, and the graph of their steps.

use glam::DVec3;
use rainshadow_physics::FractureRecipe;
use rainshadow_physics::internals::Fracture;

use crate::solids::{broken, cube};

#[test]
fn a_fault_names_its_line() {
    for (step, cause) in [
        ("{ do = 'voronoy' }", "did you mean `voronoi`"),
        ("{ do = 'voronoi', pieces = 0 }", "out of range"),
        ("{ do = 'parts', pieces = 3 }", "`pieces`"),
        ("{ do = 'parts', from = 'late' }", "unknown earlier step"),
        ("{ do = 'parts', name = 'first' }", "has this name"),
        ("{ do = 'parts', materials = 1 }", "no material 1"),
        ("{ do = 'inner', material = 0, roughness = 1 }", "expected a `material`"),
        ("{ do = 'planes', planes = [{ point = [0, 0, 0], normal = [0, 0, 0] }] }", "no length"),
        ("{ do = 'bricks', size = [nan, 1, 1] }", "not a finite number"),
        ("{ do = 'bricks', size = [0.001, 0.001, 0.001] }", "over 100000 pieces"),
        ("{ do = 'cluster', clusters = [4, 2] }", "more than the last"),
        ("{ do = 'cluster', clusters = 2 }, { do = 'parts' }", "after `cluster`"),
    ] {
        let text = format!("format = 1\nsteps = [\n{{ do = 'parts', name = 'first' }},\n{step}\n]");
        let fracture = FractureRecipe::parse(&text, "a.toml".as_ref())
            .and_then(|recipe| Fracture::new(&cube(), DVec3::ONE, &recipe));
        let message = fracture.err().unwrap().to_string();
        assert!(message.starts_with("a.toml:4: ") && message.contains(cause), "{message}");
    }
    let later = FractureRecipe::parse("format = 2\nnew = 1", "a.toml".as_ref()).unwrap_err();
    assert!(later.to_string().contains("up to format 1"));
}

#[test]
fn the_shorthand_is_one_voronoi_step() {
    let short = FractureRecipe::voronoi(9).unwrap();
    let long = broken(&cube(), "{ do = 'voronoi', pieces = 9 }");
    assert!(Fracture::new(&cube(), DVec3::ONE, &short).unwrap().to_bytes() == long.to_bytes());
}

#[test]
fn a_step_takes_only_the_branch_that_it_names() {
    let steps = "{ do = 'bricks', size = [1, 0.5, 1] },
        { do = 'voronoi', pieces = 3, name = 'top', within = [[-1, 0, -1], [1, 1, 1]] },
        { do = 'voronoi', pieces = 10, from = 'top' }";
    let fracture = broken(&cube(), steps);
    let above = fracture.pieces().iter().filter(|piece| piece.centre.y > 0.0).count();
    assert_eq!((above, fracture.pieces().len()), (10, 11));
}

#[test]
fn the_recipes_in_the_manual_are_read() {
    let blocks = include_str!("../../../../docs/fracture.md").split("```toml").skip(1);
    let texts = Vec::from_iter(blocks.filter_map(|block| block.split("```").next()));
    assert!(!texts.is_empty());
    for text in texts {
        FractureRecipe::parse(text, "fracture.md".as_ref()).unwrap();
    }
}
