//! `__builtin_cpu_supports` and `__builtin_cpu_is`, which read what libgcc found out at start-up.
//!
//! `__cpu_model` has four words: the vendor, the type, the subtype and the first 32 features.
//! `__cpu_features2` has the later features.

use wyrm_preprocess::Span;

use crate::ast::{BinaryOp, ExprId};
use crate::check::Checker;
use crate::types::{Length, Type, TypeKind};

/// Runs of features with consecutive numbers, each with its first number.
const FEATURES: &[(u32, &str)] = &[
    (0, "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f"),
    (16, "bmi bmi2 aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi"),
    (27, "avx512ifma avx5124vnniw avx5124fmaps avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq"),
    (34, "avx512vnni avx512bitalg avx512bf16 avx512vp2intersect"),
    (40, "adx"),
    (43, "clflushopt clwb"),
    (46, "cx16"),
    (49, "f16c fsgsbase"),
    (57, "lzcnt movbe"),
    (66, "prfchw"),
    (68, "rdpid rdrnd rdseed rtm"),
    (74, "sha"),
    (78, "vaes"),
    (81, "xsave"),
    (93, "avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4"),
];

/// Likewise, for each of the first three words.
const MODELS: [&[(u32, &str)]; 3] = [
    &[(1, "intel amd")],
    &[(1, "atom core2 corei7 amdfam10h amdfam15h"), (10, "amdfam17h"), (15, "amdfam19h")],
    &[
        (1, "nehalem westmere sandybridge"),
        (11, "znver1 ivybridge haswell broadwell skylake skylake-avx512"),
        (18, "icelake-client icelake-server znver2"),
        (24, "sapphirerapids alderlake znver3"),
        (29, "znver4"),
    ],
];

fn number_of(name: &[u8], runs: &[(u32, &str)]) -> Option<u32> {
    let mut all = runs.iter().flat_map(|&(first, names)| (first..).zip(names.split(' ')));
    all.find(|(_, it)| it.as_bytes() == name).map(|(number, _)| number)
}

impl Checker<'_, '_> {
    pub(super) fn cpu_supports(&mut self, feature: ExprId, span: Span) -> Option<ExprId> {
        let Some(number) = number_of(self.string_text(feature).unwrap_or_default(), FEATURES)
        else {
            self.error(
                self.span_of(feature),
                "unsupported feature string for '__builtin_cpu_supports'",
            );
            return None;
        };
        let word = match number / 32 {
            0 => self.processor_word("__cpu_model", 3, span),
            later => self.processor_word("__cpu_features2", later - 1, span),
        };
        let mask = self.integer(1 << (number % 32), Type::UINT, span);
        let masked = self.binary(BinaryOp::And, word, mask, span);
        Some(self.convert(masked, Type::BOOL))
    }

    pub(super) fn cpu_is(&mut self, model: ExprId, span: Span) -> Option<ExprId> {
        let name = self.string_text(model).unwrap_or_default();
        let found = (0..).zip(MODELS).find_map(|(word, runs)| Some((word, number_of(name, runs)?)));
        let Some((word, number)) = found else {
            self.error(self.span_of(model), "unsupported processor name for '__builtin_cpu_is'");
            return None;
        };
        let word = self.processor_word("__cpu_model", word, span);
        let number = self.integer(number.into(), Type::UINT, span);
        let is_same = self.binary(BinaryOp::Equal, word, number, span);
        Some(self.convert(is_same, Type::BOOL))
    }

    fn processor_word(&mut self, variable: &str, index: u32, span: Span) -> ExprId {
        let words = self.unit.types.add(TypeKind::Array(Type::UINT, Length::Unknown));
        let words = self.run_time_symbol(variable, words, span);
        let index = self.integer(index.into(), Type::INT, span);
        self.subscript(words, index, span)
    }
}
