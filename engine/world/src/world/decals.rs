//! Adding, moving and removing decals, and finding those of a page.

use glam::DVec2;
use rainshadow_asset::material::Material;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Area;

use super::World;
use crate::decals::{Decal, DecalDraw, DecalEntry, DecalId, DecalKey, Scatter, Spline};
use crate::terrain::{Change, ChangeKind, ExclusionZone};

impl World {
    pub(crate) fn decal_count(&self) -> usize {
        self.decals.count() + self.streamer().store.index.decals as usize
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
        Ok(self.add_entry(decal.into_entry()?))
    }

    /// Adds a road, track or marking.
    pub fn add_spline(&mut self, spline: Spline) -> Result<DecalId> {
        Ok(self.add_entry(spline.into_entry(&self.terrain.data)?))
    }

    /// Adds a rule that scatters decals over the terrain.
    pub fn add_scatter(&mut self, scatter: Scatter) -> Result<DecalId> {
        Ok(self.add_entry(scatter.into_entry(self.terrain().size())?))
    }

    /// Moves a flat or mesh decal's centre to `position` and turns it to `rotation`. It keeps its
    /// place in the order. To move a spline or a scatter rule, remove it and add it again.
    pub fn move_decal(&mut self, id: DecalId, position: DVec2, rotation: f64) -> Result<()> {
        let moved = self.entry(id)?.moved(position, rotation)?;
        let before = self.decals.replace(id.key, moved.clone());
        self.decal_changed(&before);
        self.decal_changed(&moved);
        Ok(())
    }

    /// Removes a decal, spline or scatter rule. Ground that a spline levelled springs back.
    pub fn remove_decal(&mut self, id: DecalId) -> Result<()> {
        self.entry(id)?;
        self.delete_decal(id.key);
        Ok(())
    }

    fn entry(&self, id: DecalId) -> Result<&DecalEntry> {
        self.decals.get(id.key).filter(|_| id.world == self.id).ok_or(Error::StaleHandle)
    }

    fn add_entry(&mut self, entry: DecalEntry) -> DecalId {
        DecalId { world: self.id, key: self.insert_decal(entry), thing: self.added_ids.take() }
    }

    /// What the files and the brush add takes no number from the host's things.
    pub(super) fn insert_decal(&mut self, entry: DecalEntry) -> DecalKey {
        let key = self.decals.insert(entry.clone());
        self.decal_changed(&entry);
        key
    }

    pub(super) fn delete_decal(&mut self, key: DecalKey) {
        let entry = self.decals.remove(key);
        self.decal_changed(&entry);
    }

    fn decal_changed(&mut self, entry: &DecalEntry) {
        for area in entry.areas() {
            self.changes.add(Change { area, kind: ChangeKind::Decal { size: entry.size() } });
        }
        self.exclusions_changed(entry.exclusions().iter().map(ExclusionZone::area));
        let levelled: Vec<_> = entry.levelled_areas().collect();
        if let Some(whole) = levelled.iter().copied().reduce(Area::union) {
            self.level(whole);
            levelled.into_iter().for_each(|area| self.heights_changed(area));
        }
    }
}
