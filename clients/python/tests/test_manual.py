"""The manual shows the recipes that scripts/test-recipes runs."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
RECIPES = ["langgraph_approvals.py", "pydantic_ai_approvals.py", "pydantic_ai_deferred.py", "vercel-ai-approvals.ts"]


@pytest.mark.parametrize("name", RECIPES)
def test_the_manual_shows_the_whole_recipe(name: str) -> None:
    recipe = (ROOT / "examples/recipes" / name).read_text(encoding="utf-8")

    assert recipe in (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
