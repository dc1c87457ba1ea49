"""The built-in prompt templates, by name."""

from pathlib import Path

from moot.engine.templates import Template

PROMPTS = {
    path.stem: Template.load(path) for path in Path(__file__).with_name("prompts").glob("*.j2")
}
