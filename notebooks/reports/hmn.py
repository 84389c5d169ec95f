# %% [markdown]
# # What do HMN's three modules add?
#
# Each variant as a paired difference from the full model, then a look inside it. Reads the scores,
# `targets/` and the full model's first run, and becomes `hmn.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "hmn"  # the method or task of which the study must have an arm

# %%
import numpy as np
from IPython.display import display

from vidlex.data.outputs import captions_of
from vidlex.metrics.coco import METRICS
from vidlex.models.hmn.figures import attention_figure
from vidlex.models.hmn.inspection import (
    CPU,
    query_names,
    query_table,
    word_attention,
)
from vidlex.plots.figures import interval_figure
from vidlex.report.clips import clip_strip
from vidlex.report.page import Page
from vidlex.text.tokens import tokenize
from vidlex.training.features import ClipFeatures
from vidlex.training.targets import Targets

page = Page(study, "hmn")
evidence = page.evidence
results, labels = evidence.results, evidence.labels
full, present = "hmn/full", evidence.of_method("hmn")
arms = [arm for arm in present if arm != full] if full in present else []
seed = page.study.seeds[0]

# %%
findings = [f"{labels[arm]}: {evidence.sentence(arm, 'CIDEr', full)}" for arm in arms]
if full in present:
    score = f"{labels[full]} has a test CIDEr of {results.mean(full, 'CIDEr'):.1f}"
    findings.insert(0, f"{score} on {evidence.basis()}." + (" Against it:" if arms else ""))
    if (likeness := evidence.record(full).diagnostics.get("query likeness", 0)) > 0.99:
        findings.append(
            f"The entity module's queries have collapsed into one: at seed {seed}, their guesses "
            f"at a clip have a mean cosine of {likeness:.3f}. Leaving it out therefore tests one "
            "pooled view of the objects, and not the paper's choice of several."
        )
findings.append(evidence.not_run("hmn"))
page.header("What do HMN's three modules add?", *findings)

# %%
if arms:
    panels = {f"change in {m}": evidence.rows(arms, m, full) for m in ("CIDEr", "METEOR")}
    caption = (
        "Paired differences from the full model, with 95% intervals; crosses are single seeds. A "
        "module helps if leaving it out lands left of the line."
    )
    display(page.figure(interval_figure(panels), "hmn", caption))

# %% [markdown]
# HMN's **entity** module picks objects with learned queries, its **predicate** module reads motion,
# and its **sentence** module reads the frames. Each is trained towards an embedding of the
# caption's nouns, predicate or whole text. Leaving a module out removes its loss too. The paper's
# generator is an LSTM; the Transformer is this project's.

# %%
if present:
    scores = evidence.score_table(present, [*METRICS, "LFT recall", "distinct words"])
    caption = f"Means over {evidence.basis()}, times 100; higher is better."
    display(page.heading("Scores"), page.table(scores, "hmn_scores", caption))
if arms:
    differences = evidence.difference_table(arms, METRICS, full)
    display(page.table(differences, "hmn_differences", "Test differences from the full model."))

# %%
run = None
if full in present and "entity" in evidence.arms[full].model.levels:
    run = evidence.run(full)
    if not run:
        display(page.without_weights(full))
if run:
    stores = page.stage.stores(list(run.recipes))
    targets, train = Targets.load(page.stage.input("targets")), page.corpus.clips("train")
    train = train[:: len(train) // 1000 + 1]
    [features] = ClipFeatures.load(stores, CPU, train)
    caption = (
        f"What each query is paired with, over the first captions of {len(train):,} training clips "
        f"at seed {seed}. A query without matches gets no entity loss, but the generator "
        "still reads it."
    )
    table = page.table(query_table(run.model, train, features, targets), "queries", caption)
    display(page.heading("Which nouns do the queries match?"), table)

# %%
if run:
    display(page.heading("Where does each word look?"))
    clips = page.corpus.clips("test")
    said = captions_of(run.outputs["test"], clips)
    ranked = np.argsort(-results.runs(full)[0].measures["CIDEr"].by_clip, kind="stable")
    for rule, number in {"best": ranked[0], "median": ranked[len(ranked) // 2]}.items():
        words = tokenize(said[number])[: run.vocabulary.max_words]
        [features] = ClipFeatures.load(stores, CPU, [clips[number]])
        weights = word_attention(run.model, features, words)
        plot = attention_figure(words, weights, query_names(run.model, features, targets))
        caption = (
            f"Attention behind each generated word for {clips[number].id}, the {rule} test clip by "
            "CIDEr. A query is named after the training noun nearest to its guess."
        )
        display(page.restricted([clip_strip(page.stage, clips[number])], note=rule == "best"))
        display(page.figure(plot, f"attention_{rule}", caption))

# %%
page.footer(evidence.method_note())
