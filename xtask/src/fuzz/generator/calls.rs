//! Calls that do not return in the usual way, or pass their arguments in an unusual one.

use std::fmt::Write;

use super::Writer;
use super::expression::{TYPES, Type};

impl Writer {
    /// Defines a function that reads just the arguments that this call has.
    pub(super) fn variadic_call(&mut self) -> String {
        let (name, mut arguments) = (self.fresh("variadic"), Vec::new());
        let (mut parameters, mut body, fixed) = (String::new(), String::new(), self.rng.u32(..9));
        for index in 0..fixed {
            let ty = self.pick(&TYPES);
            arguments.push(self.expression(ty, 0));
            _ = write!(parameters, "{ty} a{index}, ");
            body += &ty.hashed(&format!("a{index}"));
        }
        arguments.push("0".into());
        for _ in 0..self.rng.u32(..12) {
            let (value, reading) = if self.chance(3) { self.structure() } else { self.scalar() };
            arguments.push(value);
            if self.chance(8) {
                _ = write!(body, " {{ va_list copy; va_copy(copy, list); ");
                _ = write!(body, "{} va_end(copy); }}", reading.replace("list", "copy"));
            }
            _ = write!(body, " {reading}");
        }
        _ = writeln!(
            self.definitions,
            "static void {name}({parameters}int last, ...) {{ \
             va_list list; va_start(list, last); {body} va_end(list); }}"
        );
        format!("{name}({});", arguments.join(", "))
    }

    /// An argument, and the statement that reads it.
    fn scalar(&mut self) -> (String, String) {
        let (passed, ty) = self.pick(&[
            ("int", Type::Signed(16)),
            ("u64", Type::Unsigned(64)),
            ("double", Type::Float(32)),
            ("double", Type::Float(64)),
            ("long double", Type::Float(64)),
            ("__int128", Type::Signed(64)),
        ]);
        let reading = format!("{{ {ty} x = va_arg(list, {passed}); {} }}", ty.hashed("x"));
        (format!("({passed}){}", self.expression(ty, 0)), reading)
    }

    fn structure(&mut self) -> (String, String) {
        let (name, usual) = (self.fresh("struct S"), self.pick(&TYPES));
        let (mut fields, mut values, mut reading) = (String::new(), String::new(), String::new());
        for index in 0..self.rng.u32(1..6) {
            let ty = if self.rng.bool() { usual } else { self.pick(&TYPES) };
            _ = write!(fields, "{ty} m{index}; ");
            _ = write!(values, "{}, ", self.expression(ty, 0));
            reading += &ty.hashed(&format!("x.m{index}"));
        }
        _ = writeln!(self.definitions, "{name} {{ {fields}}};");
        (
            format!("({name}){{{values}}}"),
            format!("{{ {name} x = va_arg(list, {name}); {reading} }}"),
        )
    }

    pub(super) fn long_jump(&mut self, depth: u32) -> String {
        let (ty, kept) = (self.local_type(), std::mem::replace(&mut self.keeps_variables, true));
        let (value, before, after) =
            (self.expression(ty, 1), self.statements(depth), self.statements(depth));
        self.keeps_variables = kept;
        format!(
            "{{ jmp_buf start; volatile int round = 0; {ty} kept = {value}; \
             if (setjmp(start)) {} {before} if (round++ < 2) jump(start, round); {after} }}",
            ty.hashed("kept")
        )
    }

    pub(super) fn exception(&mut self, depth: u32) -> String {
        let [mark, thrown] = [(); 2].map(|()| self.expression(Type::Unsigned(32), 1));
        let (before, after) = (self.statements(depth), self.statements(depth));
        let body = format!("{{ Guard guard{{{mark}}}; {before} may_throw({thrown}); {after} }}");
        let handler = self.statements(depth);
        match self.rng.u32(..5) {
            0 => body,
            1 => format!("try {body} catch (int e) {{ mix(e); {handler} }}"),
            2 => format!("try {body} catch (...) {{ {handler} throw; }}"),
            _ => format!(
                "try {body} catch (int) {{ {handler} }} catch (const Guard &e) {{ mix(e.mark); }}"
            ),
        }
    }
}
