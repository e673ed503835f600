"""Lowers a call of a sub-rule or of another mechanic, by writing its body out in place."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.lowering.functions import Functions
from oddsbook.dice.mechanics.lowering.kinds import PARAMETER, Value
from oddsbook.dice.mechanics.lowering.scope import Frame, Names, Text, first_settings
from oddsbook.dice.mechanics.refusals import mistake
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.spelling import spell
from oddsbook.dice.notation.tree import FUNCTIONS
from oddsbook.errors import suggestion

MAX_CALL_DEPTH = 20

_REFUSED = Value(PARAMETER, 1)  # stands in for a call that is a mistake


class Callee(NamedTuple):
    """Another mechanic. Its parameters' names are in lower case here."""

    mechanic: t.Mechanic  # parsed, and not yet lowered
    usual: Mapping[str, int | str] = {}  # the values that a call may leave out
    values: Mapping[str, Sequence[int | str]] = {}  # those of its table, which show its labels


Rules = Mapping[str, Callee]  # by name, in lower case
NO_RULES: Rules = MappingProxyType({})


class Calls(Functions):
    def __init__(self, mechanic: t.Mechanic, labelled: Collection[str], rules: Rules) -> None:
        super().__init__(mechanic, labelled)
        self.rules = rules
        self.called: dict[str, None] = {}

    def statements(self, statements: Sequence[t.Statement]) -> None:
        raise NotImplementedError

    def call(self, tree: t.Tree, as_pool: bool) -> Value:
        if isinstance(tree, t.Call):
            return self.function(tree)
        if not isinstance(tree, t.RuleCall):
            self.refuse("several results can only be the last line of a mechanic", tree)
            return _REFUSED
        name, caller = tree.name, self.frame
        if len(caller.calls) >= MAX_CALL_DEPTH:
            why = f"the limit is {MAX_CALL_DEPTH} calls inside each other"
            raise mistake(why, ir.Source(caller.calls[0].place))
        if name in caller.rules:
            return self._sub_rule(tree, caller.rules[name], as_pool)
        if any(call.name == name and not call.is_another_mechanic for call in caller.calls[-1:]):
            self.refuse(f"{name} cannot call itself: use while or repeat", tree)
        elif any(rule.name == name for rule in caller.text.sub_rules):
            self.refuse(f"{name} is called before its def: move that above", tree)
        elif name.lower() in self.rules:
            return self._other_mechanic(tree, self.rules[name.lower()], as_pool)
        else:
            hint = suggestion(name, [*caller.rules, *FUNCTIONS, *self.rules], "names")
            hint = hint if hint.endswith("?") else "a def gives a sub-rule its name"
            self.refuse(f"{name} is no function, sub-rule or mechanic; {hint}", tree)
        return _REFUSED

    def _sub_rule(self, call: t.RuleCall, rule: t.Definition, as_pool: bool) -> Value:
        caller, spelled = self.frame, {name.lower(): name for name in rule.parameters}
        given = [*zip(rule.parameters, call.arguments, strict=False)]
        given += [(spelled.get(name.lower(), name), value) for name, value in call.named]
        is_right = sorted(name for name, _ in given) == sorted(rule.parameters)
        if not is_right or len(call.arguments) > len(rule.parameters):
            example = f"{rule.name}({', '.join(rule.parameters)})"
            self.refuse(f"{rule.name} takes each of its arguments once, as in {example}", call)
            return _REFUSED
        arguments = {name: self.value(tree, name in caller.text.pools) for name, tree in given}
        earlier = {name: one for name, one in caller.rules.items() if one.place < rule.place}
        calls = *caller.calls, ir.RuleCalled(rule.name, call.place, False)
        frame = Frame(caller.text, first_settings(rule.body), earlier, calls)
        body = t.Mechanic(rule.body, rule.result, rule.place)
        value = self._inline(frame, arguments, body, as_pool)
        self.shape_by(*[tree for name, tree in given if name in self.shaping])
        return value

    def _other_mechanic(self, call: t.RuleCall, callee: Callee, as_pool: bool) -> Value:
        name, caller, mechanic = call.name.lower(), self.frame, callee.mechanic
        circle = [one.name for one in caller.calls if one.is_another_mechanic]
        if name in circle:
            names = " calls ".join([*circle[circle.index(name) :], name])
            why = f"mechanics cannot call each other in a circle: {names}"
            raise mistake(why, ir.Source(caller.calls[0].place))
        if isinstance(mechanic.result, t.Results):
            self.refuse(f"{name} has several results, and a call gives only one", call)
            return _REFUSED
        self.called[name] = None
        text = Text(mechanic)
        text.arguments = {}
        for one, tree in self._arguments(call, callee, _parameters(mechanic, text)).items():
            value = self.single(tree)
            kind = value.kind._replace(is_parameter=True)
            text.arguments[one] = Value(kind, self.let(one, value.number))
        calls = *caller.calls, ir.RuleCalled(name, call.place, True)
        value = self._inline(Frame(text, text.first_set, {}, calls), {}, mechanic, as_pool)
        self.shape_by(*[tree for one, tree in call.named if one in self.shaping])
        return value

    def _arguments(self, call: t.RuleCall, callee: Callee, known: list[str]) -> dict[str, t.Tree]:
        name = call.name.lower()
        if call.arguments:
            example = f"{name}({known[0]} = 3)" if known else f"{name}()"
            self.refuse(f"a mechanic's arguments are given by name, as in {example}", call)
        given = {one.lower(): tree for one, tree in call.named}
        if len(given) < len(call.named):
            self.refuse(f"{name} takes each of its arguments once", call)
        for one, tree in given.items():
            labels = [value for value in callee.values.get(one, ()) if isinstance(value, str)]
            is_written_out = isinstance(tree, t.Label | int)
            if one not in known:
                hint = suggestion(one, known, "parameters") if known else "it has none"
                self.refuse(f"{name} has no parameter called {one}; {hint}", call)
            # A value that the mechanic does not know would quietly take every `else`.
            elif labels and is_written_out and getattr(tree, "text", None) not in labels:
                hint = suggestion(spell(tree), [spell(t.Label(text)) for text in labels], "labels")
                self.refuse(f"{one} of {name} is never {spell(tree)}; {hint}", call)
        usual = {one: t.Label(n) if isinstance(n, str) else n for one, n in callee.usual.items()}
        return {one: tree for one, tree in usual.items() if one not in given} | given

    def _inline(self, frame: Frame, given: Names, body: t.Mechanic, as_pool: bool) -> Value:
        caller, called_at, result, place = self.frame, self.place, body.result, body.place
        self.frame, self.place = frame, place
        self.grow()
        frame.text.want_pools([result] if as_pool else [])
        for name, value in given.items():
            self.assign(name, value.with_kind(parents=frozenset()))
        self.statements(body.statements)
        self.place = max([place, *[n.place for n in t.nodes(result) if isinstance(n, t.Name)][:1]])
        value = self.value(result, as_pool)
        self.frame, self.place = caller, called_at
        # Dice that came from an argument came from the caller's pools.
        sources = [one.kind.parents for name, one in given.items() if name in value.kind.parents]
        return value.with_kind(parents=frozenset().union(*sources))


def _parameters(mechanic: t.Mechanic, text: Text) -> list[str]:
    of_rules = [{*rule.parameters, *first_settings(rule.body)} for rule in text.sub_rules]
    own, nodes = {*text.first_set}.union(*of_rules), t.nodes((mechanic.statements, mechanic.result))
    names = [node.text for node in nodes if isinstance(node, t.Name)]
    return [name.lower() for name in dict.fromkeys(names) if name not in own]
