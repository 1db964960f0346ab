//! What a cell or a summary holds, as it is stored and as it is used.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DQuat, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::assets::Asset;
use super::{Decoders, Item, Proxy};
use crate::bounds::{Bounds, Bvh};
use crate::changes::{Change, ChangeKind};
use crate::decals::{DecalSet, Entry, Placement, Shape};
use crate::lights::{Lamp, Light};
use crate::material::{Channel, Maps, Material};
use crate::objects::{Flags, Model, ModelData, Object, Placed, Transform};
use crate::pack::{Parsed, Reader, STRAY_INDEX, Writer};
use crate::texture::{Texture, texture_address};

/// In memory, beside its own size: an object's name, model and share of the hierarchy; a decal's
/// constants and index; and a content's fixed parts.
const OBJECT_EXTRA: usize = 144;
const DECAL_EXTRA: usize = 640;
const CONTENT_EXTRA: usize = 1024;

/// Content on its way to being stored.
#[derive(Default)]
pub(super) struct Sheet {
    /// Each with its name, which may be empty.
    pub objects: Vec<(Placed, String)>,
    /// Each with its place in the order of drawing.
    pub decals: Vec<(Entry, u32)>,
    pub lamps: Vec<Lamp>,
    pub items: Vec<Item>,
    pub proxy: Option<Proxy>,
}

pub struct Content {
    /// Different for each that the process has loaded.
    pub serial: u64,
    pub objects: Vec<Placed>,
    /// For each object, its model's place among the unit's needs.
    pub models: Vec<u32>,
    pub(super) names: Vec<String>,
    /// Over the objects.
    pub bvh: Bvh,
    /// For each of the needs: the box around what uses it, and the largest scale of those. A decal's
    /// box is flat, and its scale is its size.
    pub(super) uses: Vec<(Bounds, f64)>,
    pub lamps: Vec<Lamp>,
    pub proxy: Option<Arc<Proxy>>,
    pub(crate) decals: DecalSet,
    /// What its decals do to the ground when they come or go.
    pub(super) change: Option<Change>,
    pub(super) items: Vec<Item>,
    pub(super) decoded: Vec<Box<dyn Any + Send + Sync>>,
}

impl Sheet {
    /// What it refers to, each once, with the models first.
    pub fn assets(&self) -> Vec<Asset> {
        let models = self.objects.iter().map(|(object, _)| Asset::Model(object.model.clone()));
        let of_decals = self.decals.iter().flat_map(|(decal, _)| {
            let textures = decal.material.0.channels().into_iter().flatten();
            let images = textures.map(|map| map.texture).filter(|texture| !texture.is_constant());
            images.map(Asset::Texture).chain(decal.single().1.cloned().map(Asset::Mesh))
        });
        let mut seen = FxHashSet::default();
        models.chain(of_decals).filter(|asset| seen.insert(asset.address())).collect()
    }

    /// What it will take in memory, apart from its assets.
    pub fn bytes(&self) -> u64 {
        let object = |(_, name): &(Placed, String)| size_of::<Placed>() + OBJECT_EXTRA + name.len();
        (CONTENT_EXTRA
            + self.objects.iter().map(object).sum::<usize>()
            + self.decals.len() * (size_of::<Entry>() + DECAL_EXTRA)
            + size_of_val(&self.lamps[..])
            + self.items.iter().map(Item::bytes).sum::<usize>()
            + self.proxy.as_ref().map_or(0, Proxy::bytes)) as u64
    }

    pub fn write(&self, to: &mut Writer, assets: &[Asset]) {
        let places: FxHashMap<_, u32> = assets.iter().map(Asset::address).zip(0..).collect();
        let place = |asset: Asset| places[&asset.address()];
        let bounds = assets.iter().map_while(|asset| asset.model()).map(|model| model.0.bounds);
        to.list(&Vec::from_iter(bounds));
        to.each(&self.objects, |to, (object, name)| {
            to.put(place(Asset::Model(object.model.clone())));
            to.put(object.transform.position);
            to.put(object.transform.rotation);
            to.put(object.transform.scale);
            let Placed { flags, casts_shadow, blocks_rain, clears_plants, .. } = *object;
            to.put([flags.bits(), casts_shadow.into(), blocks_rain.into(), clears_plants.into()]);
            to.put(object.ground_blend);
            to.text(name);
        });
        to.each(&self.decals, |to, (decal, sequence)| {
            let (placement, mesh) = decal.single();
            to.put(*sequence);
            to.put(decal.order);
            to.put(placement.centre);
            to.put([placement.size, placement.right]);
            to.each(mesh, |to, mesh| to.put(place(Asset::Mesh(mesh.clone()))));
            for map in decal.material.0.channels() {
                to.each(map, |to, Channel { texture, index }| {
                    to.put(texture.0.rgba[0]);
                    let image = Some(texture).filter(|texture| !texture.is_constant());
                    to.each(image, |to, image| to.put(place(Asset::Texture(image))));
                    to.put(index as u32);
                });
            }
        });
        to.each(&self.lamps, |to, lamp| {
            to.put(lamp.position);
            to.put(lamp.candelas);
            to.put(lamp.colour);
            to.put(lamp.range);
            to.each(lamp.cone, |to, (axis, angles)| {
                to.put(axis);
                to.put(angles);
            });
        });
        to.each(&self.items, |to, item| item.write(to));
        to.each(&self.proxy, |to, proxy| proxy.write(to));
    }
}

