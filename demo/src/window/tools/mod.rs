//! The editor's tools: what a press, a drag and a release of the left button do in the picture.
//! They edit through `rainshadow_edit` alone, as a host's own tools would.

pub mod brush;
pub mod garment;
pub mod gizmo;
pub mod place;
pub mod pointer;
pub mod select;
pub mod shots;
pub mod sketch;

use rainshadow::World;
use rainshadow::glam::DVec3;
use rainshadow_edit::Editor;

use crate::Result;
use brush::BrushTool;
use garment::GarmentBrush;
use place::Template;
use pointer::Pointer;
use select::Selection;
use sketch::{Line, Sketch};

/// What every tool works on.
pub struct Workbench<'a> {
    pub editor: &'a mut Editor,
    pub world: &'a mut World,
    pub pointer: Pointer,
}

pub enum Tool {
    Select,
    Brush,
    Place(Template),
    Draw(Sketch),
    /// The points so far.
    Measure(Vec<DVec3>),
    Garment(GarmentBrush),
}

/// What positions, angles and sizes are held to.
#[derive(Clone, Copy)]
pub struct Snapping {
    pub to_ground: bool,
    pub to_grid: bool,
    /// In metres.
    pub grid: f64,
}

impl Snapping {
    /// To a multiple of `step`, if the grid is on.
    pub fn round(&self, value: f64, step: f64) -> f64 {
        if self.to_grid { (value / step).round() * step } else { value }
    }

    /// In X and Z. It keeps its height above the ground.
    pub fn place(&self, at: DVec3, world: &World) -> DVec3 {
        let (terrain, [x, z]) =
            (world.terrain(), [at.x, at.z].map(|own| self.round(own, self.grid)));
        DVec3::new(x, at.y + terrain.height_at(x, z) - terrain.height_at(at.x, at.z), z)
    }
}

pub struct Tools {
    pub tool: Tool,
    pub selection: Selection,
    pub brush: BrushTool,
    pub snapping: Snapping,
    /// The camera path that takes new keys.
    pub path: String,
    /// Whether a tool has the button. If not, dragging looks around.
    is_held: bool,
}

