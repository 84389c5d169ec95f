# %% [markdown]
# # What do HMN's three modules add?
#
# Each variant as a paired difference from the full model, then a look inside it. Reads `scores/`,
# `targets/` and the full model's first run, and becomes `hmn.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
import numpy as np
from IPython.display import display

from vidlex.metrics.coco import METRICS
from vidlex.models.hmn.figures import attention_figure
from vidlex.models.hmn.inspection import (
    CPU,
    query_likeness,
    query_names,
    query_table,
    word_attention,
)
from vidlex.pipeline.run import Run
from vidlex.pipeline.workspace import Workspace, run_name
from vidlex.plots.figures import interval_figure
from vidlex.report.clips import clip_strip
from vidlex.report.evidence import Evidence
from vidlex.report.page import Page
from vidlex.training.features import ClipFeatures
from vidlex.training.targets import Targets

workspace = Workspace(study)
page, evidence = Page(workspace, "hmn"), Evidence(workspace)
results, labels = evidence.results, evidence.labels
full, declared = ("hmn", "full"), workspace.params.variants.get("hmn", {})
present = evidence.present("hmn", *declared)
keys = [key for key in present if key != full] if full in present else []

inspected = full in present and "entity" in evidence.experiments[full].model.levels
if inspected:
    first = results.runs(full)[0]
    run = Run.load(workspace.input(run_name(*full, first.seed)))
    stores, targets = workspace.stores(list(run.recipes)), Targets.load(workspace.input("targets"))
    train = page.corpus.clips("train")
    train = train[:: -(-len(train) // 1000)]
    clips = page.corpus.clips("test")
    train_features, features = ClipFeatures.load(stores, CPU, train, clips)

# %%
findings = [f"{labels[key]}: {evidence.sentence(key, 'CIDEr', full)}" for key in keys]
if full in present:
    score = f"{labels[full]} has a test CIDEr of {results.mean(full, 'CIDEr'):.1f}"
    findings.insert(0, f"{score} on {evidence.basis()}." + " Against it:" * bool(keys))
if inspected and (likeness := query_likeness(run.model, train_features)) > 0.99:
    findings.append(
        f"The entity module's queries have collapsed into one: at seed {first.seed}, their guesses "
        f"at a clip have a mean cosine of {likeness:.3f}. Leaving it out therefore tests one "
        "pooled view of the objects, and not the paper's choice of several."
    )
if absent := [name for name in declared if ("hmn", name) not in present]:
    findings.append(f"Not run in this study: {', '.join(absent)}.")
page.header("What do HMN's three modules add?", *findings)

# %%
if keys:
    panels = {f"change in {m}": evidence.rows(keys, m, full) for m in ("CIDEr", "METEOR")}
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
if keys:
    differences = evidence.difference_table(keys, METRICS, full)
    display(page.table(differences, "hmn_differences", "Test differences from the full model."))

# %%
if inspected:
    table = query_table(run.model, train, train_features, targets)
    caption = (
        f"What each query is paired with, over the first captions of {len(train):,} training clips "
        f"at seed {first.seed}. A query without matches gets no entity loss, but the generator "
        "still reads it."
    )
    display(
        page.heading("Which nouns do the queries match?"), page.table(table, "queries", caption)
    )

# %%
if inspected:
    display(page.heading("Where does each word look?"))
    ranked = np.argsort(-first.measures["CIDEr"].by_clip, kind="stable")
    for rule, number in {"best": ranked[0], "median": ranked[len(ranked) // 2]}.items():
        words = first.captions[number].split()[: run.model.vocabulary.max_words]
        weights = word_attention(run.model, features, number, words)
        plot = attention_figure(words, weights, query_names(run.model, features, number, targets))
        caption = (
            f"Attention behind each generated word for {clips[number].id}, the {rule} test clip by "
            "CIDEr. A query is named after the training noun nearest to its guess."
        )
        display(page.restricted(clip_strip(workspace, clips[number]), note=rule == "best"))
        display(page.figure(plot, f"attention_{rule}", caption))

# %%
page.footer(evidence.method_note())
