"""The Working: a document of exact values, and its renderers."""

from chalklearn.working.blocks import Block, Formula, Section, Sentence, Table, Tree, TreeNode
from chalklearn.working.document import Working
from chalklearn.working.plots import Axis, Bars, Guide, Line, Plot, Points, Regions

__all__ = [
    "Axis",
    "Bars",
    "Block",
    "Formula",
    "Guide",
    "Line",
    "Plot",
    "Points",
    "Regions",
    "Section",
    "Sentence",
    "Table",
    "Tree",
    "TreeNode",
    "Working",
]
