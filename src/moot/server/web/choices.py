"""What the start page offers, in words."""

KINDS = {"open": "Open", "motion": "Yes or no", "choice": "A choice", "number": "A number"}
PROTOCOLS = {
    "council": "Members answer alone, then rank each other's answers unnamed.",
    "delphi": "As a council, but each first reads the others, and revises or affirms.",
    "vote": "One blind vote. The quickest and the cheapest.",
    "auto": "Asks only as many as it takes, and deliberates only if the vote stays close.",
    "debate": "Rounds of argument under a moderator, then a private ballot.",
    "roundtable": "Invented people talk it over, like a focus group.",
}
MODES = {
    "": "It runs by itself",
    "supervised": "I approve each round",
    "participatory": "I speak between rounds",
}
EXAMPLES = (
    {
        "question": "Should a three-person startup build its first product as microservices?",
        "kind": "motion",
        "protocol": "vote",
    },
    {
        "question": "How should a small team reduce flaky tests?",
        "kind": "open",
        "protocol": "delphi",
    },
    {
        "question": "Should our town replace its downtown parking with bike lanes?",
        "kind": "motion",
        "protocol": "roundtable",
    },
)
