//! Working on a world with the brush: dabs, undo and saving.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{DVec2, Vec2, Vec3Swizzles};
use rainshadow_asset::material::Material;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_core::fs::is_same;
use rainshadow_core::geometry::Area;
use rainshadow_core::math::smoothstep;

use super::{World, check_brush};
use crate::brush::{Brush, Dab, DabChanges, NOISE_SIZES, without};
use crate::decals::{Decal, DecalKey};
use crate::file::{self, WorldSource};
use crate::foliage::Stroke;
use crate::terrain::{ErosionStep, HEIGHTS, TerrainData, UndoSnapshot, fbm_noise};

const UNDO_DEPTH: usize = 256;
/// Stamped decals cover those of the world file.
const DECAL_ORDER: i32 = 1000;

#[derive(Default)]
pub(super) struct History {
    /// The file's, and then the host's.
    pub dabs: Vec<Dab>,
    /// Those that the world's file was last known to hold.
    filed: Mutex<Vec<Dab>>,
    /// The host's, whose layer or species a reload has taken away. A later one may bring it back.
    homeless: Vec<Dab>,
    decals: Vec<DecalKey>,
    materials: HashMap<String, Material>,
    /// For each stroke, where it starts among the dabs, and the ground before it.
    undoable: VecDeque<(usize, UndoSnapshot)>,
    redoable: Vec<Vec<Dab>>,
    is_mid_stroke: bool,
    /// An editor has a history of its own.
    is_an_editors: bool,
}

impl History {
    fn filed(&self) -> MutexGuard<'_, Vec<Dab>> {
        self.filed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A newer file's dabs, less those that have been undone since; and the host's unsaved ones.
    /// A terrain that comes with the file already shows its dabs, so they cannot be left out.
    fn merge(&self, newer: &Self, has_new_ground: bool) -> [Vec<Dab>; 2] {
        let filed = self.filed();
        let DabChanges { undone, added } = DabChanges::between(&filed, &self.dabs);
        let undone = undone.iter().filter(|dab| !(has_new_ground && dab.changes_ground()));
        [without(&newer.dabs, undone), [&self.homeless, added].concat()]
    }

    /// How many dabs [`World::undo`] would take back.
    pub fn latest_stroke(&self) -> Option<usize> {
        self.undoable.back().map(|(start, _)| self.dabs.len() - start)
    }

    /// For an editor, whose text holds every dab: the next file's replace them all.
    pub fn defer_to_files(&mut self) {
        self.filed().clone_from(&self.dabs);
        self.is_an_editors = true;
    }

    /// Whether the newer file's dabs are those that were last read or saved.
    pub fn knows(&self, newer: &Self) -> bool {
        *self.filed() == newer.dabs
    }

    /// Whether taking in a newer file's dabs leaves the heights and the paint as they are.
    pub fn keeps_ground(&self, newer: &Self) -> bool {
        let (merged, shapes) = (self.merge(newer, false), |dab: &&Dab| dab.changes_ground());
        self.knows(newer)
            || merged.iter().flatten().filter(shapes).eq(self.dabs.iter().filter(shapes))
    }
}

impl World {
    /// Touches the world with a brush. Unlike other edits, a dab can be undone and saved. On an
    /// error nothing changes.
    pub fn dab(&mut self, dab: Dab) -> Result<()> {
        self.extend_stroke(dab)?;
        self.history.redoable.clear();
        Ok(())
    }

    /// Makes the dabs since the last call one stroke, to be undone together.
    pub fn end_stroke(&mut self) {
        self.history.is_mid_stroke = false;
    }

    /// Takes back the latest stroke, and returns whether there was one. It reaches back 256 strokes,
    /// but not beyond a reload of the terrain or of other strokes.
    pub fn undo(&mut self) -> bool {
        self.end_stroke();
        let Some((start, snapshot)) = self.history.undoable.pop_back() else { return false };
        let dabs = self.history.dabs.split_off(start);
        if dabs.iter().any(Dab::changes_ground) {
            snapshot.restore(self.terrain.edit());
        }
        let area_of = |is_chosen: fn(&Brush) -> bool| {
            dabs.iter().filter(|dab| is_chosen(&dab.brush)).map(Dab::area).reduce(Area::union)
        };
        let shapes =
            |brush: &Brush| !matches!(brush, Brush::Plants(_) | Brush::Decal(_) | Brush::Layer(_));
        if let Some(area) = area_of(shapes) {
            self.level(area);
            self.heights_changed(self.terrain.data.reach_of_paint(area));
        }
        if let Some(area) = area_of(|brush| matches!(brush, Brush::Layer(_))) {
            self.masks_changed(self.terrain.data.reach_of_paint(area));
        }
        dabs.iter().rev().for_each(|dab| self.lift(dab));
        self.history.redoable.push(dabs);
        true
    }

