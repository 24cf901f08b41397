//! Clicks through the page of `wyrm explain` in Chromium, which is given no network.

use std::fs;

use anyhow::{Result, ensure};

use super::{Check, Scratch, sample};
use crate::tools::{output, root};

pub fn checks() -> Vec<Check> {
    let check = |(scheme, setting)| {
        Check::new(format!("explain/{scheme}"), move |s| browse(s, scheme, setting))
    };
    [("dark", 0), ("light", 1)].map(check).into()
}

fn browse(scratch: &Scratch, scheme: &str, setting: u8) -> Result<()> {
    let source = fs::read_to_string(root().join("examples/levels.c"))?;
    let source = source.replace("float total = 0;", "float total = 0; // </script><img src=x>");
    fs::write(scratch.folder.join("levels.c"), source)?;
    let page = String::from_utf8(scratch.run("wyrm explain levels.c -o -")?)?;
    let script = fs::read_to_string(sample("explain.js"))?.replace("</", "<\\/");
    fs::write(scratch.folder.join("page.html"), format!("{page}<script>{script}</script>"))?;

    let mut chromium = scratch.limited();
    // Chromium's own sandbox refuses to start as root, which CI is.
    chromium.args([
        "chromium",
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--user-data-dir=profile",
    ]);
    chromium.args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    chromium.arg(format!("--blink-settings=preferredColorScheme={setting}"));
    let document = String::from_utf8(output(chromium.args(["--dump-dom", "page.html"]))?)?;
    let title = document.split_once("<title>").and_then(|it| it.1.split_once('<')).map(|it| it.0);
    ensure!(title == Some(&format!("passed in {scheme}")), "the page says {title:?}");
    Ok(())
}
