"""The public surface: names, flags and arguments. Run this file to rewrite tests/public_surface.json."""

import importlib
import inspect
import json
from inspect import Parameter
from pathlib import Path

import typer

from silvergold_app.cli import app

LISTED = Path(__file__).parents[1] / "public_surface.json"
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def flags():
    program = typer.main.get_command(app)
    return {
        name: sorted(flag for each in command.params for flag in each.opts + each.secondary_opts)
        for name, command in {"": program, **program.commands}.items()
    }


def arguments_of(function):
    """Names in order, with = after those that may be left out."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else ...)
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls")
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "")


def signature_of(thing):
    """Empty for what is not called, such as a property."""
    is_called = inspect.isroutine(thing) or (inspect.isclass(thing) and not getattr(thing, "_is_protocol", False))
    return arguments_of(thing) if is_called else ""


def members_of(kind):
    """The public methods and properties that a class has from our own code, inherited ones included."""
    return sorted(
        {
            name
            for base in kind.__mro__
            if base.__module__.startswith("silvergold")
            for name, value in vars(base).items()
            if not name.startswith("_") and (inspect.isroutine(value) or isinstance(value, property))
        }
    )


def current(modules):
    names = {module: sorted(importlib.import_module(module).__all__) for module in modules}
    signatures = {}
    for module in names:
        for name in names[module]:
            thing = getattr(importlib.import_module(module), name)
            is_class = inspect.isclass(thing) and not issubclass(thing, Exception)
            if is_class or inspect.isfunction(thing):
                signatures[f"{module}.{name}"] = signature_of(thing)
            for member in members_of(thing) if is_class else ():
                signatures[f"{module}.{name}.{member}"] = signature_of(getattr(thing, member))
    return {"names": names, "commands": flags(), "signatures": signatures}


def _parameters(signature):
    return inspect.signature(eval(f"lambda {signature[1:-1].replace('=', '=...')}: 0")).parameters


def accepts_every_call(new, old):
    """Whether a call that fits the signature `old` also fits `new`, with each argument in the same parameter."""
    if not new or not old:
        return new == old
    new, old = _parameters(new), _parameters(old)
    new_order, old_order = ([name for name in each if each[name].kind in POSITIONAL] for each in (new, old))
    new_kinds, old_kinds = ({parameter.kind for parameter in each.values()} for each in (new, old))
    needed = {name for name, each in new.items() if each.default is each.empty and each.kind not in VARIADIC}
    return (
        (new_order if Parameter.VAR_POSITIONAL in old_kinds else new_order[: len(old_order)]) == old_order
        and old_kinds.intersection(VARIADIC) <= new_kinds
        and all(name in old and old[name].default is Parameter.empty for name in needed)
        and all(
            name in new and new[name].kind in (each.kind, Parameter.POSITIONAL_OR_KEYWORD)
            for name, each in old.items()
            if each.kind not in VARIADIC
        )
    )


if __name__ == "__main__":
    # To make a module public, add it to "names" with an empty list first.
    surface = current(json.loads(LISTED.read_text("utf-8"))["names"])
    LISTED.write_text(json.dumps(surface, indent=1) + "\n", "utf-8", newline="\n")
