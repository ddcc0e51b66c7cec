//! Makes an [`Element`] a Leptos view. Its attributes and children render and escape themselves.

use leptos::attr::Attribute;
use leptos::attr::any_attribute::{AnyAttribute, AnyAttributeState};
use leptos::html::attributes_to_html;
use leptos::prelude::*;
use leptos::tachys::hydration::Cursor;
use leptos::tachys::renderer::Rndr;
use leptos::tachys::view::any_view::{AnyViewState, AnyViewWithAttrs};
use leptos::tachys::view::{Position, PositionState};
use wasm_bindgen::JsCast;

use super::Element;

/// The tags that have no content and no closing tag.
const VOID_TAGS: [&str; 4] = ["br", "hr", "img", "input"];
const SVG_TAGS: [&str; 2] = ["path", "svg"];
const SVG_NAMESPACE: &str = "http://www.w3.org/2000/svg";

/// An element that is in the browser.
pub(crate) struct ElementState {
    node: web_sys::Element,
    template_id: u32,
    attributes: Vec<AnyAttributeState>,
    children: Vec<AnyViewState>,
}

impl ElementState {
    fn new(node: web_sys::Element, template_id: u32) -> Self {
        Self {
            node,
            template_id,
            attributes: Vec::new(),
            children: Vec::new(),
        }
    }
}

impl Mountable for ElementState {
    fn mount(&mut self, parent: &web_sys::Element, marker: Option<&web_sys::Node>) {
        self.node.mount(parent, marker);
    }

    fn unmount(&mut self) {
        self.node.unmount();
    }

    fn insert_before_this(&self, child: &mut dyn Mountable) -> bool {
        self.node.insert_before_this(child)
    }

    fn elements(&self) -> Vec<web_sys::Element> {
        self.node.elements()
    }
}

impl Render for Element {
    type State = ElementState;

    fn build(self) -> ElementState {
        let namespace = SVG_TAGS.contains(&self.tag).then_some(SVG_NAMESPACE);
        let node = Rndr::create_element(self.tag, namespace);
        let mut state = ElementState::new(node, self.template_id);
        for attribute in self.attributes {
            state.attributes.push(attribute.build(&state.node));
        }
        for child in self.children {
            let mut child = child.build();
            child.mount(&state.node, None);
            state.children.push(child);
        }
        state
    }

    fn rebuild(self, state: &mut ElementState) {
        if self.template_id != state.template_id {
            let mut replacement = self.build();
            state.insert_before_this(&mut replacement);
            state.unmount();
            *state = replacement;
            return;
        }
        for (attribute, state) in self.attributes.into_iter().zip(&mut state.attributes) {
            attribute.rebuild(state);
        }
        for (child, state) in self.children.into_iter().zip(&mut state.children) {
            child.rebuild(state);
        }
    }
}

impl RenderHtml for Element {
    type AsyncOutput = Self;
    type Owned = Self;

    const MIN_LENGTH: usize = 0;

    fn to_html_with_buf(
        mut self,
        html: &mut String,
        position: &mut Position,
        _escape: bool,
        mark_branches: bool,
        extra_attributes: Vec<AnyAttribute>,
    ) {
        self.attributes.extend(extra_attributes);
        html.push('<');
        html.push_str(self.tag);
        let inner_html = attributes_to_html(self.attributes, html);
        html.push('>');
        if !VOID_TAGS.contains(&self.tag) {
            html.push_str(&inner_html);
            *position = Position::FirstChild;
            for child in self.children {
                child.to_html_with_buf(html, position, true, mark_branches, Vec::new());
            }
            html.push_str("</");
            html.push_str(self.tag);
            html.push('>');
        }
        *position = Position::NextChild;
    }

    fn hydrate<const FROM_SERVER: bool>(
        self,
        cursor: &Cursor,
        position: &PositionState,
    ) -> ElementState {
        match position.get() {
            Position::Current => {}
            Position::FirstChild => cursor.child(),
            _ => cursor.sibling(),
        }
        let node = cursor.current();
        assert!(
            node.node_name().eq_ignore_ascii_case(self.tag),
            "the page has no <{}> where the pane expects one",
            self.tag
        );
        let mut state = ElementState::new(node.clone().unchecked_into(), self.template_id);
        for attribute in self.attributes {
            state
                .attributes
                .push(attribute.hydrate::<FROM_SERVER>(&state.node));
        }
        position.set(Position::FirstChild);
        for child in self.children {
            state
                .children
                .push(child.hydrate::<FROM_SERVER>(cursor, position));
        }
        cursor.set(node);
        position.set(Position::NextChild);
        state
    }

    /// The pane has no resources to wait for.
    fn dry_resolve(&mut self) {}

    async fn resolve(self) -> Self {
        self
    }

    fn into_owned(self) -> Self {
        self
    }
}

impl AddAnyAttr for Element {
    type Output<A: Attribute> = AnyViewWithAttrs;

    fn add_any_attr<A: Attribute>(self, attribute: A) -> AnyViewWithAttrs {
        self.into_any().add_any_attr(attribute)
    }
}
