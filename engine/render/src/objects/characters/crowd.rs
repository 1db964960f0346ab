//! One frame's characters: culling them for each pass, posing those that any pass sees, and sorting
//! them into instanced draws by model and mesh level.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, UVec2, Vec3, Vec3A, Vec4};
use rainshadow_animation::Cloth;
use rainshadow_asset::model::SkinLevel;
use rainshadow_gpu::Gpu;
use rainshadow_world::views::cells::VisibleCell;
use rainshadow_world::views::characters::{Character, CharacterView, CrowdEntry};
use rainshadow_world::views::objects::ObjectInstance;
use rainshadow_world::{Flags, Garment, Model, ThingId};
use rustc_hash::FxHashMap;

use super::history::{CharacterHistory, FigureKey, Lineage};
use super::posing::{PoseInputs, address};
use super::{CharacterInstance, CharacterRenderer};
use crate::depth::Receivers;
use crate::error::Result;
use crate::frame_data::{DepthMapKind, Mobility, NO_DITHER, Renderables, Roles};
use crate::mesh::{GpuSubmesh, ModelCache};
use crate::objects::batches::{BatchExtent, ObjectVariant};
use crate::objects::culling::{BoxTest, CullView};
use crate::objects::instance::GpuInstance;
use crate::objects::table::ObjectTable;

/// A mesh that moves may stray this many times as far as one that stands still, which makes it a pixel.
const SLACK: f32 = 1.43;
/// In a depth map it may stray by twice that or by a texel, as shadows are filtered over several.
const SHADOW_SLACK: f32 = 2.0;

/// How many characters are read ahead at a time.
const WARMED: usize = 64;

/// All that culling needs of a character, packed closely as every pass reads it.
struct Member<'a> {
    /// Of its box, relative to the camera.
    centre: Vec3,
    half_size: Vec3,
    /// The error that the camera would not show, in metres.
    tolerance: f32,
    units_per_metre: f32,
    roles: Roles,
    /// Its instances, once it has been posed: its body's, and one for each garment.
    figures: Option<Range<u32>>,
    object: &'a ObjectInstance,
    /// For one that is in a cell.
    entry: Option<&'a CrowdEntry>,
    model: &'a Model,
    dither: &'a [f32; 2],
}

impl Member<'_> {
    /// Reads from each part of its character that posing will. In a loop so short, the misses of the
    /// cache overlap, where posing would wait for each in turn.
    #[inline(always)]
    fn warm(&self, test: &BoxTest) {
        let is_seen = self.entry.is_none()
            && test.sees(self.centre.into(), self.half_size.into(), self.tolerance);
        if let Some(Character { animator, garments, epoch, .. }) =
            self.object.character.as_deref().filter(|_| is_seen)
        {
            std::hint::black_box(
                (garments.len() + animator.feet().len()) as f64
                    + epoch
                    + f64::from(animator.size()),
            );
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupKey {
    model: usize,
    variant: ObjectVariant,
    is_morphed: bool,
}

/// Figures that can share a draw call at each mesh level.
struct FigureGroup<'a> {
    key: GroupKey,
    model: &'a Model,
    submeshes: Vec<Arc<GpuSubmesh>>,
    /// Of the levels after the first, four at a time.
    errors: Vec<Vec4>,
    /// For each level, the instances of the present pass.
    levels: Vec<Vec<u32>>,
}

/// The instances that one pass draws with one mesh level.
pub(in crate::objects) struct CrowdBatch<'a> {
    pub submeshes: &'a [Arc<GpuSubmesh>],
    pub level: usize,
    pub variant: ObjectVariant,
    pub instances: &'a [u32],
    /// For each submesh, the frame's number for its morph targets. With none, it is empty.
    pub morphs: Range<u32>,
    pub all: &'a [CharacterInstance],
}

pub(crate) struct Crowd<'a> {
    view: CharacterView<'a>,
    seconds: f64,
    pub(super) camera: DVec3,
    members: Vec<Member<'a>>,
    /// Theirs.
    pub(super) ids: Vec<ThingId>,
    groups: Vec<FigureGroup<'a>>,
    numbers: FxHashMap<GroupKey, u32>,
    /// For each instance, its group.
    group_of: Vec<u32>,
}

/// Which characters a pass takes.
pub(in crate::objects) struct CrowdPass {
    pub test: BoxTest,
    pub receivers: Option<Receivers>,
    pub role: Roles,
}

