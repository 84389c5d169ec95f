# %% [markdown]
# # Does a role graph beat one flat sentence vector?
#
# HGR beside VSE++ and the frozen model, its ablations and levels, binary selection, and a look
# inside. Reads the scores, `graphs/` and the runs, and becomes `retrieval.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
about = "hgr"  # the method or task of which the study must have an arm

# %%

import numpy as np
import pandas as pd
from IPython.display import display

from vidlex.core.tasks import RETRIEVAL
from vidlex.metrics.retrieval import DIRECTIONS, Benchmark
from vidlex.models.hgr.figures import alignment_figure, graph_figure
from vidlex.models.hgr.graph import Graph
from vidlex.models.hgr.inspection import alignment
from vidlex.models.hgr.objective import query_encoder
from vidlex.models.hgr.preparation import Graphs, parsed_roles
from vidlex.models.hgr.roles.alterations import KINDS
from vidlex.models.hgr.text import LEVELS
from vidlex.plots.figures import interval_figure
from vidlex.report.clips import card, clip_strip
from vidlex.report.page import Page
from vidlex.training.retrieval import frame_blocks, read_frames

page = Page(study, "retrieval")
evidence = page.evidence
results, labels, chosen = evidence.results, evidence.labels, evidence.chosen(RETRIEVAL)
arms, clips = (
    [*evidence.trained(RETRIEVAL), *evidence.trivial(RETRIEVAL)],
    page.corpus.clips("test"),
)
full, benchmark = "hgr/full", Benchmark.of(clips)

contrasts = [
    (full, "hgr/vse"),
    ("hgr/frozen", "hgr/frozen_flat"),
    (chosen, evidence.trivial(RETRIEVAL)[-1]),
]
page.header(
    "Does a role graph beat one flat sentence vector?",
    f"Validation data picks {labels[chosen]}, whose text-to-video R@1 is "
    f"{results.mean(chosen, 't2v_R@1'):.1f} on {evidence.basis()}.",
    *(
        f"{labels[a]} against {labels[b]}: {evidence.sentence(a, 'rsum', b)}"
        for a, b in contrasts
        if a in arms and b in arms
    ),
)

# %% [markdown]
# **HGR** matches a caption's event, actions and entities each with its own view of the frames.
# **VSE++** matches one sentence vector with the mean frame. Both learn their text side from this
# study's captions alone. A **frozen start** keeps the text side of the image-text model that made
# the features, learns small changes to both sides, and marks down clips that match the training
# captions in general. **R@K** is the share of queries answered within the first K results, and
# **rsum** adds all six.
#
# ## Scores

# %%
for direction, title in zip(DIRECTIONS, ("Text to video", "Video to text"), strict=True):
    metrics = [f"{direction}_{name}" for name in ("R@1", "R@5", "R@10", "MedR", "MnR")]
    caption = (
        f"{title}: {len(benchmark.queries):,} captions and {len(benchmark.gallery):,} clips; "
        f"{benchmark.protocol}. A tie counts against. MedR and MnR are the median and mean rank."
    )
    display(page.table(evidence.score_table(arms, [*metrics, "rsum"]), direction, caption))

# %%
scratch = [arm for arm in evidence.of_method("hgr") if not evidence.arms[arm].model.frozen]
if full in scratch and (others := [arm for arm in scratch if arm != full]):
    panels = {
        f"change in {title}": evidence.rows(others, metric, full)
        for metric, title in {"rsum": "rsum", "t2v_R@1": "text-to-video R@1"}.items()
    }
    caption = "Paired differences from the full HGR, with 95% intervals; crosses are single seeds."
    table = evidence.difference_table(others, ["rsum", "t2v_R@1"], full)
    display(
        page.heading("Ablations"),
        page.figure(interval_figure(panels), "hgr", caption),
        page.table(table, "hgr_differences", "Test differences from the full HGR."),
    )
page.text(evidence.not_run("hgr"))

# %%
layered = [arm for arm in scratch if evidence.arms[arm].model.graph]
if layered:
    table = evidence.score_table(layered, [*(f"{level}_rsum" for level in LEVELS), "rsum"])
    caption = "Test rsum when one level of a trained model ranks alone, and when all three do."
    display(page.heading("Each level alone"), page.table(table, "levels", caption))

