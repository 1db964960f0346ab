//! A release's API, as written by `scripts/freeze-api`. Never edit it: an error here means that
//! programs written against that release no longer compile.

use crate::{Exactly, exactly};

const _: () = {
    fn shape(it: &rainshadow::Brush) {
        match it {
            rainshadow::Brush::Plants(_0) => { let _: Exactly<Option<String>> = exactly(_0); }
            rainshadow::Brush::Layer(_0) => { let _: Exactly<String> = exactly(_0); }
            rainshadow::Brush::Raise => {  }
            rainshadow::Brush::Smooth => {  }
            rainshadow::Brush::Flatten(_0) => { let _: Exactly<f64> = exactly(_0); }
            rainshadow::Brush::Decal(_0) => { let _: Exactly<String> = exactly(_0); }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Brush: std::clone::Clone,
        rainshadow::Brush: std::cmp::PartialEq,
        rainshadow::Brush: std::fmt::Debug,
        rainshadow::Brush: std::marker::Send,
        rainshadow::Brush: std::marker::Sync,
        rainshadow::Brush: std::marker::Unpin,
        rainshadow::Brush: std::panic::RefUnwindSafe,
        rainshadow::Brush: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Camera) {
        let rainshadow::Camera { position, orientation, projection, .. } = it;
        let _: Exactly<rainshadow::glam::DVec3> = exactly(position);
        let _: Exactly<rainshadow::glam::DQuat> = exactly(orientation);
        let _: Exactly<rainshadow::Projection> = exactly(projection);
    }
    fn look_at(position: rainshadow::glam::DVec3, target: rainshadow::glam::DVec3) -> rainshadow::Camera { rainshadow::Camera::look_at(position, target) }
    fn top_down(position: rainshadow::glam::DVec3, width: f64) -> rainshadow::Camera { rainshadow::Camera::top_down(position, width) }
    fn with_fov(this: rainshadow::Camera, fov: f64) -> rainshadow::Camera { rainshadow::Camera::with_fov(this, fov) }
    fn forward<'this>(this: &'this rainshadow::Camera) -> rainshadow::glam::DVec3 { rainshadow::Camera::forward(this) }
    fn ray<'this>(this: &'this rainshadow::Camera, pixel: rainshadow::glam::DVec2, size: [u32; 2]) -> (rainshadow::glam::DVec3, rainshadow::glam::DVec3) { rainshadow::Camera::ray(this, pixel, size) }
    fn validate<'this>(this: &'this rainshadow::Camera) -> Result<(), rainshadow::WorldError> { rainshadow::Camera::validate(this) }
    fn traits() where
        rainshadow::Camera: std::clone::Clone,
        rainshadow::Camera: std::cmp::PartialEq,
        rainshadow::Camera: std::fmt::Debug,
        rainshadow::Camera: std::marker::Copy,
        rainshadow::Camera: std::marker::Send,
        rainshadow::Camera: std::marker::Sync,
        rainshadow::Camera: std::marker::Unpin,
        rainshadow::Camera: std::panic::RefUnwindSafe,
        rainshadow::Camera: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Cell) {
        let rainshadow::Cell { .. } = it;
    }
    fn id<'this>(this: &'this rainshadow::Cell) -> rainshadow::CellId { rainshadow::Cell::id(this) }
    fn place<'this>(this: &'this rainshadow::Cell) -> [i32; 2] { rainshadow::Cell::place(this) }
    fn items<'this>(this: &'this rainshadow::Cell) -> &'this [rainshadow::Item] { rainshadow::Cell::items(this) }
    fn decoded<'this, T: rainshadow::ItemKind>(this: &'this rainshadow::Cell) -> impl std::iter::Iterator<Item = &'this T> { rainshadow::Cell::decoded::<T>(this) }
    fn traits() where
        rainshadow::Cell: std::clone::Clone,
        rainshadow::Cell: std::fmt::Debug,
        rainshadow::Cell: std::marker::Send,
        rainshadow::Cell: std::marker::Sync,
        rainshadow::Cell: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::CellEvent) {
        match it {
            rainshadow::CellEvent::Loaded(_0) => { let _: Exactly<rainshadow::Cell> = exactly(_0); }
            rainshadow::CellEvent::Unloaded(_0) => { let _: Exactly<rainshadow::CellId> = exactly(_0); }
            rainshadow::CellEvent::Failed { message, .. } => { let _: Exactly<String> = exactly(message); }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::CellEvent: std::clone::Clone,
        rainshadow::CellEvent: std::fmt::Debug,
        rainshadow::CellEvent: std::marker::Send,
        rainshadow::CellEvent: std::marker::Sync,
        rainshadow::CellEvent: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::CellId) {
        let rainshadow::CellId { .. } = it;
    }
    fn traits() where
        rainshadow::CellId: std::clone::Clone,
        rainshadow::CellId: std::cmp::Eq,
        rainshadow::CellId: std::cmp::Ord,
        rainshadow::CellId: std::cmp::PartialEq,
        rainshadow::CellId: std::cmp::PartialOrd,
        rainshadow::CellId: std::fmt::Debug,
        rainshadow::CellId: std::hash::Hash,
        rainshadow::CellId: std::marker::Copy,
        rainshadow::CellId: std::marker::Send,
        rainshadow::CellId: std::marker::Sync,
        rainshadow::CellId: std::marker::Unpin,
        rainshadow::CellId: std::panic::RefUnwindSafe,
        rainshadow::CellId: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::CellState) {
        match it {
            rainshadow::CellState::Hidden => {  }
            rainshadow::CellState::Merged => {  }
            rainshadow::CellState::Proxy => {  }
            rainshadow::CellState::Leaving => {  }
            rainshadow::CellState::Loaded => {  }
            rainshadow::CellState::Loading => {  }
            rainshadow::CellState::Damaged => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::CellState: std::clone::Clone,
        rainshadow::CellState: std::cmp::Eq,
        rainshadow::CellState: std::cmp::PartialEq,
        rainshadow::CellState: std::fmt::Debug,
        rainshadow::CellState: std::marker::Copy,
        rainshadow::CellState: std::marker::Send,
        rainshadow::CellState: std::marker::Sync,
        rainshadow::CellState: std::marker::Unpin,
        rainshadow::CellState: std::panic::RefUnwindSafe,
        rainshadow::CellState: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::CellSummary) {
        let rainshadow::CellSummary { centre, size, state, .. } = it;
        let _: Exactly<rainshadow::glam::DVec2> = exactly(centre);
        let _: Exactly<f64> = exactly(size);
        let _: Exactly<rainshadow::CellState> = exactly(state);
    }
    fn traits() where
        rainshadow::CellSummary: std::clone::Clone,
        rainshadow::CellSummary: std::cmp::PartialEq,
        rainshadow::CellSummary: std::fmt::Debug,
        rainshadow::CellSummary: std::marker::Copy,
        rainshadow::CellSummary: std::marker::Send,
        rainshadow::CellSummary: std::marker::Sync,
        rainshadow::CellSummary: std::marker::Unpin,
        rainshadow::CellSummary: std::panic::RefUnwindSafe,
        rainshadow::CellSummary: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Compression) {
        match it {
            rainshadow::Compression::Auto => {  }
            rainshadow::Compression::Bc => {  }
            rainshadow::Compression::None => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Compression: std::clone::Clone,
        rainshadow::Compression: std::cmp::Eq,
        rainshadow::Compression: std::cmp::PartialEq,
        rainshadow::Compression: std::default::Default,
        rainshadow::Compression: std::fmt::Debug,
        rainshadow::Compression: std::marker::Copy,
        rainshadow::Compression: std::marker::Send,
        rainshadow::Compression: std::marker::Sync,
        rainshadow::Compression: std::marker::Unpin,
        rainshadow::Compression: std::panic::RefUnwindSafe,
        rainshadow::Compression: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Dab) {
        let rainshadow::Dab { .. } = it;
    }
    fn new(brush: rainshadow::Brush, centre: rainshadow::glam::DVec2, radius: f64) -> rainshadow::Dab { rainshadow::Dab::new(brush, centre, radius) }
    fn strength(this: rainshadow::Dab, strength: f64) -> rainshadow::Dab { rainshadow::Dab::strength(this, strength) }
    fn rotation(this: rainshadow::Dab, degrees: f64) -> rainshadow::Dab { rainshadow::Dab::rotation(this, degrees) }
    fn traits() where
        rainshadow::Dab: std::clone::Clone,
        rainshadow::Dab: std::cmp::PartialEq,
        rainshadow::Dab: std::fmt::Debug,
        rainshadow::Dab: std::marker::Send,
        rainshadow::Dab: std::marker::Sync,
        rainshadow::Dab: std::marker::Unpin,
        rainshadow::Dab: std::panic::RefUnwindSafe,
        rainshadow::Dab: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Decal) {
        let rainshadow::Decal { .. } = it;
    }
    fn new(material: impl std::convert::Into<rainshadow::Material>) -> rainshadow::Decal { rainshadow::Decal::new(material) }
    fn mesh(this: rainshadow::Decal, mesh: rainshadow::Mesh) -> rainshadow::Decal { rainshadow::Decal::mesh(this, mesh) }
    fn at(this: rainshadow::Decal, x: f64, z: f64) -> rainshadow::Decal { rainshadow::Decal::at(this, x, z) }
    fn size(this: rainshadow::Decal, x: f64, z: f64) -> rainshadow::Decal { rainshadow::Decal::size(this, x, z) }
    fn rotation(this: rainshadow::Decal, degrees: f64) -> rainshadow::Decal { rainshadow::Decal::rotation(this, degrees) }
    fn order(this: rainshadow::Decal, order: i32) -> rainshadow::Decal { rainshadow::Decal::order(this, order) }
    fn traits() where
        rainshadow::Decal: std::clone::Clone,
        rainshadow::Decal: std::fmt::Debug,
        rainshadow::Decal: std::marker::Send,
        rainshadow::Decal: std::marker::Sync,
        rainshadow::Decal: std::marker::Unpin,
        rainshadow::Decal: std::panic::RefUnwindSafe,
        rainshadow::Decal: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::DecalId) {
        let rainshadow::DecalId { .. } = it;
    }
    fn traits() where
        rainshadow::DecalId: std::clone::Clone,
        rainshadow::DecalId: std::cmp::Eq,
        rainshadow::DecalId: std::cmp::PartialEq,
        rainshadow::DecalId: std::fmt::Debug,
        rainshadow::DecalId: std::hash::Hash,
        rainshadow::DecalId: std::marker::Copy,
        rainshadow::DecalId: std::marker::Send,
        rainshadow::DecalId: std::marker::Sync,
        rainshadow::DecalId: std::marker::Unpin,
        rainshadow::DecalId: std::panic::RefUnwindSafe,
        rainshadow::DecalId: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Error) {
        match it {
            rainshadow::Error::World(_0) => { let _: Exactly<rainshadow::WorldError> = exactly(_0); }
            rainshadow::Error::Invalid(_0) => { let _: Exactly<String> = exactly(_0); }
            rainshadow::Error::Unsupported(_0) => { let _: Exactly<String> = exactly(_0); }
            rainshadow::Error::Shader(_0) => { let _: Exactly<String> = exactly(_0); }
            rainshadow::Error::Gpu(_0) => { let _: Exactly<String> = exactly(_0); }
            rainshadow::Error::DeviceLost => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Error: std::convert::From<rainshadow::WorldError>,
        rainshadow::Error: std::error::Error,
        rainshadow::Error: std::fmt::Debug,
        rainshadow::Error: std::fmt::Display,
        rainshadow::Error: std::marker::Send,
        rainshadow::Error: std::marker::Sync,
        rainshadow::Error: std::marker::Unpin,
        rainshadow::Error: std::panic::RefUnwindSafe,
        rainshadow::Error: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Event) {
        match it {
            rainshadow::Event::Strike(_0) => { let _: Exactly<rainshadow::Strike> = exactly(_0); }
            rainshadow::Event::Thunder(_0) => { let _: Exactly<rainshadow::Thunder> = exactly(_0); }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Event: std::clone::Clone,
        rainshadow::Event: std::cmp::PartialEq,
        rainshadow::Event: std::fmt::Debug,
        rainshadow::Event: std::marker::Copy,
        rainshadow::Event: std::marker::Send,
        rainshadow::Event: std::marker::Sync,
        rainshadow::Event: std::marker::Unpin,
        rainshadow::Event: std::panic::RefUnwindSafe,
        rainshadow::Event: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::FileInfo) {
        match it {
            rainshadow::FileInfo::Heightmap { size, range, mean, voids, metres, location, .. } => { let _: Exactly<[u32; 2]> = exactly(size); let _: Exactly<[f64; 2]> = exactly(range); let _: Exactly<f64> = exactly(mean); let _: Exactly<u64> = exactly(voids); let _: Exactly<Option<rainshadow::glam::DVec2>> = exactly(metres); let _: Exactly<Option<[f64; 2]>> = exactly(location); }
            rainshadow::FileInfo::Texture { size, levels, encoding, .. } => { let _: Exactly<[u32; 2]> = exactly(size); let _: Exactly<u32> = exactly(levels); let _: Exactly<String> = exactly(encoding); }
            rainshadow::FileInfo::Model { triangles, bounds, .. } => { let _: Exactly<u64> = exactly(triangles); let _: Exactly<[rainshadow::glam::DVec3; 2]> = exactly(bounds); }
            rainshadow::FileInfo::World { metres, height_range, layers, decals, objects, cells, data_layers, shots, .. } => { let _: Exactly<rainshadow::glam::DVec2> = exactly(metres); let _: Exactly<[f64; 2]> = exactly(height_range); let _: Exactly<Vec<String>> = exactly(layers); let _: Exactly<u64> = exactly(decals); let _: Exactly<u64> = exactly(objects); let _: Exactly<u64> = exactly(cells); let _: Exactly<Vec<String>> = exactly(data_layers); let _: Exactly<Vec<String>> = exactly(shots); }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::FileInfo: std::clone::Clone,
        rainshadow::FileInfo: std::fmt::Debug,
        rainshadow::FileInfo: std::marker::Send,
        rainshadow::FileInfo: std::marker::Sync,
        rainshadow::FileInfo: std::marker::Unpin,
        rainshadow::FileInfo: std::panic::RefUnwindSafe,
        rainshadow::FileInfo: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::FileKind) {
        match it {
            rainshadow::FileKind::Heightmap => {  }
            rainshadow::FileKind::Texture => {  }
            rainshadow::FileKind::Model => {  }
            rainshadow::FileKind::World => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::FileKind: std::clone::Clone,
        rainshadow::FileKind: std::cmp::Eq,
        rainshadow::FileKind: std::cmp::PartialEq,
        rainshadow::FileKind: std::fmt::Debug,
        rainshadow::FileKind: std::marker::Copy,
        rainshadow::FileKind: std::marker::Send,
        rainshadow::FileKind: std::marker::Sync,
        rainshadow::FileKind: std::marker::Unpin,
        rainshadow::FileKind: std::panic::RefUnwindSafe,
        rainshadow::FileKind: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Flags) {
        let rainshadow::Flags { .. } = it;
    }
    const _: rainshadow::Flags = rainshadow::Flags::NONE;
    const _: rainshadow::Flags = rainshadow::Flags::MOVING;
    const _: rainshadow::Flags = rainshadow::Flags::TERRAIN;
    const _: rainshadow::Flags = rainshadow::Flags::DRY;
    const _: rainshadow::Flags = rainshadow::Flags::FOLIAGE;
    const _: rainshadow::Flags = rainshadow::Flags::HOST_A;
    const _: rainshadow::Flags = rainshadow::Flags::HOST_B;
    const fn from_byte(byte: u8) -> rainshadow::Flags { rainshadow::Flags::from_byte(byte) }
    const fn bits(this: rainshadow::Flags) -> u8 { rainshadow::Flags::bits(this) }
    const fn contains(this: rainshadow::Flags, other: rainshadow::Flags) -> bool { rainshadow::Flags::contains(this, other) }
    fn traits() where
        <rainshadow::Flags as std::ops::BitOr>::Output: crate::Is<rainshadow::Flags>,
        rainshadow::Flags: std::clone::Clone,
        rainshadow::Flags: std::cmp::Eq,
        rainshadow::Flags: std::cmp::PartialEq,
        rainshadow::Flags: std::default::Default,
        rainshadow::Flags: std::fmt::Debug,
        rainshadow::Flags: std::hash::Hash,
        rainshadow::Flags: std::marker::Copy,
        rainshadow::Flags: std::marker::Send,
        rainshadow::Flags: std::marker::Sync,
        rainshadow::Flags: std::marker::Unpin,
        rainshadow::Flags: std::ops::BitOr,
        rainshadow::Flags: std::panic::RefUnwindSafe,
        rainshadow::Flags: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape<'a>(it: &rainshadow::Frame<'a>) {
        let rainshadow::Frame { .. } = it;
    }
    fn point<'this, 'a>(this: &'this rainshadow::Frame<'a>) -> rainshadow::PassPoint { rainshadow::Frame::point(this) }
    fn begin_pass<'this, 'a>(this: &'this mut rainshadow::Frame<'a>, name: &'static str) -> rainshadow::wgpu::RenderPass<'this> { rainshadow::Frame::begin_pass(this, name) }
    fn encoder<'this, 'a>(this: &'this mut rainshadow::Frame<'a>) -> &'this mut rainshadow::wgpu::CommandEncoder { rainshadow::Frame::encoder(this) }
    fn bind_groups<'this, 'a>(this: &'this rainshadow::Frame<'a>) -> Vec<rainshadow::wgpu::BindGroup> { rainshadow::Frame::bind_groups(this) }
    fn gbuffer<'this, 'a>(this: &'this rainshadow::Frame<'a>) -> rainshadow::GBufferTextures { rainshadow::Frame::gbuffer(this) }
    fn lit<'this, 'a>(this: &'this rainshadow::Frame<'a>) -> Option<rainshadow::wgpu::TextureView> { rainshadow::Frame::lit(this) }
    fn traits() where
        rainshadow::Frame<'static>: std::fmt::Debug,
        rainshadow::Frame<'static>: std::marker::Send,
        rainshadow::Frame<'static>: std::marker::Sync,
        rainshadow::Frame<'static>: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::FrameStats) {
        let rainshadow::FrameStats { is_settled, pages, terrain_triangles, terrain_draws, object_triangles, object_draws, cloud_bytes, plants_resident, plants_considered, foliage_bytes, streaming, streaming_time, mesh_bytes, mesh_pool_bytes, .. } = it;
        let _: Exactly<bool> = exactly(is_settled);
        let _: Exactly<Option<rainshadow::PageStats>> = exactly(pages);
        let _: Exactly<u64> = exactly(terrain_triangles);
        let _: Exactly<u32> = exactly(terrain_draws);
        let _: Exactly<u64> = exactly(object_triangles);
        let _: Exactly<u32> = exactly(object_draws);
        let _: Exactly<u64> = exactly(cloud_bytes);
        let _: Exactly<u64> = exactly(plants_resident);
        let _: Exactly<u64> = exactly(plants_considered);
        let _: Exactly<u64> = exactly(foliage_bytes);
        let _: Exactly<rainshadow::StreamingStats> = exactly(streaming);
        let _: Exactly<std::time::Duration> = exactly(streaming_time);
        let _: Exactly<u64> = exactly(mesh_bytes);
        let _: Exactly<u64> = exactly(mesh_pool_bytes);
    }
    fn traits() where
        rainshadow::FrameStats: std::clone::Clone,
        rainshadow::FrameStats: std::default::Default,
        rainshadow::FrameStats: std::fmt::Debug,
        rainshadow::FrameStats: std::marker::Copy,
        rainshadow::FrameStats: std::marker::Send,
        rainshadow::FrameStats: std::marker::Sync,
        rainshadow::FrameStats: std::marker::Unpin,
        rainshadow::FrameStats: std::panic::RefUnwindSafe,
        rainshadow::FrameStats: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::GBufferTextures) {
        let rainshadow::GBufferTextures { albedo, normal, material, depth, .. } = it;
        let _: Exactly<rainshadow::wgpu::TextureView> = exactly(albedo);
        let _: Exactly<rainshadow::wgpu::TextureView> = exactly(normal);
        let _: Exactly<rainshadow::wgpu::TextureView> = exactly(material);
        let _: Exactly<rainshadow::wgpu::TextureView> = exactly(depth);
    }
    fn traits() where
        rainshadow::GBufferTextures: std::clone::Clone,
        rainshadow::GBufferTextures: std::fmt::Debug,
        rainshadow::GBufferTextures: std::marker::Send,
        rainshadow::GBufferTextures: std::marker::Sync,
        rainshadow::GBufferTextures: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Hit) {
        let rainshadow::Hit { position, normal, distance, target, .. } = it;
        let _: Exactly<rainshadow::glam::DVec3> = exactly(position);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(normal);
        let _: Exactly<f64> = exactly(distance);
        let _: Exactly<rainshadow::Target> = exactly(target);
    }
    fn traits() where
        rainshadow::Hit: std::clone::Clone,
        rainshadow::Hit: std::fmt::Debug,
        rainshadow::Hit: std::marker::Send,
        rainshadow::Hit: std::marker::Sync,
        rainshadow::Hit: std::marker::Unpin,
        rainshadow::Hit: std::panic::RefUnwindSafe,
        rainshadow::Hit: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Item) {
        let rainshadow::Item { kind, name, position, size, .. } = it;
        let _: Exactly<String> = exactly(kind);
        let _: Exactly<String> = exactly(name);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(position);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(size);
    }
    fn number<'this>(this: &'this rainshadow::Item, key: & str) -> Option<f64> { rainshadow::Item::number(this, key) }
    fn text<'this>(this: &'this rainshadow::Item, key: & str) -> Option<&'this str> { rainshadow::Item::text(this, key) }
    fn flag<'this>(this: &'this rainshadow::Item, key: & str) -> Option<bool> { rainshadow::Item::flag(this, key) }
    fn json<'this>(this: &'this rainshadow::Item) -> String { rainshadow::Item::json(this) }
    fn traits() where
        rainshadow::Item: std::clone::Clone,
        rainshadow::Item: std::cmp::PartialEq,
        rainshadow::Item: std::fmt::Debug,
        rainshadow::Item: std::marker::Send,
        rainshadow::Item: std::marker::Sync,
        rainshadow::Item: std::marker::Unpin,
        rainshadow::Item: std::panic::RefUnwindSafe,
        rainshadow::Item: std::panic::UnwindSafe,
    {}
};

