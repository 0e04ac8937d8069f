use std::env;
use std::path::{Path, PathBuf};

/// What a world's `PATH` has after its own `bin`.
pub(crate) const SYSTEM_PATH: &str = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

/// The root of the source tree.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The source files with this extension, at any depth under one of the checkout's directories.
pub fn checkout_files(directory: &str, extension: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(checkout().join(directory)).into_iter();
    let paths =
        entries.filter_entry(|entry| entry.file_name() != "node_modules").map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// Where cargo puts `lend` or `lend-app` in the profile that built this test, or in `$LEND_TEST_BINARIES`.
pub fn binary(name: &str) -> PathBuf {
    if let Some(directory) = env::var_os("LEND_TEST_BINARIES") {
        return Path::new(&directory).canonicalize().unwrap().join(name);
    }
    let executable = env::current_exe().unwrap().canonicalize().unwrap();
    let directory = executable.ancestors().skip(1).find(|directory| !directory.ends_with("deps"));
    directory.unwrap().join(name)
}

/// The directory of programs that `scripts/setup` installs under this name.
#[track_caller]
pub fn installed(name: &str) -> PathBuf {
    let directory = env::home_dir().unwrap().join(".cache/lend").join(name).join("bin");
    assert!(directory.exists(), "this needs {}, which `scripts/setup` installs", directory.display());
    directory
}

/// An installed program's path, which may be a symlink.
#[track_caller]
pub fn which(name: &str) -> PathBuf {
    let own_path = env::var_os("PATH").unwrap_or_default();
    let directories = env::split_paths(SYSTEM_PATH).chain(env::split_paths(&own_path));
    match directories.map(|directory| directory.join(name)).find(|path| path.is_file()) {
        Some(path) => path,
        None => panic!("this test needs {name}, which `make test` installs"),
    }
}
