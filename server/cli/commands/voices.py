"""`offbook voices`: what there is to speak with, and getting more."""

from typing import Annotated

from typer import Argument, Context, Option, Typer

from server.cli.console import console, progress

app = Typer()


@app.callback(invoke_without_command=True)
def voices(
    context: Context,
    everything: Annotated[bool, Option("--all", help="List each of eSpeak's and the system's too.")] = False,
) -> None:
    """List the voices, or install natural ones."""
    if context.invoked_subcommand:
        return
    from voice.casting import CAST, first_start_note, voice_named
    from voice.models import installed_models, voices_folder

    console.print("The cast")
    for name, member in CAST.items():
        voice = voice_named(name)
        waiting = "" if voice.engine == "piper" else f" ({member.piper.name} is not installed)"
        console.print(f"  {name:6}{member.about:29}{voice.engine}:{voice.name}{waiting}")
    console.print(f"\nPiper models in {voices_folder()}")
    console.print("\n".join(f"  piper:{model}" for model in installed_models()) or "  none")
    if everything:
        _list_the_rest()
    else:
        console.print("\nThere are also espeak:LANGUAGE+VARIANT, system and system:NAME. --all lists them.")
    if note := first_start_note():
        console.print(f"\n{note}")


def _list_the_rest() -> None:
    from voice.engines import espeak, system
    from voice.orders import VoiceError

    console.print("\nLanguages, for espeak:LANGUAGE")
    console.print(", ".join(sorted(espeak.languages())), soft_wrap=False)
    console.print("\nVariants, for espeak:LANGUAGE+VARIANT")
    console.print(", ".join(espeak.variants()), soft_wrap=False)
    console.print("\nThis system's voices")
    try:
        console.print("\n".join(f"  system:{name}" for name in system.names()))
    except VoiceError as error:
        console.print(f"  {error}")


@app.command()
def install(
    names: Annotated[
        list[str] | None, Argument(help="Cast members or Piper models. The whole cast if none is named.")
    ] = None,
) -> None:
    """Download Piper models. A running server starts to use them at once."""
    from voice import installing
    from voice.casting import CAST
    from voice.models import installed_models

    for model in dict.fromkeys(map(installing.model_for, names or CAST)):
        if model in installed_models():
            console.print(f"{model} is already installed.")
            continue
        with progress(f"Downloading {model}") as report:
            installing.install(model, report)
        card = f"{installing.CATALOGUE}/blob/main/{installing.hub_folder(model)}/MODEL_CARD"
        console.print(f"Installed {model}. Its licence is in {card}")
