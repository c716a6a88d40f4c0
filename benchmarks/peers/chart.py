"""Draws the comparison: panels of bars as JSON on standard input, and the SVG file's path as the argument."""

import json
import sys

import matplotlib.pyplot as plt

panels = json.load(sys.stdin)
plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "taskyard", "font.size": 10})
heights = [len(bars) for bars in panels.values()]
figure, plots = plt.subplots(len(panels), figsize=(8, 5), height_ratios=heights, layout="constrained")
for plot, (title, bars) in zip(plots, panels.items(), strict=True):
    colours = ["#2563eb" if name == "Taskyard" else "#a8b1bf" for name in bars]
    plot.bar_label(plot.barh(list(bars), list(bars.values()), color=colours), fmt="{:,g}", padding=4)
    plot.set_title(title, loc="left", fontsize=11, fontweight="bold")
    plot.set(xticks=[], xlim=(0, 1.15 * max(bars.values())))
    plot.tick_params(length=0)
    plot.spines[:].set_visible(False)
    plot.invert_yaxis()
figure.savefig(sys.argv[1], metadata={"Date": None})
