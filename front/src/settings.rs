//! What a person can switch on and off. Each browser has its own, and all its tabs share them.

use crate::browser::storage;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    Notifications,
    Sound,
    /// Keys that act alone get in the way of speech input.
    Shortcuts,
}

impl Setting {
    pub fn is_on(self) -> bool {
        storage::load(self.name())
            .parse()
            .unwrap_or(self == Self::Shortcuts)
    }

    pub fn set(self, is_on: bool) {
        storage::save(self.name(), &is_on.to_string());
    }

    fn name(self) -> &'static str {
        match self {
            Self::Notifications => "notifications",
            Self::Sound => "sound",
            Self::Shortcuts => "shortcuts",
        }
    }
}
