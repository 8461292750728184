"""What the commands for many machines share."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from common.errors import UserError
from server.base.extras import how_to_install

USUAL_NATS = "nats://127.0.0.1:4222"

Nats = Annotated[
    str, Option(metavar="URL", envvar="OFFBOOK_NATS", help="The NATS server, or several with commas between.")
]


def require_cluster_extra() -> None:
    if not find_spec("nats"):
        raise UserError(f"This needs the NATS client. {how_to_install('cluster')}")
