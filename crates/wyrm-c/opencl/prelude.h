// What the definitions of OpenCL's built-in functions can use.
//
// Each function in the .cl files here is a template. It starts at the left margin, and is one line
// or ends with a brace at the left margin. Only those that a program calls are ever compiled.
//
//   EACH(types)     It is written for scalars. A vector gets a call for each lane.
//   WHOLE(types)    T may be a vector.
//   DEVICE(types)   As EACH, and it is all that a new target must define.
//
// The arguments decide which of `types` T is. A second set of types is for D. In place of a body,
// `= name;` makes a function another name for a builtin of the compiler.
//
//   S          A lane of T                        R        Lanes of T, as many as D has
//   U, B       T's size, unsigned and signed      DU       D's size, unsigned
//   W          Twice T's size                     Pair     Two of T, for a sum of high and low
//   Truth      1 for a scalar and -1 for a lane
//   TIn, TOut, TAtomic, intOut   Pointers, into the address space of their argument
//
// The macros BITS and LANES describe T, and D_LANES describes D.

// The arithmetic here depends on each rounding, whatever the flags allow the program.
#pragma float_control(precise, on)
#pragma STDC FP_CONTRACT OFF

#define GLUE(a, b) GLUE_NOW(a, b)
#define GLUE_NOW(a, b) a##b
#define LIST(...) __VA_ARGS__

// Chooses by whether T has 32 or 64 bits.
#define PICK(single, wide) GLUE(PICK_, BITS)(single, wide)
#define PICK_32(single, wide) single
#define PICK_64(single, wide) wide

// The coefficients go from the constant term up. Each list is a Chebyshev fit.
#define POLYNOMIAL(x, single, wide) EVALUATE(x, PICK(single, wide))
#define EVALUATE(x, coefficients) __polynomial(x, LIST coefficients)

#define INTRINSIC(type, name, ...) __intrinsic(name, (type)0 __VA_OPT__(, ) __VA_ARGS__)

#define TO_BITS PICK(as_uint, as_ulong)
#define FROM_BITS PICK(as_float, as_double)
#define FRACTION_BITS PICK(23, 52)
#define BIAS PICK(127, 1023)
#define LEAST_NORMAL PICK(FLT_MIN, DBL_MIN)
#define POWER_OF_TWO(n) FROM_BITS((U)((n) + BIAS) << FRACTION_BITS)

// The range of an integer type.
#define IS_SIGNED(type) ((type)-1 < 0)
#define GREATEST(type) (type)(ULONG_MAX >> (64 - 8 * sizeof(type) + IS_SIGNED(type)))
#define LEAST(type) (type)~GREATEST(type)

// A constant is HIGH + LOW to twice T's precision. Its TAIL is what a double leaves out.
#define HIGH(name) (S)M_##name
#define LOW(name) (S)(M_##name - (S)M_##name + name##_TAIL)
#define BOTH(name) (Pair)(HIGH(name), LOW(name))
#define M_LOG2_10 3.321928094887362
#define M_LOG10_2 0.3010299956639812
#define M_TWO_THIRDS 0.6666666666666666
#define M_LN_ROOT_2PI 0.9189385332046728
#define LOG2_10_TAIL 1.661617516973592e-16
#define LOG10_2_TAIL -2.8037281277851704e-18
#define TWO_THIRDS_TAIL 3.700743415417188e-17
#define LN_ROOT_2PI_TAIL -3.8782941580672414e-17
#define LN2_TAIL 2.3190468138462996e-17
#define LN10_TAIL -2.1707562233822494e-16
#define LOG2E_TAIL 2.0355273740931033e-17
#define PI_TAIL 1.2246467991473532e-16
#define PI_2_TAIL 6.123233995736766e-17

enum { TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD };

#ifdef __AMDGCN__
#define ON_DEVICE(amd, nvidia) amd
#else
#define ON_DEVICE(amd, nvidia) nvidia
#endif

// The x, y or z of a family of intrinsics.
#define AXIS(family, d, otherwise) \
  (d == 0 ? INTRINSIC(uint, family ".x") : d == 1 ? INTRINSIC(uint, family ".y") : d == 2 ? INTRINSIC(uint, family ".z") : otherwise)

// The fields of a type at some offset in an AMDGPU kernel's hidden arguments or dispatch packet.
#define FIELDS(type, base, offset) ((constant type *)(INTRINSIC(constant char *, base) + offset))
#define HIDDEN(type, offset) FIELDS(type, "amdgcn.implicitarg.ptr", offset)
#define PACKET(type, offset) FIELDS(type, "amdgcn.dispatch.ptr", offset)
