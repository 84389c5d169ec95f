# %% [markdown]
# # Which rare words diffuse into which hosts?
#
# The hosts that an arm with frequency diffusion has learned. Reads its records, and
# becomes `diffusion.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "rsfd"  # the method or task of which the study must have an arm

# %%
from collections import Counter

import pandas as pd
from IPython.display import display

from vidlex.models.rsfd.figures import host_table
from vidlex.plots.figures import histogram_figure
from vidlex.report.page import Page

page = Page(study, "diffusion")
evidence = page.evidence
seeds, vocabulary = page.study.seeds, page.stage.vocabulary()

diffusing = [arm for arm in evidence.of_method("rsfd") if evidence.arms[arm].model.fad]
hosts = [{}]  # for each of the first two seeds, from each rare word to its host
if diffusing:
    arm, words = evidence.results.chosen(diffusing), vocabulary.words
    found = [evidence.record(arm, seed).diagnostics for seed in seeds[:2]]
    pairs = [zip(run.get("rare", []), run.get("hosts", []), strict=True) for run in found]
    hosts = [{words[rare]: words[host] for rare, host in run} for run in pairs]

# %%
guests = Counter(hosts[0].values())
if not guests:
    findings = ["No word diffuses: either no variant has FAD, or a frequency class is empty."]
else:
    busiest, most = guests.most_common(1)[0]
    findings = [
        f"In {evidence.labels[arm]} at seed {seeds[0]}, {len(hosts[0]):,} rare words go to "
        f"{len(guests):,} of {found[0]['possible hosts']:,} possible hosts. The busiest, "
        f"“{busiest}”, takes {most:,}."
    ]
    if len(hosts) > 1:
        same = sum(hosts[1][word] == host for word, host in hosts[0].items()) / len(hosts[0])
        chance = sum(guests[host] for host in hosts[1].values()) / len(hosts[0]) ** 2
        findings.append(
            f"At seed {seeds[1]}, {same:.1%} of them have the same host. Handing out the same "
            f"hosts at random would give {chance:.1%}."
        )
page.header("Which rare words diffuse into which hosts?", *findings)

# %% [markdown]
# A rare word's host is the common word whose embedding has the largest dot product with its own.
# The host is then read as the mean of itself and its guests. Embeddings start at random, so nothing
# guarantees that a host means something like its guests; if it did, seeds would tend to agree.

# %%
if guests:
    every = pd.DataFrame(hosts[0].items(), columns=["Rare word", "Host"])
    caption = "The busiest hosts, with their commonest guests first. The download has every pair."
    display(page.table(host_table(hosts[0], vocabulary).head(15), "hosts", caption, download=every))
    plot = histogram_figure(list(guests.values()), "guests of a host", "hosts", whole=True)
    display(page.figure(plot, "guests", "How many rare words each host takes, of those with any."))

# %%
page.footer()
