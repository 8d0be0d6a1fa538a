"""The page that `tune --report` writes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tui.budget.review import Section

# An underscore inside a word is no markup, and the keys are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$!]|(?<![^\W_])_|_(?![^\W_])")


def page(title: str, lead: Sequence[str], sections: Iterable[Section]) -> str:
    blocks = [f"# {_text(title)}", f"**{_text(lead[0])}**", *map(_text, lead[1:])]
    blocks += [block for each in sections for block in _blocks(each)]
    return "\n\n".join(blocks) + "\n"


def _blocks(section: Section) -> Iterator[str]:
    yield f"## {_text(section.title)}"
    if section.text:
        yield _text(section.text)
    if section.code:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`*", section.code))))
        yield f"{fence}{section.language}\n{section.code}\n{fence}"
    if section.head:
        yield "\n".join([_row(section.head), "|" + "---|" * len(section.head), *map(_row, section.rows)])
    elif section.rows:
        yield _list(" · ".join(row) for row in section.rows)
    if section.bullets:
        yield _list(section.bullets)


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {_text(item)}" for item in items)


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _text(plain: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(plain.split()))
