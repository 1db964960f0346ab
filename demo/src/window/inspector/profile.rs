//! A graph of the latest frames, each a stack of its passes' GPU times.

use std::collections::VecDeque;

use egui::{Color32, Rect, RichText, Sense, Ui, vec2};

use super::{Readings, table};

const FRAMES: usize = 96;

/// In milliseconds.
struct FrameSample {
    interval: f32,
    passes: Vec<(&'static str, f32)>,
}

#[derive(Default)]
pub struct Profile {
    frames: VecDeque<FrameSample>,
    /// In order of first appearance, which gives each its colour.
    names: Vec<&'static str>,
}

impl Profile {
    pub fn record(&mut self, readings: &Readings<'_>) {
        let passes = readings.measurements.passes.iter();
        let passes = Vec::from_iter(passes.map(|(name, time)| (*name, time.as_secs_f32() * 1e3)));
        for (name, _) in &passes {
            if !self.names.contains(name) {
                self.names.push(name);
            }
        }
        self.frames.truncate(FRAMES - 1);
        self.frames
            .push_front(FrameSample { interval: readings.interval.as_secs_f32() * 1e3, passes });
    }

    fn colour(&self, name: &str) -> Color32 {
        const GOLDEN_TURN: f32 = 0.382;
        let index = self.names.iter().position(|known| *known == name).unwrap_or(0);
        egui::ecolor::Hsva::new((index as f32 * GOLDEN_TURN).fract(), 0.75, 0.85, 1.0).into()
    }

    pub fn show(&self, ui: &mut Ui, readings: &Readings<'_>) {
        let mut intervals = Vec::from_iter(self.frames.iter().map(|frame| frame.interval));
        intervals.sort_by(f32::total_cmp);
        let (median, worst) = (intervals[intervals.len() / 2], intervals[intervals.len() - 1]);
        ui.label(format!("A frame takes {median:.1} ms, and {worst:.1} at worst"));
        let (response, painter) =
            ui.allocate_painter(vec2(ui.available_width(), 90.0), Sense::hover());
        let (area, top) = (response.rect, worst.min(2.5 * median).max(0.1));
        painter.rect_filled(area, 0.0, Color32::from_gray(10));
        for (age, frame) in self.frames.iter().enumerate() {
            let x = |age: usize| area.right() - area.width() * age as f32 / FRAMES as f32;
            let y = |time: f32| area.bottom() - area.height() * time / top;
            let bar = |from, to| Rect::from_x_y_ranges(x(age + 1)..=x(age), y(to)..=y(from));
            painter.rect_filled(bar(0.0, frame.interval), 0.0, Color32::from_gray(60));
            frame.passes.iter().fold(0.0, |below, (name, time)| {
                painter.rect_filled(bar(below, below + time), 0.0, self.colour(name));
                below + time
            });
        }
        if self.names.is_empty() {
            ui.label("This device has no timestamps, so its passes are not timed.");
        }
        let mean = |name: &'static str| {
            let all = self.frames.iter().take(16).flat_map(|frame| &frame.passes);
            let sum: f32 = all.filter(|pass| pass.0 == name).map(|pass| pass.1).sum();
            (name, sum / self.frames.len().min(16) as f32)
        };
        let mut means = Vec::from_iter(self.names.iter().copied().map(mean));
        means.sort_by(|a, b| b.1.total_cmp(&a.1));
        egui::Grid::new("passes").striped(true).show(ui, |ui| {
            for (name, time) in means.into_iter().filter(|(_, time)| *time > 0.0) {
                ui.label(RichText::new(name).color(self.colour(name)));
                ui.label(format!("{time:.2} ms"));
                ui.end_row();
            }
        });
        ui.separator();
        let stats = readings.stats;
        let counts = [
            ("Terrain triangles", stats.terrain_triangles),
            ("Object triangles", stats.object_triangles),
            ("Plants near the view", stats.plants_considered),
        ];
        table(ui, "counts", counts.map(|(name, count)| (name, count.to_string())));
    }
}
