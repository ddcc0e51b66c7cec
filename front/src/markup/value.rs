//! Reduces whatever can be the value of an attribute to two types.

use std::sync::{Arc, Mutex};

use leptos::prelude::*;
use leptos::tachys::reactive_graph::SharedReactiveFunction;

use crate::call::Call;

/// An attribute's text, or `None` if the attribute is left out.
type Text = Option<String>;

pub(crate) enum Value {
    Fixed(Text),
    Reactive(Box<dyn Call<(), Text> + Send>),
}

impl Value {
    fn current(self) -> Text {
        match self {
            Self::Fixed(text) => text,
            Self::Reactive(mut text) => text.run(()),
        }
    }
}

/// The type in which Leptos keeps a reactive attribute.
pub(super) fn shared<T>(value: impl FnMut() -> T + Send + 'static) -> SharedReactiveFunction<T> {
    Arc::new(Mutex::new(value))
}

pub(crate) trait IntoValue {
    fn into_value(self) -> Value;
}

impl IntoValue for String {
    fn into_value(self) -> Value {
        Value::Fixed(Some(self))
    }
}

impl IntoValue for &str {
    fn into_value(self) -> Value {
        self.to_owned().into_value()
    }
}

impl IntoValue for usize {
    fn into_value(self) -> Value {
        self.to_string().into_value()
    }
}

/// As in HTML, an attribute is true if it is there.
impl IntoValue for bool {
    fn into_value(self) -> Value {
        Value::Fixed(self.then(String::new))
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    fn into_value(self) -> Value {
        self.map_or(Value::Fixed(None), T::into_value)
    }
}

impl<F, T> IntoValue for F
where
    F: FnMut() -> T + Send + 'static,
    T: IntoValue,
{
    fn into_value(mut self) -> Value {
        Value::Reactive(Box::new(move |()| self().into_value().current()))
    }
}

impl<T: IntoValue + Clone + Send + Sync + 'static> IntoValue for Memo<T> {
    fn into_value(self) -> Value {
        (move || self.get()).into_value()
    }
}

impl<T: IntoValue + Clone + Send + Sync + 'static> IntoValue for RwSignal<T> {
    fn into_value(self) -> Value {
        (move || self.get()).into_value()
    }
}

impl<T: IntoValue + Clone + Send + Sync + 'static> IntoValue for Signal<T> {
    fn into_value(self) -> Value {
        (move || self.get()).into_value()
    }
}
