use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use lend_protocol::text::Text;
use unicode_width::UnicodeWidthStr;

use super::wrap::wrap;

const GAP: &str = "  ";
/// With less room than this, a table's last column goes under the others.
const MIN_LAST_COLUMN: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Strong => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default(),
        }
    }
}

pub type Line = Vec<(String, Tone)>;

/// A table's row. Its last cell wraps, and its notes go under that cell.
#[derive(Default)]
pub struct Row {
    cells: Vec<(Text, Tone)>,
    notes: Vec<(Text, Tone)>,
}

impl Row {
    pub fn cell(mut self, text: impl AsRef<str>, tone: Tone) -> Self {
        self.cells.push((Text::new(text), tone));
        self
    }

    pub fn note(mut self, text: Option<impl AsRef<str>>, tone: Tone) -> Self {
        self.notes.extend(text.map(|text| (Text::new(text), tone)));
        self
    }
}

/// Lines that fit a width. All the text that goes in is escaped, whoever wrote it.
pub struct Page {
    columns: usize,
    pub lines: Vec<Line>,
}

impl Page {
    pub fn new(columns: usize) -> Self {
        Self { columns, lines: Vec::new() }
    }

    /// As wide as the terminal. For a pipe or a file, nothing wraps.
    pub fn for_stdout() -> Self {
        let columns = rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col.into());
        Self::new(if columns == 0 { usize::MAX } else { columns })
    }

    pub fn blank(&mut self) {
        self.lines.push(Line::new());
    }

    pub fn heading(&mut self, margin: &str, text: &str) {
        self.blank();
        self.paragraph(margin, text, Tone::Strong);
    }

    pub fn paragraph(&mut self, margin: &str, text: impl AsRef<str>, tone: Tone) {
        self.hang(vec![(margin.to_owned(), Tone::Plain)], margin, [(Text::new(text), tone)]);
    }

    /// A paragraph whose later lines are indented as far as its label.
    pub fn labelled(&mut self, label: &str, text: impl AsRef<str>, tone: Tone) {
        self.hang(vec![(label.to_owned(), tone)], &" ".repeat(label.width()), [(Text::new(text), tone)]);
    }

    /// Left for the terminal to wrap, so that it can be copied as one line.
    pub fn command(&mut self, margin: &str, text: impl AsRef<str>) {
        self.lines.push(vec![(margin.to_owned(), Tone::Plain), (Text::new(text).to_string(), Tone::Strong)]);
    }

    /// The rows have the same number of cells. Every line starts with `margin`.
    pub fn table(&mut self, margin: &str, rows: Vec<Row>) {
        let aligned = rows.first().map_or(0, |row| row.cells.len().saturating_sub(1));
        let widest = |column: usize| rows.iter().map(|row| row.cells[column].0.as_str().width()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..aligned).map(widest).collect();
        let offset: usize = widths.iter().map(|width| width + GAP.len()).sum();
        let is_stacked = margin.len() + offset + MIN_LAST_COLUMN > self.columns;
        let indent = format!("{margin}{}", " ".repeat(if is_stacked { GAP.len() } else { offset }));

        for Row { mut cells, notes } in rows {
            let last = cells.pop();
            let mut line = Line::with_capacity(2 * aligned + 2);
            line.push((if is_stacked { &indent } else { margin }.to_owned(), Tone::Plain));
            if is_stacked {
                let words: Vec<&str> = cells.iter().map(|(text, _)| text.as_str().trim_end()).collect();
                if words.iter().any(|word| !word.is_empty()) {
                    self.paragraph(margin, words.join(GAP), cells[0].1);
                }
            } else {
                for ((text, tone), width) in cells.into_iter().zip(&widths) {
                    let padding = " ".repeat(width - text.as_str().width() + GAP.len());
                    line.extend([(text.into(), tone), (padding, Tone::Plain)]);
                }
            }
            self.hang(line, &indent, last.into_iter().chain(notes));
        }
    }

    /// The first text carries on from `start`, and every later line begins with `indent`.
    fn hang(&mut self, start: Line, indent: &str, texts: impl IntoIterator<Item = (Text, Tone)>) {
        let mut start = Some(start);
        for (text, tone) in texts {
            for piece in wrap(text.as_str(), self.columns.saturating_sub(indent.len())) {
                let mut line = start.take().unwrap_or_else(|| vec![(indent.to_owned(), Tone::Plain)]);
                line.push((piece.to_owned(), tone));
                self.lines.push(line);
            }
        }
    }

    pub fn plain(&self) -> String {
        self.styled(|_| Style::new())
    }

    /// With its tones as escape sequences, unless `NO_COLOR` is set.
    pub fn render(&self) -> String {
        if crate::options::set_variable("NO_COLOR").is_some() { self.plain() } else { self.styled(Tone::style) }
    }

    pub fn print(&self) -> io::Result<()> {
        let has_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        io::stdout().write_all(if has_colour { self.render() } else { self.plain() }.as_bytes())
    }

    fn styled(&self, style: impl Fn(Tone) -> Style) -> String {
        let mut output = String::new();
        for line in &self.lines {
            for (text, tone) in line {
                output += &format!("{0}{text}{0:#}", style(*tone));
            }
            output.push('\n');
        }
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(columns: usize) -> String {
        let mut page = Page::new(columns);
        let first = Row::default().cell("日本", Tone::Faint).cell("a line that is too long for the room", Tone::Plain);
        let second = Row::default().cell("x", Tone::Faint).cell("\x1b[2J", Tone::Plain).note(Some("a note"), Tone::Bad);
        page.table("> ", vec![first, second]);
        page.plain()
    }

    #[test]
    fn tables_align_wrap_and_escape() {
        let lines =
            ["> 日本  a line that is too long ", ">       for the room", r"> x     \u{1b}[2J", ">       a note"];
        assert_eq!(table(34).lines().collect::<Vec<_>>(), lines);
    }

    #[test]
    fn a_narrow_table_is_stacked() {
        assert!(table(28).starts_with("> 日本\n>   a line that is too long \n>   for the room\n> x\n"));
    }
}
