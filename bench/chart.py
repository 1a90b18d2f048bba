"""Draws the static models' ratios as an SVG bar chart."""

import math
from xml.sax.saxutils import escape

from report import Row

NAMES_WIDTH, PIXELS_PER_RATIO, BAR, GAP, TOP = 210, 110, 9, 8, 44
COLOURS = ("#9ecae1", "#2171b5", "#08306b")


def text(x: float, y: float, words: str, anchor: str = "start", size: int = 12) -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="{size}">{escape(words)}</text>'


def bar(x: float, y: float, width: float, series: int) -> str:
    colour = COLOURS[series % len(COLOURS)]
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{BAR}" fill="{colour}"/>'


def draw(rows: list[Row]) -> str:
    ratios = {(r.model, r.ours.threads): r.ratio for r in rows if r.ratio and not r.static}
    models = list(dict.fromkeys(model for model, _ in ratios))
    threads = sorted({count for _, count in ratios})
    pitch, most = BAR * len(threads) + GAP, math.ceil(max(ratios.values()))
    width, bottom = NAMES_WIDTH + most * PIXELS_PER_RATIO + 40, TOP + pitch * len(models)

    parts = [text(NAMES_WIDTH, 14, "Speed over the faster of ONNX Runtime and OpenVINO")]
    for series, count in enumerate(threads):
        x = NAMES_WIDTH + 100 * series
        parts += [bar(x, 23, BAR, series), text(x + 14, 32, f"{count} thread{'s' * (count > 1)}")]
    for ratio in range(most + 1):
        x, colour = NAMES_WIDTH + ratio * PIXELS_PER_RATIO, "#000" if ratio == 1 else "#ddd"
        parts.append(f'<path d="M{x} {TOP - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x, bottom + 14, str(ratio), "middle"))
    for line, model in enumerate(models):
        parts.append(text(NAMES_WIDTH - 8, TOP + line * pitch + pitch / 2, model, "end"))
        for series, count in enumerate(threads):
            y, value = TOP + line * pitch + series * BAR, ratios.get((model, count), 0)
            parts.append(bar(NAMES_WIDTH, y, value * PIXELS_PER_RATIO, series))
            x = round(NAMES_WIDTH + value * PIXELS_PER_RATIO) + 3
            parts.append(text(x, y + BAR - 1, f"{value:.2f}", size=9))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 22}" '
        'font-family="sans-serif">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )
