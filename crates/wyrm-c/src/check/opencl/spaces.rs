//! The address spaces that pointers point into, and how pointers move between them.

use wyrm_preprocess::Span;

use crate::ast::ExprId;
use crate::check::Checker;
use crate::types::{Qualifiers, Space, Type};

impl Checker<'_, '_> {
    #[inline]
    pub fn join_qualifiers(
        &mut self,
        first: Qualifiers,
        second: Qualifiers,
        span: Span,
    ) -> Qualifiers {
        let has_space = |it: Qualifiers| it.intersects(Qualifiers::SPACE);
        if has_space(first) && has_space(second) && first.space() != second.space() {
            self.error(span, "a type can have only one address space");
            return first | (second - Qualifiers::SPACE);
        }
        first | second
    }

    /// What a pointer to `ty` points to. From OpenCL 2.0 on, no address space means any.
    pub(in crate::check) fn as_pointee(&mut self, ty: Type) -> Type {
        let types = &mut self.unit.types;
        match types.innermost_element(ty).qualifiers().space() {
            _ if !self.options.is_opencl() || types.function(ty).is_some() => ty,
            Space::SpeltPrivate => types.moved_to(ty, Space::Private),
            Space::Private if self.options.has_generic_pointers() => {
                types.moved_to(ty, Space::Generic)
            }
            _ => ty,
        }
    }

    /// The type of an element of a string literal.
    pub(in crate::check) fn in_string(&self, element: Type) -> Type {
        if self.options.is_opencl() { element.in_space(Space::Constant) } else { element }
    }

    /// The space that holds what both pointers point to. `None` if they are not both pointers.
    pub(in crate::check) fn common_space(&self, a: Type, b: Type) -> Option<Space> {
        let types = &self.unit.types;
        let (a, b) = (types.space(types.pointee(a)?), types.space(types.pointee(b)?));
        [a, b].into_iter().find(|space| space.encloses(a) && space.encloses(b))
    }

    /// The pointer to `pointee` in the space that two others have in common.
    pub(in crate::check) fn pointer_in_common(
        &mut self,
        mut pointee: Type,
        a: Type,
        b: Type,
    ) -> Option<Type> {
        if self.options.is_opencl() {
            let space = self.common_space(a, b)?;
            pointee = self.unit.types.moved_to(pointee, space);
        }
        Some(self.unit.types.pointer_to(pointee))
    }

    /// Two pointers, converted so that they can be compared or subtracted.
    pub(in crate::check) fn in_common_space(
        &mut self,
        pointers: [ExprId; 2],
    ) -> Option<[ExprId; 2]> {
        let [a, b] = pointers.map(|it| self.type_of(it));
        let common = match pointers.map(|it| self.is_null_constant(it)) {
            _ if !self.options.is_opencl() => return Some(pointers),
            [true, _] => b,
            [_, true] => a,
            _ => self.pointer_in_common(self.unit.types.pointee(a)?, a, b)?,
        };
        Some(pointers.map(|it| self.convert(it, common)))
    }

    pub(in crate::check) fn may_cast_between_spaces(&self, value: ExprId, to: Type) -> bool {
        let from = self.type_of(value);
        let are_pointers = [from, to].iter().all(|&it| self.unit.types.pointee(it).is_some());
        !are_pointers || self.is_null_constant(value) || self.common_space(from, to).is_some()
    }
}
