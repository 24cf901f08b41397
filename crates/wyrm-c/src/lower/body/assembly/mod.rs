//! `asm` statements.
//!
//! An output in a register is a result of the call, and any operand in memory is an argument that
//! holds its address. Each `+` output is also an input, after those that the source lists.

mod syntax;

use wyrm_ir::{
    Edges, FnFlags, InlineAsm, MemoryEffects, Opcode, Param, ParamAttrs, ParamFlags, Signature,
    Type as IrType, Value,
};
use wyrm_preprocess::{Name, Span};

use self::syntax::Constraint;
use super::place::Place;
use super::{Lowerer, Operand};
use crate::ast::{Asm, AsmOperand, CastKind, ExprId, ExprKind};
use crate::eval::{self, Constant};
use crate::lower::aliasing::Path;
use crate::lower::signatures::bytes;
use crate::types::Type;

/// Operands and their constraints, in the order of the template's numbers.
#[derive(Default)]
struct Operands {
    constraints: Vec<String>,
    arguments: Vec<Value>,
    params: Vec<Param>,
}

impl Operands {
    fn add(&mut self, constraint: String, argument: Value, param: Param) {
        self.constraints.push(constraint);
        self.arguments.push(argument);
        self.params.push(param);
    }
}

/// An output that is made in a register.
struct Output {
    number: usize,
    place: Place,
    /// A tied input may make it wider than the place.
    ty: IrType,
}

