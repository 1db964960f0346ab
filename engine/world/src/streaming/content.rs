//! What a cell or an HLOD holds, as it is stored and as it is used.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DQuat, DVec3, Vec3};
use rainshadow_asset::material::{Channel, Material, MaterialMaps};
use rainshadow_asset::model::Model;
use rainshadow_asset::texture::Texture;
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};
use rainshadow_core::geometry::{Bounds, Bvh};
use rainshadow_core::id::ThingId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::assets::Asset;
use super::characters::{self, StoredCharacter};
use super::{CellId, CellStore, CrowdEntry, Proxy, UnitId, pack_2};
use crate::decals::{DecalEntry, DecalPlacement, DecalSet, DecalShape};
use crate::lights::{Light, PunctualLight};
use crate::objects::{Flags, Object, ObjectInstance, Transform};
use crate::registry::{Columns, Record, Registry, write_records};
use crate::terrain::{Change, ChangeKind};

/// In memory, beside its own size: an object's name, model and share of the hierarchy; a decal's
/// constants and index; and a content's fixed parts.
const OBJECT_EXTRA: usize = 144;
const DECAL_EXTRA: usize = 640;
const CONTENT_EXTRA: usize = 1024;
/// In an object's stored flags: a tint and an emission follow. Packs before version 4 never set it.
const COLOURED: u8 = 1;
/// Likewise: its animation follows its id.
const ANIMATED: u8 = 2;

/// Content on its way to being stored.
#[derive(Default)]
pub(super) struct CellSource {
    /// Each with its name, which may be empty.
    pub objects: Vec<(ObjectInstance, String)>,
    /// Each with its place in the order of drawing.
    pub decals: Vec<(DecalEntry, u32)>,
    pub lights: Vec<PunctualLight>,
    /// The ids of all its things but the objects.
    pub other_ids: Vec<ThingId>,
    pub records: Vec<(ThingId, Record)>,
    /// The boxes of the things of registered lists.
    pub boxes: Vec<Bounds>,
    pub proxy: Option<Proxy>,
}

pub struct CellContent {
    /// Different for each that the process has loaded.
    pub serial: u64,
    /// What the host knows it by. A version that lacks some objects keeps it.
    pub(super) id: CellId,
    /// The animated ones come last.
    pub objects: Vec<ObjectInstance>,
    /// For each object, its model's place among the unit's needs.
    pub models: Vec<u32>,
    pub(super) names: Vec<String>,
    /// Over the objects.
    pub bvh: Bvh,
    /// If it has animated objects: a hierarchy over those before them, and each of them in brief.
    animated: Option<(Bvh, Vec<CrowdEntry>)>,
    /// The places of the objects that have garments.
    pub(super) wearers: Vec<usize>,
    /// For each of the needs: the box around what uses it, and the largest scale of those. A decal's
    /// box is flat, and its scale is its size.
    pub(super) uses: Vec<(Bounds, f64)>,
    pub lights: Vec<PunctualLight>,
    pub proxy: Option<Arc<Proxy>>,
    pub(crate) decals: DecalSet,
    /// What its decals do to the ground when they come or go.
    pub(super) change: Option<Change>,
    /// The ids of all its things but the objects.
    pub(super) other_ids: Vec<ThingId>,
    pub(super) columns: Columns,
}

impl CellSource {
    /// What it refers to, each once, with the models first.
    pub fn assets(&self) -> Vec<Asset> {
        let models = self.objects.iter().map(|(object, _)| Asset::Model(object.model.clone()));
        let of_decals = self.decals.iter().flat_map(|(decal, _)| {
            let textures = decal.material.maps().channels().into_iter().flatten();
            let images = textures.map(|map| map.texture).filter(|texture| !texture.is_constant());
            images.map(Asset::Texture).chain(decal.single().1.cloned().map(Asset::Mesh))
        });
        let characters = self.objects.iter().filter_map(|(object, _)| object.character.as_deref());
        let (mut seen, all) = (
            FxHashSet::default(),
            models.chain(characters.flat_map(characters::assets)).chain(of_decals),
        );
        let mut assets = Vec::from_iter(all.filter(|asset| seen.insert(asset.address())));
        assets.sort_by_key(|asset| asset.model().is_none());
        assets
    }

    /// The addresses of those of its assets that it needs at full detail.
    pub fn whole_assets(&self) -> FxHashSet<usize> {
        let characters = self.objects.iter().filter_map(|(object, _)| object.character.as_deref());
        characters.flat_map(characters::whole_assets).map(|asset| asset.address()).collect()
    }

