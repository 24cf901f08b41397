//! The matrix of operations and types, as LLVM IR.
//!
//! Each case is a function that loads `%a`, `%b` and `%c`, computes `%r` and stores it. The cases
//! avoid poison and hide the payloads of NaNs, so any two correct compilers store the same bytes.

use std::fmt::{self, Write};

/// A scalar or vector type.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    /// Zero for a scalar.
    lanes: u32,
    pub bits: u32,
    pub is_float: bool,
}

const fn int(bits: u32) -> Type {
    Type { lanes: 0, bits, is_float: false }
}

const fn float(bits: u32) -> Type {
    Type { lanes: 0, bits, is_float: true }
}

impl Type {
    const fn times(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    fn with_lanes_of(self, other: Self) -> Self {
        self.times(other.lanes)
    }

    fn mask(self) -> Self {
        int(1).with_lanes_of(self)
    }

    fn size(self) -> u32 {
        self.bits * self.lanes.max(1)
    }

    /// The type in which a value is kept in memory: whole bytes for each lane.
    fn stored(self) -> Self {
        Self { bits: self.bits.next_multiple_of(8), ..self }
    }

    fn constant(self, value: impl fmt::Display) -> String {
        if self.lanes == 0 {
            value.to_string()
        } else {
            format!("splat ({} {value})", self.times(0))
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.lanes, self.is_float, self.bits) {
            (1.., ..) => write!(f, "<{} x {}>", self.lanes, self.times(0)),
            (_, false, bits) => write!(f, "i{bits}"),
            (.., 16) => f.write_str("half"),
            (.., 32) => f.write_str("float"),
            (.., 64) => f.write_str("double"),
            (.., 80) => f.write_str("x86_fp80"),
            _ => f.write_str("fp128"),
        }
    }
}

pub struct Case {
    pub input: Type,
    result: Type,
    /// Instructions, separated by `;`. `T` stands for the input type and `M` for its mask.
    body: String,
}

impl Case {
    pub fn describe(&self) -> String {
        self.body.replace('T', &self.input.to_string()).replace('M', &self.input.mask().to_string())
    }

    /// The definition of `@{own}{index}`. In the body, `@other` is a function from the other
    /// compiler that returns its last argument.
    pub fn definition(&self, index: usize, own: &str, other: &str) -> String {
        let Self { input, result, .. } = *self;
        let mut text = format!(
            "define void @{own}{index}(ptr %out, ptr %pa, ptr %pb, ptr %pc) #0 {{\nentry:\n"
        );
        let mut line = |line: fmt::Arguments<'_>| {
            writeln!(text, "  {line}").expect("writing to a string succeeds")
        };
        for name in ["a", "b", "c"] {
            line(format_args!("%{name}.in = load {}, ptr %p{name}, align 1", input.stored()));
            line(format_args!(
                "%{name} = {}",
                resize(input.stored(), &format!("%{name}.in"), input)
            ));
        }
        for instruction in
            self.describe().replace("@other", &format!("@{other}{index}.last")).split(';')
        {
            line(format_args!("{}", instruction.trim()));
        }
        if result.is_float {
            line(format_args!("%r.nan = fcmp uno {result} %r, %r"));
            line(format_args!(
                "%r.out = select {} %r.nan, {result} zeroinitializer, {result} %r",
                result.mask()
            ));
        } else {
            line(format_args!("%r.out = {}", resize(result, "%r", result.stored())));
        }
        line(format_args!("store {} %r.out, ptr %out, align 1\n  ret void\n}}", result.stored()));
        if let Some((_, call)) = self.describe().split_once("%last = call ")
            && let Some((ty, arguments)) = call.split_once(" @other(")
        {
            let parameters = &arguments[..arguments.find(')').expect("a call has parentheses")];
            let last = parameters.rsplit(' ').next().expect("a call has arguments");
            line(format_args!(
                "define {ty} @{own}{index}.last({parameters}) #0 {{\n  ret {ty} {last}\n}}"
            ));
            line(format_args!("declare {ty} @{other}{index}.last({parameters})"));
        }
        text
    }
}

