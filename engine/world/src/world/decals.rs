//! Adding, moving and removing decals, and finding those of a page.

use glam::DVec2;
use rainshadow_asset::material::Material;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Area;

use super::World;
use crate::decals::{Decal, DecalDraw, DecalEntry, DecalId, DecalKey, Scatter, Spline};
use crate::terrain::{Change, ChangeKind, ZoneEdit};

impl World {
    pub(crate) fn decal_count(&self) -> usize {
        self.decals.count() + self.streamer().store.index.decals as usize
    }

    /// See [`DecalSet::stretches_in`](crate::decals::DecalSet::stretches_in).
    pub(crate) fn spline_stretches(
        &self,
        area: Area,
        width: f64,
    ) -> impl Iterator<Item = ([glam::DVec2; 2], f64)> {
        self.decals.stretches_in(area, width)
    }

    /// Hands `take` the decals that show in `area` at texels of `texel` metres, in the order they
    /// are drawn.
    pub(crate) fn decals_in<T>(
        &self,
        area: Area,
        texel: f64,
        take: impl FnOnce(Vec<DecalDraw<'_>>) -> T,
    ) -> T {
        let (cells, sharper) = self.streamer().with_decals(area, texel);
        let sets = cells.iter().map(|cell| &cell.decals).chain([&self.decals]);
        let heights = &self.terrain.data.heights;
        let mut pieces =
            Vec::from_iter(sets.flat_map(|set| set.pieces_in(area, texel, heights, self.seed)));
        pieces.sort_by_key(|piece| (piece.group, piece.sequence));
        if sharper.is_empty() {
            return take(pieces);
        }
        let finest = |texture: &Texture| sharper.get(&texture.address()).cloned();
        let materials = Vec::from_iter(
            pieces.iter().map(|piece| Material::from_maps(piece.material.maps().replacing(finest))),
        );
        take(
            pieces
                .iter()
                .zip(&materials)
                .map(|(piece, material)| DecalDraw { material, ..*piece })
                .collect(),
        )
    }

    /// Adds a flat or mesh decal.
    pub fn add_decal(&mut self, decal: Decal) -> Result<DecalId> {
        Ok(self.add_entry(decal.into_entry()?, None))
    }

    /// Adds a road, track or marking.
    pub fn add_spline(&mut self, spline: Spline) -> Result<DecalId> {
        Ok(self.add_entry(spline.clone().into_entry(&self.terrain.data)?, Some(spline)))
    }

    /// Adds a rule that scatters decals over the terrain.
    pub fn add_scatter(&mut self, scatter: Scatter) -> Result<DecalId> {
        Ok(self.add_entry(scatter.into_entry(self.terrain().size())?, None))
    }

    /// Moves a flat or mesh decal's centre to `position` and turns it to `rotation`. It keeps its
    /// place in the order. To move a spline or a scatter rule, remove it and add it again.
    pub fn move_decal(&mut self, id: DecalId, position: DVec2, rotation: f64) -> Result<()> {
        let moved = self.entry(id)?.moved(position, rotation)?;
        let before = self.decals.replace(id.key, moved.clone());
        self.decals_changed(&[before, moved], 1);
        Ok(())
    }

    /// Removes a decal, spline or scatter rule. Ground that a spline levelled springs back.
    pub fn remove_decal(&mut self, id: DecalId) -> Result<()> {
        self.entry(id)?;
        self.added_decals.remove(&id.thing);
        self.delete_decal(id.key);
        Ok(())
    }

    fn entry(&self, id: DecalId) -> Result<&DecalEntry> {
        self.decals.get(id.key).filter(|_| id.world == self.id).ok_or(Error::StaleHandle)
    }

    fn add_entry(&mut self, entry: DecalEntry, spline: Option<Spline>) -> DecalId {
        let (key, thing) = (self.insert_decal(entry), self.added_ids.take());
        self.added_decals.insert(thing, (key, spline));
        DecalId { world: self.id, key, thing }
    }

    /// What the files and the brush add takes no number from the host's things.
    pub(super) fn insert_decal(&mut self, entry: DecalEntry) -> DecalKey {
        self.swap_decals([], vec![entry])[0]
    }

    pub(super) fn delete_decal(&mut self, key: DecalKey) {
        self.swap_decals([key], Vec::new());
    }

    /// Removes some and inserts others, and then levels the ground once for all of them.
    pub(super) fn swap_decals(
        &mut self,
        old: impl IntoIterator<Item = DecalKey>,
        new: Vec<DecalEntry>,
    ) -> Vec<DecalKey> {
        let mut changed = Vec::from_iter(old.into_iter().map(|key| self.decals.remove(key)));
        let keys = new.iter().map(|entry| self.decals.insert(entry.clone())).collect();
        let removed = changed.len();
        changed.extend(new);
        self.decals_changed(&changed, removed);
        keys
    }

    /// The first `removed` of the entries have gone, and the rest have come.
    fn decals_changed(&mut self, entries: &[DecalEntry], removed: usize) {
        for (index, entry) in entries.iter().enumerate() {
            for area in entry.areas() {
                self.changes.add(Change { area, kind: ChangeKind::Decal { size: entry.size() } });
            }
            let edit = if index < removed { ZoneEdit::Gone } else { ZoneEdit::Come };
            self.exclusions_changed(entry.exclusions().iter().copied().map(edit));
        }
        let levelled = || entries.iter().flat_map(DecalEntry::levelled_areas);
        if let Some(whole) = levelled().reduce(Area::union) {
            self.level(whole);
            levelled().for_each(|area| self.heights_changed(area));
        }
    }
}
