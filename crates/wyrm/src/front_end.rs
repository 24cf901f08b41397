//! Gives an input to the front end of its language.

use std::path::Path;

use crate::Product;
use crate::error::Error;
use crate::options::Language;
use crate::stages::{Finish, Stages};
use crate::threads::{self, Grant};

impl Stages<'_> {
    /// Reads an input in any language. If that makes a program, `finish` makes the output of it.
    pub fn compile(
        self,
        path: &Path,
        input: Vec<u8>,
        grant: Grant,
        finish: Finish,
    ) -> Result<Product, Error> {
        let language = self.options.language.or_else(|| Language::of_file(path));
        let product = match language.unwrap_or(Language::Ir) {
            Language::Assembly => {
                threads::with_stack(threads::STACK_BYTES, || self.assemble(path, input))
            }
            #[cfg(feature = "llvm")]
            Language::Ir => {
                let count = threads::count(self.options, threads::work_of_ir(&input), grant);
                let bytes = threads::with_threads(count, threads::STACK_BYTES, |parallel| {
                    finish(self, self.read(&input, parallel)?, parallel)
                })?;
                Ok(Product::from(bytes).with(self.judge_calls(path)?))
            }
            #[cfg(not(feature = "llvm"))]
            Language::Ir => Err(Error::left_out("LLVM IR")),
            #[cfg(feature = "c")]
            language => threads::with_stack(wyrm_c::STACK_BYTES, || {
                crate::c::compile(self, path, input, language, grant, finish)
            }),
            #[cfg(not(feature = "c"))]
            _ => Err(Error::left_out("C")),
        };
        Ok(self.with_reports(product?))
    }
}
