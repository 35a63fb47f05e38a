"""A sheet or a file of articles. How to read it is judged from its first rows."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from corpus.article import Article
from corpus.engagement import engagement_columns
from corpus.errors import InputError
from corpus.tone.labels import tone_columns, unread_tone_column
from indexer.files.cells import words_in
from indexer.files.column_names import column_name, listed
from indexer.files.columns import NO_FIELD
from indexer.files.fields import article_of, is_our_export
from indexer.files.ids import ROUNDED, IdColumns, SeenIds, id_of, is_rounded, is_small, repeated
from indexer.files.judging.sample import columns_in
from indexer.files.options import Choices, Memory, ReadOptions, signature_of
from indexer.files.reading import AsReleased, ByNames, ByValues, Entry, IdKind, Plan, entry_of
from indexer.files.reports import Notice, Rejection, Report, Row
from indexer.files.rows import first_rows
from phrases import Phrase, catalogue, say


class TableReading:
    def __init__(
        self, rows: Sequence[Row], options: ReadOptions, memory: Memory, read_as: Choices | None
    ) -> None:
        """`rows` are the first ones. `read_as` is what a file of rejected rows says of itself."""
        self.names = tuple(dict.fromkeys(chain(*dict.fromkeys(row.layout.columns for row in rows))))
        self.columns = columns_in(rows)
        is_ours = any(is_our_export(row.record) for row in rows)

        def by_values(choices: Choices, way: type[ByValues] = ByValues) -> ByValues:
            judged = {} if is_ours else self.columns
            return way(rows, choices.applied_to(options, memory.zone), self.names, judged)

        self._memory = memory
        self._signature = signature_of(self.names) if rows and not read_as else None
        self._past = memory.past.get(self._signature or "", ())
        self._stated = memory.stated_in(options, self.names, rows[0].place.sheet if rows else None)
        self._choices = self._stated.over(read_as or self._remembered(options))
        self.current = by_values(self._choices)
        shown = self.current.shown_order
        if shown and not self._stated.date_order and self._choices.date_order not in (None, shown):
            # The file's own dates are surer than the order that another file had.
            self._choices = self._choices.model_copy(update={"date_order": None})
            self.current.options = replace(self.current.options, date_order=shown)
        self._others = [
            *(by_values(each) for each in (*self._past, Choices()) if each != self._choices),
            by_values(self._choices, AsReleased),
            *(ByNames(rows, each.applied_to(options, memory.zone)) for each in self._released()),
        ]

        self.is_vouched_now = is_ours or "id" in self._stated.columns.values()
        self.ids = IdColumns(vouched=is_ours or "id" in self._choices.columns.values())
        self._doubt = self.ids.judge([self.current.plan(row).row for row in rows])

    @property
    def notes(self) -> list[str]:
        notes = [*self.current.notes, self._doubt]
        if remembered := self._choices.beyond(self._stated):
            notes.insert(0, say("file.remembered", choices=remembered))
        if (order := self.current.shown_order) and not self._choices.date_order:
            notes.append(say("file.date_order", order=say(f"file.{order}")))
        return list(filter(None, notes))

    def remember(self) -> None:
        if self._signature and self._choices != (self._past or [Choices()])[-1]:
            self._memory.keep(self._signature, self._choices)

    def other_plans(self, row: Row, plan: Plan) -> list[Plan]:
        # Before its ids were vouched for, the same reading gave derived ones.
        others = [plan] if "id" in self._choices.columns.values() else []
        for other in (reading.plan(row) for reading in self._others):
            if other != plan and other not in others:
                others.append(other)
        return others

    @cached_property
    def as_json(self) -> str:
        """For rejected rows, since a few on their own could not show how their table was read."""
        found = {f.column: f.field if f.holds else NO_FIELD for f in self.current.findings}
        whole = self._choices.over(Choices(columns=found, date_order=self.current.shown_order))
        return whole.model_dump_json(exclude_defaults=True) if whole != Choices() else ""

    def _remembered(self, options: ReadOptions) -> Choices:
        """Numbered columns say nothing of what a table is, so nothing is carried over to it."""
        if not self._past or options.forget or self.names[:2] == ("column 1", "column 2"):
            return Choices()
        return Choices(columns=self._past[-1].columns, date_order=self._past[-1].date_order)

    def _released(self) -> list[Choices]:
        """The release kept no choices. It may have had none, today's, or the one it asked for."""
        texts = {
            f.column: f.field for f in self.current.findings if f.field in ("title", "content")
        }
        likely = [Choices(), self._stated, self._stated.over(Choices(columns=texts))]
        return [each for at, each in enumerate(likely) if each not in likely[:at]]


# Records may each bring keys of their own.
_MOST_COLUMNS = 1000


class Tally:
    def __init__(self) -> None:
        self._total = self._undated = self._bodiless = 0
        self._kept: dict[str, str] = {}
        self._told: set[str] = set()

    def count(self, article: Article) -> None:
        self._total += 1
        self._undated += article.published_at is None
        self._bodiless += not article.content
        if len(self._kept) < _MOST_COLUMNS:
            self._kept |= article.extra

    def is_news(self, note: str) -> bool:
        """A note of each kind is given once, at the first row that calls for it."""
        kind = (note.code if isinstance(note, Phrase) else None) or note
        is_new = kind not in self._told
        self._told.add(kind)
        return is_new

    def notes(self, spare_columns: Sequence[str]) -> Iterator[str]:
        read_later = {*tone_columns(self._kept), *engagement_columns(self._kept)}
        if unused := [c for c in spare_columns if c in self._kept and c not in read_later]:
            yield say("file.unused", columns=listed(unused))
        if self._undated:
            yield say("file.undated", count=self._undated, total=self._total)
        if self._bodiless:
            yield say("file.bodiless", count=self._bodiless, total=self._total)


