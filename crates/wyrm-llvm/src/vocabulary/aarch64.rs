//! The intrinsics `llvm.aarch64.*`. Each stands for one instruction, and is read as inline assembly.

use wyrm_ir::Type;

/// How an instruction takes the intrinsic's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    /// The result and then each operand, in vector registers.
    Plain,
    /// The first operand is also the result.
    Accumulating,
    /// The last operand is an immediate.
    Shift,
    AccumulatingShift,
    /// The result is the first lane of a vector register, with lanes this many times as wide.
    Across(u32),
    /// Structures of this many vectors, which are loaded, stored or used as a table.
    Load(usize),
    Store(usize),
    Table(usize),
    ExtendedTable(usize),
    /// One lane of such structures.
    LoadLane(usize),
    StoreLane(usize),
    /// The last two operands are a vector and one of its lanes.
    ByLane,
    /// The whole template, then its constraints.
    Exact(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    mnemonic: &'static str,
    shape: Shape,
}

/// Names after `aarch64.`, each with `=` and its mnemonic or template if that is not its last part.
#[rustfmt::skip]
const TABLE: &[(Shape, &str, &str)] = &[
    (Shape::Plain, "neon.", "abs addhn addp cls fabd facge facgt faddp fcvtas fcvtau fcvtms fcvtmu fcvtns fcvtnu \
        fcvtps fcvtpu fcvtxn fcvtzs fcvtzu fmax fmaxnm fmaxnmp fmaxp fmin fminnm fminnmp fminp fmulx frecpe frecps \
        frecpx frint32x frint32z frint64x frint64z frsqrte frsqrts pmul pmull raddhn rsubhn sabd saddlp shadd shsub \
        smax smaxp smin sminp smull sqabs sqadd sqdmulh sqdmull sqneg sqrdmulh sqrshl sqshl sqsub sqxtn sqxtun srhadd \
        srshl sshl subhn uabd uaddlp uhadd uhsub umax umaxp umin uminp umull uqadd uqrshl uqshl uqsub uqxtn urecpe \
        urhadd urshl ursqrte ushl scalar.sqxtn scalar.sqxtun scalar.uqxtn sqdmulls.scalar=sqdmull vcvtfp2hf=fcvtn \
        vcvthf2fp=fcvtl"),
    (Shape::Plain, "", "sisd.fabd sisd.fcvtxn frint32x frint32z frint64x frint64z"),
    (Shape::Plain, "crypto.", "aesmc aesimc sha1h rax1"),
    (Shape::Accumulating, "neon.", "sdot udot usdot smmla ummla usmmla sqrdmlah sqrdmlsh suqadd usqadd"),
    (Shape::Accumulating, "crypto.", "aese aesd sha1su0 sha1su1 sha256su0 sha256su1 sha512su0 sha512su1"),
    (Shape::Shift, "neon.", "rshrn sqshrn uqshrn sqshrun sqrshrn uqrshrn sqrshrun sqshlu vcvtfp2fxs=fcvtzs \
        vcvtfp2fxu=fcvtzu vcvtfxs2fp=scvtf vcvtfxu2fp=ucvtf"),
    (Shape::Shift, "crypto.", "xar"),
    (Shape::AccumulatingShift, "neon.", "vsli=sli vsri=sri"),
    (Shape::Across(1), "neon.", "saddv=addv uaddv=addv smaxv sminv umaxv uminv faddv fmaxv fminv fmaxnmv fminnmv"),
    (Shape::Across(2), "neon.", "saddlv uaddlv"),
    (Shape::Load(2), "neon.", "ld2 ld2r ld1x2=ld1"),
    (Shape::Load(3), "neon.", "ld3 ld3r ld1x3=ld1"),
    (Shape::Load(4), "neon.", "ld4 ld4r ld1x4=ld1"),
    (Shape::Store(2), "neon.", "st2 st1x2=st1"),
    (Shape::Store(3), "neon.", "st3 st1x3=st1"),
    (Shape::Store(4), "neon.", "st4 st1x4=st1"),
    (Shape::LoadLane(2), "neon.", "ld2lane=ld2"),
    (Shape::LoadLane(3), "neon.", "ld3lane=ld3"),
    (Shape::LoadLane(4), "neon.", "ld4lane=ld4"),
    (Shape::StoreLane(2), "neon.", "st2lane=st2"),
    (Shape::StoreLane(3), "neon.", "st3lane=st3"),
    (Shape::StoreLane(4), "neon.", "st4lane=st4"),
    (Shape::ByLane, "neon.", "sqdmulh.lane=sqdmulh sqdmulh.laneq=sqdmulh sqrdmulh.lane=sqrdmulh sqrdmulh.laneq=sqrdmulh"),
    (Shape::Table(1), "neon.", "tbl1=tbl"),
    (Shape::Table(2), "neon.", "tbl2=tbl"),
    (Shape::Table(3), "neon.", "tbl3=tbl"),
    (Shape::Table(4), "neon.", "tbl4=tbl"),
    (Shape::ExtendedTable(1), "neon.", "tbx1=tbx"),
    (Shape::ExtendedTable(2), "neon.", "tbx2=tbx"),
    (Shape::ExtendedTable(3), "neon.", "tbx3=tbx"),
    (Shape::ExtendedTable(4), "neon.", "tbx4=tbx"),
    (Shape::Exact("${0:w}, ${1:w}, ${2:w} =r,r,r"), "", "crc32b crc32h crc32w crc32cb crc32ch crc32cw"),
    (Shape::Exact("${0:w}, ${1:w}, $2 =r,r,r"), "", "crc32x crc32cx"),
    (Shape::Exact("${0:w}, ${1:w} =r,r"), "", "cls"),
    (Shape::Exact("$0, $1 =r,r"), "", "cls64=cls"),
    (Shape::Exact("${0:w}, ${1:d} =r,w"), "", "fjcvtzs"),
    (Shape::Exact("$0 n,~{memory}"), "", "hint dmb dsb isb"),
    (Shape::Exact(" ~{memory}"), "", "clrex"),
    (Shape::Exact("${0:q}, ${2:s}, $3.4s =w,0,w,w"), "crypto.", "sha1c sha1m sha1p"),
    (Shape::Exact("${0:q}, ${2:q}, $3.4s =w,0,w,w"), "crypto.", "sha256h sha256h2"),
    (Shape::Exact("${0:q}, ${2:q}, $3.2d =w,0,w,w"), "crypto.", "sha512h sha512h2"),
    (Shape::Exact("$0.16b, $1.16b, $2.16b, $3.16b =w,w,w,w"), "crypto.", "eor3s=eor3 eor3u=eor3 bcaxs=bcax bcaxu=bcax"),
    (Shape::Exact("$0.1q, $1.1d, $2.1d =w,w,w"), "neon.", "pmull64=pmull"),
];

