//! Keeps the system's menu like the model by changing only what differs. A replaced menu would close under the pointer.

use tauri::menu::{IsMenuItem, Menu, MenuItem, MenuItemKind, PredefinedMenuItem, Submenu};
use tauri::{AppHandle, Wry};

use super::model::{Item, Role};

/// Tauri's menu and submenu have the same methods, but no trait for them.
#[derive(Clone, Copy)]
pub enum Parent<'a> {
    Menu(&'a Menu<Wry>),
    Submenu(&'a Submenu<Wry>),
}

#[derive(Default)]
pub struct NativeItems(Vec<NativeItem>);

struct NativeItem {
    id: String,
    label: String,
    native: MenuItemKind<Wry>,
    children: NativeItems,
}

impl NativeItems {
    pub fn update(&mut self, app: &AppHandle, parent: Parent, wanted: &[Item]) -> tauri::Result<()> {
        for (position, item) in wanted.iter().enumerate() {
            let is_in_place = |drawn: &NativeItem| drawn.id == item.id;
            match self.0[position..].iter().position(is_in_place) {
                Some(before) => self.remove(parent, position..position + before)?,
                None => {
                    let drawn = NativeItem::new(app, item)?;
                    match parent {
                        Parent::Menu(menu) => menu.insert(&drawn.native, position)?,
                        Parent::Submenu(menu) => menu.insert(&drawn.native, position)?,
                    }
                    self.0.insert(position, drawn);
                }
            }
            self.0[position].update(app, item)?;
        }
        self.remove(parent, wanted.len()..self.0.len())
    }

    fn remove(&mut self, parent: Parent, range: std::ops::Range<usize>) -> tauri::Result<()> {
        self.0.drain(range).try_for_each(|drawn| match parent {
            Parent::Menu(menu) => menu.remove(&drawn.native),
            Parent::Submenu(menu) => menu.remove(&drawn.native),
        })
    }
}

impl NativeItem {
    fn new(app: &AppHandle, item: &Item) -> tauri::Result<Self> {
        let native = match &item.role {
            Role::Separator => PredefinedMenuItem::separator(app)?.kind(),
            Role::Submenu(_) => Submenu::with_id(app, &item.id, &item.label, true)?.kind(),
            role => MenuItem::with_id(app, &item.id, &item.label, *role == Role::Button, None::<&str>)?.kind(),
        };
        Ok(Self { id: item.id.clone(), label: item.label.clone(), native, children: NativeItems::default() })
    }

    fn update(&mut self, app: &AppHandle, item: &Item) -> tauri::Result<()> {
        match (&self.native, &item.role) {
            (MenuItemKind::Submenu(native), Role::Submenu(children)) => {
                self.children.update(app, Parent::Submenu(native), children)
            }
            (MenuItemKind::MenuItem(native), _) if self.label != item.label => {
                self.label.clone_from(&item.label);
                native.set_text(&item.label)
            }
            _ => Ok(()),
        }
    }
}
