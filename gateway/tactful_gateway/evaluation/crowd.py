"""From crowd workers' raw answers to one label for each task."""

from typing import Any, Literal

import krippendorff
import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene, MajorityVote
from sklearn.metrics import cohen_kappa_score

from tactful.errors import InvalidInputError
from tactful_gateway.evaluation.findings import Findings, Plot, Table

Method = Literal["dawid-skene", "majority"]
_FEWEST_SHARED_TASKS = 5


def aggregate(
    answers: pd.DataFrame, method: Method, min_accuracy: float | None, min_confidence: float
) -> Findings:
    """`answers` has the columns task, worker, label and gold, which is "" outside control tasks."""
    findings = Findings("Crowd answers")
    if repeated := int((is_repeat := answers.duplicated(["task", "worker"], keep="last")).sum()):
        findings.warnings.append(f"{repeated:,} answers are left out: their worker answered the task again.")
        answers = answers[~is_repeat]
    control = answers[answers.gold != ""]
    accuracy = (control.label == control.gold).groupby(control.worker).mean()
    if min_accuracy is not None and control.empty:
        raise InvalidInputError("--min-accuracy needs control tasks, with their right answer in `gold`")
    dropped = accuracy.index[accuracy < (min_accuracy or 0)]
    if (kept := answers[~answers.worker.isin(dropped)]).empty:
        raise InvalidInputError("no worker reaches --min-accuracy")
    items = _labels(answers, kept, method, min_confidence)
    tasks = [item for item in items if not item["control"]]
    emptied = [item["task"] for item in tasks if not item["answers"]]
    if emptied:
        findings.warnings.append(
            f"Dropping workers leaves {len(emptied):,} tasks with no answer, and so no label."
        )
    findings.summary = {
        "method": method,
        "tasks": len(tasks),
        "control_tasks": len(items) - len(tasks),
        "workers": answers.worker.nunique(),
        "min_accuracy": min_accuracy,
        "workers_dropped": len(dropped),
        "workers_never_checked": answers.worker.nunique() - len(accuracy),
        "tasks_emptied": len(emptied),
        "min_confidence": min_confidence,
        "tasks_for_an_expert": sum(item["needs_expert"] for item in tasks),
    }
    subsets = {"all": answers, **({"of the workers kept": kept} if len(dropped) else {})}
    counts = pd.Series([item["label"] for item in tasks], dtype=object).value_counts()
    findings.tables = {
        "agreement": [
            {"answers": name, "n": len(rows), **_agreement(rows)} for name, rows in subsets.items()
        ],
        "labels": [{"label": label, "tasks": count} for label, count in counts.items()],
    }
    findings.details = {
        "tasks_emptied": [{"task": task} for task in emptied],
        "for_an_expert": [item for item in tasks if item["needs_expert"]],
        "workers_dropped": [{"worker": worker, "accuracy": accuracy[worker]} for worker in dropped],
        "items": tasks,
    }
    findings.notes = [
        f"Cohen's kappa is the mean over pairs of workers who share {_FEWEST_SHARED_TASKS} tasks or more, "
        "weighted by the tasks shared."
    ]
    findings.plots = [
        Plot("histograms", "Confidence", {"tasks": np.array([item["confidence"] for item in tasks], float)}),
        Plot("histograms", "Accuracy on control tasks", {"workers": accuracy.to_numpy(float)}),
    ]
    return findings


def _labels(answers: pd.DataFrame, kept: pd.DataFrame, method: Method, min_confidence: float) -> Table:
    model = DawidSkene(n_iter=100) if method == "dawid-skene" else MajorityVote()
    chances = model.fit_predict_proba(kept[["task", "worker", "label"]]).sort_index(axis=1)
    labels, confidences = chances.idxmax(axis=1).to_dict(), chances.max(axis=1).to_dict()
    sizes, control = kept.task.value_counts().to_dict(), set(answers.task[answers.gold != ""])
    return [
        {
            "task": task,
            "label": labels.get(task),
            "confidence": confidences.get(task),
            "answers": sizes.get(task, 0),
            "needs_expert": task not in labels or confidences[task] < min_confidence,
            "control": task in control,
        }
        for task in answers.task.unique()
    ]


def _agreement(answers: pd.DataFrame) -> dict[str, Any]:
    counts = pd.crosstab(answers.task, answers.label).to_numpy()
    is_defined = (counts[counts.sum(axis=1) > 1].sum(axis=0) > 0).sum() > 1
    alpha = krippendorff.alpha(value_counts=counts, level_of_measurement="nominal") if is_defined else None
    return {"krippendorff_alpha": alpha, "cohen_kappa": _mean_kappa(answers)}


def _mean_kappa(answers: pd.DataFrame) -> float | None:
    coded = answers[["task", "worker", "label"]].apply(lambda column: pd.factorize(column)[0])
    fewest = 1 if answers.worker.nunique() == 2 else _FEWEST_SHARED_TASKS
    kappas, weights = [], []
    for worker, own in coded.groupby(
        "worker"
    ):  # One at a time: all pairs of a control task's workers are many.
        both = own.merge(coded[coded.worker > worker], on="task")
        both = both[both.groupby("worker_y").task.transform("size") >= fewest]
        first, second = both.label_x.to_numpy(), both.label_y.to_numpy()
        for rows in both.groupby("worker_y").indices.values():
            if len({*first[rows], *second[rows]}) > 1:  # otherwise chance alone explains it
                kappas.append(cohen_kappa_score(first[rows], second[rows]))
                weights.append(len(rows))
    return float(np.average(kappas, weights=weights)) if kappas else None
