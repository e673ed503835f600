"""Import these from `kronecker`."""

from oddsbook.dice.polynomials.kronecker import pack as pack
from oddsbook.dice.polynomials.kronecker import unpack as unpack
