"""Asking with a Pydantic model."""

import asyncio
import subprocess
import sys
from datetime import date, datetime, time, timezone
from decimal import Decimal
from enum import Enum
from typing import Literal
from uuid import UUID

import pytest
from ask_user import AskUserError, AsyncClient, Client, Declined, InvalidAnswer
from inbox import Inbox, in_background
from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator


class Deploy(BaseModel):
    env: Literal["staging", "production"]
    replicas: int = Field(default=2, ge=1)
    note: str | None = None


def test_an_answer_is_an_instance_of_the_model(inbox: Inbox) -> None:
    call = in_background(lambda: Client(agent="Releaser").ask(Deploy, "Deploy where?", context="It is Friday."))
    question = inbox.question()
    inbox.answer(question, {"env": "staging", "replicas": 3})

    assert call.result() == Deploy(env="staging", replicas=3)
    assert (question["title"], question["context"], question["agent"]) == ("Deploy where?", "It is Friday.", "Releaser")
    assert "deliveredAt" in inbox.questions()[0]


def test_the_title_is_the_models_by_default(inbox: Inbox) -> None:
    Client().start_ask(Deploy)

    assert inbox.question()["title"] == "Deploy"


def test_a_strict_model_gets_its_aliases_enums_and_dates(inbox: Inbox) -> None:
    class Size(Enum):
        SMALL = "small"
        LARGE = "large"

    class Order(BaseModel):
        model_config = ConfigDict(strict=True)
        size: Size
        due: date = Field(validation_alias="dueOn", serialization_alias="due_date")
        coupon: str | None

    call = in_background(lambda: Client().ask(Order))
    inbox.answer(inbox.question(), {"size": "large", "dueOn": "2030-05-01"})

    assert dict(call.result()) == {"size": Size.LARGE, "due": date(2030, 5, 1), "coupon": None}


class Priority(Enum):
    LOW = 1
    HIGH = 2


class Address(BaseModel):
    model_config = ConfigDict(strict=True)
    post_code: str = Field(alias="postCode")
    floor: int = 0


class Delivery(BaseModel):
    model_config = ConfigDict(strict=True)
    order_id: UUID = Field(alias="orderId")
    priority: Priority
    price: Decimal = Field(gt=0, decimal_places=2)
    leaves: datetime
    opens: time
    address: Address | None = None


DELIVERY_VALUES = {
    "orderId": "0b1e7c1e-6f0a-4c57-9d3b-2f6a8e5d4c10",
    "priority": "2",
    "price": 19.99,
    "leaves": "2030-05-01T09:30:00Z",
    "opens": "08:15:00",
}


def test_a_strict_model_gets_each_value_in_its_own_type(inbox: Inbox) -> None:
    call = in_background(lambda: Client().ask(Delivery))
    inbox.answer(inbox.question(), DELIVERY_VALUES)

    assert dict(call.result()) == {
        "order_id": UUID("0b1e7c1e-6f0a-4c57-9d3b-2f6a8e5d4c10"),
        "priority": Priority.HIGH,
        "price": Decimal("19.99"),
        "leaves": datetime(2030, 5, 1, 9, 30, tzinfo=timezone.utc),
        "opens": time(8, 15),
        "address": None,
    }


def test_an_optional_nested_model_that_is_filled_in_is_an_instance(inbox: Inbox) -> None:
    call = in_background(lambda: Client().ask(Delivery))
    inbox.answer(inbox.question(), {**DELIVERY_VALUES, "address.postCode": "0150"})

    assert call.result().address == Address(postCode="0150", floor=0)


def test_the_comment_and_notes_come_with_the_instance(inbox: Inbox) -> None:
    call = in_background(lambda: Client().ask_with_comments(Deploy))
    question = inbox.question()
    inbox.answer(question, {"env": "staging", "replicas": 1}, "But wait until Monday", {"env": "The new one"})

    answer = call.result()
    assert answer.value == Deploy(env="staging", replicas=1)
    assert answer.comment == "But wait until Monday"
    assert answer.notes == {"env": "The new one"}
    assert answer.question_id == question["questionId"]


def test_a_resumed_answer_has_its_comment(inbox: Inbox) -> None:
    pending = Client().start_ask(Deploy)
    inbox.answer(inbox.question(), {"env": "staging", "replicas": 1}, "But wait until Monday")

    answer = asyncio.run(AsyncClient().resume_ask_with_comments(pending, Deploy))
    assert answer.comment == "But wait until Monday"
    assert answer.notes == {}


def test_an_answer_that_a_validator_refuses_is_not_lost(inbox: Inbox) -> None:
    class CarefulDeploy(Deploy):
        @field_validator("env")
        @classmethod
        def refuse(cls, env: str) -> str:
            raise ValueError("not on a Friday")

    call = in_background(lambda: Client().ask(CarefulDeploy))
    inbox.answer(inbox.question(), {"env": "production", "replicas": 1})

    with pytest.raises(InvalidAnswer, match="not on a Friday") as raised:
        call.result()
    assert raised.value.data["env"] == "production"
    assert Client().resume_ask(raised.value.question_id, Deploy) == Deploy(env="production", replicas=1)


def test_a_refused_schema_is_reported_with_its_path_and_reason(inbox: Inbox) -> None:
    class Login(BaseModel):
        password: SecretStr

    with pytest.raises(AskUserError, match="nothing was done") as raised:
        Client().ask(Login)
    assert "\nschema.properties.password: Asks for a secret" in str(raised.value)
    assert raised.value.code == "ASK_USER_SCHEMA_INVALID"


def test_a_cancelled_form_raises(inbox: Inbox) -> None:
    call = in_background(lambda: Client().ask(Deploy))
    inbox.cancel(inbox.question())

    with pytest.raises(Declined) as raised:
        call.result()
    assert raised.value.reason == "cancelled"


def test_a_key_gives_its_answer_again_only_with_reuse(inbox: Inbox) -> None:
    client = Client(session="release")
    call = in_background(lambda: client.ask(Deploy, key="where"))
    inbox.answer(inbox.question(), {"env": "staging", "replicas": 1})
    answer = call.result()

    with pytest.raises(Declined) as raised:
        client.ask(Deploy, key="where")
    assert raised.value.reason == "duplicate"
    assert client.ask(Deploy, key="where", reuse=True) == answer
    assert len(inbox.questions()) == 1


def test_the_package_does_not_import_pydantic(inbox: Inbox) -> None:
    program = "import sys, ask_user; print('pydantic' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
