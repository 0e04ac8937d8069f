use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lend_protocol::record::{Kind, State};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use super::backlog::MAX_WAITING;
use super::writer::{MAX_FILE_SIZE, REFUSAL_ROOM};
use super::*;

fn place() -> (TempDir, PathBuf) {
    let home = TempDir::new().unwrap();
    let path = home.path().join("my state/lend/history.jsonl");
    (home, path)
}

fn open(path: &Path) -> (Journal, Receiver<()>) {
    let (changed, changes) = channel();
    (Journal::open(path, Box::new(move || _ = changed.send(()))).unwrap(), changes)
}

fn record(id: impl ToString, padding: usize) -> Arc<Record> {
    let record = Record::new(id.to_string(), Kind::Command, State::Completed, jiff::Timestamp::UNIX_EPOCH);
    Arc::new(Record { args: Some(vec!["é".into(), "x".repeat(padding)]), ..record })
}

fn refusal(id: impl ToString, padding: usize) -> Arc<Record> {
    Arc::new(Record { state: State::Denied, ..Record::clone(&record(id, padding)) })
}

fn write_all(path: &Path, records: impl IntoIterator<Item = Arc<Record>>) {
    records.into_iter().for_each(|record| assert_eq!(writer::append(path, &[record]).unwrap(), 1));
}

fn line(id: &str) -> String {
    serde_json::to_string(&record(id, 0)).unwrap()
}

fn ids(records: &[Record]) -> Vec<&str> {
    records.iter().map(|record| record.id.as_str()).collect()
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn wait_for_error(journal: &Journal, changes: &Receiver<()>, wanted: impl Fn(&str) -> bool) {
    while !wanted(&journal.error().unwrap_or_default()) {
        changes.recv_timeout(Duration::from_secs(60)).unwrap_or_else(|_| panic!("still {:?}", journal.error()));
    }
}

#[test]
fn checking_creates_nothing() {
    let (home, path) = place();
    check(&path).unwrap();
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}

#[test]
fn a_wrong_mode_comes_with_a_command_that_can_be_pasted() {
    let (_home, path) = place();
    drop(open(&path));
    chmod(&path, 0o644);
    assert!(check(&path).unwrap_err().to_string().ends_with(&format!("chmod 600 '{}'", path.display())));
}

#[test]
fn no_file_of_the_journal_may_be_a_link() {
    for name in [Path::to_path_buf, rotated_path, files::lock_path] {
        let (home, path) = place();
        files::create_directory(&path).unwrap();
        symlink(home.path().join("elsewhere"), name(&path)).unwrap();
        assert!(matches!(Journal::open(&path, Box::new(|| ())), Err(JournalError::Symlink(_))));
        assert!(matches!(files::open(&name(&path)), Err(JournalError::Symlink(_))));
        assert!(!home.path().join("elsewhere").exists());
    }
}

#[test]
fn a_file_fills_to_its_limit_and_no_further() {
    let (_home, path) = place();
    let padding = MAX_FILE_SIZE as usize - 2 * (line("a").len() + 1);
    let (journal, _) = open(&path);
    [record("a", padding), record("b", 0), record("c", 0)].into_iter().for_each(|record| journal.append(record));
    while !rotated_path(&path).exists() {
        assert_eq!(journal.error(), None);
        thread::yield_now();
    }
    drop(journal);
    assert_eq!(fs::metadata(rotated_path(&path)).unwrap().len(), MAX_FILE_SIZE);
    assert_eq!(ids(&read(&rotated_path(&path)).unwrap().records), ["a", "b"]);
    assert_eq!(ids(&read(&path).unwrap().records), ["c"]);
}

#[test]
fn refusals_of_any_size_replace_only_older_refusals_however_full_the_files_are() {
    let filler = serde_json::to_string(&record("real", 100_000)).unwrap() + "\n";
    for (real, padding, count) in [(75, 300_000, 8), (83, 300_000, 8), (83, 1_500_000, 2)] {
        let (_home, path) = place();
        files::create_directory(&path).unwrap();
        files::open(&rotated_path(&path)).unwrap().write_all(filler.as_bytes()).unwrap();
        files::open(&path).unwrap().write_all(filler.repeat(real).as_bytes()).unwrap();
        write_all(&path, (1..=count).map(|id| refusal(id, padding)));

        assert!(fs::read_to_string(rotated_path(&path)).unwrap() == filler);
        let (refusals, others): (Vec<_>, Vec<_>) =
            read(&path).unwrap().records.into_iter().partition(Record::is_refusal);
        assert_eq!((others.len(), ids(&refusals).pop()), (real, Some(&*count.to_string())));
        assert!(refusals.len() < count);
        assert!(fs::metadata(&path).unwrap().len() <= MAX_FILE_SIZE + REFUSAL_ROOM.max(padding as u64 + 200));
    }
}

#[test]
fn a_file_full_of_refusals_is_thinned_for_another_record_and_keeps_what_it_cannot_read() {
    let (_home, path) = place();
    write_all(&path, [record("first", 0)]);
    files::open(&path).unwrap().write_all(b"a note").unwrap();
    write_all(&path, (0..8).map(|id| refusal(id, 1_000_000)).chain([record("last", 1_000_000)]));

    let contents = read(&path).unwrap();
    assert_eq!((ids(&contents.records), contents.warnings.len()), (vec!["first", "4", "5", "6", "7", "last"], 1));
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 2);
}

