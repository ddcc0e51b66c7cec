//! An HTML element of any tag, and the methods with which `view!` fills it.
//!
//! Each generic method does as little as it can, since it is compiled once for each use.

use std::borrow::Cow;
use std::sync::Arc;

use leptos::attr::any_attribute::{AnyAttribute, IntoAnyAttribute};
use leptos::attr::custom::custom_attribute;
use leptos::ev::{self, EventDescriptor};
use leptos::html::{Div, ElementType, inner_html};
use leptos::prelude::{AnyView, NodeRef};
use leptos::tachys::html::class::class;
use leptos::tachys::html::node_ref::{NodeRefContainer, node_ref};
use leptos::tachys::html::property::{IntoProperty, prop};
use wasm_bindgen::JsCast;
use web_sys::Event;

use super::Erase;
use super::value::{IntoValue, Value, shared};
use crate::call::Call;

pub(crate) struct Element {
    pub(super) tag: &'static str,
    /// A hash of the markup. Only an element of the same markup is updated in place.
    pub(super) template_id: u32,
    pub(super) attributes: Vec<AnyAttribute>,
    pub(super) children: Vec<AnyView>,
}

impl Element {
    #[inline(never)]
    pub fn new(tag: &'static str, template_id: u32) -> Self {
        Self {
            tag,
            template_id,
            attributes: Vec::new(),
            children: Vec::new(),
        }
    }

    pub fn child(&mut self, child: impl Erase) {
        self.children.push(child.erase());
    }

    pub fn attribute(&mut self, name: &'static str, value: impl IntoValue) {
        self.add_attribute(name, value.into_value());
    }

    pub fn class(&mut self, names: impl IntoValue) {
        self.add_class(names.into_value());
    }

    pub fn toggle_class(&mut self, name: &'static str, is_on: impl IntoValue) {
        self.add_toggled_class(name, is_on.into_value());
    }

    /// The text is not escaped.
    pub fn inner_html(&mut self, html: impl IntoValue) {
        self.add_inner_html(html.into_value());
    }

    pub fn property(&mut self, name: &'static str, value: impl IntoProperty + Send + 'static) {
        self.add(prop(name, value));
    }

    pub fn on<E>(&mut self, event: E, mut handler: impl FnMut(E::EventType) + 'static)
    where
        E: EventDescriptor<EventType: JsCast>,
    {
        let handler = move |event: Event| handler(event.unchecked_into());
        self.add_listener(event.name(), Box::new(handler));
    }

    pub fn node_ref<E>(&mut self, reference: NodeRef<E>)
    where
        E: ElementType<Output: JsCast>,
    {
        let load = move |element: &web_sys::Element| reference.load(element);
        self.add(node_ref(AnyNodeRef(Arc::new(load))));
    }

    fn add(&mut self, attribute: impl IntoAnyAttribute) {
        self.attributes.push(attribute.into_any_attr());
    }

    fn add_attribute(&mut self, name: &'static str, value: Value) {
        match value {
            Value::Fixed(text) => self.add(custom_attribute(name, text)),
            Value::Reactive(mut text) => {
                self.add(custom_attribute(name, shared(move || text.run(()))));
            }
        }
    }

    fn add_class(&mut self, names: Value) {
        match names {
            Value::Fixed(names) => self.add(class(names.unwrap_or_default())),
            Value::Reactive(mut names) => {
                self.add(class(shared(move || names.run(()).unwrap_or_default())));
            }
        }
    }

    fn add_toggled_class(&mut self, name: &'static str, is_on: Value) {
        match is_on {
            Value::Fixed(text) => self.add(class((name, text.is_some()))),
            Value::Reactive(mut text) => {
                self.add(class((name, shared(move || text.run(()).is_some()))))
            }
        }
    }

    fn add_inner_html(&mut self, html: Value) {
        match html {
            Value::Fixed(html) => self.add(inner_html(html.unwrap_or_default())),
            Value::Reactive(mut html) => {
                self.add(inner_html(shared(move || html.run(()).unwrap_or_default())));
            }
        }
    }

    fn add_listener(&mut self, name: Cow<'static, str>, mut handler: Box<dyn Call<Event, ()>>) {
        let handler = move |event: Event| handler.run(event);
        self.add(ev::on(ev::Custom::<Event>::new(name), handler));
    }
}

/// Loads a `NodeRef` of any kind of element.
#[derive(Clone)]
struct AnyNodeRef(Arc<dyn Fn(&web_sys::Element) + Send + Sync>);

/// Leptos wants a kind of element here, and makes no use of it.
impl NodeRefContainer<Div> for AnyNodeRef {
    fn load(self, element: &web_sys::Element) {
        self.0(element);
    }
}
