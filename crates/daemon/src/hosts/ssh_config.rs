//! Reads `~/.ssh/config` and the files it includes. Unlike `ssh -G`, this runs no `Match exec`.

use std::path::{Path, PathBuf};

use super::pattern::matches_patterns;
use super::stamp::Sources;

/// OpenSSH's limit.
const MAX_INCLUDE_DEPTH: usize = 16;

/// One line. A `Host` or `Match` line is in its own block, and an `Include` is replaced by what it names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Directive {
    pub file: PathBuf,
    pub line: usize,
    /// The enclosing `Host` patterns or `Match` words. Empty at the top.
    pub hosts: Vec<String>,
    /// In lower case.
    pub keyword: String,
    pub values: Vec<String>,
    /// The enclosing block, after those of the `Include` lines that led here.
    blocks: Vec<Block>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Block {
    is_match: bool,
    words: Vec<String>,
}

impl Directive {
    /// Whether ssh is sure to use this line for that host. Of the `Match` blocks, only `all` is.
    pub fn applies_to(&self, host: &str) -> bool {
        self.blocks.iter().all(|block| match &block.words[..] {
            patterns if !block.is_match => matches_patterns(patterns.iter().map(String::as_str), host),
            [word] => word.eq_ignore_ascii_case("all"),
            _ => false,
        })
    }
}

pub fn read(home: &Path) -> Vec<Directive> {
    read_from(home, &mut Sources::default())
}

pub(super) fn read_from(home: &Path, sources: &mut Sources) -> Vec<Directive> {
    let mut reader = Reader { home, sources, open_files: Vec::new(), directives: Vec::new() };
    reader.read_file(&home.join(".ssh/config"), &[]);
    reader.directives
}

/// A path from the configuration, where `~` and `%d` are the home directory.
pub fn expand(path: &str, home: &Path) -> PathBuf {
    path.strip_prefix("~/").or(path.strip_prefix("%d/")).map_or_else(|| path.into(), |rest| home.join(rest))
}

struct Reader<'a> {
    home: &'a Path,
    sources: &'a mut Sources,
    open_files: Vec<PathBuf>,
    directives: Vec<Directive>,
}

impl Reader<'_> {
    fn read_file(&mut self, file: &Path, outer: &[Block]) {
        if self.open_files.len() > MAX_INCLUDE_DEPTH || self.open_files.iter().any(|open| open == file) {
            return;
        }
        self.open_files.push(file.to_owned());
        let mut blocks = outer.to_vec();
        for (text, line) in self.sources.read(file).lines().zip(1..) {
            let Some((keyword, values)) = split_line(text) else { continue };
            if keyword == "include" {
                values.iter().for_each(|pattern| self.include(pattern, &blocks));
                continue;
            }
            if keyword == "host" || keyword == "match" {
                blocks.truncate(outer.len());
                blocks.push(Block { is_match: keyword == "match", words: values.clone() });
            }
            let hosts = blocks.last().map(|block| block.words.clone()).unwrap_or_default();
            self.directives.push(Directive { file: file.into(), line, hosts, keyword, values, blocks: blocks.clone() });
        }
        self.open_files.pop();
    }

    fn include(&mut self, pattern: &str, blocks: &[Block]) {
        // The directory changes when a new file comes to match.
        let wanted = self.home.join(".ssh").join(expand(pattern, self.home));
        self.sources.watch(wanted.parent().unwrap_or(&wanted));

        let home = PathBuf::from(glob::Pattern::escape(&self.home.to_string_lossy()));
        let pattern = home.join(".ssh").join(expand(pattern, &home));
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        for file in glob::glob_with(&pattern.to_string_lossy(), options).into_iter().flatten().flatten() {
            self.read_file(&file, blocks);
        }
    }
}

/// `Keyword value…` or `Keyword=value…`.
fn split_line(line: &str) -> Option<(String, Vec<String>)> {
    let (keyword, rest) = line.trim().split_once([' ', '\t', '=']).filter(|(keyword, _)| !keyword.starts_with('#'))?;
    let rest = rest.trim_start();
    Some((keyword.to_ascii_lowercase(), shlex::split(rest.strip_prefix('=').unwrap_or(rest))?))
}