#[test]
fn refusals_leave_room_to_wait_and_to_be_among_the_latest() {
    let (_home, path) = place();
    let (journal, _) = open(&path);
    chmod(&path, 0o400);
    journal.append(record("before", 0));
    (0..MAX_WAITING).for_each(|id| journal.append(refusal(id, 200)));
    journal.append(record("after", 0));
    chmod(&path, 0o600);
    drop(journal);
    assert_eq!(ids(&open(&path).0.latest(2)), ["before", "2045", "2046", "after"]);
}

#[test]
fn records_wait_out_a_failure_and_the_overflow_is_counted() {
    let (_home, path) = place();
    let (journal, changes) = open(&path);
    chmod(&path, 0o400);
    (0..MAX_WAITING + 3).for_each(|id| journal.append(record(id, 0)));
    wait_for_error(&journal, &changes, |error| error.contains("chmod 600") && error.contains("4096 records waiting"));
    chmod(&path, 0o600);
    wait_for_error(&journal, &changes, |error| error == "3 records dropped from the journal");
    drop(journal);
    let expected: Vec<String> = (0..MAX_WAITING).map(|id| id.to_string()).collect();
    assert_eq!(ids(&read(&path).unwrap().records), expected);
}

#[test]
fn a_lock_that_is_never_released_is_reported() {
    let (_home, path) = place();
    let (journal, changes) = open(&path);
    let lock = files::open(&files::lock_path(&path)).unwrap();
    lock.lock().unwrap();
    journal.append(record("a", 0));
    wait_for_error(&journal, &changes, |error| error.contains("holding the history's lock"));
    lock.unlock().unwrap();
    wait_for_error(&journal, &changes, str::is_empty);
    assert_eq!(ids(&journal.latest(5)), ["a"]);
}

#[test]
fn the_latest_records_are_found_however_long_they_are() {
    let (_home, path) = place();
    let records: Vec<_> = (0..12).map(|id| record(id, 100_000)).collect();
    assert_eq!(writer::append(&path, &records).unwrap(), 12);
    let (journal, _) = open(&path);
    assert_eq!(ids(&journal.latest(4)), ["8", "9", "10", "11"]);
    assert_eq!(journal.latest(256).len(), 12);
}

