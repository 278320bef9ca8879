"""Opening a Hugging Face model. Only safetensors are read, and none of its code is run."""

from typing import Any

import torch
import transformers

from hierdecode.io.hub import in_memory, loading, require_safetensors


def load_tokenizer(name: str) -> Any:
    with loading(name, "causal"):
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_model(name: str) -> Any:
    with loading(name, "causal"):
        if transformers.AutoConfig.from_pretrained(name, trust_remote_code=False).is_encoder_decoder:
            raise ValueError("its decoder depends on an encoder")
        require_safetensors(name)
        model, report = transformers.AutoModelForCausalLM.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, output_loading_info=True
        )
        if missing := sorted(report["missing_keys"]):
            raise ValueError(f"it lacks weights, such as {missing[0]}, which would be random")
        return in_memory(model)


def pack_weights(module: torch.nn.Module) -> None:
    """For a CPU: linear layers keep 16-bit weights, laid out ahead, and compute in 32 bits.

    Reading the weights is most of a small batch's time, and this halves it.
    """
    if "fbgemm" not in torch.backends.quantized.supported_engines:
        return
    for name, child in module.named_children():
        if type(child) is torch.nn.Linear:
            setattr(module, name, _PackedLinear(child))
        else:
            pack_weights(child)


class _PackedLinear(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear):
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias  # some models look at them
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight, linear.bias)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)
