//! Appends records under the lock that all daemons share.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use lend_protocol::record::Record;

use super::{JournalError, files};

pub const MAX_FILE_SIZE: u64 = 8 * 1024 * 1024;
/// The room that refusals have however many other records the file holds.
pub const REFUSAL_ROOM: u64 = 1024 * 1024;
/// A daemon that was suspended while it held the lock must show as an error in the others, not as silence.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const LOCK_RETRY: Duration = Duration::from_millis(2);

/// Writes the first of the records, as many as fit in the file, and returns how many. An error wrote none.
///
/// Everything is opened afresh, since another daemon may have replaced the file or the person removed it.
pub fn append(path: &Path, records: &[Arc<Record>]) -> Result<usize, JournalError> {
    files::create_directory(path)?;
    // A child between fork and exec shares the descriptor, so closing it might not unlock it.
    let _lock = scopeguard::guard(lock(&files::lock_path(path))?, |file| _ = file.unlock());
    let rotated = files::rotated_path(path);
    // Only another record may replace the rotated file, so a refusal runs over the limit instead.
    let overrun = if rotated.exists() { REFUSAL_ROOM } else { 0 };
    let limit = |record: &Record| MAX_FILE_SIZE + if record.is_refusal() { overrun } else { 0 };
    let file = files::open(path)?;
    let written = append_what_fits(&file, records, limit).map_err(JournalError::io("write", path))?;
    let Some(next) = records.first().filter(|_| written == 0) else { return Ok(written) };

    let lines = survey(&file).map_err(JournalError::io("read", path))?;
    let room = limit(next).saturating_sub(lines.iter().filter(|line| !line.is_refusal).map(|line| line.size).sum());
    if room >= REFUSAL_ROOM || limit(next) > MAX_FILE_SIZE {
        let draft = path.with_added_extension("new");
        let thinned =
            copy_thinned(&file, &lines, room / 2, &files::open(&draft)?).and_then(|()| fs::rename(&draft, path));
        thinned.inspect_err(|_| _ = fs::remove_file(&draft)).map_err(JournalError::io("rewrite", path))?;
    } else {
        fs::rename(path, rotated).map_err(JournalError::io("rotate", path))?;
    }
    append_what_fits(&files::open(path)?, &records[..1], |_| u64::MAX).map_err(JournalError::io("write", path))
}

struct Line {
    size: u64,
    is_refusal: bool,
}

/// A line that can't be read counts as no refusal, so it is kept.
fn survey(file: &File) -> io::Result<Vec<Line>> {
    let is_refusal = |line: &[u8]| serde_json::from_slice(line).is_ok_and(|record: Record| record.is_refusal());
    lines(file)?
        .map(|line| line.map(|line| Line { size: line.len() as u64 + 1, is_refusal: is_refusal(&line) }))
        .collect()
}

/// Copies all but the oldest refusals, of which it leaves `budget` bytes.
fn copy_thinned(file: &File, survey: &[Line], budget: u64, draft: &File) -> io::Result<()> {
    let mut refusals: u64 = survey.iter().filter(|line| line.is_refusal).map(|line| line.size).sum();
    draft.set_len(0)?;
    let mut copy = BufWriter::new(draft);
    for (bytes, line) in lines(file)?.zip(survey) {
        let bytes = bytes?;
        if line.is_refusal && refusals > budget {
            refusals -= line.size;
        } else {
            copy.write_all(&bytes).and_then(|()| copy.write_all(b"\n"))?;
        }
    }
    copy.flush().and_then(|()| draft.sync_data())
}

fn lines(mut file: &File) -> io::Result<io::Split<BufReader<&File>>> {
    file.rewind().map(|()| BufReader::new(file).split(b'\n'))
}

fn lock(path: &Path) -> Result<File, JournalError> {
    let file = files::open(path)?;
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => thread::sleep(LOCK_RETRY),
            Err(TryLockError::WouldBlock) => return Err(JournalError::Locked(path.to_owned())),
            Err(TryLockError::Error(cause)) => return Err(JournalError::io("lock", path)(cause)),
        }
    }
}

fn append_what_fits(mut file: &File, records: &[Arc<Record>], limit: impl Fn(&Record) -> u64) -> io::Result<usize> {
    let size = file.metadata()?.len();
    let mut lines = if ends_mid_line(file, size)? { vec![b'\n'] } else { Vec::new() };
    let mut count = 0;
    for record in records {
        let start = lines.len();
        lines.extend(lend_protocol::json::to_string(record)?.into_bytes());
        lines.push(b'\n');
        if size + lines.len() as u64 > limit(record) {
            lines.truncate(start);
            break;
        }
        count += 1;
    }
    if count > 0 {
        // A full disk may take part of the batch. Left there, that part would be repeated by the retry.
        file.write_all(&lines).inspect_err(|_| _ = file.set_len(size))?;
    }
    Ok(count)
}

fn ends_mid_line(file: &File, size: u64) -> io::Result<bool> {
    let mut last = [b'\n'];
    if let Some(offset) = size.checked_sub(1) {
        file.read_exact_at(&mut last, offset)?;
    }
    Ok(last != [b'\n'])
}