fn resize(from: Type, value: &str, to: Type) -> String {
    let opcode = ["trunc", "bitcast", "zext"][(to.bits.cmp(&from.bits) as i32 + 1) as usize];
    format!("{opcode} {from} {value} to {to}")
}

#[derive(Default)]
struct Cases(Vec<Case>);

pub fn all() -> Vec<Case> {
    let vectors = |shapes: &[(u32, u32)], lane: fn(u32) -> Type| -> Vec<Type> {
        shapes.iter().map(|&(lanes, bits)| lane(bits).times(lanes)).collect()
    };
    let mut integers = [1, 3, 8, 16, 24, 32, 33, 56, 64, 65, 100, 128, 192, 257].map(int).to_vec();
    integers.extend(vectors(
        &[
            (16, 8),
            (8, 16),
            (4, 32),
            (2, 64),
            (4, 8),
            (3, 16),
            (2, 32),
            (1, 64),
            (32, 8),
            (16, 16),
            (6, 32),
            (4, 64),
            (4, 1),
            (16, 1),
            (3, 5),
            (2, 128),
        ],
        int,
    ));
    let mut floats = [16, 32, 64, 80, 128].map(float).to_vec();
    floats.extend(vectors(&[(4, 32), (2, 64), (2, 32), (3, 32), (8, 32), (4, 64), (4, 16)], float));

    let mut cases = Cases::default();
    for &ty in &integers {
        cases.integer_arithmetic(ty);
        cases.division(ty);
        cases.integer_intrinsics(ty);
        cases.integer_conversions(ty);
    }
    for &ty in &floats {
        cases.float_arithmetic(ty);
        cases.float_conversions(ty);
    }
    let types = [integers, floats].concat();
    for &ty in &types {
        cases.movement(ty);
        cases.lanes(ty);
        for &to in types.iter().filter(|to| to.size() == ty.size() && !to.is_float) {
            cases.add(ty, to, format!("%r = bitcast T %a to {to}"));
        }
    }
    [8, 16, 32, 64, 128].into_iter().for_each(|bits| cases.atomics(int(bits)));
    cases.0
}

impl Cases {
    fn add(&mut self, input: Type, result: Type, body: String) {
        self.0.push(Case { input, result, body });
    }

    fn each(&mut self, input: Type, result: Type, names: &str, template: &str) {
        names.split(' ').for_each(|name| self.add(input, result, template.replace("OP", name)));
    }

    fn integer_arithmetic(&mut self, ty: Type) {
        let predicates = "eq ne ult ule ugt uge slt sle sgt sge";
        self.each(ty, ty, "add sub mul and or xor", "%r = OP T %a, %b");
        self.each(ty, ty.mask(), predicates, "%r = icmp OP T %a, %b");
        self.each(ty, ty.mask(), predicates, "%r = icmp OP T %a, zeroinitializer");
        self.each(ty, ty, "ult sge", "%m = icmp OP T %a, %b; %r = select M %m, T %b, T %c");
        if ty.bits > 1 {
            self.each(
                ty,
                ty,
                "shl lshr ashr",
                &format!("%n = urem T %b, {}; %r = OP T %a, %n", ty.constant(ty.bits)),
            );
            for amount in [1, ty.bits / 2, ty.bits - 1] {
                self.each(
                    ty,
                    ty,
                    "shl lshr ashr",
                    &format!("%r = OP T %a, {}", ty.constant(amount)),
                );
            }
        }
        if ty.lanes > 0 && ty.bits > 1 {
            let (lane, zeros) = (ty.times(0), int(32).with_lanes_of(ty));
            let uniform = format!(
                "%x = extractelement T %b, i32 0; %n = urem {lane} %x, {}; %v = insertelement T poison, {lane} %n, i32 0;
                 %s = shufflevector T %v, T poison, {zeros} zeroinitializer; %r = OP T %a, %s",
                ty.bits
            );
            self.each(ty, ty, "shl lshr ashr", &uniform);
        }
    }

