"""Converts SmolLM2's published weights into the GGUF file that llama.cpp loads."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal

SOURCES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def convert(folder: Path, destination: Path) -> None:
    config, tokenizer, tokenizer_config = (json.loads((folder / name).read_bytes()) for name in SOURCES[:3])
    writer = gguf.GGUFWriter(destination, "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(tokenizer_config["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with SafetensorsLocal(folder / SOURCES[3]) as tensors:
        for name, tensor in tensors.items():
            raw = tensor.mmap_bytes().reshape(*tensor.shape[:-1], -1)
            weights = gguf.dequantize(raw, gguf.GGMLQuantizationType[tensor.dtype])
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                weights = _pair_for_rotation(weights, config["hidden_size"] // config["num_attention_heads"])
            stored = gguf.GGMLQuantizationType.Q8_0 if weights.ndim > 1 else gguf.GGMLQuantizationType.F32
            new_name = names.get_name(name, try_suffixes=(".weight",))
            writer.add_tensor(str(new_name), gguf.quantize(weights, stored), raw_dtype=stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _pair_for_rotation(weights: Any, head_size: int) -> Any:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    within_a_head = np.arange(head_size).reshape(2, -1).T.ravel()
    return weights[(np.arange(0, len(weights), head_size)[:, None] + within_a_head).ravel()]


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if one in special else gguf.TokenType.NORMAL for one in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
