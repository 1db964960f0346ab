//! Model and texture files, made here.

#![cfg(feature = "formats")]

mod cut_outs;
