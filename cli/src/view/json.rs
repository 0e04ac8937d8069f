use std::io::{self, Write};

pub fn print(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", lend_protocol::json::to_string(value)?)?)
}
