//! Standard streams with no buffer, lock or search for newlines between them and the system.

use std::io::{self, IoSliceMut, Read, Write};
use std::os::fd::AsFd;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::stat::{FileStat, fstat, stat};

/// Blocks even on a descriptor that another program has left non-blocking, as Node and ssh do.
pub struct Unbuffered<S>(pub S);

pub fn is_null(stream: impl AsFd) -> bool {
    let identity = |file: FileStat| (file.st_dev, file.st_ino);
    fstat(stream).is_ok_and(|file| stat("/dev/null").map(identity) == Ok(identity(file)))
}

fn patiently<S: AsFd>(
    stream: &mut S,
    ready: PollFlags,
    mut attempt: impl FnMut(&mut S) -> io::Result<usize>,
) -> io::Result<usize> {
    loop {
        match attempt(stream) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                match poll(&mut [PollFd::new(stream.as_fd(), ready)], PollTimeout::NONE) {
                    Ok(_) | Err(Errno::EINTR) => {}
                    Err(error) => return Err(error.into()),
                }
            }
            outcome => return outcome,
        }
    }
}

/// Stdin passes a large read straight to the system.
impl Read for Unbuffered<io::Stdin> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_vectored(&mut [IoSliceMut::new(buffer)])
    }

    fn read_vectored(&mut self, buffers: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
        patiently(&mut self.0, PollFlags::POLLIN, |stdin| stdin.read_vectored(buffers))
    }
}

impl<S: AsFd> Write for Unbuffered<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        patiently(&mut self.0, PollFlags::POLLOUT, |stream| Ok(nix::unistd::write(stream.as_fd(), bytes)?))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Drops what can't be written, so that a closed stderr doesn't cancel a command.
pub struct BestEffort<W>(pub W);

impl<W: Write> Write for BestEffort<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.0.write_all(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
