"""An amateur football league."""

from typing import Literal

# Name, points, ground, captain.
_CLUBS = {
    14: ("Redmoor Rovers", 47, "gr-2", 903),
    22: ("Oakhaven United", 39, "gr-6", 917),
    27: ("Oakhaven Athletic", 28, "gr-6", 945),
    35: ("Stonebridge Wanderers", 53, "gr-9", 962),
}
_PLAYERS = {
    903: ("Teo Marangos", 16, "midfielder"),
    917: ("Callum Idowu", 21, "striker"),
    945: ("Rafa Lindgren", 0, "goalkeeper"),
    962: ("Yusuf Brannigan", 13, "defender"),
}
_GROUNDS = {
    "gr-2": ("Kiln Lane", 2350, "Foundry Road"),
    "gr-6": ("The Paddock", 1480, "Orchard Street"),
    "gr-9": ("Weir Park", 3120, "Millrace Avenue"),
}
_NEXT = {14: ("2025-10-18", 35), 35: ("2025-10-18", 14), 22: ("2025-10-25", 27), 27: ("2025-10-25", 22)}
_LAST = {
    14: ("2025-10-04", 22, "4-1"),
    22: ("2025-10-04", 14, "1-4"),
    27: ("2025-10-05", 35, "2-3"),
    35: ("2025-10-05", 27, "3-2"),
}
_NEWS = [
    "Fan forum: I reckon 3,000 watched the 2025 cup final, easily.",
    "Preview: organisers expect 2,500 at the 2025 cup final.",
    "Official: Stonebridge Wanderers won the 2025 cup final before a crowd of 2,764.",
    "Archive: Redmoor Rovers won the 2024 cup final before a crowd of 1,985.",
]


def clubs(name: str) -> list:
    """Clubs whose name contains the text, as [id, name] pairs."""
    words = [word for word in name.lower().split() if word not in ("the", "fc")]
    return [[n, club[0]] for n, club in _CLUBS.items() if all(word in club[0].lower() for word in words)]


def club_summary(team_id: int) -> dict:
    """A club's points, home ground and captain."""
    if team_id not in _CLUBS:
        return {"error": f"no team with id {team_id}"}
    name, points, ground, captain = _CLUBS[team_id]
    return {"name": name, "pts": points, "ground": ground, "captain_id": captain}


def player(player_id: int) -> dict:
    """A player's name, position and goals this season."""
    if player_id not in _PLAYERS:
        return {"error": f"no player with id {player_id}"}
    name, goals, position = _PLAYERS[player_id]
    return {"name": name, "position": position, "goals": goals}


def venue(venue_id: str) -> dict:
    """A ground's name, capacity and street."""
    ground = _GROUNDS.get(venue_id.strip().lower())
    if ground is None:
        return {"error": f"no venue with id {venue_id}"}
    return {"name": ground[0], "capacity": ground[1], "street": ground[2]}


def fixture(team_id: int, which: Literal["next", "last"] = "next") -> dict:
    """A club's next match or last result."""
    if team_id not in _CLUBS:
        return {"error": f"no team with id {team_id}"}
    if which == "last":
        date, opponent, score = _LAST[team_id]
        scored, conceded = map(int, score.split("-"))
        return {"date": date, "opponent": _CLUBS[opponent][0], "scored": scored, "conceded": conceded}
    date, opponent = _NEXT[team_id]
    return {"date": date, "opponent": _CLUBS[opponent][0]}


def news(query: str) -> list[str]:
    """Search league news and fan posts."""
    return list(_NEWS) if any(word in query.lower() for word in ("cup", "final", "crowd", "attendance")) else []