# %% [markdown]
# ## Binary selection
#
# The system sees a clip, a true caption and an altered one, and should score the true one higher.
# Chance is 50. An odd sentence can be spotted without the video, so the control shows each item
# with another clip: only what a system gains over its control comes from looking. These items are
# generated here, and do not compare with the paper's.

# %%
graphs = Graphs.load(page.stage.input("graphs"))
counts = pd.Series([choice.kind for choice in graphs.choices]).value_counts()
kinds, rows = [kind for kind in KINDS if kind in counts], []
for arm in (arm for arm in arms if kinds and arm != "baseline/chance"):
    for test, shown in {"selection": "true", "shuffled": "another"}.items():
        shares = [results.mean(arm, f"{test}_{kind}") for kind in kinds]
        rows.append((labels[arm], shown, *shares, float(np.mean(shares))))
table = pd.DataFrame(rows, columns=["System", "Clip", *map(str.capitalize, kinds), "Mean"])
sizes = ", ".join(f"{counts.get(kind, 0):,} {kind}" for kind in KINDS)
page.table(table, "selection", f"Accuracy, with a tie counted as a half. Items: {sizes}.")

# %% [markdown]
# ## Best and worst queries
#
# For the model chosen on validation data: the first two queries that it ranks best, the median, and
# the two worst.

# %%
found = evidence.record(chosen).outputs["test"]
ranks = np.array(found["ranks"]["fused"]["t2v"])
order, wanted = np.argsort(ranks, kind="stable"), dict(benchmark.right[::-1].tolist())
rules = {"Best": order[:2], "Median": order[[len(order) // 2]], "Worst": order[-2:]}
picks = {int(query): rule for rule, queries in rules.items() for query in queries}
cards, public = [], []
for query, rule in picks.items():
    right, top = (clips[benchmark.gallery[n]] for n in (wanted[query], found["first"][query]))
    title = f"{rule}: {right.id}, at rank {ranks[query]:,}"
    strips, lines = clip_strip(page.stage, right), {"Query": [benchmark.queries[query]]}
    if ranks[query] > 1:
        strips += page.text("Ranked first instead:").html + clip_strip(page.stage, top)
    cards.append(card(title, strips, lines | {"Ranked first": [top.id]}, {}))
    public.append(card(title, "", {"Ranked first": [top.id]}, {}))
page.restricted(cards, public)

# %% [markdown]
# ## Role graphs and alignment
#
# The event is the whole sentence, each verb is an action, and each argument an entity with its
# role. Every action and entity attends to the frames that it matches best.

# %%
shown = [graphs.by_text[benchmark.queries[query]] for query in picks]
caption = "The role graphs of the queries above."
if not page.study.preparations.get("graphs", {}).get("roles"):
    ours = ["a woman peels an onion and drops it into a pan", "a truck is washed by two men"]
    examples = graph_figure([Graph.build(roles) for roles in parsed_roles(ours).values()])
    display(page.figure(examples, "made_up", "The role graphs of two made-up sentences."))
plot = graph_figure(shown)
page.figure(plot, "graphs", caption) if page.synthetic else page.private_figure(plot, caption)

# %%
for arm in layered[:1]:
    if not (run := evidence.run(arm)):
        display(page.without_weights(arm))
        break
    stores = page.stage.stores(list(run.recipes))
    encode = query_encoder(run.model, graphs.by_text, None)
    pairs = [(query, graph) for query, graph in zip(picks, shown, strict=True) if graph.entities]
    for number, (query, graph) in enumerate(pairs[:2], 1):
        clip = clips[benchmark.gallery[wanted[query]]]
        [frames] = frame_blocks(read_frames(stores, [clip], run.model.device), run.model.readings)
        weights = alignment(run.model, encode([benchmark.queries[query]]), *frames)
        nodes = [*graph.actions, *graph.entities]
        caption = f"Where the nodes of its query look in {clip.id}, for {labels[arm]}."
        named = alignment_figure(weights, [f"{n.label}: {graph.phrase(n)}" for n in nodes])
        bare = named if page.synthetic else alignment_figure(weights, [n.label for n in nodes])
        public = page.figure(bare, f"alignment_{number}", caption).html
        private = clip_strip(page.stage, clip) + page.private_figure(named, caption).html
        display(page.restricted([private], [public], note=False))

# %%
page.footer(
    evidence.method_note(),
    "Resampling draws the queries again and keeps the set that is searched.",
)
