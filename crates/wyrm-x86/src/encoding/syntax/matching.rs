//! Finds the form that a name and its operands stand for, and appends its bytes.

use wyrm_assembler::{Assembler, Expr, Fault, Scanner};
use wyrm_object::Target;

use super::{Syntax, names};
use crate::encoding::binary;
use crate::encoding::form::{Form, MAX_OPERANDS, Slot};
use crate::encoding::inst::Inst;
use crate::encoding::operand::{Mem, Modifier, Operand, Reference};
use crate::encoding::register::{Reg, RegKind};
use crate::encoding::table::Mnemonic;

pub(super) const FAR_DISPLACEMENT: &str = "the displacement does not fit in 32 bits";
/// The prefixes for `es`, `cs`, `ss` and `ds`.
const IDLE_PREFIXES: [u8; 4] = [0x26, 0x2E, 0x36, 0x3E];

/// An instruction as it was written, but with its operands in Intel's order.
pub(super) struct Statement {
    pub syntax: Syntax,
    /// Its mnemonic is not known until the operands have been read.
    pub inst: Inst,
    /// A branch's operand holds its destination, rather than being it.
    pub is_indirect: bool,
    /// A displacement fits only if it is read as unsigned.
    pub has_wrapped_displacement: bool,
    /// A segment other than its usual one that an address names, but that has no base in 64-bit
    /// code. Its prefix serves as padding.
    pub idle_segment: Option<Reg>,
}

impl Statement {
    #[inline]
    pub fn new(syntax: Syntax) -> Self {
        let inst = Inst::new(Mnemonic::Nop, &[]);
        Self {
            syntax,
            inst,
            is_indirect: false,
            has_wrapped_displacement: false,
            idle_segment: None,
        }
    }

    #[inline]
    pub fn read_operands<'t>(
        &mut self,
        scanner: &mut Scanner<'t>,
        mut read: impl FnMut(&mut Self, &mut Scanner<'t>) -> Result<Operand, Fault>,
    ) -> Result<(), Fault> {
        let mut has_more = scanner.peek().is_some();
        while has_more {
            let operand = read(self, scanner)?;
            self.push(operand)?;
            has_more = scanner.eat(b',');
        }
        match scanner.peek() {
            Some(b'{') => Err("masks and broadcasts need AVX-512, which is not supported".into()),
            _ => scanner.expect_end(),
        }
    }

    #[inline]
    fn push(&mut self, operand: Operand) -> Result<(), Fault> {
        if self.inst.operands().len() == MAX_OPERANDS {
            return Err("too many operands".into());
        }
        self.inst.push(operand);
        Ok(())
    }

    #[inline]
    pub fn encode(&mut self, name: &[u8], assembler: &mut Assembler<'_>) -> Result<(), Fault> {
        let mut is_known = false;
        if self.try_name(name, &mut is_known, assembler)? {
            return Ok(());
        }
        // What is rare is tried only after the plain reading has failed.
        let respelled = self.respell(name)?;
        if self.try_name(respelled.as_deref().unwrap_or(name), &mut is_known, assembler)? {
            return Ok(());
        }
        let shown = name.escape_ascii();
        Err(match name {
            _ if is_known => format!("invalid operands for instruction '{shown}'"),
            [b'v' | b'k', ..] => {
                format!("unsupported instruction '{shown}': wyrm has AVX2, but not AVX-512")
            }
            _ => format!("unsupported instruction '{shown}'"),
        })
    }

    /// Tries each way to split the name into a stem and a suffix. Returns whether one fitted.
    #[inline]
    fn try_name(
        &self,
        name: &[u8],
        is_known: &mut bool,
        assembler: &mut Assembler<'_>,
    ) -> Result<bool, Fault> {
        for suffix_length in 0..name.len().min(3) {
            let (stem, suffix) = name.split_at(name.len() - suffix_length);
            for mnemonic in names::mnemonics(stem) {
                let mut inst = self.inst;
                inst.mnemonic = match self.syntax {
                    Syntax::Att => names::swap_x87_reverse(mnemonic, inst.operands()),
                    Syntax::Intel => mnemonic,
                };
                self.complete(&mut inst);
                if let Some(form) = choose_form(&inst, suffix)? {
                    return self.append(&inst, form, assembler).map(|()| true);
                }
                *is_known = *is_known
                    || mnemonic.forms().iter().any(|form| has_suffix(mnemonic, form, suffix));
            }
        }
        Ok(false)
    }