/// What a pass lends to the crowd.
pub(in crate::objects) struct CrowdInputs<'a> {
    pub gpu: &'a Gpu,
    pub renderer: &'a mut CharacterRenderer,
    pub models: &'a mut ModelCache,
    /// Only the camera's pass has one, and that pass comes first.
    pub history: Option<&'a mut CharacterHistory>,
}

impl<'a> Crowd<'a> {
    pub(in crate::objects) fn gather(
        view: CharacterView<'a>,
        table: &ObjectTable,
        renderables: Renderables<'a>,
        camera_view: &CullView<'_>,
    ) -> Self {
        profiling::function_scope!();
        view.begin_frame();
        let (camera, test) = (camera_view.camera(), camera_view.box_test());
        let skinned = || {
            table
                .batches
                .iter()
                .map(|(_, batch)| batch)
                .filter(|batch| batch.model.skin().is_some())
        };
        let streamed = renderables.shown.iter().map(|shown| shown.content.animated().len());
        let mut members =
            Vec::with_capacity(streamed.chain(skinned().map(|batch| batch.members.len())).sum());
        let mut ids = Vec::with_capacity(members.capacity());
        let tolerance =
            |centre: Vec3, half_size: Vec3| test.tolerance(centre.into(), half_size.into());
        for batch in skinned() {
            for number in &batch.members {
                // One whose new model is still on its way has no pose for its old one.
                let object = renderables
                    .added
                    .at(*number)
                    .filter(|object| address(&object.model) == address(&batch.model));
                let (Some(object), Some(slot)) = (object, &table.slots[*number as usize]) else {
                    continue;
                };
                let BatchExtent { bounds, roles, largest_scale } = slot.extent;
                let (centre, half_size) = (
                    (bounds.min.midpoint(bounds.max) - camera).as_vec3(),
                    (bounds.max - bounds.min).as_vec3() / 2.0,
                );
                let (tolerance, units_per_metre) =
                    (tolerance(centre, half_size), (largest_scale as f32).recip());
                let (model, dither) = (&object.model, &NO_DITHER);
                members.push(Member {
                    centre,
                    half_size,
                    tolerance,
                    units_per_metre,
                    roles,
                    figures: None,
                    object,
                    entry: None,
                    model,
                    dither,
                });
                ids.push(object.id);
            }
        }
        for VisibleCell { content, models, dither, .. } in renderables.shown {
            let (first, casts) = (
                content.objects.len() - content.animated().len(),
                VisibleCell::is_dominant(*dither),
            );
            let role = |kind, takes_part: bool| {
                Roles::of(kind, Mobility::Moving).only_if(casts && takes_part)
            };
            members.extend((first..).zip(content.animated()).map(|(place, entry)| {
                let (centre, half_size) =
                    ((entry.origin - camera).as_vec3() + entry.centre, entry.half_size);
                ids.push(entry.id);
                Member {
                    centre,
                    half_size,
                    tolerance: tolerance(centre, half_size),
                    units_per_metre: entry.units_per_metre,
                    roles: Roles::PICTURE
                        | role(DepthMapKind::Shadow, entry.casts_shadow)
                        | role(DepthMapKind::Shelter, entry.blocks_rain)
                        | role(DepthMapKind::Hull, true),
                    figures: None,
                    object: &content.objects[place],
                    entry: Some(entry),
                    model: &models[content.models[place] as usize],
                    dither,
                }
            }));
        }
        let (groups, numbers, group_of) =
            (Vec::new(), FxHashMap::default(), Vec::with_capacity(ids.len()));
        Self { view, seconds: view.seconds(), camera, members, ids, groups, numbers, group_of }
    }