#[test]
fn a_file_saved_by_an_editor_reads_like_a_clean_one() {
    let clean = format!("{}\n{}\n", line("a"), line("b"));
    let expected = parse(clean.as_bytes());
    assert_eq!((ids(&expected.records), expected.warnings.len()), (vec!["a", "b"], 0));
    for variant in [
        format!("\u{feff}{clean}").into_bytes(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', " \t\n\n  \n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.trim_end().into(),
        clean.replace("{\"id\"", "\u{feff}{\"id\"").into_bytes(),
        clean.replace("{\"id\"", "{\"newer\":{\"key\":[1]},\"id\"").into_bytes(),
    ] {
        assert_eq!(parse(&variant), expected, "{}", variant.escape_ascii());
    }
}

#[test]
fn each_fault_is_named_with_its_line() {
    let torn = &line("torn")[..30];
    let hostile = line("hostile").replace("completed", "\\u001b[2J");
    let latin1: Vec<u8> = line("latin1").chars().map(|letter| u8::try_from(letter).unwrap()).collect();
    let contents = parse(&[format!("{torn}\n{hostile}\n{}\n", line("a")).into_bytes(), latin1].concat());
    assert_eq!(ids(&contents.records), ["a", "latin1"]);
    assert_eq!(contents.warnings[0], "line 1 was skipped: it is unfinished");
    assert!(contents.warnings[1].starts_with("line 2 was skipped") && contents.warnings[1].contains(r"\u{1b}[2J"));
    assert!(contents.warnings[2].starts_with("line 4 isn't valid UTF-8"));
}

#[test]
fn a_curly_quote_or_a_capital_in_a_key_is_named() {
    for (key, cause) in [("“state”", "curly quote"), ("\"State\"", "lower case")] {
        let warnings = parse(line("a").replace("\"state\"", key).as_bytes()).warnings;
        assert!(matches!(&warnings[..], [only] if only.contains(cause)), "{warnings:?}");
    }
}

#[test]
fn a_capital_in_an_optional_key_is_named_and_one_in_a_value_is_no_fault() {
    let with = |extra: &str| parse(line("a").replace("{\"id\"", &format!("{{{extra},\"id\"")).as_bytes());
    let miscased = with(r#""Key_Label":"x""#);
    assert_eq!(miscased.records.len(), 1);
    assert_eq!(miscased.warnings, ["line 1 has a key that was left out. Keys are in lower case"]);
    assert_eq!(with(r#""newer":["A",":","{\"B\":1}","C:"]"#).warnings, [""; 0]);
}

#[test]
fn another_kind_of_file_gets_a_short_answer() {
    let warnings = parse("not json\n".repeat(1000).as_bytes()).warnings;
    assert_eq!((warnings.len(), warnings[20].as_str()), (21, "980 more lines have faults"));
    for document in [serde_json::to_vec_pretty(&record("a", 0)), serde_json::to_vec(&[record("a", 0)])] {
        let warnings = parse(&document.unwrap()).warnings;
        assert!(matches!(&warnings[..], [only] if only.starts_with("it isn't JSON Lines")), "{warnings:?}");
    }
    assert!(matches!(read(Path::new("/dev/zero")), Err(JournalError::TooLarge { .. })));
}

#[test]
fn a_file_of_64_mib_is_read_and_a_larger_one_is_not() {
    let home = TempDir::new().unwrap();
    let (path, line) = (home.path().join("export.jsonl"), line("a"));
    let mut text = format!("{line}\n{}", "x".repeat((64 << 20) - line.len() - 1));
    fs::write(&path, &text).unwrap();
    assert_eq!(ids(&read(&path).unwrap().records), ["a"]);
    text.push('x');
    fs::write(&path, &text).unwrap();
    assert!(matches!(read(&path), Err(JournalError::TooLarge { mebibytes: 64, .. })));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damage_to_one_line_spares_its_neighbours(place: Index, cut in 0..20_usize, added in vec(any::<u8>(), 0..4)) {
        let mut middle = line("b").into_bytes();
        let start = place.index(middle.len());
        middle.splice(start..middle.len().min(start + cut), added);
        let contents = parse(&[line("a").into_bytes(), middle, line("c").into_bytes()].join(&b'\n'));
        let found = ids(&contents.records);
        prop_assert_eq!((found.first(), found.last()), (Some(&"a"), Some(&"c")));
        prop_assert!(found.len() == 3 || !contents.warnings.is_empty());
    }
}
