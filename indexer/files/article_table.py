"""A sheet or a file of articles. How to read it is judged from its first rows."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice

from corpus.errors import InputError
from corpus.tone.labels import unread_tone_column
from indexer.files.choices import Choices, Memory, signature_of
from indexer.files.columns import NO_FIELD
from indexer.files.entries import Entry, IdKind, entry_of
from indexer.files.exported import is_our_export
from indexer.files.fields import article_of
from indexer.files.ids import ROUNDED, IdColumns, SeenIds, id_of, is_rounded, is_small, repeated
from indexer.files.judging.sample import columns_in
from indexer.files.messages import cause_of, field_at_fault, say
from indexer.files.options import ReadOptions
from indexer.files.reading import ByNames, ByValues, Plan
from indexer.files.reports import Notice, Rejection, Report, Row
from indexer.files.rows import first_rows
from indexer.files.shapes import words_in
from indexer.files.tally import Tally

_WORDS_OF_A_NAME = 4


class ArticleTable:
    def __init__(
        self,
        items: Iterator[Row | Report],
        options: ReadOptions,
        memory: Memory,
        read_as: Choices | None = None,
    ) -> None:
        """`read_as` is what a file of rejected rows says of itself."""
        self._head, self._rest, self._memory = first_rows(items), items, memory
        self.place = self._head[0].place.at(None)
        self.is_skipped = self.place.sheet in options.skipped_sheets
        rows = [item for item in self._head if isinstance(item, Row)]
        self.names = tuple(dict.fromkeys(chain(*dict.fromkeys(row.layout.columns for row in rows))))
        is_ours = any(is_our_export(row.record) for row in rows)
        columns = columns_in(rows)
        self.examples = {name: column.texts[0] for name, column in columns.items()}
        columns = {} if is_ours else columns

        def reading(choices: Choices) -> ByValues:
            return ByValues(rows, choices.applied_to(options, memory.zone), self.names, columns)

        self._signature = None if read_as else signature_of(self.names)
        self._past = memory.past.get(self._signature or "", ())
        self._stated = memory.stated_in(options, self.names, self.place.sheet)
        self._choices = self._stated.over(read_as or self._remembered(options))
        self._reading = reading(self._choices)
        if not self._stated.date_order and (shown := self._reading.shown_order):
            # The file's own dates are surer than the order that another file had.
            self._choices = self._choices.model_copy(update={"date_order": None})
            self._reading.options = replace(self._reading.options, date_order=shown)
        others = [each for each in (*self._past, Choices()) if each != self._choices]
        released = [self._stated, Choices()] if self._stated != Choices() else [Choices()]
        self._other_readings = [
            *map(reading, others),
            *(ByNames(rows, each.applied_to(options, memory.zone)) for each in released),
        ]

        self._is_vouched_now = is_ours or "id" in self._stated.columns.values()
        self._ids = IdColumns(vouched=is_ours or "id" in self._choices.columns.values())
        self._doubt = self._ids.judge([self._reading.plan(row).row for row in rows])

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
        cause = cause_of(layout.complaint())
        may_be_data = any(words_in(name) > _WORDS_OF_A_NAME for name in self.names)
        return say("maybe_no_header", cause=cause) if may_be_data else cause

    @property
    def notices(self) -> list[Notice]:
        """On the first rows, for a table that is not read."""
        return [item for item in self._head if isinstance(item, Notice)]

    def entries(self, most: int | None = None) -> Iterator[Entry | Report]:
        """The rows' articles, with what the user must know before and after them."""
        if self.names and self._signature and self._choices != (self._past or [Choices()])[-1]:
            self._memory.keep(self._signature, self._choices)
        notes = [*self._reading.notes, self._doubt]
        if remembered := self._choices.beyond(self._stated):
            notes.insert(0, say("remembered", choices=remembered))
        if (order := self._reading.shown_order) and not self._stated.date_order:
            notes.append(say("date_order", order=say(order)))
        yield from (Notice(self.place, note) for note in notes if note)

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
        try:
            if plan.row.layout.missing:
                raise plan.row.layout.complaint()
            given = id_of(plan.row.record.get(column)) if column else ""
            if is_rounded(given):
                notes, column, given = [ROUNDED], None, ""
            article, incomplete = article_of(*plan, column)
            if column and given and not self._ids.vouched and seen.taken_by_another(article):
                article, _ = article_of(*plan, id_column=None)
                notes, given = [repeated(given, column)], ""
        except InputError as error:
            yield self._rejection(replace(plan.row, record=row.record), cause_of(error))
            return
        if incomplete:
            notes.append(say("kept_undated", cause=cause_of(incomplete)))
        if unread := unread_tone_column(article.extra):
            notes.append(say("unread_tone", column=unread, cell=article.extra[unread][:40]))
        yield from (Notice(row.place, note) for note in notes if tally.is_news(note))
        tally.count(article)
        yield entry_of(article, self._kind_of(given), plan, self._other_plans(row, plan))

    def _other_plans(self, row: Row, plan: Plan) -> list[Plan]:
        # Before its ids were vouched for, the same reading gave derived ones.
        others = [plan] if "id" in self._choices.columns.values() else []
        for other in (reading.plan(row) for reading in self._other_readings):
            if other != plan and other not in others:
                others.append(other)
        return others

    def _kind_of(self, given: str) -> IdKind:
        if not given:
            return "derived"
        return "small" if is_small(given) and not self._is_vouched_now else "given"

    def _rejection(self, row: Row, cause: str) -> Rejection:
        field = field_at_fault(cause) or ""
        first = next(iter(row.layout.candidates.get(field, ())), None)
        rejection = self._ids.without_doubted(row).rejected(cause)
        column = row.layout.column_for(field, row.record) or first
        return self._mendable(replace(rejection, column=column))

    def _mendable(self, rejection: Rejection) -> Rejection:
        """On their own, a few rejected rows could not show how their table was read."""
        found = {f.column: f.field if f.holds else NO_FIELD for f in self._reading.findings}
        whole = self._choices.over(Choices(columns=found, date_order=self._reading.shown_order))
        read_as = whole.model_dump_json(exclude_defaults=True) if whole != Choices() else ""
        return replace(rejection, read_as=read_as)

    def _remembered(self, options: ReadOptions) -> Choices:
        """Numbered columns say nothing of what a table is, so nothing is carried over to it."""
        if not self._past or options.forget or self.names[:2] == ("column 1", "column 2"):
            return Choices()
        return Choices(columns=self._past[-1].columns, date_order=self._past[-1].date_order)
