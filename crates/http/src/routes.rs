//! What a remote is told, so that it can keep to itself the requests that no rule is about.

use serde::{Deserialize, Serialize};

use crate::git;
use crate::host::{Host, HostPattern};
use crate::pattern::Pattern;
use crate::request::Request;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routes {
    pub services: Vec<ServiceRoutes>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServiceRoutes {
    pub name: String,
    pub hosts: Vec<HostPattern>,
    pub variables: Vec<String>,
    pub is_aws: bool,
    /// `None` when the policy doesn't advertise, so that only the laptop can say.
    pub routes: Option<Vec<Route>>,
}

/// The part of a rule that a request's head is enough to test.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Route {
    pub methods: Option<Vec<String>>,
    /// Repositories, in a git rule.
    pub paths: Option<Vec<Pattern>>,
    pub is_git: bool,
}

impl Routes {
    pub fn lends(&self, host: &Host) -> bool {
        self.service(host).is_some()
    }

    /// Whether the laptop must judge this. When not, it would only answer that nothing is lent.
    pub fn concerns(&self, request: &Request) -> bool {
        let Some(service) = self.service(request.host()) else { return false };
        let (Some(routes), Ok(call)) = (&service.routes, git::Call::of(request)) else { return true };
        service.is_aws
            || request.carries_placeholder()
            || request.ensure_plain_path().is_err()
            || routes.iter().any(|route| route.may_mean(request, call.as_ref()))
    }

    fn service(&self, host: &Host) -> Option<&ServiceRoutes> {
        let index = HostPattern::owner(host, self.services.iter().map(|service| service.hosts.as_slice()))?;
        self.services.get(index)
    }
}

impl Route {
    pub fn admits(&self, request: &Request, call: Option<&git::Call>) -> bool {
        let subject = if self.is_git { call.map(|call| &call.repository) } else { Some(request.segments()) };
        self.has_method(request.method().as_str())
            && subject.is_some_and(|subject| self.has_path(|path| path.admits(subject)))
    }

    /// As a denial reads it. A plain path also stands for the repository that it names.
    pub fn may_mean(&self, request: &Request, call: Option<&git::Call>) -> bool {
        let own_path = (!self.is_git).then(|| request.segments());
        let mut subjects = own_path.into_iter().chain(call.map(|call| &call.repository));
        self.has_method(request.method().as_str())
            && subjects.any(|subject| self.has_path(|path| path.may_mean(subject)))
    }

    /// Whether this admits all that `other` does. It may miss a case, and never invents one.
    pub fn covers(&self, other: &Self) -> bool {
        let any_path = [Pattern::any()];
        let mut paths = other.paths.as_deref().unwrap_or(&any_path).iter();
        let has_methods = |methods: &Vec<String>| methods.iter().all(|method| self.has_method(method));
        self.is_git == other.is_git
            && other.methods.as_ref().map_or(self.methods.is_none(), has_methods)
            && paths.all(|narrow| self.has_path(|wide| wide.covers(narrow)))
    }

    fn has_path(&self, fits: impl Fn(&Pattern) -> bool) -> bool {
        self.paths.as_ref().is_none_or(|paths| paths.iter().any(fits))
    }

    fn has_method(&self, method: &str) -> bool {
        let covers = |listed: &String| listed == method || listed == "GET" && method == "HEAD";
        self.methods.as_ref().is_none_or(|methods| methods.iter().any(covers))
    }
}
