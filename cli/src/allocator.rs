//! The process's allocator, and whether it favours speed or a small footprint.
//!
//! The `mimalloc` crate does not wrap the library's options, so this module calls it directly.
#![allow(unsafe_code)]

use libmimalloc_sys::{mi_option_set, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay` of `mimalloc.h`: the milliseconds until freed memory goes back to the system.
const PURGE_DELAY: mi_option_t = 15;

/// For a server: what a flush or a large answer took is given back before the next one takes its own.
/// Huge pages would cost a busy server a quarter more memory.
pub fn stay_small() {
    set_purge_delay(100);
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
}

/// For a command such as a replay: what one flush frees, the fold soon needs again.
pub fn stay_fast() {
    set_purge_delay(4000);
}

fn set_purge_delay(millis: std::ffi::c_long) {
    // SAFETY: the call only stores a number. It is not thread-safe, and `main` makes it before it starts any thread.
    unsafe { mi_option_set(PURGE_DELAY, millis) }
}

#[cfg(test)]
mod tests {
    /// No other option has this default, so a new mimalloc that renumbers them is noticed.
    #[test]
    fn the_option_is_the_purge_delay() {
        // SAFETY: the call only reads a number.
        assert_eq!(unsafe { libmimalloc_sys::mi_option_get(super::PURGE_DELAY) }, 1000);
    }
}
