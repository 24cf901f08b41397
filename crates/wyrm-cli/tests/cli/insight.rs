//! Remarks, and what `wyrm explain` puts in its page. Conformance tries the page in a browser.

use serde_json::Value;

use crate::Folder;

const SAMPLE: &str = include_str!("../data/remarks.c");

fn with_sample() -> Folder {
    let folder = Folder::new();
    folder.write("remarks.c", SAMPLE);
    folder
}

#[test]
fn each_call_and_loop_gets_its_reason() {
    let said = with_sample().ok("wyrm cc -O2 -c remarks.c '-Rpass=.*' -Rpass-missed 2>&1");
    let mut remarks = said.lines();
    for (line, text) in (1..).zip(SAMPLE.lines()) {
        if let Some((_, expected)) = text.split_once("// says: ") {
            let remark = remarks.next().unwrap_or_default();
            let is_right =
                remark.starts_with(&format!("remarks.c:{line}:")) && remark.contains(expected);
            assert!(is_right, "line {line} should say `{expected}`:\n{said}");
        }
    }
    assert_eq!(remarks.next(), None);
}

#[test]
fn remarks_are_chosen_by_pass_and_change_no_output() {
    let folder = with_sample();
    folder.ok("wyrm cc -O2 -c remarks.c -o plain.o; wyrm cc -O2 -S -emit-llvm remarks.c");
    let said = folder
        .ok("wyrm cc -O2 -Werror -c remarks.c '-Rpass=^in|nothing' 2>&1; cmp remarks.o plain.o");
    assert!(
        said.lines().count() == 2 && said.lines().all(|it| it.ends_with("[-Rpass=inline]")),
        "{said}"
    );
    let missed = "wyrm cc -O2 -c remarks.c -Rpass-missed=vector";
    assert_eq!(
        folder.ok(&format!("{missed} -fthreads=3 2>&1")),
        folder.ok(&format!("{missed} 2>&1"))
    );
    let said =
        folder.ok("wyrm opt -O2 -disable-output remarks.ll -pass-remarks-missed=inline 2>&1");
    assert!(said.contains("remark: in @calls: 'outside' not inlined"), "{said}");
    folder.refuses("wyrm cc -c remarks.c '-Rpass=('", "-Rpass");
}

fn record(folder: &Folder, name: &str) -> Value {
    let page = String::from_utf8(folder.read(name)).unwrap();
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    assert!(!data.contains('<'));
    serde_json::from_str(data).unwrap()
}

#[test]
fn a_page_has_every_view_of_a_function() {
    let folder = with_sample();
    folder.ok("wyrm explain remarks.c --function add");
    let record = record(&folder, "remarks.html");
    let [add] = &record["functions"].as_array().unwrap()[..] else { panic!("{record}") };
    assert_eq!(record["files"]["0"]["lines"]["26"].as_str(), SAMPLE.lines().nth(25));
    let step = &add["steps"][add["remarks"][0]["step"].as_u64().unwrap() as usize];
    assert!(
        step["pass"] == "loop-vectorize" && step["time"].is_u64() && step["listing"].is_object()
    );
    let is_vector = |it: &&Value| it[0].as_str().unwrap().contains("paddd");
    assert_eq!(add["assembly"].as_array().unwrap().iter().find(is_vector).unwrap()[1][1], 26);

    folder.refuses(
        "wyrm explain remarks.c --function=ad -o a.html",
        "no function 'ad' is defined and used; there are: add",
    );
    folder.refuses("wyrm explain remarks.c twice.ll -o a.html", "takes one file");
    folder.refuses("wyrm explain remarks.c -o remarks.c", "would replace");
}

#[test]
fn a_page_counts_lines_as_c_does() {
    let folder = Folder::new();
    folder.write("ends.c", "int f(int n)\r{\r\n  return n * 3;\n}");
    folder.ok("wyrm explain ends.c");
    assert_eq!(record(&folder, "ends.html")["files"]["0"]["lines"]["3"], "  return n * 3;");
}

#[test]
fn every_language_and_target_is_explained() {
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global int *p) {\n  *p += 1;\n}");
    folder.write(
        "saved.c",
        b"\xef\xbb\xbfint f(int n) {\r\n  return n + 1; // \xe9 </script><!--\r\n}\r\n",
    );
    for arguments in [
        "twice.ll",
        "saved.c -O0",
        "saved.c --target=aarch64-linux-gnu",
        "saved.c --target=riscv64-linux-gnu",
        "k.cl --target=nvptx64-nvidia-cuda",
        "k.cl --target=amdgcn-amd-amdhsa -mcpu=gfx1100",
        "- < saved.c",
    ] {
        folder.ok(&format!("wyrm explain -o page.html {arguments}"));
        let record = record(&folder, "page.html");
        let code = record["functions"][0]["assembly"].as_array();
        assert!(
            code.is_some_and(|it| it.iter().any(|line| line[1][0] == 0)),
            "{arguments}: {record}"
        );
    }
    let lines = &record(&folder, "page.html")["files"]["0"]["lines"];
    assert!(
        lines["1"] == "int f(int n) {" && lines["2"] == "  return n + 1; // \u{fffd} </script><!--"
    );
}
