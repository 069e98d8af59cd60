"""Runs the method that a caller names, or picks the best of several methods' candidates."""

from collections.abc import Callable, Sequence
from itertools import chain

from tactful.errors import InvalidInputError, SetupError
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.v1.detox_pb2 import Original
from tactful_gateway.rewriting.retrieval import Corpus
from tactful_gateway.scoring.comparing import compare
from tactful_gateway.services import Services, together
from tactful_services.runtime.config import ServiceName
from tactful_services.runtime.method_config import DEFAULT, BestOf, Method, Methods, Retrieve, method_named

ReadCorpus = Callable[[Retrieve], Sequence[str]]
# Bounds the candidates, and their vectors, that are held at a time.
_TEXTS_AT_ONCE = 64


def _settings(method: str, methods: Methods) -> Method | None:
    """None for the default. A list of names is Best of N."""
    if "," in method:
        return BestOf(kind="best", of=list(dict.fromkeys(name.strip() for name in method.split(","))))
    return None if method in ("", DEFAULT) else method_named(method, methods)


def services_for(method: str, methods: Methods) -> list[ServiceName]:
    """What a process must hold to run a method. Refuses a name that it does not know."""
    settings = _settings(method, methods)
    if isinstance(settings, BestOf):
        _members(settings, methods)
        return ["detox", "toxicity", "embedding", "fluency"]
    return ["embedding"] if isinstance(settings, Retrieve) else ["detox"]


def _members(best: BestOf, methods: Methods) -> list[str]:
    if not all(best.of) or any(isinstance(_settings(name, methods), BestOf) for name in best.of):
        raise InvalidInputError(
            "Best of N takes the names of single methods, with one comma between each two"
        )
    return best.of


class Rewriter:
    def __init__(self, services: Services, methods: Methods, read_corpus: ReadCorpus | None) -> None:
        self._services = services
        self._methods = methods
        self._read_corpus = read_corpus
        self._corpora: dict[str, Corpus] = {}

    async def rewrite(self, texts: Sequence[str], method: str) -> list[str]:
        settings = _settings(method, self._methods)
        if not isinstance(settings, BestOf):
            return [candidates[0] for candidates in await self._candidates(texts, method, 1)]
        members, rewrites = _members(settings, self._methods), []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            rewrites += await self._best(texts[start : start + _TEXTS_AT_ONCE], members, settings.candidates)
        return rewrites

    async def _candidates(self, texts: Sequence[str], method: str, count: int) -> list[list[str]]:
        if isinstance(settings := _settings(method, self._methods), Retrieve):
            if not self._read_corpus:
                raise SetupError("this gateway was given no way to read a corpus")
            if method not in self._corpora:
                self._corpora[method] = Corpus(self._services, self._read_corpus(settings))
            return await self._corpora[method].nearest(texts, count)
        proposals = await self._services.propose([Original(text=text) for text in texts], count, method)
        return [list(proposal.candidates) for proposal in proposals]

    async def _best(self, texts: Sequence[str], members: Sequence[str], count: int) -> list[str]:
        """The candidate with the highest J. Of equals, the earlier method's wins."""
        by_method = await together(*(self._candidates(texts, name, count) for name in members))
        options = [list(dict.fromkeys(chain(*lists))) for lists in zip(*by_method, strict=True)]
        pairs = [
            (text, option)
            for text, own in zip(texts, options, strict=True)
            for option in own
            if len(option) <= MAX_TEXT_CHARACTERS
        ]
        joint = {
            pair: item.scores.j
            for pair, item in zip(pairs, await compare(self._services, pairs), strict=True)
        }
        return [
            max(own, key=lambda option: joint.get((text, option), 0))
            for text, own in zip(texts, options, strict=True)
        ]
