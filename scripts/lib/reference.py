"""Write docs/reference/ from the roles' argument specs and the public modules' documentation.

Run `python scripts/lib/reference.py` after changing either. A test fails while the pages differ.
"""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

REPO = Path(__file__).resolve().parents[2]
FOLDER = REPO / "docs/reference"
NOTICE = "<!-- Written by scripts/lib/reference.py. Edit the source, not this page. -->"
MARKUP = re.compile(r"\b(?:C|O|V|E|M|RV)\(((?:[^()]|\([^()]*\))*)\)")


def prose(text: str | list[str], between: str = " ") -> str:
    paragraphs = [text] if isinstance(text, str) else text
    return between.join(MARKUP.sub(r"`\1`", " ".join(paragraph.split())) for paragraph in paragraphs)


def rows(options: Mapping[str, Any], prefix: str = "") -> Iterator[list[str]]:
    for name, option in options.items():
        kind = option.get("type", "str") + (f" of {option['elements']}" if "elements" in option else "")
        if "choices" in option:
            kind = ", ".join(f"`{choice}`" for choice in option["choices"])
        default = f"`{json.dumps(option['default'])}`" if "default" in option else ""
        yield [
            f"`{prefix}{name}`",
            kind,
            "required" if option.get("required") else default,
            prose(option["description"]),
        ]
        nested = option.get("options") or option.get("suboptions") or option.get("contains") or {}
        yield from rows(nested, f"{prefix}{name}.")


def table(options: Mapping[str, Any], defaults: bool = True) -> str:
    lines = [["Name", "Type", "Default", "Meaning"], ["---"] * 4, *rows(options)]
    kept = (line if defaults else [*line[:2], line[3]] for line in lines)
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in kept)


def literals(path: Path) -> dict[str, str]:
    """The text constants that a plugin assigns, at its top or in its class."""
    return {
        node.targets[0].id: node.value.value
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Assign)
        and isinstance(node.targets[0], ast.Name)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    }


def roles() -> Iterator[str]:
    yield "## Variables of every role"
    yield table(yaml.safe_load((REPO / "plugins/plugin_utils/_core/shared_settings.yml").read_bytes()))
    for path in sorted(REPO.glob("roles/*/meta/argument_specs.yml")):
        spec = yaml.safe_load(path.read_bytes())["argument_specs"]["main"]
        yield f"## {path.parents[1].name}"
        yield prose(spec.get("description") or spec["short_description"], "\n\n")
        yield table(spec["options"])


def modules() -> Iterator[str]:
    for path in sorted(REPO.glob("plugins/modules/[!_]*.py")):
        texts = literals(path)
        spec = yaml.safe_load(texts["DOCUMENTATION"])
        if "Private to this collection" in prose(spec["description"]):
            continue
        options = {}
        for name in spec.get("extends_documentation_fragment", []):
            fragment, _, part = name.removeprefix("gpufleet.cluster.").partition(".")
            text = literals(REPO / f"plugins/doc_fragments/{fragment}.py")[part.upper() or "DOCUMENTATION"]
            options.update(yaml.safe_load(text).get("options") or {})
        options.update(spec.get("options") or {})
        yield f"## {path.stem}"
        yield prose(spec["description"], "\n\n")
        yield table(options)
        if returned := yaml.safe_load(texts.get("RETURN", "")):
            yield "It returns:"
            yield table(returned, defaults=False)
        if "EXAMPLES" in texts:
            yield f"```yaml\n{texts['EXAMPLES'].strip()}\n```"


def pages() -> dict[Path, str]:
    parts = {"roles": roles(), "modules": modules()}
    return {
        FOLDER / f"{name}.md": "\n\n".join([NOTICE, f"# {name.title()}", *body]) + "\n" for name, body in parts.items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
