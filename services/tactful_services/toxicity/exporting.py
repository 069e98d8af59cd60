"""Opens a trained student for the exporter."""

from collections.abc import Sequence

import torch

from tactful_services.export.adapters import load_trained_tensors
from tactful_services.export.checkpoints import Checkpoint
from tactful_services.export.sources import Exportable, Request
from tactful_services.export.spec import Manifest, local_revision
from tactful_services.runtime.session import Feeds
from tactful_services.runtime.tokens import Tokens
from tactful_services.toxicity.features import WordVectors
from tactful_services.toxicity.linear import Linear
from tactful_services.toxicity.network import Student
from tactful_services.toxicity.stored import unpack_ngrams

_CHECKED_WORDS = 24


def open_student(request: Request) -> Exportable:
    trained = request.source.trained_weights()
    tokens = Checkpoint.fetch(trained.base, trained.base_revision).tokens_entry(
        request.cache_dir, request.exact
    )
    vectors = WordVectors(Tokens(tokens), unpack_ngrams(trained.tensors), Linear.stored_in(trained.tensors))
    width, inputs = trained.tensors["project.weight"].shape
    student = Student(inputs, width).eval()
    load_trained_tensors(student, trained.tensors)

    def feeds(texts: Sequence[str]) -> Feeds:
        return vectors.feeds([text.lower().split()[:_CHECKED_WORDS] for text in texts])

    expected = student(*map(torch.from_numpy, feeds(request.check_texts).values())).numpy()
    manifest = Manifest(local_revision(request.source.location) or "", tokens.name, 0, trained.labels)
    return Exportable(student, feeds, expected, manifest)
