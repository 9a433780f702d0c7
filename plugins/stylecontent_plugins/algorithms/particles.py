"""The compiled loops of the Coulomb warp: tracing particles down the field, and drawing them."""

import numpy as np

from stylecontent_plugins.algorithms import Array, F
from stylecontent_plugins.algorithms.compiling import compiled_in_order

ZERO, ONE, NEVER = F(0), F(1), F(1e30)
BOX = 0.6  # The side of a drawn particle, in pixels.

# Particles move in step, so that the arithmetic is vectorised. All their state lies in one array,
# at these fixed offsets: the compiler then knows that the rows do not overlap.
LANES = 288
ROWS = 13
X, Y, Z, WEST, EAST, NORTH, SOUTH, TOP, BOTTOM, TX, TY, TIME, MOVE = range(0, ROWS * LANES, LANES)
GO_EAST, GO_WEST, GO_SOUTH, GO_NORTH, GO_DOWN = map(F, range(5))


@compiled_in_order
def _exit_time(position: F, low: F, high: F) -> F:
    """When a particle leaves 0..1, given the velocities at both ends and a linear one between."""
    speed = low + (high - low) * position
    distance, final = (ONE - position, high) if speed > ZERO else (-position, low)
    ratio = final / speed
    # log(ratio) = exponent log 2 + 2 atanh(s), with s = (m - 1) / (m + 1) for the mantissa m.
    bits = F(ratio).view(np.int32)
    exponent = np.int32(bits - 0x3F3504F3) >> 23
    mantissa = np.int32(bits - (exponent << 23)).view(F)
    inverse = ONE / (mantissa + ONE)
    s = (mantissa - ONE) * inverse
    series = F(2) + s * s * (F(0.66666) + s * s * F(0.40863))
    # Near a ratio of 1, divide log(ratio) / (ratio - 1) out by hand to keep its digits.
    far = F(exponent) * F(0.69314718) + s * series
    time = (distance * series * inverse if exponent == 0 else far) / (
        speed if exponent == 0 else high - low
    )
    return time if (ratio > F(1e-30)) & (ratio < NEVER) else NEVER


@compiled_in_order
def _advance(position: F, low: F, high: F, time: F) -> F:
    """The position after `time`: x + v (exp(g t) - 1) / g, with g the velocity's slope."""
    speed, exponent = low + (high - low) * position, (high - low) * time
    u = min(max(exponent, F(-16)), F(16))
    # (exp(u) - 1) / u by its series at u / 32, and five doublings: f(2a) = f(a) (1 + a f(a) / 2).
    half = u * F(1 / 64)
    f = ONE + half * (ONE + half * (F(2 / 3) + half * (F(1 / 3) + half * F(2 / 15))))
    for _ in range(5):
        f *= ONE + half * f
        half += half
    span = time if exponent == u else u / (high - low)
    return min(max(position + speed * span * f, ZERO), ONE)


@compiled_in_order
def _step(state: Array, count: int) -> None:
    """Take each particle to a face of its cell (Pollock 1988), and note which face.

    Several short loops run faster than one long one, whose every operation waits for the last.
    """
    for i in range(count):
        state[TX + i] = _exit_time(state[X + i], state[WEST + i], state[EAST + i])
    for i in range(count):
        state[TY + i] = _exit_time(state[Y + i], state[NORTH + i], state[SOUTH + i])
    for i in range(count):
        tx, ty, tz = (
            state[TX + i],
            state[TY + i],
            _exit_time(state[Z + i], state[TOP + i], state[BOTTOM + i]),
        )
        eastward = state[WEST + i] + (state[EAST + i] - state[WEST + i]) * state[X + i] > ZERO
        southward = state[NORTH + i] + (state[SOUTH + i] - state[NORTH + i]) * state[Y + i] > ZERO
        move = (GO_SOUTH if southward else GO_NORTH) if ty < tz else GO_DOWN
        state[MOVE + i] = (GO_EAST if eastward else GO_WEST) if tx < min(ty, tz) else move
        state[TIME + i] = min(tx, ty, tz)
    for i in range(count):
        move = state[MOVE + i]
        x = _advance(state[X + i], state[WEST + i], state[EAST + i], state[TIME + i])
        state[X + i] = ZERO if move == GO_EAST else ONE if move == GO_WEST else x
    for i in range(count):
        move = state[MOVE + i]
        y = _advance(state[Y + i], state[NORTH + i], state[SOUTH + i], state[TIME + i])
        state[Y + i] = ZERO if move == GO_SOUTH else ONE if move == GO_NORTH else y
    for i in range(count):
        z = _advance(state[Z + i], state[TOP + i], state[BOTTOM + i], state[TIME + i])
        state[Z + i] = ZERO if state[MOVE + i] == GO_DOWN else z


