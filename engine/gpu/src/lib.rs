//! Shaders, pipelines, uploads, readback and timing on wgpu.
