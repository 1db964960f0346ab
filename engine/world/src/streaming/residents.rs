//! The things of a world's files that are always in memory: objects that move, have a family
//! or start hidden, and the lights that they carry. They are stored as one cell that lies in no tree.

use std::collections::BTreeMap;

use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};
use rainshadow_core::error::Result;
use rainshadow_core::id::ThingId;

use super::index::UnitKind;
use super::{CellContent, CellStore, LayerCondition, UnitId};
use crate::lights::HeldLight;
use crate::objects::ObjectInstance;
use crate::registry::{CellData, Columns, Decoder, Registry};

/// What a resident has that a streamed thing lacks.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Residence {
    /// Its pose is relative to this object's.
    pub parent: Option<ThingId>,
    /// Or to this joint of that object.
    pub joint: Option<String>,
    pub is_hidden: bool,
    /// Another crate moves it.
    pub is_driven: bool,
    pub condition: LayerCondition,
}

impl CellData for Residence {
    // No key of a world file is spelt so.
    const KEY: &'static str = "(residence)";
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        let mut to = Writer::default();
        to.each(self.parent, |to, parent| to.put(parent.to_bits()));
        to.put([self.is_hidden, self.is_driven].map(u8::from));
        to.list(&self.condition.any_of);
        to.list(&self.condition.unless);
        self.joint.iter().for_each(|joint| to.text(joint));
        to.0
    }

    fn decode(bytes: &[u8]) -> Parsed<Self> {
        let mut from = Reader(bytes);
        let parent = from.option(|from| from.get().map(ThingId::from_bits))?;
        let [is_hidden, is_driven] = from.get::<[u8; 2]>()?.map(|flag| flag != 0);
        let condition = LayerCondition { any_of: from.list()?, unless: from.list()? };
        let joint = (!from.0.is_empty()).then(|| from.text()).transpose()?;
        Ok(Self { parent, joint, is_hidden, is_driven, condition })
    }
}

pub(crate) struct Resident {
    pub object: ObjectInstance,
    pub name: String,
    pub residence: Residence,
}

/// As the files have them.
#[derive(Default)]
pub(crate) struct Residents {
    pub objects: BTreeMap<ThingId, Resident>,
    pub lights: Vec<HeldLight>,
    pub columns: Columns,
}

impl Residents {
    pub fn find(&self, id: ThingId) -> Option<&Resident> {
        self.objects.get(&id)
    }

    /// `layers` is how many the world has.
    pub fn read(store: &CellStore, registry: &Registry, layers: usize) -> Result<Self> {
        let mut units = (0..).zip(&store.index.units);
        let Some((id, unit)): Option<(UnitId, _)> =
            units.find(|(_, unit)| unit.kind == UnitKind::Cell && unit.node.is_none())
        else {
            return Ok(Self::default());
        };
        let needs: Vec<_> =
            unit.needs.iter().map(|need| store.whole(*need)).collect::<Result<_>>()?;
        let registry = registry.clone().decoding(Decoder::of::<Residence>());
        store.parse(id, |from| {
            Self::of(CellContent::read(from, (store, id), &needs, &registry)?, layers)
        })
    }

    fn of(content: CellContent, layers: usize) -> Parsed<Self> {
        let CellContent { objects, names, lights, other_ids, columns, .. } = content;
        let column = columns.get::<Residence>().into_iter();
        let residences = BTreeMap::from_iter(column.flat_map(|at| at.ids.iter().zip(&at.values)));
        let residence = |id| {
            let is_sound = |Residence { condition, .. }: &&&Residence| {
                condition.any_of.iter().chain(&condition.unless).all(|at| (*at as usize) < layers)
            };
            residences.get(&id).filter(is_sound).copied().cloned().ok_or(STRAY_INDEX)
        };
        let mut all = Self::default();
        for (object, name) in objects.into_iter().zip(names) {
            let residence = residence(object.id)?;
            all.objects.insert(object.id, Resident { object, name, residence });
        }
        for (light, id) in lights.into_iter().zip(other_ids) {
            all.lights.push(HeldLight { id, light, parent: residence(id)?.parent });
        }
        Ok(Self { columns, ..all })
    }
}
