# %% [markdown]
# # Package a captioner
#
# Makes a small copy of a `best` run at the grid's first seed, with a model card. The captioner that
# comes with vidlex is this folder of the `msrvtt` study.
#
# Reads that run and `scores/`. Writes `packages/<variant>`. Takes seconds.

# %% tags=["parameters"]
study = "toy"
variant = "beam"

# %%
from IPython.display import Markdown

from vidlex.core.errors import VidlexError
from vidlex.core.files import write_text
from vidlex.pipeline.run import Run
from vidlex.pipeline.workspace import Workspace, run_name
from vidlex.report.card import model_card

workspace = Workspace(study)
seed = workspace.params.grid(study).seeds[0]
run = Run.load(workspace.input(run_name("best", variant, seed)))
if run.model.precedents:
    raise VidlexError(f"{variant} holds training captions. Package one with consensus: false.")

# %% [markdown]
# Training rounded the weights to float16, so nothing is lost here.

# %%
folder = workspace.output(f"packages/{variant}")
run.model.half()
run.save(folder)
write_text(folder / "README.md", card := model_card(workspace, run, variant))
print(f"{sum(path.stat().st_size for path in folder.iterdir()) / 1e6:.1f} MB in {folder}")
Markdown(card)
