//! The linker scripts that stand in for libraries, such as glibc's `libm.so`:
//!
//! ```text
//! GROUP ( /lib/libm.so.6 AS_NEEDED ( /lib/libmvec.so.1 ) )
//! ```

#[derive(Debug, PartialEq)]
pub struct Input<'a> {
    /// A path, or `-l` and a library's name.
    pub name: &'a str,
    /// It is within `AS_NEEDED`.
    pub is_optional: bool,
    /// It is within `GROUP`.
    pub is_grouped: bool,
}

/// `None` if the text is anything more than a list of inputs.
pub fn inputs(text: &str) -> Option<Vec<Input<'_>>> {
    let is_separator = |it: char| it.is_whitespace() || it == ',';
    let (mut inputs, mut commands, mut rest) = (Vec::new(), Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(is_separator);
        if rest.is_empty() {
            return (commands.is_empty() && !inputs.is_empty()).then_some(inputs);
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/")?.1;
            continue;
        } else if let Some(after) = rest.strip_prefix(')') {
            commands.pop()?;
            rest = after;
            continue;
        }
        let (word, after) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_at(
                rest.find(|it| is_separator(it) || "()".contains(it)).unwrap_or(rest.len()),
            ),
        };
        rest = after;
        match (after.trim_start().strip_prefix('('), commands.last()) {
            (Some(inside), _)
                if ["GROUP", "INPUT", "AS_NEEDED", "OUTPUT_FORMAT"].contains(&word) =>
            {
                commands.push(word);
                rest = inside;
            }
            (None, Some(&"OUTPUT_FORMAT")) => {}
            (None, Some(&command)) => {
                let is_grouped = commands.contains(&"GROUP");
                inputs.push(Input { name: word, is_optional: command == "AS_NEEDED", is_grouped })
            }
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_inputs_are_read_and_nothing_else() {
        let text = "/* GNU ld script\r\n*/\r\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( /a.so, \"b c.a\" AS_NEEDED(-ld))";
        let found: Vec<_> =
            inputs(text).unwrap().iter().map(|it| (it.name, it.is_optional)).collect();
        assert_eq!(found, [("/a.so", false), ("b c.a", false), ("-ld", true)]);
        for other in
            ["", "(", "GROUP(a", "GROUP(a))", "SECTIONS { }", "INPUT(a) ENTRY(b)", "/* INPUT(a)"]
        {
            assert_eq!(inputs(other), None, "{other}");
        }
    }
}
