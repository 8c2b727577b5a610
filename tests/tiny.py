"""Tiny models and a toy task: the summary of a story is its first three words."""

import json
import random
import subprocess
import sys

import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

WORDS = [consonant + vowel + "n" for consonant in "bdfgklmprs" for vowel in "aeiou"]
VOCABULARY = ["<pad>", "</s>", "<unk>", "<s>", ".", "summarize", ":", *WORDS]
RECURRENT = {"embedding_size": 32, "hidden_size": 32, "dropout": 0.02, "word_dropout": 0.02}
_IDS = {"pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 0}


def tokenizer():
    backend = Tokenizer(models.WordLevel({w: i for i, w in enumerate(VOCABULARY)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.decoder = decoders.WordPiece(cleanup=True)
    backend.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )


def model(kind="t5", dropout=0.0, spread=1.0, **settings):
    """A random encoder-decoder. A large `spread` makes its output depend much on its input."""
    if kind in ("t5", "mt5"):
        sizes = {"d_kv": 8, "d_ff": 48, "num_layers": 2, "num_heads": 4, "dropout_rate": dropout}
        sizes["initializer_factor"] = float(spread)
        sizes["task_specific_params"] = {"summarization": {"prefix": "summarize: "}}
    else:
        sizes = {"dropout": dropout, "init_std": 0.02 * spread**3, "bos_token_id": 3}
        sizes |= {"attention_window": 4} if kind == "led" else {"max_position_embeddings": 256}
        for side in ("encoder", "decoder"):
            sizes |= {f"{side}_layers": 2, f"{side}_attention_heads": 4, f"{side}_ffn_dim": 48}
        if kind == "marian":
            sizes["decoder_vocab_size"] = len(VOCABULARY)
    config = transformers.AutoConfig.for_model(
        kind, **{"vocab_size": len(VOCABULARY), "d_model": 32, **_IDS, **sizes, **settings}
    )
    torch.manual_seed(0)
    built = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    built.generation_config = transformers.GenerationConfig(**_IDS)
    return built


def recurrent(**parts):
    """A random LSTM generator with 20 words, whose weights are large enough to matter."""
    sizes = {"vocab_size": 20, "output_size": 20, "embedding_size": 6, "hidden_size": 5}
    config = transformers.AutoConfig.for_model("hfsum-recurrent", decoder_size=5, **sizes | parts)
    built = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    torch.manual_seed(0)
    for weight in built.parameters():
        weight.data.normal_(std=0.6)
    return built


def save(folder, built, **generation):
    built.generation_config.update(**generation)
    built.save_pretrained(folder)
    tokenizer().save_pretrained(folder)
    return folder


def story(chance, sentences, words=WORDS):
    return " ".join(
        " ".join(chance.choices(words, k=chance.randint(4, 7))) + "." for _ in range(sentences)
    )


def rows(count, seed=0, ragged=False, words=WORDS):
    """With `ragged`, the summaries differ in length."""
    chance = random.Random(seed)
    stories = [story(chance, chance.randint(1, 3), words) for _ in range(count)]
    lengths = [chance.randint(1, 4) if ragged else 3 for _ in stories]
    return [
        {"id": f"{number:03}", "document": text, "summary": " ".join(text.split()[:length])}
        for number, (text, length) in enumerate(zip(stories, lengths, strict=True))
    ]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def weights(folder):
    return load_file(folder / "model.safetensors")


def python(*arguments, **settings):
    """Run a new Python process and return what it printed."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout
