//! The rules that keep the code in layers.

mod graph;
mod modules;
mod source;

use std::collections::BTreeMap;
use std::path::Path;

use toml_edit::DocumentMut;

use crate::Result;
use graph::Graph;
use source::{Kind, Source};

/// The crates' folders. Each crate may use only those before it.
const LAYERS: [&str; 12] = [
    "core",
    "asset",
    "animation",
    "world",
    "physics",
    "navigation",
    "sim",
    "edit",
    "net",
    "server",
    "gpu",
    "render",
];
/// What runs or edits a world, and so is not built by a host that only draws.
const SIMULATION: [&str; 6] = ["edit", "physics", "navigation", "sim", "net", "server"];
/// The renderer's modules that only `frame.rs` may connect.
pub const RENDER_FEATURES: &[&str] = &[
    "atmosphere",
    "clouds",
    "debug_draw",
    "fog",
    "foliage",
    "gi",
    "lighting",
    "lightning",
    "objects",
    "particles",
    "post",
    "rain",
    "terrain",
    "water",
];

struct Crate {
    /// The last part of its folder's path, such as `render`.
    layer: String,
    package: String,
    manifest: DocumentMut,
    source: Source,
    modules: Graph,
}

impl Crate {
    fn read(workspace: &Path, folder: &Path) -> Result<Self> {
        let manifest: DocumentMut =
            crate::read(&workspace.join(folder).join("Cargo.toml"))?.parse()?;
        let is_library = workspace.join(folder).join("src/lib.rs").exists();
        let root = folder.join(if is_library { "src/lib.rs" } else { "src/main.rs" });
        let source = Source::read(workspace, &root)?;
        Ok(Self {
            layer: folder.file_name().unwrap_or_default().to_string_lossy().into(),
            package: manifest["package"]["name"].as_str().unwrap_or_default().into(),
            manifest,
            modules: modules::graph(&source),
            source,
        })
    }

    fn may_use(&self, other: &Self) -> bool {
        let rank =
            |layer: &str| LAYERS.iter().position(|name| *name == layer).unwrap_or(usize::MAX);
        match self.layer.as_str() {
            "gpu" => false,
            "render" if SIMULATION.contains(&other.layer.as_str()) => false,
            layer => rank(&other.layer) < rank(layer),
        }
    }
}

/// The crates under `engine`, `server` and `demo`.
pub struct Workspace {
    crates: Vec<Crate>,
    /// Every package of `Cargo.lock`, which has the dependencies of all features and platforms.
    packages: Graph,
}

impl Workspace {
    pub fn read(root: &Path) -> Result<Self> {
        let lock: DocumentMut = crate::read(&root.join("Cargo.lock"))?.parse()?;
        let mut packages = Graph::default();
        for package in lock["package"].as_array_of_tables().into_iter().flatten() {
            let name = package["name"].as_str().unwrap_or_default();
            let used = package.get("dependencies").and_then(|list| list.as_array());
            for entry in used.into_iter().flatten().filter_map(|entry| entry.as_str()) {
                packages.add_edge(name, entry.split(' ').next().unwrap_or(entry), "Cargo.lock");
            }
        }
        let mut folders = Vec::new();
        for entry in root.join("engine").read_dir()? {
            folders.push(Path::new("engine").join(entry?.file_name()));
        }
        folders.retain(|folder| root.join(folder).is_dir());
        folders.sort();
        folders.extend(
            ["server", "demo"]
                .map(Into::into)
                .into_iter()
                .filter(|own: &std::path::PathBuf| root.join(own).is_dir()),
        );
        let crates = folders.iter().map(|folder| Crate::read(root, folder));
        Ok(Self { crates: crates.collect::<Result<_>>()?, packages })
    }

