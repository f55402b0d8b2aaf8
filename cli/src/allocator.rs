//! The process's allocator, and how the process keeps its footprint small.
//!
//! The `mimalloc` crate does not wrap the library's options, so this module calls it directly.
#![allow(unsafe_code)]

use std::time::Duration;

use libmimalloc_sys::{mi_option_set_default, mi_option_t};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `mi_option_purge_delay` of `mimalloc.h`: the milliseconds until freed memory goes back to the system.
const PURGE_DELAY: mi_option_t = 15;

/// Huge pages make a fold quicker. But the kernel slowly fills in the freed parts of each, so memory would creep up.
const TIME_WITH_HUGE_PAGES: Duration = Duration::from_secs(20);

/// Gives back what a flush or a large answer took before the next one takes its own.
pub fn suit_a_server() {
    purge_after(100);
    stop_using_huge_pages();
}

/// Keeps what one month's flush frees for the next month, which spares the kernel clearing it again.
pub fn suit_a_command() {
    purge_after(10_000);
    std::thread::spawn(|| {
        std::thread::sleep(TIME_WITH_HUGE_PAGES);
        stop_using_huge_pages();
    });
}

fn purge_after(millis: std::ffi::c_long) {
    // SAFETY: the call only stores a number. It is not thread-safe, and `main` makes it before it starts any thread.
    unsafe { mi_option_set_default(PURGE_DELAY, millis) };
}

fn stop_using_huge_pages() {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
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
