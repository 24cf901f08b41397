//! The module's header, and its variables, aliases and function headers.

use wyrm_ir::metadata::MetadataId;
use wyrm_ir::{
    FunctionDecl, Global, GlobalId, GlobalKind, Linkage, Param, Signature, SignatureId, TlsModel,
    UnnamedAddr, ValueType, Variable, Visibility,
};

use super::Reader;
use super::function::Definition;
use super::lexer::{Kind, Token};
use super::outline::{Entity, define, undefined};
use super::parser::{Parser, unexpected};
use crate::build::{ConstantId, ModuleBuilder, ReadOptions, Ty};
use crate::error::{Fault, Result};
use crate::vocabulary::{Attachment, LINKAGES, Names, TLS_MODELS};

const VISIBILITIES: Names<Visibility> = &[
    (Visibility::Default, "default"),
    (Visibility::Hidden, "hidden"),
    (Visibility::Protected, "protected"),
];
const UNNAMED_ADDRS: Names<UnnamedAddr> =
    &[(UnnamedAddr::Global, "unnamed_addr"), (UnnamedAddr::Local, "local_unnamed_addr")];

/// A global as it is written, before the module has it.
struct Declared<'a> {
    global: Global,
    /// The initializer, the aliasee, the resolver or the personality.
    constant: Option<ConstantId>,
    attachments: Vec<(Attachment, MetadataId)>,
    param_names: Vec<Option<Token<'a>>>,
}

impl Reader<'_> {
    pub(super) fn header(&mut self, entity: &Entity, options: &ReadOptions) -> Result<()> {
        let mut parser = self.parser(entity.span.clone());
        let first = parser.advance();
        if first.kind == Kind::Comdat {
            parser.expect(b'=')?;
            parser.expect_word("comdat")?;
            let kind = parser.expect_kind(Kind::Word, "a kind of comdat")?;
            parser.finish()?;
            let id = self.builder.add_comdat(&first.unescaped(), kind.text)?;
            return define(&mut self.symbols.comdats, first.unescaped(), id, first);
        }
        let subject = parser.eat_kind(Kind::Word).unwrap_or(first);
        if first.text != b"module" {
            parser.expect(b'=')?;
        }
        let text = parser.string()?;
        parser.finish()?;
        match subject.text {
            b"triple" => self.builder.set_triple(&text, options)?,
            b"datalayout" => self.builder.set_data_layout(&text)?,
            b"source_filename" => self.builder.module.source_filename = text.into(),
            b"asm" => self.builder.module.assembly.extend(text.iter().chain(b"\n")),
            _ => return Err(unexpected(subject, "`triple`, `datalayout` or `asm`")),
        }
        Ok(())
    }

    pub(super) fn global(&mut self, entity: &Entity) -> Result<()> {
        let id = GlobalId(self.builder.module.globals.len() as u32);
        let body = self.symbols.bodies.get(&id).map(|body| body.span.clone());
        let end = body.as_ref().map_or(entity.span.end, |body| body.start - 1);
        let mut parser = self.parser(entity.span.start..end);
        let declared = match parser.token.kind {
            Kind::Global => parser.variable_or_alias()?,
            _ => parser.function_header(body.is_some())?,
        };
        let parsed = parser.finish()?;
        if let Some(body) = &body {
            self.parser(body.end..entity.span.end).finish()?;
        }
        self.keep_nodes(parsed.inline_nodes);

        let Declared { global, constant, attachments, param_names } = declared;
        let signature = match global.kind {
            GlobalKind::Function(function) => Some(function.signature),
            _ => None,
        };
        self.builder.add_global(global)?;
        if let (Some(span), Some(signature)) = (body, signature) {
            let personality = constant.map(|id| self.builder.personality(&parsed.constants, id));
            let personality = personality.transpose()?;
            let definition =
                Definition { global: id, signature, span, param_names, personality, attachments };
            self.definitions.push(definition);
        } else if let Some(constant) = constant {
            self.builder.initialize(id, &parsed.constants, constant)?;
        }
        Ok(())
    }
}

