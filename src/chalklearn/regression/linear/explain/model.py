"""The fitted model as a person reads it, and whether its shape suits the rows."""

import math

import numpy as np

from chalklearn.estimator import Heading, Rows
from chalklearn.features.equation import equation, reading, shown_coefficients
from chalklearn.language import Message, Value, listing, percent, quantity, say, score
from chalklearn.pictures import Canvas, Span
from chalklearn.regression.drawing import residual_plot
from chalklearn.regression.inference import shown_p
from chalklearn.regression.linear.diagnosis import Evidence, examine
from chalklearn.regression.linear.line import Line
from chalklearn.table.intake import Array
from chalklearn.working import Axis, Band, Block, Formula, Plot, Points, Section, Sentence, Table
from chalklearn.working import Line as Curve
from chalklearn.working.plots import Layer, evenly

SURE = 0.01  # the p below which a bend or an outlier is reported
SLIGHT = 0.01  # the share of y's variation, up to which a bend is slight
RULING = 0.8  # the leverage from which one row decides its own part of the fit


def describe(heading: Heading, line: Line, rows: Rows | None, full: bool) -> list[Block]:
    terms, raw = line.terms, line.shown_raw
    shown = shown_coefficients(terms, raw, line.size)
    blocks: list[Block] = [
        Formula(
            "model.equation", heading.target, equation(terms, raw, line.size, full), None, None
        ),
        *reading(terms),
        Sentence(listing(_verdict(heading, line), "space"), "result"),
    ]
    if not line.converged:
        blocks.append(Sentence(say("regression.not_converged", steps=line.steps), "notice"))
    blocks += terms.blocks(full)
    blocks += filter(None, [line_plot(heading, line, rows)])
    names = [terms.name(term) for term in terms.every]
    left_out = set(terms.left_out)
    cells: list[Value] = [
        say("regression.left_out") if term in left_out and not number.value else number
        for term, number in zip(terms.every, shown, strict=True)
    ]
    sureness = [
        *line.shown_inference.blocks("coefficients.table", names, full, cells),
        *_tests(line),
    ]
    sections: list[Block] = [
        Section("model", say("regression.the_model"), blocks),
        Section("coefficients", say("regression.coefficients"), sureness),
    ]
    if rows is not None:
        title = say("regression.is_linear") if terms.degree == 1 else say("regression.is_suited")
        sections.append(Section("linearity", title, _linearity(heading, line, rows)))
    return sections


def _verdict(heading: Heading, line: Line) -> list[Value]:
    target, rows = heading.target, line.summary.count
    if not line.total:
        return [say("regression.no_variation", target=target)]
    said: list[Value] = [
        say("regression.explains", share=percent(line.r2, [1]), target=target, rows=rows)
    ]
    if not line.terms.has_constant:
        said.append(say("regression.about_zero"))
    if line.settings.alpha:
        said.append(say("regression.ridge", alpha=quantity(line.settings.alpha)))
    return said


def _tests(line: Line) -> list[Block]:
    f, p = line.f_test
    facts: list[tuple[Value, float, Value]] = [
        ("R²", line.r2, score(round(line.r2, 12), [1])),
        (say("regression.adjusted_r2"), line.adjusted_r2, score(round(line.adjusted_r2, 12), [1])),
        (say("regression.sse"), line.sse, quantity(line.sse)),
        (say("regression.residual_sd"), line.variance, quantity(math.sqrt(line.variance))),
        (say("regression.freedom"), line.freedom, quantity(round(line.freedom, 6))),
        ("F", f, quantity(round(f, 9) if math.isfinite(f) else f)),
        (say("regression.f_p"), f, shown_p(p)),
    ]
    lines = [[name, shown] for name, value, shown in facts if math.isfinite(value)]
    blocks: list[Block] = [
        Table("fit.table", [say("regression.measure"), say("features.value")], lines)
    ]
    if line.settings.alpha:
        blocks.append(Sentence(say("regression.no_tests_ridge")))
    elif line.freedom <= 0:
        blocks.append(Sentence(say("regression.no_rows_to_spare"), "notice"))
    elif not line.sse:
        blocks.append(Sentence(say("regression.no_tests_exact")))
    return blocks


