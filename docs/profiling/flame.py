"""Draws call stacks as a flame graph in SVG."""
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html import escape

WIDTH, ROW, MARGIN, HEADING, CHARACTER = 880, 18, 10, 52, 6.8
RIGHT_COLOUR, WRONG_COLOUR = "#a9cbe8", "#f2a477"


@dataclass
class Frame:
    name: str
    samples: int = 0
    is_right: bool = False  # some true chain goes through it
    callees: dict[str, "Frame"] = field(default_factory=dict)

    def height(self) -> int:
        return 1 + max((callee.height() for callee in self.callees.values()), default=0)


def merge(stacks: Iterable[tuple[list[str], bool]]) -> Frame:
    """Each stack has its outermost frame first, and says whether it is the true one."""
    root = Frame("all samples", is_right=True)
    for names, is_right in stacks:
        frame = root
        frame.samples += 1
        for name in names:
            frame = frame.callees.setdefault(name, Frame(name))
            frame.samples += 1
            frame.is_right |= is_right
    return root


def boxes(frame: Frame, left: float, top: int, scale: float) -> Iterator[str]:
    width = frame.samples * scale
    if width < 0.5:
        return
    room = int((width - 6) / CHARACTER)
    label = frame.name if len(frame.name) <= room else frame.name[:room - 1] + "…" if room > 3 else ""
    yield (f'<g><title>{escape(frame.name)}: {frame.samples} samples</title>'
           f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{ROW}" stroke="white" stroke-width="0.8" '
           f'fill="{RIGHT_COLOUR if frame.is_right else WRONG_COLOUR}"/>'
           f'<text x="{left + 3:.1f}" y="{top + 13}">{escape(label)}</text></g>')
    for callee in sorted(frame.callees.values(), key=lambda each: (not each.is_right, each.name)):
        yield from boxes(callee, left, top - ROW, scale)
        left += callee.samples * scale


def draw(root: Frame, title: str, rows: int) -> str:
    height = HEADING + rows * ROW + MARGIN
    key = [(MARGIN, RIGHT_COLOUR, "on a true call chain"), (MARGIN + 180, WRONG_COLOUR, "wrong or lost caller")]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" '
        'font-family="monospace" font-size="11">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{MARGIN}" y="22" font-family="sans-serif" font-size="15" font-weight="bold">{escape(title)}</text>',
        *(f'<rect x="{x}" y="32" width="12" height="12" fill="{colour}"/><text x="{x + 17}" y="42">{meaning}</text>'
          for x, colour, meaning in key),
        *boxes(root, MARGIN, height - MARGIN - ROW, (WIDTH - 2 * MARGIN) / root.samples),
        "</svg>\n"])
