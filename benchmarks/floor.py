"""The matrix operations that a job cannot do without, in GFLOP."""

from typing import Any


def forward_gflop(config: Any, source: int, target: int, beams: int = 1) -> float:
    """Encoding `source` tokens once, and decoding `target` tokens on each beam (T5 or BART)."""
    width = config.d_model
    if config.model_type == "t5":
        encoders, decoders, inner = config.num_layers, config.num_decoder_layers, config.d_ff
    else:
        encoders, decoders, inner = (
            config.encoder_layers,
            config.decoder_layers,
            config.encoder_ffn_dim,
        )
    attention, feed_forward = 4 * width**2, 2 * width * inner
    per_source = (
        encoders * (attention + feed_forward + 2 * source * width) + decoders * attention / 2
    )
    per_target = decoders * (1.5 * attention + feed_forward + (2 * source + target) * width)
    per_target += width * config.vocab_size
    return 2 * (source * per_source + beams * target * per_target) / 1e9