    fn division(&mut self, ty: Type) {
        if ty.bits < 3 {
            return;
        }
        let [one, two] = [1, 2].map(|value| ty.constant(value));
        let safe = format!(
            "%n = add T %b, {one}; %m = icmp ult T %n, {two}; %d = select M %m, T {two}, T %b; %r = OP T %a, %d"
        );
        self.each(ty, ty, "udiv urem sdiv srem", &safe);
        let divisors: &[i64] = if ty.bits > 128 {
            &[7, -3]
        } else if ty.lanes == 0 {
            &[1, 2, 3, 7, 10, 14, 64, 100, 641, 1_000_000_007, i64::MAX, -2, -3, -7, -128, i64::MIN]
        } else {
            &[4, 7]
        };
        for &divisor in divisors
            .iter()
            .filter(|&&divisor| ty.bits >= 64 || matches!(divisor >> (ty.bits - 1), 0 | -1))
        {
            let divisor = ty.constant(divisor);
            self.each(ty, ty, "udiv urem sdiv srem", &format!("%r = OP T %a, {divisor}"));
            self.each(ty, ty, "u s", &format!("%x = OPrem T %a, {divisor}; %y = sub T %a, %x; %r = OPdiv exact T %y, {divisor}"));
        }
    }

    fn integer_intrinsics(&mut self, ty: Type) {
        self.each(
            ty,
            ty,
            "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat",
            "%r = call T @llvm.OP(T %a, T %b)",
        );
        self.each(ty, ty, "abs ctlz cttz", "%r = call T @llvm.OP(T %a, i1 false)");
        self.each(
            ty,
            ty,
            if ty.bits.is_multiple_of(16) { "ctpop bitreverse bswap" } else { "ctpop bitreverse" },
            "%r = call T @llvm.OP(T %a)",
        );
        for operands in [
            "T %b, T %c",
            "T %a, T %c",
            &format!("T %b, T {}", ty.constant(u32::from(ty.bits > 3) * 5)),
        ] {
            // LLVM 22 crashes on a variable amount for such widths.
            if ty.bits <= 128 || !operands.ends_with("%c") {
                self.each(ty, ty, "fshl fshr", &format!("%r = call T @llvm.OP(T %a, {operands})"));
            }
        }
        for (index, result) in [ty, ty.mask()].into_iter().enumerate() {
            let checked = format!(
                "%p = call {{T, M}} @llvm.OP.with.overflow(T %a, T %b); %r = extractvalue {{T, M}} %p, {index}"
            );
            self.each(ty, result, "sadd uadd ssub usub smul umul", &checked);
        }
        let order = int(8).with_lanes_of(ty);
        self.each(ty, order, "scmp ucmp", &format!("%r = call {order} @llvm.OP(T %a, T %b)"));
        if ty.lanes > 0 {
            let lane = ty.times(0);
            self.each(
                ty,
                lane,
                "add mul and or xor smin smax umin umax",
                &format!("%r = call {lane} @llvm.vector.reduce.OP(T %a)"),
            );
            self.add(
                ty,
                int(ty.lanes),
                format!("%m = icmp sgt T %a, %b; %r = bitcast M %m to i{}", ty.lanes),
            );
        }
    }

    fn integer_conversions(&mut self, ty: Type) {
        for to in [1, 8, 16, 24, 32, 64, 100, 128, 320].map(|bits| int(bits).with_lanes_of(ty)) {
            if to.bits != ty.bits {
                self.each(
                    ty,
                    to,
                    if to.bits < ty.bits { "trunc" } else { "zext sext" },
                    &format!("%r = OP T %a to {to}"),
                );
            }
        }
        for to in [16, 32, 64, 80, 128].map(|bits| float(bits).with_lanes_of(ty)) {
            // Beyond 128 bits, LLVM 22 gets overflow and an unsigned top bit wrong.
            if ty.bits > 128 && to.bits >= 64 {
                self.add(ty, to, format!("%r = sitofp T %a to {to}"));
                self.add(ty, to, format!("%x = lshr T %a, 1; %r = uitofp T %x to {to}"));
            } else if ty.bits <= 128 && (ty.lanes == 0 || matches!(to.bits, 32 | 64)) {
                self.each(ty, to, "sitofp uitofp", &format!("%r = OP T %a to {to}"));
            }
        }
    }