    /// Shows `draw` those that have a `role` and lie within a view.
    pub(in crate::objects) fn select(
        &mut self,
        mut inputs: CrowdInputs<'_>,
        CrowdPass { test, receivers, role }: CrowdPass,
        mut draw: impl FnMut(CrowdBatch<'_>),
    ) -> Result<()> {
        profiling::function_scope!();
        let slack = if role == Roles::PICTURE { 1.0 } else { SHADOW_SLACK };
        for place in 0..self.members.len() {
            if role == Roles::PICTURE && place % WARMED == 0 {
                self.members[place..].iter().take(WARMED).for_each(|member| member.warm(&test));
            }
            let member = &self.members[place];
            let (half_size, tolerance) =
                (Vec3A::from(member.half_size), member.tolerance.max(test.least_tolerance));
            if !(member.roles.meets(role) && test.sees(member.centre.into(), half_size, tolerance))
            {
                continue;
            }
            if receivers.as_ref().is_some_and(|at| {
                !at.may_be_shadowed(member.centre.into(), member.half_size.into())
            }) {
                continue;
            }
            let allowed = (slack * SLACK * member.tolerance).max(2.0 * test.least_tolerance)
                * member.units_per_metre;
            let figures = match member.figures.clone() {
                Some(figures) => figures,
                None if self.reuse_pose(place, &mut inputs)? => {
                    self.group_of.len() as u32 - 1..self.group_of.len() as u32
                }
                None => self.pose(place, &mut inputs)?,
            };
            inputs.renderer.drawn += u32::from(inputs.history.is_some());
            for instance in figures {
                let group = &mut self.groups[self.group_of[instance as usize] as usize];
                let level = group
                    .errors
                    .iter()
                    .map(|four| four.cmple(Vec4::splat(allowed)).bitmask().trailing_ones())
                    .sum::<u32>() as usize;
                group.levels[level].push(instance);
            }
        }
        for FigureGroup { key, model, submeshes, levels, .. } in &mut self.groups {
            for (wanted, instances) in
                levels.iter_mut().enumerate().filter(|(_, all)| !all.is_empty())
            {
                let (level, morphs) = match model.skin().filter(|_| key.is_morphed) {
                    Some(skin) => inputs.renderer.bind_morphs(inputs.gpu, skin, wanted),
                    None => (wanted, 0..0),
                };
                let all = &inputs.renderer.instances;
                draw(CrowdBatch { submeshes, level, variant: key.variant, instances, morphs, all });
                instances.clear();
            }
        }
        Ok(())
    }

    /// The same as [`Self::pose`] for one in a cell whose pose is in the ring, without reading its object.
    /// It returns whether that was so.
    #[inline(always)]
    fn reuse_pose(&mut self, place: usize, inputs: &mut CrowdInputs<'_>) -> Result<bool> {
        let Member { entry: Some(entry), model, dither, tolerance, units_per_metre, .. } =
            self.members[place]
        else {
            return Ok(false);
        };
        let known = inputs.renderer.poser.known(entry, self.seconds, tolerance * units_per_metre);
        let Some((palette, weights)) = known else { return Ok(false) };
        let origin = (entry.origin - self.camera).as_vec3();
        let rows = [0, 1, 2].map(|row| entry.axes.row(row).extend(origin[row]));
        let object = GpuInstance {
            rows,
            previous_rows: rows,
            tint: entry.tint,
            flags: (entry.flags | Flags::MOVING).bits().into(),
            emission: entry.emission,
            dither: (*dither).into(),
            ..GpuInstance::default()
        };
        let variant = ObjectVariant {
            is_mirrored: entry.axes.determinant() < 0.0,
            blends_into_ground: false,
            emits: entry.emission != Vec3::ZERO,
            fades: *dither != NO_DITHER,
            is_tattooed: false,
        };
        let (first, figure) = (
            self.group_of.len() as u32,
            Figure { key: FigureKey::Body(place), model, lineage: Lineage::default(), variant },
        );
        self.add(figure, CharacterInstance::new(object, palette, weights), inputs)?;
        self.members[place].figures = Some(first..self.group_of.len() as u32);
        Ok(first < self.group_of.len() as u32)
    }

    #[inline(never)]
    fn pose(&mut self, place: usize, inputs: &mut CrowdInputs<'_>) -> Result<Range<u32>> {
        let Member { object, entry, model, dither, tolerance, units_per_metre, .. } =
            self.members[place];
        let first = self.group_of.len() as u32;
        let Some(character) = object.character.as_deref() else { return Ok(first..first) };
        let cloths =
            if character.garments.is_empty() { &[] } else { self.view.cloths_to_draw(object.id) };
        let between = object.is_awake.then(|| object.drawn(self.view.blend()));
        let pose = PoseInputs {
            view: self.view,
            character,
            transform: between.as_ref().unwrap_or(&object.world_from_model),
            seconds: self.seconds - character.epoch,
            tolerance: tolerance * units_per_metre,
            has_cloth: cloths.iter().any(Cloth::is_active),
        };
        let CharacterRenderer { poser, may_wait, .. } = inputs.renderer;
        let (palette, weights) = (poser.palette(&pose), poser.morph_weights(&pose));
        let placed = GpuInstance {
            tint: object.tint,
            flags: (object.flags | Flags::MOVING).bits().into(),
            emission: object.emission,
            ..GpuInstance::new(pose.transform, self.camera, *dither)
        };
        let tattoos = poser.tattoos(inputs.gpu, &pose, *may_wait);
        let body =
            CharacterInstance { tattoos, ..CharacterInstance::new(placed, palette, weights) };
        let variant = ObjectVariant {
            blends_into_ground: false,
            fades: *dither != NO_DITHER,
            is_tattooed: body.tattoos.y > 0,
            ..ObjectVariant::of(object)
        };
        // One in a cell never changes its skeleton.
        let bones = if entry.is_some() { 0 } else { address(model) as u32 };
        let lineage = Lineage { bones, jumps: object.jumps };
        let figure = Figure { key: FigureKey::Body(place), model, lineage, variant };
        if !character.is_cloth {
            self.add(figure, body, inputs)?;
        }
        if !character.garments.is_empty() {
            self.dress((object.id, &character.garments, cloths), (figure, body), inputs)?;
        }
        let figures = first..self.group_of.len() as u32;
        self.members[place].figures = Some(figures.clone());
        Ok(figures)
    }

    /// Adds the garments of the body that has just been posed.
    #[inline(never)]
    fn dress(
        &mut self,
        (wearer, garments, cloths): (ThingId, &'a [Garment], &'a [Cloth]),
        (body, instance): (Figure<'a>, CharacterInstance),
        inputs: &mut CrowdInputs<'_>,
    ) -> Result<()> {
        let (variant, worn) = (
            ObjectVariant { is_tattooed: false, ..body.variant },
            CharacterInstance { tattoos: UVec2::ZERO, ..instance },
        );
        for (number, garment) in garments.iter().enumerate() {
            let skinned = Figure {
                key: FigureKey::Garment(wearer, number as u8),
                model: garment.skinned(),
                variant,
                ..body
            };
            // A cell that has just been read again may have other garments than at the last tick.
            let cloth = cloths.get(number).filter(|at| at.is_active() && at.garment() == garment);
            match cloth.and_then(|cloth| inputs.renderer.poser.cloth(cloth, self.view.blend())) {
                Some((model, palette)) if inputs.renderer.has_uploaded(inputs.models, model) => {
                    let simulated =
                        CharacterInstance { palette: UVec2::splat(palette), is_morphed: 0, ..worn };
                    let lineage = Lineage { bones: address(model) as u32, ..body.lineage };
                    self.add(Figure { model, lineage, ..skinned }, simulated, inputs)?;
                }
                _ if inputs.renderer.has_uploaded(inputs.models, skinned.model) => {
                    self.add(skinned, worn, inputs)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add(
        &mut self,
        figure: Figure<'a>,
        mut instance: CharacterInstance,
        inputs: &mut CrowdInputs<'_>,
    ) -> Result<()> {
        let Figure { model, lineage, variant, .. } = figure;
        let key = GroupKey { model: address(model), variant, is_morphed: instance.is_morphed != 0 };
        // Neighbours are mostly alike.
        let last = self.group_of.last().filter(|last| self.groups[**last as usize].key == key);
        let group = match last.or_else(|| self.numbers.get(&key)) {
            Some(group) => *group,
            None if model.skin().is_none() => return Ok(()),
            None => self.add_group(key, model, inputs)?,
        };
        if let Some(history) = &mut inputs.history {
            history.exchange(figure.key, lineage, &mut instance, &inputs.renderer.poser.ring);
        }
        inputs.renderer.instances.push(instance);
        self.group_of.push(group);
        Ok(())
    }

    #[cold]
    fn add_group(
        &mut self,
        key: GroupKey,
        model: &'a Model,
        inputs: &mut CrowdInputs<'_>,
    ) -> Result<u32> {
        let submeshes = inputs.models.submeshes(inputs.gpu, model)?.to_vec();
        let levels = model.skin().map_or(&[][..], |skin| &skin.levels);
        let four = |some: &[SkinLevel]| {
            Vec4::from([0, 1, 2, 3].map(|at| some.get(at).map_or(f32::NAN, |level| level.error)))
        };
        let errors = levels[1..].chunks(4).map(four).collect();
        self.numbers.insert(key, self.groups.len() as u32);
        self.groups.push(FigureGroup {
            key,
            model,
            submeshes,
            errors,
            levels: vec![Vec::new(); levels.len()],
        });
        Ok(self.groups.len() as u32 - 1)
    }
}

/// A body, or one garment.
#[derive(Clone, Copy)]
struct Figure<'a> {
    key: FigureKey,
    model: &'a Model,
    lineage: Lineage,
    variant: ObjectVariant,
}