const _: () = {
    struct Host;
    impl rainshadow::ItemKind for Host {
        const KIND: &'static str = panic!();
        fn decode(item: & rainshadow::Item) -> Result<Self, String> { panic!() }
    }
    fn needs<T: std::marker::Sized + std::marker::Send + std::marker::Sync + 'static>() {}
    fn supertraits<T: rainshadow::ItemKind>() { needs::<T>() }
};

const _: () = {
    fn shape(it: &rainshadow::Light) {
        let rainshadow::Light { .. } = it;
    }
    fn new(position: rainshadow::glam::DVec3, candelas: f64) -> rainshadow::Light { rainshadow::Light::new(position, candelas) }
    fn colour(this: rainshadow::Light, colour: [u8; 3]) -> rainshadow::Light { rainshadow::Light::colour(this, colour) }
    fn range(this: rainshadow::Light, metres: f64) -> rainshadow::Light { rainshadow::Light::range(this, metres) }
    fn spot(this: rainshadow::Light, direction: rainshadow::glam::DVec3, inner: f64, outer: f64) -> rainshadow::Light { rainshadow::Light::spot(this, direction, inner, outer) }
    fn traits() where
        rainshadow::Light: std::clone::Clone,
        rainshadow::Light: std::cmp::PartialEq,
        rainshadow::Light: std::fmt::Debug,
        rainshadow::Light: std::marker::Copy,
        rainshadow::Light: std::marker::Send,
        rainshadow::Light: std::marker::Sync,
        rainshadow::Light: std::marker::Unpin,
        rainshadow::Light: std::panic::RefUnwindSafe,
        rainshadow::Light: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::LightId) {
        let rainshadow::LightId { .. } = it;
    }
    fn traits() where
        rainshadow::LightId: std::clone::Clone,
        rainshadow::LightId: std::cmp::Eq,
        rainshadow::LightId: std::cmp::PartialEq,
        rainshadow::LightId: std::fmt::Debug,
        rainshadow::LightId: std::hash::Hash,
        rainshadow::LightId: std::marker::Copy,
        rainshadow::LightId: std::marker::Send,
        rainshadow::LightId: std::marker::Sync,
        rainshadow::LightId: std::marker::Unpin,
        rainshadow::LightId: std::panic::RefUnwindSafe,
        rainshadow::LightId: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Material) {
        let rainshadow::Material { .. } = it;
    }
    fn new() -> rainshadow::Material { rainshadow::Material::new() }
    fn built_in(name: & str) -> Result<rainshadow::Material, rainshadow::WorldError> { rainshadow::Material::built_in(name) }
    fn albedo(this: rainshadow::Material, texture: rainshadow::Texture) -> rainshadow::Material { rainshadow::Material::albedo(this, texture) }
    fn normal(this: rainshadow::Material, texture: rainshadow::Texture) -> rainshadow::Material { rainshadow::Material::normal(this, texture) }
    fn roughness(this: rainshadow::Material, texture: rainshadow::Texture) -> rainshadow::Material { rainshadow::Material::roughness(this, texture) }
    fn height(this: rainshadow::Material, texture: rainshadow::Texture) -> rainshadow::Material { rainshadow::Material::height(this, texture) }
    fn opacity(this: rainshadow::Material, texture: rainshadow::Texture) -> rainshadow::Material { rainshadow::Material::opacity(this, texture) }
    fn traits() where
        rainshadow::Material: std::clone::Clone,
        rainshadow::Material: std::convert::From<rainshadow::Texture>,
        rainshadow::Material: std::default::Default,
        rainshadow::Material: std::fmt::Debug,
        rainshadow::Material: std::marker::Send,
        rainshadow::Material: std::marker::Sync,
        rainshadow::Material: std::marker::Unpin,
        rainshadow::Material: std::panic::RefUnwindSafe,
        rainshadow::Material: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Measurements) {
        let rainshadow::Measurements { passes, sharp_share, .. } = it;
        let _: Exactly<Vec<(&'static str, std::time::Duration)>> = exactly(passes);
        let _: Exactly<Option<f32>> = exactly(sharp_share);
    }
    fn traits() where
        rainshadow::Measurements: std::clone::Clone,
        rainshadow::Measurements: std::default::Default,
        rainshadow::Measurements: std::fmt::Debug,
        rainshadow::Measurements: std::marker::Send,
        rainshadow::Measurements: std::marker::Sync,
        rainshadow::Measurements: std::marker::Unpin,
        rainshadow::Measurements: std::panic::RefUnwindSafe,
        rainshadow::Measurements: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Mesh) {
        let rainshadow::Mesh { .. } = it;
    }
    fn open(path: impl std::convert::AsRef<std::path::Path>) -> Result<rainshadow::Mesh, rainshadow::WorldError> { rainshadow::Mesh::open(path) }
    fn built_in(name: & str) -> Result<rainshadow::Mesh, rainshadow::WorldError> { rainshadow::Mesh::built_in(name) }
    fn new(positions: & [rainshadow::glam::Vec3], indices: & [u32]) -> Result<rainshadow::Mesh, rainshadow::WorldError> { rainshadow::Mesh::new(positions, indices) }
    fn traits() where
        rainshadow::Mesh: std::clone::Clone,
        rainshadow::Mesh: std::fmt::Debug,
        rainshadow::Mesh: std::marker::Send,
        rainshadow::Mesh: std::marker::Sync,
        rainshadow::Mesh: std::marker::Unpin,
        rainshadow::Mesh: std::panic::RefUnwindSafe,
        rainshadow::Mesh: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Model) {
        let rainshadow::Model { .. } = it;
    }
    fn open(path: impl std::convert::AsRef<std::path::Path>) -> Result<rainshadow::Model, rainshadow::WorldError> { rainshadow::Model::open(path) }
    fn from_bytes(bytes: & [u8]) -> Result<rainshadow::Model, rainshadow::WorldError> { rainshadow::Model::from_bytes(bytes) }
    fn from_triangles(positions: & [rainshadow::glam::Vec3], indices: & [u32], colour: [u8; 3]) -> Result<rainshadow::Model, rainshadow::WorldError> { rainshadow::Model::from_triangles(positions, indices, colour) }
    fn built_in(name: & str) -> Result<rainshadow::Model, rainshadow::WorldError> { rainshadow::Model::built_in(name) }
    fn triangles<'this>(this: &'this rainshadow::Model) -> u64 { rainshadow::Model::triangles(this) }
    fn bounds<'this>(this: &'this rainshadow::Model) -> [rainshadow::glam::DVec3; 2] { rainshadow::Model::bounds(this) }
    fn traits() where
        rainshadow::Model: std::clone::Clone,
        rainshadow::Model: std::fmt::Debug,
        rainshadow::Model: std::marker::Send,
        rainshadow::Model: std::marker::Sync,
        rainshadow::Model: std::marker::Unpin,
        rainshadow::Model: std::panic::RefUnwindSafe,
        rainshadow::Model: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Moon) {
        let rainshadow::Moon { elevation, azimuth, lit, distance, .. } = it;
        let _: Exactly<f64> = exactly(elevation);
        let _: Exactly<f64> = exactly(azimuth);
        let _: Exactly<f64> = exactly(lit);
        let _: Exactly<f64> = exactly(distance);
    }
    fn direction<'this>(this: &'this rainshadow::Moon) -> rainshadow::glam::DVec3 { rainshadow::Moon::direction(this) }
    fn traits() where
        rainshadow::Moon: std::clone::Clone,
        rainshadow::Moon: std::cmp::PartialEq,
        rainshadow::Moon: std::fmt::Debug,
        rainshadow::Moon: std::marker::Copy,
        rainshadow::Moon: std::marker::Send,
        rainshadow::Moon: std::marker::Sync,
        rainshadow::Moon: std::marker::Unpin,
        rainshadow::Moon: std::panic::RefUnwindSafe,
        rainshadow::Moon: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Object) {
        let rainshadow::Object { .. } = it;
    }
    fn new(model: rainshadow::Model, transform: rainshadow::Transform) -> rainshadow::Object { rainshadow::Object::new(model, transform) }
    fn flags(this: rainshadow::Object, flags: rainshadow::Flags) -> rainshadow::Object { rainshadow::Object::flags(this, flags) }
    fn casts_shadow(this: rainshadow::Object, casts_shadow: bool) -> rainshadow::Object { rainshadow::Object::casts_shadow(this, casts_shadow) }
    fn blocks_rain(this: rainshadow::Object, blocks_rain: bool) -> rainshadow::Object { rainshadow::Object::blocks_rain(this, blocks_rain) }
    fn clears_plants(this: rainshadow::Object, clears_plants: bool) -> rainshadow::Object { rainshadow::Object::clears_plants(this, clears_plants) }
    fn ground_blend(this: rainshadow::Object, metres: f64) -> rainshadow::Object { rainshadow::Object::ground_blend(this, metres) }
    fn traits() where
        rainshadow::Object: std::clone::Clone,
        rainshadow::Object: std::fmt::Debug,
        rainshadow::Object: std::marker::Send,
        rainshadow::Object: std::marker::Sync,
        rainshadow::Object: std::marker::Unpin,
        rainshadow::Object: std::panic::RefUnwindSafe,
        rainshadow::Object: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::ObjectId) {
        let rainshadow::ObjectId { .. } = it;
    }
    fn traits() where
        rainshadow::ObjectId: std::clone::Clone,
        rainshadow::ObjectId: std::cmp::Eq,
        rainshadow::ObjectId: std::cmp::PartialEq,
        rainshadow::ObjectId: std::fmt::Debug,
        rainshadow::ObjectId: std::hash::Hash,
        rainshadow::ObjectId: std::marker::Copy,
        rainshadow::ObjectId: std::marker::Send,
        rainshadow::ObjectId: std::marker::Sync,
        rainshadow::ObjectId: std::marker::Unpin,
        rainshadow::ObjectId: std::panic::RefUnwindSafe,
        rainshadow::ObjectId: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::OpenOptions) {
        let rainshadow::OpenOptions { .. } = it;
    }
    fn new() -> rainshadow::OpenOptions { rainshadow::OpenOptions::new() }
    fn quality(this: rainshadow::OpenOptions, quality: rainshadow::Quality) -> rainshadow::OpenOptions { rainshadow::OpenOptions::quality(this, quality) }
    fn set(this: rainshadow::OpenOptions, assignment: impl std::convert::Into<String>) -> rainshadow::OpenOptions { rainshadow::OpenOptions::set(this, assignment) }
    fn progress(this: rainshadow::OpenOptions, listener: impl std::ops::Fn(& str, f32) + std::marker::Send + std::marker::Sync + 'static) -> rainshadow::OpenOptions { rainshadow::OpenOptions::progress(this, listener) }
    fn items<T: rainshadow::ItemKind>(this: rainshadow::OpenOptions) -> rainshadow::OpenOptions { rainshadow::OpenOptions::items::<T>(this) }
    fn open<'this>(this: &'this rainshadow::OpenOptions, path: impl std::convert::AsRef<std::path::Path>) -> Result<rainshadow::World, rainshadow::WorldError> { rainshadow::OpenOptions::open(this, path) }
    fn built_in<'this>(this: &'this rainshadow::OpenOptions) -> Result<rainshadow::World, rainshadow::WorldError> { rainshadow::OpenOptions::built_in(this) }
    fn parse<'this>(this: &'this rainshadow::OpenOptions, text: & str, folder: impl std::convert::AsRef<std::path::Path>) -> Result<rainshadow::World, rainshadow::WorldError> { rainshadow::OpenOptions::parse(this, text, folder) }
    fn pack<'this>(this: &'this rainshadow::OpenOptions, world: impl std::convert::AsRef<std::path::Path>, output: impl std::convert::AsRef<std::path::Path>) -> Result<(), rainshadow::WorldError> { rainshadow::OpenOptions::pack(this, world, output) }
    fn file(this: rainshadow::OpenOptions, name: impl std::convert::Into<String>, bytes: impl std::convert::Into<std::sync::Arc<[u8]>>) -> rainshadow::OpenOptions { rainshadow::OpenOptions::file(this, name, bytes) }
    fn texture(this: rainshadow::OpenOptions, name: impl std::convert::Into<String>, texture: rainshadow::Texture) -> rainshadow::OpenOptions { rainshadow::OpenOptions::texture(this, name, texture) }
    fn model(this: rainshadow::OpenOptions, name: impl std::convert::Into<String>, model: rainshadow::Model) -> rainshadow::OpenOptions { rainshadow::OpenOptions::model(this, name, model) }
    fn heightmap(this: rainshadow::OpenOptions, name: impl std::convert::Into<String>, count: [u32; 2], samples: impl std::convert::Into<std::sync::Arc<[f32]>>) -> rainshadow::OpenOptions { rainshadow::OpenOptions::heightmap(this, name, count, samples) }
    fn inspect<'this>(this: &'this rainshadow::OpenOptions, path: impl std::convert::AsRef<std::path::Path>, kind: Option<rainshadow::FileKind>) -> Result<rainshadow::FileInfo, rainshadow::WorldError> { rainshadow::OpenOptions::inspect(this, path, kind) }
    fn traits() where
        rainshadow::OpenOptions: std::clone::Clone,
        rainshadow::OpenOptions: std::default::Default,
        rainshadow::OpenOptions: std::fmt::Debug,
        rainshadow::OpenOptions: std::marker::Send,
        rainshadow::OpenOptions: std::marker::Sync,
        rainshadow::OpenOptions: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Output) {
        match it {
            rainshadow::Output::Lit => {  }
            rainshadow::Output::Radiance => {  }
            rainshadow::Output::Albedo => {  }
            rainshadow::Output::Roughness => {  }
            rainshadow::Output::Metallic => {  }
            rainshadow::Output::Normal => {  }
            rainshadow::Output::Relief => {  }
            rainshadow::Output::Flags => {  }
            rainshadow::Output::Height => {  }
            rainshadow::Output::Depth => {  }
            rainshadow::Output::Shadow => {  }
            rainshadow::Output::Motion => {  }
            rainshadow::Output::VtMip => {  }
            rainshadow::Output::VtCache => {  }
            rainshadow::Output::Lod => {  }
            rainshadow::Output::CloudOpacity => {  }
            rainshadow::Output::RainExposure => {  }
            rainshadow::Output::Wetness => {  }
            rainshadow::Output::Cells => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Output: std::clone::Clone,
        rainshadow::Output: std::cmp::Eq,
        rainshadow::Output: std::cmp::PartialEq,
        rainshadow::Output: std::default::Default,
        rainshadow::Output: std::fmt::Debug,
        rainshadow::Output: std::hash::Hash,
        rainshadow::Output: std::marker::Copy,
        rainshadow::Output: std::marker::Send,
        rainshadow::Output: std::marker::Sync,
        rainshadow::Output: std::marker::Unpin,
        rainshadow::Output: std::panic::RefUnwindSafe,
        rainshadow::Output: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::PageId) {
        let rainshadow::PageId { mip, x, y, .. } = it;
        let _: Exactly<u32> = exactly(mip);
        let _: Exactly<u32> = exactly(x);
        let _: Exactly<u32> = exactly(y);
    }
    const fn new(mip: u32, x: u32, y: u32) -> rainshadow::PageId { rainshadow::PageId::new(mip, x, y) }
    fn traits() where
        rainshadow::PageId: std::clone::Clone,
        rainshadow::PageId: std::cmp::Eq,
        rainshadow::PageId: std::cmp::Ord,
        rainshadow::PageId: std::cmp::PartialEq,
        rainshadow::PageId: std::cmp::PartialOrd,
        rainshadow::PageId: std::fmt::Debug,
        rainshadow::PageId: std::hash::Hash,
        rainshadow::PageId: std::marker::Copy,
        rainshadow::PageId: std::marker::Send,
        rainshadow::PageId: std::marker::Sync,
        rainshadow::PageId: std::marker::Unpin,
        rainshadow::PageId: std::panic::RefUnwindSafe,
        rainshadow::PageId: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::PageMap) {
        match it {
            rainshadow::PageMap::Cache => {  }
            rainshadow::PageMap::Table => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::PageMap: std::clone::Clone,
        rainshadow::PageMap: std::cmp::Eq,
        rainshadow::PageMap: std::cmp::PartialEq,
        rainshadow::PageMap: std::fmt::Debug,
        rainshadow::PageMap: std::hash::Hash,
        rainshadow::PageMap: std::marker::Copy,
        rainshadow::PageMap: std::marker::Send,
        rainshadow::PageMap: std::marker::Sync,
        rainshadow::PageMap: std::marker::Unpin,
        rainshadow::PageMap: std::panic::RefUnwindSafe,
        rainshadow::PageMap: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::PageStats) {
        let rainshadow::PageStats { capacity, resident, baked, evicted, mip_bias, is_compressed, cache_bytes, table_bytes, .. } = it;
        let _: Exactly<u32> = exactly(capacity);
        let _: Exactly<u32> = exactly(resident);
        let _: Exactly<u32> = exactly(baked);
        let _: Exactly<u32> = exactly(evicted);
        let _: Exactly<f32> = exactly(mip_bias);
        let _: Exactly<bool> = exactly(is_compressed);
        let _: Exactly<u64> = exactly(cache_bytes);
        let _: Exactly<u64> = exactly(table_bytes);
    }
    fn traits() where
        rainshadow::PageStats: std::clone::Clone,
        rainshadow::PageStats: std::default::Default,
        rainshadow::PageStats: std::fmt::Debug,
        rainshadow::PageStats: std::marker::Copy,
        rainshadow::PageStats: std::marker::Send,
        rainshadow::PageStats: std::marker::Sync,
        rainshadow::PageStats: std::marker::Unpin,
        rainshadow::PageStats: std::panic::RefUnwindSafe,
        rainshadow::PageStats: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape<'a>(it: &rainshadow::PageWriter<'a>) {
        let rainshadow::PageWriter { .. } = it;
    }
    fn id<'this, 'a>(this: &'this rainshadow::PageWriter<'a>) -> rainshadow::PageId { rainshadow::PageWriter::id(this) }
    fn origin<'this, 'a>(this: &'this rainshadow::PageWriter<'a>) -> [i64; 2] { rainshadow::PageWriter::origin(this) }
    fn write<'this, 'a>(this: &'this mut rainshadow::PageWriter<'a>, plane: usize, bytes: & [u8]) -> Result<(), rainshadow::Error> { rainshadow::PageWriter::write(this, plane, bytes) }
    fn render<'this, 'a>(this: &'this mut rainshadow::PageWriter<'a>, record: impl std::ops::FnOnce(& mut rainshadow::wgpu::CommandEncoder, & [rainshadow::wgpu::TextureView])) -> Result<(), rainshadow::Error> { rainshadow::PageWriter::render(this, record) }
    fn traits() where
        rainshadow::PageWriter<'static>: std::fmt::Debug,
        rainshadow::PageWriter<'static>: std::marker::Send,
        rainshadow::PageWriter<'static>: std::marker::Sync,
        rainshadow::PageWriter<'static>: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::PassLayout) {
        let rainshadow::PassLayout { bind_group_layouts, targets, depth, .. } = it;
        let _: Exactly<Vec<rainshadow::wgpu::BindGroupLayout>> = exactly(bind_group_layouts);
        let _: Exactly<Vec<Option<rainshadow::wgpu::ColorTargetState>>> = exactly(targets);
        let _: Exactly<rainshadow::wgpu::DepthStencilState> = exactly(depth);
    }
    fn traits() where
        rainshadow::PassLayout: std::clone::Clone,
        rainshadow::PassLayout: std::fmt::Debug,
        rainshadow::PassLayout: std::marker::Send,
        rainshadow::PassLayout: std::marker::Sync,
        rainshadow::PassLayout: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::PassPoint) {
        match it {
            rainshadow::PassPoint::AfterGBuffer => {  }
            rainshadow::PassPoint::AfterLighting => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::PassPoint: std::clone::Clone,
        rainshadow::PassPoint: std::cmp::Eq,
        rainshadow::PassPoint: std::cmp::PartialEq,
        rainshadow::PassPoint: std::fmt::Debug,
        rainshadow::PassPoint: std::hash::Hash,
        rainshadow::PassPoint: std::marker::Copy,
        rainshadow::PassPoint: std::marker::Send,
        rainshadow::PassPoint: std::marker::Sync,
        rainshadow::PassPoint: std::marker::Unpin,
        rainshadow::PassPoint: std::panic::RefUnwindSafe,
        rainshadow::PassPoint: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Plant) {
        let rainshadow::Plant { species, position, yaw, scale, up, .. } = it;
        let _: Exactly<std::sync::Arc<str>> = exactly(species);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(position);
        let _: Exactly<f64> = exactly(yaw);
        let _: Exactly<f64> = exactly(scale);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(up);
    }
    fn traits() where
        rainshadow::Plant: std::clone::Clone,
        rainshadow::Plant: std::cmp::PartialEq,
        rainshadow::Plant: std::fmt::Debug,
        rainshadow::Plant: std::marker::Send,
        rainshadow::Plant: std::marker::Sync,
        rainshadow::Plant: std::marker::Unpin,
        rainshadow::Plant: std::panic::RefUnwindSafe,
        rainshadow::Plant: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Prefetch) {
        let rainshadow::Prefetch { .. } = it;
    }
    fn is_ready<'this>(this: &'this rainshadow::Prefetch) -> bool { rainshadow::Prefetch::is_ready(this) }
    fn traits() where
        rainshadow::Prefetch: std::fmt::Debug,
        rainshadow::Prefetch: std::marker::Send,
        rainshadow::Prefetch: std::marker::Sync,
        rainshadow::Prefetch: std::marker::Unpin,
        rainshadow::Prefetch: std::panic::RefUnwindSafe,
        rainshadow::Prefetch: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Projection) {
        match it {
            rainshadow::Projection::Perspective { fov, .. } => { let _: Exactly<f64> = exactly(fov); }
            rainshadow::Projection::Orthographic { width, .. } => { let _: Exactly<f64> = exactly(width); }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Projection: std::clone::Clone,
        rainshadow::Projection: std::cmp::PartialEq,
        rainshadow::Projection: std::fmt::Debug,
        rainshadow::Projection: std::marker::Copy,
        rainshadow::Projection: std::marker::Send,
        rainshadow::Projection: std::marker::Sync,
        rainshadow::Projection: std::marker::Unpin,
        rainshadow::Projection: std::panic::RefUnwindSafe,
        rainshadow::Projection: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Quality) {
        match it {
            rainshadow::Quality::Low => {  }
            rainshadow::Quality::Medium => {  }
            rainshadow::Quality::High => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Quality: std::clone::Clone,
        rainshadow::Quality: std::cmp::Eq,
        rainshadow::Quality: std::cmp::PartialEq,
        rainshadow::Quality: std::default::Default,
        rainshadow::Quality: std::fmt::Debug,
        rainshadow::Quality: std::marker::Copy,
        rainshadow::Quality: std::marker::Send,
        rainshadow::Quality: std::marker::Sync,
        rainshadow::Quality: std::marker::Unpin,
        rainshadow::Quality: std::panic::RefUnwindSafe,
        rainshadow::Quality: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::RayHit) {
        let rainshadow::RayHit { position, normal, distance, .. } = it;
        let _: Exactly<rainshadow::glam::DVec3> = exactly(position);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(normal);
        let _: Exactly<f64> = exactly(distance);
    }
    fn traits() where
        rainshadow::RayHit: std::clone::Clone,
        rainshadow::RayHit: std::fmt::Debug,
        rainshadow::RayHit: std::marker::Copy,
        rainshadow::RayHit: std::marker::Send,
        rainshadow::RayHit: std::marker::Sync,
        rainshadow::RayHit: std::marker::Unpin,
        rainshadow::RayHit: std::panic::RefUnwindSafe,
        rainshadow::RayHit: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Region) {
        let rainshadow::Region { .. } = it;
    }
    fn new(origin: [u32; 2], size: [u32; 2]) -> rainshadow::Region { rainshadow::Region::new(origin, size) }
    fn mip(this: rainshadow::Region, mip: u32) -> rainshadow::Region { rainshadow::Region::mip(this, mip) }
    fn traits() where
        rainshadow::Region: std::clone::Clone,
        rainshadow::Region: std::cmp::Eq,
        rainshadow::Region: std::cmp::PartialEq,
        rainshadow::Region: std::fmt::Debug,
        rainshadow::Region: std::marker::Copy,
        rainshadow::Region: std::marker::Send,
        rainshadow::Region: std::marker::Sync,
        rainshadow::Region: std::marker::Unpin,
        rainshadow::Region: std::panic::RefUnwindSafe,
        rainshadow::Region: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Renderer) {
        let rainshadow::Renderer { .. } = it;
    }
    fn requirements(adapter: & rainshadow::wgpu::Adapter) -> rainshadow::Requirements { rainshadow::Renderer::requirements(adapter) }
    fn new(device: & rainshadow::wgpu::Device, queue: & rainshadow::wgpu::Queue, settings: rainshadow::Settings) -> Result<rainshadow::Renderer, rainshadow::Error> { rainshadow::Renderer::new(device, queue, settings) }
    fn settings<'this>(this: &'this rainshadow::Renderer) -> &'this rainshadow::Settings { rainshadow::Renderer::settings(this) }
    fn create_view<'this>(this: &'this mut rainshadow::Renderer, size: [u32; 2], format: rainshadow::wgpu::TextureFormat) -> Result<rainshadow::View, rainshadow::Error> { rainshadow::Renderer::create_view(this, size, format) }
    fn resize_view<'this>(this: &'this rainshadow::Renderer, view: & mut rainshadow::View, size: [u32; 2]) -> Result<(), rainshadow::Error> { rainshadow::Renderer::resize_view(this, view, size) }
    fn create_target<'this>(this: &'this rainshadow::Renderer, view: & rainshadow::View) -> Result<rainshadow::wgpu::TextureView, rainshadow::Error> { rainshadow::Renderer::create_target(this, view) }
    fn render<'this>(this: &'this mut rainshadow::Renderer, world: & rainshadow::World, view: & mut rainshadow::View, camera: & rainshadow::Camera, target: & rainshadow::wgpu::TextureView) -> Result<rainshadow::FrameStats, rainshadow::Error> { rainshadow::Renderer::render(this, world, view, camera, target) }
    fn render_with<'this>(this: &'this mut rainshadow::Renderer, world: & rainshadow::World, view: & mut rainshadow::View, camera: & rainshadow::Camera, target: & rainshadow::wgpu::TextureView, passes: impl std::ops::FnMut(& mut rainshadow::Frame<'_>)) -> Result<rainshadow::FrameStats, rainshadow::Error> { rainshadow::Renderer::render_with(this, world, view, camera, target, passes) }
    fn render_settled<'this>(this: &'this mut rainshadow::Renderer, world: & rainshadow::World, view: & mut rainshadow::View, camera: & rainshadow::Camera, target: & rainshadow::wgpu::TextureView) -> Result<rainshadow::FrameStats, rainshadow::Error> { rainshadow::Renderer::render_settled(this, world, view, camera, target) }
    fn measure<'this>(this: &'this rainshadow::Renderer, view: & mut rainshadow::View) -> Result<rainshadow::Measurements, rainshadow::Error> { rainshadow::Renderer::measure(this, view) }
    fn latest_measurements<'this>(this: &'this rainshadow::Renderer, view: & mut rainshadow::View) -> Result<rainshadow::Measurements, rainshadow::Error> { rainshadow::Renderer::latest_measurements(this, view) }
    fn read_pixels<'this>(this: &'this rainshadow::Renderer, target: & rainshadow::wgpu::TextureView) -> Result<Vec<u8>, rainshadow::Error> { rainshadow::Renderer::read_pixels(this, target) }
    fn pass_layout<'this>(this: &'this rainshadow::Renderer, point: rainshadow::PassPoint) -> rainshadow::PassLayout { rainshadow::Renderer::pass_layout(this, point) }
    fn create_shader_module<'this>(this: &'this rainshadow::Renderer, source: & str) -> Result<rainshadow::wgpu::ShaderModule, rainshadow::Error> { rainshadow::Renderer::create_shader_module(this, source) }
    fn draw_page_map<'this>(this: &'this mut rainshadow::Renderer, view: & rainshadow::View, map: rainshadow::PageMap, target: & rainshadow::wgpu::TextureView) -> Result<bool, rainshadow::Error> { rainshadow::Renderer::draw_page_map(this, view, map, target) }
    fn flush_pages<'this>(this: &'this mut rainshadow::Renderer) { rainshadow::Renderer::flush_pages(this) }
    fn watch_shaders<'this>(this: &'this mut rainshadow::Renderer, folder: impl std::convert::AsRef<std::path::Path>) -> Result<(), rainshadow::Error> { rainshadow::Renderer::watch_shaders(this, folder) }
    fn shader_error<'this>(this: &'this rainshadow::Renderer) -> Option<String> { rainshadow::Renderer::shader_error(this) }
    fn traits() where
        rainshadow::Renderer: std::fmt::Debug,
        rainshadow::Renderer: std::marker::Send,
        rainshadow::Renderer: std::marker::Sync,
        rainshadow::Renderer: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Requirements) {
        let rainshadow::Requirements { features, limits, .. } = it;
        let _: Exactly<rainshadow::wgpu::Features> = exactly(features);
        let _: Exactly<rainshadow::wgpu::Limits> = exactly(limits);
    }
    fn device_descriptor<'this>(this: &'this rainshadow::Requirements) -> rainshadow::wgpu::DeviceDescriptor<'static> { rainshadow::Requirements::device_descriptor(this) }
    fn traits() where
        rainshadow::Requirements: std::clone::Clone,
        rainshadow::Requirements: std::fmt::Debug,
        rainshadow::Requirements: std::marker::Send,
        rainshadow::Requirements: std::marker::Sync,
        rainshadow::Requirements: std::marker::Unpin,
        rainshadow::Requirements: std::panic::RefUnwindSafe,
        rainshadow::Requirements: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Scatter) {
        let rainshadow::Scatter { .. } = it;
    }
    fn new(material: impl std::convert::Into<rainshadow::Material>, density: f64) -> rainshadow::Scatter { rainshadow::Scatter::new(material, density) }
    fn mesh(this: rainshadow::Scatter, mesh: rainshadow::Mesh) -> rainshadow::Scatter { rainshadow::Scatter::mesh(this, mesh) }
    fn size(this: rainshadow::Scatter, smallest: f64, largest: f64) -> rainshadow::Scatter { rainshadow::Scatter::size(this, smallest, largest) }
    fn slope(this: rainshadow::Scatter, min: f64, max: f64) -> rainshadow::Scatter { rainshadow::Scatter::slope(this, min, max) }
    fn altitude(this: rainshadow::Scatter, min: f64, max: f64) -> rainshadow::Scatter { rainshadow::Scatter::altitude(this, min, max) }
    fn mask(this: rainshadow::Scatter, texture: & rainshadow::Texture) -> rainshadow::Scatter { rainshadow::Scatter::mask(this, texture) }
    fn seed(this: rainshadow::Scatter, seed: u64) -> rainshadow::Scatter { rainshadow::Scatter::seed(this, seed) }
    fn order(this: rainshadow::Scatter, order: i32) -> rainshadow::Scatter { rainshadow::Scatter::order(this, order) }
    fn traits() where
        rainshadow::Scatter: std::clone::Clone,
        rainshadow::Scatter: std::fmt::Debug,
        rainshadow::Scatter: std::marker::Send,
        rainshadow::Scatter: std::marker::Sync,
        rainshadow::Scatter: std::marker::Unpin,
        rainshadow::Scatter: std::panic::RefUnwindSafe,
        rainshadow::Scatter: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Settings) {
        let rainshadow::Settings { anisotropy, taa, bloom, ao, reflections, clouds, cloud_steps, cloud_pixel, fog, lights, exposure, tone_map, dither, flashes, foliage_distance, foliage_detail, shadows, vt, .. } = it;
        let _: Exactly<u32> = exactly(anisotropy);
        let _: Exactly<bool> = exactly(taa);
        let _: Exactly<bool> = exactly(bloom);
        let _: Exactly<bool> = exactly(ao);
        let _: Exactly<bool> = exactly(reflections);
        let _: Exactly<bool> = exactly(clouds);
        let _: Exactly<u32> = exactly(cloud_steps);
        let _: Exactly<u32> = exactly(cloud_pixel);
        let _: Exactly<bool> = exactly(fog);
        let _: Exactly<bool> = exactly(lights);
        let _: Exactly<Option<f64>> = exactly(exposure);
        let _: Exactly<bool> = exactly(tone_map);
        let _: Exactly<bool> = exactly(dither);
        let _: Exactly<f64> = exactly(flashes);
        let _: Exactly<f64> = exactly(foliage_distance);
        let _: Exactly<f64> = exactly(foliage_detail);
        let _: Exactly<rainshadow::ShadowSettings> = exactly(shadows);
        let _: Exactly<rainshadow::VirtualTextureSettings> = exactly(vt);
    }
    fn preset(quality: rainshadow::Quality) -> rainshadow::Settings { rainshadow::Settings::preset(quality) }
    fn traits() where
        rainshadow::Settings: std::clone::Clone,
        rainshadow::Settings: std::cmp::PartialEq,
        rainshadow::Settings: std::default::Default,
        rainshadow::Settings: std::fmt::Debug,
        rainshadow::Settings: std::marker::Send,
        rainshadow::Settings: std::marker::Sync,
        rainshadow::Settings: std::marker::Unpin,
        rainshadow::Settings: std::panic::RefUnwindSafe,
        rainshadow::Settings: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::ShadowSettings) {
        let rainshadow::ShadowSettings { cascades, resolution, distance, far, .. } = it;
        let _: Exactly<u32> = exactly(cascades);
        let _: Exactly<u32> = exactly(resolution);
        let _: Exactly<Option<f64>> = exactly(distance);
        let _: Exactly<bool> = exactly(far);
    }
    fn traits() where
        rainshadow::ShadowSettings: std::clone::Clone,
        rainshadow::ShadowSettings: std::cmp::PartialEq,
        rainshadow::ShadowSettings: std::fmt::Debug,
        rainshadow::ShadowSettings: std::marker::Send,
        rainshadow::ShadowSettings: std::marker::Sync,
        rainshadow::ShadowSettings: std::marker::Unpin,
        rainshadow::ShadowSettings: std::panic::RefUnwindSafe,
        rainshadow::ShadowSettings: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Shot) {
        let rainshadow::Shot { name, camera, time, weather, seconds, .. } = it;
        let _: Exactly<String> = exactly(name);
        let _: Exactly<rainshadow::Camera> = exactly(camera);
        let _: Exactly<Option<rainshadow::TimeOfDay>> = exactly(time);
        let _: Exactly<Option<String>> = exactly(weather);
        let _: Exactly<Option<std::time::Duration>> = exactly(seconds);
    }
    fn traits() where
        rainshadow::Shot: std::clone::Clone,
        rainshadow::Shot: std::fmt::Debug,
        rainshadow::Shot: std::marker::Send,
        rainshadow::Shot: std::marker::Sync,
        rainshadow::Shot: std::marker::Unpin,
        rainshadow::Shot: std::panic::RefUnwindSafe,
        rainshadow::Shot: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Spline) {
        let rainshadow::Spline { .. } = it;
    }
    fn new(material: impl std::convert::Into<rainshadow::Material>, points: impl std::iter::IntoIterator<Item = rainshadow::glam::DVec2>, width: f64) -> rainshadow::Spline { rainshadow::Spline::new(material, points, width) }
    fn repeat(this: rainshadow::Spline, metres: f64) -> rainshadow::Spline { rainshadow::Spline::repeat(this, metres) }
    fn softness(this: rainshadow::Spline, metres: f64) -> rainshadow::Spline { rainshadow::Spline::softness(this, metres) }
    fn offset(this: rainshadow::Spline, metres: f64) -> rainshadow::Spline { rainshadow::Spline::offset(this, metres) }
    fn level(this: rainshadow::Spline, shoulder: f64) -> rainshadow::Spline { rainshadow::Spline::level(this, shoulder) }
    fn order(this: rainshadow::Spline, order: i32) -> rainshadow::Spline { rainshadow::Spline::order(this, order) }
    fn traits() where
        rainshadow::Spline: std::clone::Clone,
        rainshadow::Spline: std::fmt::Debug,
        rainshadow::Spline: std::marker::Send,
        rainshadow::Spline: std::marker::Sync,
        rainshadow::Spline: std::marker::Unpin,
        rainshadow::Spline: std::panic::RefUnwindSafe,
        rainshadow::Spline: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::StreamingStats) {
        let rainshadow::StreamingStats { cells_resident, objects_resident, proxies_resident, bytes, bytes_peak, bytes_budget, reads, failed, is_limited, is_settled, .. } = it;
        let _: Exactly<u64> = exactly(cells_resident);
        let _: Exactly<u64> = exactly(objects_resident);
        let _: Exactly<u64> = exactly(proxies_resident);
        let _: Exactly<u64> = exactly(bytes);
        let _: Exactly<u64> = exactly(bytes_peak);
        let _: Exactly<u64> = exactly(bytes_budget);
        let _: Exactly<u64> = exactly(reads);
        let _: Exactly<u64> = exactly(failed);
        let _: Exactly<bool> = exactly(is_limited);
        let _: Exactly<bool> = exactly(is_settled);
    }
    fn traits() where
        rainshadow::StreamingStats: std::clone::Clone,
        rainshadow::StreamingStats: std::cmp::PartialEq,
        rainshadow::StreamingStats: std::default::Default,
        rainshadow::StreamingStats: std::fmt::Debug,
        rainshadow::StreamingStats: std::marker::Copy,
        rainshadow::StreamingStats: std::marker::Send,
        rainshadow::StreamingStats: std::marker::Sync,
        rainshadow::StreamingStats: std::marker::Unpin,
        rainshadow::StreamingStats: std::panic::RefUnwindSafe,
        rainshadow::StreamingStats: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Strike) {
        let rainshadow::Strike { time, kind, position, origin, .. } = it;
        let _: Exactly<std::time::Duration> = exactly(time);
        let _: Exactly<rainshadow::StrikeKind> = exactly(kind);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(position);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(origin);
    }
    fn traits() where
        rainshadow::Strike: std::clone::Clone,
        rainshadow::Strike: std::cmp::PartialEq,
        rainshadow::Strike: std::fmt::Debug,
        rainshadow::Strike: std::marker::Copy,
        rainshadow::Strike: std::marker::Send,
        rainshadow::Strike: std::marker::Sync,
        rainshadow::Strike: std::marker::Unpin,
        rainshadow::Strike: std::panic::RefUnwindSafe,
        rainshadow::Strike: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::StrikeKind) {
        match it {
            rainshadow::StrikeKind::InCloud => {  }
            rainshadow::StrikeKind::Ground => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::StrikeKind: std::clone::Clone,
        rainshadow::StrikeKind: std::cmp::Eq,
        rainshadow::StrikeKind: std::cmp::PartialEq,
        rainshadow::StrikeKind: std::fmt::Debug,
        rainshadow::StrikeKind: std::marker::Copy,
        rainshadow::StrikeKind: std::marker::Send,
        rainshadow::StrikeKind: std::marker::Sync,
        rainshadow::StrikeKind: std::marker::Unpin,
        rainshadow::StrikeKind: std::panic::RefUnwindSafe,
        rainshadow::StrikeKind: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Sun) {
        let rainshadow::Sun { elevation, azimuth, .. } = it;
        let _: Exactly<f64> = exactly(elevation);
        let _: Exactly<f64> = exactly(azimuth);
    }
    fn direction<'this>(this: &'this rainshadow::Sun) -> rainshadow::glam::DVec3 { rainshadow::Sun::direction(this) }
    fn illuminance<'this>(this: &'this rainshadow::Sun, altitude: f64) -> f64 { rainshadow::Sun::illuminance(this, altitude) }
    fn traits() where
        rainshadow::Sun: std::clone::Clone,
        rainshadow::Sun: std::cmp::PartialEq,
        rainshadow::Sun: std::fmt::Debug,
        rainshadow::Sun: std::marker::Copy,
        rainshadow::Sun: std::marker::Send,
        rainshadow::Sun: std::marker::Sync,
        rainshadow::Sun: std::marker::Unpin,
        rainshadow::Sun: std::panic::RefUnwindSafe,
        rainshadow::Sun: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Target) {
        match it {
            rainshadow::Target::Terrain => {  }
            rainshadow::Target::Object(_0) => { let _: Exactly<rainshadow::ObjectId> = exactly(_0); }
            rainshadow::Target::Streamed { cell, name, .. } => { let _: Exactly<rainshadow::CellId> = exactly(cell); let _: Exactly<String> = exactly(name); }
            rainshadow::Target::Proxy => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::Target: std::clone::Clone,
        rainshadow::Target: std::cmp::PartialEq,
        rainshadow::Target: std::fmt::Debug,
        rainshadow::Target: std::marker::Send,
        rainshadow::Target: std::marker::Sync,
        rainshadow::Target: std::marker::Unpin,
        rainshadow::Target: std::panic::RefUnwindSafe,
        rainshadow::Target: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Terrain) {
        let rainshadow::Terrain { .. } = it;
    }
    fn raycast<'this>(this: &'this rainshadow::Terrain, origin: rainshadow::glam::DVec3, direction: rainshadow::glam::DVec3) -> Option<rainshadow::RayHit> { rainshadow::Terrain::raycast(this, origin, direction) }
    fn size<'this>(this: &'this rainshadow::Terrain) -> rainshadow::glam::DVec2 { rainshadow::Terrain::size(this) }
    fn height_range<'this>(this: &'this rainshadow::Terrain) -> [f64; 2] { rainshadow::Terrain::height_range(this) }
    fn height_at<'this>(this: &'this rainshadow::Terrain, x: f64, z: f64) -> f64 { rainshadow::Terrain::height_at(this, x, z) }
    fn normal_at<'this>(this: &'this rainshadow::Terrain, x: f64, z: f64) -> rainshadow::glam::DVec3 { rainshadow::Terrain::normal_at(this, x, z) }
    fn layers<'this>(this: &'this rainshadow::Terrain) -> impl std::iter::Iterator<Item = &'this str> { rainshadow::Terrain::layers(this) }
    fn is_hole<'this>(this: &'this rainshadow::Terrain, x: f64, z: f64) -> bool { rainshadow::Terrain::is_hole(this, x, z) }
    fn traits() where
        rainshadow::Terrain: std::fmt::Debug,
        rainshadow::Terrain: std::marker::Send,
        rainshadow::Terrain: std::marker::Sync,
        rainshadow::Terrain: std::marker::Unpin,
        rainshadow::Terrain: std::panic::RefUnwindSafe,
        rainshadow::Terrain: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Texture) {
        let rainshadow::Texture { .. } = it;
    }
    fn open(path: impl std::convert::AsRef<std::path::Path>) -> Result<rainshadow::Texture, rainshadow::WorldError> { rainshadow::Texture::open(path) }
    fn from_rgba(argument_0: [u32; 2], rgba: & [u8]) -> Result<rainshadow::Texture, rainshadow::WorldError> { rainshadow::Texture::from_rgba(argument_0, rgba) }
    fn colour(argument_0: [u8; 3]) -> rainshadow::Texture { rainshadow::Texture::colour(argument_0) }
    fn value(value: f32) -> rainshadow::Texture { rainshadow::Texture::value(value) }
    fn size<'this>(this: &'this rainshadow::Texture) -> [u32; 2] { rainshadow::Texture::size(this) }
    fn traits() where
        rainshadow::Material: std::convert::From<rainshadow::Texture>,
        rainshadow::Texture: std::clone::Clone,
        rainshadow::Texture: std::fmt::Debug,
        rainshadow::Texture: std::marker::Send,
        rainshadow::Texture: std::marker::Sync,
        rainshadow::Texture: std::marker::Unpin,
        rainshadow::Texture: std::panic::RefUnwindSafe,
        rainshadow::Texture: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Thunder) {
        let rainshadow::Thunder { time, kind, distance, strike, .. } = it;
        let _: Exactly<std::time::Duration> = exactly(time);
        let _: Exactly<rainshadow::ThunderKind> = exactly(kind);
        let _: Exactly<f64> = exactly(distance);
        let _: Exactly<rainshadow::Strike> = exactly(strike);
    }
    fn traits() where
        rainshadow::Thunder: std::clone::Clone,
        rainshadow::Thunder: std::cmp::PartialEq,
        rainshadow::Thunder: std::fmt::Debug,
        rainshadow::Thunder: std::marker::Copy,
        rainshadow::Thunder: std::marker::Send,
        rainshadow::Thunder: std::marker::Sync,
        rainshadow::Thunder: std::marker::Unpin,
        rainshadow::Thunder: std::panic::RefUnwindSafe,
        rainshadow::Thunder: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::ThunderKind) {
        match it {
            rainshadow::ThunderKind::Crack => {  }
            rainshadow::ThunderKind::Rumble => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::ThunderKind: std::clone::Clone,
        rainshadow::ThunderKind: std::cmp::Eq,
        rainshadow::ThunderKind: std::cmp::PartialEq,
        rainshadow::ThunderKind: std::fmt::Debug,
        rainshadow::ThunderKind: std::marker::Copy,
        rainshadow::ThunderKind: std::marker::Send,
        rainshadow::ThunderKind: std::marker::Sync,
        rainshadow::ThunderKind: std::marker::Unpin,
        rainshadow::ThunderKind: std::panic::RefUnwindSafe,
        rainshadow::ThunderKind: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::TimeOfDay) {
        let rainshadow::TimeOfDay { .. } = it;
    }
    fn from_hours(hours: f64) -> rainshadow::TimeOfDay { rainshadow::TimeOfDay::from_hours(hours) }
    fn hours(this: rainshadow::TimeOfDay) -> f64 { rainshadow::TimeOfDay::hours(this) }
    fn traits() where
        <rainshadow::TimeOfDay as std::str::FromStr>::Err: crate::Is<rainshadow::WorldError>,
        rainshadow::TimeOfDay: std::clone::Clone,
        rainshadow::TimeOfDay: std::cmp::PartialEq,
        rainshadow::TimeOfDay: std::fmt::Debug,
        rainshadow::TimeOfDay: std::marker::Copy,
        rainshadow::TimeOfDay: std::marker::Send,
        rainshadow::TimeOfDay: std::marker::Sync,
        rainshadow::TimeOfDay: std::marker::Unpin,
        rainshadow::TimeOfDay: std::panic::RefUnwindSafe,
        rainshadow::TimeOfDay: std::panic::UnwindSafe,
        rainshadow::TimeOfDay: std::str::FromStr,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Transform) {
        let rainshadow::Transform { position, rotation, scale, .. } = it;
        let _: Exactly<rainshadow::glam::DVec3> = exactly(position);
        let _: Exactly<rainshadow::glam::DQuat> = exactly(rotation);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(scale);
    }
    fn at(x: f64, y: f64, z: f64) -> rainshadow::Transform { rainshadow::Transform::at(x, y, z) }
    fn with_rotation(this: rainshadow::Transform, rotation: rainshadow::glam::DQuat) -> rainshadow::Transform { rainshadow::Transform::with_rotation(this, rotation) }
    fn with_scale(this: rainshadow::Transform, scale: rainshadow::glam::DVec3) -> rainshadow::Transform { rainshadow::Transform::with_scale(this, scale) }
    fn traits() where
        rainshadow::Transform: std::clone::Clone,
        rainshadow::Transform: std::cmp::PartialEq,
        rainshadow::Transform: std::fmt::Debug,
        rainshadow::Transform: std::marker::Copy,
        rainshadow::Transform: std::marker::Send,
        rainshadow::Transform: std::marker::Sync,
        rainshadow::Transform: std::marker::Unpin,
        rainshadow::Transform: std::panic::RefUnwindSafe,
        rainshadow::Transform: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::View) {
        let rainshadow::View { .. } = it;
    }
    fn size<'this>(this: &'this rainshadow::View) -> [u32; 2] { rainshadow::View::size(this) }
    fn format<'this>(this: &'this rainshadow::View) -> rainshadow::wgpu::TextureFormat { rainshadow::View::format(this) }
    fn output<'this>(this: &'this rainshadow::View) -> rainshadow::Output { rainshadow::View::output(this) }
    fn set_output<'this>(this: &'this mut rainshadow::View, output: rainshadow::Output) { rainshadow::View::set_output(this, output) }
    fn gbuffer<'this>(this: &'this rainshadow::View) -> rainshadow::GBufferTextures { rainshadow::View::gbuffer(this) }
    fn clip_from_relative<'this>(this: &'this rainshadow::View) -> rainshadow::glam::Mat4 { rainshadow::View::clip_from_relative(this) }
    fn mark_changed<'this>(this: &'this mut rainshadow::View) { rainshadow::View::mark_changed(this) }
    fn traits() where
        rainshadow::View: std::fmt::Debug,
        rainshadow::View: std::marker::Send,
        rainshadow::View: std::marker::Sync,
        rainshadow::View: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::VirtualTexture) {
        let rainshadow::VirtualTexture { .. } = it;
    }
    const _: u32 = rainshadow::VirtualTexture::PAGE_SIDE;
    const _: rainshadow::wgpu::TextureFormat = rainshadow::VirtualTexture::FEEDBACK_FORMAT;
    fn new(device: & rainshadow::wgpu::Device, queue: & rainshadow::wgpu::Queue, descriptor: & rainshadow::VirtualTextureDescriptor) -> Result<rainshadow::VirtualTexture, rainshadow::Error> { rainshadow::VirtualTexture::new(device, queue, descriptor) }
    fn page_stride<'this>(this: &'this rainshadow::VirtualTexture) -> u32 { rainshadow::VirtualTexture::page_stride(this) }
    fn mip_count<'this>(this: &'this rainshadow::VirtualTexture) -> u32 { rainshadow::VirtualTexture::mip_count(this) }
    fn pages<'this>(this: &'this rainshadow::VirtualTexture, region: rainshadow::Region) -> impl std::iter::Iterator<Item = rainshadow::PageId> + use<> { rainshadow::VirtualTexture::pages(this, region) }
    fn is_resident<'this>(this: &'this rainshadow::VirtualTexture, page: rainshadow::PageId) -> bool { rainshadow::VirtualTexture::is_resident(this, page) }
    fn bind_group_layout<'this>(this: &'this rainshadow::VirtualTexture) -> &'this rainshadow::wgpu::BindGroupLayout { rainshadow::VirtualTexture::bind_group_layout(this) }
    fn bind_group<'this>(this: &'this rainshadow::VirtualTexture) -> &'this rainshadow::wgpu::BindGroup { rainshadow::VirtualTexture::bind_group(this) }
    fn create_shader_module<'this>(this: &'this rainshadow::VirtualTexture, source: & str, group: u32) -> Result<rainshadow::wgpu::ShaderModule, rainshadow::Error> { rainshadow::VirtualTexture::create_shader_module(this, source, group) }
    fn set_focus<'this>(this: &'this mut rainshadow::VirtualTexture, uv: [f64; 2]) { rainshadow::VirtualTexture::set_focus(this, uv) }
    fn read_feedback<'this>(this: &'this mut rainshadow::VirtualTexture, requests: & rainshadow::wgpu::TextureView) -> Result<(), rainshadow::Error> { rainshadow::VirtualTexture::read_feedback(this, requests) }
    fn update<'this>(this: &'this mut rainshadow::VirtualTexture, supply: impl std::ops::FnMut(& mut rainshadow::PageWriter<'_>) -> Result<(), rainshadow::Error>) -> Result<usize, rainshadow::Error> { rainshadow::VirtualTexture::update(this, supply) }
    fn map_region<'this>(this: &'this mut rainshadow::VirtualTexture, region: rainshadow::Region, supply: impl std::ops::FnMut(& mut rainshadow::PageWriter<'_>) -> Result<(), rainshadow::Error>) -> Result<(), rainshadow::Error> { rainshadow::VirtualTexture::map_region(this, region, supply) }
    fn unmap_region<'this>(this: &'this mut rainshadow::VirtualTexture, region: rainshadow::Region) { rainshadow::VirtualTexture::unmap_region(this, region) }
    fn invalidate_region<'this>(this: &'this mut rainshadow::VirtualTexture, region: rainshadow::Region) { rainshadow::VirtualTexture::invalidate_region(this, region) }
    fn merge<'this>(this: &'this mut rainshadow::VirtualTexture, parent: rainshadow::PageId) -> Result<(), rainshadow::Error> { rainshadow::VirtualTexture::merge(this, parent) }
    fn traits() where
        rainshadow::VirtualTexture: std::fmt::Debug,
        rainshadow::VirtualTexture: std::marker::Send,
        rainshadow::VirtualTexture: std::marker::Sync,
        rainshadow::VirtualTexture: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::VirtualTextureDescriptor) {
        let rainshadow::VirtualTextureDescriptor { .. } = it;
    }
    fn new(size: [u32; 2], formats: & [rainshadow::wgpu::TextureFormat]) -> rainshadow::VirtualTextureDescriptor { rainshadow::VirtualTextureDescriptor::new(size, formats) }
    fn cache_pages(this: rainshadow::VirtualTextureDescriptor, cache_pages: u32) -> rainshadow::VirtualTextureDescriptor { rainshadow::VirtualTextureDescriptor::cache_pages(this, cache_pages) }
    fn anisotropy(this: rainshadow::VirtualTextureDescriptor, anisotropy: u32) -> rainshadow::VirtualTextureDescriptor { rainshadow::VirtualTextureDescriptor::anisotropy(this, anisotropy) }
    fn pages_per_update(this: rainshadow::VirtualTextureDescriptor, pages_per_update: u32) -> rainshadow::VirtualTextureDescriptor { rainshadow::VirtualTextureDescriptor::pages_per_update(this, pages_per_update) }
    fn traits() where
        rainshadow::VirtualTextureDescriptor: std::clone::Clone,
        rainshadow::VirtualTextureDescriptor: std::fmt::Debug,
        rainshadow::VirtualTextureDescriptor: std::marker::Send,
        rainshadow::VirtualTextureDescriptor: std::marker::Sync,
        rainshadow::VirtualTextureDescriptor: std::marker::Unpin,
        rainshadow::VirtualTextureDescriptor: std::panic::RefUnwindSafe,
        rainshadow::VirtualTextureDescriptor: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::VirtualTextureSettings) {
        let rainshadow::VirtualTextureSettings { enabled, texels_per_metre, cache_mib, compression, pages_per_frame, .. } = it;
        let _: Exactly<bool> = exactly(enabled);
        let _: Exactly<f64> = exactly(texels_per_metre);
        let _: Exactly<u32> = exactly(cache_mib);
        let _: Exactly<rainshadow::Compression> = exactly(compression);
        let _: Exactly<u32> = exactly(pages_per_frame);
    }
    fn traits() where
        rainshadow::VirtualTextureSettings: std::clone::Clone,
        rainshadow::VirtualTextureSettings: std::cmp::PartialEq,
        rainshadow::VirtualTextureSettings: std::fmt::Debug,
        rainshadow::VirtualTextureSettings: std::marker::Send,
        rainshadow::VirtualTextureSettings: std::marker::Sync,
        rainshadow::VirtualTextureSettings: std::marker::Unpin,
        rainshadow::VirtualTextureSettings: std::panic::RefUnwindSafe,
        rainshadow::VirtualTextureSettings: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::WaterSurface) {
        let rainshadow::WaterSurface { height, normal, flow, .. } = it;
        let _: Exactly<f64> = exactly(height);
        let _: Exactly<rainshadow::glam::DVec3> = exactly(normal);
        let _: Exactly<rainshadow::glam::DVec2> = exactly(flow);
    }
    fn traits() where
        rainshadow::WaterSurface: std::clone::Clone,
        rainshadow::WaterSurface: std::cmp::PartialEq,
        rainshadow::WaterSurface: std::fmt::Debug,
        rainshadow::WaterSurface: std::marker::Copy,
        rainshadow::WaterSurface: std::marker::Send,
        rainshadow::WaterSurface: std::marker::Sync,
        rainshadow::WaterSurface: std::marker::Unpin,
        rainshadow::WaterSurface: std::panic::RefUnwindSafe,
        rainshadow::WaterSurface: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::Weather) {
        let rainshadow::Weather { name, wind, rainfall, snowfall, wetness, puddles, flow, snow, .. } = it;
        let _: Exactly<String> = exactly(name);
        let _: Exactly<rainshadow::glam::DVec2> = exactly(wind);
        let _: Exactly<f64> = exactly(rainfall);
        let _: Exactly<f64> = exactly(snowfall);
        let _: Exactly<f64> = exactly(wetness);
        let _: Exactly<f64> = exactly(puddles);
        let _: Exactly<f64> = exactly(flow);
        let _: Exactly<f64> = exactly(snow);
    }
    fn traits() where
        rainshadow::Weather: std::clone::Clone,
        rainshadow::Weather: std::cmp::PartialEq,
        rainshadow::Weather: std::fmt::Debug,
        rainshadow::Weather: std::marker::Send,
        rainshadow::Weather: std::marker::Sync,
        rainshadow::Weather: std::marker::Unpin,
        rainshadow::Weather: std::panic::RefUnwindSafe,
        rainshadow::Weather: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::WeatherCurve) {
        let rainshadow::WeatherCurve { property, builds_up, is_colour, range, keys, .. } = it;
        let _: Exactly<&'static str> = exactly(property);
        let _: Exactly<bool> = exactly(builds_up);
        let _: Exactly<bool> = exactly(is_colour);
        let _: Exactly<[f32; 2]> = exactly(range);
        let _: Exactly<Vec<(f64, [f32; 3])>> = exactly(keys);
    }
    fn traits() where
        rainshadow::WeatherCurve: std::clone::Clone,
        rainshadow::WeatherCurve: std::cmp::PartialEq,
        rainshadow::WeatherCurve: std::fmt::Debug,
        rainshadow::WeatherCurve: std::marker::Send,
        rainshadow::WeatherCurve: std::marker::Sync,
        rainshadow::WeatherCurve: std::marker::Unpin,
        rainshadow::WeatherCurve: std::panic::RefUnwindSafe,
        rainshadow::WeatherCurve: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::World) {
        let rainshadow::World { .. } = it;
    }
    fn dab<'this>(this: &'this mut rainshadow::World, dab: rainshadow::Dab) -> Result<(), rainshadow::WorldError> { rainshadow::World::dab(this, dab) }
    fn end_stroke<'this>(this: &'this mut rainshadow::World) { rainshadow::World::end_stroke(this) }
    fn undo<'this>(this: &'this mut rainshadow::World) -> bool { rainshadow::World::undo(this) }
    fn redo<'this>(this: &'this mut rainshadow::World) -> Result<bool, rainshadow::WorldError> { rainshadow::World::redo(this) }
    fn save_strokes<'this>(this: &'this rainshadow::World, world_file: impl std::convert::AsRef<std::path::Path>) -> Result<(), rainshadow::WorldError> { rainshadow::World::save_strokes(this, world_file) }
    fn weather_curves<'this>(this: &'this rainshadow::World, weather: & str) -> Result<Vec<rainshadow::WeatherCurve>, rainshadow::WorldError> { rainshadow::World::weather_curves(this, weather) }
    fn set_weather_curve<'this>(this: &'this mut rainshadow::World, weather: & str, curve: & rainshadow::WeatherCurve) -> Result<(), rainshadow::WorldError> { rainshadow::World::set_weather_curve(this, weather, curve) }
    fn weather_file<'this>(this: &'this rainshadow::World, weather: & str) -> Option<&'this std::path::Path> { rainshadow::World::weather_file(this, weather) }
    fn save_weather_curves<'this>(this: &'this mut rainshadow::World, weather: & str, path: impl std::convert::AsRef<std::path::Path>) -> Result<(), rainshadow::WorldError> { rainshadow::World::save_weather_curves(this, weather, path) }
    fn add_light<'this>(this: &'this mut rainshadow::World, light: rainshadow::Light) -> Result<rainshadow::LightId, rainshadow::WorldError> { rainshadow::World::add_light(this, light) }
    fn set_light<'this>(this: &'this mut rainshadow::World, id: rainshadow::LightId, light: rainshadow::Light) -> Result<(), rainshadow::WorldError> { rainshadow::World::set_light(this, id, light) }
    fn remove_light<'this>(this: &'this mut rainshadow::World, id: rainshadow::LightId) -> Result<(), rainshadow::WorldError> { rainshadow::World::remove_light(this, id) }
    const _: f64 = rainshadow::World::PLANT_CELL;
    fn species<'this>(this: &'this rainshadow::World) -> impl std::iter::Iterator<Item = &'this str> { rainshadow::World::species(this) }
    fn plants<'this>(this: &'this rainshadow::World, corner: rainshadow::glam::DVec2, opposite: rainshadow::glam::DVec2) -> Result<impl std::iter::Iterator<Item = rainshadow::Plant>, rainshadow::WorldError> { rainshadow::World::plants(this, corner, opposite) }
    fn count_plants<'this>(this: &'this rainshadow::World, corner: rainshadow::glam::DVec2, opposite: rainshadow::glam::DVec2) -> Result<std::collections::BTreeMap<String, u64>, rainshadow::WorldError> { rainshadow::World::count_plants(this, corner, opposite) }
    fn count_plants_in_cell<'this>(this: &'this rainshadow::World, east: u32, south: u32) -> Result<std::collections::BTreeMap<String, u64>, rainshadow::WorldError> { rainshadow::World::count_plants_in_cell(this, east, south) }
    fn paint_plants<'this>(this: &'this mut rainshadow::World, species: & str, centre: rainshadow::glam::DVec2, radius: f64, strength: f64) -> Result<(), rainshadow::WorldError> { rainshadow::World::paint_plants(this, species, centre, radius, strength) }
    fn erase_plants<'this>(this: &'this mut rainshadow::World, species: Option<& str>, centre: rainshadow::glam::DVec2, radius: f64, strength: f64) -> Result<(), rainshadow::WorldError> { rainshadow::World::erase_plants(this, species, centre, radius, strength) }
    fn source<'this>(this: &'this rainshadow::World) -> &'this rainshadow::WorldSource { rainshadow::World::source(this) }
    fn reload<'this>(this: &'this mut rainshadow::World) -> Result<bool, rainshadow::WorldError> { rainshadow::World::reload(this) }
    fn layers<'this>(this: &'this rainshadow::World) -> impl std::iter::Iterator<Item = (String, bool)> + use<> { rainshadow::World::layers(this) }
    fn set_layer<'this>(this: &'this mut rainshadow::World, name: & str, is_on: bool) -> Result<(), rainshadow::WorldError> { rainshadow::World::set_layer(this, name, is_on) }
    fn cell_events<'this>(this: &'this mut rainshadow::World) -> Vec<rainshadow::CellEvent> { rainshadow::World::cell_events(this) }
    fn cells<'this>(this: &'this rainshadow::World) -> Vec<rainshadow::CellSummary> { rainshadow::World::cells(this) }
    fn streaming<'this>(this: &'this rainshadow::World) -> rainshadow::StreamingStats { rainshadow::World::streaming(this) }
    fn wait_for_cells<'this>(this: &'this rainshadow::World) { rainshadow::World::wait_for_cells(this) }
    fn prefetch<'this>(this: &'this mut rainshadow::World, position: rainshadow::glam::DVec3) -> Result<rainshadow::Prefetch, rainshadow::WorldError> { rainshadow::World::prefetch(this, position) }
    fn prefetch_camera<'this>(this: &'this mut rainshadow::World, camera: & rainshadow::Camera) -> Result<rainshadow::Prefetch, rainshadow::WorldError> { rainshadow::World::prefetch_camera(this, camera) }
    fn raycast<'this>(this: &'this rainshadow::World, origin: rainshadow::glam::DVec3, direction: rainshadow::glam::DVec3) -> Option<rainshadow::Hit> { rainshadow::World::raycast(this, origin, direction) }
    fn advance<'this>(this: &'this mut rainshadow::World, step: std::time::Duration, viewers: & [rainshadow::glam::DVec3]) -> Result<Vec<rainshadow::Event>, rainshadow::WorldError> { rainshadow::World::advance(this, step, viewers) }
    fn clock<'this>(this: &'this rainshadow::World) -> std::time::Duration { rainshadow::World::clock(this) }
    fn time<'this>(this: &'this rainshadow::World) -> rainshadow::TimeOfDay { rainshadow::World::time(this) }
    fn set_time<'this>(this: &'this mut rainshadow::World, time: rainshadow::TimeOfDay) { rainshadow::World::set_time(this, time) }
    fn set_time_scale<'this>(this: &'this mut rainshadow::World, scale: f64) -> Result<(), rainshadow::WorldError> { rainshadow::World::set_time_scale(this, scale) }
    fn sun<'this>(this: &'this rainshadow::World) -> rainshadow::Sun { rainshadow::World::sun(this) }
    fn moon<'this>(this: &'this rainshadow::World) -> rainshadow::Moon { rainshadow::World::moon(this) }
    fn weather<'this>(this: &'this rainshadow::World) -> rainshadow::Weather { rainshadow::World::weather(this) }
    fn weathers<'this>(this: &'this rainshadow::World) -> impl std::iter::Iterator<Item = &'this str> { rainshadow::World::weathers(this) }
    fn load_weather<'this>(this: &'this mut rainshadow::World, path: impl std::convert::AsRef<std::path::Path>) -> Result<String, rainshadow::WorldError> { rainshadow::World::load_weather(this, path) }
    fn set_weather<'this>(this: &'this mut rainshadow::World, name: & str, transition: std::time::Duration) -> Result<(), rainshadow::WorldError> { rainshadow::World::set_weather(this, name, transition) }
    fn set_weather_at<'this>(this: &'this mut rainshadow::World, at: std::time::Duration, name: & str, transition: std::time::Duration) -> Result<(), rainshadow::WorldError> { rainshadow::World::set_weather_at(this, at, name, transition) }
    fn restart_weather<'this>(this: &'this mut rainshadow::World, age: std::time::Duration) -> Result<(), rainshadow::WorldError> { rainshadow::World::restart_weather(this, age) }
    fn strike_lightning<'this>(this: &'this mut rainshadow::World, target: rainshadow::glam::DVec3) -> Result<(), rainshadow::WorldError> { rainshadow::World::strike_lightning(this, target) }
    fn save_weather<'this>(this: &'this rainshadow::World) -> Vec<u8> { rainshadow::World::save_weather(this) }
    fn restore_weather<'this>(this: &'this mut rainshadow::World, saved: & [u8]) -> Result<(), rainshadow::WorldError> { rainshadow::World::restore_weather(this, saved) }
    fn open(path: impl std::convert::AsRef<std::path::Path>) -> Result<rainshadow::World, rainshadow::WorldError> { rainshadow::World::open(path) }
    fn built_in() -> Result<rainshadow::World, rainshadow::WorldError> { rainshadow::World::built_in() }
    fn terrain<'this>(this: &'this rainshadow::World) -> &'this rainshadow::Terrain { rainshadow::World::terrain(this) }
    fn water_at<'this>(this: &'this rainshadow::World, x: f64, z: f64) -> Option<rainshadow::WaterSurface> { rainshadow::World::water_at(this, x, z) }
    fn bounds<'this>(this: &'this rainshadow::World) -> [rainshadow::glam::DVec3; 2] { rainshadow::World::bounds(this) }
    fn settings<'this>(this: &'this rainshadow::World) -> &'this rainshadow::Settings { rainshadow::World::settings(this) }
    fn shots<'this>(this: &'this rainshadow::World) -> &'this [rainshadow::Shot] { rainshadow::World::shots(this) }
    fn apply_shot<'this>(this: &'this mut rainshadow::World, name: & str) -> Result<rainshadow::Camera, rainshadow::WorldError> { rainshadow::World::apply_shot(this, name) }
    fn default_camera<'this>(this: &'this rainshadow::World) -> rainshadow::Camera { rainshadow::World::default_camera(this) }
    fn add_decal<'this>(this: &'this mut rainshadow::World, decal: rainshadow::Decal) -> Result<rainshadow::DecalId, rainshadow::WorldError> { rainshadow::World::add_decal(this, decal) }
    fn add_spline<'this>(this: &'this mut rainshadow::World, spline: rainshadow::Spline) -> Result<rainshadow::DecalId, rainshadow::WorldError> { rainshadow::World::add_spline(this, spline) }
    fn add_scatter<'this>(this: &'this mut rainshadow::World, scatter: rainshadow::Scatter) -> Result<rainshadow::DecalId, rainshadow::WorldError> { rainshadow::World::add_scatter(this, scatter) }
    fn move_decal<'this>(this: &'this mut rainshadow::World, id: rainshadow::DecalId, position: rainshadow::glam::DVec2, rotation: f64) -> Result<(), rainshadow::WorldError> { rainshadow::World::move_decal(this, id, position, rotation) }
    fn remove_decal<'this>(this: &'this mut rainshadow::World, id: rainshadow::DecalId) -> Result<(), rainshadow::WorldError> { rainshadow::World::remove_decal(this, id) }
    fn add_object<'this>(this: &'this mut rainshadow::World, object: rainshadow::Object) -> Result<rainshadow::ObjectId, rainshadow::WorldError> { rainshadow::World::add_object(this, object) }
    fn object_transform<'this>(this: &'this rainshadow::World, id: rainshadow::ObjectId) -> Result<rainshadow::Transform, rainshadow::WorldError> { rainshadow::World::object_transform(this, id) }
    fn move_object<'this>(this: &'this mut rainshadow::World, id: rainshadow::ObjectId, transform: rainshadow::Transform) -> Result<(), rainshadow::WorldError> { rainshadow::World::move_object(this, id, transform) }
    fn remove_object<'this>(this: &'this mut rainshadow::World, id: rainshadow::ObjectId) -> Result<(), rainshadow::WorldError> { rainshadow::World::remove_object(this, id) }
    fn edit_heights<'this>(this: &'this mut rainshadow::World, centre: rainshadow::glam::DVec2, radius: f64, edit: impl std::ops::FnMut(rainshadow::glam::DVec2, f64) -> f64) -> Result<(), rainshadow::WorldError> { rainshadow::World::edit_heights(this, centre, radius, edit) }
    fn paint_layer<'this>(this: &'this mut rainshadow::World, name: & str, centre: rainshadow::glam::DVec2, radius: f64, opacity: f32) -> Result<(), rainshadow::WorldError> { rainshadow::World::paint_layer(this, name, centre, radius, opacity) }
    fn traits() where
        rainshadow::World: std::fmt::Debug,
        rainshadow::World: std::marker::Send,
        rainshadow::World: std::marker::Sync,
        rainshadow::World: std::marker::Unpin,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::WorldError) {
        match it {
            rainshadow::WorldError::File { path, line, cause, .. } => { let _: Exactly<std::path::PathBuf> = exactly(path); let _: Exactly<Option<usize>> = exactly(line); let _: Exactly<String> = exactly(cause); }
            rainshadow::WorldError::Argument { name, cause, .. } => { let _: Exactly<String> = exactly(name); let _: Exactly<String> = exactly(cause); }
            rainshadow::WorldError::StaleHandle => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::WorldError: std::error::Error,
        rainshadow::WorldError: std::fmt::Debug,
        rainshadow::WorldError: std::fmt::Display,
        rainshadow::WorldError: std::marker::Send,
        rainshadow::WorldError: std::marker::Sync,
        rainshadow::WorldError: std::marker::Unpin,
        rainshadow::WorldError: std::panic::RefUnwindSafe,
        rainshadow::WorldError: std::panic::UnwindSafe,
    {}
};

const _: () = {
    fn shape(it: &rainshadow::WorldSource) {
        match it {
            rainshadow::WorldSource::Text(_0) => { let _: Exactly<std::path::PathBuf> = exactly(_0); }
            rainshadow::WorldSource::File(_0) => { let _: Exactly<std::path::PathBuf> = exactly(_0); }
            rainshadow::WorldSource::Pack(_0) => { let _: Exactly<std::path::PathBuf> = exactly(_0); }
            rainshadow::WorldSource::Heightmap(_0) => { let _: Exactly<std::path::PathBuf> = exactly(_0); }
            rainshadow::WorldSource::BuiltIn => {  }
            _ => {}
        }
    }
    fn traits() where
        rainshadow::WorldSource: std::clone::Clone,
        rainshadow::WorldSource: std::cmp::PartialEq,
        rainshadow::WorldSource: std::default::Default,
        rainshadow::WorldSource: std::fmt::Debug,
        rainshadow::WorldSource: std::marker::Send,
        rainshadow::WorldSource: std::marker::Sync,
        rainshadow::WorldSource: std::marker::Unpin,
        rainshadow::WorldSource: std::panic::RefUnwindSafe,
        rainshadow::WorldSource: std::panic::UnwindSafe,
    {}
};

const _: () = {
    use rainshadow::glam;
};

const _: () = {
    fn check(folder: impl std::convert::AsRef<std::path::Path>) -> Result<usize, rainshadow::Error> { rainshadow::shaders::check(folder) }
};

const _: () = {
    fn files() -> impl std::iter::Iterator<Item = (&'static str, &'static str)> { rainshadow::shaders::files() }
};

const _: () = {
    use rainshadow::wgpu;
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Brush) -> rainshadow::Brush { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Camera) -> rainshadow::Camera { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Cell) -> rainshadow::Cell { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::CellEvent) -> rainshadow::CellEvent { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::CellId) -> rainshadow::CellId { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::CellState) -> rainshadow::CellState { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::CellSummary) -> rainshadow::CellSummary { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Compression) -> rainshadow::Compression { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Dab) -> rainshadow::Dab { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Decal) -> rainshadow::Decal { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::DecalId) -> rainshadow::DecalId { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Error) -> rainshadow::WorldError { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Event) -> rainshadow::Event { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::FileInfo) -> rainshadow::FileInfo { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::FileKind) -> rainshadow::FileKind { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Flags) -> rainshadow::Flags { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Hit) -> rainshadow::Hit { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Item) -> rainshadow::Item { it }
};

