"""A sheet or a file of articles. How to read it is judged from its first rows."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice

from corpus.errors import InputError
from corpus.tone.labels import unread_tone_column
from indexer.files.choices import Choices, Memory
from indexer.files.entries import Entry, IdKind, entry_of
from indexer.files.fields import article_of
from indexer.files.ids import ROUNDED, SeenIds, id_of, is_rounded, is_small, repeated
from indexer.files.messages import cause_of, field_at_fault, say
from indexer.files.options import ReadOptions
from indexer.files.reports import Notice, Rejection, Report, Row
from indexer.files.rows import first_rows
from indexer.files.shapes import words_in
from indexer.files.table_reading import TableReading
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
        cause = cause_of(layout.complaint())
        may_be_data = any(words_in(name) > _WORDS_OF_A_NAME for name in self.names)
        return say("maybe_no_header", cause=cause) if may_be_data else cause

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
        try:
            if plan.row.layout.missing:
                raise plan.row.layout.complaint()
            given = id_of(plan.row.record.get(column)) if column else ""
            if is_rounded(given):
                notes, column, given = [ROUNDED], None, ""
            try:
                article, incomplete = article_of(*plan, column)
            except InputError as error:
                plan = self._reading.without_guessed_time(plan)
                article, incomplete = article_of(*plan, column)
                notes.append(say("kept_undated", cause=cause_of(error)))
            if column and given and not self._ids.vouched and seen.taken_by_another(article):
                article, _ = article_of(*plan, id_column=None)
                notes, given = [*notes, repeated(given, column)], ""
        except InputError as error:
            yield self._rejection(replace(plan.row, record=row.record), cause_of(error))
            return
        if incomplete:
            notes.append(say("kept_undated", cause=cause_of(incomplete)))
        if unread := unread_tone_column(article.extra):
            notes.append(say("unread_tone", column=unread, cell=article.extra[unread][:40]))
        yield from (Notice(row.place, note) for note in notes if tally.is_news(note))
        tally.count(article)
        yield entry_of(article, self._kind_of(given), plan, self._how.other_plans(row, plan))

    def _kind_of(self, given: str) -> IdKind:
        if not given:
            return "derived"
        return "small" if is_small(given) and not self._how.is_vouched_now else "given"

    def _rejection(self, row: Row, cause: str) -> Rejection:
        field = field_at_fault(cause) or ""
        first = next(iter(row.layout.candidates.get(field, ())), None)
        rejection = self._ids.without_doubted(row).rejected(cause)
        column = row.layout.column_for(field, row.record) or first
        return self._mendable(replace(rejection, column=column))

    def _mendable(self, rejection: Rejection) -> Rejection:
        return replace(rejection, read_as=self._how.as_json)
