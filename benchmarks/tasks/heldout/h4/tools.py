"""An art museum's visitor desk."""

_WORKS = {
    "1962.14": ("The Tin Ferry", 311, "G12", 1908),
    "1987.03": ("Woman with Quinces", 428, "G05", 1874),
    "2004.51": ("Blue Quarry at Dawn", 311, "G09", 1913),
    "2004.52": ("Blue Quarry at Night", 311, "G21", 1916),
    "2011.27": ("Paper Moths", 596, "G21", 1969),
}
_ARTISTS = {
    311: ("Edvin Halloran", 1871, "Galway"),
    428: ("Cosima Verhulst", 1839, "Ghent"),
    596: ("Noor Takeda", 1934, "Sapporo"),
}
_GALLERIES = {
    "G05": ("Linden", "east", "16:40"),
    "G09": ("Copper", "north", "17:10"),
    "G12": ("Mariner", "west", "17:50"),
    "G21": ("Lantern", "south", "20:15"),
}
_PRESS = {
    ("ferry",): [
        "Gossip column: The Tin Ferry is rumoured to be worth 900,000 pounds today.",
        "Auction preview, 1962: The Tin Ferry is estimated at 30,000 pounds.",
        "Sale report, 1962: the museum paid 47,500 pounds for The Tin Ferry.",
        "Sale report, 1975: a sketch for The Tin Ferry fetched 6,200 pounds.",
    ],
    ("visit", "attend"): [
        "Forecast: the director hopes for 400,000 visitors in 2024.",
        "Annual report: 286,400 visitors in 2023.",
        "Annual report: 341,900 visitors in 2024, of whom 52,000 were pupils.",
        "The nearby science centre drew 515,000 visitors in 2024.",
    ],
    ("poll", "favo", "vote"): [
        "Critics tip The Tin Ferry to win the 2024 public poll.",
        "Woman with Quinces won the 2022 public poll with 4,100 votes.",
        "Paper Moths won the 2024 public poll with 3,650 votes.",
    ],
}


def search_collection(title: str) -> list[dict]:
    """Search the artworks by title.

    :param title: words from the title
    :returns: matching works
    """
    words = [w.strip("'\",.") for w in title.lower().split() if w not in ("the", "painting")]
    return [
        {"accession": key, "title": work[0]}
        for key, work in _WORKS.items()
        if all(word in work[0].lower() for word in words)
    ]


def object_record(object_no: str) -> dict:
    """Fetch an artwork's year, artist and location.

    :param object_no: accession number
    :raises KeyError: if there is no such object
    """
    if object_no.strip() not in _WORKS:
        raise KeyError(f"object {object_no} not found")
    title, artist, gallery, year = _WORKS[object_no.strip()]
    return {"title": title, "year": year, "maker": artist, "location": gallery}


def artist_bio(artist_id: int) -> str:
    """Fetch an artist's name and birth details.

    :param artist_id: the artist's number
    """
    if artist_id not in _ARTISTS:
        raise KeyError(f"artist {artist_id} not found")
    name, year, town = _ARTISTS[artist_id]
    return f"{name}, born {year} in {town}."


def gallery(code: str) -> dict:
    """Fetch a gallery's name, wing and closing time.

    :param code: gallery code
    """
    if code.strip().upper() not in _GALLERIES:
        raise KeyError(f"gallery {code} not found")
    name, wing, closes = _GALLERIES[code.strip().upper()]
    return {"name": f"{name} Room", "wing": wing, "closes": closes}


def press_archive(keywords: str) -> str:
    """Search news stories and reports about the museum.

    :param keywords: search terms
    """
    text = keywords.lower()
    hits = [line for keys, lines in _PRESS.items() if any(k in text for k in keys) for line in lines]
    return "\n".join(hits) or "0 stories."
