//! Inline assembly with a 128-bit operand in a pair of registers, or a vector that fills only part
//! of one.
//!
//! The operand keeps its place for its low half. The high half becomes one more operand after all
//! the others, so the template's numbers stay as they are.

use wyrm_ir::*;

use super::Legalizer;
use super::parts::{PartTypes, Parts};

impl Legalizer<'_> {
    pub fn lower_assembly(&mut self, call: Inst, operands: &[Value]) -> Value {
        let results = self.result_types(call.ty);
        let mut types = operands.iter().map(|&it| self.ty(it)).chain(results.iter().copied());
        let unfit = types.find(|&ty| self.operand_type(ty).is_none());
        let asm = self.as_inline_asm(operands[0]).expect("the callee is a template").clone();
        let constraints = self.with_high_halves(&asm.constraints, &operands[1..], &results);
        let Some(constraints) =
            constraints.filter(|_| unfit.is_none() && call.opcode == Opcode::Call)
        else {
            let ty = unfit.unwrap_or(Type::I128);
            return self.unsupported(format!("an inline assembly operand of type `{ty}`"), call.ty);
        };

        let callee =
            self.function.inline_asm(&InlineAsm { constraints: constraints.into(), ..asm });
        let (mut arguments, mut high_halves) = (Parts::from_slice(&[callee]), Parts::new());
        for &operand in &operands[1..] {
            let registers = self.registers(operand);
            arguments.push(registers[0]);
            high_halves.extend(registers.get(1).copied());
        }
        arguments.extend(high_halves);

        let mut signature = self.module.signatures[call.signature()].clone();
        signature.params.resize(arguments.len() - 1, Type::I64.into());
        for (param, &argument) in signature.params.iter_mut().zip(&arguments[1..]) {
            if param.ty != self.ty(argument) {
                *param = self.ty(argument).into();
            }
        }
        let low_halves = results.iter().filter_map(|&ty| self.operand_type(ty));
        let high_halves = results.iter().filter(|&&ty| ty == Type::I128).map(|_| Type::I64);
        let halves: PartTypes = low_halves.chain(high_halves).collect();
        match halves[..] {
            _ if halves == results => {}
            [only] => signature.result = only.into(),
            _ => signature.result = self.module.types.tuple(&halves).into(),
        }
        let mut lowered = self.with_operands(call, &arguments);
        lowered.ty = signature.result.ty;
        lowered.set_signature(self.module.signatures.intern(signature));
        let result = self.append_legal(lowered);
        if lowered.ty == call.ty { result } else { self.rejoin(result, call.ty, &results) }
    }

    /// The type of the register that holds an operand, or its low half.
    fn operand_type(&self, ty: Type) -> Option<Type> {
        match self.register_types(ty)[..] {
            [low, _] if ty == Type::I128 => Some(low),
            [only] if only == ty || ty.is_vector() && ty.scalar() != Type::I1 => Some(only),
            _ => None,
        }
    }

    fn result_types(&self, ty: Type) -> PartTypes {
        match ty {
            Type::VOID => PartTypes::new(),
            _ if ty.is_aggregate() => self.part_types(ty),
            _ => PartTypes::from_slice(&[ty]),
        }
    }

    /// Adds a constraint for the high half of each wide operand, if each names a pair.
    fn with_high_halves(
        &self,
        constraints: &str,
        arguments: &[Value],
        results: &[Type],
    ) -> Option<String> {
        let (mut arguments, mut results) = (arguments.iter(), results.iter());
        let (mut extended, items) =
            (constraints.to_owned(), Vec::from_iter(constraints.split(',')));
        for item in items.iter().filter(|item| !item.starts_with(['~', '!'])) {
            let is_result = item.starts_with('=') && !item.contains('*');
            if Type::I128 == if is_result { *results.next()? } else { self.ty(*arguments.next()?) }
            {
                let (marks, code) =
                    item.split_at(item.len() - item.trim_start_matches(['=', '&']).len());
                let tied = code.parse().ok().and_then(|output: usize| items.get(output));
                let code = tied.map_or(code, |output| output.trim_start_matches(['=', '&']));
                extended += &format!(",{marks}{}", self.target.high_half_of_pair(code)?);
            }
        }
        Some(extended)
    }

    /// Makes the original result, of type `ty`, from the low halves and then the high ones.
    fn rejoin(&mut self, result: Value, ty: Type, fields: &[Type]) -> Value {
        let parts = self.parts(result);
        let mut high_halves = parts[fields.len()..].iter();
        let mut values = Parts::new();
        for (&field, &low) in fields.iter().zip(&parts) {
            let high = high_halves.by_ref().take((field == Type::I128).into()).next();
            values.push(self.assemble(field, &mut [low].into_iter().chain(high.copied())));
        }
        if ty.is_aggregate() { self.join(ty, values) } else { values[0] }
    }
}
