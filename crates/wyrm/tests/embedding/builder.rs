//! The builder's operations against Rust's, and its answers to misuse.

use wyrm::builder::*;
use wyrm::{ErrorKind, Jit, OptLevel, Options};

fn jits() -> [Jit; 2] {
    let mut options = Options::default();
    options.verify = true;
    let unoptimized = Jit::with_options(options.clone());
    options.level = OptLevel::O2;
    [unoptimized, Jit::with_options(options)]
}

/// Checks a function of two `I64` against `expected`, which has no answer for undefined behaviour.
#[track_caller]
fn agrees(
    build: impl Fn(&mut FunctionBuilder, Value, Value) -> Value,
    expected: impl Fn(i64, i64) -> Option<i64>,
) {
    let floats = [f64::NAN, f64::INFINITY, -2.5, 7.75, 1e30].map(|it| it.to_bits() as i64);
    let samples = [&[0, 1, -1, 7, -9, 64, 200, i64::MIN, i64::MAX][..], &floats].concat();
    for jit in jits() {
        let mut module = ModuleBuilder::new("test");
        let symbol = module.function("f", Signature::new([Type::I64; 2], Type::I64));
        let mut f = module.define(symbol);
        let (a, b) = (f.parameter(0), f.parameter(1));
        let result = build(&mut f, a, b);
        let conversion =
            if f.type_of(result) == Type::F64 { Conversion::Bits } else { Conversion::Signed };
        let result = f.convert(conversion, result, Type::I64);
        f.ret(result);
        f.finish();
        let code = unsafe { jit.load(module.finish().unwrap()) }.unwrap();
        let function = code.function::<fn(i64, i64) -> i64>("f").unwrap();
        for (&a, &b) in samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))) {
            if let Some(expected) = expected(a, b) {
                assert_eq!(unsafe { function.call(a, b) }, expected, "{a}, {b}");
            }
        }
    }
}

fn as_float(f: &mut FunctionBuilder, value: Value) -> Value {
    f.convert(Conversion::Bits, value, Type::F64)
}