impl Tools {
    pub fn new(world: &World) -> Self {
        Self {
            tool: Tool::Select,
            selection: Selection::default(),
            brush: BrushTool::new(world),
            snapping: Snapping { to_ground: true, to_grid: false, grid: 1.0 },
            path: world.paths().first().map_or("flight", |path| path.name()).into(),
            is_held: false,
        }
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn choose(&mut self, tool: Tool, bench: &mut Workbench<'_>) {
        self.let_go(bench);
        if let Tool::Garment(brush) = std::mem::replace(&mut self.tool, tool) {
            brush.put_away(bench.world);
        }
    }

    /// Returns whether the tool takes the drag that follows.
    pub fn press(&mut self, bench: &mut Workbench<'_>) -> Result<bool> {
        self.is_held = match self.tool {
            Tool::Select => self.selection.press(bench)?,
            Tool::Brush | Tool::Garment(_) => true,
            _ => false,
        };
        if !matches!(self.tool, Tool::Select) {
            self.drag(bench)?;
        }
        Ok(self.is_held)
    }

    /// As the pointer moves, and in every frame, as the camera may have.
    pub fn drag(&mut self, bench: &mut Workbench<'_>) -> Result<()> {
        let outcome = match &mut self.tool {
            _ if !self.is_held => Ok(()),
            Tool::Select => self.selection.drag(bench, self.snapping),
            Tool::Brush => self.brush.drag(bench),
            Tool::Garment(brush) => brush.drag(bench),
            _ => Ok(()),
        };
        outcome.inspect_err(|_| self.let_go(bench))
    }

    pub fn release(&mut self, bench: &mut Workbench<'_>) -> Result<()> {
        let outcome = match self.tool {
            Tool::Brush if self.is_held => self.brush.finish(bench),
            Tool::Select if self.is_held => {
                self.selection.finish(bench);
                Ok(())
            }
            _ => Ok(()),
        };
        self.let_go(bench);
        outcome
    }

    /// Ends a drag where it is.
    pub fn let_go(&mut self, bench: &mut Workbench<'_>) {
        if std::mem::take(&mut self.is_held) {
            bench.editor.end_gesture(bench.world);
        }
        if let Tool::Garment(brush) = &mut self.tool {
            brush.lift();
        }
        self.brush.lift();
        self.selection.let_go();
    }

    /// A press and a release in one place, which no tool took as a drag.
    pub fn click(&mut self, bench: &mut Workbench<'_>, shows_markers: bool) -> Result<()> {
        let hit = bench.pointer.hit(bench.world);
        match (&mut self.tool, hit) {
            (Tool::Select, _) => self.selection.click(bench, shows_markers),
            (Tool::Place(template), Some(hit)) => {
                self.selection.replace([template.place(bench, &hit, self.snapping)?]);
                if !bench.pointer.has_shift {
                    self.tool = Tool::Select;
                }
            }
            (Tool::Draw(sketch), _) => {
                let has_ended = sketch.add(bench, self.snapping);
                return if has_ended { self.confirm(bench) } else { Ok(()) };
            }
            (Tool::Measure(points), Some(hit)) => points.push(hit.position),
            _ => {}
        }
        Ok(())
    }

    /// Enter: ends a line.
    pub fn confirm(&mut self, bench: &mut Workbench<'_>) -> Result<()> {
        match &mut self.tool {
            Tool::Draw(sketch) => {
                let entry = sketch.finish(bench, self.selection.entries())?;
                self.selection.replace([entry]);
                self.tool = Tool::Select;
            }
            Tool::Measure(points) => points.clear(),
            _ => {}
        }
        Ok(())
    }

    /// Esc: gives up a drag, or else a line or a tool, or else the selection. Returns whether there was any.
    pub fn cancel(&mut self, bench: &mut Workbench<'_>) -> bool {
        if self.is_held {
            bench.editor.cancel_gesture(bench.world);
            self.let_go(bench);
        } else if !matches!(self.tool, Tool::Select) {
            self.choose(Tool::Select, bench);
        } else if !self.selection.entries().is_empty() {
            self.selection.replace([]);
        } else {
            return false;
        }
        true
    }

    /// Delete: the last point of a line that is being made, or else what is selected.
    pub fn delete(&mut self, bench: &mut Workbench<'_>) -> Result<()> {
        match &mut self.tool {
            Tool::Draw(Sketch { points, .. }) | Tool::Measure(points) => {
                points.pop();
                Ok(())
            }
            _ => self.selection.delete(bench),
        }
    }

    /// B: from selecting through every brush, and back.
    pub fn next_brush(&mut self, bench: &mut Workbench<'_>) {
        let now = matches!(self.tool, Tool::Brush).then_some(self.brush.kind);
        let next = following(&brush::BrushKind::ALL, now);
        self.choose(if next.is_some() { Tool::Brush } else { Tool::Select }, bench);
        self.brush.kind = next.unwrap_or(self.brush.kind);
    }

    /// J: the same through every line.
    pub fn next_line(&mut self, bench: &mut Workbench<'_>) {
        let now = if let Tool::Draw(sketch) = &self.tool { Some(sketch.line) } else { None };
        self.choose(
            following(&Line::ALL, now).map_or(Tool::Select, |line| Tool::Draw(Sketch::new(line))),
            bench,
        );
    }

    /// What it is doing, in a word or two, and how to go on.
    pub fn hint(&self) -> (String, &'static str) {
        match &self.tool {
            Tool::Select if self.selection.entries().is_empty() => {
                ("select".into(), "Click a thing to select it. Drag to look. H lists the keys")
            }
            Tool::Select => (
                format!("{} selected", self.selection.entries().len()),
                "Drag a handle. G changes the gizmo, and Shift adds more",
            ),
            Tool::Brush if self.brush.kind == brush::BrushKind::Ramp => {
                ("ramp".into(), "Drag from one end to the other. The right button looks")
            }
            Tool::Brush => (
                format!("{:?}", self.brush.kind).to_lowercase(),
                "Hold or drag to paint. The right button looks",
            ),
            Tool::Place(template) => (
                format!("placing {}", template.label),
                "Click to place it, with Shift for more. Esc stops",
            ),
            Tool::Draw(sketch) => (
                format!("{:?} of {}", sketch.line, sketch.points.len()).to_lowercase(),
                "Click each point. Enter ends it, Delete takes one back",
            ),
            Tool::Measure(_) => {
                ("measure".into(), "Click each point. Enter starts again, Esc stops")
            }
            Tool::Garment(_) => {
                ("garment".into(), "Drag over the cloth to paint. The right button looks")
            }
        }
    }
}

/// The first after none, and none after the last.
fn following<T: Copy + PartialEq>(all: &[T], now: Option<T>) -> Option<T> {
    all.get(all.iter().position(|own| Some(*own) == now).map_or(0, |index| index + 1)).copied()
}
