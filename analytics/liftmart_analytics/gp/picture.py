"""A formula's tree as a self-contained SVG, drawn from left to right so that long names fit."""

import re
from html import escape

from liftmart_analytics.gp import program as p
from liftmart_analytics.gp.tree import Tree
from liftmart_analytics.gp.writing import equation, node_text

_ROW, _GAP, _LETTER, _MARGIN = 28, 26, 7.4, 8
_FILLS = {p.TERMINAL: "#dbe9f6", p.CONSTANT: "#fdf0d5"}
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def tree_svg(tree: Tree) -> str:
    drawing = _Drawing()
    drawing.place(tree, _MARGIN)
    width, height = drawing.right + _MARGIN, drawing.rows * _ROW + 2 * _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" font-size="12" text-anchor="middle">'
        f'<title>{_text(equation(tree))}</title><rect width="100%" height="100%" fill="#fff"/>'
        f'<path d="{"".join(drawing.edges)}" fill="none" stroke="#8a94a0"/>{"".join(drawing.boxes)}</svg>'
    )


class _Drawing:
    def __init__(self) -> None:
        self.rows = 0
        self.right = 0.0
        self.edges: list[str] = []
        self.boxes: list[str] = []

    def place(self, tree: Tree, left: float) -> float:
        """Draw a subtree whose root begins at `left`, and give the height of that root."""
        text = node_text(tree)
        width = _LETTER * len(text) + 16
        heights = [self.place(operand, left + width + _GAP) for operand in _branches(tree)]
        if heights:
            y = (heights[0] + heights[-1]) / 2
        else:
            y = _MARGIN + (self.rows + 0.5) * _ROW
            self.rows += 1
        self.edges += [f"M{left + width:.0f} {y:.0f}h{_GAP // 2}V{end:.0f}h{_GAP // 2}" for end in heights]
        self.boxes.append(
            f'<rect x="{left:.0f}" y="{y - 11:.0f}" width="{width:.0f}" height="22" rx="5" '
            f'fill="{_FILLS.get(tree.operator, "#eef0f2")}" stroke="#8a94a0"/>'
            f'<text x="{left + width / 2:.0f}" y="{y + 4:.0f}" fill="#1c2733">{_text(text)}</text>'
        )
        self.right = max(self.right, left + width)
        return y


def _branches(tree: Tree) -> list[Tree]:
    """A node's operands. A chain of additions is drawn as one sum."""
    return [
        branch
        for operand in tree.operands
        for branch in (_branches(operand) if operand.operator == tree.operator == p.ADD else [operand])
    ]


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))