    /// What it will take in memory, apart from its assets.
    pub fn bytes(&self) -> u64 {
        let object = |(object, name): &(ObjectInstance, String)| {
            let character = object.character.as_deref().map_or(0, characters::bytes);
            size_of::<ObjectInstance>() + OBJECT_EXTRA + name.len() + character
        };
        (CONTENT_EXTRA
            + self.objects.iter().map(object).sum::<usize>()
            + self.decals.len() * (size_of::<DecalEntry>() + DECAL_EXTRA)
            + size_of_val(&self.lights[..])
            + size_of_val(&self.other_ids[..])
            + self.records.iter().map(|(_, record)| record.memory).sum::<usize>()
            + self.proxy.as_ref().map_or(0, Proxy::bytes)) as u64
    }

    pub fn write(&self, to: &mut Writer, assets: &[Asset]) {
        let places: FxHashMap<_, u32> = assets.iter().map(Asset::address).zip(0..).collect();
        let place = |asset: Asset| places[&asset.address()];
        let bounds =
            assets.iter().map_while(|asset| asset.model()).map(|model| model.data().bounds);
        to.list(&Vec::from_iter(bounds));
        to.each(&self.objects, |to, (object, name)| {
            to.put(place(Asset::Model(object.model.clone())));
            to.put(object.transform.position);
            to.put(object.transform.rotation);
            to.put(object.transform.scale);
            let ObjectInstance { flags, casts_shadow, blocks_rain, clears_plants, .. } = *object;
            let is_coloured = object.tint != Vec3::ONE || object.emission != Vec3::ZERO;
            let flags = flags.bits()
                | (COLOURED * u8::from(is_coloured))
                | (ANIMATED * u8::from(object.character.is_some()));
            to.put([flags, casts_shadow.into(), blocks_rain.into(), clears_plants.into()]);
            to.put(object.ground_blend);
            if is_coloured {
                to.put([object.tint, object.emission]);
            }
            to.text(name);
            to.put(object.id.to_bits());
            object.character.iter().for_each(|character| characters::write(to, character, place));
        });
        to.each(&self.decals, |to, (decal, sequence)| {
            let (placement, mesh) = decal.single();
            to.put(*sequence);
            to.put(decal.order);
            to.put(placement.centre);
            to.put([placement.size, placement.right]);
            to.each(mesh, |to, mesh| to.put(place(Asset::Mesh(mesh.clone()))));
            for map in decal.material.maps().channels() {
                to.each(map, |to, Channel { texture, index }| {
                    to.put(texture.texels()[0]);
                    let image = Some(texture).filter(|texture| !texture.is_constant());
                    to.each(image, |to, image| to.put(place(Asset::Texture(image))));
                    to.put(index as u32);
                });
            }
        });
        to.each(&self.lights, |to, light| {
            to.put(light.position);
            to.put(light.candelas);
            to.put(light.colour);
            to.put(if light.casts_shadows { light.range } else { -light.range });
            to.each(light.cone, |to, (axis, angles)| {
                to.put(axis);
                to.put(angles);
            });
        });

        to.each(&self.proxy, |to, proxy| proxy.write(to));
        to.each(&self.other_ids, |to, id| to.put(id.to_bits()));
        write_records(to, &self.records);
    }
}

impl Asset {
    pub(super) fn model(&self) -> Option<&Model> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }
}

fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

fn split_animated(objects: &[ObjectInstance]) -> Option<(Bvh, Vec<CrowdEntry>)> {
    let first = objects.iter().position(|object| object.character.is_some())?;
    let (still, animated) = objects.split_at(first);
    Some((
        Bvh::new(still.iter().map(ObjectInstance::bounds)),
        animated.iter().map(CrowdEntry::of).collect(),
    ))
}

impl CellContent {
    /// Over the objects that are not animated.
    pub fn still(&self) -> &Bvh {
        self.animated.as_ref().map_or(&self.bvh, |(still, _)| still)
    }

    /// The others, which are the last of its objects.
    pub fn animated(&self) -> &[CrowdEntry] {
        self.animated.as_ref().map_or(&[], |(_, crowd)| crowd)
    }

    /// The objects that have garments, or are cloth.
    pub(crate) fn wearers(&self) -> impl Iterator<Item = &ObjectInstance> {
        self.wearers.iter().map(|place| &self.objects[*place])
    }

    /// Its lights and the objects that `keeps` is true of, with another proxy, for drawing and rays.
    pub(super) fn for_drawing(
        &self,
        keeps: impl Fn(&ObjectInstance) -> bool,
        proxy: Option<Proxy>,
    ) -> Self {
        let kept = Vec::from_iter((0..self.objects.len()).filter(|at| keeps(&self.objects[*at])));
        let objects = Vec::from_iter(kept.iter().map(|at| self.objects[*at].clone()));
        Self {
            serial: next_serial(),
            id: self.id,
            animated: split_animated(&objects),
            objects,
            models: kept.iter().map(|at| self.models[*at]).collect(),
            names: kept.iter().map(|at| self.names[*at].clone()).collect(),
            bvh: Bvh::new(kept.iter().map(|at| self.objects[*at].bounds())),
            wearers: Vec::new(),
            uses: Vec::new(),
            lights: self.lights.clone(),
            proxy: proxy.map(Arc::new),
            decals: DecalSet::default(),
            change: None,
            other_ids: Vec::new(),
            columns: Columns::default(),
        }
    }

