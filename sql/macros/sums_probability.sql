-- sums: Divides two BIGINT counts, correctly rounded even past 2^53.
-- The shift makes the long division give about 60 bits. Its last bit is set if anything was left
-- over, so the one cast rounds rightly.
create macro sums_probability(ways, out_of) as
case
    when ways = 0 then 0::double
    else (
        ((ways::hugeint << (60 + log2(out_of / ways)::integer)) // out_of)
        | sign((ways::hugeint << (60 + log2(out_of / ways)::integer)) % out_of)
    )::bigint::double / pow(2, 60 + log2(out_of / ways)::integer)
end;
