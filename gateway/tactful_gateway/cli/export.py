"""`tactful export`."""

from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Model, OneService, PrecisionFlag, model_flag
from tactful_gateway.cli.wiring import load_servicer
from tactful_services.runtime.config import SERVICES, load_config


def export(
    service: OneService = None,
    model: Model = None,
    device: DeviceFlag = None,
    precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:
    """Fills the cache ahead of time, so that serving needs neither the network nor torch."""
    from tactful_services.detox.methods.loading import configured_sources
    from tactful_services.export.cache import exported
    from tactful_services.export.spec import Source

    settings = load_config(config, device=device, precision=precision, **model_flag(service, model))
    for name in [service] if service else SERVICES:
        own = Source.configured(name, settings)
        if own.kind == "trained" and not own.trained_weights().base:  # n-grams alone have no graph
            print(name, own.location, sep="\t")
            continue
        methods = configured_sources(settings) if name == "detox" else []
        for source in filter(None, [own, Source.for_metrics(name, settings), *methods]):
            print(name, exported(source, source.precision(settings), settings.cache_dir), sep="\t")
        if settings.device == "cpu":  # A GPU's export may be made on a machine without one.
            load_servicer(name, settings).close()
