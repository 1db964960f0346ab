//! The memory view: each block of each pool as a bar, in which every range has its owner's colour and gaps are dark.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use egui::{Color32, Rect, Sense, Ui, vec2};

use super::{Readings, mebibytes};

/// One buffer or heap, with the owner of each range that is in use.
pub struct Block {
    pub pool: &'static str,
    pub bytes: u64,
    pub ranges: Vec<(Range<u64>, String)>,
}

impl Block {
    /// The renderer's own pools, and then the device's heaps, which hold those too. Metal does not tell of its heaps.
    pub fn all(
        renderer: &rainshadow::Renderer,
        world: &rainshadow::World,
        device: &rainshadow::wgpu::Device,
    ) -> Vec<Self> {
        let own = renderer.memory_blocks(world).into_iter().map(|block| Self {
            pool: block.pool,
            bytes: block.bytes,
            ranges: block.ranges,
        });
        let report = device.generate_allocator_report();
        let heaps = report.iter().flat_map(|report| {
            report.blocks.iter().map(|block| {
                let all = report.allocations[block.allocations.clone()].iter();
                let mut ranges = Vec::from_iter(
                    all.map(|own| (own.offset..own.offset + own.size, own.name.clone())),
                );
                ranges.sort_by_key(|(range, _)| range.start);
                Self { pool: "the device", bytes: block.size, ranges }
            })
        });
        own.chain(heaps).collect()
    }

    fn used(&self) -> u64 {
        self.ranges.iter().map(|(range, _)| range.end - range.start).sum()
    }

    fn largest_gap(&self) -> u64 {
        let ends = [0].into_iter().chain(self.ranges.iter().map(|(range, _)| range.end));
        let starts = self.ranges.iter().map(|(range, _)| range.start).chain([self.bytes]);
        ends.zip(starts).map(|(end, start)| start.saturating_sub(end)).max().unwrap_or(0)
    }
}

#[derive(Default)]
pub struct MemoryView {
    /// The owner whose ranges stand out.
    traced: Option<String>,
}

impl MemoryView {
    pub fn show(&mut self, ui: &mut Ui, Readings { blocks, stats, .. }: &Readings<'_>) {
        ui.label(format!(
            "Cells take {} of {}.",
            mebibytes(stats.streaming.bytes),
            mebibytes(stats.streaming.bytes_budget)
        ));
        ui.weak("Each bar is a block, and its dark parts are free. Point at a part to see its owner, and click to trace that.");
        for pool in blocks.chunk_by(|a, b| a.pool == b.pool) {
            let [used, held] = [Block::used, |block: &Block| block.bytes]
                .map(|of| pool.iter().map(of).sum::<u64>());
            let gap = pool.iter().map(Block::largest_gap).max().unwrap_or(0);
            ui.separator();
            ui.strong(format!("{}: {} of {}", pool[0].pool, mebibytes(used), mebibytes(held)));
            ui.weak(format!(
                "{} free, with {} in the largest gap",
                mebibytes(held - used),
                mebibytes(gap)
            ));
            pool.iter().for_each(|block| self.show_block(ui, block));
            let mut owners = BTreeMap::<&str, u64>::new();
            pool.iter().flat_map(|block| &block.ranges).for_each(|(range, owner)| {
                *owners.entry(owner).or_default() += range.end - range.start
            });
            let mut owners = Vec::from_iter(owners);
            owners.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
            egui::CollapsingHeader::new("By owner").id_salt(pool[0].pool).show(ui, |ui| {
                for (owner, bytes) in owners.into_iter().take(60) {
                    let text = egui::RichText::new(format!("{owner}: {}", size(bytes)))
                        .color(colour_of(owner));
                    if ui.selectable_label(self.traced.as_deref() == Some(owner), text).clicked() {
                        self.trace(Some(owner));
                    }
                }
            });
        }
    }

    fn trace(&mut self, owner: Option<&str>) {
        self.traced = owner.filter(|_| self.traced.as_deref() != owner).map(Into::into);
    }

    fn show_block(&mut self, ui: &mut Ui, block: &Block) {
        const FIGURES: f32 = 92.0;
        let (whole, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 13.0), Sense::click());
        let (bar, painter) = (whole.with_max_x(whole.max.x - FIGURES), ui.painter());
        let x = |byte: u64| bar.left() + bar.width() * (byte as f64 / block.bytes as f64) as f32;
        painter.rect_filled(bar, 0.0, Color32::from_gray(8));
        for (range, owner) in &block.ranges {
            let colour = if self.traced.as_ref().is_none_or(|traced| traced == owner) {
                colour_of(owner)
            } else {
                Color32::from_gray(70)
            };
            painter.add(
                egui::epaint::RectShape::filled(
                    Rect::from_x_y_ranges(x(range.start)..=x(range.end), bar.y_range()),
                    0.0,
                    colour,
                )
                .with_round_to_pixels(false),
            );
        }
        let figures =
            format!("{}% of {}", 100 * block.used() / block.bytes.max(1), size(block.bytes));
        painter.text(
            whole.right_center(),
            egui::Align2::RIGHT_CENTER,
            figures,
            egui::FontId::proportional(11.0),
            ui.visuals().text_color(),
        );
        let Some(pointer) = response.hover_pos() else { return };
        let under = block
            .ranges
            .iter()
            .find(|(range, _)| (x(range.start) - 0.5..=x(range.end) + 0.5).contains(&pointer.x));
        if response.clicked() {
            self.trace(under.map(|(_, owner)| owner.as_str()));
        }
        response.on_hover_text_at_pointer(under.map_or("free".into(), |(range, owner)| {
            format!("{owner}: {}", size(range.end - range.start))
        }));
    }
}

fn size(bytes: u64) -> String {
    if bytes < 1 << 20 {
        format!("{} KiB", bytes.div_ceil(1024))
    } else {
        mebibytes(bytes).replace(".0", "")
    }
}

fn colour_of(owner: &str) -> Color32 {
    let mut hasher = DefaultHasher::new();
    owner.hash(&mut hasher);
    egui::ecolor::Hsva::new((hasher.finish() % 360) as f32 / 360.0, 0.7, 0.8, 1.0).into()
}
