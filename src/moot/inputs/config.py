"""The settings that Moot finds around it: the environment, .env and moot.toml."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from platformdirs import user_data_path
from pydantic import TypeAdapter

from moot.core.errors import InputError
from moot.inputs.env_file import read_env_file
from moot.inputs.panel_files import ConfigFile, Layer, read_config_file
from moot.inputs.structured import validated

CONFIG_NAME = "moot.toml"
_OWN_VARIABLES = (
    "MOOT_EMBEDDINGS_DIR",
    "MOOT_HOME",
    "MOOT_DATABASE_URL",
    "MOOT_MODEL_CACHE",
    "MOOT_TOKEN",
)
_SETTINGS = {
    "DELPHI_ROUNDS": "delphi_rounds",
    **{f"MOOT_{n.upper()}": n for n in Layer.model_fields if n not in ("members", "prices")},
}


@dataclass(frozen=True)
class Config:
    home: Path
    env: Mapping[str, str] = field(repr=False)
    from_env: Layer
    from_file: ConfigFile
    path: Path | None = None

    @property
    def database_url(self) -> str | None:
        return self.env.get("MOOT_DATABASE_URL", "").strip() or None

    @property
    def token(self) -> str | None:
        return self.env.get("MOOT_TOKEN", "").strip() or None


def load_env() -> dict[str, str]:
    """The environment, over the .env file in the current folder."""
    path = Path(".env")
    in_file = read_env_file(path) if path.is_file() else {}
    return {name: value for name, value in (*in_file.items(), *os.environ.items()) if value}


def load_config(home: Path | None = None) -> Config:
    env = load_env()
    home = Path(home or env.get("MOOT_HOME") or user_data_path("moot", False)).expanduser()
    path = next((p for p in (Path(CONFIG_NAME), home / CONFIG_NAME) if p.is_file()), None)
    return Config(
        home, env, _env_layer(env), read_config_file(path) if path else ConfigFile(), path
    )


def _env_layer(env: Mapping[str, str]) -> Layer:
    values = {}
    if "DELPHI_MODE" in env:
        try:
            if TypeAdapter(bool).validate_python(env["DELPHI_MODE"].strip()):
                values["protocol"] = "delphi"
        except ValueError:
            raise InputError("DELPHI_MODE must be true or false.") from None
    for variable, name in _SETTINGS.items():
        if variable in env:
            values[name] = env[variable].strip()
            validated(Layer, {name: values[name]}, variable)
    known = [*_SETTINGS, *_OWN_VARIABLES, "DELPHI_MODE"]
    for variable in env:
        # Only a near miss is an error: other programs, and keys, may use the same prefix.
        ours = variable.startswith(("MOOT_", "DELPHI_")) and variable not in known
        if ours and (nearest := get_close_matches(variable, known, n=1, cutoff=0.87)):
            raise InputError(f"Unknown setting {variable}. Did you mean {nearest[0]}?")
    return validated(Layer, values)
