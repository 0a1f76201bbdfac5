"""All that the probe has defined so far: sites, tables, places and environments."""

from collections import deque
from typing import Any

from qtui.agents.scripts.following.process import Event
from qtui.agents.scripts.following.sites import CallSite, HelpedSite, Site, UpdateSite
from qtui.agents.scripts.following.tables import Indexing, ProbedTable, TablePlace
from qtui.agents.scripts.probe import events

MOST_ENVIRONMENTS = 5000


class Definitions:
    """They are shared by all of a script's threads."""

    def __init__(self, q: str | None) -> None:
        self.q = q
        self.sites: dict[int, Site] = {}
        self.stores: dict[int, UpdateSite] = {}
        self.calls: dict[int, CallSite] = {}
        self.tables: dict[int, ProbedTable] = {}
        self.places: dict[int, TablePlace] = {}
        self.environments: dict[int, dict[str, Any]] = {}
        self.model: list[tuple[Any, ...]] = []  # the latest table of transitions that the script went through
        self.notes: list[str] = []
        self.indexings: dict[
            int, Indexing | None
        ] = {}  # by store site; None if it updates no table of values
        self.pairs: set[int] = set()  # the sites that read one table and write another, as Double Q does
        self.pointed_out = bool(q)  # only the table that the user or the script names is followed
        self.observing = False
        self._models: dict[str, dict[str, Any]] = {}  # the latest described in full, by class
        self._forgotten: deque[int] = deque()

    def define(self, event: Event) -> None:
        match event:
            case (events.PLACE, number, table, path) if table in self.tables:
                self.places[number] = self.tables[table].places[number] = TablePlace(self.tables[table], path)
            case (events.TABLE, number, name, facts, contents):
                table = self.tables[number] = ProbedTable(number, name, facts, contents)
                table.chosen |= bool(self.q) and name.rpartition(".")[2] == str(self.q).rpartition(".")[2]
                self.pointed_out |= table.given
            case (events.CHOSEN, number) if number in self.tables:
                self.tables[number].chosen = self.pointed_out = True
            case (events.STORE_SITE, number, facts):
                self.sites[number] = self.stores[number] = UpdateSite(number, facts)
            case (events.CALL_SITE, number, facts):
                self.sites[number] = self.calls[number] = CallSite(number, facts)
                self.observing |= facts["function"] == "observe" and not facts["targets"]
            case (events.ENVIRONMENT, number, facts):
                if facts.get("model"):
                    self._models[facts["class"]] = facts
                self.environments[number] = (facts["has_p"] and self._models.get(facts["class"])) or facts
                if len(self.environments) > MOST_ENVIRONMENTS:
                    del self.environments[next(iter(self.environments))]
            case (events.NOTE, text):
                self.notes.append(text)

    def helped(self, helper: int, store: UpdateSite, size: int) -> UpdateSite:
        number = -(helper * 2**15 + store.number)
        if number not in self.stores:
            self.sites[number] = self.stores[number] = HelpedSite(number, self.stores[helper], store, size)
        return self.stores[number]

    def modelled(self) -> dict[str, Any]:
        """What is known of the environment whose table of transitions the script goes through."""
        return next(
            (facts for facts in self._models.values() if facts["model"] == self.model), {"model": self.model}
        )

    def forget(self, number: int) -> None:
        """A little late, since another thread's events may still refer to it."""
        if number in self.tables:
            self.tables[number].forgotten = True
        self._forgotten.append(number)
        if len(self._forgotten) > 2 and (table := self.tables.pop(self._forgotten.popleft(), None)):
            for place in table.places:
                del self.places[place]