def line_plot(
    heading: Heading, line: Line, rows: Rows | None, query: Array | None = None
) -> Plot | None:
    """For one column, the line with its bands; for two, the prediction at each place."""
    columns, ranges = heading.schema.columns, line.summary.ranges
    canvas = rows and Canvas.of(heading, rows, range(len(columns)))
    if canvas and len(columns) == 2:
        grid = canvas.grid()
        layers = [canvas.answers(grid, line.predict(grid.matrix)), *canvas.points()]
        return canvas.plot("model.plot", say("regression.surface_plot"), layers)
    ends = np.array([*ranges.low, *ranges.high, *([] if query is None else query[0])])
    if len(columns) > 1 or np.isnan(ends).any() or len(columns[0].categories) > 20:
        return None
    span = Span.of(columns[0], ends)
    x, cells = span.steps(120)
    matrix, layers = cells[:, None], list[Layer]()
    y, caption = line.predict(matrix), say("regression.line_plot")
    if line.variance > 0:
        caption = say("regression.band_plot")
        for is_new, label in (
            (True, say("regression.new_band")),
            (False, say("regression.mean_band")),
        ):
            reach = line.reach(matrix, 0.95, is_new)
            layers.append(
                Band(
                    x.tolist(),
                    (y - reach).tolist(),
                    (y + reach).tolist(),
                    4 if is_new else 1,
                    label,
                )
            )
    layers += [
        *(canvas.points() if canvas else []),
        Curve(x.tolist(), y.tolist(), 1, say("predicted_line")),
    ]
    if query is not None:
        at = query[0].tolist(), line.predict(query).tolist()
        layers.append(Points(*at, label=say("regression.this_row"), mark="star"))
    text = canvas.caption(caption) if canvas else caption
    return Plot("model.plot", text, span.axis, Axis(heading.target), layers)


def _linearity(heading: Heading, line: Line, rows: Rows) -> list[Block]:
    evidence, count = examine(line.terms, rows), len(rows.target)
    findings = _findings(line, evidence)
    tone = "notice" if findings else "result"
    if not findings:
        findings = [
            say("regression.no_sign") if line.terms.degree == 1 else say("regression.suits")
        ]
        if line.summary.count - len(line.terms) < (2 if evidence.outlier or line.sse else 1):
            findings = [say("regression.too_few")]
        elif not evidence.outlier:
            findings = [say("regression.exact")]
        elif line.f_test[1] > 0.05:
            findings = [say("regression.no_relation", p=shown_p(line.f_test[1]))]
    blocks: list[Block] = [Sentence(finding, tone) for finding in findings]  # type: ignore[arg-type]
    lines: list[list[Value]] = []
    if bend := evidence.bend:
        found = say(
            "regression.bend_found", term=_bend_name(line, evidence), gain=percent(bend.gain)
        )
        lines.append([say("regression.check_bend"), found, shown_p(bend.p)])
    if evidence.outlier and evidence.pivot:
        (row, t, p), (pivot, leverage) = evidence.outlier, evidence.pivot
        found = say("regression.outlier_found", row=row, t=quantity(round(t, 2)))
        lines.append([say("regression.check_outlier"), found, shown_p(p)])
        found = say("regression.pivot_found", row=pivot, leverage=score(leverage))
        lines.append([say("regression.check_pivot"), found, None])
        said = [say("regression.checks")]
        said += [say("regression.checked_some", shown=evidence.rows, count=count)] * (
            evidence.rows < count
        )
        header: list[Value] = [say("regression.check"), say("regression.evidence"), "p"]
        blocks += [Table("linearity.table", header, lines), Sentence(listing(said, "space"))]
    if line.sse:
        some = rows.take(np.array(evenly(count)))
        fitted = line.predict(some.matrix)
        blocks.append(
            residual_plot("residuals", heading.target, fitted, some.target - fitted, count)
        )
    return blocks


def _bend_name(line: Line, evidence: Evidence) -> Value:
    assert evidence.bend
    term = evidence.bend.term
    return line.terms.name(term) if term else say("regression.prediction_squared")


def _findings(line: Line, evidence: Evidence) -> list[Message]:
    findings = []
    if (bend := evidence.bend) and bend.p < SURE:
        degree = len(bend.term.columns) if bend.term else line.terms.degree + 1
        facts = {"term": _bend_name(line, evidence), "gain": percent(bend.gain), "degree": degree}
        is_slight = bend.gain < SLIGHT
        findings.append(
            say("regression.slight_bend", **facts)
            if is_slight
            else say("regression.bends", **facts)
        )
    elif evidence.outlier and evidence.outlier[2] < SURE:  # a bend would explain it away
        findings.append(say("regression.has_outlier", row=evidence.outlier[0]))
    typical = len(line.terms) / evidence.rows
    if evidence.pivot and evidence.pivot[1] > max(RULING, 3 * typical):
        findings.append(say("regression.has_pivot", row=evidence.pivot[0]))
    return findings
