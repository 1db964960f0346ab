//! The selection, and dragging it by its gizmo or by its points.

use rainshadow::World;
use rainshadow::glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use rainshadow_edit::{Adjustment, ControlPoint, Editor, Entry, Grab};

use super::gizmo::{Gizmo, GizmoKind, Handle, carried};
use super::pointer::Pointer;
use super::{Snapping, Workbench};
use crate::Result;

/// In logical pixels: how near a marker or a point a press must be, and how far apart a box's rays are.
pub const REACH: f64 = 9.0;
const RAY_SPACING: f64 = 6.0;
const MOST_MARKERS: usize = 150;

enum Drag {
    Gizmo {
        gizmo: Gizmo,
        handle: Handle,
        grab: Grab,
        start: Pointer,
    },
    Point {
        entry: Entry,
        number: usize,
        from: DVec3,
        start: Pointer,
    },
    /// From this pixel.
    Box(DVec2),
}

/// A handle on a line: one of its points, or the middle of the stretch after one.
#[derive(Clone, Copy)]
pub struct PointHandle {
    pub number: usize,
    pub position: DVec3,
    pub is_between: bool,
}

#[derive(Default)]
pub struct Selection {
    entries: Vec<Entry>,
    pub gizmo_kind: GizmoKind,
    /// Of the one entry's points, the one that Delete removes.
    pub point: Option<usize>,
    drag: Option<Drag>,
    /// The editor's outline revision, the world's edition and the gizmo as they last were.
    kept: Option<([u64; 2], Option<Gizmo>)>,
}

/// The nearest of those that are shown. The higher the camera is, the farther they reach.
pub fn markers(editor: &Editor, world: &World, pointer: &Pointer) -> Vec<(Entry, DVec3)> {
    let eye = pointer.camera.position;
    let reach = 150.0 + 4.0 * (eye.y - world.terrain().height_at(eye.x, eye.z)).max(0.0);
    let mut all = editor.markers(world, eye.xz(), reach);
    all.retain(|(_, at)| at.distance(eye) > 2.0 && pointer.project(*at).is_some());
    all.sort_by(|a, b| a.1.distance_squared(eye).total_cmp(&b.1.distance_squared(eye)));
    all.truncate(MOST_MARKERS);
    all
}

impl Selection {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn replace(&mut self, entries: impl IntoIterator<Item = Entry>) {
        (self.entries, self.point, self.kept) = (entries.into_iter().collect(), None, None);
    }

    /// Adds them, or takes them out if the first is in already.
    pub fn toggle(&mut self, entries: &[Entry]) {
        let adds = entries.first().is_some_and(|first| !self.entries.contains(first));
        let others = self.entries.iter().filter(|own| !entries.contains(own));
        self.replace(Vec::from_iter(others.chain(entries.iter().filter(|_| adds)).copied()));
    }

    /// Before each frame: drops what has gone, and puts the gizmo where the rest is.
    pub fn follow(&mut self, editor: &Editor, world: &World) {
        let now = [editor.revision(), world.edition()];
        if self.kept.is_some_and(|(then, _)| then == now) {
            return;
        }
        self.entries.retain(|entry| editor.label(*entry).is_some());
        let own_axes = match self.entries[..] {
            [one] => editor.pose(world, one).map_or(DQuat::IDENTITY, |pose| pose.rotation),
            _ => DQuat::IDENTITY,
        };
        let gizmo = editor.grab(world, &self.entries).map(|grab| Gizmo {
            kind: self.gizmo_kind,
            pivot: grab.pivot(),
            own_axes,
        });
        self.kept = Some((now, gizmo));
    }

    pub fn gizmo(&self) -> Option<Gizmo> {
        self.kept?.1.map(|gizmo| Gizmo { kind: self.gizmo_kind, ..gizmo })
    }

