"""Record MediaWiki's output for the cases in tests/wikitext/recorded.

    PYTHONPATH=tests python scripts/record_mediawiki.py RENDER_SH DATA_DIR WORK_DIR FILE...

RENDER_SH renders a dump with Debian's MediaWiki and writes the text of its pages as JSON Lines.
Each file has a `language`, its `pages`, and `cases`: wikitext, and the text that this script fills
in. `real_pages` lists files of real templates and modules under DATA_DIR.
"""

import argparse
import bz2
import json
import subprocess
from pathlib import Path

import yaml
from wiki_support import build_dump_xml, load_real_pages

LEAD_PARAGRAPH = "Opening."  # the render script skips pages without a paragraph


def record_cases(
    file: Path, render_script: Path, data_directory: Path, work_directory: Path
) -> None:
    text = file.read_text(encoding="utf-8")
    recorded = yaml.safe_load(text)
    articles = {
        f"Case {index}": f"{LEAD_PARAGRAPH}\n\n{case}"
        for index, case in enumerate(recorded["cases"])
    }
    pages = (
        load_real_pages(data_directory, recorded.get("real_pages", []))
        | recorded["pages"]
        | articles
    )
    dump_path, output_path = (
        work_directory / f"{file.stem}.xml.bz2",
        work_directory / f"{file.stem}.jsonl",
    )
    dump_path.write_bytes(bz2.compress(build_dump_xml(pages, recorded["language"]).encode()))
    subprocess.run(["bash", render_script, dump_path, output_path, work_directory], check=True)

    text_by_title = {
        page["title"]: page["text"]
        for page in map(json.loads, output_path.read_bytes().splitlines())
    }
    lines = [text[: text.index("\ncases:\n")], "cases:"]
    for title, case in zip(articles, recorded["cases"], strict=True):
        result = (
            text_by_title[title].removeprefix(LEAD_PARAGRAPH).strip()
            if title in text_by_title
            else None
        )
        case, result = (json.dumps(value, ensure_ascii=False) for value in (case, result))
        lines.append(f"  {case}: {result}")
    file.write_text("\n".join([*lines, ""]), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description="Record what MediaWiki shows for test cases.")
    for name in "render_script", "data_directory", "work_directory":
        parser.add_argument(name, type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    arguments.work_directory.mkdir(parents=True, exist_ok=True)
    for file in arguments.files:
        record_cases(
            file, arguments.render_script, arguments.data_directory, arguments.work_directory
        )


if __name__ == "__main__":
    main()