impl Asset {
    pub(super) fn model(&self) -> Option<&Model> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }
}

impl Content {
    pub(super) fn read(from: &mut Reader<'_>, needs: &[Asset], kinds: &Decoders) -> Parsed<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let models = Vec::from_iter(needs.iter().map_while(Asset::model).cloned());
        read_outlines(from)?;
        let (mut objects, mut places, mut names) = (Vec::new(), Vec::new(), Vec::new());
        let mut uses = vec![(Bounds::EMPTY, 0.0); needs.len()];
        for (object, place, name) in from.each(|from| read_object(from, &models))? {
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
            let maps = decal.material.0.channels().into_iter().flatten();
            for place in maps.filter_map(|map| need_at.get(&texture_address(&map.texture))) {
                let (bounds, scale) = &mut uses[*place];
                (*bounds, *scale) = (bounds.union(Bounds::over(area, [0.0; 2])), size.max(*scale));
            }
            let (whole, largest) = change.unwrap_or((area, size));
            change = Some((area.union(whole), size.max(largest)));
            decals.insert_at(decal, sequence.into());
        }
        let (lamps, items) = (from.each(read_lamp)?, from.each(Item::read)?);
        let decoded: Parsed<Vec<_>> = items.iter().filter_map(|item| kinds.decode(item)).collect();
        Ok(Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            bvh: Bvh::new(objects.iter().map(Placed::bounds)),
            objects,
            models: places,
            names,
            uses,
            lamps,
            proxy: from.option(Proxy::read)?.map(Arc::new),
            decals,
            change: change.map(|(area, size)| Change { area, kind: ChangeKind::Decal { size } }),
            items,
            decoded: decoded?,
        })
    }
}

/// A cell's objects, with models that have bounds but no meshes. It needs no assets.
pub(super) fn read_bare_objects(from: &mut Reader<'_>) -> Parsed<Vec<Placed>> {
    let outlines = read_outlines(from)?;
    from.each(|from| Ok(read_object(from, &outlines)?.0))
}

fn read_outlines(from: &mut Reader<'_>) -> Parsed<Vec<Model>> {
    let outline = |bounds| Model(ModelData { parts: Vec::new(), bounds }.into());
    Ok(from.list()?.into_iter().map(outline).collect())
}

fn read_object(from: &mut Reader<'_>, models: &[Model]) -> Parsed<(Placed, u32, String)> {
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
    Ok((object.place().map_err(|error| error.to_string())?, place, from.text()?))
}

fn read_decal(from: &mut Reader<'_>, needs: &[Asset]) -> Parsed<(Entry, u32)> {
    let (sequence, order) = (from.get()?, from.get()?);
    let placement =
        Placement { centre: from.get()?, size: from.get()?, right: from.get()?, shade: 1.0 };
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
    let maps = Maps {
        albedo: channel()?.map(|map| map.texture),
        normal: channel()?.map(|map| map.texture),
        roughness: channel()?,
        height: channel()?,
        opacity: channel()?,
    };
    Ok((Entry { material: Material(maps), order, shape: Shape::Single(placement, mesh) }, sequence))
}

fn read_lamp(from: &mut Reader<'_>) -> Parsed<Lamp> {
    let lamp = Lamp {
        position: from.get()?,
        candelas: from.get()?,
        colour: from.get()?,
        range: from.get()?,
        cone: from.option(|from| Ok((from.get()?, from.get()?)))?,
    };
    Light(lamp).checked().map_err(|error| error.to_string())
}
