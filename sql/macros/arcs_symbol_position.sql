-- arcs: Where a symbol comes among the five, from 1, or an error if it is not one of them.
create macro arcs_symbol_position(symbol) as
case rtrim(translate(lower(symbol), '- ', '__'), 's')
    when 'hit' then 1
    when 'self_hit' then 2
    when 'building_hit' then 3
    when 'intercept' then 4
    when 'key' then 5
    else error(concat(
        'unknown symbol ', symbol, ': use hits, self_hits, building_hits, intercepts or keys'
    ))
end;
