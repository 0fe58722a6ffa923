"""Draw the pictures of docs/gallery.md from its own code."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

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
