use http::Method;

use crate::request::Request;
use crate::{git, graphql};

/// What an admitted request does, as far as its rule can tell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Meaning {
    /// Only its method and URL say.
    Plain,
    Fetch {
        repository: String,
    },
    /// The listing of refs that comes before a push.
    PushListing {
        repository: String,
    },
    /// The bare `0000` that comes before a large push. Lend answers it, and sends nothing.
    PushProbe {
        repository: String,
    },
    Push {
        repository: String,
        updates: Vec<git::Update>,
    },
    Graphql(graphql::Operation),
    /// Such as `ec2:DescribeInstances`.
    Action(String),
}

impl Meaning {
    /// For folding records together. No verdict rests on it.
    pub fn is_read(&self, request: &Request) -> bool {
        match self {
            Self::Plain => [Method::GET, Method::HEAD].contains(request.method()),
            Self::Fetch { .. } | Self::PushListing { .. } | Self::PushProbe { .. } => true,
            Self::Push { .. } => false,
            Self::Graphql(operation) => operation.kind == graphql::Kind::Query,
            Self::Action(action) => [":Describe", ":List", ":Get"].iter().any(|verb| action.contains(verb)),
        }
    }
}
