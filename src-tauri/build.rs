/// The commands that some window's capability file allows. No window can call any other.
fn commands() -> Vec<&'static str> {
    let parse = |file| serde_json::from_str::<serde_json::Value>(file).expect("a capability file is JSON");
    let files = [include_str!("capabilities/main.json"), include_str!("capabilities/popup.json")].map(parse);
    let permissions = files.iter().filter_map(|file| file["permissions"].as_array()).flatten();
    permissions.filter_map(|name| Some(&*name.as_str()?.strip_prefix("allow-")?.replace('-', "_").leak())).collect()
}

fn main() {
    println!("cargo:rerun-if-changed=../ui/dist");
    // By default Tauri watches the permissions that it writes, and so builds a fresh checkout twice.
    let manifest =
        tauri_build::AppManifest::new().commands(commands().leak()).permissions_path_pattern("permissions/*.toml");
    if let Err(error) = tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest)) {
        panic!("{error:#}");
    }
}
