"""YAML that reads as it was typed: `no`, `12:30`, `007`, `1.10` and dates stay text."""

import re
from typing import Any, ClassVar

import yaml

from moot.core.errors import InputError
from moot.inputs.syntax import BACKSLASH, CURLY_QUOTES, MAX_DEPTH, TOO_DEEP

MAX_VALUES = 100_000

_TAG = "tag:yaml.org,2002:"
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    # Only numbers that would be written the same again. A field for a number takes the rest too.
    "int": r"0|-?[1-9][0-9]*(?:_[0-9]{3})*",
    "float": r"-?(?:0|[1-9][0-9]*)(?:\.(?:0|[0-9]*[1-9])|(?:\.[0-9]+)?[eE][-+][0-9]+)",
    "merge": r"<<",
}
_TAGS = {_TAG + tag for tag in (*_PLAIN_SCALARS, "str", "seq", "map")}
_IN_CURLY_QUOTES = re.compile(r"[“„]([^“”]*)[”“]|‘([^‘]*)’")
_NUMBER_SIGN = re.compile(r" +#\d")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d\d0")
_TOO_MANY = f"it expands to more than the limit of {MAX_VALUES:,} values"


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(_TAG + tag, re.compile(rf"(?:{form})\Z")) for tag, form in _PLAIN_SCALARS.items()]
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.text = text
        self.depth = 0
        self.measures: dict[yaml.Node, tuple[int, int]] = {}
        """The size and depth of each finished node, with its aliases expanded."""

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        mark = self.get_mark()
        if self.depth > MAX_DEPTH:
            raise _fault(TOO_DEEP, mark)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        if node not in self.measures:
            self.measures[node] = size, depth = self._measure(node)
            if max(size, len(self.measures)) > MAX_VALUES:
                raise _fault(_TOO_MANY, mark)
            if depth > MAX_DEPTH:
                raise _fault(TOO_DEEP, mark)
            _check(node, self.text)
        return node

    def _measure(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return 1 + len(node.value) // 100, 0  # A long text costs as much as many values.
        if node.end_mark is None:
            raise _fault("an alias refers to the value that holds it", node.start_mark)
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in node.value for child in pair]
        measures = [self.measures[child] for child in children]
        return 1 + sum(s for s, _ in measures), 1 + max((d for _, d in measures), default=0)


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check(node: yaml.Node, text: str) -> None:
    """Refuse what is valid YAML, but hardly what its author meant."""
    if node.tag not in _TAGS:
        raise _fault("a ! starts a tag. Put quotes around the text", node.start_mark)
    if isinstance(node, yaml.MappingNode):
        _check_keys(node)
    elif isinstance(node, yaml.SequenceNode):
        _check_commas(node, text)
    elif isinstance(node, yaml.ScalarNode) and node.style is None:
        _check_unquoted(node, text)


def _check_unquoted(node: yaml.ScalarNode, text: str) -> None:
    if quoted := _IN_CURLY_QUOTES.fullmatch(node.value):
        node.value = quoted[1] or quoted[2] or ""  # A word processor curled the quotes.
    elif node.value.startswith("“") and "”" not in node.value:
        raise _fault(CURLY_QUOTES, node.start_mark)
    elif node.tag == f"{_TAG}str" and _NUMBER_SIGN.match(text, node.end_mark.index):
        problem = "a # starts a comment. Put quotes around the text, or a space after the #"
        raise _fault(problem, node.end_mark)
    elif _THOUSANDS.fullmatch(node.value):
        small, large = f"{float(node.value):g}", node.value.replace(".", "")
        raise _fault(f"{node.value} could mean {small} or {large}. Write either", node.start_mark)


def _check_commas(node: yaml.SequenceNode, text: str) -> None:
    """In [1,000, 2,000] or [$1,000, none], only some of the commas are meant to separate."""
    gaps = [text[a.end_mark.index - 1 : a.end_mark.index + 2] for a in node.value[:-1]]
    inside = [re.fullmatch(r"\d,\d", gap) for gap in gaps]
    if node.flow_style and any(inside) and any(gap.endswith(" ") for gap in gaps):
        problem = "a comma splits a number in this list. Put quotes around each item"
        raise _fault(problem, node.start_mark)


def _check_keys(node: yaml.MappingNode) -> None:
    seen: set[str] = set()
    for key, _ in node.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise _fault(f"the key {key.value!r} is given twice. Remove one", key.start_mark)
            seen.add(key.value)


def parse_yaml(text: str, name: str) -> Any:
    try:
        data = _Loader(text).get_single_data()
        return {} if data is None else data
    except LookupError:
        raise InputError(f"{name}: a value does not fit its !! tag. Remove the tag.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in cause:
            cause = "YAML allows no tab here. Use spaces"
        elif "escape" in cause:
            cause = BACKSLASH
        elif "mapping values are not allowed" in cause:
            cause += ". Check the indentation, and put quotes around text that holds a colon"
        raise InputError(f"{name}{line}: {cause}.") from None
    except yaml.reader.ReaderError as error:
        number = text.count("\n", 0, error.position) + 1
        raise InputError(f"{name}, line {number}: remove the control character.") from None
