"""The two compiled loops of a search: exact PRESS, and the moves that most reduce the RSS.

They use plain loops and no array expressions, which keeps the first compilation short.
"""

import numpy as np
from numba import njit

from qspr.arrays import Bools, Floats, Ints

_compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
SINGULAR = 1e-9
"""A column, or a fold's training rows, must keep this share of information of its own."""


@_compiled
def _project_out(column: Floats, unit: Floats, n_fitted: int) -> None:
    along = 0.0
    for row in range(n_fitted):
        along += column[row] * unit[row]
    for row in range(len(column)):
        column[row] -= along * unit[row]


@_compiled
def press(
    subsets: Ints,
    values: Floats,
    starts: Ints,
    families: Ints,
    lines: Ints,
    factors: Floats,
    basis: Floats,
    base_residual: Floats,
    target: Floats,
    n_fitted: int,
    bounds: Ints,
    members: Ints,
    pinned: Bools,
) -> Floats:
    """The squared error of each subset summed over the folds; infinite where any is singular.

    With orthonormal columns Q, leaving out rows g moves the coefficients by
    (I - Qg'Qg)⁻¹Qg'r = Qg'(I - QgQg')⁻¹r; the smaller of the two systems is solved.
    `members[bounds[f, 0]:bounds[f, 1]]` are fold f's fitted rows and the rest up to
    `bounds[f, 2]` its probes. Where there are probes they alone are scored, floored at zero.
    A pinned fold is scored without being left out.
    """
    n_base, n_rows = basis.shape
    k = n_base + subsets.shape[1]
    probed = n_rows > n_fitted
    q = np.empty((k, n_rows))
    residual, leverage = np.empty(n_rows), np.empty(n_rows)
    system, shift = np.empty((k, k + 1)), np.empty(k)
    totals = np.empty(len(subsets))
    for a in range(n_base):
        for row in range(n_rows):
            q[a, row] = basis[a, row]

    for s in range(len(subsets)):
        total = 0.0
        for row in range(n_rows):
            residual[row] = base_residual[row]
        for a in range(n_base, k):
            candidate = subsets[s, a - n_base]
            column, table = q[a], values[starts[candidate] :]
            line, factor = lines[families[candidate]], factors[families[candidate]]
            before = after = 0.0
            for row in range(n_rows):
                column[row] = table[np.uint64(line[row])] * factor[row]
            for row in range(n_fitted):
                before += column[row] * column[row]
            for b in range(a):
                _project_out(column, q[b], n_fitted)
            for row in range(n_fitted):
                after += column[row] * column[row]
            if not after > SINGULAR * before:
                total = np.inf
                break
            scale = 1 / np.sqrt(after)
            for row in range(n_rows):
                column[row] *= scale
            _project_out(residual, column, n_fitted)
        for row in range(n_fitted):
            leverage[row] = 0.0
        for a in range(k):
            for row in range(n_fitted):
                leverage[row] += q[a, row] * q[a, row]

        for fold in range(len(bounds)):
            if total == np.inf:
                break
            first, middle, last = bounds[fold, 0], bounds[fold, 1], bounds[fold, 2]
            m = 0 if pinned[fold] else middle - first
            if m == 1 and not probed:
                kept = 1 - leverage[members[first]]
                total += (residual[members[first]] / kept) ** 2 if kept > SINGULAR else np.inf
                continue
            order = min(m, k)
            for i in range(order):
                for j in range(i, order + 1):
                    entry = 1.0 if i == j else 0.0
                    if m > k:
                        other = q[j] if j < k else residual
                        for at in range(first, middle):
                            entry -= q[i, members[at]] * other[members[at]]
                    elif j == m:
                        entry = -residual[members[first + i]]
                    elif j == i:
                        entry -= leverage[members[first + i]]
                    else:
                        for a in range(k):
                            entry -= q[a, members[first + i]] * q[a, members[first + j]]
                    system[i, j] = entry if j < order else -entry
            for i in range(order):
                if not system[i, i] > SINGULAR:
                    total = np.inf
                system[i, i] = 1 / system[i, i]
                for j in range(i + 1, order):
                    ratio = system[i, j] * system[i, i]
                    for a in range(j, order + 1):
                        system[j, a] -= ratio * system[i, a]
            if total == np.inf:
                break
            for i in range(order - 1, -1, -1):
                for j in range(i + 1, order):
                    system[i, order] -= system[i, j] * system[j, order]
                system[i, order] *= system[i, i]
            if 0 < m <= k and not probed:
                for i in range(m):
                    total += system[i, m] * system[i, m]
                continue
            for a in range(k):
                shift[a] = system[a, k] if m > k else 0.0
                for i in range(0 if m > k else m):
                    shift[a] += q[a, members[first + i]] * system[i, m]
            for at in range(middle if probed else first, last):
                row = members[at]
                error = residual[row]
                for a in range(k):
                    error += q[a, row] * shift[a]
                if probed and error > target[row]:
                    error = target[row]
                total += error * error
        totals[s] = total
    return totals