    /// Each package and cargo feature that turning this one on turns on, with itself. It is empty
    /// if there is no such feature.
    pub fn features_given_by<'a>(
        &'a self,
        package: &'a str,
        feature: &'a str,
    ) -> Vec<(&'a str, &'a str)> {
        let features = self.package(package).and_then(|one| one.manifest.get("features"));
        let Some(list) = features.and_then(|all| all.get(feature)?.as_array()) else {
            return Vec::new();
        };
        let others = list.iter().filter_map(|name| name.as_str());
        let others = others.map(|name| name.split_once('/').unwrap_or((package, name)));
        let given = others.flat_map(|(package, feature)| self.features_given_by(package, feature));
        given.chain([(package, feature)]).collect()
    }

    fn package(&self, name: &str) -> Option<&Crate> {
        self.crates.iter().find(|one| one.package == name)
    }

    /// What breaks any of the rules.
    pub fn faults(&self) -> Vec<String> {
        let features = self.feature_imports(RENDER_FEATURES);
        [self.layering_faults(), self.module_cycles(), self.repeated_type_names(), features]
            .concat()
    }

    pub fn layering_faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for user in &self.crates {
            let layer = user.layer.as_str();
            if layer != "demo" && !LAYERS.contains(&layer) {
                faults.push(format!("engine/{layer} has no place in the list of layers"));
            }
            for used in self.used_by(user).filter(|used| !user.may_use(used)) {
                faults.push(format!("{} must not depend on {}", user.package, used.package));
            }
            if !["gpu", "render", "demo"].contains(&layer)
                && let Some(path) =
                    self.packages.path(&user.package, |name| name.starts_with("wgpu"))
            {
                faults.push(format!("only what draws may depend on wgpu: {}", path.join(" -> ")));
            }
        }
        faults
    }

    pub fn module_cycles(&self) -> Vec<String> {
        let cycles = |one: &Crate| {
            let describe = |cycle| format!("modules of {} form a cycle:{cycle}", one.package);
            Vec::from_iter(one.modules.cycles().into_iter().map(describe))
        };
        self.crates.iter().flat_map(cycles).collect()
    }

    pub fn repeated_type_names(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for one in &self.crates {
            // Within one module, a name declared twice is one type under two `cfg`s.
            let mut names = BTreeMap::<_, BTreeMap<_, _>>::new();
            for item in one.source.declarations.iter().filter(|item| item.kind == Kind::Type) {
                let places = names.entry(&item.name).or_default();
                places.insert(&item.site.module, item.site.place.as_str());
            }
            for (name, places) in names.into_iter().filter(|(_, places)| places.len() > 1) {
                let places = Vec::from_iter(places.into_values()).join(", ");
                faults.push(format!("{} has several types named {name}: {places}", one.package));
            }
        }
        faults
    }

    /// Where one of these modules of the renderer uses another of them.
    pub fn feature_imports(&self, features: &[&str]) -> Vec<String> {
        let mut faults = Vec::new();
        for render in self.crates.iter().filter(|one| one.layer == "render") {
            for feature in features {
                if !render.modules.has(feature) {
                    faults.push(format!("{feature} is listed as a feature, but is no module"));
                }
                for (other, place) in render.modules.edges_from(feature) {
                    if features.contains(&other) {
                        faults.push(format!("the feature {feature} uses {other} at {place}"));
                    }
                }
            }
        }
        faults
    }

    /// The crates in layers, and then the modules of each, with what each one uses.
    pub fn graph(&self) -> String {
        let mut crates = Graph::default();
        for user in &self.crates {
            crates.add_node(&user.package);
            self.used_by(user).for_each(|used| crates.add_edge(&user.package, &used.package, ""));
        }
        let modules = |one: &Crate| format!("\n{}\n{}", one.package, one.modules.layers());
        format!("crates\n{}{}", crates.layers(), String::from_iter(self.crates.iter().map(modules)))
    }

    fn used_by(&self, user: &Crate) -> impl Iterator<Item = &Crate> {
        self.packages.edges_from(&user.package).filter_map(|(name, _)| self.package(name))
    }
}
