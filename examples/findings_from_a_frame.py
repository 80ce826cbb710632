# %% [markdown]
# # From a frame to findings
#
# This script opens as a notebook in VS Code, PyCharm, Spyder, or Jupyter with Jupytext. It needs
# the extras `pandas` and `plot`, and writes its files into the current folder. The reviews are
# model-written, and of a made-up grocery app.

# %%
from importlib import resources

import pandas as pd

import fastaspect as fa

reviews = pd.read_csv(
    resources.files("fastaspect") / "data" / "sample-app.csv", parse_dates=["date"]
)
last_month = reviews["date"].max().to_period("M").start_time
so_far = reviews[reviews["date"] < last_month]

# %% [markdown]
# The text, the stars and the dates are found among the columns, and the aspects in the text.

# %%
found = fa.analyse(so_far)
found  # noqa: B018

# %% [markdown]
# ## What each review says
#
# The tags carry the frame's index, so they join to the rows that they came from.

# %%
tagged = so_far.join(found.tags().to_pandas())
worst = found.summary().to_dict()["aspect"][0]
print(tagged.loc[tagged[worst] == "complaint", ["date", "review", "themes"]].head())

# %% [markdown]
# ## Pictures and a report

# %%
found.plot()

# %%
found.themes(by="month").plot().savefig("themes-by-month.png")
found.report("report.html")

# %% [markdown]
# ## A question
#
# A search finds the words, and other ways to say the same.

# %%
charged = found.search("charged twice")
print(charged.remarks[0])
print(*charged.to_dict()["text"][:3], sep="\n")

# %% [markdown]
# ## Next month
#
# The themes file is plain text, in which to rename, merge or hide themes. With it, the next run
# keeps those names, and marks any theme that it adds as `new`.

# %%
found.save_themes("themes.toml")
later = fa.analyse(reviews, themes="themes.toml")
by_month = later.themes(by="month").to_pandas()
complaints = by_month[by_month["sentiment"] == "complaint"]
print(complaints.pivot_table("reviews", "theme", "month", sort=False).head(8))

# %% [markdown]
# Findings can be kept, so that a large file is read only once.

# %%
later.save("findings.npz")
print(fa.load("findings.npz").changes())
