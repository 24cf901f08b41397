//! `#embed` and `__has_embed`.

use std::io;
use std::os::unix::ffi::OsStrExt;

use super::Preprocessor;
use super::expand::Source;
use super::headers::{self, as_path, sibling};
use super::include::HeaderName;
use crate::names::Name;
use crate::token::{Kind, Token, TokenFlags};

/// Each byte becomes two tokens, so a larger resource would need gigabytes.
const MAX_EMBEDDED: usize = 64 << 20;

const NOT_FOUND: u32 = 0;
const FOUND: u32 = 1;
const EMPTY: u32 = 2;

#[derive(Default)]
struct Parameters {
    limit: Option<u64>,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
}

impl Preprocessor<'_> {
    /// Makes the resource's bytes the next tokens, and returns the first, if there is any.
    pub(super) fn embed(&mut self, hash: Token) -> Option<Token> {
        let (name, rest) = self.header_name_in_line(hash)?;
        let parameters = self.embed_parameters(rest).map_err(|unknown| {
            self.session
                .error(unknown.span, format!("unknown embed parameter '{}'", self.show(unknown)));
        });
        let Parameters { limit, prefix, suffix, if_empty } = parameters.ok()?;
        let Some(bytes) =
            self.read_resource(&name, limit.unwrap_or(u64::MAX).min(MAX_EMBEDDED as u64 + 1))
        else {
            self.missing_file(&name);
            return None;
        };
        if bytes.len() > MAX_EMBEDDED {
            self.session.fatal(
                name.span,
                format!("'{}' is larger than the 64 MiB that can be embedded", name.show()),
            );
            return None;
        }
        let mut tokens = if bytes.is_empty() { if_empty } else { prefix };
        if !bytes.is_empty() {
            let numbers: [Name; 256] =
                std::array::from_fn(|byte| self.session.names.intern(byte.to_string().as_bytes()));
            let comma = Token { kind: Kind::Comma, span: hash.span, ..Token::default() };
            let number = |&byte: &u8| Token {
                kind: Kind::Number,
                name: numbers[usize::from(byte)],
                ..comma
            };
            tokens
                .extend(bytes.iter().flat_map(|byte| [comma, number(byte)]).skip(1).chain(suffix));
        }
        tokens.first_mut()?.set_spacing(TokenFlags::STARTS_LINE);
        self.push_context(tokens, Source::Embedded);
        Some(self.next_from_context().unwrap_or_else(|| self.next_after_context()))
    }

    pub(super) fn has_embed(&mut self, operator: Token, operand: Vec<Token>) -> u32 {
        let Some((name, rest)) = self.header_name_in(operator, operand) else { return NOT_FOUND };
        let Ok(parameters) = self.embed_parameters(rest) else { return NOT_FOUND };
        match self.read_resource(&name, parameters.limit.unwrap_or(1).min(1)) {
            None => NOT_FOUND,
            Some(bytes) if bytes.is_empty() => EMPTY,
            Some(_) => FOUND,
        }
    }

    /// The error is a parameter that wyrm does not know.
    fn embed_parameters(&mut self, tokens: Vec<Token>) -> Result<Parameters, Token> {
        self.isolated(tokens, |this| {
            let mut parameters = Parameters::default();
            loop {
                let name = this.next_unexpanded();
                let spelling = this.spelling(name);
                let clause = match spelling
                    .strip_prefix(b"__")
                    .and_then(|it| it.strip_suffix(b"__"))
                    .unwrap_or(spelling)
                {
                    _ if name.kind == Kind::End => return Ok(parameters),
                    b"prefix" => &mut parameters.prefix,
                    b"suffix" => &mut parameters.suffix,
                    b"if_empty" => &mut parameters.if_empty,
                    b"limit" => {
                        let value = this
                            .operand(name)
                            .and_then(|operand| this.evaluate(name.span, operand));
                        parameters.limit =
                            Some(u64::try_from(value.unwrap_or(0)).unwrap_or_else(|_| {
                                this.session
                                    .error(name.span, "the limit of #embed cannot be negative");
                                0
                            }));
                        continue;
                    }
                    _ => return Err(name),
                };
                *clause = this.operand(name).unwrap_or_default();
            }
        })
    }

    fn read_resource(&mut self, resource: &HeaderName, limit: u64) -> Option<Vec<u8>> {
        let name = &resource.name;
        let beside = self
            .file
            .found
            .as_ref()
            .filter(|_| resource.is_quoted)
            .map(|found| sibling(&found.path, name));
        let in_folders = self.options.embed_paths.iter().map(|folder| folder.join(as_path(name)));
        let mut candidates: Vec<Vec<u8>> = beside.into_iter().collect();
        candidates.extend(in_folders.map(|path| path.as_os_str().as_bytes().to_vec()));
        if name.starts_with(b"/") {
            candidates = vec![name.clone()];
        }
        let read = |path: &[u8]| -> io::Result<_> {
            headers::open(as_path(path))?.map(|file| headers::read(file, limit)).transpose()
        };
        let (path, outcome) =
            candidates.iter().find_map(|path| Some((path, read(path).transpose()?)))?;
        self.headers.depend_on(path, false);
        outcome
            .map_err(|error| {
                self.session
                    .fatal(resource.span, format!("cannot read '{}': {error}", resource.show()))
            })
            .ok()
    }
}
