"""The routes. A page is shown at once; an action is a job, which the browser asks after."""

import asyncio
import shutil
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from chalklearn.language import LANGUAGES, ChalkError, resolve_language, say
from chalklearn.web.answering import answer, mistake, whole_page
from chalklearn.web.desks import Desks
from chalklearn.web.guard import Guard, cookie_name, set_cookie
from chalklearn.web.jobs import Cancelled, Job, Jobs
from chalklearn.web.page import Reply
from chalklearn.web.settings import Settings
from chalklearn.web.site import PAGES
from chalklearn.web.uploads import Stored, check_unpacked
from chalklearn.web.visits import Visit

PATIENCE = 0.6  # seconds that a request waits for its job before it reports progress
MOST_FIELDS, MOST_FILES = 10_000, 4
# Bytes of a field that is not sent in parts, as the pages send long ones. To decode it takes eighty
# times as many.
MOST_ESCAPED = 2**22
STATUSES = {"web.busy": 429, "web.no_page": 404, "web.no_job": 404, "web.stale_result": 404}
WORKING_CSS = Path(__file__).parents[1] / "working" / "render" / "templates" / "working.css"

Handler = Callable[[Request, Visit], Awaitable[Response]]


def create_app(settings: Settings) -> Starlette:
    bench = Workbench(settings)
    routes = [
        Route("/static/working.css", lambda _: FileResponse(WORKING_CSS, media_type="text/css")),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        bench.route("GET", "/file/{id}", bench.file),
        bench.route("GET", "/{path:path}", bench.page),
        bench.route("POST", "/job/{id}", bench.poll),
        bench.route("POST", "/job/{id}/cancel", bench.cancel),
        bench.route("POST", "/download/{id}/{index:int}", bench.download),
        bench.route("POST", "/{page}/{action}", bench.act),
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, settings)],
        lifespan=bench.lifespan,
        max_body_size=settings.most_megabytes * 2**20,
    )


class Workbench:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @asynccontextmanager
    async def lifespan(self, _: Starlette) -> AsyncIterator[None]:
        with tempfile.TemporaryDirectory(prefix="chalklearn-", ignore_cleanup_errors=True) as name:
            self._desks, self._jobs = Desks(Path(name).resolve()), Jobs()
            try:
                yield
            finally:
                self._jobs.close()

    def route(self, method: str, path: str, handler: Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            lang, id = self._language(request), request.cookies.get(cookie_name(request, "desk"))
            try:
                desk = self._desks.of(id)
            except ChalkError as error:
                return PlainTextResponse(error.to_text(lang), 503)
            visit = Visit(desk, lang, self._settings, request.state.is_teacher)
            visit.form = {key: request.query_params.getlist(key) for key in request.query_params}
            try:
                response = await handler(request, visit)
            except ChalkError as error:
                response = mistake(visit, error.message, STATUSES.get(error.message.key, 422))
            if desk.id != id:
                set_cookie(request, response, "desk", desk.id)
            if request.query_params.get("lang") in LANGUAGES:
                set_cookie(request, response, "lang", lang)
            return response

        return Route(path, endpoint, methods=[method])

    def _language(self, request: Request) -> str:
        wishes = (
            request.query_params.get("lang"),
            request.cookies.get(cookie_name(request, "lang")),
            self._settings.lang,
            *(part.strip()[:2] for part in request.headers.get("accept-language", "").split(",")),
        )
        return resolve_language(next((wish for wish in wishes if wish in LANGUAGES), None))

    async def page(self, request: Request, visit: Visit) -> Response:
        visit.page, _, visit.rest = request.path_params["path"].partition("/")
        return await run_in_threadpool(whole_page, visit, PAGES.get(visit.page))

    async def act(self, request: Request, visit: Visit) -> Response:
        visit.page, name = request.path_params["page"], request.path_params["action"]
        page = PAGES.get(visit.page)
        if page is None or name not in page.actions:
            raise ChalkError("web.no_page")
        await self._read_form(request, visit)
        visit.desk.is_used = True
        visit.desk.forms[f"{page.name}/{name}"] = visit.form
        is_slow = name in page.slow and not page.is_small(visit)
        return await self._start(request, visit, page.actions[name], is_slow)

    async def _read_form(self, request: Request, visit: Visit) -> None:
        texts, uploads = defaultdict(list), {}
        is_in_parts = request.headers.get("content-type", "").startswith("multipart/")
        size = self._settings.most_megabytes * 2**20 if is_in_parts else MOST_ESCAPED
        async with request.form(
            max_files=MOST_FILES, max_fields=MOST_FIELDS, max_part_size=size
        ) as form:
            for name, value in form.multi_items():
                if not isinstance(value, UploadFile):
                    texts[name].append(value)
                elif value.filename:
                    uploads[name] = visit.new_file(value.filename)
                    await run_in_threadpool(self._store, value, uploads[name])
        visit.form, visit.uploads = {**visit.form, **texts}, uploads

    def _store(self, upload: UploadFile, stored: Stored) -> None:
        try:
            with stored.path.open("wb") as file:
                shutil.copyfileobj(upload.file, file)
        except OSError as error:
            reason = error.strerror or str(error)
            raise ChalkError("cannot_write", path=stored.name, reason=reason) from error
        check_unpacked(stored, self._settings.most_megabytes)

    async def download(self, request: Request, visit: Visit) -> Response:
        id, index = request.path_params["id"], request.path_params["index"]
        for shown in list(visit.desk.results.values()):
            if shown.id == id and index < len(downloads := shown.downloads):
                return await self._start(request, visit, lambda _: downloads[index], False)
        raise ChalkError("web.stale_result")

    async def file(self, request: Request, visit: Visit) -> Response:
        file = visit.desk.files.get(request.path_params["id"])
        if file is None:
            return PlainTextResponse(visit.words(say("web.stale_result")), 404)
        return FileResponse(file.path, filename=file.name, media_type="application/octet-stream")

    async def _start(
        self, request: Request, visit: Visit, action: Callable[[Visit], Reply], is_slow: bool
    ) -> Response:
        job = self._jobs.start(visit, request.url.path, partial(answer, visit, action), is_slow)
        return await self._awaited(job)

    async def poll(self, request: Request, visit: Visit) -> Response:
        return await self._awaited(self._jobs.find(visit, request.path_params["id"]))

    async def cancel(self, request: Request, visit: Visit) -> Response:
        self._jobs.find(visit, request.path_params["id"]).cancel()
        return Response(status_code=204)

    async def _awaited(self, job: Job) -> Response:
        """The job's response; or its progress, with the status 202."""
        waited = asyncio.wrap_future(job.future)
        waited.add_done_callback(lambda it: it.cancelled() or it.exception())  # or it is logged
        await asyncio.wait([waited], timeout=PATIENCE)
        if not job.future.done():
            task = say("web.cancelling") if job.is_cancelled else job.task
            state = {"job": job.id, "text": job.visit.words(task), "done": job.done}
            return JSONResponse(state, 202)
        self._jobs.forget(job)
        if job.future.cancelled() or isinstance(job.future.exception(), Cancelled):
            return Response(status_code=204)
        return job.future.result()
