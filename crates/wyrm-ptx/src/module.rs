//! A PTX file: its version, then declarations and variables, which must precede their uses, and
//! then the functions.

use wyrm_dwarf::Sources;
use wyrm_ir::target::{compute_capability, space};
use wyrm_ir::{Data, GlobalId, GlobalKind, IdSet, Module, RelocationTarget, Unsupported};

use crate::function::Compiled;
use crate::names;
use crate::signature::Interface;

const DEFAULT_PROCESSOR: &str = "sm_70";

/// The oldest PTX that knows a processor, so that old drivers can read the file.
fn version(cpu: &str) -> &'static str {
    match compute_capability(cpu).unwrap_or_default() {
        88 | 110 => "9.0",
        103 | 121 => "8.8",
        _ if cpu.ends_with('f') => "8.8",
        120 => "8.7",
        100.. => "8.6",
        _ if cpu.ends_with('a') => "8.0",
        89 | 90 => "7.8",
        87 => "7.4",
        86 => "7.1",
        80 => "7.0",
        _ => "6.3",
    }
}

/// `cpu` is what the options say. Without it, the functions' own attributes decide.
pub fn write_module(
    module: &Module,
    functions: &[(GlobalId, Compiled)],
    cpu: Option<&str>,
    sources: Option<&Sources>,
) -> Result<Vec<u8>, Unsupported> {
    if !(module.assembly.is_empty()
        && module.constructors.is_empty()
        && module.destructors.is_empty())
    {
        return Err(Unsupported(
            "module-level assembly, constructors and destructors in PTX".into(),
        ));
    }
    let named =
        functions.iter().filter_map(|&(id, _)| module.signature_of(id)?.attrs.string("target-cpu"));
    let cpu = cpu.or(named.max_by_key(|cpu| compute_capability(cpu))).unwrap_or(DEFAULT_PROCESSOR);
    module.target.arch.check_gpu(cpu)?;
    let mut text = format!(".version {}\n.target {cpu}\n.address_size 64\n\n", version(cpu));
    for (number, file) in sources.iter().flat_map(|it| it.paths()).enumerate() {
        let name = String::from_utf8_lossy(&file)
            .replace(|it: char| it.is_control() || "\"\\".contains(it), "?");
        text += &format!(".file {} \"{name}\"\n", number + 1);
    }

    let mut needed = IdSet::with_capacity(module.globals.len());
    for &id in functions.iter().flat_map(|(_, function)| &function.references) {
        needed.insert(id);
    }
    let variables = variables_in_order(module, &mut needed)?;
    for id in needed.iter().filter(|&id| module.globals[id].as_variable().is_none()) {
        text += &(Interface::of(module, id)?.heading(module, id)? + ";\n");
    }
    for id in variables {
        text += &variable(module, id)?;
    }
    if functions.iter().any(|(_, function)| function.has_dynamic_shared) {
        text += &format!(".extern .shared .align 128 .b8 {}[];\n", names::DYNAMIC_SHARED);
    }
    text.extend(functions.iter().flat_map(|(_, function)| ["\n", &function.text]));
    Ok(text.into_bytes())
}

/// The variables to write, each after those that its initializer names, which join `needed`.
fn variables_in_order(
    module: &Module,
    needed: &mut IdSet<GlobalId>,
) -> Result<Vec<GlobalId>, Unsupported> {
    let is_wanted = |&id: &GlobalId| module.globals[id].is_emitted() || needed.contains(id);
    let roots: Vec<_> = module.globals.ids().filter(is_wanted).collect();
    let [mut entered, mut done] = [(); 2].map(|()| IdSet::with_capacity(module.globals.len()));
    let (mut order, mut stack) =
        (Vec::new(), Vec::from_iter(roots.into_iter().rev().map(|id| (id, false))));
    while let Some((id, is_ready)) = stack.pop() {
        let variable = match &module.globals[id].kind {
            GlobalKind::Variable(variable) => variable,
            GlobalKind::Function(_) => continue,
            _ => return Err(Unsupported("an alias in PTX".into())),
        };
        if is_ready {
            done.insert(id);
            order.push(id);
        } else if entered.insert(id) {
            stack.push((id, true));
            for other in variable.initializer.iter().flat_map(Data::references) {
                needed.insert(other);
                stack.push((other, false));
            }
        } else if !done.contains(id) {
            return Err(Unsupported("variables whose initializers form a cycle in PTX".into()));
        }
    }
    Ok(order)
}

fn variable(module: &Module, id: GlobalId) -> Result<String, Unsupported> {
    let global = &module.globals[id];
    let variable = global.as_variable().expect("only variables are ordered");
    let (linkage, name) = (names::linkage(module, id), names::symbol(module, id)?);
    let data =
        variable.initializer.as_ref().filter(|data| global.is_emitted() && !data.is_undefined);
    let place = match global.address_space {
        _ if global.thread_local.is_some() => {
            return Err(Unsupported(format!("the thread-local `{name}` on a GPU")));
        }
        space::LOCAL if data.is_some() => {
            return Err(Unsupported(format!("an initializer for `{name}` in shared memory")));
        }
        space::GENERIC => ".global",
        other => names::state_space(other)?,
    };
    let data = data.filter(|data| !data.is_zero());
    let element = if data.is_some_and(|data| !data.relocations.is_empty()) { 8 } else { 1 };
    let align = global.align.unwrap_or(module.types.align(variable.ty)).bytes().max(element);
    let length = match module.types.alloc_size(variable.ty).div_ceil(element) {
        0 if !global.is_emitted() => String::new(),
        length => length.max(1).to_string(),
    };
    let values = data.map(|data| values(module, data, element)).transpose()?;
    let initializer =
        values.map_or(String::new(), |values| format!(" = {{{}}}", values.join(", ")));
    Ok(format!(
        "{linkage}{place} .align {align} .u{} {name}[{length}]{initializer};\n",
        8 * element
    ))
}

/// The elements of an initializer, up to the last that is not zero.
fn values(module: &Module, data: &Data, element: u64) -> Result<Vec<String>, Unsupported> {
    let end =
        data.relocations.last().map_or(0, |last| last.offset + 1).max(data.bytes.len() as u64);
    let value = |at: u64| match data.relocations_in(at, element) {
        [] => Ok((0..element)
            .rfold(0, |value, index| value << 8 | u64::from(data.byte(at + index)))
            .to_string()),
        // Only in global memory is an address the same as its generic form.
        [only]
            if let RelocationTarget::Global(target) = only.target
                && (only.offset, only.size, only.relative_to) == (at, 8, None)
                && module.globals[target].address_space <= space::GLOBAL =>
        {
            let addend = if only.addend == 0 { String::new() } else { format!("+{}", only.addend) };
            Ok(format!("{}{addend}", names::symbol(module, target)?))
        }
        _ => Err(Unsupported("an initializer with this kind of address in PTX".into())),
    };
    (0..end).step_by(element as usize).map(value).collect()
}
