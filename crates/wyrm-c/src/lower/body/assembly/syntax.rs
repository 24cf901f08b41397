//! Translates GCC's notation for templates and constraints into LLVM's.

use wyrm_ir::target::Arch;

/// What a constraint asks for.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Constraint {
    /// All codes, in LLVM's spelling and without modifiers.
    pub codes: String,
    /// The same without those for memory and constants.
    pub register_codes: String,
    pub allows_memory: bool,
    /// `+`
    pub is_read: bool,
    /// `&`
    pub is_early: bool,
    /// The output whose place this input shares.
    pub tied_to: Option<usize>,
}

impl Constraint {
    pub fn parse(text: &str, arch: Arch) -> Self {
        let mut constraint = Self::default();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '@' => rest.len(),
                '#' => rest.find(',').unwrap_or(rest.len()),
                '0'..='9' => rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()),
                'Y' | 'W' if arch == Arch::X86_64 && rest.is_char_boundary(2) => 2,
                'U' if arch == Arch::AArch64 && rest.is_char_boundary(3) => 3,
                _ => first.len_utf8(),
            };
            let code;
            (code, rest) = rest.split_at(length);
            match (arch, code) {
                _ if is_memory(arch, code.as_bytes()) => constraint.add('m', "m"),
                (Arch::X86_64, _) => constraint.add(first, code),
                (_, "S") => constraint.codes.push('S'),
                _ if first.is_ascii_lowercase() && !"gimnos".contains(first) => {
                    constraint.add('r', code)
                }
                _ => constraint.add(first, code),
            }
        }
        constraint
    }

    fn add(&mut self, first: char, code: &str) {
        self.is_read |= first == '+';
        self.is_early |= first == '&';
        self.allows_memory |= "moV<>gX".contains(first);
        let register = match first {
            '=' | '+' | '&' | '%' | '*' | '?' | '!' | '#' | '<' | '>' | ' ' => return,
            ',' => return self.codes.push('|'),
            'g' => {
                self.codes.push_str("im");
                "r".to_owned()
            }
            '@' => format!("{{{code}}}"),
            'a'..='d' => format!("{{{first}x}}"),
            'S' => "{si}".to_owned(),
            'D' => "{di}".to_owned(),
            't' => "{st}".to_owned(),
            'u' => "{st(1)}".to_owned(),
            'Y' => format!("^{code}"),
            'W' => return self.codes.push_str(&format!("^{code}")),
            'm' | 'o' | 'V' | 'i' | 'n' | 's' | 'e' | 'C' | 'E'..='O' | 'Z' => {
                return self.codes.push(first);
            }
            _ => {
                self.tied_to = self.tied_to.or(code.parse().ok());
                code.to_owned()
            }
        };
        self.codes.push_str(&register);
        self.register_codes.push_str(&register);
    }
}

/// Whether a code is one of a machine's own for memory that a plain register addresses.
fn is_memory(arch: Arch, code: &[u8]) -> bool {
    matches!((arch, code), (Arch::AArch64, b"Q" | b"Ump") | (Arch::RiscV64, b"A"))
}

/// Rewrites `%0` as `$0` and so on. Fails on a `%` that nothing known follows.
pub fn template(mut text: &[u8], is_extended: bool, arch: Arch) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(text.len() + 8);
    while let Some((&first, rest)) = text.split_first() {
        text = rest;
        match (first, rest) {
            (b'$', _) => out.extend(b"$$"),
            _ if !is_extended => out.push(first),
            // Only x86 has two syntaxes to choose between.
            (b'{' | b'|' | b'}', _) if arch != Arch::X86_64 => out.push(first),
            (b'{', _) => out.extend(b"$("),
            (b'|', _) => out.extend(b"$|"),
            (b'}', _) => out.extend(b"$)"),
            (b'%', &[escaped @ (b'%' | b'{' | b'|' | b'}'), ref rest @ ..]) => {
                out.push(escaped);
                text = rest;
            }
            (b'%', [b'=', rest @ ..]) => {
                out.extend(b"${:uid}");
                text = rest;
            }
            (b'%', _) => {
                let (modifier, rest) = rest.split_at(rest.first()?.is_ascii_alphabetic().into());
                let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let number;
                (number, text) = rest.split_at(Some(digits).filter(|&digits| digits > 0)?);
                match modifier {
                    [] => out.extend([b"$", number].concat()),
                    _ => out.extend([b"${", number, b":", modifier, b"}"].concat()),
                }
            }
            _ => out.push(first),
        }
    }
    Some(out)
}
