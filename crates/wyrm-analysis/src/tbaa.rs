//! Type-based alias analysis.
//!
//! Two accesses can overlap only if one's base type is found on the way from the other's base
//! type down through the accessed fields and then up to the root.

use wyrm_ir::{Module, TbaaTag, TbaaTypeId};

enum Search {
    /// The types meet, and the accesses may or may not be to the same member.
    Met {
        overlap: bool,
    },
    Root(TbaaTypeId),
}

pub(crate) fn may_overlap(module: &Module, a: TbaaTag, b: TbaaTag) -> bool {
    match search(module, a, b) {
        Search::Met { overlap } => overlap,
        Search::Root(first) => match search(module, b, a) {
            Search::Met { overlap } => overlap,
            // Different roots are different type systems, which say nothing of each other.
            Search::Root(second) => first != second,
        },
    }
}

fn search(module: &Module, outer: TbaaTag, inner: TbaaTag) -> Search {
    let (mut ty, mut offset) = (outer.base, outer.offset);
    while ty != inner.base {
        let members = &module.tbaa_types[ty].members;
        let after = members.partition_point(|&(start, _)| start <= offset);
        let Some(&(start, member)) = members[..after].last() else { return Search::Root(ty) };
        (ty, offset) = (member, offset - start);
    }
    let overlap = offset == inner.offset || ty == outer.access || inner.base == inner.access;
    Search::Met { overlap }
}
