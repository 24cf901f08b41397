//! A caller with more calls than its growth limit has room for gets the most valuable ones.

use std::fmt::Write;

use crate::Outcome;
use crate::optimizer::optimize;

const CALLS: usize = 3000;

pub fn check() -> Outcome {
    let mut source = "@cell = global i32 0\n".to_owned();
    for (name, stores) in [("tiny", 1), ("hot", 40), ("plain", 40)] {
        let body = "store volatile i32 0, ptr @cell\n".repeat(stores);
        writeln!(source, "define void @{name}() {{\n{body}ret void\n}}")?;
    }
    let plain = "call void @plain()\n".repeat(CALLS / 2);
    writeln!(source, "define void @caller(i1 %again) {{\n{plain}br label %loop\nloop:")?;
    writeln!(source, "call void @hot()\nbr i1 %again, label %loop, label %end\nend:")?;
    writeln!(source, "call void @tiny()\n{plain}ret void\n}}")?;

    let text = wyrm_llvm::print(&optimize(&source, "inline")?.after);
    match ["tiny", "hot", "plain"].map(|name| text.matches(&format!("call void @{name}(")).count())
    {
        [0, 0, 1..CALLS] => Ok(()),
        left => Err(format!("these many calls were left: {left:?}").into()),
    }
}
