//! Turns whatever can be a child of an element into an `AnyView`.

use leptos::prelude::*;

use super::Element;
use crate::call::Call;

/// Use this in place of `into_any`, which adds code for each new type that it is called on.
pub(crate) trait Erase {
    fn erase(self) -> AnyView;
}

impl Erase for AnyView {
    fn erase(self) -> AnyView {
        self
    }
}

impl Erase for Element {
    fn erase(self) -> AnyView {
        self.into_any()
    }
}

impl Erase for () {
    fn erase(self) -> AnyView {
        self.into_any()
    }
}

impl Erase for String {
    fn erase(self) -> AnyView {
        self.into_any()
    }
}

impl Erase for &str {
    fn erase(self) -> AnyView {
        self.to_owned().erase()
    }
}

impl Erase for usize {
    fn erase(self) -> AnyView {
        self.to_string().erase()
    }
}

impl<T: Erase> Erase for Option<T> {
    fn erase(self) -> AnyView {
        self.map(T::erase).into_any()
    }
}

impl<T: Erase> Erase for Vec<T> {
    fn erase(self) -> AnyView {
        let mut views = Vec::new();
        for view in self {
            views.push(view.erase());
        }
        views.into_any()
    }
}

/// A function is run again whenever a signal that it reads changes.
impl<F, T> Erase for F
where
    F: FnMut() -> T + Send + 'static,
    T: Erase,
{
    fn erase(mut self) -> AnyView {
        reactive(Box::new(move |()| self().erase()))
    }
}

fn reactive(mut view: Box<dyn Call<(), AnyView> + Send>) -> AnyView {
    (move || view.run(())).into_any()
}

impl<T: Erase + Clone + Send + Sync + 'static> Erase for Memo<T> {
    fn erase(self) -> AnyView {
        (move || self.get()).erase()
    }
}

impl<T: Erase + Clone + Send + Sync + 'static> Erase for RwSignal<T> {
    fn erase(self) -> AnyView {
        (move || self.get()).erase()
    }
}

macro_rules! erase_tuple {
    ($($position:tt: $name:ident),*) => {
        impl<$($name: Erase),*> Erase for ($($name,)*) {
            fn erase(self) -> AnyView {
                vec![$(self.$position.erase()),*].erase()
            }
        }
    };
}

erase_tuple!(0: A, 1: B);
erase_tuple!(0: A, 1: B, 2: C);
erase_tuple!(0: A, 1: B, 2: C, 3: D);
