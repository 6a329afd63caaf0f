"""To-do lists and projects."""

from copy import deepcopy
from datetime import date
from typing import Literal

_PROJECTS = {"p_10": "Inbox", "p_24": "Groceries", "p_37": "Work", "p_45": "House"}
_TASKS = {
    row[0]: dict(zip(("id", "title", "project_id", "due_date", "priority"), row, strict=True))
    for row in [
        ("t_108", "Call the dentist", "p_10", "2026-03-10", "normal"),
        ("t_115", "Renew passport", "p_10", "2026-04-22", "normal"),
        ("t_121", "Cancel gym membership", "p_10", None, "low"),
        ("t_203", "Oat milk", "p_24", None, "normal"),
        ("t_209", "Lemons", "p_24", None, "normal"),
        ("t_312", "Submit expense report", "p_37", "2026-03-11", "normal"),
        ("t_326", "Finish budget slides", "p_37", "2026-03-17", "high"),
        ("t_404", "Fix leaky faucet", "p_45", "2026-03-06", "normal"),
        ("t_418", "Paint the fence", "p_45", None, "low"),
    ]
}
_COMMENTS = {
    "t_326": [{"author": {"name": "Dana Ruiz", "email": "dana@example.com"}, "text": "Please add a churn chart."}],
    "t_404": [{"author": {"name": "Sam Oduya", "email": "sam@example.com"}, "text": "It needs a 12 mm washer."}],
}


def _matches(query, text):
    return all(word.removesuffix("s") in text.lower() for word in (query or "").lower().split())


def _missing(what, key):
    return {"error": f"no {what} with id {key}", "status": 404}


def _view(task):
    project = {"id": task["project_id"], "name": _PROJECTS[task["project_id"]]}
    return {key: value for key, value in task.items() if key != "project_id"} | {"project": project}


def _save(task):
    if task["project_id"] not in _PROJECTS:
        return _missing("project", task["project_id"])
    if task["due_date"]:
        date.fromisoformat(task["due_date"])
    return {"ok": True, "task": _view(task)}


def list_projects(query: str | None = None) -> dict:
    """List projects (to-do lists) with their ids, optionally filtered by name."""
    return {
        "projects": [
            {"id": key, "name": name}
            for key, name in _PROJECTS.items()
            if _matches(query, name + " grocery" * (key == "p_24") + " list project")
        ]
    }


def search_tasks(
    query: str | None = None,
    project: str | None = None,
    priority: Literal["low", "normal", "high"] | None = None,
    due_by: str | None = None,
) -> dict:
    """Find open tasks by words in the title, project name or id, priority, or last due date (YYYY-MM-DD).
    With no filter, list all."""
    found = [
        _view(t)
        for t in _TASKS.values()
        if _matches(query, f"{t['title']} {_PROJECTS[t['project_id']]} task")
        and (project == t["project_id"] or any(p["id"] == t["project_id"] for p in list_projects(project)["projects"]))
        and priority in (None, t["priority"])
        and (not due_by or (t["due_date"] and t["due_date"] <= due_by))
    ]
    return {"tasks": found, "total": len(found)}


def get_task(task_id: str) -> dict:
    """Get a task with its comments."""
    if task_id not in _TASKS:
        return _missing("task", task_id)
    return _view(_TASKS[task_id]) | {"comments": deepcopy(_COMMENTS.get(task_id, []))}


def list_comments(task_id: str, limit: int = 20) -> dict:
    """List the comments on a task."""
    return (
        {"comments": deepcopy(_COMMENTS.get(task_id, []))[:limit]} if task_id in _TASKS else _missing("task", task_id)
    )


def list_members(project_id: str) -> dict:
    """List the people with whom a project is shared."""
    if project_id not in _PROJECTS:
        return _missing("project", project_id)
    task_id = {"p_37": "t_326", "p_45": "t_404"}.get(project_id)
    return {"members": [dict(c["author"]) for c in _COMMENTS.get(task_id, [])]}


def get_stats(period: Literal["today", "this_week", "last_week", "this_month"] = "this_week") -> dict:
    """Count the tasks that were completed in a period."""
    return {"period": period, "completed": {"today": 1, "this_week": 4, "last_week": 17, "this_month": 23}[period]}


def create_task(
    title: str,
    project_id: str = "p_10",
    due_date: str | None = None,
    priority: Literal["low", "normal", "high"] = "normal",
) -> dict:
    """Add a task, by default to the Inbox. due_date is YYYY-MM-DD."""
    return _save({"id": "t_501", "title": title, "project_id": project_id, "due_date": due_date, "priority": priority})


def update_task(
    task_id: str,
    title: str | None = None,
    project_id: str | None = None,
    due_date: str | None = None,
    priority: Literal["low", "normal", "high"] | None = None,
) -> dict:
    """Change a task's title, project, due date (YYYY-MM-DD) or priority. Other fields stay as they are."""
    if task_id not in _TASKS:
        return _missing("task", task_id)
    changes = {"title": title, "project_id": project_id, "due_date": due_date, "priority": priority}
    return _save(_TASKS[task_id] | {key: value for key, value in changes.items() if value})


def complete_task(task_id: str) -> dict:
    """Mark a task as done."""
    return (
        {"ok": True, "task": _view(_TASKS[task_id]), "status": "completed"}
        if task_id in _TASKS
        else _missing("task", task_id)
    )


def delete_task(task_id: str) -> dict:
    """Delete a task for good, without marking it as done."""
    return {"ok": True, "deleted": _view(_TASKS[task_id])} if task_id in _TASKS else _missing("task", task_id)
