-- arcs: A pool has 2^s 6^(a + r) rolls, and 2^s 5^a 4^r of them show no intercept.
select skirmish, assault, raid
from arcs_pools
where out_of <> (1::bigint << skirmish) * pow(6, assault)::bigint * pow(6, raid)::bigint
    or out_of - intercept_ways
        <> (1::bigint << skirmish) * pow(5, assault)::bigint * pow(4, raid)::bigint;