@_compiled
def best_moves(
    subsets: Ints,
    gram: Floats,
    slots: Ints,
    squares: Floats,
    floors: Floats,
    products: Floats,
    base_rss: float,
    edges: Ints,
    allowed: Bools,
    firsts: Ints,
    ceilings: Floats,
    moves: Ints,
) -> None:
    """Fill `moves[s]` with the swaps or additions that leave subset s the least RSS.

    A move is `position * candidates + candidate`, where the position after the last adds.
    `allowed[s, position, role]` says where to look, from candidate `firsts[s]` on, and moves
    whose RSS is above `ceilings[s]` are ignored. Sweeping the subset's columns of the Gram
    matrix gives every candidate's regression on it, and so every move's RSS, at once.
    """
    k, p, width = subsets.shape[1], len(squares), moves.shape[1]
    slopes, inverse, beta = np.empty((k + 1, p)), np.empty(k + 1), np.empty(k + 1)
    unexplained, covariance, weights = np.empty(p), np.empty(p), np.empty(k)
    after, kept = np.empty(p, np.float32), np.empty(width, np.float32)
    for s in range(len(subsets)):
        rss = base_rss
        for j in range(p):
            unexplained[j], covariance[j], slopes[k, j] = squares[j], products[j], 0.0
        for a in range(k):
            own, new = subsets[s, a], slopes[a]
            cross = gram[slots[own]]
            for j in range(p):
                new[j] = cross[j]
            for b in range(a):
                weights[b], old = slopes[b, own], slopes[b]
                entry = cross[subsets[s, b]]
                for j in range(p):
                    new[j] -= entry * old[j]
            pivot, gain = 1 / unexplained[own], covariance[own]
            for j in range(p):
                unexplained[j] -= new[j] * new[j] * pivot
                new[j] *= pivot
                covariance[j] -= new[j] * gain
            rss -= gain * gain * pivot
            beta[a], inverse[a] = gain * pivot, pivot
            for b in range(a):
                weight, old = weights[b], slopes[b]
                for j in range(p):
                    old[j] -= weight * new[j]
                beta[b] -= weight * beta[a]
                inverse[b] += weight * weight * pivot
        beta[k], inverse[k] = 0.0, 1.0
        for a in range(k):
            unexplained[subsets[s, a]] = -np.inf

        count, worst, ceiling = 0, 0, np.float32(ceilings[s])
        for position in range(k + 1):
            slope, freed = slopes[position], 1 / inverse[position]
            returned = beta[position] * freed
            without = rss + beta[position] * returned
            for role in range(len(edges) - 1):
                if not allowed[s, position, role]:
                    continue
                low, high = np.uint64(max(edges[role], firsts[s])), np.uint64(edges[role + 1])
                # Single precision makes equal moves tie, so that the earlier one stays.
                for c in range(low, high):
                    spread = unexplained[c] + slope[c] * slope[c] * freed
                    gain = covariance[c] + slope[c] * returned
                    after[c] = without - gain * gain / spread if spread > floors[c] else np.inf
                for c in range(low, high):
                    if after[c] < ceiling:
                        slot = count if count < width else worst
                        kept[slot], moves[s, slot] = after[c], position * p + np.int64(c)
                        count += 1
                        if count >= width:
                            for i in range(width):
                                if kept[i] > kept[worst]:
                                    worst = i
                            ceiling = kept[worst]