    /// Supplies the operands that may be left out, and tells a branch's destination from memory.
    #[inline]
    fn complete(&self, inst: &mut Inst) {
        use Mnemonic::*;
        match (inst.mnemonic, inst.operands()) {
            (Rol | Ror | Rcl | Rcr | Shl | Shr | Sar, [_]) => inst.push(Operand::Imm(1)),
            (Shld | Shrd, [_, _]) => inst.push(Reg::CL.into()),
            (Blendvps | Blendvpd | Pblendvb | Sha256rnds2, [_, _]) => inst.push(Reg::xmm(0).into()),
            (Fcom | Fcomp | Fucom | Fucomp, []) => inst.push(Reg::st(1).into()),
            (Fstsw | Fnstsw, []) => inst.push(Reg::gpr(0, 2).into()),
            (Int, [Operand::Imm(3)]) => *inst = Inst::new(Int3, &[]),
            (Imul, &[destination, factor @ (Operand::Imm(_) | Operand::Address(..))]) => {
                *inst = Inst::new(Imul, &[destination, destination, factor]);
            }
            (mnemonic, &[Operand::Mem(mem @ Mem { base: None, index: None, .. })])
                if !self.is_indirect && mnemonic.forms()[0].is_relative() =>
            {
                let offset = mem.displacement.into();
                inst.operands_mut()[0] =
                    mem.reference.map_or(Operand::Imm(offset), |it| Operand::Address(it, offset));
            }
            _ => {}
        }
    }

    /// Rewrites the operands of the spellings that the table does not have, and returns the name
    /// that it does have, if that is another.
    #[cold]
    fn respell(&mut self, name: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        for operand in self.inst.operands_mut() {
            match *operand {
                // `~0x80` is meant as a byte.
                Operand::Imm(number @ -0x100..-0x80) => *operand = Operand::Imm(number & 0xff),
                Operand::Imm(number @ -0x1_0000..-0x8000) => {
                    *operand = Operand::Imm(number & 0xffff)
                }
                // The port of `in` and `out` may be written like an address.
                Operand::Mem(mem) if mem == Mem::base(Reg::gpr(2, 2), 0) => {
                    *operand = Reg::gpr(2, 2).into()
                }
                _ => {}
            }
        }
        if let Some((name, number)) = names::split_immediate(name) {
            self.push(Operand::Imm(number))?;
            return Ok(Some(name));
        } else if let Some(name) = self.string_instruction(name) {
            (self.inst, self.idle_segment) = (Inst::new(Mnemonic::Nop, &[]), None);
            return Ok(Some(name));
        }
        let pops = matches!(name, b"fadd" | b"fmul" | b"fsub" | b"fsubr" | b"fdiv" | b"fdivr");
        Ok((pops && self.inst.operands().is_empty()).then(|| [name, b"p"].concat()))
    }

    /// The name with a size, if this is a string instruction with its implied operands spelled out.
    fn string_instruction(&self, name: &[u8]) -> Option<Vec<u8>> {
        let (to, from, port) = (Mem::base(Reg::RDI, 0), Mem::base(Reg::RSI, 0), Reg::gpr(2, 2));
        let (mut size, mut shape) = (0, Vec::new());
        for &operand in self.inst.operands() {
            let (letter, bytes) = match operand {
                Operand::Mem(mem) if mem.sized(0) == to => (b'd', mem.size),
                Operand::Mem(mem) if mem.sized(0) == from => (b's', mem.size),
                Operand::Reg(reg) if reg == port => (b'p', 0),
                Operand::Reg(reg) => {
                    (b'a', [1, 2, 4, 8].into_iter().find(|&it| reg == Reg::gpr(0, it))?)
                }
                _ => return None,
            };
            shape.push(letter);
            size = size.max(bytes);
        }
        let (stem, suffix) = name.split_at_checked(if name.starts_with(b"ins") { 3 } else { 4 })?;
        match (stem, &shape[..]) {
            (b"movs", b"ds") | (b"cmps", b"sd") | (b"ins", b"dp") | (b"outs", b"ps") => {}
            (b"stos", b"d" | b"da") | (b"lods", b"s" | b"as") | (b"scas", b"d" | b"ad") => {}
            _ => return None,
        }
        let letter = match (suffix, size) {
            (b"b", 0 | 1) | (b"", 1) => b"b",
            (b"w", 0 | 2) | (b"", 2) => b"w",
            (b"l" | b"d", 0 | 4) | (b"", 4) => b"l",
            (b"q", 0 | 8) | (b"", 8) => b"q",
            _ => return None,
        };
        Some([stem, letter].concat())
    }

