//! Scripts that teach a shell to complete commands and flags. Any other word is a file's name.

use super::Reference;

/// Writes the script for one shell.
pub type Shell = fn(&[Reference]) -> String;

pub const SHELLS: &[(&str, Shell)] = &[("bash", bash), ("zsh", zsh), ("fish", fish)];

/// Each word that can be completed, with its description.
fn words(command: &Reference) -> impl Iterator<Item = (String, &'static str)> {
    let entries = command.topics.iter().flat_map(|topic| &topic.entries);
    entries.flat_map(|entry| entry.words().into_iter().map(|word| (word, entry.text)))
}

/// One word, in a form that all three shells read alike.
fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn bash(commands: &[Reference]) -> String {
    let names = commands.iter().map(|it| it.name).collect::<Vec<_>>().join(" ");
    let arms = commands.iter().map(|command| {
        let words: Vec<_> = words(command).map(|(word, _)| word).collect();
        format!("    {}/-*) words={} ;;\n", command.name, quote(&words.join(" ")))
    });
    let arms: String = arms.collect();
    // Bash breaks words at `=`, and replaces only what follows it.
    format!(
        r#"_wyrm() {{
  local line=${{COMP_LINE:0:COMP_POINT}} command=${{COMP_WORDS[1]}} words=
  local word=${{line##* }}
  if [[ $1 == *wyrm-cc ]]; then command=cc; elif ((COMP_CWORD == 1)); then command=; fi
  case $command/$word in
    /*) words='{names}' ;;
{arms}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if [[ $word == *=* ]]; then COMPREPLY=("${{COMPREPLY[@]#*=}}"); fi
  if [[ ${{COMPREPLY[0]}} == *[=,] ]]; then compopt -o nospace; fi
}}
complete -o default -F _wyrm wyrm wyrm-cc
"#
    )
}

fn zsh(commands: &[Reference]) -> String {
    let list = |pairs: &mut dyn Iterator<Item = (String, &str)>| -> String {
        pairs.map(|(word, text)| format!("    {}\n", quote(&format!("{word}:{text}")))).collect()
    };
    let names = list(&mut commands.iter().map(|it| (it.name.to_owned(), it.summary)));
    let arms = commands
        .iter()
        .map(|it| format!("  {}/-*) offers=(\n{}  ) ;;\n", it.name, list(&mut words(it))));
    let arms: String = arms.collect();
    format!(
        r#"#compdef wyrm wyrm-cc
local command=$words[2] offers=()
if [[ $service == wyrm-cc ]]; then command=cc; elif ((CURRENT == 2)); then command=; fi
case $command/$PREFIX in
  /*) offers=(
{names}  ) ;;
{arms}esac
_describe word offers || _files
"#
    )
}

fn fish(commands: &[Reference]) -> String {
    let mut script = String::new();
    for command @ Reference { name, summary, .. } in commands {
        script += &format!(
            "complete -c wyrm -f -n __fish_is_first_arg -a {name} -d {}\n",
            quote(summary)
        );
        let condition = format!("-n '__fish_seen_subcommand_from {name}'");
        let program = if *name == "cc" { "-c wyrm-cc" } else { "" };
        for (word, text) in words(command) {
            let option = match (word.strip_prefix("--"), word.strip_prefix('-')) {
                (Some(long), _) => format!("-l {} -d {}", quote(long), quote(text)),
                (_, Some(short)) => format!("-o {} -d {}", quote(short), quote(text)),
                _ => continue,
            };
            script += &format!("complete -c wyrm {condition} {option}\n");
            if !program.is_empty() {
                script += &format!("complete {program} {option}\n");
            }
        }
    }
    script
}
