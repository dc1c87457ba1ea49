"""The stored runs: one by one, and in sum."""

from starlette.requests import Request
from starlette.responses import Response

from moot.reports.blocks import Bullets
from moot.reports.stats import stats_blocks
from moot.server.web.forms import Typed
from moot.server.web.pages import page, service_of

PAGE_SIZE = 25


async def history(request: Request) -> Response:
    typed = await Typed.of(request)
    given = typed.text("page")
    number = max(1, int(given)) if given.isdecimal() and len(given) < 8 else 1
    filters = {"search": typed.text("search")[:200], "status": typed.text("status")}
    found = await service_of(request).desk.runs(PAGE_SIZE + 1, (number - 1) * PAGE_SIZE, **filters)
    more = len(found) > PAGE_SIZE
    context = {"verdicts": found[:PAGE_SIZE], "number": number, "more": more, "filters": filters}
    return page(request, "history", None, **context)


async def statistics(request: Request) -> Response:
    stats = await service_of(request).desk.stats()
    # The page draws the counts that the plain report lists.
    tables = [block for block in stats_blocks(stats)[1:] if not isinstance(block, Bullets)]
    return page(request, "stats", stats=stats, tables=tables)
