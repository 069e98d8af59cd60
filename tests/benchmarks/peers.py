"""Runs one peer in a process of its own: python peers.py NAME

It prints a line once it is ready. Then, for each JSON line of texts and a call size, it prints the seconds
that they took. It imports nothing of Tactful, so it can run in another environment.
"""

import atexit
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from functools import partial
from pathlib import Path

os.environ |= {"DO_NOT_TRACK": "1", "INFINITY_ANONYMOUS_USAGE_STATS": "0", "ORT_DISABLE_TELEMETRY": "1"}
import torch

LABSE, TOXIC_BERT, T5 = "sentence-transformers/LaBSE", "unitary/toxic-bert", "google/flan-t5-base"
ROBERTA = "openai-community/roberta-base-openai-detector"
# An untuned T5 does not rewrite, but it translates, which takes about as many tokens.
T5_PREFIX = "Translate English to German"
CONVERTED = Path.home() / ".cache" / "tactful-peers"
BF16, FP32 = torch.bfloat16, torch.float32


def in_batches(work, size):
    """Sorted by length, as a careful user would."""

    def run(texts):
        texts = sorted(texts, key=len)
        return [item for start in range(0, len(texts), size) for item in work(texts[start : start + size])]

    return run


def sentence_transformers(dtype=FP32, batch=32):
    from sentence_transformers import SentenceTransformer

    return partial(SentenceTransformer(LABSE, device="cpu").to(dtype).encode, batch_size=batch)


def sentence_transformers_onnx():
    from sentence_transformers import SentenceTransformer

    if not (folder := CONVERTED / "onnx").exists():
        SentenceTransformer(LABSE, device="cpu", backend="onnx", model_kwargs={"export": True}).save(
            str(folder)
        )
    return partial(SentenceTransformer(str(folder), device="cpu", backend="onnx").encode, batch_size=16)


def openvino(batch=16, hint="LATENCY", int8=False):
    import openvino as ov
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(LABSE)
    if not (file := CONVERTED / "openvino.xml").exists():
        # Its pooler is the dense layer of the sentence-transformers model.
        source = AutoModel.from_pretrained(LABSE, torchscript=True).eval()
        example = dict(tokenizer(["a b", "c"], padding=True, return_tensors="pt"))
        ov.save_model(ov.convert_model(source, example_input=example), file, compress_to_fp16=False)
    model, settings = (
        ov.Core().read_model(file),
        {"PERFORMANCE_HINT": hint, "INFERENCE_PRECISION_HINT": "bf16"},
    )
    if int8:
        import nncf

        model = nncf.compress_weights(model, mode=nncf.CompressWeightsMode.INT8_SYM)
        settings |= {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": "128"}
    requests = ov.AsyncInferQueue(ov.Core().compile_model(model, "CPU", settings))
    requests.set_callback(lambda request, vectors: vectors.append(request.get_output_tensor(1).data.copy()))

    def embed(texts):
        rows, vectors = sorted(tokenizer(texts, truncation=True, max_length=256).input_ids, key=len), []
        for start in range(0, len(rows), batch):
            feeds = dict(tokenizer.pad({"input_ids": rows[start : start + batch]}, return_tensors="np"))
            requests.start_async(feeds | {"token_type_ids": 0 * feeds["input_ids"]}, vectors)
        requests.wait_all()
        return vectors

    return embed


def infinity(*flags):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Path(sys.executable).with_name("infinity_emb")
    flags += ("--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--no-bettertransformer")
    server = subprocess.Popen([program, "v2", "--model-id", LABSE, *flags], stdout=sys.stderr)
    atexit.register(server.terminate)

    def embed(texts):
        body = json.dumps({"model": LABSE, "input": texts}).encode()
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}/embeddings", body, {"content-type": "application/json"}
        )
        return json.load(urllib.request.urlopen(request))

    while server.poll() is None:
        try:
            embed(["ready"])
            return embed
        except OSError:
            time.sleep(0.2)
    raise RuntimeError("the Infinity server did not start")


def classifier(name, dtype=FP32, batch=None):
    from transformers import pipeline

    classify = partial(pipeline("text-classification", name, device="cpu", dtype=dtype), truncation=True)
    return in_batches(partial(classify, batch_size=batch), 10**6) if batch else classify


def t5(dtype):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, model = (
        AutoTokenizer.from_pretrained(T5),
        AutoModelForSeq2SeqLM.from_pretrained(T5, dtype=dtype),
    )

    def generate(texts):
        limit = 2 * max(map(len, tokenizer(texts, add_special_tokens=False).input_ids)) + 16  # as Tactful's
        inputs = tokenizer([f"{T5_PREFIX}: {text}" for text in texts], padding=True, return_tensors="pt")
        return tokenizer.batch_decode(model.generate(**inputs, max_new_tokens=limit, do_sample=False))

    return in_batches(generate, 16)


def toxic_bert_then_t5():
    classify, rewrite = classifier(TOXIC_BERT, BF16, 16), t5(BF16)

    def moderate(texts):
        texts = sorted(texts, key=len)
        return rewrite(
            [text for text, top in zip(texts, classify(texts), strict=True) if top["score"] >= 0.5]
        )

    return moderate


PEERS = {
    "sentence-transformers, defaults": sentence_transformers,
    "sentence-transformers, bf16": partial(sentence_transformers, BF16, 16),
    "sentence-transformers, ONNX": sentence_transformers_onnx,
    "OpenVINO bf16": openvino,
    "OpenVINO bf16, throughput mode": partial(openvino, 8, "THROUGHPUT"),
    "OpenVINO int8": partial(openvino, 8, "THROUGHPUT", int8=True),
    "Infinity, defaults": infinity,
    "Infinity, bf16": partial(infinity, "--dtype", "bfloat16", "--batch-size", "16"),
    "toxic-bert, defaults": partial(classifier, TOXIC_BERT),
    "toxic-bert, bf16": partial(classifier, TOXIC_BERT, BF16, 16),
    "toxic-bert and T5-base, bf16": toxic_bert_then_t5,
    "transformers, fp32": partial(t5, FP32),
    "transformers, bf16": partial(t5, BF16),
    "RoBERTa detector, defaults": partial(classifier, ROBERTA),
    "RoBERTa detector, bf16": partial(classifier, ROBERTA, BF16),
}


def main():
    replies, sys.stdout = sys.stdout, sys.stderr  # libraries print too
    work = PEERS[sys.argv[1]]()
    work(["ready"])
    print("ready", file=replies, flush=True)
    for line in sys.stdin:
        texts, size = json.loads(line)
        started = time.perf_counter()
        for start in range(0, len(texts), size):
            work(texts[start : start + size])
        print(time.perf_counter() - started, file=replies, flush=True)


if __name__ == "__main__":
    main()
