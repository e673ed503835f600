-- dnd: Should I roll, or take the fifth edition's standard array?
select
    methods.method,
    methods.mean_total,
    by_total.probability as higher_total,
    by_position.probability as no_worse_anywhere
from
    dnd_methods as methods,
    dnd_beats_total(methods.method, [15, 14, 13, 12, 10, 8]) as by_total,
    dnd_beats(methods.method, [15, 14, 13, 12, 10, 8]) as by_position
order by higher_total desc, methods.method;
