//! The laptop's side of a service: its credential, and a request's trip to the server and back.

mod aws;
mod credential;
mod inbound;
mod keeper;
mod lent;
mod outgoing;
mod transfer;

use credential::Credential;
pub use inbound::{Inbound, Place};
pub use keeper::Keeper;
use lent::Lent;
pub use outgoing::Outgoing;
pub use transfer::{Transfer, queue_head};
