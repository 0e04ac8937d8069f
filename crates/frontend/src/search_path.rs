use std::ffi::OsStr;
use std::path::PathBuf;

use nix::unistd::{AccessFlags, access};

/// Every program called `name` on `PATH`, in order.
pub fn programs(name: &str) -> Vec<PathBuf> {
    programs_on(&std::env::var_os("PATH").unwrap_or_default(), name)
}

pub fn programs_on(path: &OsStr, name: &str) -> Vec<PathBuf> {
    std::env::split_paths(path)
        .filter(|directory| !directory.as_os_str().is_empty())
        .map(|directory| directory.join(name))
        .filter(|file| file.is_file() && access(file, AccessFlags::X_OK).is_ok())
        .collect()
}
