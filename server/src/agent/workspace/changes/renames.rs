//! Pairs a deleted file with an added one that has the same or similar content.
//!
//! Git cannot do this here, because it sees an untracked file only once that is staged.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::listing::is_file_mode;
use crate::reviews::changes::snapshot::{FileContent, FileSnapshot, FileVersion};

/// How much of the larger file must be lines that both have. This is git's default.
const MIN_SHARED_PERCENT: usize = 50;

/// How many deleted files an added one may fall back on, when better matches are taken.
const MAX_CANDIDATES: usize = 8;

/// Bounds the search for similar files. Past it, a rename shows as a deletion and an addition.
const MAX_STEPS: usize = 50_000_000;

/// The most text that is searched on each side.
const MAX_SEARCHED_BYTES: usize = 8 * 1024 * 1024;

/// For each added file, the deleted file that it was. Both are positions in the list of files.
type Pairs = BTreeMap<usize, usize>;

/// A deleted or an added file.
struct Unpaired<'a> {
    position: usize,
    /// The last part of its path.
    name: &'a str,
    version: &'a FileVersion,
}

pub(super) fn pair(mut files: Vec<FileSnapshot>) -> Vec<FileSnapshot> {
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut deleted = Vec::new();
    let mut added = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let (list, version) = match (&file.old, &file.new) {
            (Some(old), None) => (&mut deleted, old),
            (None, Some(new)) => (&mut added, new),
            _ => continue,
        };
        list.push(Unpaired {
            position,
            name: file.path.rsplit('/').next().unwrap_or_default(),
            version,
        });
    }
    let mut pairs = Pairs::new();
    pair_equal(&mut deleted, &mut added, true, &mut pairs);
    pair_equal(&mut deleted, &mut added, false, &mut pairs);
    pair_similar(&deleted, &added, &mut pairs);

    for (new, old) in pairs {
        files[new].old = files[old].old.take();
        files[new].old_path = Some(files[old].path.clone());
    }
    files.retain(|file| file.old.is_some() || file.new.is_some());
    files
}

/// Pairs files with equal contents, and removes them from the lists.
fn pair_equal<'a>(
    deleted: &mut Vec<Unpaired<'a>>,
    added: &mut Vec<Unpaired<'a>>,
    needs_same_name: bool,
    pairs: &mut Pairs,
) {
    let key = |file: &Unpaired<'a>| {
        let name = needs_same_name.then_some(file.name);
        (&file.version.hash, is_file_mode(&file.version.mode), name)
    };
    let mut by_key: HashMap<_, Vec<Unpaired>> = HashMap::new();
    for file in deleted.drain(..).rev() {
        by_key.entry(key(&file)).or_default().push(file);
    }
    for file in added.iter() {
        // All empty files are equal, so only the name can relate two of them.
        if (needs_same_name || file.version.size > 0)
            && let Some(old) = by_key.get_mut(&key(file)).and_then(Vec::pop)
        {
            pairs.insert(file.position, old.position);
        }
    }
    added.retain(|file| !pairs.contains_key(&file.position));
    deleted.extend(by_key.into_values().flatten());
    deleted.sort_by_key(|file| file.position);
}

/// Pairs texts that share enough lines, the most similar first.
fn pair_similar(deleted: &[Unpaired], added: &[Unpaired], pairs: &mut Pairs) {
    let deleted = texts(deleted);
    if deleted.is_empty() {
        return;
    }
    // For each line, the deleted texts that have it, and how many of their bytes it makes up.
    let mut holders: HashMap<&str, Vec<(usize, usize)>> = HashMap::new();
    for (index, (_, text)) in deleted.iter().enumerate() {
        for (line, bytes) in bytes_by_line(text) {
            holders.entry(line).or_default().push((index, bytes));
        }
    }
    let mut candidates = Vec::new();
    let mut steps = 0;
    for (new, new_text) in texts(added) {
        let mut shared = vec![0; deleted.len()];
        for (line, new_bytes) in bytes_by_line(new_text) {
            for (index, old_bytes) in holders.get(line).into_iter().flatten() {
                shared[*index] += new_bytes.min(*old_bytes);
                steps += 1;
            }
        }
        let mut own = Vec::new();
        for (index, (old, old_text)) in deleted.iter().enumerate() {
            let percent = shared[index] * 100 / old_text.len().max(new_text.len());
            if percent >= MIN_SHARED_PERCENT {
                let rank = Reverse((percent, old.name == new.name));
                own.push((rank, new.position, index));
            }
        }
        own.sort_unstable();
        own.truncate(MAX_CANDIDATES);
        candidates.extend(own);
        steps += deleted.len();
        if steps > MAX_STEPS {
            break;
        }
    }
    candidates.sort_unstable();
    let mut is_taken = vec![false; deleted.len()];
    for (_, new_position, index) in candidates {
        if !is_taken[index] && !pairs.contains_key(&new_position) {
            is_taken[index] = true;
            pairs.insert(new_position, deleted[index].0.position);
        }
    }
}

/// The files that hold some text, with that text.
fn texts<'a>(files: &'a [Unpaired<'a>]) -> Vec<(&'a Unpaired<'a>, &'a str)> {
    let mut texts = Vec::new();
    let mut total = 0;
    for file in files {
        if let FileContent::Text { text } = &file.version.content
            && is_file_mode(&file.version.mode)
            && !text.is_empty()
            && total + text.len() <= MAX_SEARCHED_BYTES
        {
            total += text.len();
            texts.push((file, text.as_str()));
        }
    }
    texts
}

/// For each distinct line, the bytes that all of its copies take.
fn bytes_by_line(text: &str) -> HashMap<&str, usize> {
    let mut bytes = HashMap::new();
    for line in text.split_inclusive('\n') {
        let without_ending = line.trim_end_matches(['\r', '\n']);
        *bytes.entry(without_ending).or_default() += line.len();
    }
    bytes
}
