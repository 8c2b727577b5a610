"""A recipe is YAML with the same keys as the flags."""

from pathlib import Path
from typing import Any

import yaml

from hfsum.errors import UserError


def read_recipe(path: str | Path) -> dict[str, Any]:
    try:
        recipe = yaml.safe_load(Path(path).read_bytes())
    except OSError as error:
        raise UserError(f"The recipe {path} cannot be read: {error.strerror}.") from error
    except yaml.YAMLError as error:
        reason = " ".join(str(error).replace(' in "<byte string>",', " at").split())
        raise UserError(f"The recipe {path} is not valid YAML: {reason}") from error
    if not isinstance(recipe, dict | None):
        raise UserError(f"{path} is not a recipe. Write one `setting: value` on each line.")
    return {str(key): value for key, value in (recipe or {}).items()}