    fn float_arithmetic(&mut self, ty: Type) {
        self.each(ty, ty, "fadd fsub fmul fdiv frem", "%r = OP T %a, %b");
        self.add(ty, ty, "%r = fneg T %a".into());
        let predicates = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";
        self.each(ty, ty.mask(), predicates, "%r = fcmp OP T %a, %b");
        self.each(ty, ty, "olt ogt une oeq", "%m = fcmp OP T %a, %b; %r = select M %m, T %a, T %b");
        self.each(
            ty,
            ty,
            "fabs sqrt floor ceil trunc rint nearbyint round roundeven",
            "%r = call T @llvm.OP(T %a)",
        );
        self.each(ty, ty, "copysign", "%r = call T @llvm.OP(T %a, T %b)");
        self.each(ty, ty, "fma", "%r = call T @llvm.OP(T %a, T %b, T %c)");
        // Adding zero hides which of two zeros was chosen.
        self.each(
            ty,
            ty,
            "minnum maxnum",
            "%x = call T @llvm.OP(T %a, T %b); %r = fadd T %x, zeroinitializer",
        );
        if matches!(ty.bits, 32 | 64) {
            self.each(
                ty,
                ty,
                "minimum maximum minimumnum maximumnum",
                "%r = call T @llvm.OP(T %a, T %b)",
            );
        }
        self.each(
            ty,
            ty.mask(),
            "3 4 8 16 32 64 96 144 264 504 516 519 896 1023",
            "%r = call M @llvm.is.fpclass(T %a, i32 OP)",
        );
        if ty.lanes > 0 {
            let lane = ty.times(0);
            self.each(ty, lane, "fadd fmul", &format!("%x = extractelement T %b, i32 1; %r = call {lane} @llvm.vector.reduce.OP({lane} %x, T %a)"));
        }
    }

    fn float_conversions(&mut self, ty: Type) {
        for to in [16, 32, 64, 80, 128].map(|bits| float(bits).with_lanes_of(ty)) {
            if to.bits != ty.bits && (ty.lanes == 0 || to.bits <= 64) {
                self.each(
                    ty,
                    to,
                    if to.bits < ty.bits { "fptrunc" } else { "fpext" },
                    &format!("%r = OP T %a to {to}"),
                );
            }
        }
        for to in [8, 16, 24, 32, 64, 100, 128].map(|bits| int(bits).with_lanes_of(ty)) {
            self.each(ty, to, "fptosi fptoui", &format!("%r = call {to} @llvm.OP.sat(T %a)"));
            // The saturated number is in range, and stays so when it is halved and rounded.
            for (sign, shift) in [("s", "ashr"), ("u", "lshr")].into_iter().filter(|_| ty.bits > 16)
            {
                let half = format!(
                    "%x = call {to} @llvm.fpto{sign}i.sat(T %a); %y = {shift} {to} %x, {}",
                    to.constant(1)
                );
                self.add(
                    ty,
                    to,
                    format!("{half}; %z = {sign}itofp {to} %y to T; %r = fpto{sign}i T %z to {to}"),
                );
            }
        }
    }

    /// Values that cross blocks, aggregates and calls.
    fn movement(&mut self, ty: Type) {
        let flag = "%byte = load i8, ptr %pc; %flag = trunc i8 %byte to i1";
        self.add(ty, ty, format!("{flag}; %r = select i1 %flag, T %a, T %b"));
        self.add(ty, ty, format!("{flag}; br i1 %flag, label %x, label %y; x:; br label %y; y:; %r = phi T [%a, %entry], [%b, %x]"));
        self.add(ty, ty, "%slot = alloca T; store volatile T %a, ptr %slot; %x = load volatile T, ptr %slot; %r = freeze T %x".into());
        if ty.size() > 128 || ty.lanes > 0 && ty.bits == 5 {
            return;
        }
        self.add(ty, ty, "%last = call T @other(T %b, T %a); %r = freeze T %last".into());
        let many: String = (0..8).map(|index| format!("%v{index} = freeze T %b; ")).collect();
        let arguments: String = (0..8).map(|index| format!("T %v{index}, ")).collect();
        self.add(ty, ty, format!("{many}%k = load i64, ptr %pc; %last = call T @other(i64 %k, {arguments}T %a); %r = freeze T %last"));
        for aggregate in ["{i8, T}", "[5 x T]"] {
            let made = format!("%s = insertvalue {aggregate} zeroinitializer, T %a, 1");
            self.add(ty, ty, format!("{made}; %last = call {aggregate} @other({aggregate} %s); %r = extractvalue {aggregate} %last, 1"));
        }
    }

