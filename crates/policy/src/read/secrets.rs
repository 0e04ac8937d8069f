//! Reads a reference to a credential.

use std::path::Path;

use super::node::{Node, Read};
use crate::rules::SecretReader;
use crate::shape::RUN;
use crate::{Secret, SecretSource};

pub(super) fn secret(node: &Node, reader: Option<&SecretReader>, home: &Path) -> Read<Secret> {
    if node.is_object() {
        let fields = node.fields(&RUN)?;
        let command = fields.required("run")?;
        let words = command.list(|word| Ok(word.clone()))?;
        let (program, args) = words.split_first().ok_or_else(|| command.mistake("this is empty. Name a program"))?;
        let (program, args) = (program.path(home)?, args.iter().map(Node::text).collect::<Read<_>>()?);
        // The arguments are left out, in case the person wrote the credential itself there.
        let reference = format!("the output of {}", program.display());
        return Ok(Secret { reference, source: SecretSource::Run { program, args } });
    }
    let reference = node.text()?;
    if reference.trim().is_empty() {
        return Err(node.mistake("the reference is blank. Write one such as op://Vault/Item/field"));
    }
    Secret::locate(&reference, reader).map_err(|why| node.mistake(why))
}
