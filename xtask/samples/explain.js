// Uses the page of examples/levels.c as a reader would, and leaves the verdict in the title.
{
  const all = selector => [...document.querySelectorAll(selector)];
  const having = (selector, text) => all(selector).find(it => it.textContent.includes(text));
  const click = node => node.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const expect = (holds, what) => {
    if (!holds) throw new Error(what);
  };
  try {
    const choice = document.querySelector("select");
    choice.value = having("option", "normalize").value;
    choice.dispatchEvent(new Event("change"));
    expect(having("#source .row", "</script><img src=x>") && !all("img").length, "source stays text");

    click(having("#source .row", "total += gain"));
    expect(having("#ir .linked", "fadd") && having("#assembly .linked", "addss"), "source leads to code");
    expect(all("#graph .linked").length && !having("#ir .linked", "ret "), "source leads to its blocks only");
    click(having("#assembly .row", "ret"));
    expect(having("#source .linked", "return total"), "assembly leads to source");

    expect(having(".remark.missed", "-ffast-math"), "a missed loop has its reason");
    click(having(".remark", "vectorized loop"));
    expect(having(".pass.current", "loop-vectorize") && having("#ir .added", " x i32>"), "a remark leads to its pass");
    expect(having(".pass.current .time", "s"), "a pass has its time");
    expect(all("#graph .block").length === all("#ir .label:not(.removed)").length, "each block is drawn");
    const block = all("#graph .block.added")[0];
    click(block);
    expect(having("#ir .label .chosen", `${block.dataset.name}:`), "a block leads to its label");

    click(having("button.pass", "inline"));
    expect(having("#ir .removed", "@clamp") && !having("#ir .added", "fadd"), "only changes are marked");
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }));
    expect(!having(".pass.current", "inline"), "keys step through the passes");

    const [red] = getComputedStyle(document.body).backgroundColor.match(/\d+/);
    document.title = `passed in ${red > 128 ? "light" : "dark"}`;
  } catch (error) {
    document.title = `failed: ${error}`;
  }
}