fn float(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

/// NaNs and zeros have several forms.
fn bits(value: f64) -> Option<i64> {
    (!value.is_nan() && value != 0.0).then_some(value.to_bits() as i64)
}

#[test]
fn integers_compute_as_in_rust() {
    let binary = |operation, expected: fn(i64, i64) -> Option<i64>| {
        agrees(|f, a, b| f.binary(operation, a, b), expected)
    };
    binary(Binary::Add, |a, b| Some(a.wrapping_add(b)));
    binary(Binary::Sub, |a, b| Some(a.wrapping_sub(b)));
    binary(Binary::Mul, |a, b| Some(a.wrapping_mul(b)));
    binary(Binary::Div, i64::checked_div);
    binary(Binary::Rem, i64::checked_rem);
    binary(Binary::DivUnsigned, |a, b| Some((a as u64).checked_div(b as u64)? as i64));
    binary(Binary::RemUnsigned, |a, b| Some((a as u64).checked_rem(b as u64)? as i64));
    binary(Binary::And, |a, b| Some(a & b));
    binary(Binary::Or, |a, b| Some(a | b));
    binary(Binary::Xor, |a, b| Some(a ^ b));
    binary(Binary::ShiftLeft, |a, b| Some(a.wrapping_shl(b as u32)));
    binary(Binary::ShiftRight, |a, b| Some(a.wrapping_shr(b as u32)));
    binary(Binary::ShiftRightUnsigned, |a, b| Some((a as u64).wrapping_shr(b as u32) as i64));
    binary(Binary::Min, |a, b| Some(a.min(b)));
    binary(Binary::Max, |a, b| Some(a.max(b)));

    let unary = |operation, expected: fn(i64) -> i64| {
        agrees(|f, a, _| f.unary(operation, a), |a, _| Some(expected(a)))
    };
    unary(Unary::Negate, i64::wrapping_neg);
    unary(Unary::Not, |a| !a);
    unary(Unary::Abs, i64::wrapping_abs);
    unary(Unary::CountOnes, |a| a.count_ones().into());
    unary(Unary::LeadingZeros, |a| a.leading_zeros().into());
    unary(Unary::TrailingZeros, |a| a.trailing_zeros().into());

    let checked = |operation, overflows: fn(i64, i64) -> bool| {
        agrees(|f, a, b| f.checked(operation, a, b).1, |a, b| Some(overflows(a, b).into()));
    };
    checked(Checked::Add, |a, b| a.checked_add(b).is_none());
    checked(Checked::Sub, |a, b| a.checked_sub(b).is_none());
    checked(Checked::Mul, |a, b| a.checked_mul(b).is_none());
    checked(Checked::AddUnsigned, |a, b| (a as u64).checked_add(b as u64).is_none());
    checked(Checked::SubUnsigned, |a, b| (a as u64) < b as u64);
    checked(Checked::MulUnsigned, |a, b| (a as u64).checked_mul(b as u64).is_none());
}

#[test]
fn floats_compute_as_in_rust() {
    let binary = |operation, expected: fn(f64, f64) -> f64| {
        let build = |f: &mut FunctionBuilder, a, b| {
            let (a, b) = (as_float(f, a), as_float(f, b));
            f.binary(operation, a, b)
        };
        agrees(build, |a, b| bits(expected(float(a), float(b))));
    };
    binary(Binary::Add, |a, b| a + b);
    binary(Binary::Sub, |a, b| a - b);
    binary(Binary::Mul, |a, b| a * b);
    binary(Binary::Div, |a, b| a / b);
    binary(Binary::Rem, |a, b| a % b);
    binary(Binary::Min, f64::min);
    binary(Binary::Max, f64::max);
    type Reference = fn(f64) -> f64;
    let unary: [(_, Reference); _] = [
        (Unary::Negate, |a| -a),
        (Unary::Abs, f64::abs),
        (Unary::Sqrt, f64::sqrt),
        (Unary::Floor, f64::floor),
        (Unary::Ceil, f64::ceil),
    ];
    for (operation, expected) in unary {
        let build = |f: &mut FunctionBuilder, a, _| {
            let a = as_float(f, a);
            f.unary(operation, a)
        };
        agrees(build, |a, _| bits(expected(float(a))));
    }
}

#[test]
fn comparisons_and_conversions_work_as_in_rust() {
    use std::cmp::Ordering::{self, *};
    let tests: [(_, Option<_>, &[Ordering]); _] = [
        (Comparison::Equal, None, &[Equal]),
        (Comparison::NotEqual, None, &[Less, Greater]),
        (Comparison::Less, Some(Comparison::Below), &[Less]),
        (Comparison::LessOrEqual, Some(Comparison::BelowOrEqual), &[Less, Equal]),
        (Comparison::Greater, Some(Comparison::Above), &[Greater]),
        (Comparison::GreaterOrEqual, Some(Comparison::AboveOrEqual), &[Greater, Equal]),
    ];
    for (signed, unsigned, orders) in tests {
        let holds = |order: Option<_>| {
            Some(order.map_or(signed == Comparison::NotEqual, |it| orders.contains(&it)).into())
        };
        agrees(|f, a, b| f.compare(signed, a, b), |a, b| holds(a.partial_cmp(&b)));
        agrees(
            |f, a, b| f.compare(unsigned.unwrap_or(signed), a, b),
            |a, b| holds((a as u64).partial_cmp(&(b as u64))),
        );
        let of_floats = |f: &mut FunctionBuilder, a, b| {
            let (a, b) = (as_float(f, a), as_float(f, b));
            f.compare(signed, a, b)
        };
        agrees(of_floats, |a, b| holds(float(a).partial_cmp(&float(b))));
    }
    let through = |steps: &[(Conversion, Type)], expected: fn(i64) -> i64| {
        agrees(
            |f, a, _| steps.iter().fold(a, |value, &(how, ty)| f.convert(how, value, ty)),
            |a, _| Some(expected(a)),
        );
    };
    use Conversion::*;
    through(&[(Signed, Type::I8)], |a| a as i8 as i64);
    through(&[(Unsigned, Type::I16), (Unsigned, Type::I128)], |a| a as u16 as i64);
    through(&[(Bits, Type::F64), (Signed, Type::I32)], |a| float(a) as i32 as i64);
    through(&[(Bits, Type::F64), (Unsigned, Type::I64)], |a| float(a) as u64 as i64);
    through(&[(Unsigned, Type::F64), (Signed, Type::F32)], |a| a as u64 as f64 as f32 as i64);
    through(&[(Signed, Type::F32), (Signed, Type::F64)], |a| (a as f32 as f64).to_bits() as i64);
    through(&[(Bits, Type::Ptr), (Bits, Type::I64)], |a| a);
}

#[test]
fn memory_switches_and_indirect_calls() {
    extern "C" fn triple(n: i64) -> i64 {
        n.wrapping_mul(3)
    }
    let build = |f: &mut FunctionBuilder, a, b| {
        let (buffer, data) = (f.stack(16, 8), f.module().data("data", 16, &[9]));
        let (data, size, byte) = (f.address(data), f.int(Type::I64, 8), f.int(Type::I8, 1));
        let upper = f.offset(buffer, 8);
        f.copy(buffer, data, size);
        f.fill(upper, byte, size);
        let (result, [zero, seven, done]) = (f.variable(b), [f.block(), f.block(), f.block()]);
        f.switch(a, &[(0, zero), (7, seven)], done);
        for (block, address) in [(zero, buffer), (seven, upper)] {
            f.switch_to(block);
            let loaded = f.load(Type::I64, address);
            f.set(result, loaded);
            f.jump(done);
        }
        f.switch_to(done);
        let (callee, result) = (f.int(Type::Ptr, triple as *const () as i64), f.get(result));
        f.call_indirect(callee, &Signature::new([Type::I64], Type::I64), &[result])
    };
    let chosen = |a, b| {
        [(0, 9), (7, 0x0101_0101_0101_0101)].iter().find(|it| it.0 == a).map_or(b, |it| it.1)
    };
    agrees(build, |a, b| Some(triple(chosen(a, b))));
}

#[test]
fn misuse_is_named() {
    let refuses = |message: &str, build: fn(&mut FunctionBuilder, Value, Value)| {
        let mut module = ModuleBuilder::new("test");
        let [f, g] =
            ["f", "g"].map(|name| module.function(name, Signature::new([Type::I64], Type::Void)));
        let mut g = module.define(g);
        let foreign = g.parameter(0);
        g.ret(None);
        g.finish();
        let mut f = module.define(f);
        let own = f.parameter(0);
        build(&mut f, own, foreign);
        if !f.is_block_ended() {
            f.ret(None);
        }
        f.finish();
        let error = module.finish().unwrap_err();
        assert!(error.kind == ErrorKind::Invalid && error.to_string().contains(message), "{error}");
    };
    refuses("test: error: in @f: a value or variable belongs to another", |f, a, b| {
        _ = f.binary(Binary::Add, a, b)
    });
    refuses("no such parameter", |f, _, _| _ = f.unary(Unary::Not, f.parameter(1)));
    refuses("`Sqrt` cannot take (i64)", |f, a, _| _ = f.unary(Unary::Sqrt, a));
    refuses("returns i64 from a function that returns void", |f, a, _| f.ret(a));
    refuses("block 1 has ended", |f, _, _| (0..2).for_each(|_| f.trap()));
    refuses("block 2 has no end", |f, _, _| {
        let block = f.block();
        f.jump(block);
    });
    refuses("'g' is declared twice", |f, _, _| _ = f.module().import_data("g"));
    refuses("another module", |f, _, _| {
        _ = f.address(ModuleBuilder::new("other").import_data("n"))
    });
    refuses("in @h: `finish` was not called", |f, _, _| {
        let h = f.module().function("h", Signature::new([], Type::Void));
        _ = f.module().define(h);
    });
}

/// Any sequence of calls gives an error, or a module that compiles.
#[test]
fn random_use_never_panics() {
    use Type::*;
    let (mut random, mut built) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..6000 {
        let types = [Void, Bool, I8, I16, I32, I64, I64, I128, F32, F64, Ptr, Ptr];
        let triple = ["x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"][round % 3];
        let mut module = ModuleBuilder::for_target("test", triple).unwrap();
        let sink = module.function("sink", Signature::new([], Void).variadic());
        let symbol = module
            .function("f", Signature::new([(); 2].map(|()| random.choice(types).unwrap()), Void));
        let mut f = module.define(symbol);
        let (mut values, mut blocks) = (vec![f.parameter(0), f.parameter(1)], vec![f.block()]);
        for _ in 0..random.usize(1..4) {
            let [a, b, c] = [(); 3].map(|()| *random.choice(&values).unwrap());
            let (ty, block) = (random.choice(types).unwrap(), *random.choice(&blocks).unwrap());
            let value = match random.u8(..16) {
                0 => f.int(ty, random.i64(..)),
                1 => f.float(ty, random.f64()),
                2 | 3 => f.binary(
                    random
                        .choice([Binary::Add, Binary::Rem, Binary::ShiftRight, Binary::Min])
                        .unwrap(),
                    a,
                    b,
                ),
                4 => f.unary(
                    random
                        .choice([Unary::Negate, Unary::Abs, Unary::Floor, Unary::LeadingZeros])
                        .unwrap(),
                    a,
                ),
                5 => {
                    f.checked(random.choice([Checked::Mul, Checked::SubUnsigned]).unwrap(), a, b).1
                }
                6 => f.compare(Comparison::Less, a, b),
                7 | 8 => f.convert(
                    random
                        .choice([Conversion::Signed, Conversion::Unsigned, Conversion::Bits])
                        .unwrap(),
                    a,
                    ty,
                ),
                9 => f.select(a, b, c),
                10 => f.load(ty, a),
                11 => f.element(a, b, random.u32(..3)),
                12 => f.stack(random.u32(..3), random.u32(..5)),
                step => {
                    let (variable, next) = (f.variable(a), f.block());
                    match step {
                        13 => f.branch(b, block, next),
                        14 => f.switch(b, &[(1, block), (3, next)], next),
                        _ => (f.store(b, c), f.jump(next)).1,
                    }
                    f.switch_to(*blocks.push_mut(next));
                    f.get(variable)
                }
            };
            values.push(value);
        }
        f.call(sink, &values);
        f.ret(None);
        f.switch_to(blocks[0]);
        f.trap();
        f.finish();
        if let Ok(module) = module.finish() {
            let mut options = Options::default();
            (options.level, options.verify) = ([OptLevel::O0, OptLevel::O2][round % 2], true);
            let text = module.to_string();
            module.emit(&options).unwrap_or_else(|error| panic!("{error}\n{text}"));
            built += 1;
        }
    }
    assert!(built > 500, "{built}");
}