    #[inline]
    fn append(&self, inst: &Inst, form: &Form, assembler: &mut Assembler<'_>) -> Result<(), Fault> {
        if let Some(forms) = binary::jump_forms(inst.mnemonic)
            && let &[
                Operand::Address(Reference { target: Target::Label(symbol), modifier }, number),
            ] = inst.operands()
            && let Modifier::None | Modifier::Plt = modifier
            && let Some(target) = assembler.branch_target(Expr { number, ..symbol.into() })
        {
            assembler.stream().branch(forms, target);
            return Ok(());
        }
        // Only a 32-bit `lea` cannot tell how its displacement is extended.
        let is_narrow_lea = matches!((inst.mnemonic, inst.operands()), (Mnemonic::Lea, [Operand::Reg(reg), _]) if reg.kind != RegKind::Gpr64);
        if self.has_wrapped_displacement && !is_narrow_lea {
            return Err(FAR_DISPLACEMENT.into());
        }
        if let Some(segment) = self.idle_segment {
            assembler.stream().bytes.push(IDLE_PREFIXES[usize::from(segment.number)]);
        }
        binary::append(inst, form, &inst.classes(), assembler.stream())
            .map_err(|error| error.to_string())
    }
}

#[inline]
fn has_suffix(mnemonic: Mnemonic, form: &Form, suffix: &[u8]) -> bool {
    use Mnemonic::*;
    match (suffix, form.suffix) {
        ([], _) => true,
        (b"b", [0, 0]) => (Seto..=Setg).contains(&mnemonic),
        (b"q", [0, 0]) => matches!(mnemonic, Jmp | Mov),
        (b"l", [0, 0]) => mnemonic == Mov,
        (&[a, b], letters) => [a, b] == letters,
        (&[letter], [own, 0]) => letter == own,
        (b"q", [b'l', b'l']) => true,
        // An extension may name the size of its source alone.
        (&[letter], [source, _]) => matches!(mnemonic, Movzx | Movsx) && letter == source,
        _ => false,
    }
}

/// The shortest form that fits, provided that all that fit agree on the size of the memory operand.
#[inline]
fn choose_form(inst: &Inst, suffix: &[u8]) -> Result<Option<&'static Form>, Fault> {
    use Mnemonic::*;
    let classes = inst.classes();
    // The short form of this exchange is `nop`, which would not clear the upper half.
    let clears_upper_half = inst.mnemonic == Xchg && inst.operands() == [Reg::gpr(0, 4).into(); 2];
    let mut forms = inst.mnemonic.forms().iter().filter(|form| {
        form.accepts(&classes)
            && has_suffix(inst.mnemonic, form, suffix)
            && !(clears_upper_half && form.slots.contains(&Slot::InOpcode))
    });
    let Some(first) = forms.next() else { return Ok(None) };
    let is_unsized = |operand: &Operand| matches!(operand, Operand::Mem(Mem { size: 0, .. }));
    if !suffix.is_empty() && !matches!(inst.mnemonic, Movzx | Movsx)
        || !inst.operands().iter().any(is_unsized)
    {
        return Ok(Some(first));
    }
    match (inst.mnemonic, forms.find(|form| form.memory_classes() != first.memory_classes())) {
        (Push | Pop, _) | (_, None) => Ok(Some(first)),
        (Nop | Cvtsi2ss | Cvtsi2sd | Vcvtsi2ss | Vcvtsi2sd, narrow) => Ok(narrow),
        _ => Err("the size of the memory operand is ambiguous".into()),
    }
}