    /// The handle that is held, or else the one under the pointer.
    pub fn lit_handle(&self, pointer: &Pointer) -> Option<Handle> {
        match &self.drag {
            Some(Drag::Gizmo { handle, .. }) => Some(*handle),
            Some(_) => None,
            None => self.gizmo()?.handle_at(pointer),
        }
    }

    pub fn box_corner(&self) -> Option<DVec2> {
        if let Some(Drag::Box(corner)) = self.drag { Some(corner) } else { None }
    }

    /// Only a single entry has them. Its position has the gizmo instead.
    pub fn point_handles(&self, editor: &Editor, world: &World) -> Vec<PointHandle> {
        let [entry] = self.entries[..] else { return Vec::new() };
        let points = editor.points(world, entry);
        let has_handle = |point: &ControlPoint| points.len() > 1 && point.key != "position";
        let own = points.iter().enumerate().filter(|(_, point)| has_handle(point));
        let own = own.map(|(number, point)| PointHandle {
            number,
            position: point.position,
            is_between: false,
        });
        let line = Vec::from_iter(points.iter().enumerate().filter(|(_, point)| point.is_in_line));
        let next = line.iter().skip(1).chain(line.first().filter(|_| editor.is_outline(entry)));
        let between = line.iter().zip(next).map(|((number, from), (_, to))| {
            let middle = from.position.midpoint(to.position);
            PointHandle {
                number: *number,
                position: middle.with_y(world.terrain().height_at(middle.x, middle.z)),
                is_between: true,
            }
        });
        own.chain(between).collect()
    }

    /// Returns whether it has taken hold of something.
    pub fn press(
        &mut self,
        Workbench { editor, world, pointer }: &mut Workbench<'_>,
    ) -> Result<bool> {
        self.follow(editor, world);
        let (start, handles) = (*pointer, self.point_handles(editor, world));
        let point =
            handles.into_iter().find(|handle| pointer.distance_to(handle.position) <= REACH);
        let gizmo = self.gizmo().and_then(|gizmo| Some((gizmo, gizmo.handle_at(pointer)?)));
        self.drag = match (point, gizmo) {
            _ if pointer.has_shift => Some(Drag::Box(pointer.pixel)),
            (Some(PointHandle { number, position, is_between }), _) => {
                let entry = self.entries[0];
                editor.begin_gesture();
                if is_between {
                    editor
                        .insert_point(world, entry, number, position)
                        .inspect_err(|_| editor.cancel_gesture(world))?;
                }
                let number = *self.point.insert(number + usize::from(is_between));
                Some(Drag::Point { entry, number, from: position, start })
            }
            (None, Some((gizmo, handle))) => editor.grab(world, &self.entries).map(|grab| {
                editor.begin_gesture();
                self.point = None;
                Drag::Gizmo { gizmo, handle, grab, start }
            }),
            (None, None) => None,
        };
        Ok(self.drag.is_some())
    }

