-- arcs: Divides the ways of an Arcs pool by its out_of, correctly rounded even past 2^53.
-- A double holds every pool's out_of, but not every ways. The long division gives at least
-- 55 bits, and its last bit is set if anything was left over, so the one cast rounds rightly.
create macro arcs_probability(ways, out_of) as
case
    when ways <= 9007199254740992 then ways / out_of
    else (
        ((ways::hugeint << 63) // out_of) | sign((ways::hugeint << 63) % out_of)
    )::ubigint::double / pow(2, 63)
end;
