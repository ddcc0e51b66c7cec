//! Line icons. They only decorate: the words beside them carry the meaning.

use crate::markup::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Icon {
    Ask,
    Back,
    Bell,
    Branch,
    Check,
    Clock,
    Down,
    File,
    Folder,
    Key,
    Next,
    Message,
    Note,
    People,
    Reply,
    Search,
    Shield,
    Slash,
    Stop,
    Up,
}

impl Icon {
    pub fn view(self) -> AnyView {
        let path = match self {
            Self::Ask => "M9 9.2a3 3 0 1 1 4.6 2.5c-1 .7-1.6 1.2-1.6 2.5M12 18h.01",
            Self::Back => "M14.5 6l-6 6 6 6",
            Self::Bell => "M6 16.5V11a6 6 0 0 1 12 0v5.5l1.5 1.5h-15zM10.5 21h3",
            Self::Branch => {
                "M7 4v11m0 0a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M17 9a2.5 2.5 0 1 0 0-5 \
                 2.5 2.5 0 0 0 0 5c0 4-4 4.5-10 5"
            }
            Self::Folder => "M4 6.5h5.5l2 2.5H20v9.5H4z",
            Self::Reply => "M10 6.5L5 11.5l5 5M5 11.5h9a5 5 0 0 1 5 5v1",
            Self::Shield => "M12 4l6.5 2.5v5c0 4-2.7 6.9-6.5 8.5-3.8-1.6-6.5-4.5-6.5-8.5v-5z",
            Self::Check => "M5.5 12.5l4.5 4.5 8.5-9.5",
            Self::Clock => "M12 7.5V12l3 2M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0",
            Self::File => {
                "M14 3.5H7.5a1.5 1.5 0 0 0-1.5 1.5v14a1.5 1.5 0 0 0 1.5 1.5\
                 h9A1.5 1.5 0 0 0 18 19V7.5zm0 0v4h4"
            }
            Self::Key => "M11 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0h10v3.5M17 12v2.5",
            Self::People => {
                "M12.5 8a3 3 0 1 1-6 0 3 3 0 0 1 6 0M3.5 19a6 5 0 0 1 12 0M16 5.2a3 3 0 0 1 0 5.6\
                 M18 14.7a5 5 0 0 1 2.5 4.3"
            }
            Self::Next => "M9.5 6l6 6-6 6",
            Self::Message => "M12 18V6M6.5 11.5L12 6l5.5 5.5",
            Self::Note => "M7 18V6h10l-2.5 3.5L17 13H7",
            Self::Search => "M20 20l-4.5-4.5M17 11a6 6 0 1 1-12 0 6 6 0 0 1 12 0",
            Self::Slash => "M14.5 6l-5 12",
            Self::Down => "M6 9.5l6 6 6-6",
            Self::Up => "M6 14.5l6-6 6 6",
            Self::Stop => "M7 7l10 10M17 7L7 17",
        };
        view! {
            <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
                <path d=path />
            </svg>
        }
    }
}
