//! OpenCL's address spaces, which qualify types, and the numbers that targets give them.

use wyrm_ir::Type as IrType;
use wyrm_ir::target::{Arch, space};

use super::{Length, Qualifiers, Type, TypeKind, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// What has no qualifier: all of C, and what belongs to one work-item.
    Private,
    Global,
    Local,
    Constant,
    /// Any of the first three.
    Generic,
    /// `private`, until it has kept a pointer from becoming generic.
    SpeltPrivate,
}

impl Space {
    const ALL: [Self; 6] = [
        Self::Private,
        Self::Global,
        Self::Local,
        Self::Constant,
        Self::Generic,
        Self::SpeltPrivate,
    ];
    const SHIFT: u32 = Qualifiers::SPACE.bits().trailing_zeros();

    pub const fn qualifier(self) -> Qualifiers {
        Qualifiers::from_bits_retain((self as u32) << Self::SHIFT)
    }

    pub fn keyword(self) -> &'static str {
        ["", "__global ", "__local ", "__constant ", "__generic ", ""][self as usize]
    }

    /// Whether a pointer into `other` converts to one into this.
    pub fn encloses(self, other: Self) -> bool {
        self == other || self == Self::Generic && other != Self::Constant
    }

    /// The number that metadata and mangled names use on every target.
    pub fn portable_number(self) -> u32 {
        [0, 1, 3, 2, 4, 0][self as usize]
    }
}

impl Qualifiers {
    pub const fn space(self) -> Space {
        Space::ALL[(self.intersection(Self::SPACE).bits() >> Space::SHIFT) as usize % 6]
    }
}

impl Type {
    pub fn in_space(self, space: Space) -> Self {
        self.unqualified().with(self.qualifiers() - Qualifiers::SPACE).with(space.qualifier())
    }
}

impl Types {
    /// Where an object of this type is.
    pub fn space(&self, object: Type) -> Space {
        match self.innermost_element(object).qualifiers().space() {
            Space::SpeltPrivate => Space::Private,
            space => space,
        }
    }

    pub fn moved_to(&mut self, object: Type, space: Space) -> Type {
        self.with_element(object, &|element| element.in_space(space))
    }

    /// The type of the address of an object of this type.
    #[inline]
    pub fn address_type(&self, object: Type) -> IrType {
        if self.arch.is_gpu() { self.pointer_into(self.space(object)) } else { IrType::PTR }
    }

    pub fn pointer_into(&self, space: Space) -> IrType {
        self.arch.pointer(match (space, self.arch) {
            (_, Arch::Spir) => space.portable_number(),
            (Space::Private | Space::SpeltPrivate, _) => return self.arch.stack_pointer(),
            // CUDA's hosts cannot make a pointer into the constant bank.
            (Space::Global, _) | (Space::Constant, Arch::Nvptx) => space::GLOBAL,
            (Space::Constant, Arch::R600) => space.portable_number(),
            (Space::Constant, _) => space::CONSTANT,
            (Space::Local, _) => space::LOCAL,
            (Space::Generic, _) => space::GENERIC,
        })
    }

    /// The bits of a null pointer.
    pub fn null(&self, pointer: IrType) -> i64 {
        if pointer.is_ptr() { self.arch.null(pointer.address_space()) } else { 0 }
    }

    /// The offset and type of each pointer in an object that clearing it does not make null.
    pub fn nonzero_nulls(&self, object: Type) -> Vec<(u64, Type)> {
        let shifted =
            |ty, by: u64| self.nonzero_nulls(ty).into_iter().map(move |(at, ty)| (at + by, ty));
        match self.kind(object) {
            _ if !self.arch.is_gpu() => Vec::new(),
            TypeKind::Pointer(_) if self.null(self.value_type(object)) != 0 => {
                vec![(0, object.unqualified())]
            }
            TypeKind::Array(element, Length::Fixed(count))
                if shifted(element, 0).next().is_some() =>
            {
                (0..count).flat_map(|index| shifted(element, index * self.size(element))).collect()
            }
            TypeKind::Record(id) => {
                let fields = self[id].fields().take(if self[id].is_union { 1 } else { usize::MAX });
                fields.flat_map(|field| shifted(self[field].ty, self[field].offset)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// `size_t` or `ptrdiff_t`.
    pub fn word(&self, is_signed: bool) -> Type {
        let is_short = matches!(self.arch, Arch::Spir | Arch::R600);
        let types = if is_short { [Type::UINT, Type::INT] } else { [Type::SIZE, Type::PTRDIFF] };
        types[usize::from(is_signed)]
    }
}
