"""Prompt templates: Jinja, sandboxed, and strict about missing variables."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from moot.core.errors import InputError


def quote(text: str) -> str:
    """Mark every line as quoted, so that nothing in the text can end the quotation."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def one_line(text: str) -> str:
    return " ".join(text.split())


_ENVIRONMENT = ImmutableSandboxedEnvironment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("prompts")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {"quote": quote, "one_line": one_line}


@dataclass(frozen=True)
class Template:
    """A seat can replace `source` with its own, under the same name."""

    name: str
    source: str

    @classmethod
    def load(cls, path: Path) -> "Template":
        return cls(path.stem, path.read_text(encoding="utf-8"))

    def check(self) -> None:
        self._compiled()

    def render(self, **variables: object) -> str:
        try:
            text = self._compiled().render(variables)
        except jinja2.TemplateError as error:
            known = ", ".join(sorted(variables))
            raise InputError(
                f"In the {self.name} template: {error}. It can use: {known}."
            ) from None
        return re.sub(r"\n\n\n+", "\n\n", text).strip()

    def _compiled(self) -> jinja2.Template:
        try:
            return _compile(self.source)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(
                f"In the {self.name} template, line {error.lineno}: {error.message}"
            ) from None


@lru_cache(maxsize=256)
def _compile(source: str) -> jinja2.Template:
    return _ENVIRONMENT.from_string(source)
