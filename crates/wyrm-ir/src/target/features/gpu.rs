//! The processors of GPUs. None has optional features that wyrm uses.

use crate::Unsupported;
use crate::target::Arch;

/// The compute capability that an NVIDIA processor's name stands for: 90 for `sm_90a`.
pub fn compute_capability(cpu: &str) -> Option<u32> {
    const KNOWN: [u32; 15] = [70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121];
    let number = cpu.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()?;
    KNOWN.contains(&number).then_some(number)
}

impl Arch {
    /// Refuses a GPU that wyrm makes no code for.
    pub fn check_gpu(self, cpu: &str) -> Result<(), Unsupported> {
        let (is_known, known) = match self {
            Self::Amdgpu => (cpu == "gfx1100", "gfx1100"),
            Self::Nvptx => (compute_capability(cpu).is_some(), "sm_70 and later"),
            _ => return Ok(()),
        };
        if is_known {
            Ok(())
        } else {
            Err(Unsupported(format!("the processor `{cpu}` (only {known})")))
        }
    }
}
