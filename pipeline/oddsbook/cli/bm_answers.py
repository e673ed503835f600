"""Prints the answers of `oddsbook bm field` and `oddsbook bm initiative`, best first."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from oddsbook.answers.display import bar, grid
from oddsbook.buttonmen.field import Field
from oddsbook.buttonmen.opening.initiative import Initiative
from oddsbook.buttonmen.recipes import NO_CHOICE, Recipe
from oddsbook.cli.options import Format
from oddsbook.cli.output import Exact, chance, endings, say, show, stream
from oddsbook.figures import fraction, percent


def say_if_thinned(whose: str, whole: Recipe, counted: Recipe, flag: str) -> None:
    if counted != whole:
        sizes = "middle" if counted.setting_count == 1 else "smallest, middle and largest"
        say(
            f"{whose} {whole.setting_count:,} settings are too many to list: these have each swing "
            f"letter's {sizes} size. Pick sizes with {flag} to see the rest."
        )


def show_means(fields: Mapping[str, Field], output: Format) -> None:
    means = [(setting, field.field_sum, field.out_of) for setting, field in _ranked(fields)]
    rows = [
        {
            "setting": setting,
            "field_sum": Exact(total),
            "out_of": Exact(out_of),
            "expected_field": total / out_of,
        }
        for setting, total, out_of in means
    ]
    _, best, best_out_of = means[0]
    cells = (
        (
            setting,
            f"{total / out_of:.3f}",
            fraction(total, out_of),
            bar(total * best_out_of, best * out_of),
        )
        for setting, total, out_of in means
    )
    show(rows, output, lambda: _grid(("setting", "expected field", "exactly", ""), list(cells)))


def show_chances(fields: Mapping[str, Field], column: str, output: Format) -> None:
    """Each setting's chances by `field_size` or by `value`."""
    if output is Format.TABLE:
        for index, (setting, field) in enumerate(_ranked(fields)):
            print("\n" * bool(index) + _chart(setting, field, column))
        return
    rows = (
        (setting, number, *chance(ways, field.out_of).values())
        for setting, field in _ranked(fields)
        for number, ways in _ways_by(field, column)
    )
    stream(("setting", column, "ways", "out_of", "probability"), rows, output)


def show_initiative(chances: Mapping[tuple[str, str], Initiative], output: Format) -> None:
    """Against each of their settings in turn, my best comes first. A tie counts as half."""
    their_order = dict.fromkeys(theirs for _, theirs in chances)
    place = {theirs: index for index, theirs in enumerate(their_order)}

    def rank(settings: tuple[str, str]) -> tuple[int, Fraction]:
        ways = chances[settings]
        return place[settings[1]], Fraction(ways.second - ways.first, ways.out_of)

    ranked = [(*settings, chances[settings]) for settings in sorted(chances, key=rank)]
    rows = [
        {"setting": mine, "their_setting": theirs} | endings(ways._asdict(), ways.out_of)
        for mine, theirs, ways in ranked
    ]
    cells = (
        (mine, theirs, *(percent(n, ways.out_of) for n in ways), fraction(ways.first, ways.out_of))
        for mine, theirs, ways in ranked
    )
    headers = ("my setting", "their setting", *Initiative._fields, "first, exactly")
    show(rows, output, lambda: _grid(headers, list(cells)))


def _ranked(fields: Mapping[str, Field]) -> list[tuple[str, Field]]:
    return sorted(fields.items(), key=lambda item: -Fraction(item[1].field_sum, item[1].out_of))


def _ways_by(field: Field, column: str) -> Iterator[tuple[int, int]]:
    numbers, ways = field.values() if column == "value" else field.sizes()
    return zip(numbers.tolist(), ways.tolist(), strict=True)


def _chart(setting: str, field: Field, column: str) -> str:
    out_of, chances = field.out_of, dict(_ways_by(field, column))
    longest = max(chances.values())
    cells = [
        (number, percent(ways, out_of), fraction(ways, out_of), bar(ways, longest))
        for number, ways in chances.items()
    ]
    title = "Expected field" if setting == NO_CHOICE else f"{setting}: expected field"
    table = grid((column.replace("_", " "), "chance", "exactly", ""), cells)
    return f"{title} {field.field_sum / out_of:.3f}\n{table}"


def _grid(headers: Sequence[str], cells: Sequence[Sequence[str]]) -> str:
    """A grid without the column of settings of a recipe that has nothing to pick."""
    kept = [index for index, cell in enumerate(cells[0]) if cell != NO_CHOICE]
    return str(grid([headers[i] for i in kept], ([row[i] for i in kept] for row in cells)))
