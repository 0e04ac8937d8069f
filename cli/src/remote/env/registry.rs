//! The relay's private directory: its socket, and a numbered symlink to each socket that a login has registered.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use nix::unistd::{geteuid, gethostname};

/// A socket's whole path must fit in about 100 bytes.
const MAX_HOST_CHARACTERS: usize = 24;

pub struct Registry {
    pub directory: PathBuf,
}

impl Registry {
    /// Not in `XDG_RUNTIME_DIR`, which goes with the last login. Named for the host, because homes can be shared.
    pub fn of(home: &Path) -> Self {
        let host = gethostname().unwrap_or_default().to_string_lossy().into_owned();
        let host: String = host.chars().take_while(|c| !"./".contains(*c)).take(MAX_HOST_CHARACTERS).collect();
        Self { directory: home.join(format!(".lend/relay-{host}")) }
    }

    pub fn prepare(home: &Path) -> anyhow::Result<Self> {
        let registry = Self::of(home);
        make_private(&home.join(".lend"))?;
        make_private(&registry.directory)?;
        Ok(registry)
    }

    /// It is there while a link is up.
    pub fn link_socket(&self) -> PathBuf {
        self.directory.join("link.sock")
    }

    pub fn relay_socket(&self) -> PathBuf {
        self.directory.join("agent.sock")
    }

    pub fn lock(&self) -> io::Result<File> {
        let file = File::create(self.directory.join("lock"))?;
        file.lock()?;
        Ok(file)
    }

    /// Makes `socket` the newest, and forgets those that have gone. The caller holds the lock.
    ///
    /// A shell in tmux inherits the relay's own socket, or one that is long gone. Neither is registered.
    pub fn register(&self, socket: &Path) -> io::Result<()> {
        let Ok(socket) = socket.canonicalize() else { return Ok(()) };
        if !self.can_relay_to(&socket) || identity(&socket) == identity(&self.link_socket()) {
            return Ok(());
        }
        let entries = self.entries();
        let number = entries.first().map_or(0, |(newest, _)| newest.saturating_add(1));
        symlink(&socket, self.directory.join(number.to_string()))?;
        for (number, _) in entries.iter().filter(|(_, target)| *target == socket || !target.exists()) {
            fs::remove_file(self.directory.join(number.to_string()))?;
        }
        Ok(())
    }

    /// Newest first.
    pub fn sockets(&self) -> Vec<PathBuf> {
        self.entries().into_iter().map(|(_, target)| target).filter(|target| self.can_relay_to(target)).collect()
    }

    fn entries(&self) -> Vec<(u64, PathBuf)> {
        let read =
            |entry: fs::DirEntry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path().read_link().ok()?));
        let mut entries: Vec<_> =
            fs::read_dir(&self.directory).into_iter().flatten().flatten().filter_map(read).collect();
        entries.sort_by(|a, b| b.cmp(a));
        entries
    }

    /// Once a login's socket in /tmp is gone, another user could make one at its path. So the owner is checked.
    fn can_relay_to(&self, socket: &Path) -> bool {
        let is_trusted = |owner| owner == geteuid().as_raw() || owner == 0;
        socket.symlink_metadata().is_ok_and(|file| file.file_type().is_socket() && is_trusted(file.uid()))
            && identity(socket) != identity(&self.relay_socket())
    }
}

pub fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

fn make_private(directory: &Path) -> anyhow::Result<()> {
    let shown = directory.display();
    let made = lend_daemon::create_private_directory(directory).and_then(|()| directory.metadata());
    let metadata = made.with_context(|| format!("can't make {shown}"))?;
    ensure!(metadata.uid() == geteuid().as_raw(), "{shown} belongs to another user. Move it away.");
    ensure!(metadata.mode() & 0o077 == 0, "{shown} is open to other users. Run: chmod 700 {shown}");
    Ok(())
}
