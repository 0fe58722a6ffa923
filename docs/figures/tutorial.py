"""Save the pictures that the tutorial's own code shows."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1]

if __name__ == "__main__":
    text = (DOCS / "tutorial.md").read_text("utf-8")
    pictures = iter(re.findall(r"\]\((img/.*?)\)", text))
    plt.show = lambda: plt.savefig(DOCS / next(pictures), dpi=100)
    exec("".join(re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)), {})
