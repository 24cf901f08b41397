//! The shape and the weights of a function's control flow, which every later stage consults.

use wyrm_analysis::{Frequencies, Loops};
use wyrm_ir::{Cfg, Dominators, Function, Module};

/// Selection neither adds nor removes blocks, so this describes the machine IR as well.
pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub frequencies: Frequencies,
}

impl Flow {
    pub fn new(module: &Module, function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let frequencies = Frequencies::new(module, function, &cfg, &loops);
        Self { cfg, dominators, loops, frequencies }
    }
}
