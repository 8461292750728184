"""The routes that give the library's names, and the stage as a show file."""

from aiohttp import hdrs, web

from server.avatars.registry import body_names
from server.live.show_reloader import ShowReloader


def show_routes(show: ShowReloader | None) -> list[web.RouteDef]:
    """A replay has no show."""

    async def library(request: web.Request) -> web.Response:
        kinds = ("gesture", "routine", "style", "clip")
        names = {f"{kind}s": sorted(getattr(show.library, kind)) if show else [] for kind in kinds}
        return web.json_response(names | {"bodies": body_names() if show else []})

    async def save(request: web.Request) -> web.Response:
        if not show:
            raise web.HTTPNotFound(text="This is a replay, which has no show. offbook serve has one.")
        headers = {hdrs.CONTENT_DISPOSITION: 'attachment; filename="show.toml"'}
        return web.Response(text=await show.as_a_show(), content_type="application/toml", headers=headers)

    return [web.get("/api/library", library), web.get("/api/show", save)]
