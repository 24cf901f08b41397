//! The text of `--help`.

use super::Reference;

const WIDTH: usize = 100;
/// The column in which descriptions start.
const MARGIN: usize = 30;

impl Reference {
    pub fn help(&self) -> String {
        let Self { name, usage, summary, details, topics } = self;
        let mut help = format!("Usage: wyrm {name} {usage}\n\n");
        fill(&mut help, 0, format!("{summary}. {details}").split_whitespace());
        for topic in topics {
            help += &format!("\n{}:\n", topic.title);
            for entry in topic.described() {
                let synopsis = entry.synopsis();
                help += &format!("  {synopsis}");
                if synopsis.len() + 4 > MARGIN {
                    help.push('\n');
                }
                fill(&mut help, MARGIN, entry.text.split_whitespace());
            }
            let others = topic.others();
            if !others.is_empty() {
                help += "  Also:";
                fill(&mut help, "  Also: ".len(), others.into_iter());
            }
        }
        help
    }
}

/// Goes on with the last line of `text`, and breaks `words` into lines that start at `margin`.
fn fill<'a>(text: &mut String, margin: usize, words: impl Iterator<Item = &'a str>) {
    let mut column = text.rsplit('\n').next().map_or(0, str::len);
    for word in words {
        if column + 1 + word.len() > WIDTH {
            text.push('\n');
            column = 0;
        }
        let spaces = if column <= margin { margin - column } else { 1 };
        *text += &format!("{:spaces$}{word}", "");
        column += spaces + word.len();
    }
    text.push('\n');
}