    /// Makes the stroke that was last undone again, and returns whether there was one.
    pub fn redo(&mut self) -> Result<bool> {
        let Some(dabs) = self.history.redoable.pop() else { return Ok(false) };
        let outcome = dabs.into_iter().try_for_each(|dab| self.extend_stroke(dab));
        self.end_stroke();
        outcome.map(|()| true)
    }

    /// Writes all the brush's work into a world file, whose other keys and comments stay. The file
    /// is replaced whole or not at all, and no heightmap or mask is touched.
    ///
    /// In the world's own file, strokes that someone else has added since it was read stay too. If
    /// there is no such file, a world that is built in or a bare heightmap makes one.
    pub fn save_strokes(&self, world_file: impl AsRef<Path>) -> Result<()> {
        let (path, history) = (world_file.as_ref(), &self.history);
        let is_own = matches!(self.source(), WorldSource::File(own) if is_same(own, path));
        let filed = is_own.then(|| history.filed().clone());
        let template = || file::strokes::template(path, self.source(), self.provenance.overrides());
        file::strokes::save(path, template, &history.dabs, filed.as_deref())?;
        if is_own {
            history.filed().clone_from(&history.dabs);
        }
        Ok(())
    }

    /// Takes on a dab of the world's file, with the material that it names.
    pub(crate) fn file_dab(&mut self, dab: Dab, material: Option<Material>) -> Result<()> {
        if let (Brush::Decal(name), Some(material)) = (&dab.brush, material) {
            self.history.materials.insert(name.clone(), material);
        }
        self.apply(&dab, None)?;
        self.history.filed().push(dab.clone());
        self.history.dabs.push(dab);
        Ok(())
    }

    /// Follows a reload. The terrain, if it is new, already shows the file's dabs.
    pub(super) fn adopt_history(&mut self, newer: &History, has_new_ground: bool) {
        let history = &mut self.history;
        history.materials.extend(newer.materials.clone());
        let earlier = history.dabs.clone();
        let [filed, own] = history.merge(newer, has_new_ground);
        let (first_own, dabs) = (filed.len(), [filed, own].concat());
        if has_new_ground || dabs != earlier {
            (history.undoable, history.redoable, history.is_mid_stroke) = Default::default();
        }
        // An editor that saves an older copy of the file takes the strokes since then with it.
        let dropped = without(&earlier, &dabs);
        if !dropped.is_empty() && !history.is_an_editors {
            log::warn!("{} strokes have gone from the file; redo brings them back", dropped.len());
            history.redoable.push(dropped);
        }
        history.homeless.clear();
        history.filed().clone_from(&newer.dabs);
        history.dabs.clear();
        earlier.iter().rev().for_each(|dab| self.lift(dab));
        for (index, dab) in dabs.into_iter().enumerate() {
            let is_shown = dab.changes_ground() && (!has_new_ground || index < first_own);
            match if is_shown { Ok(()) } else { self.apply(&dab, None) } {
                Ok(()) => self.history.dabs.push(dab),
                Err(error) => {
                    log::warn!("a dab of the brush waits until it fits the world again: {error}");
                    self.history.homeless.push(dab);
                    self.history.undoable.clear();
                }
            }
        }
    }

    fn extend_stroke(&mut self, dab: Dab) -> Result<()> {
        let history = &mut self.history;
        let open = history.undoable.pop_back_if(|_| history.is_mid_stroke);
        let was_open = open.is_some();
        let (start, mut snapshot) = open.unwrap_or((history.dabs.len(), UndoSnapshot::default()));
        let outcome = self.apply(&dab, Some(&mut snapshot));
        let history = &mut self.history;
        history.dabs.extend(outcome.is_ok().then_some(dab));
        history.is_mid_stroke = was_open || outcome.is_ok();
        history.undoable.extend(history.is_mid_stroke.then_some((start, snapshot)));
        if history.undoable.len() > UNDO_DEPTH {
            history.undoable.pop_front();
        }
        outcome
    }

