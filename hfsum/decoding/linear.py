"""Matrix products on a CPU, with weights laid out ahead of time for the best kernel at hand.

This is the only module that calls torch's private oneDNN and FBGEMM operators.
"""

import warnings
from collections.abc import Callable
from functools import cache, cached_property
from typing import Literal

import torch
from torch import Tensor, nn

from hfsum.errors import UserError

Precision = Literal["fp32", "bf16", "int8"]
Product = Callable[[Tensor], Tensor]

_MANY_ROWS = 256  # from here on, the AVX2 BLAS spends little of its time laying weights out


@cache
def has_fast_bf16() -> bool:
    """Whether the processor multiplies bfloat16 itself; emulating it is slower than float32."""
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return native and torch.backends.mkldnn.is_available()


@cache
def _has_fbgemm() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm")


class PackedLinear(nn.Module):
    """An `nn.Linear` for inference, from float32 to float32.

    `streamed` says that it will be called many times with few rows, as in a decoder. Its time then
    goes into reading the weights, and it pays to store them in fewer bytes.
    """

    def __init__(self, linear: nn.Linear, precision: Precision, streamed: bool) -> None:
        super().__init__()
        self.weight = linear.weight.detach()
        self.bias = None if linear.bias is None else linear.bias.detach()
        self.product = self._pack(precision, streamed)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.product(inputs)

    def _pack(self, precision: Precision, streamed: bool) -> Product:
        weight, bias = self.weight, self.bias
        if precision == "int8":
            return _int8(weight, bias)
        if precision == "bf16" and has_fast_bf16():
            product = _onednn(weight.bfloat16(), None if bias is None else bias.bfloat16())
            return lambda inputs: product(inputs.bfloat16()).float()
        if streamed and _has_fbgemm() and (precision == "bf16" or _fits_in_half(weight)):
            packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
            multiply = torch.ops.quantized.linear_dynamic_fp16
            return lambda inputs: multiply(inputs, packed)
        return _Float32(weight, bias)


class _Float32:
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight, self.bias = weight, bias
        capability = torch.backends.cpu.get_cpu_capability()
        usable = capability.startswith("AVX") and torch.backends.mkldnn.is_available()
        rows = (_MANY_ROWS if capability == "AVX2" else torch.inf) if usable else 0
        self.packed_below = rows * weight.shape[1]

    @cached_property
    def packed(self) -> Product:
        return _onednn(self.weight, self.bias)

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.numel() < self.packed_below:
            return self.packed(inputs)
        return nn.functional.linear(inputs, self.weight, self.bias)


def _onednn(weight: Tensor, bias: Tensor | None) -> Product:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 32)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")


def _fits_in_half(weight: Tensor) -> bool:
    """Whether float16 holds these weights as well as float32 does.

    Many checkpoints were trained in 16 bits and only saved in 32.
    """

    def fits(part: Tensor) -> bool:
        error = part.half().float().sub_(part).abs_().max()
        return bool(error <= torch.finfo(torch.float32).eps * part.abs().max())

    return all(map(fits, weight.split(256)))


def _int8(weight: Tensor, bias: Tensor | None) -> Product:
    """8-bit weights with a scale per output, and inputs with a scale per row.

    Scales per row keep one token's outliers, and one document's, from blurring the others.
    """
    if not _has_fbgemm():
        raise UserError("int8 needs an x86 processor with AVX2. Use precision fp32 or bf16.")
    scales = (weight.abs().amax(1) / 127).clamp_min(1e-12)
    with warnings.catch_warnings(action="ignore"):  # torch deprecates these, with no equal yet
        zeros = torch.zeros(len(scales), dtype=torch.long)
        integers = torch.quantize_per_channel(weight, scales.double(), zeros, 0, torch.qint8)
        packed = torch.ops.quantized.linear_prepack(integers, None)
    half = 127 if torch.cpu._is_vnni_supported() else 63  # without VNNI, 8 bits can overflow
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32

    def product(inputs: Tensor) -> Tensor:
        sizes = inputs.abs()
        peak = sizes.amax(-1, keepdim=True).clamp_min_(1e-12)
        outputs = multiply(torch.div(inputs, peak, out=sizes), 1 / half, half + 1, packed)
        return (
            outputs.mul_(peak) if bias is None else torch.addcmul(bias, outputs, peak, out=outputs)
        )

    return product
