"""Import these from `chart`."""

from oddsbook.dice.chart import Named as Named
from oddsbook.dice.chart import of_distributions as of_distributions
