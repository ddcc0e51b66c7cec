"""Asking with a Pydantic model."""

import subprocess
import sys
from datetime import date
from enum import Enum
from typing import Literal

import pytest
from ask_user import AskUserError, Client, Declined, InvalidAnswer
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


def test_a_secret_field_is_refused(inbox: Inbox) -> None:
    class Login(BaseModel):
        password: SecretStr

    with pytest.raises(AskUserError, match="password") as raised:
        Client().ask(Login)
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
