"""Edits to a file by its original line numbers, so that each may be made without the others."""

import difflib
import io
from collections import defaultdict

from .source import Source


class Editor:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._inserted: dict[int, list[str]] = defaultdict(list)
        self._replaced: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
        self._deleted: set[int] = set()
        self._indented: set[int] = set()

    def insert(self, before: int, lines: list[str], margin: str = "") -> None:
        """After whatever was inserted there already. An empty line merges with its like."""
        self._inserted[before] += [margin + line if line else "" for line in lines]

    def delete(self, first: int, last: int) -> None:
        self._deleted.update(range(first, last + 1))

    def replace(self, line: int, start: int, end: int, text: str) -> None:
        """`start` and `end` are offsets as the tree gives them."""
        column = self.source.column
        self._replaced[line].append((column(line, start), column(line, end), text))

    def indent(self, first: int, last: int) -> None:
        self._indented.update(range(first, last + 1))

    def _is_blank(self, number: int) -> bool:
        lines = self.source.lines
        return 0 < number < len(lines) and not lines[number].strip()

    def _blanks(self, number: int, step: int) -> list[int]:
        found = []
        while self._is_blank(number):
            found.append(number)
            number += step
        return [each for each in found if each not in self._deleted]

    def _close_gaps(self) -> None:
        """Where a whole paragraph has gone, the smaller of the gaps around it goes too."""
        runs = [n for n in sorted(self._deleted) if n - 1 not in self._deleted]
        kept = set(range(1, len(self.source.lines) + 1)) - self._deleted
        for first in runs:
            after = min(number for number in kept if number > first)
            if any(self._inserted.get(number) for number in range(first, after + 1)):
                continue
            above, below = self._blanks(first - 1, -1), self._blanks(after, 1)
            is_at_top = all(
                n in self._deleted and not self._inserted.get(n) for n in range(1, first)
            )
            self._deleted.update(below if is_at_top or len(below) < len(above) else above)

    def _kept_line(self, number: int) -> str:
        line = self.source.lines[number]
        for start, end, text in sorted(set(self._replaced[number]), reverse=True):
            line = line[:start] + text + line[end:]
        if number in self._indented and line.strip():
            return self.source.indent + line
        return line

    def edited(self) -> bytes:
        self._close_gaps()
        source, lines = self.source, list[str]()
        gap_is_due = False
        for number in range(1, len(source.lines) + 1):
            following = [line + source.newline for line in self._inserted.get(number, [])]
            inserted = len(following)
            if number < len(source.lines) and number not in self._deleted:
                following.append(self._kept_line(number))
            for position, line in enumerate(following):
                if position < inserted and not line.strip():
                    gap_is_due = True
                    continue
                if lines and not lines[-1].endswith(("\n", "\r")):
                    lines[-1] += source.newline
                if gap_is_due and line.strip() and lines and lines[-1].strip():
                    lines.append(source.newline)
                gap_is_due = False
                lines.append(line)
        return "".join(lines).encode(source.encoding)


def diff(name: bytes, old: bytes, new: bytes) -> bytes:
    """As `git apply` and `patch -p1` take it."""
    sides = [side + name + (b"\t" if b" " in name else b"") for side in (b"a/", b"b/")]
    lines = difflib.diff_bytes(
        difflib.unified_diff, list(io.BytesIO(old)), list(io.BytesIO(new)), sides[0], sides[1]
    )
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)
