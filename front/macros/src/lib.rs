//! The pane's `view!` macro. It is for `ask-user-front` alone, whose `markup` module says why it
//! exists and has the code that it calls.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use rstml::Infallible;
use rstml::node::{KeyedAttribute, Node, NodeAttribute, NodeBlock};
use syn::{Error, Result, Stmt};

type NodeElement = rstml::node::NodeElement<Infallible>;

/// Takes the syntax of Leptos's `view!`, and gives an `AnyView`.
///
/// An element can have attributes, `class:`, `on:`, `prop:`, `inner_html` and `node_ref`. A
/// component can have props, children and `let:`. Anything else is an error.
#[proc_macro]
pub fn view(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    rstml::parse(input)
        .and_then(|nodes| roots(&nodes))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}

/// The nodes as one `AnyView`.
fn roots(nodes: &[Node]) -> Result<TokenStream> {
    let mut views = Vec::new();
    for root in nodes {
        let view = node(root, template_id(root))?;
        views.push(quote!(crate::markup::Erase::erase(#view)));
    }
    Ok(match views.as_slice() {
        [only] => only.clone(),
        _ => quote!(crate::markup::Erase::erase(vec![#(#views),*])),
    })
}

fn template_id(root: &Node) -> u32 {
    let mut hasher = DefaultHasher::new();
    root.to_token_stream().to_string().hash(&mut hasher);
    hasher.finish() as u32
}

/// An expression whose type implements `Erase`.
fn node(node: &Node, template_id: u32) -> Result<TokenStream> {
    match node {
        Node::Text(text) => Ok(text.to_token_stream()),
        Node::Block(NodeBlock::ValidBlock(block)) => Ok(match block.stmts.as_slice() {
            [Stmt::Expr(only, None)] => only.to_token_stream(),
            _ => block.to_token_stream(),
        }),
        Node::Element(tag) if tag.name().to_string().starts_with(char::is_uppercase) => {
            component(tag)
        }
        Node::Element(tag) => element(tag, template_id),
        _ => Err(Error::new_spanned(
            node,
            "expected a tag, a quoted text or a {block}",
        )),
    }
}

fn element(tag: &NodeElement, template_id: u32) -> Result<TokenStream> {
    let mut calls = Vec::new();
    for child in &tag.children {
        // A nested element is told apart by its root and its position.
        let child = node(child, 0)?;
        calls.push(quote!(child(#child)));
    }
    let mut attributes = attributes(tag)?;
    // `class` would overwrite a `class:` that came before it.
    attributes.sort_by_key(|attribute| attribute.key.to_string().starts_with("class:"));
    for attribute in attributes {
        calls.push(attribute_call(attribute)?);
    }
    let name = tag.name().to_string();
    Ok(quote!({
        let mut __element = crate::markup::Element::new(#name, #template_id);
        #(__element.#calls;)*
        __element
    }))
}

/// The call of the `Element` method that adds this attribute.
fn attribute_call(attribute: &KeyedAttribute) -> Result<TokenStream> {
    let key = attribute.key.to_string();
    let value = match attribute.value() {
        Some(value) => value.to_token_stream(),
        None => quote!(true),
    };
    Ok(match key.split_once(':') {
        None if ["class", "inner_html", "node_ref"].contains(&key.as_str()) => {
            let method = format_ident!("{key}");
            quote!(#method(#value))
        }
        None => quote!(attribute(#key, #value)),
        Some(("class", name)) => quote!(toggle_class(#name, #value)),
        Some(("prop", name)) => quote!(property(#name, #value)),
        Some(("on", name)) => {
            let event = format_ident!("{name}");
            quote!(on(::leptos::ev::#event, #value))
        }
        Some(_) => return Err(Error::new_spanned(&attribute.key, "unknown prefix")),
    })
}

fn component(tag: &NodeElement) -> Result<TokenStream> {
    let mut props = Vec::new();
    let mut bindings = Vec::new();
    for attribute in attributes(tag)? {
        let key = &attribute.key;
        if let Some(name) = key.to_string().strip_prefix("let:") {
            bindings.push(format_ident!("{name}"));
        } else if let Some(value) = attribute.value() {
            props.push(quote!(#key(#value)));
        } else {
            props.push(quote!(#key(#key)));
        }
    }
    if !tag.children.is_empty() {
        let children = roots(&tag.children)?;
        let children = quote!(move |#(#bindings),*| #children);
        if bindings.is_empty() {
            props.push(quote!(children(Box::new(#children))));
        } else {
            props.push(quote!(children(#children)));
        }
    }
    let name = tag.name();
    Ok(quote!(::leptos::component::component_view(
        &#name,
        ::leptos::component::component_props_builder(&#name)#(.#props)*.build(),
    )))
}

fn attributes(tag: &NodeElement) -> Result<Vec<&KeyedAttribute>> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        match attribute {
            NodeAttribute::Attribute(attribute) => attributes.push(attribute),
            NodeAttribute::Block(block) => {
                return Err(Error::new_spanned(block, "expected a named attribute"));
            }
        }
    }
    Ok(attributes)
}
