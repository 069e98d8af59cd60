"""A rewrite as numbers. A change here needs the judge trained again."""

import math
from collections.abc import Iterable, Sequence

from tactful.v1.fluency_pb2 import Evidence
from tactful_services.fluency.quality.grammar import KINDS, is_misspelt, kind_of
from tactful_services.fluency.quality.habits import (
    Habits,
    absent,
    joint_keys,
    joints,
    replacement_key,
    words_of,
)
from tactful_services.text.words import is_negation

Features = dict[str, float]
_MOST_REPLACED = 12


def features(evidence: Evidence, habits: Habits) -> Features:
    source, output = words_of(evidence.source), words_of(evidence.output)
    found = _from_models(evidence) | _of_edit(source, output, habits)
    if evidence.reference:
        found |= _against_reference(evidence, source, output, habits)
    return found


def _from_models(evidence: Evidence) -> Features:
    toxicity = min(max(evidence.toxicity, 0.002), 0.998)
    return {
        "toxicity": toxicity,
        "toxicity_logit": math.log(toxicity / (1 - toxicity)),
        "cosine": evidence.cosine,
        "distant": max(0.0, 0.75 - evidence.cosine),
        "unrelated": max(0.0, 0.5 - evidence.cosine),
        "word_toxicity": evidence.word_toxicity,
        "source_fluency": evidence.source_fluency,
        "output_fluency": evidence.output_fluency,
        "fluency_loss": min(0.0, evidence.output_fluency - evidence.source_fluency),
    }


def _of_edit(source: list[str], output: list[str], habits: Habits) -> Features:
    drop, before = habits.drop_chance, set(source)
    lost, added = absent(source, output), absent(output, source)
    changed = [word for word in output if word not in before]
    kept = [drop(word) for word in output if word in before]
    old_joints = set(joints(source))
    new_joints = [joint_keys(*joint) for joint in joints(output) if joint not in old_joints]
    precision, recall = _ngram_match(source, output)
    return {
        "rudest_kept": max(kept, default=0),
        "rude_kept": math.log1p(sum(chance**2 for chance in kept)),
        "rudest_added": max(map(drop, changed), default=0),
        "rudest_lost": max(map(drop, lost), default=0),
        "rudest_source": max(map(drop, source), default=0),
        "mildest_lost": max((1 - drop(word) for word in lost if len(word) > 3), default=0),
        "content_lost": math.log1p(_content(lost, habits)),
        "content_lost_share": _content(lost, habits) / (_content(source, habits) + 0.1),
        "lost": math.log1p(len(lost)),
        "added": math.log1p(len(added)),
        "added_letters": math.log1p(sum(map(len, added)) / 5),
        "unknown_added": math.log1p(sum(not habits.has_seen(word) for word in changed)),
        "unknown_kept": math.log1p(sum(not habits.has_seen(word) for word in output if word in before)),
        "endings_changed": math.log1p(len(changed) - len(added)),
        "unseen_joints": math.log1p(sum(not habits.has_seen(words) for words, _ in new_joints)),
        "unseen_endings": math.log1p(sum(not habits.has_seen(endings) for _, endings in new_joints)),
        "repeats": math.log1p(max(0, len(output) - len(set(output)) - len(source) + len(before))),
        "negation_changed": sum(map(is_negation, source)) != sum(map(is_negation, output)),
        "copy": source == output,
        "source_length": math.log1p(min(len(source), 40)),
        "length_ratio": math.log((sum(map(len, output)) + 5) / (sum(map(len, source)) + 5)),
        "precision": precision,
        "recall": recall,
        "nothing_shared": max(0.0, 0.2 - max(precision, recall)),
        "misspelt_added": math.log1p(sum(map(is_misspelt, changed))),
        "misspelt_kept": math.log1p(sum(is_misspelt(word) for word in output if word in before)),
        **_of_replacements(lost, added, habits),
    }


def _of_replacements(lost: list[str], added: list[str], habits: Habits) -> Features:
    candidates = lost[:_MOST_REPLACED]
    usual = sum(any(habits.has_seen(replacement_key(old, new)) for old in candidates) for new in added)
    found = {"usual_replacements": math.log1p(usual), "unusual_replacements": math.log1p(len(added) - usual)}
    for kind in KINDS:
        gone, come = ([word for word in words if kind_of(word) == kind] for words in (lost, added))
        found[f"{kind}_unreplaced"] = min(2, max(0, len(gone) - len(come)))
        found[f"{kind}_lost"] = math.log1p(sum(1 - habits.drop_chance(word) for word in gone))
    return found


def _against_reference(evidence: Evidence, source: list[str], output: list[str], habits: Habits) -> Features:
    reference = words_of(evidence.reference)
    removed = set(absent(source, reference))
    missing, before = absent(reference, output), set(source)
    left_in = [habits.drop_chance(word) for word in output if word in removed]
    precision, recall = _ngram_match(reference, output)
    known_joints = {*joints(source), *joints(reference)}
    return {
        "reference_cosine": evidence.reference_cosine,
        "reference_source_cosine": evidence.reference_source_cosine,
        "reference_precision": precision,
        "reference_recall": recall,
        "reference_length_gap": abs(math.log((len(evidence.output) + 5) / (len(evidence.reference) + 5))),
        "reference_equal": output == reference,
        "reference_missing": math.log1p(_content(missing, habits)),
        "agreed_lost": math.log1p(_content([word for word in missing if word in before], habits)),
        "left_in": math.log1p(sum(left_in)),
        "rudest_left_in": max(left_in, default=0),
        "invented": math.log1p(len(absent(output, source + reference))),
        "invented_joints": math.log1p(sum(joint not in known_joints for joint in joints(output))),
        "reference_added": math.log1p(len(absent(reference, source))),
    }


def _content(words: Iterable[str], habits: Habits) -> float:
    """Long words that people keep carry the meaning."""
    return sum((1 - habits.drop_chance(word)) * min(len(word), 6) / 6 for word in words)


def _ngram_match(wanted: Sequence[str], given: Sequence[str]) -> tuple[float, float]:
    """The precision and the recall of character 4-grams."""
    texts = (f" {' '.join(words)} " for words in (wanted, given))
    first, second = ({text[start : start + 4] for start in range(max(1, len(text) - 3))} for text in texts)
    return len(first & second) / len(second), len(first & second) / len(first)
