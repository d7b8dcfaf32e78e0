//! Options such as `-C`, which move the folder that a command's paths start from.

use super::Walker;
use super::world::World;
use crate::path;
use crate::tables::arguments::{Reading, Use};
use crate::value::Value;
use crate::vocabulary::Role;
use std::borrow::Cow;

/// The folders that options lead to, each with the index of its word.
pub(super) struct Folders(Vec<(usize, String)>);

impl Folders {
    /// Where an operand or a further base starts, if a base stands before it.
    pub fn base_of(&self, used: &Use) -> Option<&str> {
        let before = self.0.partition_point(|(word, _)| *word < used.word);
        let (_, folder) = self.0.get(before.checked_sub(1)?)?;
        (used.is_operand || used.role == Role::Base).then_some(folder)
    }
}

impl<'a> Walker<'a> {
    /// Follows the options with this role, each from the one before it.
    pub(super) fn folders(
        &mut self,
        role: Role,
        reading: &Reading,
        words: &[Value<'a>],
        start: &str,
    ) -> Folders {
        let mut folders: Vec<(usize, String)> = Vec::new();
        for used in reading.uses.iter().filter(|used| used.role == role) {
            let from = folders.last().map_or(start, |(_, folder)| folder);
            let folder = path::resolve_with_home(from, self.home, used.text(words));
            if !self.spend(folder.len()) {
                break;
            }
            folders.push((used.word, folder));
        }
        Folders(folders)
    }

    /// Moves the working folder as the command's options say, and returns the folder to go back to.
    pub(super) fn enter_folders(
        &mut self,
        reading: &Reading,
        words: &[Value<'a>],
        world: &mut World<'a>,
    ) -> Option<Cow<'a, str>> {
        let (_, folder) = self.folders(Role::Folder, reading, words, &world.folder).0.pop()?;
        Some(std::mem::replace(&mut world.folder, folder.into()))
    }
}