    pub(super) fn read(
        from: &mut Reader<'_>,
        (store, unit): (&CellStore, UnitId),
        needs: &[Asset],
        registry: &Registry,
    ) -> Parsed<Self> {
        let layout = store.layout(unit);
        let models = Vec::from_iter(needs.iter().map_while(Asset::model).cloned());
        read_model_bounds(from)?;
        let (mut objects, mut places, mut names) = (Vec::new(), Vec::new(), Vec::new());
        let mut uses = vec![(Bounds::EMPTY, 0.0); needs.len()];
        let animate = |object: Object, stored: &StoredCharacter| {
            let need = |place: u32| Ok(needs.get(place as usize).ok_or(STRAY_INDEX)?.clone());
            let character = stored.start(object.model(), (store, unit), need)?;
            Ok(object.with_character(character))
        };
        for StoredObject { object, model: place, name, .. } in
            read_objects(from, layout, &models, animate)?
        {
            let (bounds, scale) = &mut uses[place as usize];
            (*bounds, *scale) = (bounds.union(object.bounds()), object.largest_scale.max(*scale));
            objects.push(object);
            places.push(place);
            names.push(name);
        }
        objects.shrink_to_fit();

        let (mut decals, mut change) = (DecalSet::default(), None);
        let need_at: FxHashMap<_, usize> = needs.iter().map(Asset::address).zip(0..).collect();
        for (decal, sequence) in from.each(|from| read_decal(from, needs))? {
            let (area, size) = (decal.single().0.area(), decal.size());
            let maps = decal.material.maps().channels().into_iter().flatten();
            for place in maps.filter_map(|map| need_at.get(&map.texture.address())) {
                let (bounds, scale) = &mut uses[*place];
                (*bounds, *scale) = (bounds.union(Bounds::over(area, [0.0; 2])), size.max(*scale));
            }
            let (whole, largest) = change.unwrap_or((area, size));
            change = Some((area.union(whole), size.max(largest)));
            decals.insert_at(decal, sequence.into());
        }
        let lights = from.each(read_light)?;
        let (proxy, (other_ids, columns)) = match layout {
            Layout::Current => {
                let proxy = from.option(Proxy::read)?;
                let ids = from.each(|from| from.get().map(ThingId::from_bits))?;
                (proxy, (ids, Columns::read(from, registry)?))
            }
            Layout::Pack2(unit) => {
                let rest = pack_2::read_items(from, unit, decals.count() + lights.len(), registry)?;
                (from.option(Proxy::read)?, rest)
            }
        };
        let has_garments = |place: &usize| {
            objects[*place].character.as_ref().is_some_and(|at| !at.garments.is_empty())
        };
        let serial = next_serial();
        Ok(Self {
            wearers: (0..objects.len()).filter(has_garments).collect(),
            serial,
            id: CellId(serial),
            bvh: Bvh::new(objects.iter().map(ObjectInstance::bounds)),
            animated: split_animated(&objects),
            objects,
            models: places,
            names,
            uses,
            lights,
            proxy: proxy.map(Arc::new),
            decals,
            change: change.map(|(area, size)| Change { area, kind: ChangeKind::Decal { size } }),
            other_ids,
            columns,
        })
    }
}

/// Which release's bytes a unit holds.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    Current,
    /// With the unit's number.
    Pack2(UnitId),
}

pub(super) struct StoredObject {
    pub object: ObjectInstance,
    /// Its model's place among the unit's needs.
    pub model: u32,
    pub name: String,
    pub character: Option<Box<StoredCharacter>>,
}

/// A cell's objects, with models that have bounds but no meshes. It needs no assets.
pub(super) fn read_bare_objects(
    from: &mut Reader<'_>,
    layout: Layout,
) -> Parsed<Vec<StoredObject>> {
    let outlines = read_model_bounds(from)?;
    read_objects(from, layout, &outlines, |object, _| Ok(object))
}

/// A cell's registered data. It needs no assets either.
pub(super) fn read_bare_columns(
    from: &mut Reader<'_>,
    layout: Layout,
    registry: &Registry,
) -> Parsed<Columns> {
    if let Layout::Pack2(_) = layout {
        return Ok(Columns::default());
    }
    read_bare_objects(from, layout)?;
    from.each(skip_decal)?;
    from.each(read_light)?;
    from.option(Proxy::read)?;
    from.list::<u64>()?;
    Columns::read(from, registry)
}

