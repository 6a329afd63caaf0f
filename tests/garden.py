"""Four tools, and made-up conversations with them, for the tests of the policy."""

from typing import Literal

from surehand import Call, Message, Tool, tool
from surehand.core.values import result_text
from surehand.policy import steps
from surehand.policy.evidence import Evidence
from surehand.policy.review import review


def find_plant(name: str, page: int = 1):
    """Find plants by name."""


def get_plant(plant_id: str):
    """Get a plant's bed and height."""


def soil_moisture(bed_id: str):
    """Current moisture of a bed."""


@tool(effects="write")
def water_bed(bed_id: str, amount: Literal["little", "plenty"] = "little"):
    """Water a bed."""


TOOLS = [Tool.from_function(function) for function in (find_plant, get_plant, soil_moisture, water_bed)]
PLANT = Call("get_plant", {"plant_id": "P-17"}, result={"bed_id": "B-4", "height": 62})
WATER = Call("water_bed", {"bed_id": "B-4"})
ROSES = Call(
    "find_plant", {"name": "rose"}, result=[{"id": "P-1", "name": "red rose"}, {"id": "P-2", "name": "wild rose"}]
)


def conversation(question, *calls):
    messages = [Message("user", question)]
    for call in calls:
        text = f"Error: {call.error}" if call.error else result_text(call.result)
        messages += [Message("assistant", calls=(call,)), Message("tool", text, (call,))]
    return messages


def seen(question, *calls, tools=TOOLS):
    return Evidence(conversation(question, *calls), tools)


def verdict(evidence, call, doubtful=()):
    objection = review(evidence, call, doubtful, forced=False, cautious=True)
    return objection and objection.kind


def missing(evidence):
    return next(([c.tool.name for c in cards] for cards in steps.missing_steps(evidence, 0) if cards), [])
