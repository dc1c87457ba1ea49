"""A verdict as one chat message, for clients that show nothing else."""

from moot.core.verdict import Verdict


def has_answer(verdict: Verdict) -> bool:
    return verdict.status in ("decided", "needs_human")


def reply_text(verdict: Verdict) -> str:
    """The write-up, which opens with any escalation, and then who abstained."""
    parts = [verdict.summary]
    if decision := verdict.decision:
        parts.insert(0, f"A person chose: {decision.choice}. {decision.reason}")
    if verdict.failures:
        parts.append(f"Abstentions:\n{_failures(verdict)}")
    return "\n\n".join(parts)


def why_no_answer(verdict: Verdict) -> str:
    return (
        f"Run {verdict.run_id} is {verdict.status}. {verdict.summary}\n{_failures(verdict)}".strip()
    )


def _failures(verdict: Verdict) -> str:
    return "\n".join(f"- {each.member} ({each.stage}): {each.error}" for each in verdict.failures)
