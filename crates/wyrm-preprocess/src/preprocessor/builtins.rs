//! Macros that the preprocessor computes, such as `__LINE__` and `__has_include`.

use super::Preprocessor;
use super::macros::BuiltIn;
use super::options::Query;
use crate::diagnostics::Warning;
use crate::literal::escape_into;
use crate::sources::Span;
use crate::token::{Kind, Token};

impl Preprocessor<'_> {
    /// The token that takes the place of `name`, if there is one.
    pub(super) fn expand_built_in(&mut self, name: Token, built_in: BuiltIn) -> Option<Token> {
        // Inside a macro, the line is that on which the invocation ends.
        let here = if name.span.is_from_macro() { Span::at(self.last_position) } else { name.span };
        let (file, line) =
            self.session.sources.place(here).map_or((&[][..], 0), |place| (place.file, place.line));
        let number = match built_in {
            BuiltIn::File => return Some(self.string(&self.map_prefix(file), name)),
            BuiltIn::BaseFile => {
                return Some(self.string(&self.map_prefix(&self.main_file_name()), name));
            }
            BuiltIn::FileName => {
                let last = file.rsplit(|&byte| byte == b'/').next().unwrap_or(file).to_vec();
                return Some(self.string(&last, name));
            }
            BuiltIn::Date | BuiltIn::Time | BuiltIn::Timestamp => {
                self.session.warn(
                    Warning::DateTime,
                    name.span,
                    "expansion of date or time macro is not reproducible",
                );
                return Some(
                    self.string(format_time(self.options.time, built_in).as_bytes(), name),
                );
            }
            BuiltIn::Pragma => return self.pragma_operator(name),
            BuiltIn::Poisoned => {
                self.session.error(name.span, "attempt to use a poisoned identifier");
                return Some(name);
            }
            BuiltIn::Line => line,
            BuiltIn::IncludeLevel => self.outer_files.len() as u32,
            BuiltIn::Counter => {
                self.counter += 1;
                self.counter - 1
            }
            BuiltIn::HasInclude | BuiltIn::HasIncludeNext => {
                let operand = self.operand(name);
                operand
                    .is_some_and(|operand| {
                        self.has_include(name, operand, built_in == BuiltIn::HasIncludeNext)
                    })
                    .into()
            }
            BuiltIn::HasEmbed => {
                self.operand(name).map_or(0, |operand| self.has_embed(name, operand))
            }
            BuiltIn::Query(query) => {
                self.operand(name).map_or(0, |operand| self.answer(query, name, operand))
            }
        };
        Some(self.token(Kind::Number, number.to_string().as_bytes(), name))
    }

    fn string(&mut self, contents: &[u8], in_place_of: Token) -> Token {
        let mut spelling = vec![b'"'];
        escape_into(contents, &mut spelling);
        spelling.push(b'"');
        self.token(Kind::String, &spelling, in_place_of)
    }

    fn map_prefix(&self, path: &[u8]) -> Vec<u8> {
        crate::map_prefix(&self.options.prefix_maps, path)
    }

    /// The unexpanded tokens in the parentheses after `operator`. `None` after an error.
    pub(super) fn operand(&mut self, operator: Token) -> Option<Vec<Token>> {
        let opening = self.next_unexpanded();
        if opening.kind != Kind::LeftParen {
            self.peeked = Some(opening);
            self.session
                .error(operator.span, format!("missing '(' after '{}'", self.show(operator)));
            return None;
        }
        let (mut tokens, mut depth) = (Vec::new(), 0usize);
        loop {
            let token = self.next_unexpanded();
            match token.kind {
                Kind::End => {
                    self.session.error(
                        operator.span,
                        format!("missing ')' after '{}'", self.show(operator)),
                    );
                    return None;
                }
                Kind::RightParen if depth == 0 => return Some(tokens),
                Kind::RightParen => depth -= 1,
                Kind::LeftParen => depth += 1,
                _ => {}
            }
            tokens.push(token);
        }
    }

    fn answer(&mut self, query: Query, operator: Token, mut operand: Vec<Token>) -> u32 {
        if matches!(query, Query::Attribute | Query::CAttribute | Query::DeclspecAttribute) {
            operand = self.expand_operand(operand);
        }
        let kinds: Vec<Kind> = operand.iter().map(|token| token.kind).collect();
        let name: Vec<u8> =
            operand.iter().flat_map(|&token| self.spelling(token)).copied().collect();
        match kinds[..] {
            [Kind::String] if query == Query::Warning => {
                self.environment.answer(query, &name[1..name.len() - 1])
            }
            [Kind::Identifier] | [Kind::Identifier, Kind::Colon, Kind::Colon, Kind::Identifier] => {
                self.environment.answer(query, &name)
            }
            [_] if query == Query::IsIdentifier => 0,
            _ => {
                self.session.error(
                    operator.span,
                    format!("'{}' requires a name in parentheses", self.show(operator)),
                );
                0
            }
        }
    }
}

fn format_time(seconds: i64, form: BuiltIn) -> String {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
    const END_OF_YEAR_9999: i64 = 253_402_300_799;
    let seconds = seconds.clamp(0, END_OF_YEAR_9999);
    let (days, time) = (seconds / 86400, seconds % 86400);
    let (mut year, mut month, mut day) = (1970, 0, days);
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
        if day < length {
            break;
        }
        (year, month, day) = (year + i32::from(month == 11), (month + 1) % 12, day - length);
    }
    let clock = format!("{:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60);
    let date = format!("{} {:2}", MONTHS[month], day + 1);
    match form {
        BuiltIn::Date => format!("{date} {year}"),
        BuiltIn::Time => clock,
        _ => format!("{} {date} {clock} {year}", WEEKDAYS[days as usize % 7]),
    }
}
