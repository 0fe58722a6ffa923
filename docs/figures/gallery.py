"""Draw the pictures of docs/gallery.md from its own code, and those of docs/tutorial.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

from parzen.cli import study

DOCS = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n\n(?:!\[[^\n]*\]\((.*?)\))?", re.M | re.S)

if __name__ == "__main__":
    names = {}
    for code, picture in EXAMPLE.findall((DOCS / "gallery.md").read_text("utf-8")):
        figure = plt.figure(figsize=(7, 4.4), layout="constrained")
        exec(code, names)
        if "altair" in code:
            names["chart"].properties(width=520, height=300).save(DOCS / picture)
        elif picture:
            figure.savefig(DOCS / picture, dpi=100)
        plt.close(figure)
    for name, step in study.STEPS.items():
        step.draw(figure := plt.figure(figsize=step.size, layout="constrained"))
        figure.savefig(DOCS / "img" / f"{name}.png", dpi=100)
