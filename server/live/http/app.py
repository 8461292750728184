"""The web application: its routes behind the guard, with every error as JSON."""

import logging
from functools import partial
from pathlib import Path

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

from common.errors import UserError
from server.live.http.api import Api
from server.live.http.job_routes import JobRoutes
from server.live.http.output_routes import output_routes
from server.live.http.page import page_files, page_routes
from server.live.http.replay_sessions import ReplaySessions
from server.live.http.sound_routes import SoundRoutes
from server.live.http.take_routes import TakeRoutes
from server.live.http.uploads import avatar_routes, is_upload
from server.live.http.websocket import MAX_MESSAGE_BYTES, WebSocketRoute
from server.live.jobs.runner import JobRunner
from server.live.network.guard import Guard
from server.live.output_manager import OutputManager
from server.live.stream.broadcaster import Broadcaster
from server.live.tick.ticker import Busy, Overtaken, Ticker
from server.takes.format import journal_of

TOO_LARGE = f"A request can be at most {MAX_MESSAGE_BYTES // 10**6} MB. Send the cues in several."
ROUTES = "POST /api/cues, GET /api/status, /api/actors, /api/outputs or /api/takes, or the WebSocket /ws"
NO_FRAMING = {"Content-Security-Policy": "frame-ancestors 'none'", "X-Frame-Options": "DENY"}
STATUSES = {Busy: 429, Overtaken: 409}

log = logging.getLogger(__name__)


def make_app(
    ticker: Ticker,
    broadcaster: Broadcaster,
    guard: Guard,
    take_routes: TakeRoutes,
    outputs: OutputManager,
    job_runner: JobRunner,
) -> web.Application:
    app = guarded_app(guard)
    replay_sessions = ReplaySessions(take_routes, broadcaster)
    jobs = JobRoutes(take_routes, job_runner)
    take_routes.users += [partial(_use_by_stage, ticker), replay_sessions.use_of, job_runner.use_of]
    websocket = WebSocketRoute(ticker, broadcaster, replay_sessions)
    app.add_routes(
        [
            *Api(ticker, broadcaster, replay_sessions).routes(),
            web.get("/ws", websocket.attend),
            *page_routes(),
        ]
    )
    app.add_routes(SoundRoutes(ticker, replay_sessions.clip).routes())
    app.add_routes([*take_routes.routes(), *jobs.routes()])
    app.add_routes([*output_routes(outputs), *avatar_routes()])
    app.on_shutdown.append(websocket.dismiss)
    app.on_cleanup.append(jobs.close)
    return app


def _use_by_stage(ticker: Ticker, take: Path) -> str:
    recording = ticker.status.get("recording", {})
    # The journal stays while the last frames are on their way to the disk.
    if recording.get("take") == take.name and (recording["on"] or journal_of(take).exists()):
        return "being recorded"
    return "being played" if ticker.status.get("replay", {}).get("take") == take.name else ""


def guarded_app(guard: Guard, page_root: str = "") -> web.Application:
    middlewares = [_errors_as_json, _guarding(guard, page_root)]
    app = web.Application(middlewares=middlewares, client_max_size=MAX_MESSAGE_BYTES)
    app.on_response_prepare.append(_forbid_framing)
    return app


async def _forbid_framing(request: web.Request, response: web.StreamResponse) -> None:
    """A site that framed the desk could steer clicks on to it. The clean view has nothing to click."""
    if request.query.getall("view", []) != ["clean"]:
        response.headers.update(NO_FRAMING)


def _guarding(guard: Guard, page_root: str) -> Middleware:
    # A browser fetches a page's scripts and styles without its token. They are the same for everyone.
    public = {page_root + address for address in page_files() if not address.endswith(".html")}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get(hdrs.HOST, "localhost")
        if not guard.allows_host(host):
            raise web.HTTPForbidden(text="This server does not go by that name. Use the address it printed.")
        if not guard.allows_origin(request.headers.get(hdrs.ORIGIN), host):
            raise web.HTTPForbidden(text="Pages from other sites are refused. Serve yours from localhost.")
        resource = request.match_info.route.resource
        if not (resource and resource.canonical in public) and not guard.allows_token(
            _offered_token(request)
        ):
            raise web.HTTPUnauthorized(
                text="Give the server's token, as ?token=TOKEN or the header Authorization: Bearer TOKEN.",
                headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
            )
        if (request.content_length or 0) > MAX_MESSAGE_BYTES and not is_upload(request):
            raise web.HTTPRequestEntityTooLarge(MAX_MESSAGE_BYTES, request.content_length or 0)
        return await handler(request)

    return check


def _offered_token(request: web.Request) -> str:
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else request.query.get("token", "")


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except UserError as error:
        return _error(STATUSES.get(type(error), 400), str(error))
    except web.HTTPRequestEntityTooLarge as error:
        return _error(error.status, error.text if is_upload(request) and error.text else TOO_LARGE)
    except web.HTTPError as error:
        unrouted = error is request.match_info.http_exception
        text = f"There is no {request.method} at this address. Try {ROUTES}." if unrouted else error.text
        response = _error(error.status, text or error.reason)
        for name in (hdrs.ALLOW, hdrs.WWW_AUTHENTICATE):
            if name in error.headers:
                response.headers[name] = error.headers[name]
        return response
    except (web.RequestPayloadError, ConnectionError):
        return _error(400, "The request's body is cut short or wrongly encoded.")
    except Exception as error:
        log.exception("A fault in Offbook cost a request.")
        return _error(500, f"A fault in Offbook cost this request: {error!r}")


def _error(status: int, text: str) -> web.Response:
    return web.json_response({"error": text}, status=status)
