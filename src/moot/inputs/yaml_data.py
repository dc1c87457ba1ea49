"""YAML that reads as it was typed: `no`, `12:30`, `007` and dates stay text."""

import re
from typing import Any, ClassVar

import yaml

from moot.core.errors import InputError

MAX_VALUES = 200_000

_TAG = "tag:yaml.org,2002:"
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]*(?:_[0-9]{3})*)",
    "float": r"[-+]?(?:(?:[0-9]+\.[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+][0-9]+)",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(_TAG + tag, re.compile(rf"(?:{form})\Z")) for tag, form in _PLAIN_SCALARS.items()]
    }

    def __init__(self, text: str, max_depth: int) -> None:
        super().__init__(text)
        self.max_depth = max_depth
        self.depth = 0
        self.measures: dict[yaml.Node, tuple[int, int]] = {}
        """The size and depth of each finished node, with its aliases expanded."""

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        mark = self.get_mark()
        too_deep = _fault(f"nesting passes the limit of {self.max_depth} levels", mark)
        if self.depth > self.max_depth:
            raise too_deep
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        if node not in self.measures:
            self.measures[node] = size, depth = self._measure(node)
            if size > MAX_VALUES:
                raise _fault(f"it expands to more than the limit of {MAX_VALUES:,} values", mark)
            if depth > self.max_depth:
                raise too_deep
        return node

    def _measure(self, node: yaml.Node) -> tuple[int, int]:
        if isinstance(node, yaml.ScalarNode):
            return 1 + len(node.value) // 100, 0  # A long text costs as much as many values.
        if node.end_mark is None:
            raise _fault("an alias refers to the value that holds it", node.start_mark)
        children = node.value
        if isinstance(node, yaml.MappingNode):
            _check_keys(node)
            children = [child for pair in node.value for child in pair]
        measures = [self.measures[child] for child in children]
        return 1 + sum(s for s, _ in measures), 1 + max((d for _, d in measures), default=0)


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check_keys(node: yaml.MappingNode) -> None:
    seen: set[str] = set()
    for key, _ in node.value:
        if isinstance(key, yaml.ScalarNode):
            if key.value in seen:
                raise _fault(f"the key {key.value!r} is given twice. Remove one", key.start_mark)
            seen.add(key.value)


def parse_yaml(text: str, name: str, max_depth: int) -> Any:
    try:
        return _Loader(text, max_depth).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        cause = ", ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in cause:
            cause = "YAML allows no tab here. Use spaces"
        elif "mapping values are not allowed" in cause:
            cause += ". Check the indentation, and put quotes around text that holds a colon"
        raise InputError(f"{name}{line}: {cause}.") from None
    except yaml.reader.ReaderError as error:
        number = text.count("\n", 0, error.position) + 1
        raise InputError(f"{name}, line {number}: remove the control character.") from None
