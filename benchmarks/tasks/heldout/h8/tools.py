"""A music player."""

# Title, artist, album, length.
_TRACKS = {
    "t_81k": ("Velvet Static", "The Low Orbits", 640, "3:47"),
    "t_27d": ("Copper Sun", "Mira Solace", 655, "4:12"),
    "t_93p": ("Undertow", "Mira Solace", 655, "5:26"),
    "t_46w": ("Undertow", "Glass Foxes", 672, "2:58"),
    "t_58m": ("晚风", "林小舟", 689, "4:39"),
}
_ALBUMS = {
    640: ("Signal Bloom", 2017, "Driftwood Records"),
    655: ("Amber Hours", 2021, "Nightjar Music"),
    672: ("Thin Ice Parade", 2009, "Tinderbox Audio"),
    689: ("南方的夏天", 2014, "青石唱片"),
}
_PLAYLISTS = {"road trip": 31, "focus": 57, "dinner": 18}
_TOUR = {
    "mira solace": [
        ("Lisbon", "2025-09-03"),
        ("Lyon", "2025-09-08"),
        ("Turin", "2025-09-13"),
        ("Graz", "2025-09-19"),
        ("Tallinn", "2025-09-24"),
        ("Bergen", "2025-09-29"),
        ("Cork", "2025-10-14"),
    ],
    "the low orbits": [("Leeds", "2025-11-15"), ("Bristol", "2025-11-21")],
    "glass foxes": [("Utrecht", "2025-12-13")],
}


def track_search(title: str, artist: str | None = None) -> list[dict]:
    """Find songs by title.

    Parameters
    ----------
    title : str
        Song title.
    artist : str, optional
        Keep only this performer's songs.
    """
    text = title.lower().replace("風", "风").strip(" '\"《》〈〉")
    who = (artist or "").strip().lower()
    return [
        {"uri": key, "title": t[0], "artist": t[1], "album_id": t[2], "length": t[3]}
        for key, t in _TRACKS.items()
        if (text in t[0].lower() or t[0].lower() in text) and who in t[1].lower()
    ]


def album_info(album_id: int) -> dict:
    """Title, release year and label of an album.

    Parameters
    ----------
    album_id : int
        Album number.
    """
    if album_id not in _ALBUMS:
        return {"error": "Album not found."}
    title, year, label = _ALBUMS[album_id]
    return {"title": title, "released": year, "label": label}


def tour_dates(artist: str, offset: int = 0) -> dict:
    """Upcoming concerts of a performer, soonest first, three per call.

    Parameters
    ----------
    artist : str
        Performer's name.
    offset : int, optional
        Number of concerts to skip.
    """
    text = artist.strip().lower()
    shows = next((s for name, s in _TOUR.items() if text and text in name), None)
    if shows is None:
        return {"error": f"No artist called {artist}."}
    start = max(offset, 0)
    return {"total": len(shows), "offset": start, "shows": [f"{d} {c}" for c, d in shows[start : start + 3]]}


def playlist_add(playlist: str, track_id: str) -> dict:
    """Append a song to a playlist.

    Parameters
    ----------
    playlist : str
        Playlist name.
    track_id : str
        The song's URI.
    """
    name, key = playlist.strip().lower(), track_id.strip().lower()
    if name not in _PLAYLISTS:
        return {"error": f"No playlist named {playlist}."}
    if key not in _TRACKS:
        return {"error": f"No track with URI {track_id}."}
    return {"added": _TRACKS[key][0], "playlist": name, "songs_now": _PLAYLISTS[name] + 1}
