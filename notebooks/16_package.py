# %% [markdown]
# # Package a captioner
#
# Makes a small copy of the arm that the study's `package` names, at its first seed, with a model
# card. The captioner that comes with vidlex was made so, from the `msrvtt` study.
#
# Reads that run and the scores. Writes `packages/<variant>`. Takes seconds. It needs the weights,
# so `dvc repro` leaves it out: `vidlex stage package --study msrvtt`.

# %% tags=["parameters"]
study = "msrvtt"

# %%
from IPython.display import Markdown

from vidlex.core.errors import VidlexError
from vidlex.core.files import write_text
from vidlex.pipeline.stage import Stage
from vidlex.pipeline.study import Study
from vidlex.report.card import model_card
from vidlex.report.evidence import Evidence

stage = Stage(study, "package")
evidence = Evidence(stage, stage.setting("study", Study))
arm = evidence.arms[evidence.study.package]
run = evidence.run(arm.name)
if arm.method != "best" or run.model.precedents:
    raise VidlexError(f"Package an arm of best with consensus: false, not {arm.name}.")

# %% [markdown]
# The best recipe's training rounds the weights to float16, so nothing of it is lost here.

# %%
folder = stage.output(f"packages/{arm.variant}")
run.model.half()
run.save(folder)
write_text(folder / "README.md", card := model_card(evidence, run, arm.name))
print(f"{sum(path.stat().st_size for path in folder.iterdir()) / 1e6:.1f} MB in {folder}")
Markdown(card)
