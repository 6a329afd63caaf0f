"""A music streaming account with playlists and speakers."""

_TRACKS = {
    row[0]: dict(zip(("id", "title", "artist", "album", "year"), row, strict=True))
    for row in [
        ("t_81k", "Paper Moons", "Lena Voss", "Low Tide", 2019),
        ("t_27c", "Neon Highway", "The Foxgloves", "Overdrive", 2021),
        ("t_64p", "Slow Honey", "Otis Vane", "Porchlight", 2016),
        ("t_39x", "Iron Pulse", "Kilowatt Kid", "Redline", 2023),
        ("t_52m", "Glass Garden", "Mira Okafor", "Greenhouse", 2022),
    ]
}
_PLAYLISTS = {
    "pl_4h": {"name": "Gym", "tracks": ["t_39x", "t_81k"]},
    "pl_9r": {"name": "Road Trip", "tracks": ["t_27c", "t_81k"]},
    "pl_2d": {"name": "Dinner Jazz", "tracks": ["t_64p"]},
    "pl_7s": {"name": "Sleep", "tracks": ["t_52m"]},
}
_SPEAKERS = {
    "sp_31": {"name": "Living Room", "online": True, "volume": 55},
    "sp_58": {"name": "Kitchen", "online": True, "volume": 30},
    "sp_76": {"name": "Bedroom", "online": True, "volume": 18},
    "sp_94": {"name": "Garage", "online": False, "volume": 40},
}


def _get(table, key, what):
    if key.strip().lower() not in table:
        raise ValueError(f"no {what} with id {key}")
    return table[key.strip().lower()]


def _online(speaker_id):
    speaker = _get(_SPEAKERS, speaker_id, "speaker")
    if not speaker["online"]:
        raise RuntimeError(f"{speaker['name']} is offline")
    return speaker["name"]


def _has(query, text):
    words = [w for w in query.lower().split() if w not in ("by", "the", "my", "song", "playlist", "-")]
    return all(w in text.lower() for w in words)


def search_tracks(query: str, artist: str = "", limit: int = 10) -> dict:
    """Search the catalogue by title, artist or album."""
    rows = [
        t
        for t in _TRACKS.values()
        if _has(query, f"{t['title']} {t['artist']} {t['album']}") and _has(artist, t["artist"])
    ]
    return {"total": len(rows), "tracks": [dict(t) for t in rows[:limit]]}


def list_playlists(name: str = "", limit: int = 20) -> dict:
    """List the user's playlists, optionally filtered by name."""
    rows = [
        {"id": k, "name": p["name"], "track_count": len(p["tracks"])}
        for k, p in _PLAYLISTS.items()
        if _has(name, p["name"])
    ]
    return {"playlists": rows[:limit]}


def get_playlist(playlist_id: str) -> dict:
    """Get a playlist with its tracks."""
    p = _get(_PLAYLISTS, playlist_id, "playlist")
    return {"id": playlist_id, "name": p["name"], "tracks": [dict(_TRACKS[t]) for t in p["tracks"]]}


def list_speakers(online_only: bool = False) -> dict:
    """List the speakers with their status and volume."""
    return {"speakers": [{"id": k} | s for k, s in _SPEAKERS.items() if s["online"] or not online_only]}


def get_now_playing() -> dict:
    """Get the track that is playing and the speaker it is on."""
    return {"is_playing": True, "track": dict(_TRACKS["t_52m"]), "speaker": {"id": "sp_31"} | _SPEAKERS["sp_31"]}


def get_lyrics(track_id: str) -> dict:
    """Get a track's lyrics."""
    _get(_TRACKS, track_id, "track")
    raise RuntimeError("451: lyrics are not available in your region")


def play(item_id: str, speaker_id: str | None = None, shuffle: bool = False) -> dict:
    """Play a track or playlist by its id, on the current speaker unless another is given."""
    item = _get(_TRACKS | _PLAYLISTS, item_id, "track or playlist")
    return {
        "status": "playing",
        "item": item.get("title") or item["name"],
        "speaker": _online(speaker_id or "sp_31"),
        "shuffle": shuffle,
    }


def set_volume(speaker_id: str, volume: int) -> dict:
    """Set a speaker's volume, from 0 to 100."""
    if not 0 <= volume <= 100:
        raise ValueError("volume must be from 0 to 100")
    return {"ok": True, "speaker": _online(speaker_id), "volume": volume}


def add_to_playlist(playlist_id: str, track_id: str, position: int | None = None) -> dict:
    """Add a track to a playlist, at the end unless a position is given."""
    p = _get(_PLAYLISTS, playlist_id, "playlist")
    return {
        "ok": True,
        "playlist": p["name"],
        "added": _get(_TRACKS, track_id, "track")["title"],
        "position": len(p["tracks"]) if position is None else position,
    }


def create_playlist(name: str, description: str = "", public: bool = False) -> dict:
    """Create an empty playlist."""
    return {
        "status": "created",
        "playlist": {"id": "pl_5n", "name": name, "description": description, "public": public},
    }


def delete_playlist(playlist_id: str) -> dict:
    """Delete a playlist for good."""
    return {"ok": True, "deleted": _get(_PLAYLISTS, playlist_id, "playlist")["name"]}
