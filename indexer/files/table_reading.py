"""How a table is to be read, and how it may have been read before."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

from indexer.files.choices import Choices, Memory, signature_of
from indexer.files.columns import NO_FIELD
from indexer.files.exported import is_our_export
from indexer.files.ids import IdColumns
from indexer.files.judging.sample import columns_in
from indexer.files.messages import say
from indexer.files.options import ReadOptions
from indexer.files.reading import ByNames, ByValues, Plan
from indexer.files.reports import Row


class TableReading:
    def __init__(
        self, rows: Sequence[Row], options: ReadOptions, memory: Memory, read_as: Choices | None
    ) -> None:
        """`rows` are the first ones. `read_as` is what a file of rejected rows says of itself."""
        self.names = tuple(dict.fromkeys(chain(*dict.fromkeys(row.layout.columns for row in rows))))
        self.columns = columns_in(rows)
        is_ours = any(is_our_export(row.record) for row in rows)

        def by_values(choices: Choices) -> ByValues:
            judged = {} if is_ours else self.columns
            return ByValues(rows, choices.applied_to(options, memory.zone), self.names, judged)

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
            *(ByNames(rows, each.applied_to(options, memory.zone)) for each in self._released()),
        ]

        self.is_vouched_now = is_ours or "id" in self._stated.columns.values()
        self.ids = IdColumns(vouched=is_ours or "id" in self._choices.columns.values())
        self._doubt = self.ids.judge([self.current.plan(row).row for row in rows])

    @property
    def notes(self) -> list[str]:
        notes = [*self.current.notes, self._doubt]
        if remembered := self._choices.beyond(self._stated):
            notes.insert(0, say("remembered", choices=remembered))
        if (order := self.current.shown_order) and not self._choices.date_order:
            notes.append(say("date_order", order=say(order)))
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
