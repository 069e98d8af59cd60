"""How much of LaBSE's time its int8 matrix products take, and how near they come to this CPU's best."""

import json
import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from bench import show
from onnx import TensorProto, helper, numpy_helper

from tactful_services.export.cache import exported
from tactful_services.export.spec import GRAPH_FILE, Source
from tactful_services.runtime.config import load_config
from tactful_services.runtime.network import Network
from tactful_services.runtime.session import Session, onnxruntime
from tactful_services.runtime.workers import available_cores


def peak(folder):
    """Operations a second in the best of several bare products that stay in the cache."""
    rates = []
    for rows, inner, columns in [(192, 768, 768), (384, 768, 768), (192, 768, 3072), (384, 1536, 1536)]:
        weights = numpy_helper.from_array(np.ones((inner, columns), np.int8), "weights")
        ends = [
            [helper.make_tensor_value_info(name, kind, None)]
            for name, kind in [("a", TensorProto.UINT8), ("b", TensorProto.INT32)]
        ]
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["a", "weights"], ["b"])], "peak", *ends, [weights]
        )
        onnx.save(
            helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18)]),
            folder / "peak.onnx",
        )
        run = partial(Session(folder / "peak.onnx").run, {"a": np.ones((rows, inner), np.uint8)})
        rates.append(2 * rows * inner * columns / min(timeit.repeat(run, number=1, repeat=300)))
    return max(rates)


def products(texts, _):
    config = load_config()
    source = Source.configured("embedding", config)
    network, graph = Network(source, config), exported(source, "int8", config.cache_dir) / GRAPH_FILE
    rows = sorted((network.windows(text)[0].ids for text in texts.chat(512)), key=len)
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        options.intra_op_num_threads = available_cores()
        session = onnxruntime.InferenceSession(graph, options, disabled_optimizers=["SkipLayerNormFusion"])
        for start in range(0, len(rows), 16):
            session.run(None, network.tokens.feeds(rows[start : start + 16]))
        events = [
            item
            for item in json.loads(Path(session.end_profiling()).read_text())
            if item["name"].endswith("kernel_time")
        ]
        best = peak(Path(folder))
    own = [item for item in events if item["args"]["op_name"] == "MatMulIntegerToFloat"]
    shapes = (
        [next(iter(item["args"][side][0].values())) for side in ("input_type_shape", "output_type_shape")]
        for item in own
    )
    operations, microseconds = (
        sum(2 * np.prod(given) * made[-1] for given, made in shapes),
        sum(item["dur"] for item in own),
    )
    row = {"Peak, GOP/s": best / 1e9, "In LaBSE, GOP/s": float(operations / microseconds / 1e3)}
    show(
        "int8 products",
        [row | {"Share of LaBSE's time": f"{microseconds / sum(item['dur'] for item in events):.0%}"}],
    )
