"""A run as one HTML file, which needs no script and loads nothing."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256

from markupsafe import Markup

from moot.core.events import Event
from moot.reports.html.rendering import environment, stylesheet
from moot.reports.html.view import RunView


def to_html(events: Sequence[Event]) -> str:
    return standalone("export.html", run=RunView(events, linked=False))


def standalone(name: str, **variables: object) -> str:
    digest = b64encode(sha256(stylesheet().encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    template = environment().get_template(name)
    return template.render(styles=Markup(stylesheet()), policy=policy, **variables)
