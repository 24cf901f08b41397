//! The first pass: finds the top-level entities and gives ids to their names.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::{BlockLabel, ComdatId, FnAttrs, GlobalId, Id};

use super::lexer::{Kind, Lexer, Token};
use super::parser::unexpected;
use crate::build::Ty;
use crate::error::{Fault, Result, shown};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> From<Token<'a>> for Name<'a> {
    #[inline]
    fn from(token: Token<'a>) -> Self {
        token.number().map_or_else(|| Self::Text(token.unescaped()), Self::Number)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Category {
    /// The target, the file name, module assembly or a comdat.
    Header,
    Type,
    Attributes,
    Global,
    Metadata,
    /// A summary entry or a use-list order.
    Ignored,
}

pub struct Entity {
    pub category: Category,
    pub span: Range<usize>,
}

/// A function's body, after its `{`.
pub struct BodyText<'a> {
    pub span: Range<usize>,
    labels: OnceLock<FxHashMap<Name<'a>, BlockLabel>>,
}

/// What the top-level names stand for.
#[derive(Default)]
pub struct Symbols<'a> {
    pub text: &'a [u8],
    /// Each type's definition and, once that is parsed, the type.
    pub types: FxHashMap<Name<'a>, (Range<usize>, Option<Ty>)>,
    pub globals: FxHashMap<Name<'a>, GlobalId>,
    pub comdats: FxHashMap<Cow<'a, [u8]>, ComdatId>,
    pub nodes: FxHashMap<u32, MetadataId>,
    pub attribute_groups: FxHashMap<u32, FnAttrs>,
    pub bodies: FxHashMap<GlobalId, BodyText<'a>>,
}

pub fn define<K: Hash + Eq, V>(
    map: &mut FxHashMap<K, V>,
    key: K,
    value: V,
    name: Token,
) -> Result<()> {
    match map.entry(key) {
        Entry::Vacant(entry) => {
            entry.insert(value);
            Ok(())
        }
        Entry::Occupied(_) => Err(redefined(name)),
    }
}

pub fn redefined(name: Token) -> Fault {
    Fault::new(format_args!("`{}` is defined twice", name.spelling())).at(name.offset)
}

pub fn undefined(name: Token) -> Fault {
    Fault::new(format_args!("`{}` is not defined", name.spelling())).at(name.offset)
}

pub fn outline(text: &[u8]) -> Result<(Symbols<'_>, Vec<Entity>)> {
    let mut symbols = Symbols { text, ..Symbols::default() };
    let mut entities: Vec<Entity> = Vec::new();
    let mut type_names = Vec::new();
    let mut lexer = Lexer::new(text, 0);
    let mut token = lexer.next();
    while token.kind != Kind::End {
        let mut next = lexer.next();
        match categorize(token, next) {
            Some(category) => {
                if let Some(last) = entities.last_mut() {
                    last.span.end = token.offset;
                }
                match (category, token.kind, token.number()) {
                    (Category::Type, ..) => type_names.push((token, entities.len())),
                    (Category::Global, Kind::Global, _) => _ = symbols.add_global(token)?,
                    (Category::Global, ..) => {
                        next = symbols.add_function(token, next, &mut lexer)?
                    }
                    (Category::Metadata, _, Some(number)) => {
                        let id = MetadataId::new(symbols.nodes.len());
                        define(&mut symbols.nodes, number, id, token)?;
                    }
                    _ => {}
                }
                entities.push(Entity { category, span: token.offset..text.len() });
            }
            None if entities.is_empty() || token.kind == Kind::Invalid => {
                return Err(unexpected(token, "a definition or a declaration"));
            }
            None => {}
        }
        token = next;
    }
    for (name, index) in type_names {
        define(&mut symbols.types, name.into(), (entities[index].span.clone(), None), name)?;
    }
    Ok((symbols, entities))
}

