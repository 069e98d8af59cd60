"""The exporter's process: `python -m tactful_services.export SOURCE_JSON PRECISION FOLDER`."""

import importlib
import json
import sys
import tomllib
import warnings
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from tqdm import tqdm

from tactful_services.export.cache import ERROR_FILE
from tactful_services.export.spec import GRAPH_FILE, ROWS_FILE, Source
from tactful_services.runtime.config import Precision

# By a source's kind or a trained file's architecture. Named, not imported: most of them load torch.
_OPENERS = {
    "embedder": "tactful_services.export.sources:open_embedder",
    "classifier": "tactful_services.export.sources:open_classifier",
    "adapted": "tactful_services.export.sources:open_adapted",
    "masked": "tactful_services.export.language_models:open_masked",
    "encoder": "tactful_services.export.language_models:open_encoder",
    "decoder": "tactful_services.export.language_models:open_decoder",
    "causal": "tactful_services.export.language_models:open_decoder",
    "likelihood": "tactful_services.export.language_models:open_likelihood",
    "contextual": "tactful_services.export.sources:open_contextual",
    "student": "tactful_services.toxicity.exporting:open_student",
}


def export(source: Source, precision: Precision, folder: Path, progress: "tqdm[Any]") -> None:
    def step(name: str) -> None:
        progress.set_postfix_str(name, refresh=False)
        progress.update()

    import onnx
    import torch

    from tactful_services.export import packed, parity, quantize, saving, side_graphs, sources, tracing
    from tactful_services.runtime.session import Session

    torch.set_grad_enabled(False)
    texts = tomllib.loads(files("tactful_services.export").joinpath("texts.toml").read_text(encoding="utf-8"))

    step("fetching and loading")
    kind = source.trained_weights().architecture if source.kind == "trained" else source.kind
    module_name, function = _OPENERS[kind].split(":")
    opener = getattr(importlib.import_module(module_name), function)
    opened = opener(sources.Request(source, folder.parent, precision == "fp32", texts["check"]))
    is_bert = opened.manifest.settings["packed"] = packed.prepare_for(opened.module, precision)
    opened.manifest.write(folder)
    parity.record(folder, opened.feeds(texts["check"]), opened.expected)
    calibration = [opened.feeds([text]) for text in texts["calibration"]]

    step("tracing")
    example = opened.feeds(texts["calibration"][:2])
    model = tracing.trace(opened.module, example, folder / "traced.onnx", opened.outputs)
    del opened

    step("checking against the source")
    saving.save(model, folder / GRAPH_FILE)
    parity.check(Session(folder / GRAPH_FILE), folder, source.name, "fp32" if precision == "fp32" else "fp16")

    # The converted graph is checked each time that it is loaded, on the device that will run it.
    step(f"converting to {precision}")
    if precision == "int8":
        quantize.quantize(model, calibration, is_bert, folder / GRAPH_FILE)
        onnx.save(side_graphs.saturation_probe(model), folder / parity.PROBE_FILE)
    elif precision == "fp16":
        from onnxruntime.transformers.float16 import convert_float_to_float16

        model = convert_float_to_float16(model, keep_io_types=True)
    saving.save(model, folder / GRAPH_FILE)
    onnx.save(side_graphs.row_picker(model), folder / ROWS_FILE)
    step("done")


def main() -> None:
    source, precision, folder = Source(**json.loads(sys.argv[1])), sys.argv[2], Path(sys.argv[3])
    warnings.simplefilter("ignore")  # the tracer's warnings are not for users; the parity check decides
    layout = "{desc} {bar:10} {n}/{total} [{elapsed}{postfix}]"
    try:
        with tqdm(desc=source.name, total=5, bar_format=layout, mininterval=0, miniters=1) as progress:
            export(source, cast(Precision, precision), folder, progress)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        for file in folder.iterdir():  # on a full disk, this makes room for the report
            file.unlink()
        (folder / ERROR_FILE).write_text(str(error) or type(error).__name__)
        sys.exit(1)


if __name__ == "__main__":
    main()
