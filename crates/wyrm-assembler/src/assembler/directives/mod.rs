//! The directives that all machines share, one module for each family.

mod conditions;
mod data;
pub(crate) mod frames;
pub(crate) mod lines;
pub(crate) mod macros;
mod sections;
pub(crate) mod symbols;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustc_apfloat::ieee::{Double, Half, Single, X87DoubleExtended};
use wyrm_object::{Binding, Visibility};

use crate::assembler::{Assembler, Flow};
use crate::error::{Fault, show};
use crate::scanner::Scanner;
use crate::source::Reader;

impl Assembler<'_> {
    pub(crate) fn directive<'t>(
        &mut self,
        name: &[u8],
        scanner: &mut Scanner<'t>,
        reader: &mut Reader<'t>,
    ) -> Result<Flow, Fault> {
        match name {
            b".byte" | b".1byte" | b".dc.b" => self.integers(scanner, 1),
            b".short" | b".hword" | b".value" | b".2byte" | b".dc.w" => self.integers(scanner, 2),
            b".long" | b".int" | b".4byte" | b".dc.l" => self.integers(scanner, 4),
            b".quad" | b".xword" | b".dword" | b".8byte" | b".dc.a" => self.integers(scanner, 8),
            b".word" => self.integers(scanner, self.conventions.word_size),
            b".octa" => self.list(scanner, Self::octa),
            b".uleb128" => self.list(scanner, |this, scanner| this.leb128(scanner, false)),
            b".sleb128" => self.list(scanner, |this, scanner| this.leb128(scanner, true)),
            b".hfloat" => self.list(scanner, Self::float::<Half>),
            b".float" | b".single" => self.list(scanner, Self::float::<Single>),
            b".double" => self.list(scanner, Self::float::<Double>),
            b".tfloat" => self.list(scanner, Self::float::<X87DoubleExtended>),
            b".ascii" => self.strings(scanner, 1, false),
            b".asciz" | b".string" | b".string8" => self.strings(scanner, 1, true),
            b".string16" => self.strings(scanner, 2, true),
            b".string32" => self.strings(scanner, 4, true),
            b".inst" => self.list(scanner, Self::raw_instruction),
            b".ltorg" | b".pool" => self.write_pool(),
            b".zero" | b".skip" | b".space" => self.space(scanner),
            b".fill" => self.fill_directive(scanner),
            b".nops" => self.nops(scanner),
            b".org" => self.origin(scanner),
            b".incbin" => self.include_bytes(scanner),
            b".align" => self.align(scanner, self.conventions.align_is_logarithm, 1),
            b".balign" => self.align(scanner, false, 1),
            b".balignw" => self.align(scanner, false, 2),
            b".balignl" => self.align(scanner, false, 4),
            b".p2align" => self.align(scanner, true, 1),
            b".p2alignw" => self.align(scanner, true, 2),
            b".p2alignl" => self.align(scanner, true, 4),

            b".text" | b".data" | b".bss" => self.standard_section(name, scanner),
            b".section" => self.section(scanner),
            b".subsection" => self.subsection(scanner),
            b".pushsection" => self.push_section(scanner),
            b".popsection" => self.pop_section(),
            b".previous" => self.previous_section(),
            b".ident" => self.identify(scanner),

            b".globl" | b".global" => self.bind(scanner, Binding::Global),
            b".weak" => self.bind(scanner, Binding::Weak),
            b".local" => self.bind(scanner, Binding::Local),
            b".hidden" => self.set_visibility(scanner, Visibility::Hidden),
            b".internal" => self.set_visibility(scanner, Visibility::Internal),
            b".protected" => self.set_visibility(scanner, Visibility::Protected),
            b".type" => self.symbol_type(scanner),
            b".size" => self.symbol_size(scanner),
            b".set" | b".equ" => self.set(scanner),
            b".unreq" => self.forget_register(scanner),
            b".equiv" => self.set_once(scanner),
            b".weakref" => self.weak_reference(scanner),
            b".comm" | b".common" => self.common(scanner, false),
            b".lcomm" => self.common(scanner, true),
            b".symver" => self.symbol_version(scanner),

            b".file" => self.file(scanner),
            b".loc" => self.line(scanner),
            [b'.', b'c', b'f', b'i', b'_', rest @ ..] => self.frame_directive(rest, scanner),

            b".else" | b".elseif" => self.leave_branch(name, scanner, reader),
            b".endif" => self.close_condition().map(drop),
            [b'.', b'i', b'f', test @ ..] => self.open_condition(test, scanner, reader),
            b".macro" => self.define_macro(scanner, reader),
            b".purgem" => self.macros.remove(scanner.word()),
            b".rept" | b".rep" => return self.repeat(scanner, reader),
            b".irp" | b".irpc" => return self.repeat_for_each(name == b".irpc", scanner, reader),
            b".exitm" => return self.macros.leave(),
            b".endm" | b".endmacro" | b".endr" => Err(format!("{} closes nothing", show(name))),
            b".include" => return self.include(scanner),
            b".end" => return Ok(Flow::End),
            b".err" | b".error" | b".abort" => Err(message(name, scanner)?),
            b".warning" => self.warn(message(name, scanner)?),

            // These only declare what is assumed anyway, give hints, or shape a listing.
            b".extern" | b".addrsig" | b".addrsig_sym" | b".cg_profile" | b".noaltmacro"
            | b".func" | b".endfunc" | b".list" | b".nolist" | b".title" | b".sbttl"
            | b".eject" | b".psize" => {
                scanner.take_rest();
                Ok(())
            }
            _ => {
                let unknown = || Err(format!("unsupported directive {}", show(name)));
                self.machine.directive(name, scanner, self).unwrap_or_else(unknown)
            }
        }
        .map(|()| Flow::Continue)
    }

    /// Reads any number of items with commas between them.
    #[inline]
    fn list(
        &mut self,
        scanner: &mut Scanner<'_>,
        item: impl Fn(&mut Self, &mut Scanner<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut has_more = scanner.peek().is_some();
        while has_more {
            item(self, scanner)?;
            has_more = scanner.eat(b',');
        }
        Ok(())
    }

    /// Reads a comma and a constant, either of which may be left out.
    fn optional(&mut self, scanner: &mut Scanner<'_>) -> Result<Option<i64>, Fault> {
        let is_given = scanner.eat(b',') && !scanner.is_at_item_end();
        is_given.then(|| self.constant(scanner)).transpose()
    }

    fn include(&mut self, scanner: &mut Scanner<'_>) -> Result<Flow, Fault> {
        let (name, text) = self.load(scanner)?;
        self.macros.charge(text.len())?;
        self.read_file(&name, text)
    }

    /// Reads a file's name, and returns its path and contents.
    fn load(&mut self, scanner: &mut Scanner<'_>) -> Result<(Vec<u8>, Vec<u8>), Fault> {
        let name = scanner.string()?;
        let folders = self.options.include_paths.iter().map(|folder| &**folder);
        let mut paths =
            [Path::new("")].into_iter().chain(folders).map(|it| it.join(OsStr::from_bytes(&name)));
        let path = paths.find(|path| path.is_file());
        let path = path.ok_or_else(|| format!("cannot find the file {}", show(&name)))?;
        let text = std::fs::read(&path)
            .map_err(|error| format!("cannot read {}: {error}", show(&name)))?;
        let name = path.as_os_str().as_bytes().to_vec();
        self.files.insert(path);
        Ok((name, text))
    }
}

/// The string after `.error` or `.warning`.
fn message(directive: &[u8], scanner: &mut Scanner<'_>) -> Result<String, Fault> {
    Ok(match scanner.peek() {
        Some(_) => String::from_utf8_lossy(&scanner.string()?).into_owned(),
        None => format!("{} was reached", show(directive)),
    })
}
