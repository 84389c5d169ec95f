# %% [markdown]
# # Which of the study's claims hold?
#
# The study's summary page. Reads the scores and records. Writes `results.csv`, `claims.csv` and
# `predictions/` under `reports/<study>`, and becomes `index.html`. Takes seconds.

# %% tags=["parameters"]
study = "toy"

# %%
from IPython.display import display

from vidlex.core.files import write_json, write_text
from vidlex.core.tasks import CAPTIONS, PARAGRAPHS, RETRIEVAL
from vidlex.metrics.catalogue import HEADLINE
from vidlex.metrics.coco import METRICS
from vidlex.metrics.paragraphs import PARAGRAPH_METRICS
from vidlex.models.registry import about
from vidlex.plots.figures import interval_figure
from vidlex.report.blocks import as_csv
from vidlex.report.claims import METHOD_NOTE, claim_rows, claims_summary, claims_table
from vidlex.report.page import Page
from vidlex.report.provenance import origin

page = Page(study, "index")
evidence = page.evidence
results, labels = evidence.results, evidence.labels

# %%
titles = {CAPTIONS: "Clip captions", RETRIEVAL: "Retrieval", PARAGRAPHS: "Paragraphs"}
tasks = [task for task in titles if evidence.trained(task)]
claims = claim_rows(evidence.judgements(), evidence.videos, evidence.seeds)
picks = [
    f"{titles[task]}: validation data picks {labels[arm]}, with a test {HEADLINE[task]} of "
    f"{results.mean(arm, HEADLINE[task]):.1f}."
    for task, arm in zip(tasks, map(evidence.chosen, tasks), strict=True)
]
warning = "These are about synthetic data, and say nothing of the papers." if page.synthetic else ""
page.header(
    "Which of the study's claims hold?",
    f"{claims_summary(claims)} This rests on {evidence.basis()}. {warning}",
    *picks,
)

# %%
page.table(claims_table(claims), "claims", METHOD_NOTE) if len(claims) else None

# %%
columns = {
    CAPTIONS: [*METRICS, "LFT recall", "distinct words", "novel captions"],
    RETRIEVAL: ["t2v_R@1", "t2v_R@5", "t2v_R@10", "v2t_R@1", "rsum"],
    PARAGRAPHS: PARAGRAPH_METRICS,
}
glossary = {
    CAPTIONS: "LFT recall is the share of the references' low-frequency words that a caption uses. "
    "A novel caption is one that no training clip has.",
    RETRIEVAL: "R@K is the share of queries answered within K results, from text to video (t2v) or "
    "back; rsum adds all six.",
    PARAGRAPHS: "R@4 is the share of repeated four-word phrases, so lower is better.",
}
for task in tasks:
    arms, metric = [*evidence.trained(task), *evidence.trivial(task)], HEADLINE[task]
    plot = interval_figure({f"test {metric}": evidence.rows(arms, metric)}, zero_line=False)
    caption = (
        f"Test {metric} with 95% intervals; crosses are single seeds. These intervals include the "
        "choice of videos, which the paired differences cancel."
    )
    methods = dict.fromkeys(arm.method for arm in page.study.to_run(task))
    chosen, basis = evidence.chosen(task), f"Means over {evidence.basis()}, times 100."
    contrasts = [
        f"{labels[chosen]} against {labels[arm].lower()}. {evidence.sentence(chosen, metric, arm)}"
        for arm in evidence.trivial(task)
    ]
    display(
        page.heading(titles[task]),
        page.text(" ".join([*(about(method).summary for method in methods), glossary[task]])),
        page.figure(plot, task, caption),
        page.table(evidence.score_table(arms, columns[task]), task, basis),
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
traced = claims.assign(**{name.lower(): text for name, text in origin(evidence).items()})
for name, rows in {"results.csv": results.table(), "claims.csv": traced}.items():
    write_text(page.stage.output(name, under="reports"), as_csv(rows))
files = {
    "results.csv": "every measurement of every run",
    "claims.csv": "the difference and the verdict of each claim",
}

folder = page.stage.output("predictions", under="reports")
folder.mkdir()
for arm in (*evidence.trained(CAPTIONS), *evidence.tuned, *evidence.trained(PARAGRAPHS)):
    write_json(folder / f"{arm}.json", evidence.record(arm).outputs["test"], indent=0)
    files[f"predictions/{arm}.json"] = f"test output at seed {page.study.seeds[0]}"
page.links(files)

# %%
page.footer(evidence.method_note())
