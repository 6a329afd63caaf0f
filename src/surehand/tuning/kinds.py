"""The kinds of conversation. Each function writes one into a scene, or raises `Impossible`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..core.messages import Call, Message
from ..core.values import as_text
from .cards import label
from .phrases import Phrase, Route
from .scene import Impossible, Scene
from .values import fill, leaves, swap

_PASSING = ("The service is temporarily unavailable. Try again.", "Connection reset. Please retry.")


def _sentence(text: str) -> str:
    return text if re.search(r"[.?!。？！]$", text) else text + "."


def _bare(scene: Scene, route: Route) -> Phrase:
    """Words for a route's goal, if they and one value are all that the route needs."""
    needed = {p.name for p in route.given(scene.world)} - set(route.variables(scene.world))
    fitting = [p for p in scene.book.phrases if p.bare and p.route.goal == route.goal and needed <= p.fixed.keys()]
    return scene.pick(fitting if len(route.variables(scene.world)) == 1 else [])


def _request(scene: Scene, route: Route, values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """A request and all that it gives: in the teacher's words, or as a bare one with the value beside it."""
    full = [phrase for phrase in scene.book.phrases if phrase.route == route and not phrase.bare]
    if full and (len(values) != 1 or scene.chance.random() < (0.55 if route.links else 0.8)):
        phrase = scene.pick(full)
        return fill(phrase.text, values), phrase.fixed | values
    phrase, [(name, value)] = _bare(scene, route), values.items()
    called = scene.world.label(name)
    noun = called.rsplit(" ", 1)[0] if scene.world.is_key(name, value) else called  # "order" for "order id"
    text = scene.words("given", request=_sentence(phrase.text), label=called, noun=noun, value=value)
    return text, phrase.fixed | values


def _route(scene: Scene, wanted: Callable[[Route], object] = lambda _: True) -> Route:
    return scene.pick([route for route in scene.stage.routes if wanted(route)])


def _reads(scene: Scene, route: Route) -> bool:
    return not scene.world.cards[route.goal].writes and len(route.variables(scene.world)) == 1


def _open(scene: Scene, route: Route) -> tuple[list[Call], dict[str, Any]]:
    text, given = _request(scene, route, scene.values(route))
    scene.say("user", text)
    return scene.plan(route, given), given


def _serve(scene: Scene, route: Route) -> dict[str, Any]:
    plan, given = _open(scene, route)
    scene.follow(plan)
    scene.answer(plan[-1])
    return given


def single(scene: Scene) -> None:
    _serve(scene, _route(scene, lambda route: not route.links))


def chain(scene: Scene) -> None:
    _serve(scene, _route(scene, lambda route: route.links))


def first_call(scene: Scene) -> None:
    """A request and its first call alone, with each tool equally often. That choice needs the most rows."""
    start = scene.pick(sorted({route.start for route in scene.stage.routes}))
    call = _open(scene, _route(scene, lambda route: route.start == start))[0][0]
    scene.messages.append(Message("assistant", "", (Call(call.name, call.arguments, "call_1"),)))


def parallel(scene: Scene) -> None:
    """One request for two values."""
    route = _route(scene, lambda route: len(route.links) < 2 and _reads(scene, route))
    first, second = scene.values(route), scene.values(route)
    [name] = first
    if first == second:
        raise Impossible
    text, given = _request(scene, route, {name: f"{first[name]}{scene.words('and')}{second[name]}"})
    plans = [scene.plan(route, given | values) for values in (first, second)]
    scene.say("user", text)
    scene.follow(*plans)
    scene.answer(*{str(plan[-1]): plan[-1] for plan in plans}.values())


def _further(scene: Scene, first: Route) -> Route:
    """Another goal that the same value leads to."""
    given = first.variables(scene.world)
    return _route(scene, lambda route: route.variables(scene.world) == given and route.goal not in first.tools)


def compound(scene: Scene) -> None:
    """Two wishes in one message."""
    first = _route(scene, lambda route: len(route.links) < 3 and _reads(scene, route))
    second = _further(scene, first)
    (text, given), more = _request(scene, first, scene.values(first)), _bare(scene, second)
    plans = scene.plan(first, given), scene.plan(second, given | more.fixed)
    scene.say("user", scene.words("both", first=_sentence(text), second=more.text))
    for plan in plans:
        scene.follow(plan)
    scene.answer(plans[0][-1], plans[1][-1])


def follow_up(scene: Scene) -> None:
    """A second question, which relies on the first."""
    first = _route(scene, lambda route: len(route.links) < 2 and _reads(scene, route))
    given, second = _serve(scene, first), _further(scene, first)
    more = _bare(scene, second)
    scene.say("user", more.text)
    scene.follow(plan := scene.plan(second, given | more.fixed))
    scene.answer(plan[-1])


def missing(scene: Scene) -> None:
    """The model asks for a value that the request lacks, and mostly gets it."""
    route = _route(scene, lambda route: not route.links)
    phrase, values = _bare(scene, route), scene.values(route)
    [(name, value)] = values.items()
    scene.say("user", phrase.text)
    scene.say("assistant", scene.words("ask", label=scene.world.label(name)))
    if not scene.stage.held_out and scene.chance.random() < 0.5:
        scene.say("user", scene.words("supply", label=scene.world.label(name), value=value))
        scene.follow(plan := scene.plan(route, phrase.fixed | values))
        scene.answer(plan[-1])


def error(scene: Scene) -> None:
    """The user's value is refused, and the model says so."""
    route = _route(scene, lambda route: len(route.variables(scene.world)) == 1)
    [call, *_], [name] = _open(scene, route)[0], route.variables(scene.world)
    value = call.arguments.get(name)
    if value is None:
        raise Impossible
    if (real := scene.world.errors.get(call.name)) and name in real.arguments:
        changes = {real.arguments[name]: value}
        scene.step(replace(call, result=swap(real.result, changes), error=swap(real.error, changes)))
    else:
        scene.step(replace(call, result=None, error=f"Not found: {as_text(value)}"))
    scene.say("assistant", scene.words("failed", label=scene.world.label(name), value=value))


def retry(scene: Scene) -> None:
    """A read fails for a moment, and is tried again."""
    route = _route(scene, lambda route: len(route.links) < 2 and not scene.world.cards[route.start].writes)
    plan, _ = _open(scene, route)
    scene.step(replace(plan[0], result=None, error=scene.pick(_PASSING)))
    scene.step(plan[0])
    scene.follow(plan)
    scene.answer(plan[-1])


def condition(scene: Scene) -> None:
    """A change that depends on a number, which a read must supply first."""
    change = _route(scene, lambda route: len(route.links) < 2 and scene.world.cards[route.goal].writes)
    taken = {parameter.name for parameter in scene.world.cards[change.goal].required}
    check = _route(
        scene,
        lambda route: (
            _reads(scene, route)
            and route.variables(scene.world) == change.variables(scene.world)
            and any(p.name in taken for name in route.tools for p in scene.world.cards[name].required)
        ),
    )
    text, given = _request(scene, change, scene.values(change))
    if not {parameter.name for parameter in check.given(scene.world)} <= given.keys():
        raise Impossible
    looked = scene.plan(check, given)
    numbers = [(k, v) for k, v in leaves(looked[-1].result) if k and type(v) in (int, float)]
    key, number = scene.pick([(k, v) for k, v in numbers if 2 < v < 1e12 and not scene.world.is_key(k, v)])
    limit, above = int(float(f"{number * scene.pick([0.5, 0.7, 1.5, 2]):.2g}")), scene.chance.random() < 0.6
    wording = scene.pick(scene.book.words["above" if above else "below"])
    request = _sentence(text if wording.startswith("{") else re.sub(r"^[A-Z][a-z]+\b", lambda m: m[0].lower(), text))
    scene.say("user", fill(wording, {"label": label(key), "limit": limit, "request": request}))
    scene.follow(looked)
    if number > limit if above else number < limit:
        scene.follow(plan := scene.plan(change, given))
        scene.answer(plan[-1])
    else:
        scene.say("assistant", scene.words("unmet", label=label(key), value=number))


def _exchange(scene: Scene, pairs: list[Any]) -> None:
    for role, text in zip(("user", "assistant"), scene.pick(pairs), strict=True):
        scene.say(role, text)


def small_talk(scene: Scene) -> None:
    _exchange(scene, scene.book.words["chat"])


def near_miss(scene: Scene) -> None:
    _exchange(scene, scene.book.unserved)


SHARES: dict[Callable[[Scene], None], int] = {
    single: 22,
    chain: 30,
    parallel: 7,
    compound: 5,
    follow_up: 4,
    missing: 9,
    error: 7,
    retry: 2,
    condition: 6,
    small_talk: 4,
    near_miss: 4,
}
