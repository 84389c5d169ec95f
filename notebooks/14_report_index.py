# %% [markdown]
# # Which of the papers' claims hold?
#
# The study's summary page. Reads `scores/`. Writes `results.csv`, `claims.csv` and `predictions/`
# under `reports/<study>`, and becomes `index.html`. It also renews `reports/index.html`, which
# joins the studies. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from collections import defaultdict

from IPython.display import display

from vidlex.core.corpus import in_time_order
from vidlex.core.files import write_json, write_text
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.data.outputs import activitynet_results, coco_results
from vidlex.metrics.coco import METRICS
from vidlex.metrics.paragraphs import PARAGRAPH_METRICS
from vidlex.pipeline.results import HEADLINE
from vidlex.pipeline.study import TUNED
from vidlex.pipeline.workspace import Workspace
from vidlex.plots.figures import interval_figure
from vidlex.report.claims import METHOD_NOTE, claims_summary, claims_table, measure_claims
from vidlex.report.evidence import Evidence
from vidlex.report.overview import write_overview
from vidlex.report.page import Page
from vidlex.report.provenance import origin

workspace = Workspace(study)
page, evidence = Page(workspace, "index"), Evidence(workspace)
results, labels = evidence.results, evidence.labels

# %%
titles = {CAPTIONS: "Clip captions", RETRIEVAL: "Retrieval", PARAGRAPHS: "Paragraphs"}
tasks = [task for task in titles if evidence.trained(task)]
claims = measure_claims(evidence)
picks = [
    f"{titles[task]}: validation data picks {labels[key]}, with a test {HEADLINE[task]} of "
    f"{results.mean(key, HEADLINE[task]):.1f}."
    for task, key in zip(tasks, map(evidence.chosen, tasks), strict=True)
]
table = claims_table(claims, page.synthetic)
page.header(
    "Which of the papers' claims hold?",
    f"{claims_summary(table)} This rests on {evidence.basis()}.",
    *picks,
)

# %%
page.table(table, "claims", METHOD_NOTE) if len(table) else None

# %%
columns = {
    CAPTIONS: [*METRICS, "LFT recall", "distinct words", "novel captions"],
    RETRIEVAL: ["t2v_R@1", "t2v_R@5", "t2v_R@10", "v2t_R@1", "rsum"],
    PARAGRAPHS: PARAGRAPH_METRICS,
}
glossary = {
    CAPTIONS: "RSFD adds two things to a small Transformer captioner: FAD blends rare words' "
    "embeddings into common words', and DSS has each state predict its neighbours, within the "
    "window after its name. HMN supervises its encoder with a caption's nouns, predicate and whole "
    "text. The best recipe is this project's own. "
    "LFT recall is the share of the references' low-frequency words that a caption uses. A "
    "novel caption is one that no training clip has.",
    RETRIEVAL: "HGR matches a caption's role graph with the frames, and VSE++ one sentence vector. "
    "A frozen start begins from the image-text model that made the features. R@K is the share of "
    "queries answered within K results, from text to video (t2v) or back; rsum adds all six.",
    PARAGRAPHS: "VLTinT and MART remember earlier events, and the Transformer sees each alone. R@4 "
    "is the share of repeated four-word phrases, so lower is better.",
}
for task in tasks:
    keys, metric = [*evidence.trained(task), *evidence.trivial(task)], HEADLINE[task]
    plot = interval_figure({f"test {metric}": evidence.rows(keys, metric)}, zero_line=False)
    caption = (
        f"Test {metric} with 95% intervals; crosses are single seeds. These intervals include the "
        "choice of videos, which the paired differences cancel."
    )
    chosen, basis = evidence.chosen(task), f"Means over {evidence.basis()}, times 100."
    contrasts = [
        f"{labels[chosen]} against {labels[key].lower()}. {evidence.sentence(chosen, metric, key)}"
        for key in evidence.trivial(task)
    ]
    display(
        page.heading(titles[task]),
        page.text(glossary[task]),
        page.figure(plot, task, caption),
        page.table(evidence.score_table(keys, columns[task]), task, basis),
    )
    if task == CAPTIONS and evidence.tuned:
        caption = (
            "Self-critical training (SCST) optimises CIDEr itself, so these do not compete above."
        )
        display(
            page.table(evidence.score_table(list(evidence.tuned), columns[task]), "tuned", caption)
        )
    display(page.text(*contrasts))

# %% [markdown]
# ## Files

# %%
traced = claims.assign(**{name.lower(): text for name, text in origin(workspace).items()})
for name, rows in {"results.csv": results.table(), "claims.csv": traced}.items():
    write_text(
        workspace.output(name, under="reports"), rows.to_csv(index=False, lineterminator="\n")
    )
files = {
    "results.csv": "every measurement of every run",
    "claims.csv": "the differences behind the claims",
}

folder, groups = workspace.output("predictions", under="reports"), defaultdict(list)
folder.mkdir()
for key in [*evidence.trained(CAPTIONS), *evidence.tuned, *evidence.trained(PARAGRAPHS)]:
    groups[key[0] + TUNED * (key in evidence.tuned)].append(key)
for name, group in groups.items():
    run, clips = results.runs(results.chosen(group))[0], page.corpus.clips("test")
    if run.task == PARAGRAPHS:
        write_json(
            folder / f"{name}.json", activitynet_results(in_time_order(clips), run.captions), 0
        )
    else:
        write_json(folder / f"{name}.json", coco_results(clips, run.captions), 0)
    files[f"predictions/{name}.json"] = f"test output of {run.variant} at seed {run.seed}"
write_overview(folder.parents[1])
page.links(files)

# %%
page.footer(evidence.method_note())
