"""A repair yard's job system."""

_VESSELS = {"Grey Petrel": "H-214", "Marigold Star": "H-237", "Tern of Ulvay": "H-251"}
_FIELDS = ("jobNo", "hullId", "task", "dock", "foremanBadge", "partNo", "inspection")
_JOBS = [
    dict(zip(_FIELDS, row, strict=True))
    for row in [
        (6104, "H-214", "Replace shaft seal", "Dry Dock 2", 88, "SL-440", "pending"),
        (6131, "H-237", "Renew hull anodes", "Slipway North", 52, "AN-075", "passed"),
        (6177, "H-251", "Rebuild rudder stock", "Floating Dock", 67, "BR-912", "failed"),
    ]
]
_CREW = {52: ("Halvard Brinsmead", 4417), 67: ("Perpetua Lindqvarn", 4263), 88: ("Anselm Torrowick", 4590)}
_PARTS = {
    "SL-440": ("Shaft seal, 140 mm", "Keldwater Marine", 19, 2140),
    "AN-075": ("Zinc anode, 7.5 kg", "Norbeck Castings", 6, 83),
    "BR-912": ("Rudder bearing", "Ostrevale Bearings", 27, 1365),
}
_TOOLS = ["angle grinder", "chain hoist", "MIG welder", "needle gun", "torque wrench"]
_LOANS = [{"tag": f"EQ-{300 + n}", "item": _TOOLS[n % 5], "badge": (52, 88)[n % 2]} for n in range(18)]
_LOANS[14] = {"tag": "EQ-314", "item": "ultrasonic thickness gauge", "badge": 67}


def _fail(message: str) -> dict:
    return {"ok": False, "error": {"code": "NOT_FOUND", "message": message}}


def listVessels() -> dict:
    """Vessels currently in the yard."""
    return {"ok": True, "data": [{"name": name, "hullId": hull} for name, hull in _VESSELS.items()]}


def getJobsByHull(hullId: str) -> dict:
    """Open jobs on a hull."""
    jobs = [dict(job) for job in _JOBS if job["hullId"] == hullId.strip().upper()]
    return {"ok": True, "data": jobs} if jobs else _fail(f"hull {hullId} is not registered")


def getJob(jobNo: int) -> dict:
    """Fetch a job card."""
    return next(({"ok": True, "data": dict(j)} for j in _JOBS if j["jobNo"] == jobNo), _fail(f"no job {jobNo}"))


def getEmployee(badge: int) -> dict:
    """Fetch a staff directory entry."""
    if badge not in _CREW:
        return _fail(f"no badge {badge}")
    return {"ok": True, "data": dict(zip(("name", "extension"), _CREW[badge], strict=True))}


def getPart(partNo: str) -> dict:
    """Fetch a catalogue entry."""
    if (part := _PARTS.get(partNo.strip().upper())) is None:
        return _fail(f"no part {partNo}")
    return {"ok": True, "data": dict(zip(("description", "supplier", "leadDays", "unitEur"), part, strict=True))}


def listEquipmentLoans(page: int = 1) -> dict:
    """Equipment signed out of the store."""
    if not 1 <= page <= 3:
        return _fail(f"no page {page}")
    return {"ok": True, "data": _LOANS[(page - 1) * 6 : page * 6], "page": page, "totalPages": 3}


def raisePurchaseOrder(partNo: str, qty: int) -> dict:
    """Order a part from its supplier."""
    part = getPart(partNo)
    if not part["ok"]:
        return part
    return {"ok": True, "data": {"poNo": "PO-9358", "qty": qty, "totalEur": qty * part["data"]["unitEur"]}}
