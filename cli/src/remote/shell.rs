use std::path::Path;

use anyhow::Context;

/// A path as one word for a shell.
pub fn quoted(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().with_context(|| format!("the path {} isn't UTF-8", path.display()))?;
    Ok(shlex::try_quote(text)?.into_owned())
}
