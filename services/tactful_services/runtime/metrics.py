"""Every Prometheus metric. Labels hold names of ours only, never users' text."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)

CALLS = Counter("tactful_calls", "Calls that have ended.", ["method", "code"])
CALL_SECONDS = Histogram("tactful_call_seconds", "Time to answer a call.", ["method"], buckets=_SECONDS)
TEXTS = Counter("tactful_texts", "Texts that a model has finished.", ["service"])
QUEUED_TEXTS = Gauge("tactful_queued_texts", "Texts of the calls that wait for a model.", ["service"])
BATCH_SECONDS = Histogram("tactful_batch_seconds", "Time to run a batch.", ["service"], buckets=_SECONDS)
BATCH_PIECES = Histogram(
    "tactful_batch_pieces", "Windows of text in a batch.", ["service"], buckets=[2**n for n in range(10)]
)
MODEL_UP = Gauge("tactful_model_up", "Whether a model can serve: 1 or 0.", ["service"])
OPEN_STREAMS = Gauge("tactful_open_streams", "Filter streams and typing sessions in progress.")
SUGGESTIONS_UNAVAILABLE = Counter(
    "tactful_suggestions_unavailable", "Toxic texts left without a suggestion by an outage or an overload."
)
CACHE_HITS = Counter("tactful_cache_hits", "Texts answered without the model.", ["service"])
