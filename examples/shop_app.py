"""A shop's FastAPI application, in which each customer sees only their own orders. Needs the extra `serve`."""

import uvicorn
from fastapi import Request

from surehand import Agent, Context, tool
from surehand.server import create_app

Orders = dict[str, float]  # what was paid for each, in euros
ORDERS: dict[str, Orders] = {"customer-1": {"A-1001": 24.5, "A-1002": 310}, "customer-2": {"B-2001": 80}}


@tool(effects="read")
def list_orders(context: Context[Orders]) -> list[dict]:
    """The customer's orders, with the price of each in euros."""
    return [{"order": order, "price": price} for order, price in context.deps.items()]


@tool(effects="write", approval=lambda amount: amount > 100)
def refund(order: str, amount: float, context: Context[Orders]) -> str:
    """Pay back an amount of an order, in euros."""
    if not 0 < amount <= context.deps.get(order, 0):
        raise ValueError("The customer has no such order, or paid less for it.")
    context.deps[order] -= amount
    return f"Refunded {amount:g} euros of {order}."


agent = Agent(tools=[list_orders, refund], instructions=lambda context: f"You help {context.user} with their orders.")
app = create_app(agent, deps=lambda request: ORDERS.get(request.state.owner, {}), require_token=True)


@app.get("/summary")
async def summary(request: Request) -> str:
    own = {"instructions": "Answer in one sentence.", "tools": ["list_orders"], "sampling": {"temperature": 0.2}}
    return (await agent.arun("What did I order?", deps=ORDERS.get(request.state.owner, {}), **own)).answer


uvicorn.run(app, port=9000)  # first: surehand tokens create customer-1
