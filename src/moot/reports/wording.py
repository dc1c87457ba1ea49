"""Figures and names, put the same way in every report."""

from moot.core.verdict import Usage

_STAGES = {
    "answer": "Answering alone",
    "reflect": "Revise or affirm",
    "closing": "Closing ballot",
    "consensus": "Checking for consensus",
    "sub_point": "Settling a sub-point",
    "rank": "Ranking",
    "opening": "Blind openings",
    "ballot": "Secret ballot",
    "write_up": "Writing up",
}
# In these the number only tells one call from another.
_UNNUMBERED = ("opening", "discussion", "write_up")


def stage_title(stage: str, round: int = 0) -> str:
    title = _STAGES.get(stage, stage.replace("_", " ").capitalize())
    return f"{title}, round {round}" if round and stage not in _UNNUMBERED else title


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "under $0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def cost(usage: Usage) -> str:
    if usage.cost is None and usage.known_cost:
        return f"{dollars(usage.known_cost)} and an unknown amount"
    return dollars(usage.cost)
