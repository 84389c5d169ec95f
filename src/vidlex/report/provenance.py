"""What made a report: code, data, settings and seeds, as the runs recorded them."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from vidlex.core.files import file_digest
from vidlex.report.evidence import Evidence


def origin(evidence: Evidence) -> dict[str, str]:
    study = evidence.study
    records = [evidence.record(arm, seed) for arm in study.arms for seed in study.seeds]
    made = (f"{record.code}, torch {record.plan['packages']['torch']}" for record in records)
    return {
        "Code": "; ".join(dict.fromkeys(made)),
        "Data": f"corpus fingerprint {file_digest(evidence.workspace.input('corpus.json'))[:12]}",
    }


def provenance(evidence: Evidence) -> dict[str, str]:
    study = evidence.study
    facts = origin(evidence) | {"Seeds": ", ".join(map(str, study.seeds))}
    for name, stream in study.features.items():
        recipe = (stream.recipe() if stream.extractor else {}) | {"file": stream.file}
        made_by = evidence.workspace.stores([name])[name].recipe["identity"]
        recipe |= {key: made_by[key] for key in ("revision", "precision")}
        facts[f"Features: {name}"] = listed({k: v for k, v in recipe.items() if v})
    facts["Words"] = listed(asdict(study.text) | asdict(study.long_tail))
    for name, settings in study.preparations.items():
        facts[name.capitalize()] = listed(settings)
    facts |= evidence.results.signatures

    first_of: dict[str, tuple[str, dict[str, object]]] = {}  # each method's first arm
    for arm in study.to_run():
        run = evidence.record(arm.name).run
        settings = {"streams": list(run["recipes"]), **run["model"], **run["trained"]}
        first, usual = first_of.setdefault(arm.method, (arm.variant, settings))
        changes = {key: value for key, value in settings.items() if value != usual.get(key)}
        if arm.origin:
            changes = {"start_from": arm.origin.variant} | changes
        if first == arm.variant:
            facts[arm.name] = listed(settings)
        else:
            facts[arm.name] = f"as {first}, except: {listed(changes)}" if changes else f"as {first}"
    return facts | {"Rebuild": f"make study STUDY={study.name}"}


def listed(settings: Mapping[str, object]) -> str:
    return ", ".join(f"{name} {shown(value)}" for name, value in settings.items())


def shown(value: object) -> str:
    """Of an absolute path only the last part: its place on a machine is nobody else's business."""
    if isinstance(value, list):
        return " and ".join(map(shown, value))
    text = str(value)
    return Path(text).name if text.startswith(("/", "~")) else text
