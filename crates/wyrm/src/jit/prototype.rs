//! Calls of compiled functions from Rust, with their types checked.

use std::convert::identity;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;

use wyrm_ir::Type;

use super::Code;

mod sealed {
    use super::Type;

    pub trait Scalar {
        const TYPE: Type;
        /// The whole register that it is returned in, whose upper bits may hold anything.
        type Returned;
        fn from_returned(returned: Self::Returned) -> Self;
    }

    pub trait Prototype {
        /// The result, and then the parameters.
        const TYPES: &[Type];
    }
}

/// A type that a [`Function`] can take or return: an integer of up to 64 bits, `bool`, `f32`, `f64`,
/// a raw pointer, or `()` as the result.
pub trait Scalar: sealed::Scalar {}

impl<T: sealed::Scalar> Scalar for T {}

/// `fn(A, B, ...) -> R` with up to ten [`Scalar`] parameters.
pub trait Prototype: sealed::Prototype {}

impl<T: sealed::Prototype> Prototype for T {}

/// A compiled function of the type `F`, which cannot outlive its [`Code`].
pub struct Function<'a, F> {
    address: usize,
    marker: PhantomData<(&'a Code, F)>,
}

impl<F> Function<'_, F> {
    pub(super) fn new(address: NonNull<c_void>) -> Self {
        Self { address: address.as_ptr().expose_provenance(), marker: PhantomData }
    }
}

impl<F> Clone for Function<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Function<'_, F> {}

macro_rules! scalars {
    ($(<$($generic:ident)?> $rust:ty = $ir:ident, from $returned:ty: $convert:expr;)*) => {$(
        impl<$($generic)?> sealed::Scalar for $rust {
            const TYPE: Type = Type::$ir;
            type Returned = $returned;

            #[inline]
            fn from_returned(returned: $returned) -> Self {
                $convert(returned)
            }
        }
    )*};
}

scalars! {
    <> () = VOID, from (): identity;
    <> bool = I1, from u32: |it| it & 1 != 0;
    <> i8 = I8, from u32: |it| it as i8;
    <> u8 = I8, from u32: |it| it as u8;
    <> i16 = I16, from u32: |it| it as i16;
    <> u16 = I16, from u32: |it| it as u16;
    <> i32 = I32, from i32: identity;
    <> u32 = I32, from u32: identity;
    <> i64 = I64, from i64: identity;
    <> u64 = I64, from u64: identity;
    <> isize = I64, from isize: identity;
    <> usize = I64, from usize: identity;
    <> f32 = F32, from f32: identity;
    <> f64 = F64, from f64: identity;
    <T> *const T = PTR, from *const T: identity;
    <T> *mut T = PTR, from *mut T: identity;
}

macro_rules! prototype {
    ($($name:ident: $ty:ident),*) => {
        impl<R: Scalar, $($ty: Scalar),*> sealed::Prototype for fn($($ty),*) -> R {
            const TYPES: &[Type] = &[R::TYPE, $($ty::TYPE),*];
        }

        impl<R: Scalar, $($ty: Scalar),*> Function<'_, fn($($ty),*) -> R> {
            /// Calls it. A panic in a host function that it calls comes through.
            ///
            /// # Safety
            /// The code must have no undefined behaviour with these arguments.
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($name: $ty),*) -> R {
                let address = std::ptr::with_exposed_provenance::<c_void>(self.address);
                // SAFETY: the type was checked, the code is alive, and the caller vouches for the rest.
                let function: extern "C-unwind" fn($($ty),*) -> R::Returned = unsafe { std::mem::transmute(address) };
                R::from_returned(function($($name),*))
            }
        }
    };
}

prototype!();
prototype!(a: A);
prototype!(a: A, b: B);
prototype!(a: A, b: B, c: C);
prototype!(a: A, b: B, c: C, d: D);
prototype!(a: A, b: B, c: C, d: D, e: E);
prototype!(a: A, b: B, c: C, d: D, e: E, f: F);
prototype!(a: A, b: B, c: C, d: D, e: E, f: F, g: G);
prototype!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);
prototype!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I);
prototype!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J);
