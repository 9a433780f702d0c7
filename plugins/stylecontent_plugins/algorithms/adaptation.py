"""Fitting a new style to a few of its labelled examples, with the content vectors held fixed."""

import numpy as np

from stylecontent_plugins.algorithms import Array

STRENGTHS = np.logspace(3, -8, 34)  # Strongest first, so that a tie keeps the prior.


def combine_styles(bases: Array, contents: Array, observed: Array) -> Array:
    """The weights (I,) of the linear combination of style matrices that best fits `observed`.

    `bases` is (I, J, K), `contents` (n, J) and `observed` (n, K).
    """
    # |Y - B A|^2 differs by a constant from |Q'Y - R A|^2, which has at most J rows.
    q, r = np.linalg.qr(contents)
    rendered = (r @ bases).reshape(len(bases), -1)
    target = (q.T @ observed).ravel()
    weights: Array = np.linalg.lstsq(rendered @ rendered.T, rendered @ target, rcond=1e-13)[0]
    return weights


def adapt_style(prior: Array, contents: Array, observed: Array, strength: float) -> Array:
    """Fit a new style's matrix, pulled toward `prior` (Freeman & Tenenbaum 1997, Eq. 6).

    Minimises |Y - B A|^2 + strength |A - prior|^2 for Y = `observed` (n, K), B = `contents` (n, J)
    and A (J, K). The paper's lambda is strength / (1 + strength). At zero strength, this is the
    least-squares fit that lies nearest to the prior.
    """
    left, scales, right = np.linalg.svd(contents, full_matrices=False)
    real = scales > scales[0] * 1e-13
    gains = np.divide(scales, scales**2 + strength, out=np.zeros_like(scales), where=real)
    return np.asarray(prior + (right.T * gains) @ left.T @ (observed - contents @ prior))


def leave_one_out_errors(contents: Array, residual: Array, strengths: Array) -> Array:
    """For each strength, the squared error of predicting each row of `residual` from the others."""
    eigenvalues, vectors = np.linalg.eigh(contents @ contents.T)
    turned = vectors.T @ residual
    # Ridge regression's held-out residuals are (P r)_i / P_ii, with P = (B B' + strength)^-1.
    # `rows` holds each P in the eigenbasis, where the features enter only through a small scatter.
    rows = vectors / (np.maximum(eigenvalues, 0) + strengths[:, None, None])
    squares = np.sum((rows @ (turned @ turned.T)) * rows, axis=2)
    return np.asarray(np.sum(squares / np.sum(rows * vectors, axis=2) ** 2, axis=1))


def choose_strength(prior: Array, contents: Array, observed: Array) -> float:
    """The strength for `adapt_style` under which observed contents best predict each other."""
    scale = np.sum(contents**2) / len(contents) or 1.0
    strengths = scale * STRENGTHS
    errors = leave_one_out_errors(contents, observed - contents @ prior, strengths)
    return float(strengths[np.argmax(errors <= errors.min() * (1 + 1e-9))])
