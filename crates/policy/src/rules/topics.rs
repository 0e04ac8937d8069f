//! Which topics a requester may ask the person about.

use lend_protocol::extension::TopicListing;

use super::Access;
use crate::RuleId;
use crate::{Permit, RulePlace, Verdict};

#[derive(Debug, Clone, PartialEq)]
pub struct TopicRule {
    pub name: String,
    pub access: Access,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Topics {
    pub default: Access,
    pub rules: Vec<TopicRule>,
}

impl Topics {
    pub fn judge(&self, topic: &str) -> Verdict<()> {
        let index = self.rules.iter().position(|rule| rule.name == topic);
        let access = index.map_or(&self.default, |index| &self.rules[index].access);
        Ok(Permit::new(
            access.terms(index.map(RulePlace::Topic), "topic")?,
            RuleId::of((index.map(|_| topic), access)),
            (),
        ))
    }

    pub fn listing(&self) -> Vec<TopicListing> {
        let admitted = self.rules.iter().filter(|rule| rule.access.admits());
        admitted.map(|rule| TopicListing { name: rule.name.clone(), asks: rule.access.asks() }).collect()
    }
}
