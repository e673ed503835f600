"""Charts of distributions."""

from oddsbook.dice.chart import Named, of_distributions
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.reply import Json


def draw(named: Named, axis: str = "result") -> list[Json]:
    return [reply.chart(**vars(plot)) for plot in of_distributions(named, axis)]