/// The first of the consecutive registers that hold a structure.
const FIRST_IN_LIST: usize = 20;

impl Instruction {
    /// From a name without `llvm.aarch64.`, which may end in the suffixes of types.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.iter().find_map(|&(shape, prefix, entries)| {
            let name = name.strip_prefix(prefix)?;
            entries.split_whitespace().find_map(|entry| {
                let (own, mnemonic) =
                    entry.split_once('=').unwrap_or((entry, entry.rsplit('.').next()?));
                let is_type = |part: &str| part.ends_with(|it: char| it.is_ascii_digit());
                let mut suffixes = name.strip_prefix(own)?.split('.');
                (suffixes.next() == Some("") && suffixes.all(is_type))
                    .then_some(Self { mnemonic, shape })
            })
        })
    }

    /// Whether the last operand is a number in the instruction, or a vector of copies of one.
    pub fn has_immediate(self) -> bool {
        matches!(self.shape, Shape::Shift | Shape::AccumulatingShift)
    }

    /// The template and the constraints, given the type of the result or of each of its members.
    pub fn assembly(self, result: Type, operands: &[Type]) -> Option<(String, String)> {
        let (mnemonic, first, last) = (self.mnemonic, operands.first().copied(), operands.len());
        let list = |count: usize, ty| {
            format!("{{v{FIRST_IN_LIST}.{0}-v{1}.{0}}}", arrangement(ty), FIRST_IN_LIST + count - 1)
        };
        let fixed = |count, mark| {
            (0..count).map(|it| format!("{mark}{{v{}}},", FIRST_IN_LIST + it)).collect::<String>()
        };
        // A vector of one lane has nothing to interleave.
        let interleaved = |ty: Type| match mnemonic.strip_suffix(['2', '3', '4']) {
            Some(stem) if ty.lanes() == 1 => format!("{stem}1"),
            _ => mnemonic.to_owned(),
        };
        let lanes = arrangement(result);
        Some(match self.shape {
            Shape::Exact(text) => {
                text.rsplit_once(' ').map(|(it, all)| (format!("{mnemonic} {it}"), all.into()))?
            }
            Shape::Across(widening) => across(mnemonic, first?, widening, result),
            Shape::Load(count) => (
                format!("{} {}, [${count}]", interleaved(result), list(count, result)),
                fixed(count, "=") + "r,~{memory}",
            ),
            Shape::Store(count) => (
                format!("{} {}, [${count}]", interleaved(first?), list(count, first?)),
                fixed(count, "") + "r,~{memory}",
            ),
            Shape::LoadLane(count) | Shape::StoreLane(count) => {
                let outputs = if self.shape == Shape::LoadLane(count) { count } else { 0 };
                let (lane, index) = (letter(first?.scalar_bits()), outputs + count);
                let list =
                    format!("{{v{FIRST_IN_LIST}.{lane}-v{}.{lane}}}", FIRST_IN_LIST + count - 1);
                let constraints = fixed(outputs, "=") + &fixed(count, "") + "n,r,~{memory}";
                (format!("{mnemonic} {list}[${index}], [${}]", index + 1), constraints)
            }
            Shape::ByLane => {
                let lane = letter(result.scalar_bits());
                (format!("{mnemonic} $0.{lanes}, $1.{lanes}, $2.{lane}[$3]"), "=w,w,x,n".into())
            }
            Shape::Table(count) => (
                format!("tbl $0.{lanes}, {}, ${last}.{lanes}", list(count, first?)),
                format!("=w,{}w", fixed(count, "")),
            ),
            Shape::ExtendedTable(count) => (
                format!("tbx $0.{lanes}, {}, ${last}.{lanes}", list(count, *operands.get(1)?)),
                format!("=w,0,{}w", fixed(count, "")),
            ),
            _ => {
                let is_tied = matches!(self.shape, Shape::Accumulating | Shape::AccumulatingShift);
                let (mut template, mut constraints) =
                    (format!("{mnemonic} {}", operand(0, result)), "=w".to_owned());
                for (&ty, number) in operands.iter().zip(1..) {
                    let (text, code) = match number {
                        1 if is_tied => (String::new(), ",0"),
                        _ if number == last && self.has_immediate() => {
                            (format!(", #${number}"), ",n")
                        }
                        _ => (format!(", {}", operand(number, ty)), ",w"),
                    };
                    (template, constraints) = (template + &text, constraints + code);
                }
                (template, constraints)
            }
        })
    }
}