_WORDS_OF_A_NAME = 4


class ArticleTable:
    def __init__(
        self,
        items: Iterator[Row | Report],
        options: ReadOptions,
        memory: Memory,
        read_as: Choices | None = None,
    ) -> None:
        self._head, self._rest = first_rows(items), items
        self.place = self._head[0].place.at(None)
        self.is_skipped = self.place.sheet in options.skipped_sheets
        rows = [item for item in self._head if isinstance(item, Row)]
        self._how = TableReading(rows, options, memory, read_as)
        self._reading, self._ids, self.names = self._how.current, self._how.ids, self._how.names
        self.examples = {name: column.texts[0] for name, column in self._how.columns.items()}

    @property
    def fields(self) -> dict[str, str | None]:
        """Each column with the field that it gives, if any."""
        layout = self._reading.sample.layout
        if self._reading.accounts:
            return dict.fromkeys(layout.columns)
        fields = {column: None if to == "id" else to for column, to in layout.fields.items()}
        column = self._ids.column_of(Row(self.place, {}, layout))
        return fields | ({column: "id"} if column else {})

    @property
    def refusal(self) -> str | None:
        """Why its rows give no articles, if they do not."""
        layout = self._reading.sample.layout
        if not self.names or not layout.missing:
            return self._reading.accounts
        cause = str(layout.complaint())
        may_be_data = any(words_in(name) > _WORDS_OF_A_NAME for name in self.names)
        return say("file.maybe_no_header", cause=cause) if may_be_data else cause

    @property
    def notices(self) -> list[Notice]:
        """On the first rows, for a table that is not read."""
        return [item for item in self._head if isinstance(item, Notice)]

    def entries(self, most: int | None = None) -> Iterator[Entry | Report]:
        """The rows' articles, with what the user must know before and after them."""
        self._how.remember()
        yield from (Notice(self.place, note) for note in self._how.notes)

        tally = Tally()
        with closing(SeenIds()) as seen:
            for item in islice(chain(self._head, self._rest), most):
                if isinstance(item, Row):
                    yield from self._read(item, seen, tally)
                else:
                    yield self._mendable(item) if isinstance(item, Rejection) else item
        spoken_for = {self._reading.crawl_column, *self._reading.sample.chosen}
        spare = [c for c, to in self.fields.items() if not to and c not in spoken_for]
        yield from (Notice(self.place, note) for note in tally.notes(spare))

    def _read(self, row: Row, seen: SeenIds, tally: Tally) -> Iterator[Entry | Report]:
        plan = self._reading.plan(row)
        column = self._ids.column_of(plan.row)
        notes: list[str] = []
        shared = ""
        try:
            if plan.row.layout.missing:
                raise plan.row.layout.complaint()
            given = id_of(plan.row.record.get(column)) if column else ""
            if is_rounded(given):
                notes, column, given = [ROUNDED], None, ""
            try:
                reading = article_of(*plan, column)
            except InputError as error:
                plan = self._reading.without_guessed_time(plan)
                reading = article_of(*plan, column)
                notes.append(say("file.kept_undated", cause=str(error)))
            if (
                column
                and given
                and not self._ids.vouched
                and seen.taken_by_another(reading.article)
            ):
                reading = article_of(*plan, id_column=None)
                notes, shared, given = [*notes, repeated(given, column)], given, ""
        except InputError as error:
            yield self._rejection(replace(plan.row, record=row.record), str(error))
            return
        article = reading.article
        if reading.why_undated:
            notes.append(say("file.kept_undated", cause=str(reading.why_undated)))
        if unread := unread_tone_column(article.extra):
            notes.append(
                say("file.unread_tone", column=column_name(unread), cell=article.extra[unread][:40])
            )
        yield from (Notice(row.place, note) for note in notes if tally.is_news(note))
        tally.count(article)
        entry = entry_of(reading, self._kind_of(given, row), plan, self._how.other_plans(row, plan))
        yield replace(entry, shared_id=shared) if shared else entry

    def _kind_of(self, given: str, row: Row) -> IdKind:
        if not given:
            return "derived"
        if row.is_item:
            return "feed"
        return "small" if is_small(given) and not self._how.is_vouched_now else "given"

    def _rejection(self, row: Row, cause: str) -> Rejection:
        field = _field_at_fault(cause)
        first = next(iter(row.layout.candidates.get(field, ())), None)
        rejection = self._ids.without_doubted(row).rejected(cause)
        column = row.layout.column_for(field, row.record) or first
        return self._mendable(replace(rejection, column=column))

    def _mendable(self, rejection: Rejection) -> Rejection:
        return replace(rejection, read_as=self._how.as_json)


def _field_at_fault(cause: str) -> str:
    if not (isinstance(cause, Phrase) and cause.code):
        return ""
    field = cause.values.get("field")
    if isinstance(field, Phrase) and field.code:
        return field.code.removeprefix("file.")
    return catalogue()[cause.code].get("field", "")
