"""Checks the action of an approval, so that a mistake is reported before an approval is used up on it."""

import inspect


def check_action(run: object) -> None:
    if not callable(run):
        raise TypeError("run must be a function.")
    try:
        # A decorator may supply arguments itself, so only the outer function counts.
        signature = inspect.signature(run, follow_wrapped=False)
    except ValueError:
        # Some built-in functions have no signature.
        return
    try:
        signature.bind(None)
    except TypeError:
        raise TypeError("run must take the approval as its one argument, as in `lambda approval: ...`.") from None
