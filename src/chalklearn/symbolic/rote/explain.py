"""The working of a rote memory, from the journal and the totals in its file."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from chalklearn.language import Value, quantity, say
from chalklearn.symbolic.rote.records import COMPUTED, GROUPS, STALE, Answer, Event, Kind, Total
from chalklearn.symbolic.rote.shelf import JOURNAL_LENGTH, Shelf
from chalklearn.working import Axis, Block, Line, Plot, Points, Section, Sentence, Table, Working

MOST_EVENTS, MOST_ANSWERS = 40, 20
HEADINGS = {
    "hits": "symbolic.rote_hits",
    "misses": "symbolic.rote_misses",
    "stale": "symbolic.rote_stale",
    "stored": "symbolic.rote_stored",
    "declined": "symbolic.rote_declined",
    "forgotten": "symbolic.rote_forgotten",
}
REASONS: dict[str, str] = {
    Kind.HIT: "symbolic.rote_hit",
    Kind.MISS: "symbolic.rote_miss",
    Kind.OLD: "symbolic.rote_old",
    Kind.VERSION: "symbolic.rote_version",
    Kind.CHANGED: "symbolic.rote_changed",
    Kind.DAMAGED: "symbolic.rote_damaged",
    Kind.TOLD: "symbolic.rote_told",
    Kind.TRIAL: "symbolic.rote_trial",
    Kind.ALWAYS: "symbolic.rote_always",
    Kind.PAYS: "symbolic.rote_pays",
    Kind.CHEAP: "symbolic.rote_cheap",
    Kind.LARGE: "symbolic.rote_large",
    Kind.EVICTED: "symbolic.rote_evicted",
    Kind.DISPLACED: "symbolic.rote_displaced",
    Kind.PRUNED: "symbolic.rote_pruned",
    Kind.ASKED: "symbolic.rote_asked",
}
UNITS = {
    "symbolic.rote_days": 86_400,
    "symbolic.rote_hours": 3600,
    "symbolic.rote_minutes": 60,
    "symbolic.rote_seconds": 1,
    "symbolic.rote_milliseconds": 0.001,
}


def explain(shelf: Shelf, name: str | None, full: bool) -> Working:
    totals, events, state = shelf.totals(name), shelf.events(name), shelf.state()
    sizes = {"size": _bytes(state.bytes), "limit": _bytes(state.max_bytes)}
    blocks: list[Block] = [
        Sentence(say("symbolic.rote_holds", count=state.entries, **sizes), "result")
    ]
    if state.max_entries:
        blocks.append(Sentence(say("symbolic.rote_at_most", count=state.max_entries)))
    names = sorted({total.name for total in totals})
    if names:
        rows = [
            [_named(it), *(_sum(totals, it, kinds).events for kinds in GROUPS.values())]
            for it in names
        ]
        blocks.append(Table("totals", [None, *(say(HEADINGS[group]) for group in GROUPS)], rows))
    blocks += [*_journal(events, full), *_costs(totals, names, events)]
    count = state.entries if name is None else shelf.counts().get(name, 0)
    blocks += _held(shelf.answers(name, 10 * JOURNAL_LENGTH if full else MOST_ANSWERS), count)
    return Working(say("symbolic.rote_title"), blocks)


def explain_events(events: Sequence[Event]) -> Working:
    said = [say("symbolic.rote_event", inputs=_asked(it), what=_reason(it)) for it in events]
    return Working(say("symbolic.rote_title"), list(map(Sentence, said)))


def _reason(event: Event) -> Value:
    first: Any = event.first
    second: Any = event.second
    if event.is_hit and first is not None:
        return say("symbolic.rote_saved", first=_duration(first), second=_duration(second))
    if event.kind == Kind.OLD and first < 0:
        return say("symbolic.rote_future")
    if event.kind == Kind.EVICTED:
        first, second = _duration(first), _bytes(second)
    elif event.kind in (Kind.OLD, *COMPUTED):
        first, second = _duration(first), _duration(second)
    return say(REASONS[event.kind], **{"first": first, "second": second})


def _journal(events: Sequence[Event], full: bool) -> list[Block]:
    shown = events if full else events[-MOST_EVENTS:]
    if not shown:
        return []
    rows = [[_moment(event.at), _asked(event), _reason(event)] for event in shown]
    header = [say("symbolic.rote_when"), say("symbolic.rote_inputs"), say("symbolic.rote_what")]
    hits = [k for k, event in enumerate(shown) if event.is_hit]
    blocks: list[Block] = [Table("journal", header, rows, marked=hits)]
    if len(shown) < len(events) or len(events) >= JOURNAL_LENGTH:
        blocks.append(Sentence(say("symbolic.rote_latest", shown=len(shown), most=JOURNAL_LENGTH)))
    if any(event.kind in STALE for event in shown):
        blocks.append(Sentence(say("symbolic.rote_about_stale")))
    return [Section("steps", say("symbolic.rote_journal"), blocks)]


def _costs(totals: Sequence[Total], names: Sequence[str], events: Sequence[Event]) -> list[Block]:
    rows: list[list[Value]] = []
    remarks: list[Block] = []
    for name in names:
        computed, hits = _sum(totals, name, COMPUTED), _sum(totals, name, (Kind.HIT,))
        if not computed.events:
            continue
        recalling = _duration(hits.second / hits.events) if hits.events else None
        means = [_duration(part / computed.events) for part in (computed.first, computed.second)]
        rows.append([_named(name), *means, recalling, _duration(hits.first - hits.second)])
        if hits.first < hits.second if hits.events else computed.first < computed.second:
            remarks.append(Sentence(say("symbolic.rote_no_gain", name=_named(name)), "notice"))
    if not rows:
        return []
    header = [None, say("symbolic.rote_computing"), say("symbolic.rote_keeping")]
    header += [say("symbolic.rote_recalling"), say("symbolic.rote_gain")]
    blocks = [Sentence(say("symbolic.rote_rule")), Table("costs", header, rows), *remarks]
    return [Section("trade", say("symbolic.rote_trade"), [*blocks, *_picture(events)])]


def _picture(events: Sequence[Event]) -> list[Block]:
    computed: list[Any] = [event for event in events if event.kind in COMPUTED and event.first]
    if len(computed) < 2:
        return []
    layers: list[Points | Line] = []
    for colour, group in enumerate(("stored", "declined")):
        if some := [event for event in computed if event.kind in GROUPS[group]]:
            x, y = [1000 * e.second for e in some], [1000 * e.first for e in some]
            layers.append(Points(x, y, colour, say(HEADINGS[group])))
    ends = [500 * min(e.second for e in computed), 2000 * max(e.second for e in computed)]
    layers.append(Line(ends, ends, None, say("symbolic.rote_even"), dashed=True))
    across, up = say("symbolic.rote_keeping_axis"), say("symbolic.rote_computing_axis")
    return [
        Plot("pays", say("symbolic.rote_picture"), Axis(across, "log"), Axis(up, "log"), layers)
    ]


def _held(answers: Sequence[Answer], count: int) -> list[Block]:
    if not answers:
        return []
    rows = [
        [
            *(_asked(answer), answer.answer, answer.hits),
            None if answer.seconds is None else _duration(answer.seconds),
            _bytes(answer.size),
            None if answer.expires is None else _moment(answer.expires),
        ]
        for answer in answers
    ]
    header = [say("symbolic.rote_inputs"), say("symbolic.rote_answer"), say("symbolic.rote_hits")]
    header += [say("symbolic.rote_cost"), say("symbolic.rote_size"), say("symbolic.rote_until")]
    caption = say("symbolic.rote_some", shown=len(rows), count=count) if len(rows) < count else None
    table = Table("answers", header, rows, caption)
    blocks: list[Block] = [Sentence(say("symbolic.rote_order")), table]
    return [Section("held", say("symbolic.rote_held"), blocks)]


def _sum(totals: Sequence[Total], name: str, kinds: Sequence[str]) -> Total:
    some = [total for total in totals if total.name == name and total.kind in kinds]
    first, second = sum(total.first for total in some), sum(total.second for total in some)
    return Total(name, "", sum(total.events for total in some), first, second)


def _named(name: str) -> Value:
    return name.removeprefix("__main__.").replace("<locals>.", "") or say("symbolic.rote_by_key")


def _asked(item: Event | Answer) -> str:
    return f"{item.name.rpartition('.')[2]}({item.inputs})" if item.name else item.inputs


def _moment(seconds: float) -> Value:
    """In local time."""
    return datetime.fromtimestamp(int(seconds)) if 0 <= seconds < 2**34 else None


def _rounded(number: float) -> Value:
    return quantity(float(f"{number:.3g}"))


def _duration(seconds: float) -> Value:
    fitting = (key for key, unit in UNITS.items() if abs(seconds) >= unit)
    key = next(fitting, "symbolic.rote_milliseconds")
    return say(key, count=_rounded(seconds / UNITS[key]))


def _bytes(size: int) -> Value:
    power = min((len(str(size)) - 1) // 3, 4)
    unit = ("B", "kB", "MB", "GB", "TB")[power]
    return say("symbolic.rote_amount", count=_rounded(size / 1000**power), unit=unit)
