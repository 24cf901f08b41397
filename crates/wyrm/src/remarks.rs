//! What the optimizer says of its decisions, as diagnostics.

use wyrm_ir::metadata::Field;
use wyrm_ir::{Function, GlobalId, Module};
use wyrm_opt::Remark;

use crate::error::{Diagnostic, Severity};

/// The passes whose remarks are wanted, by name. They come as [`Diagnostic`]s, after the warnings.
///
/// ```
/// let mut options = wyrm::Options::default();
/// options.level = wyrm::OptLevel::O2;
/// options.remarks.done = vec!["inline"];
/// let source = "static int one(void) { return 1; }\nint two(void) { return one() + 1; }";
/// let product = wyrm::compile_with("two.c".as_ref(), source.into(), &options, &mut |all| all)?;
/// assert!(product.diagnostics.starts_with("two.c:2:24: remark: 'one' inlined into 'two'"));
/// # Ok::<(), wyrm::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// Those that are to say what they did.
    pub done: Vec<&'static str>,
    /// Those that are to say what they did not do, and why.
    pub missed: Vec<&'static str>,
}

impl Remarks {
    /// The names of the passes that make remarks.
    pub fn passes() -> impl Iterator<Item = &'static str> {
        wyrm_opt::remarking_passes().into_iter()
    }

    pub(crate) fn are_wanted(&self) -> bool {
        !self.done.is_empty() || !self.missed.is_empty()
    }

    /// `None` if it is not wanted.
    pub(crate) fn diagnostic(
        &self,
        module: &Module,
        (global, f): (GlobalId, &Function),
        remark: &Remark,
    ) -> Option<Diagnostic> {
        let (passes, severity) = match remark.is_missed {
            true => (&self.missed, Severity::Missed),
            false => (&self.done, Severity::Remark),
        };
        passes.contains(&remark.pass).then_some(())?;
        let nodes = &module.metadata.nodes;
        let place = f.debug.location(remark.loc).filter(|it| it.line > 0).and_then(|at| {
            let file = nodes[nodes[at.scope].node(Field::File)?].node(Field::Filename)?;
            Some((nodes[file].as_string()?, (at.line as usize, at.column as usize)))
        });
        let name = String::from_utf8_lossy(&module.globals[global].name);
        Some(Diagnostic {
            severity,
            file: String::from_utf8_lossy(place.map_or(&[], |it| it.0)).into_owned(),
            position: place.map(|it| it.1),
            message: match place {
                Some(_) => remark.message.to_string(),
                None => format!("in @{name}: {}", remark.message),
            },
            name: Some(remark.pass),
        })
    }
}
