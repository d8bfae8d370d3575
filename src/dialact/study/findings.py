"""A comparison's tables, ending in its conclusion."""

from typing import Any

from dialact.report.document import Document, cell, table


def findings(result: dict[str, Any]) -> Document:
    page = Document()
    places = 2 if max(abs(group["mean"]) for group in result["groups"]) > 1 else 4
    page.add(
        f"{result['metric']} ({result['better']} is better), over {result['runs']} runs of each "
        f"setting, paired by {result['paired_by']}.",
        table(
            [*result["by"], "Mean", "SD", "Shapiro-Wilk p"],
            (
                [*group["setting"].values(), group["mean"], group["sd"], _p(group["shapiro_p"])]
                for group in result["groups"]
            ),
            places,
        ),
    )
    if effects := result["anova"]:
        header = (
            "ANOVA",
            "F",
            "df",
            "p",
            "Mauchly p",
            "Epsilon",
            "Corrected p",
            "Partial η²",
            "Power",
        )
        rows = (
            (
                *(row["effect"], row["f"], "{:.0f}, {:.0f}".format(*row["df"]), _p(row["p"])),
                *(_p(row["mauchly_p"]), row["epsilon"], _p(row["p_corrected"])),
                *(row["eta_squared"], row["power"]),
            )
            for row in effects
        )
        page.add(table(header, rows))
    for factor in result["by"]:
        pairs = [row for row in result["pairs"] if row["factor"] == factor and row["bayes"]]
        columns = (
            *(f"A: {factor}", "B", "A - B", "95% interval", "Cohen's dz", "Power"),
            *(f"{pairs[0]['test']} p", "P(A > B)", "P(equal)", "P(B > A)", "Holds"),
        )
        page.add(table(columns, (_pair(row, places) for row in pairs)))
    if any(row["test"] == "Tukey" for row in result["pairs"]):
        page.add(
            "Intervals and power are for one paired difference. Tukey's test is unpaired, pools "
            "the variance and allows for all the pairs, so it is often stricter."
        )
    page.add(*result["notes"], *result["conclusion"].splitlines())
    return page


def _pair(row: dict[str, Any], places: int) -> list[object]:
    low, high = (cell(bound, places) for bound in row["interval"])
    return [
        *(row["first"], row["second"], cell(row["difference"], places), f"{low} to {high}"),
        *(row["cohens_dz"], row["power"], _p(row["p"])),
        *(cell(chance, 3) for chance in row["bayes"].values()),
        row["holds"],
    ]


def _p(p: float | None) -> str:
    return "<0.0001" if p is not None and p < 1e-4 else cell(p, 4)
