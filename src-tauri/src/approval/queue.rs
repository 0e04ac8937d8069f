//! The prompts that wait for the popup, and what an answer must satisfy to count.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lend_protocol::prompt::{Answer, Prompt};
use lend_protocol::terms::Requirement;
use tokio::sync::oneshot;

/// How long a request is on screen before it can be allowed.
pub const ARMING: Duration = Duration::from_millis(500);

/// First come, first served. A session sends one prompt at a time, so that takes sessions in turn.
#[derive(Default)]
pub struct Queue {
    turns: VecDeque<Turn>,
}

pub struct Turn {
    pub prompt: Arc<Prompt>,
    pub drawn: Option<Instant>,
    /// Spent by the answer. A turn that outlives it is waiting for its proof.
    reply: Option<oneshot::Sender<Answer>>,
}

/// Who must hear of an answer.
#[derive(Debug, PartialEq)]
pub struct Answered {
    pub socket: PathBuf,
    /// The asker already has an allowing answer, so only a revoke can stop it.
    pub during_proof: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Rejected {
    #[error("That request is no longer waiting.")]
    Stale,
    #[error("This request has only just appeared. Read it, then choose again.")]
    NotArmed,
}

impl Turn {
    pub fn is_proving(&self) -> bool {
        self.reply.is_none()
    }
}

impl Queue {
    /// Returns what withdraws it, and its answer.
    pub fn push(&mut self, prompt: Prompt) -> (Arc<Prompt>, oneshot::Receiver<Answer>) {
        let (prompt, (reply, answer)) = (Arc::new(prompt), oneshot::channel());
        self.turns.push_back(Turn { prompt: prompt.clone(), drawn: None, reply: Some(reply) });
        (prompt, answer)
    }

    pub fn withdraw(&mut self, prompt: &Arc<Prompt>) {
        self.turns.retain(|turn| !Arc::ptr_eq(&turn.prompt, prompt));
    }

    pub fn current(&self) -> Option<&Turn> {
        self.turns.front()
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.turns.iter().map(|turn| turn.prompt.id.as_str())
    }

    /// Starts the arming delay, unless it has started already.
    pub fn mark_drawn(&mut self, id: &str, now: Instant) -> Result<(), Rejected> {
        self.current_named(id)?.drawn.get_or_insert(now);
        Ok(())
    }

    pub fn answer(&mut self, id: &str, answer: Answer, now: Instant) -> Result<Answered, Rejected> {
        let turn = self.current_named(id)?;
        let allows = answer.allows();
        if allows && turn.is_proving() {
            return Err(Rejected::Stale);
        }
        if allows && turn.drawn.is_none_or(|drawn| now < drawn + ARMING) {
            return Err(Rejected::NotArmed);
        }
        let answered = Answered { socket: turn.prompt.socket.clone(), during_proof: turn.is_proving() };
        if let Some(reply) = turn.reply.take() {
            let _ = reply.send(answer);
        }
        if !allows || turn.prompt.requirement == Requirement::Prompt {
            self.turns.pop_front();
        }
        Ok(answered)
    }

    fn current_named(&mut self, id: &str) -> Result<&mut Turn, Rejected> {
        self.turns.front_mut().filter(|turn| turn.prompt.id == id).ok_or(Rejected::Stale)
    }
}

#[cfg(test)]
mod tests {
    use lend_protocol::prompt::Description;

    use super::*;

    const DENY: Answer = Answer::Deny { note: None };

    fn prompt(id: &str, requirement: Requirement) -> Prompt {
        Prompt {
            id: id.to_owned(),
            socket: format!("/run/{id}.sock").into(),
            session: "vm".into(),
            description: Description { sentence: vec![], warnings: vec![], known: vec![], claimed: vec![] },
            requirement,
            lease: None,
            lease_spans: Vec::new(),
            longer_leases: Vec::new(),
            expires: jiff::Timestamp::MAX,
        }
    }

    #[test]
    fn allowing_waits_for_the_request_to_have_been_on_screen() {
        let (mut queue, start) = (Queue::default(), Instant::now());
        let (_, mut answer) = queue.push(prompt("a", Requirement::Prompt));
        assert_eq!(queue.answer("a", Answer::Once, start + ARMING), Err(Rejected::NotArmed));

        queue.mark_drawn("a", start).unwrap();
        assert_eq!(queue.answer("a", Answer::Lease, start + ARMING / 2), Err(Rejected::NotArmed));
        assert!(answer.try_recv().is_err());

        queue.mark_drawn("a", start + ARMING).unwrap();
        queue.answer("a", Answer::Once, start + ARMING).unwrap();
        assert_eq!(answer.try_recv(), Ok(Answer::Once));
    }

    #[test]
    fn denying_needs_no_wait() {
        let mut queue = Queue::default();
        let (_, mut answer) = queue.push(prompt("a", Requirement::Biometric));
        queue.answer("a", DENY, Instant::now()).unwrap();
        assert_eq!(answer.try_recv(), Ok(DENY));
        assert!(queue.is_empty());
    }

    #[test]
    fn a_click_never_lands_on_the_next_request() {
        let (mut queue, start) = (Queue::default(), Instant::now());
        let (first, _) = queue.push(prompt("a", Requirement::Prompt));
        let (_, mut second) = queue.push(prompt("b", Requirement::Prompt));
        queue.mark_drawn("a", start).unwrap();
        assert_eq!(queue.mark_drawn("b", start), Err(Rejected::Stale));
        assert_eq!(queue.answer("b", Answer::Once, start + ARMING), Err(Rejected::Stale));

        queue.withdraw(&first);
        assert_eq!(queue.answer("a", Answer::Once, start + ARMING), Err(Rejected::Stale));
        assert_eq!(queue.answer("a", DENY, start + ARMING), Err(Rejected::Stale));
        assert_eq!(queue.answer("b", Answer::Once, start + ARMING), Err(Rejected::NotArmed));
        assert!(second.try_recv().is_err());
    }

    #[test]
    fn a_proof_holds_the_popup_and_can_only_be_cancelled() {
        let (mut queue, start) = (Queue::default(), Instant::now());
        queue.push(prompt("a", Requirement::Authenticate));
        queue.push(prompt("b", Requirement::Prompt));
        queue.mark_drawn("a", start).unwrap();
        assert!(!queue.answer("a", Answer::Once, start + ARMING).unwrap().during_proof);
        assert!(queue.current().unwrap().is_proving());

        assert_eq!(queue.answer("a", Answer::Lease, start + ARMING), Err(Rejected::Stale));
        assert_eq!(queue.answer("a", DENY, start), Ok(Answered { socket: "/run/a.sock".into(), during_proof: true }));
        assert_eq!(queue.ids().collect::<Vec<_>>(), ["b"]);
    }
}
