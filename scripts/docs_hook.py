"""A MkDocs hook that brings the pages outside docs/ into the site, and points links at them."""

from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]
OUTSIDE = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "LICENSE": "licence.txt",
    "CITATION.cff": "citation.txt",
    "src/dialact/models/general/README.md": "general-card.md",
    "src/dialact/models/multilingual/README.md": "multilingual-card.md",
    "src/dialact/models/swda/README.md": "swda-card.md",
    "src/dialact/models/links/README.md": "links-card.md",
    "src/dialact/corpora/general/crosswalk.tsv": "crosswalk.txt",
    "src/dialact/corpora/general/guide.md": "general-guide.md",
}


def on_files(files, config):
    for source, name in OUTSIDE.items():
        files.append(File.generated(config, name, abs_src_path=str(ROOT / source)))
    return files


def on_page_markdown(markdown, **_):
    for source, name in OUTSIDE.items():
        markdown = markdown.replace(f"](../{source}", f"]({name}").replace(
            f"]({source}", f"]({name}"
        )
    return markdown.replace("](docs/", "](")