    fn apply(&mut self, dab: &Dab, snapshot: Option<&mut UndoSnapshot>) -> Result<()> {
        let Dab { ref brush, centre, radius, strength, rotation } = *dab;
        check_brush(centre, radius)?;
        check_range("strength", strength, brush.strengths())?;
        check_range("rotation", rotation, -1e9..=1e9)?;
        match brush {
            Brush::Plants(species) => {
                let species = species.as_ref().map(|name| self.species_set.find(name)).transpose();
                let species = species.map_err(|cause| Error::argument("species", cause))?;
                Arc::make_mut(&mut self.strokes).push(Stroke { species, centre, radius, strength });
                self.growth.add(dab.area());
            }
            Brush::Layer(name) => {
                let ground = self.terrain.edit();
                let area = ground.paint(name, centre, radius, strength as f32, snapshot)?;
                self.masks_changed(area);
            }
            Brush::Decal(name) => {
                let decal = Decal::new(self.stamp(name)?).size(2.0 * radius, 2.0 * radius);
                let decal = decal.at(centre.x, centre.y).rotation(rotation).order(DECAL_ORDER);
                let key = self.insert_decal(decal.into_entry()?);
                self.history.decals.push(key);
            }
            Brush::Hole => {
                let is_new =
                    self.terrain.edit().cut_hole((centre, radius), strength < 0.0, snapshot);
                // A renderer makes its pipelines and its texture of holes with the terrain.
                self.terrain_edition += u64::from(is_new);
                self.heights_changed(self.terrain.data.reach_of_paint(dab.area()));
            }
            _ => self.sculpt(dab, snapshot)?,
        }
        Ok(())
    }

    fn sculpt(&mut self, dab: &Dab, snapshot: Option<&mut UndoSnapshot>) -> Result<()> {
        match dab.brush {
            Brush::Flatten(height) => check_range("height", height, HEIGHTS)?,
            Brush::Ramp(height, to) => {
                [height, to.y]
                    .into_iter()
                    .try_for_each(|end| check_range("height", end, HEIGHTS))?;
                check_brush(to.xz(), dab.radius)?
            }
            Brush::Noise(size) => check_range("size", size, NOISE_SIZES)?,
            _ => {}
        }
        let (area, ground) = (dab.area(), &self.terrain.data);
        let (middle, slant) = (area.min.midpoint(area.max), matches!(dab.brush, Brush::Ramp(..)));
        let (centre, reach) =
            if slant { (middle, middle.distance(area.max)) } else { (dab.centre, dab.radius) };
        snapshot
            .into_iter()
            .for_each(|kept| kept.keep_heights(ground, Area::around(centre, DVec2::splat(reach))));
        let erosion = (dab.brush == Brush::Erode).then(|| ErosionStep::over(area, ground));
        self.reshape(centre, reach, |ground, at, height| {
            sculpted(dab, erosion.as_ref(), ground, at, height)
        })
    }

    /// Takes away the latest dab of plants or of a decal.
    fn lift(&mut self, dab: &Dab) {
        match dab.brush {
            Brush::Plants(_) => {
                Arc::make_mut(&mut self.strokes).pop();
                self.growth.add(dab.area());
            }
            Brush::Decal(_) => {
                let key = self.history.decals.pop().expect("each such dab made one");
                self.delete_decal(key);
            }
            _ => {}
        }
    }

    fn stamp(&mut self, name: &str) -> Result<Material> {
        if let Some(material) = self.history.materials.get(name) {
            return Ok(material.clone());
        }
        let material = match name.strip_prefix(BUILT_IN) {
            Some(name) => Material::built_in(name)?,
            None => Texture::open(self.source().folder().join(name))?.as_colour().into(),
        };
        self.history.materials.insert(name.into(), material.clone());
        Ok(material)
    }
}

/// The height that a dab leaves at a place. It fades all the way from the centre to the rim.
fn sculpted(
    dab: &Dab,
    erosion: Option<&ErosionStep>,
    ground: &TerrainData,
    position: DVec2,
    height: f64,
) -> f64 {
    let mut fade = smoothstep(1.0, 0.0, (position.distance(dab.centre) / dab.radius) as f32);
    let change = match dab.brush {
        Brush::Flatten(level) => level - height,
        Brush::Smooth => {
            let reach = ground.heights.spacing().max(DVec2::splat(dab.radius / 8.0));
            let around = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
            let sum: f64 =
                around.iter().map(|way| ground.natural_height(position + way * reach)).sum();
            sum / around.len() as f64 - height
        }
        Brush::Ramp(start, to) => {
            let way = to.xz() - dab.centre;
            let along = ((position - dab.centre).dot(way) / way.length_squared().max(1e-12))
                .clamp(0.0, 1.0);
            // Its inner half is even, to be walked or driven on.
            fade = smoothstep(
                1.0,
                0.5,
                (position.distance(dab.centre + way * along) / dab.radius) as f32,
            );
            start + (to.y - start) * along - height
        }
        Brush::Noise(size) => fbm_noise(position, size as f32, 3, Vec2::splat(0.4), 0).x.into(),
        _ => erosion.map_or(1.0, |step| step.change_at(position)),
    };
    height + change * dab.strength * f64::from(fade)
}
