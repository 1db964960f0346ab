//! Reads heightmaps, textures and models into plain data.
