//! Opening a world: the readers of `file`, called in the order in which they depend on each other.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::id::ThingId;

use super::World;
use super::reload::Provenance;
use super::summary::SHARED_KEYS;
use crate::assets::{AssetCache, DecodedAssets, FileVersions};
use crate::earthworks::Earthworks;
use crate::file::derived::Derived;
use crate::file::imagery::NamedImagery;
use crate::file::input::Input;
use crate::file::vectors::VectorCache;
use crate::file::{self, OpenOptions, WorldSource};
use crate::pack::{BuiltResults, Pack, RemotePack, StoredHeights};
use crate::registry::{KeyReader, ReadContext, Registry, SectionValue};
use crate::settings::Quality;
use crate::streaming::{CellBuilder, CellStore, Residents, Streamer};
use crate::weather::{Climate, WeatherSim};

/// How to open a world again.
#[derive(Clone)]
pub(super) struct OpenRequest {
    pub options: OpenOptions,
    pub path: PathBuf,
    pub decoded: DecodedAssets,
}

/// For each section of a world, a hash of its keys and of the versions of the files that they name.
#[derive(Clone, Copy, Default)]
pub(super) struct SectionHashes {
    pub ground: u64,
    /// Splines and scatter rules.
    pub rules: u64,
    pub species_set: u64,
    pub weather: u64,
    pub sky: u64,
    pub layers: u64,
    /// Of the text alone of each of [`SHARED_KEYS`], and the same on every machine.
    pub shared: [u64; SHARED_KEYS.len()],
}

/// A world as its document gives it. Its imagery is left to the caller, who may want to pack it.
pub(super) struct ParsedWorld<'a> {
    pub world: World,
    pub imagery: Option<NamedImagery<'a>>,
    pub stored_heights: Option<StoredHeights>,
    hashes: SectionHashes,
    decoded: DecodedAssets,
}

impl OpenOptions {
    /// Opens a world file, a pack, a bare heightmap, or a model on a plain stage.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<World> {
        OpenRequest {
            options: self.clone(),
            path: path.as_ref().into(),
            decoded: DecodedAssets::default(),
        }
        .open()
        .0
    }

    /// Opens a pack whose bytes another crate supplies.
    #[doc(hidden)]
    pub fn open_remote(&self, remote: Arc<dyn RemotePack>) -> Result<World> {
        self.open_remote_pack(Pack::from_remote(remote)?.into())
    }

    pub(super) fn open_remote_pack(&self, pack: Arc<Pack>) -> Result<World> {
        let source = WorldSource::Address(pack.path().display().to_string());
        self.build(&Input::of_pack(pack, self)?, source, None)
    }

    /// Opens the built-in world.
    pub fn built_in(&self) -> Result<World> {
        let input =
            Input::from_text("built-in world", rainshadow_assets::WORLD, Path::new(""), self);
        self.build(&input, WorldSource::BuiltIn, None)
    }

    /// Reads the text of a world file whose paths are relative to `folder`.
    pub fn parse(&self, text: &str, folder: impl AsRef<Path>) -> Result<World> {
        let input = Input::from_text("world text", text, folder.as_ref(), self);
        self.build(&input, WorldSource::Text(folder.as_ref().into()), None)
    }

    /// With a request comes the version of the main file, from before it was read.
    fn build(
        &self,
        input: &Input,
        source: WorldSource,
        file: Option<(&OpenRequest, FileVersions)>,
    ) -> Result<World> {
        let (request, version) = file.unzip();
        let document = input.document(&self.overrides, |_, _| ())?;
        let decoded = request.map(|request| request.decoded.clone()).unwrap_or_default();
        let ParsedWorld { mut world, imagery, hashes, decoded, .. } =
            read_world(&Field::root(&document, &input.path), input, self, decoded)?;
        if let Some(imagery) = imagery {
            world.imagery = Some(imagery.open(&input.source, &self.progress)?.into());
        }
        let mut versions = input.source.versions();
        versions.extend(version.unwrap_or_default());
        let origin = OpenRequest { options: self.clone(), path: input.path.clone(), decoded };
        let request = request.map(|own| OpenRequest { path: own.path.clone(), ..origin.clone() });
        let text = matches!(source, WorldSource::Text(_)).then(|| input.text.clone());
        world.provenance = Provenance::new(source, request, versions, hashes).of(&world);
        (world.provenance.text, world.provenance.overrides) = (text, self.overrides.clone());
        world.provenance.origin = Some(origin);
        Ok(world)
    }
}

