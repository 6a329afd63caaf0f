"""A cooking site."""

from typing import Literal

_RECIPES = {
    "r-lm8": ("Lentil moussaka", 55, {"red lentils": 340, "aubergine": 600, "feta": 125}),
    "r-pc3": ("Plum cobbler", 42, {"plums": 750, "spelt flour": 210, "butter": 85}),
    "r-bs5": ("Barley soup", 68, {"pearl barley": 180, "leeks": 260, "carrots": 150}),
}
_KCAL = {
    "red lentils": 358,
    "aubergine": 25,
    "feta": 264,
    "plums": 46,
    "spelt flour": 338,
    "butter": 717,
    "pearl barley": 352,
    "leeks": 61,
    "carrots": 41,
}
_GRAMS = {"g": 1, "kg": 1000, "oz": 28.3495, "lb": 453.592}
_POSTS = {
    "crisp": [
        "[ad] CrispMate 500: a mighty 2100 W and a 7.5 litre basket. Order today!",
        "[forum] I think my CrispMate 300 is about 1200 W? Not sure, I lost the box.",
        "[maker's manual] CrispMate 300: rated power 1450 W, basket 3.8 litres.",
        "[review] The older CrispMate 200 draws 1100 W and holds 2.6 litres.",
    ],
    "bake": [
        "[news, 2023] Barley soup wins the 2023 Harlow Bake Fair, beating 96 entries.",
        "[blog, 2024] My bet for this year's Harlow Bake Fair is lentil moussaka.",
        "[news, 2024] Plum cobbler wins the 2024 Harlow Bake Fair, beating 131 entries.",
    ],
}


def find_recipe(dish: str) -> str:
    """Look up recipes by name."""
    words = [w for w in dish.lower().split() if len(w) > 3]
    hits = [f"{r[0]} (id {key})" for key, r in _RECIPES.items() if any(w in r[0].lower() for w in words)]
    return "\n".join(hits) or "No recipes found."


def recipe_details(recipe_id: str) -> dict:
    """Cooking time and ingredients of a recipe."""
    key = recipe_id.strip().lower()
    if key not in _RECIPES:
        raise ValueError(f"No recipe has the id {recipe_id}")
    name, minutes, grams = _RECIPES[key]
    return {"name": name, "minutes": minutes, "grams": dict(grams)}


def calories(food: str) -> str:
    """Energy in 100 g of an ingredient."""
    text = food.strip().lower()
    for name, kcal in _KCAL.items():
        if text and (text in name or name in text):
            return f"{name}: {kcal} kcal per 100 g"
    raise ValueError(f"{food} is not in the food table")


def convert_weight(
    amount: float, from_unit: Literal["g", "kg", "oz", "lb"], to_unit: Literal["g", "kg", "oz", "lb"]
) -> float:
    """Convert a weight between units."""
    return round(amount * _GRAMS[from_unit] / _GRAMS[to_unit], 1)


def web_search(q: str) -> list[str]:
    """Search the web for food news and kitchen equipment."""
    return [post for key, posts in _POSTS.items() if key in q.lower() for post in posts]
