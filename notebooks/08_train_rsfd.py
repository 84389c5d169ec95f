# %% [markdown]
# # Train one RSFD captioner
#
# One arm at one seed: load, fit, decode, store. Comparing runs is left to the reports.
#
# Reads the corpus, vocabulary and features. Writes `models/<arm>-<seed>`. Takes seconds on the toy
# data and minutes on MSR-VTT. If it is killed, it continues from its last checkpoint.

# %% tags=["parameters"]
study = "toy"
arm = "rsfd/both"
seed = 1

# %%
from vidlex.pipeline.job import Job
from vidlex.training.loop import fit

job = Job(study, arm, seed)

# %% [markdown]
# ## Rare words
#
# The **ratio rule** looks at a word's occurrences per caption in the corpus, $\rho(w) = n(w) / N$,
# and its share of one video's words, $\varphi(w, v) = n_v(w) / T_v$. It calls the word
# high-frequency (HFT), low-frequency (LFT) or unmarked (UMT):
#
# | | $\varphi \ge \gamma$ in some video | in none |
# |---|---|---|
# | $\rho \ge \delta$ | HFT | LFT |
# | $\rho < \delta$ | UMT | LFT |
#
# The **count rule** calls a word LFT when $n(w)$ is below a cut-off, and HFT otherwise.
#
# ## The model
#
# A highway layer embeds each stream's rows, and a Transformer decoder attends to them.
#
# **Frequency diffusion** gives each rare word $i$ the host $\arg\max_j \langle E_i, E_j \rangle$
# among the common words. A host $j$ with guests $G_j$ is then read as
#
# $$\tilde E_j = \frac{E_j + \sum_{i \in G_j} E_i}{1 + |G_j|},$$
#
# so a rare word learns whenever its host is an input.
#
# The **Divergent Semantic Supervisor** at window $2r + 1$ has each state $h_t$ also predict the
# targets up to $r$ places before and after its own:
#
# $$L = L_0 + \frac{\lambda}{2r} \sum_{0 < |k| \le r} L_k, \qquad
# L_k = -\sum_t \log \operatorname{softmax}(W A_k h_t)_{y_{t+k}}, \qquad A_0 = I.$$

# %%
model = job.build()

# %% tags=["figure"]
job.describe(model)

# %% [markdown]
# ## Fit
#
# After each epoch the model captions the validation clips. The weights with the best CIDEr there
# are kept.

# %%
objective = job.method.objective(model, job.training, job.data)
history = fit(model, objective, job.training, seed, job.checkpoint)

# %% tags=["figure"]
from vidlex.plots.figures import learning_figure

learning_figure(history)

# %% [markdown]
# ## Decode and store
#
# The test clips are captioned once, with the kept weights. Only validation clips are shown here.

# %%
outputs = job.outputs(model)
job.store(model, history, outputs)

# %% tags=["figure"]
shown = zip(outputs["val"][:5], job.data.clips["val"], strict=False)
[(said["caption"], clip.captions[0]) for said, clip in shown]
