use std::io;
use std::time::Duration;

use lend_frontend::fleet::Event;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use ratatui::{DefaultTerminal, Frame};
use tokio::sync::mpsc;

use super::board::Board;
use crate::signals::{ENDING, Signals};
use crate::view::{Page, Tone};

/// Ages and countdowns move on with no event.
const CLOCK_TICK: Duration = Duration::from_secs(1);

#[derive(PartialEq)]
pub enum Ending {
    Quit,
    SessionEnded,
}

pub async fn show(board: &mut Board, events: &mut mpsc::Receiver<Event>) -> io::Result<Ending> {
    let signals = Signals::catch(ENDING)?;
    let ending = async { redraw_until_done(&mut ratatui::try_init()?, board, events, signals).await }.await;
    let _ = ratatui::try_restore();
    ending
}

async fn redraw_until_done(
    terminal: &mut DefaultTerminal,
    board: &mut Board,
    events: &mut mpsc::Receiver<Event>,
    mut signals: Signals,
) -> io::Result<Ending> {
    let (sender, mut inputs) = mpsc::channel(16);
    std::thread::spawn(move || while event::read().is_ok_and(|input| sender.blocking_send(input).is_ok()) {});
    let mut top: usize = 0;
    loop {
        let height = usize::from(terminal.draw(|frame| draw(frame, board, &mut top))?.area.height);
        tokio::select! {
            event = events.recv() => match event {
                Some(event) => board.apply(event),
                None => return Ok(Ending::SessionEnded),
            },
            input = inputs.recv() => match input {
                None => return Ok(Ending::Quit),
                Some(event::Event::Key(key)) => match key.code {
                    KeyCode::Char('q') | KeyCode::Esc => return Ok(Ending::Quit),
                    KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => return Ok(Ending::Quit),
                    KeyCode::Up | KeyCode::Char('k') => top = top.saturating_sub(1),
                    KeyCode::Down | KeyCode::Char('j') => top += 1,
                    KeyCode::PageUp => top = top.saturating_sub(height / 2),
                    KeyCode::PageDown | KeyCode::Char(' ') => top += height / 2,
                    _ => {}
                },
                Some(_) => {}
            },
            _ = signals.next() => return Ok(Ending::Quit),
            () = tokio::time::sleep(CLOCK_TICK), if shows_times(board) => {}
        }
    }
}

fn shows_times(board: &Board) -> bool {
    board.0.iter().any(|session| {
        !session.active.is_empty() || !session.leases.is_empty() || session.history.iter().flatten().next().is_some()
    })
}

/// Crossterm itself leaves out colours under `NO_COLOR`.
fn draw(frame: &mut Frame, board: &Board, top: &mut usize) {
    let [body, footer] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
    let page = board.page(Page::new(body.width.into()));
    let hidden = page.lines.len().saturating_sub(body.height.into());
    *top = hidden.min(*top);
    let visible = page.lines.iter().skip(*top).take(body.height.into());
    let lines = visible.map(|line| line.iter().map(|(text, tone)| Span::styled(text, tone.style())).collect::<Line>());
    frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), body);

    let scrolling = if hidden > 0 { format!(", arrows scroll ({} more below)", hidden - *top) } else { String::new() };
    frame.render_widget(Line::styled(format!("q quits{scrolling}"), Tone::Faint.style()), footer);
}
