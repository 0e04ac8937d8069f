//! Looking up host names in a static program.

/// A static glibc loads the system's lookup plugins, and crashes in one that was built for another glibc. This keeps
/// it to `/etc/hosts` and DNS, which are built in. Call it before any lookup.
#[allow(unsafe_code)]
pub fn resolve_without_plugins() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::{c_char, c_int};

        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: both are C strings that last as long as the program.
        unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
    }
}
