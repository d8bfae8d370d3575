"""What a reader sees of a report in the browser."""

from pathlib import Path

from talks import save


def opened(cli, page, *conversations, flags=()):
    result = cli("report", save("acts.jsonl", *conversations), *flags, "-o", "report.html")
    assert result.status == 0, result.err
    page.goto(Path("report.html").resolve().as_uri())


def said(page):
    return page.locator("#segments li:visible .said").all_inner_texts()


def cells(page, section):
    rows = page.locator(f"#{section} tbody tr").all()
    return [row.locator("th, td").all_text_contents() for row in rows]


def resize(page, width, height=800):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


# The texts of these elements that are cut off, or reach outside the window.
CUT_OFF = """all => all.filter((e) => {
    const { left, right } = e.getBoundingClientRect();
    return left < 0 || right > innerWidth || e.scrollWidth > e.clientWidth + 1;
}).map((e) => e.textContent)"""

# The words in an element that lie on more than one line.
BROKEN = r"""root => {
    const [texts, range, found] = [document.createTreeWalker(root, 4), new Range(), []];
    for (let text; (text = texts.nextNode()); ) {
        for (const { 0: word, index } of text.data.matchAll(/\p{L}+/gu)) {
            range.setStart(text, index);
            range.setEnd(text, index + word.length);
            if (new Set([...range.getClientRects()].map((r) => r.top)).size > 1) found.push(word);
        }
    }
    return found;
}"""


def left_to_right(element, *parts):
    """Whether these parts of an element's text are drawn in this order."""
    lefts = element.evaluate(
        """(root, parts) => parts.map((part) => {
            const [texts, range] = [document.createTreeWalker(root, 4), new Range()];
            while (texts.nextNode() && !texts.currentNode.data.includes(part));
            const at = texts.currentNode.data.indexOf(part);
            range.setStart(texts.currentNode, at);
            range.setEnd(texts.currentNode, at + part.length);
            return range.getBoundingClientRect().left;
        })""",
        parts,
    )
    return lefts == sorted(lefts)