/// Instructions across a vector exist only for four lanes or more, and for floats not for sums.
fn across(mnemonic: &str, vector: Type, widening: u32, result: Type) -> (String, String) {
    let (lanes, stem) = (arrangement(vector), mnemonic.trim_end_matches('v'));
    let total = vector.scalar_bits() * widening;
    let scalar = format!("${{0:{}}}", letter(total));
    let template = match (vector.lanes(), mnemonic) {
        (4, "faddv") => format!("faddp $0.4s, $1.4s, $1.4s\nfaddp {scalar}, $0.2s"),
        (2, _) if widening == 2 => format!("{stem}p $0.1d, $1.2s"),
        (2, _) if vector.scalar() == Type::I32 => format!("{stem}p $0.2s, $1.2s, $1.2s"),
        (2, _) => format!("{stem}p {scalar}, $1.{lanes}"),
        _ => format!("{mnemonic} {scalar}, $1.{lanes}"),
    };
    // A signed result that is narrower than its type is extended.
    let spare = result.bits().saturating_sub(total);
    let extension = format!("\nshl $0.2s, $0.2s, #{spare}\nsshr $0.2s, $0.2s, #{spare}");
    (template + if spare > 0 && mnemonic.starts_with('s') { &extension } else { "" }, "=w,w".into())
}

fn letter(bits: u32) -> &'static str {
    ["b", "h", "s", "d", "q"][((bits / 8).max(1).ilog2() as usize).min(4)]
}

fn arrangement(ty: Type) -> String {
    format!("{}{}", ty.lanes(), letter(ty.scalar_bits()))
}

fn operand(number: usize, ty: Type) -> String {
    match ty.lanes() {
        1 => format!("${{{number}:{}}}", letter(ty.scalar_bits())),
        _ => format!("${number}.{}", arrangement(ty)),
    }
}
