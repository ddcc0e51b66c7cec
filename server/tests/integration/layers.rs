//! Checks that dependencies between folders point one way, as docs/architecture.md draws them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each top-level module of a crate, the others that its code names.
type Graph = BTreeMap<String, BTreeSet<String>>;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

fn first_word(text: &str) -> String {
    let is_in_word = |c: &char| c.is_alphanumeric() || *c == '_';
    text.trim_start().chars().take_while(is_in_word).collect()
}

/// What follows each `crate::` in the code. For `crate::{a, b::c}` that is `a` and `b`.
fn names_from_root(source: &str) -> BTreeSet<String> {
    let is_code = |line: &&str| !line.trim_start().starts_with("//");
    let code = source
        .lines()
        .filter(is_code)
        .collect::<Vec<_>>()
        .join("\n");
    // Our hidden macros begin with `__`. Rust exports a macro at the root, wherever it is defined.
    let code = code.replace("crate::__", "");
    let mut names = BTreeSet::new();
    for rest in code.split("crate::").skip(1) {
        names.insert(first_word(rest));
        if !rest.starts_with('{') {
            continue;
        }
        let mut depth = 0;
        for (index, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(c, '{' | ',') {
                names.insert(first_word(&rest[index + 1..]));
            }
        }
    }
    names.remove("");
    names
}

fn graph(crate_folder: &str) -> Graph {
    let root = repository().join(crate_folder).join("src");
    let mut graph = Graph::new();
    for file in rust_files(&root) {
        let module = first_word(&file.strip_prefix(&root).unwrap().to_string_lossy());
        if module == "lib" || module == "main" {
            continue;
        }
        let mut names = names_from_root(&fs::read_to_string(&file).unwrap());
        names.remove(&module);
        graph.entry(module).or_default().extend(names);
    }
    graph
}

/// The folders and files in the diagram under "Layers", from the top down.
fn documented_layers() -> Vec<String> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let (_, section) = page.split_once("## Layers").unwrap();
    let diagram = section.split("```").nth(1).unwrap();
    let folders = diagram
        .split_whitespace()
        .filter_map(|word| word.strip_suffix('/').or(word.strip_suffix(".rs")));
    folders.map(String::from).collect()
}

#[test]
fn imports_are_found_in_every_spelling() {
    let source = "use crate::{a, b::{x, y},\n c};\n// crate::comment\nlet _ = crate::d::e();";
    assert_eq!(
        Vec::from_iter(names_from_root(source)),
        ["a", "b", "c", "d"]
    );
}

#[test]
fn the_diagram_lists_every_folder_of_the_server() {
    let mut layers = documented_layers();
    layers.sort();
    assert_eq!(layers, Vec::from_iter(graph("server").into_keys()));
}

/// An import through `lib.rs`, such as `crate::ToolResult`, fails too, since it hides its layer.
#[test]
fn a_server_folder_uses_only_folders_below_it() {
    let layers = documented_layers();
    let graph = graph("server");
    let mut faults = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        for used in &graph[layer] {
            if !layers[index..].contains(used) {
                faults.push(format!("{layer} uses crate::{used}"));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_panes_modules_have_no_cycle() {
    let mut graph = graph("front");
    // Removes modules that use no remaining module. Only those that lead to a cycle can be left.
    loop {
        let remaining: BTreeSet<String> = graph.keys().cloned().collect();
        graph.retain(|_, used| !used.is_disjoint(&remaining));
        if graph.len() == remaining.len() {
            break;
        }
    }
    assert_eq!(graph, Graph::new());
}
