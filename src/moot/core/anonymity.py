"""Removes what would tell a reader who wrote a text."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from moot.core.panel import Member, without_address

_FAMILIES = (
    r"claude|chatgpt|gpt|gemini|gemma|bard|llama|grok|mistral|mixtral|deepseek|qwen|kimi|smollm"
    r"|copilot|phi|glm"
)
_MAKERS = (
    r"openai|anthropic|google(?: deepmind)?|deepmind|meta(?: ai)?|xai|mistral(?: ai)?|deepseek"
    r"|alibaba(?: cloud)?|microsoft|moonshot(?: ai)?|hugging ?face|cohere"
)
_VERSION = r"(?:[- ]?\d\w*+(?:\.\d\w*+)*+|-\w++| (?:opus|sonnet|haiku|pro|flash|mini)\b)*+"
_MODEL = rf"(?:(?:{_MAKERS})['’]s )?(?:{_FAMILIES}){_VERSION}"
_ANONYMOUS = "a panel member"
_SELF = rf"(?:\bI was|\bI am|\bI['’]m|\bmodel|\bassistant|\bAI|{_ANONYMOUS}),?"
_MADE_BY = re.compile(
    rf"(?<!\w)({_SELF}) (?:(?:made|created|built|trained|developed|designed) (?:by|at)|from|by) "
    rf"(?:{_MAKERS})\b",
    re.I,
)
_MAKERS_MODEL = re.compile(
    rf"(?<!\w)((?:^|(?<=[.!?] ))as|\bI am|\bI['’]m|{_ANONYMOUS},) (?:an? )?(?:{_MAKERS})(?:['’]s)? "
    r"(?=(?:\w+ ){0,2}(?:model|assistant|AI)\b)",
    re.I | re.M,
)


def scrubber(
    members: Sequence[Member], subject: str, *, keep_names: bool = False
) -> Callable[[str], str]:
    """A function that hides these members' names and models, and any model's own name for itself.

    A name that `subject` (the question) mentions is what the panel is talking about, so it is
    hidden only where a writer introduces itself by it.
    """
    names = set()
    for member in members:
        model = without_address(member.model)
        names |= {member.name, member.model, model, model.partition(":")[2], model.split("/")[-1]}
    names -= {"", "local", "default", *(member.name for member in members if keep_names)}
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    distinctive = [
        n for n in longest_first if len(n) > 2 and n.casefold() not in subject.casefold()
    ]
    introduced = "|".join([*(re.escape(n) for n in longest_first if len(n) > 2), _MODEL])
    name = rf"[*_]{{0,2}}(?:{introduced})(?!\w)[*_]{{0,2}}"
    introduction = re.compile(
        r"(?<!\w)(?:"  # Which spares most places a try of each branch.
        rf"(I am|I['’]m|my name is|(?:AI|assistant|model) (?:called|named)) (?:the )?{name}"
        # "Models such as Claude" and "as Gemini costs less" introduce nobody.
        rf"|((?<!\w )\b(?:this is|speaking as|as|I,)) (?:the )?{name}(?=[,.;:!]| I\b|$)"
        rf"|(?:^|(?<=[.!?] )){name}(?= here\b| speaking\b))",
        re.I | re.M,
    )
    # A plain word keeps its case, so that a seat named Security doesn't hide "security".
    patterns = [re.escape(n) if n.isalpha() else f"(?i:{re.escape(n)})" for n in distinctive]
    mention = re.compile(rf"(?<!\w)@?(?:{'|'.join(patterns) or '(?!)'})(?!\w)")
    signature = re.compile(rf"\n[ \t—–-]{{0,8}}{name}[ .\n]{{0,8}}\Z", re.I)

    @cache  # Every reader is shown the same answers.
    def scrub(text: str) -> str:
        text = signature.sub("", text)
        text = introduction.sub(lambda m: f"{m[1] or m[2] or ''} {_ANONYMOUS}".lstrip(), text)
        text = _MAKERS_MODEL.sub(r"\1 a ", mention.sub(_ANONYMOUS, text))
        return _MADE_BY.sub(r"\1", text)

    return scrub
