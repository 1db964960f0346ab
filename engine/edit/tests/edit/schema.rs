//! The descriptions of keys, held against the parser.

use rainshadow_edit::{Key, Shape, Value, json_schema};
use rainshadow_world::registry::{Field, ReadContext, Registry, Section};

use crate::{GROUND, Site, options, value};

/// For each kind that is tried, a table that the parser takes, and the keys that do not go with it.
const TABLES: [(&str, &str, &str); 24] = [
    ("objects", "{ model = 'builtin:person' }", ""),
    ("lights", "{}", ""),
    ("decals", "{}", ""),
    ("splines", "{ points = [[0, 0], [9, 9]] }", ""),
    ("scatter", "{ size = 0.01 }", ""),
    ("terrain.layers", "{}", ""),
    ("foliage", "{ model = 'builtin:rock' }", ""),
    ("biomes", "{ biome = 'empty.toml', centre = [9, 9], radius = 9 }", ""),
    ("water", "{ centre = [9, 9], radius = 9 }", ""),
    ("rivers", "{ points = [[0, 0], [9, 9]] }", ""),
    ("emitters", "{ kind = 'fire' }", ""),
    ("shots", "{ name = 'a', camera = [0, 9, 0], look_at = [9, 0, 9] }", ""),
    (
        "paths",
        "{ name = 'a', keys = [{ camera = [0, 9, 0] }, { camera = [9, 9, 0] }] }",
        "height speed seconds",
    ),
    ("weather.regions", "{ weather = 'fog', centre = [9, 9], radius = 9 }", ""),
    ("blasts", "{ position = [0, 0, 0], radius = 1 }", ""),
    ("triggers", "{ name = 'a', radius = 1 }", ""),
    ("agents", "{ position = [0, 0, 0] }", ""),
    ("markers", "{ position = [0, 0, 0] }", ""),
    ("encounters", "{ name = 'a', group = {} }", ""),
    ("sky", "{}", ""),
    ("render", "{}", ""),
    ("streaming", "{}", ""),
    ("physics", "{}", ""),
    ("navigation", "{}", ""),
];

type Setter<'a> = &'a dyn Fn(Value) -> Value;

/// The ranges of a shape's numbers, each with a table in which a value takes that number's place.
fn numbers(
    key: &Key,
    table: &Value,
    wrap: Setter<'_>,
    visit: &mut dyn FnMut(&Key, [f64; 2], Setter<'_>),
) {
    let with = |own: Value| {
        let mut table = table.clone();
        table.set(key.name, own);
        wrap(table)
    };
    match key.shape {
        Shape::Number(least, most) | Shape::Integer(least, most) if most < 1e15 => {
            visit(key, [least, most], &with)
        }
        Shape::Table(lists) | Shape::Either(&[Shape::Table(lists), ..]) => {
            let inner = table.get(key.name).cloned().unwrap_or_else(|| value(key.sample));
            lists.concat().iter().for_each(|own| numbers(own, &inner, &with, visit));
        }
        _ => {}
    }
}

#[test]
fn the_parser_takes_each_described_number_and_refuses_what_lies_beyond_its_range() {
    let site = Site::of(&[("world.toml", GROUND), ("empty.toml", "format = 1")]);
    let (mut tried, mut faults) = (0, Vec::new());
    for (name, table, strangers) in TABLES {
        let kind = site.editor.kinds().iter().find(|kind| kind.name() == name).unwrap();
        let open = |table: Value| {
            let own = if kind.is_list() { Value::from_iter([table]) } else { table };
            options()
                .set(format!("{name}={own}"))
                .parse(GROUND, site.folder.path())
                .map(drop)
                .map_err(|error| error.to_string())
        };
        for key in kind.keys().iter().filter(|key| !strangers.split(' ').any(|own| own == key.name))
        {
            let mut table = value(table);
            if key.name == "animation" {
                table.set("animation", value("{ clip = 0 }"));
            }
            numbers(key, &table, &|table| table, &mut |key, [least, most], with| {
                faults.extend(open(with(value(key.sample))).err());
                for beyond in [least - least.abs() / 100.0 - 1.0, most + most.abs() / 100.0 + 1.0] {
                    let is_refused = open(with(beyond.round().into()))
                        .is_err_and(|error| error.contains(key.name));
                    faults.extend(
                        (!is_refused).then(|| format!("{name} takes {} = {beyond}", key.name)),
                    );
                }
                tried += 1;
            });
        }
    }
    assert!(faults.is_empty() && tried > 130, "{tried} tried: {faults:#?}");
}

#[test]
fn every_sample_has_its_keys_shape_and_so_has_every_value_of_the_built_in_world() {
    fn check(keys: &[Key], table: Option<&Value>) {
        for key in keys {
            let own = table.map_or_else(
                || Value::parse(key.sample).ok(),
                |table| table.get(key.name).cloned(),
            );
            assert!(
                own.as_ref().is_none_or(|own| own.fits(key.shape)) && !key.help.is_empty(),
                "{key:?}: {own:?}"
            );
            if let Shape::Table(lists) = key.shape {
                check(&lists.concat(), own.as_ref().filter(|_| table.is_some()));
            }
        }
    }
    let mut world = options().built_in().unwrap();
    let editor = rainshadow_edit::Editor::new(&mut world).unwrap();
    for kind in editor.kinds() {
        check(kind.keys(), None);
        editor
            .entries(kind.name())
            .for_each(|(entry, _)| check(kind.keys(), Some(&editor.table(entry).unwrap())));
    }
    assert!(editor.entries("objects").count() > 10);
}

#[test]
fn a_hosts_own_key_appears_in_the_editor_and_in_the_schema_by_itself() {
    struct Tide(f64);
    impl Section for Tide {
        const KEY: &'static str = "tide";
        const SHAPE: Shape = Shape::Table(&[KEYS]);
        fn read(
            field: &Field<'_>,
            _: &mut ReadContext<'_>,
        ) -> Result<Self, rainshadow_world::Error> {
            Ok(Self(field.table(KEYS)?.number("range", 0.0..=20.0)?.unwrap_or(2.0)))
        }
    }
    const KEYS: &[Key] = &[Key::new("range", Shape::Number(0.0, 20.0), "In metres").or("2")];
    let options = options().register(Registry::new().section::<Tide>());
    let schema: serde_json::Value = serde_json::from_str(&json_schema(&options)).unwrap();
    let described = serde_json::json!({ "type": "number", "minimum": 0, "maximum": 20, "description": "In metres", "default": 2 });
    assert_eq!(schema["properties"]["tide"]["properties"]["range"], described);
    let mut site = Site::with(&[("world.toml", GROUND)], options);
    site.editor.add(&mut site.world, "tide", value("{ range = 7 }")).unwrap();
    site.settle();
    assert_eq!(site.world.section::<Tide>().unwrap().0, 7.0);
}

#[test]
fn the_published_schema_is_up_to_date() {
    let published = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/world.schema.json"
    ))
    .unwrap();
    assert!(
        published == json_schema(&options()),
        "run `rainshadow schema > docs/world.schema.json`"
    );
}
