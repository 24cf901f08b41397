//! Types, and the definitions of named ones.

use rustc_hash::FxHashSet;
use wyrm_ir::{FloatKind, Type};

use super::Reader;
use super::lexer::{Kind, Token};
use super::outline::{Entity, Name, undefined};
use super::parser::Parser;
use crate::build::Ty;
use crate::error::{Fault, Result};

impl<'a> Reader<'a> {
    /// A definition that needs types which are not ready is put off until they are, so each is
    /// parsed at most twice.
    pub(super) fn define_types<'e>(
        &mut self,
        entities: impl Iterator<Item = &'e Entity>,
    ) -> Result<()> {
        let mut put_off = FxHashSet::default();
        for entity in entities {
            let mut stack = vec![self.parser(entity.span.clone()).token];
            while let Some(&name) = stack.last() {
                let (span, None) = self.symbols.types[&name.into()].clone() else {
                    stack.pop();
                    continue;
                };
                let mut parser = self.parser(span.clone());
                let ty = parser.type_definition().map_err(|fault| fault.at(span.start))?;
                if parser.pending_types.is_empty() {
                    parser.finish()?;
                    self.symbols.types.insert(name.into(), (span, Some(ty)));
                } else if put_off.insert(span.start) {
                    stack.append(&mut parser.pending_types);
                } else {
                    let message = format_args!("`{}` contains itself", name.spelling());
                    return Err(Fault::new(message).at(span.start));
                }
            }
        }
        Ok(())
    }
}

impl<'a> Parser<'a, '_> {
    fn type_definition(&mut self) -> Result<Ty> {
        let name = self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        if self.eat_word("opaque") {
            return Ok(Ty::Value(self.module.types.opaque(&name.unescaped())));
        } else if !self.at_struct() {
            return self.any_type();
        }
        let name = name.number().is_none().then(|| name.unescaped());
        self.struct_type(name.as_deref()).map(Ty::Value)
    }

    pub fn at_struct(&self) -> bool {
        self.at(b'{') || self.at(b'<') && self.peek().kind == Kind::Punct(b'{')
    }

    /// `{ items }` or `<{ items }>`, and whether it was the latter.
    pub fn struct_items<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let packed = self.eat(b'<');
        self.expect(b'{')?;
        let items = self.list(b'}', item)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok((items, packed))
    }

    /// The type of a value, or `void`.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        let offset = self.token.offset;
        self.any_type()?.value().map_err(|fault| fault.at(offset))
    }

    pub fn any_type(&mut self) -> Result<Ty> {
        let pending = self.pending_types.len();
        let mut ty = match self.token.kind {
            Kind::Word => self.simple_type()?,
            Kind::Local => {
                let name = self.advance();
                self.named_type(name)?
            }
            _ => Ty::Value(self.nested(Self::compound_type)?),
        };
        loop {
            if self.at(b'(') {
                ty = self.nested(|parser| parser.function_type(ty.value()?))?;
            } else if self.at(b'*') || self.word() == b"addrspace" {
                ty = Ty::Value(Ty::pointer(self.module.target.arch, self.address_space()?)?);
                self.expect(b'*')?;
                // What a typed pointer points to is forgotten, so it need not be known.
                self.pending_types.truncate(pending);
            } else {
                return Ok(ty);
            }
        }
    }

    #[inline]
    fn simple_type(&mut self) -> Result<Ty> {
        let ty = match self.token.text {
            b"ptr" => {
                self.advance();
                return Ok(Ty::Value(Ty::pointer(self.module.target.arch, self.address_space()?)?));
            }
            [b'i', digits @ ..]
                if let Some(bits) = (Token { text: digits, ..self.token }).number() =>
            {
                Ty::Value(Ty::int(bits.into()).map_err(|fault| fault.at(self.token.offset))?)
            }
            b"void" => Ty::Value(Type::VOID),
            b"double" => Ty::Value(Type::F64),
            b"float" => Ty::Value(Type::F32),
            b"half" => Ty::Value(Type::HALF),
            b"bfloat" => Ty::Value(Type::float(FloatKind::BFloat)),
            b"x86_fp80" => Ty::Value(Type::F80),
            b"fp128" => Ty::Value(Type::F128),
            b"token" => Ty::Value(Type::TOKEN),
            b"label" => Ty::Label,
            b"metadata" => Ty::Metadata,
            b"ppc_fp128" | b"x86_mmx" | b"x86_amx" | b"target" => {
                let construct = format_args!("the type `{}`", self.token.spelling());
                return Err(Fault::unsupported(construct).at(self.token.offset));
            }
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(ty)
    }

    fn named_type(&mut self, name: Token<'a>) -> Result<Ty> {
        match self.symbols.types.get(&Name::from(name)) {
            Some((_, Some(ty))) => Ok(ty.clone()),
            Some((_, None)) => {
                self.pending_types.push(name);
                Ok(Ty::Value(Type::I8))
            }
            None => Err(undefined(name)),
        }
    }

    fn compound_type(&mut self) -> Result<Type> {
        if self.at_struct() {
            return self.struct_type(None);
        }
        let close = match self.token.kind {
            Kind::Punct(b'[') => b']',
            Kind::Punct(b'<') => b'>',
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        if self.word() == b"vscale" {
            return Err(Fault::unsupported("a scalable vector"));
        }
        let count = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        match close {
            b']' => Ty::array(&self.module.types, element, count),
            _ => Ty::vector(element, count),
        }
    }

    fn struct_type(&mut self, name: Option<&[u8]>) -> Result<Type> {
        let (fields, packed) = self.struct_items(Self::ty)?;
        Ty::structure(&self.module.types, name, &fields, packed)
    }

    fn function_type(&mut self, result: Type) -> Result<Ty> {
        let mut params = Vec::new();
        let variadic = self.parameter_list(|parser| parser.any_type().map(|ty| params.push(ty)))?;
        Ty::function(result, &params, variadic)
    }

    /// `(item, item)` or `(item, ...)`. Returns whether it was the latter.
    pub fn parameter_list(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        self.expect(b'(')?;
        let mut first = true;
        while self.next_item(&mut first, b')')? {
            if self.eat_kind(Kind::Ellipsis).is_some() {
                return self.expect(b')').map(|()| true);
            }
            item(self)?;
        }
        Ok(false)
    }
}
