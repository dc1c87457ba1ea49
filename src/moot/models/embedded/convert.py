"""Turn a checkpoint with SmolLM2's layout into a quantised GGUF file, without PyTorch."""

import json
import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Quantisation
from gguf.utility import LocalTensor
from numpy.typing import NDArray

from moot.models.embedded.safetensors import tensors_in, values_of

DESCRIPTION_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
# Four bits ruin a model with fewer parameters than this, and it is quick at eight.
_SMALLEST_FOR_FOUR_BITS = 1_000_000_000


@dataclass(frozen=True)
class Checkpoint:
    """The contents of DESCRIPTION_FILES: everything but the weights."""

    config: dict[str, Any]
    tokenizer: dict[str, Any]
    tokenizer_config: dict[str, Any]


def read_checkpoint(files: Sequence[Path]) -> Checkpoint:
    """Raises ValueError for a layout that would convert into a model that talks nonsense."""
    checkpoint = Checkpoint(*(json.loads(file.read_bytes()) for file in files))
    config = checkpoint.config
    if config.get("model_type") != "llama":
        raise ValueError(f"its architecture is {config.get('model_type')}, not llama")
    for feature in ("rope_scaling", "rope_interleaved", "attention_bias", "mlp_bias"):
        if config.get(feature):
            raise ValueError(f"it uses {feature}")
    steps = (checkpoint.tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    if [step["type"] for step in steps] != ["Digits", "ByteLevel"]:
        raise ValueError("its tokenizer is not of SmolLM2's kind")
    if not isinstance(checkpoint.tokenizer_config.get("chat_template"), str):
        raise ValueError("it has no chat template")
    return checkpoint


def convert(
    checkpoint: Checkpoint,
    weights: Sequence[Path],
    target: Path,
    on_progress: Callable[[int, int], None],
) -> str:
    """Write `target` and return the name of its quantisation. Progress is in bytes written."""
    tensors = _by_gguf_name(weights, checkpoint.config["num_hidden_layers"])
    parameters = sum(math.prod(tensor.shape) for tensor in tensors.values())
    main = Quantisation.Q4_0 if parameters >= _SMALLEST_FOR_FOUR_BITS else Quantisation.Q8_0
    kinds = {name: _quantisation(name, tensor, main) for name, tensor in tensors.items()}
    with closing(gguf.GGUFWriter(target, "llama")) as writer:
        writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{main.name}"])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        _add_architecture(writer, checkpoint.config)
        _add_tokenizer(writer, checkpoint)
        done = total = 0
        for name, tensor in tensors.items():
            block, block_bytes = gguf.GGML_QUANT_SIZES[kinds[name]]
            size = math.prod(tensor.shape) // block * block_bytes
            writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), size, kinds[name])
            total += size
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for name, tensor in tensors.items():
            values = _in_rotary_order(name, values_of(tensor), checkpoint.config)
            packed = gguf.quantize(values, kinds[name])
            writer.write_tensor_data(packed)
            done += packed.nbytes
            on_progress(done, total)
    return main.name


def _by_gguf_name(weights: Sequence[Path], layers: int) -> dict[str, LocalTensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    tensors = {}
    for file in weights:
        for name, tensor in tensors_in(file).items():
            renamed = names.get_name(name, try_suffixes=(".weight",))
            if renamed is None:
                raise ValueError(f"it has an unknown tensor, {name}")
            tensors[renamed] = tensor
    return tensors


def _quantisation(name: str, tensor: LocalTensor, main: Quantisation) -> Quantisation:
    block, _ = gguf.GGML_QUANT_SIZES[main]
    if len(tensor.shape) == 1 or tensor.shape[-1] % block:
        return Quantisation.F32
    # These produce the probabilities of the next token, so their errors show the most.
    return Quantisation.Q8_0 if name in ("token_embd.weight", "output.weight") else main


def _in_rotary_order(
    name: str, values: NDArray[np.float32], config: dict[str, Any]
) -> NDArray[np.float32]:
    """Transformers rotates the two halves of a head, and llama.cpp neighbouring pairs."""
    if not name.endswith(("attn_q.weight", "attn_k.weight")):
        return values
    halves = values.reshape(-1, 2, _head_size(config) // 2, values.shape[1])
    return halves.swapaxes(1, 2).reshape(values.shape)


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _add_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(_head_size(config))
    writer.add_value_length(_head_size(config))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base((config.get("rope_parameters") or config)["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Checkpoint) -> None:
    model = checkpoint.tokenizer["model"]
    size = checkpoint.config["vocab_size"]
    tokens = [f"[PAD{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, index in model["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in checkpoint.tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])
    writer.add_bos_token_id(checkpoint.config["bos_token_id"])
    writer.add_eos_token_id(checkpoint.config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(checkpoint.tokenizer_config["chat_template"])