impl OpenRequest {
    /// Also returns the versions of the files that it got as far as.
    pub fn open(&self) -> (Result<World>, FileVersions) {
        let (path, version) = (&self.path, FileVersions::of([self.path.clone()]));
        let input = match Input::open(path, &self.options) {
            Ok(input) => input,
            Err(error) => return (Err(error), version),
        };
        let source = match (&input.source.pack, input.is_bare) {
            (Some(_), _) => WorldSource::Pack,
            (None, true) if file::stage::is_model(path) => WorldSource::Model,
            (None, true) => WorldSource::Heightmap,
            (None, false) => WorldSource::File,
        }(path.clone());
        let world = self.options.build(&input, source, Some((self, version)));
        let world = world.map_err(|error| match error {
            // A bare heightmap or model has no line of the user's to point to.
            Error::File { cause, .. } if input.is_bare => {
                let cause = cause.trim_start_matches("terrain.heightmap: ");
                Error::file(path, cause.trim_start_matches(&format!("{}: ", path.display())))
            }
            other => other,
        });
        (world, input.source.versions())
    }
}

pub(super) fn read_world<'a>(
    document: &Field<'a>,
    input: &Input,
    options: &OpenOptions,
    decoded: DecodedAssets,
) -> Result<ParsedWorld<'a>> {
    profiling::function_scope!();
    let (root, source) = (file::root(document, &options.registry)?, &input.source);
    let seed = root.read("seed", Field::seed)?.unwrap_or(0);
    let settings = file::settings::read(&root, options.quality.unwrap_or(Quality::Medium))?;
    let (rules, layers) =
        (file::streaming::read_rules(&root)?, file::streaming::read_layers(&root)?);

    let mut sky = file::sky::read(&root)?;
    let ((catalogue, plan), weather_files) =
        source.recording(|| file::weather::read(&root, source))?;
    let (clock, first_weather) = file::sky::start(&root, &catalogue)?;
    let mut climate = Climate { seed, catalogue, plan };

    let mut assets = AssetCache::new(source.clone(), seed, options.progress.clone(), decoded);
    let (mut ground, terrain_files) =
        source.recording(|| file::terrain::read(&root, &mut assets))?;
    if let Some([latitude, longitude]) = ground.location {
        file::sky::locate(&root, &mut sky, latitude, longitude);
    }
    if let Some(warning) =
        ground.terrain.data.on_earth().ok().and_then(|earth| earth.crs().datum_warning())
    {
        log::warn!("the terrain: {warning}");
    }
    sky.true_north = ground.terrain.true_north();
    let vectors = VectorCache::new(source.clone());
    let ((waters, mut buildings), shaping_files) = source.recording(|| {
        let waters = file::water::read(&root, &vectors, ground.terrain.edit())?;
        Ok((
            waters,
            file::buildings::read(&root, &options.registry, &vectors, &ground.terrain.data)?,
        ))
    })?;

    let (biomes, biome_files) = source.recording(|| file::biomes::open(&root, source))?;
    let (mut species, cover_files) = source.recording(|| {
        // A pack's cells and imagery are known only by its own version.
        source.pack.iter().for_each(|_| source.note(""));
        file::biomes::place(
            &biomes,
            (&mut assets, &vectors),
            ground.terrain.edit(),
            &mut climate,
            seed,
        )
    })?;
    species.splice(0..0, file::foliage::entries(&root, "", None)?);
    if let Some(landscape) = &ground.landscape {
        species.extend(file::foliage::entries(&landscape.root(), "landscape/", None)?);
    }
    let (species, species_files) =
        source.recording(|| file::foliage::read(&species, &mut assets, &ground.terrain.data))?;

    // Rivers, roads and strokes shape the ground, so they come before all that stands on it.
    let weather = WeatherSim::new(climate, first_weather);
    let mut world = World::new(seed, ground.terrain, sky, clock, weather, settings)
        .with_nature(waters, species)
        .with_pads(Earthworks::new(std::mem::take(&mut buildings.pads)));
    let ((decals, bridges), rule_files) = source.recording(|| {
        let ground = &world.terrain.data;
        let scatters = file::decals::read_scatters(&root, &mut assets, ground)?;
        let (splines, bridges) =
            file::splines::read(&root, &mut assets, &vectors, (ground, &world.waters))?;
        Ok((Vec::from_iter(scatters.into_iter().chain(splines)), bridges))
    })?;
    world.swap_decals([], decals);
    file::strokes::read(&root, &mut assets, |dab, material| world.file_dab(dab, material))?;

    let (terrain, weathers) = (&world.terrain, &world.weather.climate.catalogue);
    let names = Vec::from_iter(layers.iter().map(|layer| layer.name.as_str()));
    let mut derived = Derived::default();
    if input.packed_cells().is_none() {
        derived.add_points(&root, &options.registry, &vectors, &terrain.data)?;
        buildings.raise(&mut derived, &terrain.data)?;
        bridges.into_iter().try_for_each(|all| all.build(&mut derived, &terrain.data))?;
    }
    let (generated, layer_names) = (&derived.models, &names);
    let mut context = ReadContext {
        assets: &mut assets,
        terrain,
        weathers,
        generated,
        seed,
        layers: layer_names,
        object: None,
        built: BuiltResults { pack: source.pack.clone(), ..BuiltResults::default() },
    };
    let cells = match input.packed_cells() {
        Some(pack) => CellStore::open(pack.clone(), layers.len())?,
        None => {
            let builder = CellBuilder::new(rules.grid, input.spill.clone());
            let is_stage = input.is_bare && file::stage::is_model(&input.path);
            file::cells::read(&root, &derived, &mut context, builder, &layers, options, is_stage)?
        }
    };
    world.sections = read_sections(&root, &mut context, &options.registry, &vectors)?;
    world.built = context.built;
    let residents = Residents::read(&cells, &options.registry, layers.len())?;
    let mut world =
        world.with_cells(Streamer::new(cells.into(), rules, layers, options.registry.clone()));
    world.settle(residents).map_err(|error| root.error(error))?;
    world.check_emitter_parents(&root)?;
    world.file_felled(file::changes::read_felled(&root, &options.registry)?);

    let hash = |keys: &[&str], files: &[_]| {
        let mut hasher = DefaultHasher::new();
        (root.0.node.to_toml(|key| keys.contains(&key)), files).hash(&mut hasher);
        hasher.finish()
    };
    let ground_keys = ["seed", "terrain", "water", "rivers", "biomes", "buildings"];
    let hashes = SectionHashes {
        ground: hash(&ground_keys, &[terrain_files, shaping_files, biome_files, cover_files]),
        rules: hash(&["splines", "scatter"], &[rule_files]),
        species_set: hash(&["foliage"], &[species_files]),
        weather: hash(&["weather"], &[weather_files]),
        sky: hash(&["sky"], &[]),
        layers: hash(&["layers"], &[]),
        shared: SHARED_KEYS.map(|own| {
            ThingId::hashed(&[root.0.node.to_toml(|key| key == own).as_bytes()]).to_bits()
        }),
    };
    let (imagery, stored_heights) = (ground.imagery, ground.stored_heights);
    Ok(ParsedWorld { world, imagery, stored_heights, hashes, decoded: assets.decoded })
}

fn read_sections(
    root: &Table<'_>,
    context: &mut ReadContext<'_>,
    registry: &Registry,
    vectors: &VectorCache,
) -> Result<Vec<SectionValue>> {
    let sections = registry.entries.iter().filter_map(|entry| match entry.reader {
        KeyReader::Section(read) => Some(read(&root.get(entry.key)?, context)),
        _ => None,
    });
    let mut sections: Vec<SectionValue> = sections.collect::<Result<_>>()?;
    // A host that had a `paths` of its own before the engine did keeps it.
    if let Some(field) = root.get("paths").filter(|_| !registry.claims(None, "paths")) {
        let shots = sections.iter().find_map(|value| value.downcast_ref());
        sections.push(Box::new(file::paths::read(&field, shots, vectors, context)?));
    }
    Ok(sections)
}
