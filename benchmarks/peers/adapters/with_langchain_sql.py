"""LangChain's SQL agent: `create_agent` with the SQL toolkit's four tools and the package's own prompt.

The tools run here, on the SQLite file that the peer's mode names. The messages go to the adapter's log.
"""

import sqlite3
import sys
from pathlib import Path

import wire
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, ToolErrorMiddleware
from langchain_community.agent_toolkits.sql.prompt import SQL_PREFIX
from langchain_community.agent_toolkits.sql.toolkit import SQLDatabaseToolkit
from langchain_community.utilities import SQLDatabase
from langchain_openai import ChatOpenAI
from sqlalchemy import QueuePool, create_engine

# The tutorial's prompt ends with this advice, which the package's lacks.
FIRST_STEPS = "ALWAYS begin by listing the database's tables, and never skip that. Then read the relevant ones' schema."


def connect():
    return sqlite3.connect(f"{Path(sys.argv[4]).as_uri()}?mode=ro", uri=True, check_same_thread=False)


database = SQLDatabase(create_engine("sqlite://", creator=connect, poolclass=QueuePool))
model = ChatOpenAI(model="local", base_url=wire.URL, api_key="none", use_responses_api=False, **wire.SAMPLING)
agent = create_agent(
    model,
    SQLDatabaseToolkit(db=database, llm=model).get_tools(),
    system_prompt=f"{SQL_PREFIX.format(dialect=database.dialect, top_k=5)}\n{FIRST_STEPS}",
    middleware=[
        ToolErrorMiddleware(lambda error, request: f"Error: {error}"),
        ModelCallLimitMiddleware(run_limit=wire.STEPS),
    ],
)


def ask(question):
    messages = agent.invoke({"messages": [("user", question)]})["messages"]
    for message in messages:
        print(message.pretty_repr(), flush=True)
    last = messages[-1]
    return last.text if last.response_metadata else ""  # the step limit's notice is no answer


wire.serve(lambda tools, instructions: ask)
