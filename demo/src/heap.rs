//! Handing freed memory back to the system.

/// A software driver bins each pass on the heap, and glibc keeps what every thread has once used. Over
/// the heavy frames after a jump that adds up to far more than any one of them needs.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn trim() {
    #[expect(unsafe_code, reason = "the allocator has no safe interface")]
    unsafe extern "C" {
        safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
    }
    malloc_trim(0);
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn trim() {}
