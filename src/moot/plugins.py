"""All that a protocol or a monitor from another package needs. See docs/plugins.md.

These names are kept stable. The modules that they come from are not.
"""

from moot.core.answers import Unreadable
from moot.core.errors import InputError
from moot.core.events import RunStarted
from moot.core.signals import Signal
from moot.core.thresholds import Thresholds
from moot.core.transcript import Transcript
from moot.core.verdict import Verdict
from moot.engine.asking import Ask
from moot.engine.chamber import Chamber
from moot.engine.forms import Field, Form
from moot.engine.plan import Stage, planned
from moot.engine.speech import Speech
from moot.engine.templates import Template
from moot.protocols.counting import count
from moot.protocols.fields import text as text_field
from moot.protocols.opening import answer_alone
from moot.protocols.ranking import rank
from moot.protocols.reconsidering import answer_again
from moot.protocols.write_up import write_up

__all__ = [
    "Ask",
    "Chamber",
    "Field",
    "Form",
    "InputError",
    "RunStarted",
    "Signal",
    "Speech",
    "Stage",
    "Template",
    "Thresholds",
    "Transcript",
    "Unreadable",
    "Verdict",
    "answer_again",
    "answer_alone",
    "count",
    "planned",
    "rank",
    "text_field",
    "write_up",
]
