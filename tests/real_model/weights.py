"""Fetches a SmolLM2 or SmolLM3 model from the hub, and rewrites it as GGUF for llama.cpp.

python -m tests.real_model.weights FOLDER HuggingFaceTB/SmolLM3-3B
"""

import json
import sys
from itertools import chain
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
_TYPES = gguf.GGMLQuantizationType
_ADDED = {True: "CONTROL", False: "USER_DEFINED"}
_PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}
"""By architecture."""


def fetch(folder, repository=REPOSITORY):
    """The path of the GGUF file, which is made only once."""
    target = folder / f"{repository.partition('/')[2]}.gguf"
    if not target.exists():
        wanted = ["config.json", "tokenizer*.json", "chat_template.jinja", "model*.safetensors"]
        source = Path(snapshot_download(repository, allow_patterns=wanted))
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = target.with_suffix(".part")
        _convert(source, unfinished)
        unfinished.rename(target)
    return target


def _convert(source, target):
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(target, config["model_type"])
    for key, add in {
        "num_hidden_layers": writer.add_block_count,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "max_position_embeddings": writer.add_context_length,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        add(config[key])
    _add_vocabulary(writer, source, _PRE_TOKENIZERS[config["model_type"]])
    renamed = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    shards = (safetensors.deserialize(each.read_bytes()) for each in source.glob("*.safetensors"))
    for name, stored in chain.from_iterable(shards):
        raw = np.frombuffer(stored["data"], np.uint8)
        weights = gguf.dequantize(raw, _TYPES[stored["dtype"]]).reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = weights[_rotary_order(len(weights), head_size)]
        kind = _TYPES.Q8_0 if weights.ndim > 1 else _TYPES.F32
        name = renamed.get_name(name, [".weight"])
        writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer, source, pre_tokenizer):
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    by_number = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    by_number |= {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    tokens = [by_number[number] for number in range(len(by_number))]
    added = {token["id"]: _ADDED[token["special"]] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType[added.get(n, "NORMAL")] for n in range(len(tokens))])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def _rotary_order(rows, head_size):
    """The hub pairs each row of a head with the one half a head on; llama.cpp, with the next."""
    half = head_size // 2
    return [
        head + row + partner
        for head in range(0, rows, head_size)
        for row in range(half)
        for partner in (0, half)
    ]


if __name__ == "__main__":
    print(fetch(Path(sys.argv[1]), *sys.argv[2:]))
