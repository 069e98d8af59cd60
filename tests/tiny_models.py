"""Language models of real architectures, small enough to build, export and train in a second."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from tqdm import tqdm

from tactful_services.export.__main__ import export

PAIRS = [
    ("you are a stupid idiot", "you are wrong"),
    ("this damn printer is broken", "this printer is broken"),
    ("shut up and read the manual", "please read the manual"),
    ("what a crappy film", "what a bad film"),
    ("give me the damn key", "please give me the key"),
    ("какой дурацкий фильм", "какой плохой фильм"),
]
SOURCES = [source for source, _ in PAIRS]
_WIDTH = 64
_IDS = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
_FRAMES = {"t5": "$A </s>", "bart": "<s> $A </s>", "gpt2": "$A", "llama": "<s> $A", "bert": "<s> $A </s>"}


def _tokenizer(frame):
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    special = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>", "mask_token": "<mask>"}
    trainer = trainers.BpeTrainer(
        vocab_size=512,
        special_tokens=list(special.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([f"{text} {text}" for pair in PAIRS for text in pair], trainer)
    backend.post_processor = processors.TemplateProcessing(frame, special_tokens=[("<s>", 1), ("</s>", 2)])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def _model(kind, **shared):
    layers = {"hidden_size": _WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4}
    if kind == "t5":
        config = transformers.T5Config(
            d_model=_WIDTH, d_kv=16, d_ff=512, num_layers=2, num_heads=4, decoder_start_token_id=0,
            tie_word_embeddings=False, initializer_factor=0.8, **shared,
        )  # fmt: skip
        return transformers.T5ForConditionalGeneration(config)
    if kind == "bart":
        config = transformers.BartConfig(
            d_model=_WIDTH, encoder_layers=2, decoder_layers=2, encoder_ffn_dim=64, decoder_ffn_dim=64,
            scale_embedding=True, forced_eos_token_id=None, init_std=0.3, **shared,
        )  # fmt: skip
        return transformers.BartForConditionalGeneration(config)
    shared |= layers | {"initializer_range": 0.2}
    if kind == "gpt2":
        return transformers.GPT2LMHeadModel(transformers.GPT2Config(**shared))
    if kind == "llama":
        config = transformers.LlamaConfig(intermediate_size=64, num_key_value_heads=2, **shared)
        return transformers.LlamaForCausalLM(config)
    return transformers.BertForMaskedLM(transformers.BertConfig(intermediate_size=64, **shared))


def build(kind, folder):
    """Saves a checkpoint with random weights, and returns its model and tokenizer."""
    torch.manual_seed(0)
    tokenizer = _tokenizer(_FRAMES[kind])
    model = _model(kind, vocab_size=len(tokenizer), **_IDS).eval()
    with torch.no_grad():  # so that some sequences end early and others run to the limit
        model.get_output_embeddings().weight[_IDS["eos_token_id"]] *= 2.5
    for part in (model, tokenizer):
        part.save_pretrained(folder)
    return model, tokenizer


def export_here(source, precision, folder):
    """The exporter without a process of its own, which would load torch anew for each graph."""
    with torch.no_grad():
        export(source, precision, folder, tqdm(disable=True))
