"""Serves the bundled browser stage."""

from pathlib import Path

from aiohttp import web

PAGE_FOLDER = Path(__file__).parents[2] / "page"
# Windows takes these from its registry, where scripts are often text/plain, which browsers refuse to run.
CONTENT_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}


def page_files() -> dict[str, Path]:
    """By address. They are listed at the start, so that no request ever names a path."""
    files = (path for path in PAGE_FOLDER.rglob("*") if path.is_file())
    return {f"/{path.relative_to(PAGE_FOLDER).as_posix()}": path for path in files}


def page_routes(root: str = "") -> list[web.RouteDef]:
    files = {"/": PAGE_FOLDER / "index.html", **page_files()}
    return [_route(root + address, path) for address, path in files.items()]


def _route(address: str, path: Path) -> web.RouteDef:
    headers = {"Cache-Control": "no-cache"}
    if path.suffix in CONTENT_TYPES:
        headers["Content-Type"] = CONTENT_TYPES[path.suffix]

    async def send(request: web.Request) -> web.FileResponse:
        if not path.is_file():
            raise web.HTTPNotFound(text="The page is not built. Run `npm run build` in clients/web.")
        return web.FileResponse(path, headers=headers)

    return web.get(address, send)
