//! The laptop's SSH files as they were at one moment, and the names they give to keys.

use std::collections::{BTreeSet, HashSet};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use lend_protocol::ssh::{HostKey, HostName, KnownHost};

use super::aliases::Aliases;
use super::known_hosts::KnownHosts;
use super::ssh_config;
use super::stamp::Sources;

pub(super) struct Snapshot {
    sources: Sources,
    known_hosts: KnownHosts,
    /// The names that the policy and the wrapper use, which are the ones the person expects to see.
    preferred: Vec<Route>,
    configured: Vec<Route>,
}

struct Route {
    typed: HostName,
    stored: HostName,
}

impl Snapshot {
    pub fn read(home: &Path, files: &[PathBuf], preferred: impl Iterator<Item = HostName>) -> Self {
        let mut sources = Sources::default();
        let aliases = Aliases::new(ssh_config::read_from(home, &mut sources));

        let mut known_hosts = KnownHosts::default();
        let files: BTreeSet<PathBuf> = files.iter().cloned().chain(aliases.known_hosts_files(home)).collect();
        for file in &files {
            known_hosts.add_file(&sources.read(file));
        }

        let route = |typed: HostName| Route { stored: aliases.stored_name(&typed).unwrap_or(typed.clone()), typed };
        let (preferred, configured) = (preferred.map(route).collect(), aliases.listed().map(route).collect());
        Self { sources, known_hosts, preferred, configured }
    }

    pub fn is_stale(&self) -> bool {
        self.sources.have_changed()
    }

    pub fn identify(&self, key: &HostKey, now: Timestamp) -> KnownHost {
        let routes = self.preferred.iter().chain(&self.configured);
        let at_hand: Vec<HostName> = routes.flat_map(|route| [route.typed.clone(), route.stored.clone()]).collect();
        let found = self.known_hosts.identify(key, &at_hand, now);

        // `github.com` says more than its alias `work`, but the alias `vm` says more than an address.
        let (addresses, names): (Vec<_>, Vec<_>) = found.names.iter().partition(|name| is_address(name));
        let best_first =
            (reaching(&self.preferred, &found).chain(names)).chain(reaching(&self.configured, &found)).chain(addresses);
        let mut seen = HashSet::new();
        let names = best_first.filter(|name| seen.insert(*name)).cloned().collect();
        KnownHost { names, ..found }
    }
}

fn reaching<'a>(routes: &'a [Route], host: &'a KnownHost) -> impl Iterator<Item = &'a HostName> {
    let reaches = |route: &&Route| host.names.contains(&route.typed) || host.names.contains(&route.stored);
    routes.iter().filter(reaches).map(|route| &route.typed)
}

fn is_address(name: &HostName) -> bool {
    name.host == "localhost" || name.host.parse::<IpAddr>().is_ok()
}
