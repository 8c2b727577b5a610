"""The one table of methods."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from hfsum.errors import UserError, suggestion

DEFAULT_SUMMARIZER = "facebook/bart-large-cnn"
DEFAULT_METHOD = "seq2seq"


@dataclass(frozen=True)
class Method:
    name: str
    family: str
    path: str
    """The class under `hfsum`: a `Ranker` if the method needs no training, else a `Plan`."""
    description: str
    paper: str = ""

    @property
    def needs_training(self) -> bool:
        return self.family != "training-free"

    @property
    def implementation(self) -> Any:
        return resolve_name(f"hfsum.{self.path}")


_TABLE = (
    Method(
        "seq2seq",
        "pretrained",
        "training.plans.seq2seq:Seq2SeqPlan",
        "Fine-tunes T5, BART, Pegasus and their kin, in full or with LoRA",
        "Raffel et al. 2020; Lewis et al. 2020; Zhang et al. 2020",
    ),
    Method("lead", "training-free", "rankers.lead:Lead", "The first sentences"),
    Method(
        "oracle",
        "training-free",
        "rankers.oracle:Oracle",
        "The sentences nearest the reference: a ceiling for extracts",
        "Nallapati et al. 2017",
    ),
    Method(
        "pacsum",
        "training-free",
        "rankers.pacsum:PacSum",
        "The sentences that later ones take up",
        "Zheng & Lapata 2019",
    ),
)
METHODS = {method.name: method for method in _TABLE}


def find_method(name: str) -> Method:
    if name not in METHODS:
        raise UserError(f"There is no method {name!r}. {suggestion(name, METHODS)}")
    return METHODS[name]
