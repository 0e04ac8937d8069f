//! Reads a journal or an export of one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use lend_protocol::record::Record;
use lend_protocol::text::Text;

use super::{JournalError, files};

/// Room for an export of several full journals.
const MAX_MEBIBYTES: u64 = 64;
const MAX_WARNINGS: usize = 20;
const FIRST_TAIL: u64 = 256 * 1024;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contents {
    /// In the file's order, which is oldest first.
    pub records: Vec<Record>,
    /// Safe to show as they are.
    pub warnings: Vec<String>,
}

/// Reads any file that the person names, whatever its mode.
pub fn read(path: &Path) -> Result<Contents, JournalError> {
    let limit = MAX_MEBIBYTES << 20;
    let mut bytes = Vec::new();
    let size = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if size.map_err(JournalError::io("read", path))? as u64 > limit {
        return Err(JournalError::TooLarge { path: path.to_owned(), mebibytes: MAX_MEBIBYTES });
    }
    let mut contents = parse(&bytes);
    contents.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", Text::path(path)));
    Ok(contents)
}

/// Takes every line that is a record, and warns of the others.
pub fn parse(bytes: &[u8]) -> Contents {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let mut contents = Contents::default();
    let mut faults = 0;
    // Files that were joined can each bring a byte order mark.
    let lines = text.lines().flat_map(|line| line.split('\r')).map(|line| line.trim_start_matches('\u{feff}'));
    for (line, number) in lines.zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let fault = match serde_json::from_str(line) {
            Ok(record) => {
                contents.records.push(record);
                if has_capital_in_a_key(line) {
                    Fault::IgnoredKey
                } else if is_damaged && line.contains(char::REPLACEMENT_CHARACTER) {
                    Fault::Encoding
                } else {
                    continue;
                }
            }
            Err(error) => Fault::NoRecord(error),
        };
        faults += 1;
        if faults <= MAX_WARNINGS {
            contents.warnings.push(warning(number, line, &fault));
        }
    }
    if contents.records.is_empty() && is_document(&text) {
        contents.warnings = vec!["it isn't JSON Lines, which has one record on each line; `jq -c` converts it".into()];
    } else if faults > MAX_WARNINGS {
        contents.warnings.push(format!("{} more lines have faults", faults - MAX_WARNINGS));
    }
    contents
}

/// Whether it starts like a JSON array, or like records that were pretty-printed.
fn is_document(text: &str) -> bool {
    text.trim_start().lines().next().is_some_and(|first| first.starts_with('[') || first.trim_end() == "{")
}

enum Fault {
    Encoding,
    IgnoredKey,
    NoRecord(serde_json::Error),
}

fn warning(number: usize, line: &str, fault: &Fault) -> String {
    match fault {
        Fault::Encoding => format!("line {number} isn't valid UTF-8, so some of its characters were replaced"),
        Fault::IgnoredKey => format!("line {number} has a key that was left out. Keys are in lower case"),
        Fault::NoRecord(error) if error.is_eof() => format!("line {number} was skipped: it is unfinished"),
        Fault::NoRecord(error) => {
            // The parser saw one line, so its own line number would mislead.
            let cause = Text::new(error.to_string().replace(" at line 1 column ", " at column "));
            format!("line {number} was skipped: it isn't a record ({}){}", cause.shortened(200), hint(line, error))
        }
    }
}

/// What an editor may have done to a line that is no record.
fn hint(line: &str, error: &serde_json::Error) -> &'static str {
    if error.is_syntax() && line.contains(['“', '”', '„']) {
        ". It has a curly quote, and JSON takes straight ones"
    } else if has_capital_in_a_key(line) {
        ". Keys are in lower case"
    } else {
        ""
    }
}

/// Far quicker than parsing the line again. Only a key ends in a bare quote and a colon.
fn has_capital_in_a_key(line: &str) -> bool {
    memchr::memchr_iter(b':', line.as_bytes())
        .filter_map(|colon| line.as_bytes()[..colon].strip_suffix(b"\"").filter(|key| !key.ends_with(b"\\")))
        .any(|key| key.iter().rev().take_while(|byte| **byte != b'"').any(u8::is_ascii_uppercase))
}

/// Reads only as much of the file's end as it needs, so that start-up doesn't slow as the journal fills.
pub fn latest(path: &Path, count: usize) -> Result<Vec<Record>, JournalError> {
    let file = files::open(path)?;
    let mut length = FIRST_TAIL;
    loop {
        let (lines, is_whole_file) = last_lines(&file, length).map_err(JournalError::io("read", path))?;
        let Contents { mut records, warnings } = parse(&lines);
        if records.iter().filter(|record| !record.is_refusal()).count() >= count
            || is_whole_file
            || length >= MAX_MEBIBYTES << 20
        {
            if !warnings.is_empty() {
                tracing::warn!("skipped damaged lines in {}; `lend history --file` lists them", Text::path(path));
            }
            let mut kept = [0, 0];
            records.reverse();
            records.retain(|record| {
                let of_its_class = &mut kept[usize::from(record.is_refusal())];
                *of_its_class += 1;
                *of_its_class <= count
            });
            records.reverse();
            return Ok(records);
        }
        length *= 4;
    }
}

fn last_lines(mut file: &File, length: u64) -> io::Result<(Vec<u8>, bool)> {
    let start = file.metadata()?.len().saturating_sub(length);
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut bytes)?;
    if start > 0 {
        bytes.drain(..memchr::memchr(b'\n', &bytes).unwrap_or(bytes.len()));
    }
    Ok((bytes, start == 0))
}
