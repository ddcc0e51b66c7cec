"""Asks about one tool call of a model. The adapters for frameworks share this."""

import hashlib
import json
from dataclasses import dataclass

from ._base import BaseClient
from ._errors import AskUserError
from ._requests import approval_request
from ._types import Json


@dataclass(frozen=True, kw_only=True)
class ProposedCall:
    turn: str
    """Names the model's turn, also after a restart. Some models use the same call ids in every turn."""
    call_id: str | None
    tool: str
    arguments: Json
    schema: Json | None
    """The JSON Schema of the arguments. Without one, the person cannot edit them."""

    def key(self) -> str:
        """Covers the action too, so a call that was changed never gets the decision about the old one."""
        identity = json.dumps([self.turn, self.call_id, self.tool, self.arguments], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()


async def ask_once(client: BaseClient, call: ProposedCall) -> str:
    """Returns the id of the question about this call, and asks it if that has not been done.

    With a blocking client this never suspends, so `run_blocking` can run it.
    """
    if call.schema is not None and _is_json(call.schema):
        try:
            return await _ask(client, call, call.schema)
        except AskUserError as error:
            if error.code != "ASK_USER_SCHEMA_INVALID":
                raise
    # The schema has no form, so edits could not be checked. The person can still approve or deny.
    return await _ask(client, call, None)


async def _ask(client: BaseClient, call: ProposedCall, schema: Json | None) -> str:
    request = approval_request(
        f"Run {call.tool}?",
        tool=call.tool,
        arguments=call.arguments,
        editable=schema is not None,
        arguments_schema=schema,
        key=call.key(),
    )
    try:
        pending = await client._start(request)
    except AskUserError as error:
        # The same action was asked with another schema, as by an earlier release of the application.
        if error.code == "ASK_USER_KEY_REUSED" and error.question_id is not None:
            return error.question_id
        raise
    return pending.question_id


def _is_json(schema: Json) -> bool:
    """A Python schema can hold what JSON cannot, such as a default of infinity."""
    try:
        json.dumps(schema, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True