impl<'a> Parser<'a, '_> {
    /// The words from the linkage to `unnamed_addr`. Also says whether a linkage was among them.
    fn properties(&mut self) -> Result<(Declared<'a>, bool)> {
        let mut global = Global::new(b"", GlobalKind::Removed);
        let linkage = self.eat_named(LINKAGES);
        // Only LLVM's own lists are appending, and they are known by name.
        self.eat_word("appending");
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = self.eat_named(VISIBILITIES).unwrap_or(Visibility::Default);
        if self.eat_word("thread_local") {
            global.thread_local = Some(TlsModel::GeneralDynamic);
            if self.eat(b'(') {
                global.thread_local = self.eat_named(TLS_MODELS);
                self.expect(b')')?;
            }
        }
        self.address_properties(&mut global)?;
        let declared =
            Declared { global, constant: None, attachments: Vec::new(), param_names: Vec::new() };
        Ok((declared, linkage.is_some()))
    }

    fn address_properties(&mut self, global: &mut Global) -> Result<()> {
        global.unnamed_addr = self.eat_named(UNNAMED_ADDRS).unwrap_or(UnnamedAddr::None);
        let address_space = self.address_space()?;
        Ty::pointer(self.module.target.arch, address_space)?;
        global.address_space = address_space as u32;
        Ok(())
    }

    fn variable_or_alias(&mut self) -> Result<Declared<'a>> {
        let name = self.advance();
        self.expect(b'=')?;
        let (mut declared, has_linkage) = self.properties()?;
        declared.global.name = symbol_name(name);
        let externally_initialized = self.eat_word("externally_initialized");
        let keyword = self.advance();
        declared.global.kind = match keyword.text {
            b"global" | b"constant" => {
                let (ty, constant) = (self.ty()?, keyword.text == b"constant");
                let is_external =
                    matches!(declared.global.linkage, Linkage::External | Linkage::ExternWeak);
                if !(has_linkage && is_external) {
                    declared.constant = Some(self.constant(ty)?);
                }
                let (initializer, debug) = (None, Vec::new());
                GlobalKind::Variable(Variable {
                    ty,
                    initializer,
                    constant,
                    externally_initialized,
                    debug,
                })
            }
            b"alias" | b"ifunc" => self.alias(keyword, &mut declared)?,
            _ => return Err(unexpected(keyword, "`global`, `constant`, `alias` or `ifunc`")),
        };
        while self.eat(b',') {
            if !self.placement(&mut declared)? {
                return Err(self.expected("a property of a global"));
            }
        }
        self.function_attributes()?;
        if let GlobalKind::Variable(variable) = &mut declared.global.kind {
            let debug = declared.attachments.iter().filter(|(kind, _)| *kind == Attachment::Debug);
            variable.debug = debug.map(|&(_, node)| node).collect();
        }
        Ok(declared)
    }

    fn alias(&mut self, keyword: Token, declared: &mut Declared) -> Result<GlobalKind> {
        let value_type = ModuleBuilder::value_type(self.module, &self.any_type()?)?;
        self.expect(b',')?;
        // An expression stands here without its type.
        let is_expression =
            matches!(self.word(), b"getelementptr" | b"bitcast" | b"inttoptr" | b"addrspacecast");
        let ty = if is_expression { wyrm_ir::Type::PTR } else { self.ty()? };
        declared.constant = Some(self.constant(ty)?);
        let unknown = GlobalId::default();
        Ok(match (keyword.text, value_type) {
            (b"alias", _) => GlobalKind::Alias { value_type, target: unknown, offset: 0 },
            (_, ValueType::Function(signature)) => {
                GlobalKind::IFunc { signature, resolver: unknown }
            }
            _ => return Err(Fault::new("an ifunc must have a function type")),
        })
    }

    /// One of the properties that end a definition, if one is there.
    fn placement(&mut self, declared: &mut Declared) -> Result<bool> {
        let (token, global) = (self.token, &mut declared.global);
        if token.kind == Kind::Metadata {
            declared.attachments.extend(self.attachment()?);
        } else if let Some(align) = self.alignment()? {
            global.align = Some(align);
        } else if self.eat_word("section") {
            global.section = Some(self.string()?.into());
        } else if self.eat_word("comdat") {
            let named = |parser: &mut Self| parser.expect_kind(Kind::Comdat, "a comdat");
            let name = if self.at(b'(') { Some(self.parenthesized(named)?) } else { None };
            let key = name.map_or((*global.name).into(), |name| name.unescaped());
            let found = self.symbols.comdats.get(&*key);
            global.comdat = Some(*found.ok_or_else(|| undefined(name.unwrap_or(token)))?);
        } else if self.eat_word("personality") {
            declared.constant = Some(self.typed_constant()?);
        } else if let b"gc" | b"prefix" | b"prologue" | b"partition" | b"code_model" = self.word() {
            return Err(Fault::unsupported(format_args!("`{}`", token.spelling())).at(token.offset));
        } else {
            return Ok(
                self.eat_word("no_sanitize_address") || self.eat_word("no_sanitize_hwaddress")
            );
        }
        Ok(true)
    }

    fn function_header(&mut self, has_body: bool) -> Result<Declared<'a>> {
        self.advance();
        // The debug information of a declaration only describes call sites.
        while self.token.kind == Kind::Metadata {
            self.attachment()?;
        }
        let (mut declared, _) = self.properties()?;
        let signature = self.declared_signature(&mut declared)?;
        declared.global.kind = GlobalKind::Function(FunctionDecl { signature, has_body });
        while self.placement(&mut declared)? {}
        if self.token.kind != Kind::End {
            return Err(self.expected("a known attribute or property of a function"));
        }
        Ok(declared)
    }

    fn declared_signature(&mut self, declared: &mut Declared<'a>) -> Result<SignatureId> {
        let convention = self.convention()?;
        let result = Param { attrs: self.param_attributes()?, ty: self.ty()? };
        declared.global.name = symbol_name(self.expect_kind(Kind::Global, "a function's name")?);
        let mut params = Vec::new();
        let variadic = self.parameter_list(|parser| {
            if !parser.eat_word("metadata") {
                params.push(parser.param()?);
                declared.param_names.push(parser.eat_kind(Kind::Local));
            }
            Ok(())
        })?;
        self.address_properties(&mut declared.global)?;
        let variadic_after = variadic.then_some(params.len() as u32);
        let (attrs, bundles) = (self.function_attributes()?, Vec::new());
        let signature = Signature { convention, result, params, variadic_after, attrs, bundles };
        ModuleBuilder::intern_signature(self.module, signature)
    }
}

/// A numbered global has no name.
fn symbol_name(token: Token) -> Box<[u8]> {
    if token.number().is_some() { Box::default() } else { token.unescaped().into() }
}
