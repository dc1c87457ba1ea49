"""Removes what would tell a reader who wrote a text."""

import re
from collections.abc import Callable, Sequence

from moot.core.panel import Member

_FAMILIES = (
    r"claude|chatgpt|gpt|gemini|gemma|bard|llama|grok|mistral|mixtral|deepseek|qwen|kimi|smollm"
    r"|copilot|phi|glm"
)
_MAKERS = (
    r"openai|anthropic|google(?: deepmind)?|deepmind|meta(?: ai)?|xai|mistral(?: ai)?|deepseek"
    r"|alibaba(?: cloud)?|microsoft|moonshot(?: ai)?|hugging ?face|cohere"
)
_MODEL = rf"(?:(?:{_MAKERS})['’]s )?(?:{_FAMILIES})(?:[- ]?\d[\w.]*\w|[- ]?\d|-\w+"
_MODEL += r"| (?:opus|sonnet|haiku|pro|flash|mini))*"
_MADE_BY = re.compile(
    r"((?:\bI was|\bI am|\bI['’]m|\bmodel|\bassistant|\bAI|\ba panel member),?)"
    rf" (?:(?:made|created|built|trained|developed|designed) (?:by|at)|from|by) (?:{_MAKERS})\b",
    re.I,
)
_ANONYMOUS = "a panel member"


def scrubber(
    members: Sequence[Member], subject: str, *, keep_names: bool = False
) -> Callable[[str], str]:
    """A function that hides these members' names and models, and any model's own name for itself.

    A name that `subject` (the question) mentions is what the panel is talking about, so it is
    hidden only where a writer introduces itself by it.
    """
    names = set()
    for member in members:
        model = member.model.partition("@http")[0]
        names |= {member.name, member.model, model, model.partition(":")[2], model.split("/")[-1]}
    names -= {"", "local", "default", *(member.name for member in members if keep_names)}
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    distinctive = [
        n for n in longest_first if len(n) > 2 and n.casefold() not in subject.casefold()
    ]
    introduced = "|".join([*(re.escape(n) for n in longest_first if len(n) > 2), _MODEL])
    introduction = re.compile(
        rf"\b(I am|I['’]m|my name is|this is|speaking as|as|I,) (?:the )?(?:{introduced})"
        r"(?=\s*(?:[,.;:!()—–]|$)| (?:I|and I|here|from|by|made|created|built|trained)\b)",
        re.I | re.M,
    )
    # A plain word keeps its case, so that a seat named Security doesn't hide "security".
    patterns = [re.escape(n) if n.isalpha() else f"(?i:{re.escape(n)})" for n in distinctive]
    mention = re.compile(rf"(?<!\w)@?(?:{'|'.join(patterns) or '(?!)'})(?!\w)")
    signature = re.compile(rf"^[ \t]*[—–-]{{1,2}} ?(?:{introduced})\s*\Z", re.I | re.M)

    def introduce(match: re.Match[str]) -> str:
        # "Models such as Claude," introduces nobody.
        before = match.string[max(0, match.start() - 12) : match.start()]
        compares = match[1] == "as" and re.search(r"\w $", before)
        return match[0] if compares else f"{match[1]} {_ANONYMOUS}"

    def scrub(text: str) -> str:
        text = introduction.sub(introduce, signature.sub("", text))
        return _MADE_BY.sub(r"\1", mention.sub(_ANONYMOUS, text))

    return scrub
