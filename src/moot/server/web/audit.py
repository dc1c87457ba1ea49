"""The audit of a transcript that was uploaded or pasted."""

from starlette.requests import Request
from starlette.responses import Response

from moot.core.errors import InputError, MootError
from moot.reports.audit import audit_report
from moot.reports.html.charts import audited_novelty
from moot.server.web.forms import Typed
from moot.server.web.pages import page, service_of


async def audit(request: Request) -> Response:
    service, typed = service_of(request), await Typed.of(request)
    audits, error = [], None
    if request.method == "POST":
        pasted = ("transcript", typed.text("transcript").encode())
        name, data = typed.files.get("file", [pasted])[0]
        try:
            if (name, data) == pasted and not data:
                raise InputError("Choose a file, or paste a transcript.")
            audits = await service.audit(name, data, typed.text("question") or None)
        except MootError as failure:
            error = failure
    reports = [(audit_report(each, whole=True), audited_novelty(each)) for each in audits]
    return page(request, "audit", error, typed=typed, reports=reports, limits=service.offer.limits)
