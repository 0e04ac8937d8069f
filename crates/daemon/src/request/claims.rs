//! What a requester says about itself.

use lend_protocol::extension::Caller;
use lend_protocol::prompt::FactStyle;
use lend_protocol::text::Text;

use super::page::Page;

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

fn join<T: AsRef<str>>(parts: impl IntoIterator<Item = Option<T>>, separator: &str) -> String {
    let parts: Vec<T> = parts.into_iter().flatten().collect();
    parts.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(separator)
}

/// Such as "dev@agent-vm, claude-code, Bash".
pub fn caller_line(caller: &Caller) -> Option<Text> {
    let account = Some(join([given(&caller.user), given(&caller.host)], "@"));
    let line = join([given(&account), given(&caller.client_name), given(&caller.tool)], ", ");
    (!line.is_empty()).then(|| Text::new(line))
}

pub fn add_caller(page: &mut Page, caller: &Caller) {
    let number = |name: &str, value: Option<i64>| value.map(|value| format!("{name} {value}"));
    let process = join([caller.executable.clone(), number("pid", caller.pid), number("uid", caller.uid)], ", ");
    let parent = join([caller.parent_process.clone(), number("pid", caller.parent_pid)], ", ");
    let client = join([caller.source.map(|source| source.into_str()), given(&caller.client_version)], " ");

    page.claims("Caller", FactStyle::Plain, caller_line(caller).unwrap_or_default().as_str());
    page.claims("Working in", FactStyle::Code, given(&caller.directory).unwrap_or_default());
    page.claims("Process", FactStyle::Detail, &process);
    page.claims("Parent", FactStyle::Detail, &parent);
    page.claims("Client", FactStyle::Detail, &client);
    page.claims("Connection", FactStyle::Detail, given(&caller.ssh_connection).unwrap_or_default());
    page.claims("Request", FactStyle::Detail, given(&caller.request_id).unwrap_or_default());
}
