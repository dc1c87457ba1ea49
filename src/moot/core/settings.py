"""Every number that a run goes by. A run stores its own copy."""

from typing import Literal

from pydantic import Field

from moot.core.base import Text
from moot.core.calls import Effort
from moot.core.thresholds import Thresholds

MAX_ROUNDS = 20
MAX_STATEMENTS = 1000


class Settings(Thresholds):
    protocol: str = Field("council", description="How the panel deliberates.")
    seed: int | None = Field(None, description="Fixes shuffles and draws. Random when unset.")
    rounds: int | None = Field(
        None, ge=1, le=MAX_ROUNDS, description="Overrides the chosen protocol's own rounds."
    )
    delphi_rounds: int = Field(1, ge=1, le=MAX_ROUNDS, description="Rounds of reflection.")
    delphi_when: Literal["always", "differ"] = Field(
        "always", description="`differ` reflects only when the first answers differ."
    )
    debate_rounds: int = Field(3, ge=1, le=MAX_ROUNDS, description="Rounds, the opening included.")
    sides: Literal["free", "assigned"] = Field(
        "free", description="`assigned` deals out pro, con and devil's advocate."
    )
    mode: Literal["autonomous", "supervised", "participatory"] = Field(
        "autonomous", description="Whether a debate pauses for a person, and lets them speak."
    )
    ledger_points: int = Field(24, ge=0, description="Earlier points that a debater is shown.")
    small_claims_put: int = Field(1, ge=1, description="Claims put to an embedded model at once.")
    statement_claims: int = Field(6, ge=1, description="Most claims taken from one statement.")

    min_statements: int | None = Field(
        None,
        ge=0,
        le=MAX_STATEMENTS,
        description="Statements after the openings before a roundtable or a jury may stop.",
    )
    max_statements: int | None = Field(
        None, ge=0, le=MAX_STATEMENTS, description="Most statements after the openings."
    )
    statements_floor: int = Field(
        6, ge=0, description="`min_statements` when unset, or one for each seat if fewer."
    )
    statements_cap: int = Field(
        50, ge=1, le=MAX_STATEMENTS, description="`max_statements` when unset."
    )
    statements_aim: int = Field(
        10, ge=0, description="From this many statements on, speakers are asked to wind up."
    )
    statements_shown: int = Field(3, ge=1, description="Latest statements that a persona sees.")
    table_points: int = Field(18, ge=0, description="Earlier points that a persona is shown.")
    leading_words: int = Field(150, ge=10, description="Cap on a leader's or influencer's turn.")
    following_words: int = Field(75, ge=10, description="Cap on any other persona's turn.")
    leader_weight: float = Field(0.4, gt=0, description="A leader's weight in the draw for a turn.")
    influencer_weight: float = Field(0.3, gt=0, description="An influencer's weight in it.")
    follower_weight: float = Field(0.2, gt=0, description="A follower's weight in it.")
    passive_weight: float = Field(0.1, gt=0, description="A passive persona's weight in it.")
    parts_at_once: int = Field(8, ge=1, le=64, description="Juries of a study that sit at once.")

    majority: float = Field(
        2 / 3, gt=0.5, le=1, description="Share of the seats that an answer needs."
    )
    max_error: float | None = Field(
        None, gt=0, lt=1, description="With a calibration: most errors among decided questions."
    )
    category: Text | None = Field(
        None, max_length=300, description="The question's category, for a bound on the error."
    )
    min_confidence: float = Field(
        0.5, ge=0, le=1, description="The calibrated confidence that decides, without `max_error`."
    )
    lost_share: float = Field(
        0.5, gt=0, le=1, description="Losing this share of the seats calls for a person."
    )
    number_spread: float = Field(
        0.25, ge=0, description="Widest accepted spread of estimates, over the median's size."
    )
    tolerance: float | None = Field(
        None, ge=0, description="Widest accepted spread in the answer's units, in its place."
    )
    quartiles_from: int = Field(
        5, ge=2, description="From this many estimates, spread is the interquartile range."
    )
    objection_hints: bool = Field(
        True, description="Read phrases such as “cannot support” in free text as objections."
    )

    budget: float | None = Field(None, ge=0, description="Most that a run may cost, in dollars.")
    max_calls: int | None = Field(None, ge=1, description="Most calls that a run may make.")
    local_only: bool = Field(False, description="Refuse any model that is off this machine.")
    timeout: float = Field(120, gt=0, description="Seconds that one call may take.")
    retries: int = Field(
        3, ge=0, le=10, description="Further tries after a 429, a 5xx or a failed connection."
    )
    repairs: int = Field(1, ge=0, le=3, description="Further calls for a reply that is unusable.")
    concurrency: int | None = Field(None, ge=1, description="Calls at once to one endpoint.")

    temperature: float | None = Field(None, ge=0, le=2, description="The model's own when unset.")
    reasoning_effort: Effort | None = Field(None, description="The model's own when unset.")
    max_words: int = Field(300, ge=10, description="Length asked of an answer.")
    max_tokens: int = Field(4000, ge=1, description="Hard cap on a reply, reasoning included.")
    small_max_words: int = Field(60, ge=10, description="`max_words` for embedded models.")
    document_characters: int = Field(
        48_000, ge=200, description="Document text in a prompt. Past it, passages are retrieved."
    )
    small_document_characters: int = Field(
        1400, ge=200, description="`document_characters` for embedded models."
    )
