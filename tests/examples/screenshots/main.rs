//! Takes a picture of each view of the real app, in light and dark. `scripts/screenshots` runs it.

#[cfg(target_os = "linux")]
mod sample;
#[cfg(target_os = "linux")]
mod scenes;

#[cfg(target_os = "linux")]
fn main() {
    let folder = std::env::args_os().nth(1).expect("usage: screenshots FOLDER");
    let folder = std::path::absolute(folder).unwrap();
    std::thread::scope(|scope| {
        for (theme, gtk_theme) in [("light", "Adwaita"), ("dark", "Adwaita:dark")] {
            let camera = scenes::Camera { folder: &folder, theme, gtk_theme };
            scope.spawn(move || {
                [scenes::first_launch, scenes::busy, scenes::services, scenes::machines, scenes::broken]
                    .map(|scene| scene(&camera))
            });
        }
    });
}

#[cfg(not(target_os = "linux"))]
fn main() {
    panic!("the screenshots need Linux");
}
