use jiff::Timestamp;
use lend_protocol::deed::Deed;
use lend_protocol::record::{Kind, Record};
use lend_protocol::text::Text;
use serde::Deserialize;
use ts_rs::TS;

use super::Outcome;

#[derive(Debug, Default, Deserialize, TS)]
pub struct HistoryFilter {
    /// Words that must all appear, in any field and either case.
    search: String,
    session: Option<String>,
    kind: Option<Kind>,
    outcome: Option<Outcome>,
    within_seconds: Option<u32>,
}

impl HistoryFilter {
    pub fn apply(&self, records: &mut Vec<&Record>, now: Timestamp) {
        let earliest = self.within_seconds.map(|seconds| now.as_second() - i64::from(seconds));
        let search = self.search.to_lowercase();
        let words: Vec<&str> = search.split_whitespace().collect();
        records.retain(|record| {
            earliest.is_none_or(|earliest| record.started.as_second() >= earliest)
                && self.kind.is_none_or(|kind| record.kind == kind)
                && self.outcome.is_none_or(|outcome| Outcome::of(record) == outcome)
                && self.session.as_ref().is_none_or(|shown| Text::new(&record.session).as_str() == shown)
                && (words.is_empty() || has_words(record, &words))
        });
    }
}

fn has_words(record: &Record, words: &[&str]) -> bool {
    let summary = Deed::of(record).summary();
    let refusal = record.refusal.map_or("", |code| code.into_str());
    let mut fields = vec![summary.as_str(), &record.id, &record.session, record.state.into_str(), refusal];
    let optional = [
        &record.cause,
        &record.rule,
        &record.executable,
        &record.fingerprint,
        &record.key_label,
        &record.operation,
        &record.origin,
        &record.origin_name,
        &record.destination,
        &record.destination_name,
    ];
    fields.extend(optional.into_iter().flatten().map(String::as_str));
    let status = record.service.as_ref().and_then(|call| call.status).map(|status| status.to_string());
    fields.extend(record.service.iter().map(|call| call.name.as_str()).chain(status.as_deref()));
    let text = fields.join("\n").to_lowercase();
    words.iter().all(|word| text.contains(word))
}

#[cfg(test)]
mod tests {
    use lend_protocol::refusal::RefusalCode::{Denied, NotAllowed};

    use super::*;
    use crate::history::samples::{allowed, at, refused};

    #[test]
    fn each_part_of_a_filter_narrows_the_records() {
        let login = Record { kind: Kind::SshSign, operation: Some("ssh".to_owned()), ..allowed("login", 990) };
        let records = [
            Record { args: Some(vec!["gh".to_owned(), "Ärger".to_owned()]), ..allowed("gh", 10) },
            Record { destination_name: Some("github.com".to_owned()), session: "vm".to_owned(), ..login },
            refused("policy", 950, NotAllowed),
            refused("person", 940, Denied),
        ];
        let ids = |filter: HistoryFilter| {
            let mut matching = records.iter().collect();
            filter.apply(&mut matching, at(1000));
            matching.iter().map(|record| record.id.as_str()).collect::<Vec<_>>()
        };
        let any = HistoryFilter::default;
        assert_eq!(ids(any()).len(), 4);
        assert_eq!(ids(HistoryFilter { search: " äRGER  GH ".to_owned(), ..any() }), ["gh"]);
        assert_eq!(ids(HistoryFilter { search: "log in github".to_owned(), ..any() }), ["login"]);
        assert_eq!(ids(HistoryFilter { session: Some("vm".to_owned()), ..any() }), ["login"]);
        assert_eq!(ids(HistoryFilter { kind: Some(Kind::SshSign), ..any() }), ["login"]);
        assert_eq!(ids(HistoryFilter { outcome: Some(Outcome::Denied), ..any() }), ["person"]);
        assert_eq!(ids(HistoryFilter { within_seconds: Some(50), ..any() }), ["login", "policy"]);
    }
}