    fn lanes(&mut self, ty: Type) {
        if ty.lanes == 0 {
            return;
        }
        let (lane, count) = (ty.times(0), ty.lanes);
        let variable = format!("%k = load i32, ptr %pc; %i = urem i32 %k, {count}");
        for index in
            (0..count.min(4)).chain([count - 1]).map(|index| index.to_string()).chain(["%i".into()])
        {
            self.add(ty, lane, format!("{variable}; %r = extractelement T %a, i32 {index}"));
            self.add(ty, ty, format!("{variable}; %x = extractelement T %b, i32 0; %r = insertelement T %a, {lane} %x, i32 {index}"));
        }
        let patterns: [&dyn Fn(u32) -> u32; 12] = [
            &|_| 0,
            &|_| count - 1,
            &|at| count - 1 - at % count,
            &|at| at / 2 + at % 2 * count,
            &|at| (count + at) / 2 + at % 2 * count,
            &|at| 2 * at,
            &|at| 2 * at + 1,
            &|at| at + 1,
            &|at| (at + 3) % count,
            &|at| at + at % 2 * count,
            &|at| at ^ 1,
            &|at| at ^ 2,
        ];
        let mut random = fastrand::Rng::with_seed(ty.size().into());
        let mut masks: Vec<Vec<u32>> =
            patterns.iter().map(|pattern| (0..count).map(pattern).collect()).collect();
        for (length, sources) in [(count, 1), (count, 2)]
            .repeat(8)
            .into_iter()
            .chain([(2 * count, 2), (count / 2 + 1, 2)])
        {
            masks.push((0..length).map(|_| random.u32(..sources * count)).collect());
        }
        // A few lanes among those of the second source, where a pattern fits only by their absence.
        for flip in [0, 1].repeat(3) {
            let pairs: Vec<_> = (0..count).map(|_| random.u32(..count) & !1).collect();
            let lane = |at: u32| match random.u32(..3) {
                0 => pairs[at as usize / 2] + ((at % 2) ^ flip),
                _ => count + at,
            };
            masks.push((0..count).map(lane).collect());
        }
        for (mask, second) in
            masks.iter().flat_map(|mask| [(mask, "%b"), (mask, "zeroinitializer")])
        {
            let lanes: Vec<_> =
                mask.iter().map(|lane| format!("i32 {}", lane % (2 * count))).collect();
            let length = mask.len() as u32;
            self.add(
                ty,
                ty.times(length),
                format!(
                    "%r = shufflevector T %a, T {second}, <{length} x i32> <{}>",
                    lanes.join(", ")
                ),
            );
        }
    }

    fn atomics(&mut self, ty: Type) {
        let (before, after) = (
            "%slot = alloca T, align 16; store atomic T %a, ptr %slot seq_cst, align 16",
            "%new = load atomic T, ptr %slot acquire, align 16",
        );
        let operations = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap";
        for result in ["%old", "%new"] {
            self.each(ty, ty, operations, &format!("{before}; %old = atomicrmw OP ptr %slot, T %b seq_cst; {after}; %r = freeze T {result}"));
        }
        let swap = format!("{before}; %p = cmpxchg ptr %slot, T %b, T %c seq_cst acquire; {after}");
        self.add(
            ty,
            ty,
            format!("{swap}; %old = extractvalue {{T, i1}} %p, 0; %r = sub T %new, %old"),
        );
        self.add(ty, int(1), format!("{swap}; %r = extractvalue {{T, i1}} %p, 1"));
    }
}
