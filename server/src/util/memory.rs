//! Gives memory that has been freed back to the system.

/// glibc keeps freed memory unless it is at the end of its heap. Without this, a server whose large
/// index was replaced a few times would keep three times the memory that it uses.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the standard library has no way to call this")]
pub(crate) fn release_freed() {
    // SAFETY: this is glibc's signature. Any thread may call it at any time, with any argument.
    unsafe extern "C" {
        safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
    }
    malloc_trim(0);
}

/// Other allocators decide this by themselves.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn release_freed() {}