impl Lowerer<'_> {
    pub(super) fn assembly(&mut self, asm: &Asm, span: Span) {
        let Some(template) =
            syntax::template(&self.unit[asm.template], asm.is_extended, self.types.arch)
        else {
            return self.refuse(span, "invalid % escape in inline assembly string");
        };
        let (mut operands, mut read_outputs) = (Operands::default(), Operands::default());
        let mut outputs = Vec::new();
        for (number, output) in asm.outputs.iter().enumerate() {
            outputs.extend(self.asm_output(number, output, &mut operands, &mut read_outputs));
        }
        for input in &asm.inputs {
            self.asm_input(input, &mut outputs, &mut operands);
        }
        operands.constraints.extend(read_outputs.constraints);
        operands.arguments.extend(read_outputs.arguments);
        operands.params.extend(read_outputs.params);

        let Operands { mut constraints, arguments, params } = operands;
        constraints.extend(asm.labels.iter().map(|_| "!i".to_owned()));
        let clobbers = asm.clobbers.iter().map(|&name| String::from_utf8_lossy(&self.unit[name]));
        let clobbers = clobbers.chain(["dirflag", "fpsr", "flags"].map(Into::into));
        constraints
            .extend(clobbers.map(|name| format!("~{{{}}}", name.trim_start_matches(['%', '#']))));
        let touches_memory = constraints.iter().any(|it| it.contains('*') || it == "~{memory}");

        let types: Vec<_> = outputs.iter().map(|output| output.ty).collect();
        let ty = match types[..] {
            [] => IrType::VOID,
            [only] => only,
            _ => self.shared.module.types.tuple(&types),
        };
        let mut signature = Signature { result: ty.into(), params, ..Signature::default() };
        signature.attrs.flags = FnFlags::NOUNWIND;
        if !asm.is_volatile && !touches_memory {
            signature.attrs.memory = MemoryEffects::NONE;
        }
        let signature = self.shared.module.signatures.intern(signature);
        let callee = self.f.inline_asm(&InlineAsm {
            template: template.into(),
            constraints: constraints.join(",").into(),
            has_side_effects: asm.is_volatile,
            intel_syntax: self.options.has_intel_assembly,
            origin: self.shared.source.origin(span),
            ..InlineAsm::default()
        });
        let opcode = if asm.labels.is_empty() { Opcode::Call } else { Opcode::CallBr };
        let call = self.f.make_call(opcode, ty, signature, callee, &arguments);
        let result = if asm.labels.is_empty() {
            self.emit(call)
        } else {
            // Outputs are stored on every way out, so each has a block of its own.
            let ways: Vec<_> = (0..=asm.labels.len()).map(|_| self.f.add_block()).collect();
            let result = self.terminate(call, Edges::to(&ways));
            for (&way, &label) in ways[1..].iter().zip(&asm.labels) {
                self.enter(way);
                self.store_outputs(result, &outputs);
                self.goto(label);
            }
            self.enter(ways[0]);
            result
        };
        self.store_outputs(result, &outputs);
    }

    fn constraint(&self, operand: &AsmOperand) -> Constraint {
        let mut constraint = Constraint::parse(
            &String::from_utf8_lossy(&self.unit[operand.constraint]),
            self.types.arch,
        );
        let object = match self.unit[operand.value].kind {
            ExprKind::Cast(CastKind::Load, object) => object,
            _ => operand.value,
        };
        if let ExprKind::Local(local) = self.unit[object].kind
            && self.unit[local].register != Name::EMPTY
            && !constraint.register_codes.is_empty()
            && constraint.tied_to.is_none()
        {
            let register = self.shared.source.names.show(self.unit[local].register);
            constraint.codes = format!("{{{}}}", register.trim_start_matches(['%', '#']));
            constraint.register_codes = constraint.codes.clone();
        }
        constraint
    }

    /// The type that a value has in a register, if it fits in one.
    fn register_type(&self, ty: Type) -> Option<IrType> {
        match (self.types.memory_type(ty), self.types.size(ty)) {
            (IrType::VOID, size @ (1 | 2 | 4 | 8)) => Some(IrType::int(8 * size as u32)),
            (IrType::VOID, _) => None,
            (ty, _) => Some(ty),
        }
    }

    fn in_register(&mut self, value: Operand, ty: Type, register: IrType) -> Value {
        if let Operand::Scalar(_) = value {
            let value = self.as_scalar(value, ty);
            return self.resize(value, register, self.types.is_signed(ty));
        }
        let place = self.spill(value, ty);
        self.load_as(Place { path: Path::Any, ..place }, register)
    }

    fn add_memory_operand(&mut self, constraint: String, place: Place, operands: &mut Operands) {
        let pointee = match self.types.memory_type(place.ty) {
            IrType::VOID => bytes(self.shared.module, self.types.size(place.ty)),
            scalar => scalar,
        };
        let attrs = ParamAttrs { flags: ParamFlags::ELEMENTTYPE, pointee, ..ParamAttrs::default() };
        operands.add(constraint, self.address(place), Param { ty: IrType::PTR, attrs });
    }

    fn asm_output(
        &mut self,
        number: usize,
        output: &AsmOperand,
        operands: &mut Operands,
        read_outputs: &mut Operands,
    ) -> Option<Output> {
        let (constraint, place) = (self.constraint(output), self.object(output.value));
        let (place, early) = (self.settle(place), if constraint.is_early { "&" } else { "" });
        let Some(ty) =
            self.register_type(place.ty).filter(|_| !constraint.register_codes.is_empty())
        else {
            if !constraint.allows_memory {
                self.refuse(
                    self.unit[output.value].span,
                    "this operand does not fit in a register",
                );
            }
            self.add_memory_operand("=*m".into(), place, operands);
            if constraint.is_read {
                self.add_memory_operand("*m".into(), place, read_outputs);
            }
            return None;
        };
        operands.constraints.push(format!("={early}{}", constraint.register_codes));
        if constraint.is_read {
            let value = self.load(place);
            read_outputs.add(number.to_string(), self.in_register(value, place.ty, ty), ty.into());
        }
        Some(Output { number, place, ty })
    }

    fn asm_input(&mut self, input: &AsmOperand, outputs: &mut [Output], operands: &mut Operands) {
        let (constraint, expr) = (self.constraint(input), &self.unit[input.value]);
        let only_memory =
            constraint.allows_memory && constraint.codes.chars().all(|it| "moV|".contains(it));
        let Some(ty) = self.register_type(expr.ty).filter(|_| !only_memory) else {
            if !constraint.allows_memory {
                self.refuse(expr.span, "this operand does not fit in a register");
            }
            let place = self.object(input.value);
            return self.add_memory_operand("*m".into(), place, operands);
        };
        let value = self.folded(input.value);
        let mut value = self.in_register(value, expr.ty, ty);
        // Both sides of a tie get the wider type.
        if let Some(output) = outputs.iter_mut().find(|it| Some(it.number) == constraint.tied_to) {
            let is_word = |ty: IrType| ty.is_int() || ty.is_ptr();
            if is_word(ty) && is_word(output.ty) {
                output.ty = if ty.bits() > output.ty.bits() { ty } else { output.ty };
                value = self.resize_word(value, output.ty, false);
            } else if ty.is_float() && output.ty.is_float() {
                output.ty = if ty.bits() > output.ty.bits() { ty } else { output.ty };
                value = self.convert_float(value, output.ty);
            }
        }
        operands.add(constraint.codes, value, self.f.ty(value).into());
    }

    /// The value of an operand, as a constant if it can be one even without optimization.
    fn folded(&mut self, id: ExprId) -> Operand {
        let ty = self.types.value_type(self.unit[id].ty);
        match eval::constant(self.unit, id) {
            Some(Constant::Int(number)) if ty.bits() <= 128 => {
                Operand::Scalar(self.f.int_value(ty, number))
            }
            _ => self.value(id),
        }
    }

    fn store_outputs(&mut self, result: Value, outputs: &[Output]) {
        for (index, &Output { place, ty, .. }) in (0..).zip(outputs) {
            let value = if outputs.len() == 1 { result } else { self.extract(result, index, ty) };
            let (own, stored) = (self.types.value_type(place.ty), self.register_type(place.ty));
            if own == IrType::VOID {
                let value = self.resize_word(value, stored.unwrap_or(ty), false);
                self.store_as(Place { path: Path::Any, ..place }, value);
            } else {
                let value = if own.is_float() {
                    self.convert_float(value, own)
                } else {
                    self.resize_word(value, own, false)
                };
                self.store(place, Operand::Scalar(value));
            }
        }
    }
}
