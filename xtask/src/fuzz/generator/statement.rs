//! Loops, switches and assignments, in the shapes that passes look for.

use super::expression::Type;
use super::{Dialect, POINTERS, Writer};

impl Writer {
    pub(super) fn outer_statement(&mut self) -> String {
        if self.chance(4) || self.dialect == Dialect::OpenCl {
            return self.statement(3);
        }
        let depth = self.pick(&[0, 0, 0, 1, 1, 2]);
        self.repetition(depth)
    }

    pub(super) fn statements(&mut self, depth: u32) -> String {
        let count = self.pick(&[1, 1, 1, 2, 2, 3]);
        (0..count).map(|_| self.statement(depth)).collect::<Vec<_>>().join(" ")
    }

    fn statement(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.assignment() };
        let is_kernel = self.dialect == Dialect::OpenCl;
        match self.rng.u32(..16) {
            0 | 1 => format!("if ({}) {{ {} }}", self.condition(1), self.statements(depth)),
            2 | 3 => {
                let (test, then) = (self.condition(0), self.statements(depth));
                format!("if ({test}) {{ {then} }} else {{ {} }}", self.statements(depth))
            }
            4 | 5 if self.counters.len() < 2 => self.repetition(depth),
            6 if is_kernel && self.counters.len() < 2 => self.repetition(depth),
            6 => self.neighbours(),
            7 | 8 => self.switch(depth),
            9 if !self.counters.is_empty() => {
                format!("if ({}) {};", self.condition(0), self.pick(&["break", "continue"]))
            }
            10 if !is_kernel => self.bulk(),
            11 if !is_kernel => self.variadic_call(),
            12 if self.dialect == Dialect::C => self.long_jump(depth),
            12..15 if self.dialect == Dialect::Cxx => self.exception(depth),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> String {
        let (place, ty) =
            if !self.keeps_variables && self.chance(3) { self.variable() } else { self.element() };
        let (depth, wrapping) = (self.rng.u32(..3), ty.wrapping());
        let value = self.expression(ty, depth);
        match self.rng.u32(..8) {
            0 | 1 => format!(
                "{place} = ({wrapping}){place} {} {value};",
                self.pick(&["+", "+", "-", "*"])
            ),
            2 if !ty.is_float() => format!("{place} {} {value};", self.pick(&["^=", "|=", "&="])),
            3 => format!("if ({value} {} {place}) {place} = {value};", self.pick(&["<", ">"])),
            _ => format!("{place} = {value};"),
        }
    }

    /// One statement for each of some adjacent elements.
    fn neighbours(&mut self) -> String {
        self.counters.push("@".into());
        let (pattern, count) = (self.assignment(), self.pick(&[2, 3, 4, 4, 8]));
        self.counters.pop();
        (0..count).map(|index| pattern.replace('@', &index.to_string())).collect()
    }

    fn repetition(&mut self, depth: u32) -> String {
        let (i, ty) =
            (self.fresh("i"), self.pick(&["int", "int", "int", "long", "u32", "u64", "u8"]));
        let end = if self.chance(4) { self.rng.u32(1..19).to_string() } else { "n".into() };
        let pointer = self.rng.u32(..POINTERS as u32) as usize;
        let (head, counter) = match self.rng.u32(..12) {
            0 => (format!("{ty} {i} = {end}; {i} > 0; {i}--"), i),
            1 => (format!("{ty} {i} = {end}; {i}--;"), i),
            2 => (format!("{ty} {i} = s; {i} <= {end}; {i} += {}", self.rng.u32(1..4)), i),
            3 => (format!("{ty} {i} = 0; {i} != {end}; {i}++"), i),
            4 if self.dialect != Dialect::OpenCl => {
                let (element, start) = (self.pointers[pointer], format!("p{pointer}"));
                let head = format!("{element} *{i} = {start}; {i} < {start} + {end}; {i}++");
                (head, format!("({i} - {start})"))
            }
            _ => (format!("{ty} {i} = 0; {i} < {end}; {i}++"), i),
        };
        self.counters.push(counter);
        let body = self.statements(depth);
        self.counters.pop();
        format!("for ({head}) {{ {body} }}")
    }

    fn switch(&mut self, depth: u32) -> String {
        let (ty, modulus) = (
            self.pick(&[Type::Signed(32), Type::Unsigned(8), Type::Signed(64)]),
            self.pick(&[4, 9, 40, 101]),
        );
        let (subject, (place, element)) = (self.expression(ty, 1), self.element());
        let (is_table, step) = (self.chance(3), self.pick(&[1, 1, 2, 12]));
        let (mut cases, mut key) = (String::new(), self.rng.i32(-4..3));
        for _ in 0..self.rng.u32(1..9) {
            let action = match is_table {
                true => format!("{place} = ({element}){};", self.rng.i32(-3..300)),
                false => self.statement(depth.saturating_sub(1)),
            };
            let action = if self.chance(5) { "" } else { &action };
            cases += &format!(
                "case {key}: {{ {action} }} {} ",
                self.pick(&["", "break;", "break;", "break;"])
            );
            key += self.rng.i32(1..=step);
        }
        let otherwise =
            if self.rng.bool() { format!("default: {}", self.assignment()) } else { String::new() };
        format!("switch ({subject} % {modulus}) {{ {cases}{otherwise} }}")
    }

    /// Copies and fills, some of them through a local array.
    fn bulk(&mut self) -> String {
        let index = self.rng.u32(..POINTERS as u32) as usize;
        let (p, ty, to, from) =
            (format!("p{index}"), self.pointers[index], self.rng.u32(..9), self.rng.u32(..9));
        let count = if self.rng.bool() { self.rng.u32(1..13).to_string() } else { "n".into() };
        match self.rng.u32(..3) {
            0 => format!("memmove({p} + {to}, {p} + {from}, {count} * sizeof *{p});"),
            1 => {
                format!("memset({p} + {to}, {}, {count} * sizeof *{p});", self.pick(&[0, 0, 1, 65]))
            }
            _ => {
                let (own, size) = (self.fresh("own"), self.rng.u32(1..10));
                let (between, value) = (self.assignment(), self.expression(ty, 1));
                let at = if self.rng.bool() { "seed".into() } else { from.to_string() };
                format!(
                    "{{ {ty} {own}[{size}]; memcpy({own}, {p} + {from}, sizeof {own}); {between} \
                     {own}[{at} % {size}] = {value}; memcpy({p} + {to}, {own}, sizeof {own}); }}"
                )
            }
        }
    }
}
