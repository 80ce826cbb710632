"""What a command says of its reading: first each column's role, and last the counts of rows."""

from fastaspect.cli.console import note
from fastaspect.io import chunks, names
from fastaspect.io.batches import Batch, BatchReader
from fastaspect.io.roles.layout import Layout
from fastaspect.io.selection import describe_selection


class AnnouncingReader(BatchReader):
    """Names the roles again wherever a later file, or a later row, changes them."""

    _said = ""

    def _begin(self, batch: Batch) -> None:
        layout, roles = batch.layout, _roles(batch.layout)
        if layout.overall is not None:
            roles += "; scale = {:g}-{:g}".format(*self.ratings.scales()[0])
        if roles != self._said:
            unused = [f"{names.listed(own, 8)} as {role}" for role, own in layout.unused.items()]
            parts = [roles, *[f"not used: {', '.join(unused)}"] * bool(unused)]
            may_go_on = bool(self._said) or self.counts["read"] >= chunks.CHUNK_ROWS
            parts += [remark + " so far" * may_go_on for remark in self.texts.remarks()]
            note(f"{batch.chunk.source}: {'; '.join(parts)}")
            self._said = roles
        super()._begin(batch)

    def _end(self) -> None:
        reviews, rows = self.counts["read"], self.skipped.total()
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in (+self.skipped).items())
        tally = (
            f"Read {reviews:,} review{'s' * (reviews != 1)} and skipped {rows:,} "
            f"row{'s' * (rows != 1)}{f' ({kinds})' * bool(rows)}"
        )
        note("; ".join([tally, *self.remarks()]))
        if selection := describe_selection(self.options):
            note(f"Selected the {self.counts['selected']:,} with {selection}")


def _roles(layout: Layout) -> str:
    def name(index: int | None) -> str:
        return "(none)" if index is None else layout.header[index] or f"column {index + 1}"

    places = {
        **{
            side: [index for index in layout.text if layout.sides.get(index, "text") == side]
            for side in ("text", "pros", "cons")
        },
        "title": [] if layout.title is None else [layout.title],
        "question": list(layout.questions.values()),
        **{role: [getattr(layout, role)] for role in ("overall", "entity", "date", "version")},
        "aspects": list(layout.aspects.values()),
    }
    return "; ".join(
        f"{role} = {(', ' if role == 'aspects' else ' + ').join(map(name, own))}"
        for role, own in places.items()
        if own
    )