/// The kind of entity that starts with these two tokens, if one does.
fn categorize(first: Token, second: Token) -> Option<Category> {
    Some(match (first.kind, first.text, second.kind) {
        (Kind::Local, _, Kind::Punct(b'=')) => Category::Type,
        (Kind::Global, _, Kind::Punct(b'=')) => Category::Global,
        (Kind::Comdat, _, Kind::Punct(b'=')) => Category::Header,
        (Kind::Metadata, _, Kind::Punct(b'=')) => Category::Metadata,
        (Kind::Summary, _, Kind::Punct(b'=')) => Category::Ignored,
        (Kind::Word, b"define" | b"declare", _) => Category::Global,
        (Kind::Word, b"attributes", _) => Category::Attributes,
        (Kind::Word, b"target" | b"module", Kind::Word) => Category::Header,
        (Kind::Word, b"source_filename", _) => Category::Header,
        (Kind::Word, b"uselistorder" | b"uselistorder_bb", _) => Category::Ignored,
        _ => return None,
    })
}

impl<'a> Symbols<'a> {
    fn add_global(&mut self, name: Token<'a>) -> Result<GlobalId> {
        let id = GlobalId::new(self.globals.len());
        define(&mut self.globals, name.into(), id, name).map(|()| id)
    }

    /// Steps over a function as far as its name, or its whole body. Returns the token after that.
    fn add_function(
        &mut self,
        keyword: Token,
        mut token: Token<'a>,
        lexer: &mut Lexer<'a>,
    ) -> Result<Token<'a>> {
        while token.kind != Kind::Global {
            if token.kind == Kind::End {
                return Err(Fault::new("this function has no name").at(keyword.offset));
            }
            token = lexer.next();
        }
        let (name, global) = (token, self.add_global(token)?);
        if keyword.text == b"define" {
            let missing = |what| Fault::new(format_args!("@{} has no {what}", shown(name.text)));
            let open = body_start(lexer).ok_or_else(|| missing("body").at(name.offset))?;
            let end = lexer.skip_braces().ok_or_else(|| missing("closing `}`").at(open))?;
            self.bodies.insert(global, BodyText { span: open + 1..end, labels: OnceLock::new() });
        }
        Ok(lexer.next())
    }

    /// The number of a block, for a `blockaddress` that may come before its function.
    pub fn block_label(&self, function: GlobalId, label: Token<'a>) -> Option<BlockLabel> {
        let body = self.bodies.get(&function)?;
        let scan = || number_blocks(Lexer::new(&self.text[..body.span.end], body.span.start));
        body.labels.get_or_init(scan).get(&label.into()).copied()
    }
}

/// The first `{` that belongs neither to a type in parentheses nor to a `!{`.
fn body_start(lexer: &mut Lexer) -> Option<usize> {
    let (mut depth, mut previous) = (0i64, Kind::End);
    loop {
        let token = lexer.next();
        match token.kind {
            Kind::Punct(b'(') => depth += 1,
            Kind::Punct(b')') => depth -= 1,
            Kind::Punct(b'{') if depth == 0 && previous != Kind::Punct(b'!') => {
                return Some(token.offset);
            }
            Kind::End => return None,
            _ => {}
        }
        previous = token.kind;
    }
}

/// A block's number is the count of terminators before its label.
fn number_blocks(mut lexer: Lexer<'_>) -> FxHashMap<Name<'_>, BlockLabel> {
    let mut labels = FxHashMap::default();
    let (mut depth, mut terminators) = (0i64, 0);
    loop {
        let token = lexer.next();
        match (token.kind, token.text) {
            (Kind::End, _) => return labels,
            (Kind::Punct(b'('), _) => depth += 1,
            (Kind::Punct(b')'), _) => depth -= 1,
            (Kind::Label, _) if depth == 0 => {
                _ = labels.insert(token.into(), BlockLabel(terminators))
            }
            (Kind::Word, b"ret" | b"br" | b"switch" | b"indirectbr" | b"invoke" | b"callbr")
            | (Kind::Word, b"resume" | b"unreachable") => terminators += 1,
            _ => {}
        }
    }
}