    pub fn drag(
        &mut self,
        Workbench { editor, world, pointer }: &mut Workbench<'_>,
        snapping: Snapping,
    ) -> Result<()> {
        // A press alone must not snap anything to the grid.
        let has_moved =
            |start: &Pointer| start.pixel != pointer.pixel || start.camera != pointer.camera;
        match &self.drag {
            Some(Drag::Gizmo { gizmo, handle, grab, start }) if has_moved(start) => {
                let adjustment = gizmo.adjustment(*handle, [start, pointer], snapping, world);
                adjustment
                    .into_iter()
                    .try_for_each(|adjustment| editor.adjust(world, grab, adjustment))?;
            }
            Some(Drag::Point { entry, number, from, start }) if has_moved(start) => {
                let to = carried(pointer, *from, true, world).map(|to| snapping.place(to, world));
                to.into_iter().try_for_each(|to| editor.move_point(world, *entry, *number, to))?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends a box, which adds the objects that show within it and the markers that lie in it.
    pub fn finish(&mut self, bench: &mut Workbench<'_>) {
        let (Some(corner), pointer) = (self.box_corner(), bench.pointer) else { return };
        let (min, max) = (corner.min(pointer.pixel), corner.max(pointer.pixel));
        if (max - min).max_element() < REACH * pointer.scale {
            return self.click(bench, true);
        }
        let (editor, world) = (&*bench.editor, &*bench.world);
        let count = ((max - min) / (RAY_SPACING * pointer.scale))
            .ceil()
            .clamp(DVec2::ONE, DVec2::splat(100.0));
        let cells = (0..count.y as u32)
            .flat_map(|y| (0..count.x as u32).map(move |x| DVec2::new(x.into(), y.into())));
        let objects = cells.filter_map(|cell| {
            editor.entry_of(
                Pointer { pixel: min + (cell + 0.5) / count * (max - min), ..pointer }
                    .hit(world)?
                    .id?,
            )
        });
        let is_within =
            |at: &DVec3| pointer.project(*at).is_some_and(|pixel| pixel.clamp(min, max) == pixel);
        let marked = markers(editor, world, &pointer).into_iter().filter(|(_, at)| is_within(at));
        let all = self.entries.iter().copied().chain(objects).chain(marked.map(|(entry, _)| entry));
        self.replace(std::collections::BTreeSet::from_iter(all));
    }

    pub fn let_go(&mut self) {
        self.drag = None;
    }

    /// A marker comes before what lies behind it. A thing brings its group, unless Alt is held.
    pub fn click(
        &mut self,
        Workbench { editor, world, pointer }: &mut Workbench<'_>,
        shows_markers: bool,
    ) {
        let near = if shows_markers { markers(editor, world, pointer) } else { Vec::new() };
        let near = near
            .into_iter()
            .map(|(entry, at)| (entry, pointer.distance_to(at)))
            .filter(|(_, distance)| *distance <= REACH);
        let (origin, direction) = pointer.ray();
        let picked = near
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(entry, _)| entry)
            .or_else(|| editor.pick(world, origin, direction));
        let all = picked.map_or(Vec::new(), |entry| {
            if pointer.has_alt { vec![entry] } else { editor.group_of(entry) }
        });
        if pointer.has_shift { self.toggle(&all) } else { self.replace(all) }
    }

    pub fn delete(&mut self, Workbench { editor, world, .. }: &mut Workbench<'_>) -> Result<()> {
        match (self.point.take(), &self.entries[..]) {
            (Some(point), [entry]) => editor.remove_point(world, *entry, point)?,
            (_, []) => {}
            _ => {
                editor.remove(world, &self.entries)?;
                self.replace([]);
            }
        }
        Ok(())
    }

    /// The copies lie a little to the right in the picture, so that they can be told from the originals.
    pub fn duplicate(
        &mut self,
        Workbench { editor, world, pointer }: &mut Workbench<'_>,
        snapping: Snapping,
    ) -> Result<()> {
        editor.begin_gesture();
        let copied = editor.duplicate(world, &self.entries).and_then(|copies| {
            if let Some(grab) = editor.grab(world, &copies) {
                let right = (pointer.camera.orientation * DVec3::X).with_y(0.0)
                    * 40.0
                    * pointer.scale
                    * pointer.metres_per_pixel(grab.pivot());
                let shift =
                    (snapping.place(grab.pivot() + right, world) - grab.pivot()).with_y(0.0);
                editor.adjust(world, &grab, Adjustment::shift(shift).following_ground(true))?;
            }
            Ok(copies)
        });
        if copied.is_ok() {
            editor.end_gesture(world)
        } else {
            editor.cancel_gesture(world)
        }
        self.replace(copied?);
        Ok(())
    }

    pub fn land(&self, Workbench { editor, world, .. }: &mut Workbench<'_>) -> Result<()> {
        let grab = editor.grab(world, &self.entries);
        Ok(grab.into_iter().try_for_each(|grab| editor.adjust(world, &grab, Adjustment::land()))?)
    }
}