const _: () = {
    use rainshadow_world::ItemKind;
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Light) -> rainshadow::Light { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::LightId) -> rainshadow::LightId { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Material) -> rainshadow::Material { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Mesh) -> rainshadow::Mesh { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Model) -> rainshadow::Model { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Moon) -> rainshadow::Moon { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Object) -> rainshadow::Object { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::ObjectId) -> rainshadow::ObjectId { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::OpenOptions) -> rainshadow::OpenOptions { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Plant) -> rainshadow::Plant { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Prefetch) -> rainshadow::Prefetch { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Projection) -> rainshadow::Projection { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Quality) -> rainshadow::Quality { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::RayHit) -> rainshadow::RayHit { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Scatter) -> rainshadow::Scatter { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Settings) -> rainshadow::Settings { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::ShadowSettings) -> rainshadow::ShadowSettings { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Shot) -> rainshadow::Shot { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Spline) -> rainshadow::Spline { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::StreamingStats) -> rainshadow::StreamingStats { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Strike) -> rainshadow::Strike { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::StrikeKind) -> rainshadow::StrikeKind { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Sun) -> rainshadow::Sun { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Target) -> rainshadow::Target { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Terrain) -> rainshadow::Terrain { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Texture) -> rainshadow::Texture { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Thunder) -> rainshadow::Thunder { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::ThunderKind) -> rainshadow::ThunderKind { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::TimeOfDay) -> rainshadow::TimeOfDay { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Transform) -> rainshadow::Transform { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::VirtualTextureSettings) -> rainshadow::VirtualTextureSettings { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::WaterSurface) -> rainshadow::WaterSurface { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::Weather) -> rainshadow::Weather { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::WeatherCurve) -> rainshadow::WeatherCurve { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::World) -> rainshadow::World { it }
};

const _: () = {
    fn is_the_same(it: rainshadow_world::WorldSource) -> rainshadow::WorldSource { it }
};

const _: () = {
    use rainshadow_world::glam;
};
