"""A memetic genetic algorithm on DEAP (Fortin et al., J. Mach. Learn. Res. 13, 2171)."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from deap import algorithms, base, tools

from qspr.resampling.seeding import seeded_random
from qspr.selection.landscape import SHORTLIST, Landscape, Terms
from qspr.selection.quotas import Allowance
from qspr.selection.settings import SearchSettings

CROSSOVER = 0.7
N_KEPT = 10
_MOST_GENERATIONS = 200
_WIDE_SHORTLIST = 64
_FEW_STRUCTURES = 30
_MANY_ROWS = 1000


class _Loss(base.Fitness):  # type: ignore[misc]
    weights = (-1.0,)


class _Individual:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.fitness = _Loss()


class _Operators:
    """DEAP's toolbox. Every child has the right size and keeps to the allowance."""

    def __init__(self, allowance: Allowance, rng: random.Random) -> None:
        self.size, self.spare, self.rng = allowance.size, allowance.spare, rng
        self.caps, self.unquoted = allowance.caps.tolist(), allowance.unquoted.tolist()
        self.source_of = allowance.source_of.tolist()
        self.offered = np.flatnonzero(allowance.caps[allowance.source_of]).tolist()

    def fill(self, preferred: Iterable[int] = ()) -> Terms:
        """Those of the preferred terms that fit, in their order, and then random ones."""
        room, spare, chosen = self.caps.copy(), self.spare, set[int]()
        for term in chain(preferred, iter(lambda: self.rng.choice(self.offered), None)):
            source = self.source_of[term]
            if room[source] and spare >= self.unquoted[source] and term not in chosen:
                chosen.add(term)
                room[source] -= 1
                spare -= self.unquoted[source]
                if len(chosen) == self.size:
                    break
        return tuple(sorted(chosen))

    def _shuffled(self, terms: Terms) -> list[int]:
        return sorted(terms, key=lambda _: self.rng.random())

    def clone(self, individual: _Individual) -> _Individual:
        return _Individual(individual.terms)

    def mate(self, first: _Individual, second: _Individual) -> tuple[_Individual, _Individual]:
        genes = self._shuffled(first.terms + second.terms)
        first.terms, second.terms = self.fill(genes), self.fill(reversed(genes))
        return first, second

    def mutate(self, individual: _Individual) -> tuple[_Individual]:
        """Replace several terms: swap search would only undo the replacement of one."""
        kept = self.rng.randrange(max(1, self.size - 1))
        individual.terms = self.fill(self._shuffled(individual.terms)[:kept])
        return (individual,)


def population_size(settings: SearchSettings, size: int) -> int:
    return settings.population or min(16 * size, 96)


def _patience(landscape: Landscape, size: int) -> int:
    """How many generations without a gain end the search.

    With few structures the best subsets differ only in how they fit noise, and with many rows
    a generation is costly. Between the two, local optima are cheap to escape.
    """
    scorer = landscape.scorer
    if max(source.n_structures for source in scorer.candidates.sources) < _FEW_STRUCTURES:
        return min(size, 3)
    return min(size, 6) * (3 if scorer.design.n_fitted < _MANY_ROWS else 1)


def evolve(
    landscape: Landscape, allowance: Allowance, starts: Sequence[Terms], settings: SearchSettings
) -> Iterator[list[Terms]]:
    """The best subsets after each generation, until the best stops improving.

    Each generation's most promising new children are improved by swap search, and parents and
    children then compete for the places, which hold distinct subsets.
    """
    size, rng = allowance.size, random.Random(f"{settings.seed} {allowance.size}")
    operators = _Operators(allowance, rng)
    n_places = population_size(settings, size)
    n_descents = min(max(n_places // 3, 4), 32)
    patience = max(_patience(landscape, size), min((settings.generations or 0) // 10, 50))
    visited: set[Terms] = set()
    population: list[Terms] = []
    children = [*starts, *(operators.fill() for _ in range(n_places))]
    record, stalled = np.inf, 0
    for _ in range(settings.generations or _MOST_GENERATIONS):
        fresh = landscape.best((terms for terms in children if terms not in visited), n_places)
        promising = fresh[:: max(1, len(fresh) // n_descents)][:n_descents]
        improved = landscape.descend(promising, allowance, SHORTLIST)
        visited.update(promising, improved)
        population = landscape.best([*population, *improved, *fresh], n_places)
        if landscape.losses[population[0]] < record:
            polished = landscape.descend(population[:2], allowance, _WIDE_SHORTLIST)
            population = landscape.best([*polished, *population], n_places)
            record, stalled = landscape.losses[population[0]], 0
        else:
            stalled += 1
        yield population[:N_KEPT]
        if stalled >= patience:
            return
        individuals = [_Individual(terms) for terms in population]
        for individual in individuals:
            individual.fitness.values = (landscape.losses[individual.terms],)
        with seeded_random(rng.getrandbits(64)):
            parents = tools.selTournament(individuals, n_places, tournsize=2)
            offspring = algorithms.varAnd(parents, operators, CROSSOVER, settings.mutation)
        children = [child.terms for child in offspring]
