//! Writes an archive in the format of GNU `ar`, with the index that linkers need.

use std::io::{self, Write};

use super::symbols;

const HEADER_BYTES: usize = 60;

/// Each member is a name and its contents.
pub fn write(out: &mut impl Write, members: &[(&[u8], &[u8])]) -> io::Result<()> {
    let (mut names, mut symbol_names, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
    let (mut titles, mut end) = (Vec::new(), 0);
    for &(name, contents) in members {
        titles.push(format!("/{}", names.len()));
        // A thin archive knows its members by their paths.
        names.extend(name.rsplit(|&byte| byte == b'/').next().unwrap_or_default());
        names.extend(b"/\n");
        for symbol in symbols::of_elf(contents).iter().flatten().filter(|it| it.role.defines()) {
            symbol_names.extend(symbol.name.iter().chain(&[0]));
            offsets.push(end);
        }
        end += stored_size(contents.len());
    }
    let start_with = |width: usize| {
        let index = width * (1 + offsets.len()) + symbol_names.len();
        object::archive::MAGIC.len() + stored_size(index) + stored_size(names.len())
    };
    let (title, width) =
        if u32::try_from(start_with(4) + end).is_ok() { ("/", 4) } else { ("/SYM64/", 8) };
    let numbers =
        [offsets.len()].into_iter().chain(offsets.iter().map(|it| start_with(width) + it));
    let mut index: Vec<u8> = numbers
        .flat_map(|number| (number as u64).to_be_bytes().into_iter().skip(8 - width))
        .collect();
    index.extend(&symbol_names);

    out.write_all(&object::archive::MAGIC)?;
    write_member(out, title, &index)?;
    write_member(out, "//", &names)?;
    titles.iter().zip(members).try_for_each(|(title, member)| write_member(out, title, member.1))
}

fn stored_size(contents: usize) -> usize {
    HEADER_BYTES + contents.next_multiple_of(2)
}

fn write_member(out: &mut impl Write, title: &str, contents: &[u8]) -> io::Result<()> {
    writeln!(out, "{title:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`", 0, 0, 0, 644, contents.len())?;
    out.write_all(contents)?;
    out.write_all(&b"\n"[..contents.len() % 2])
}