fn skip_decal(from: &mut Reader<'_>) -> Parsed<()> {
    // Its sequence and order, its centre, and its size and heading; then its mesh and five channels.
    from.take(8 + 16 + 16)?;
    from.list::<u32>()?;
    let channel =
        |from: &mut Reader<'_>| Ok((from.get::<u32>()?, from.list::<u32>()?, from.get::<u32>()?));
    (0..5).try_for_each(|_| from.option(channel).map(drop))
}

fn read_objects(
    from: &mut Reader<'_>,
    layout: Layout,
    models: &[Model],
    mut animate: impl FnMut(Object, &StoredCharacter) -> Parsed<Object>,
) -> Parsed<Vec<StoredObject>> {
    let mut count = 0;
    from.each(|from| {
        let (mut object, model, name, is_animated) = read_object(from, models)?;
        let id = match layout {
            Layout::Current => ThingId::from_bits(from.get()?),
            Layout::Pack2(unit) => pack_2::id(unit, "objects", count),
        };
        count += 1;
        let character =
            is_animated.then(|| StoredCharacter::read(from).map(Box::new)).transpose()?;
        if let Some(character) = &character {
            object = animate(object, character)?;
        }
        Ok(StoredObject {
            object: object.place(id).map_err(|error| error.to_string())?,
            model,
            name,
            character,
        })
    })
}

fn read_model_bounds(from: &mut Reader<'_>) -> Parsed<Vec<Model>> {
    let outline = |bounds| Model::from_submeshes(Vec::new(), bounds);
    Ok(from.list()?.into_iter().map(outline).collect())
}

fn read_object(from: &mut Reader<'_>, models: &[Model]) -> Parsed<(Object, u32, String, bool)> {
    let place: u32 = from.get()?;
    let model = models.get(place as usize).ok_or(STRAY_INDEX)?.clone();
    let (position, rotation, scale): (DVec3, DQuat, DVec3) =
        (from.get()?, from.get()?, from.get()?);
    let [flags, casts_shadow, blocks_rain, clears_plants]: [u8; 4] = from.get()?;
    let object = Object::new(model, Transform { position, rotation, scale })
        .flags(Flags::from_byte(flags))
        .casts_shadow(casts_shadow != 0)
        .blocks_rain(blocks_rain != 0)
        .clears_plants(clears_plants != 0)
        .ground_blend(from.get::<f32>()?.into());
    let [tint, emission] =
        if flags & COLOURED != 0 { from.get()? } else { [Vec3::ONE, Vec3::ZERO] };
    Ok((object.tint(tint).emission(emission), place, from.text()?, flags & ANIMATED != 0))
}

fn read_decal(from: &mut Reader<'_>, needs: &[Asset]) -> Parsed<(DecalEntry, u32)> {
    let (sequence, order) = (from.get()?, from.get()?);
    let placement =
        DecalPlacement { centre: from.get()?, size: from.get()?, right: from.get()?, shade: 1.0 };
    if !(placement.area().max - placement.area().min).is_finite() {
        return Err("a decal's place is not finite".into());
    }
    let mesh = from.option(|from| match from.pick(needs)? {
        Asset::Mesh(mesh) => Ok(mesh.clone()),
        _ => Err(STRAY_INDEX.into()),
    })?;
    let mut channel = || {
        from.option(|from| {
            let texel = from.get()?;
            let texture = match from.option(|from| from.pick(needs))? {
                None => Texture::new([1, 1], vec![texel]),
                Some(Asset::Texture(texture)) => texture.clone(),
                Some(_) => return Err(STRAY_INDEX.into()),
            };
            Ok(Channel { texture, index: *from.pick(&[0, 1, 2, 3])? })
        })
    };
    let maps = MaterialMaps {
        albedo: channel()?.map(|map| map.texture),
        normal: channel()?.map(|map| map.texture),
        roughness: channel()?,
        height: channel()?,
        opacity: channel()?,
    };
    Ok((
        DecalEntry {
            material: Material::from_maps(maps),
            order,
            shape: DecalShape::Single(placement, mesh),
        },
        sequence,
    ))
}

fn read_light(from: &mut Reader<'_>) -> Parsed<PunctualLight> {
    let (position, candelas, colour) = (from.get()?, from.get()?, from.get()?);
    // It is negative for a light with no shadows, which packs before version 4 do not have.
    let range: f64 = from.get()?;
    let light = PunctualLight {
        position,
        candelas,
        colour,
        range: range.abs(),
        casts_shadows: range > 0.0,
        cone: from.option(|from| Ok((from.get()?, from.get()?)))?,
    };
    Light(light).checked().map_err(|error| error.to_string())
}