@compiled_in_order
def fluxes(charge: Array, potential: Array) -> Array:
    """For each cell (slab, row, column): the flux east, south and down through its six faces."""
    slabs, height, width = potential.shape
    cells = np.empty((slabs, height, width, 6), F)
    for slab in range(slabs):
        for row in range(height):
            above, below = max(row - 1, 0), min(row + 1, height - 1)
            for column in range(width):
                here = potential[slab, row, column]
                west = here - potential[slab, row, max(column - 1, 0)]
                east = potential[slab, row, min(column + 1, width - 1)] - here
                north = here - potential[slab, above, column]
                south = potential[slab, below, column] - here
                bottom = cells[slab - 1, row, column, 4] if slab else F(charge[row, column])
                cells[slab, row, column, 0] = west
                cells[slab, row, column, 1] = east
                cells[slab, row, column, 2] = north
                cells[slab, row, column, 3] = south
                cells[slab, row, column, 4] = max(bottom + east - west + south - north, F(1e-9))
                cells[slab, row, column, 5] = bottom
    return cells


@compiled_in_order
def trace(charge: Array, potential: Array, displacements: Array) -> None:
    """Follow the field from each pixel centre of the far plate; fill `displacements` (2, h w)."""
    slabs, height, width = potential.shape
    pixels, faces = height * width, fluxes(charge, potential).ravel()
    strides = np.empty(5, np.int64)
    strides[0], strides[1], strides[2], strides[3], strides[4] = 1, -1, width, -width, -pixels
    state, cell = np.empty(ROWS * LANES, F), np.empty(LANES, np.int64)
    origin = np.empty(LANES, np.int64)
    count = started = 0
    # A particle moves only toward higher potential or downward, so each meets a cell once at most.
    while count or started < pixels:
        while count < LANES and started < pixels:
            origin[count], cell[count] = started, (slabs - 1) * pixels + started
            state[X + count], state[Y + count], state[Z + count] = 0.5, 0.5, 0.0
            count, started = count + 1, started + 1
        for i in range(count):
            at = np.uint64(6 * cell[i])
            for face in range(6):
                state[WEST + face * LANES + i] = faces[at + np.uint64(face)]
        _step(state, count)
        for i in range(count):
            cell[i] += strides[np.uint64(np.int32(state[MOVE + i]))]
        for i in range(count - 1, -1, -1):
            if cell[i] < 0:  # It has landed. The last particle takes over its lane.
                row, column = divmod(np.uint32(cell[i] + pixels), np.uint32(width))
                from_row, from_column = divmod(np.uint32(origin[i]), np.uint32(width))
                displacements[0, origin[i]] = state[Y + i] - 0.5 + row - from_row
                displacements[1, origin[i]] = state[X + i] - 0.5 + column - from_column
                count -= 1
                origin[i], cell[i] = origin[count], cell[count]
                state[X + i], state[Y + i] = state[X + count], state[Y + count]
                state[Z + i] = state[Z + count]


@compiled_in_order
def splat(displacements: Array, image: Array) -> None:
    """Add a box of unit mass to `image` for each displaced pixel centre, kept inside the frame."""
    height, width = image.shape
    for row in range(height):
        for column in range(width):
            particle = row * width + column
            top = row + 0.5 - BOX / 2 + displacements[0, particle]
            left = column + 0.5 - BOX / 2 + displacements[1, particle]
            top = min(top, height - BOX) if top > 0 else 0.0
            left = min(left, width - BOX) if left > 0 else 0.0
            i, j = int(top), int(left)
            upper, former = min((i + 1 - top) / BOX, 1.0), min((j + 1 - left) / BOX, 1.0)
            below, right = min(i + 1, height - 1), min(j + 1, width - 1)
            image[i, j] += upper * former
            image[i, right] += upper * (1 - former)
            image[below, j] += (1 - upper) * former
            image[below, right] += (1 - upper) * (1 - former)
