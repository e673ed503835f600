-- dnd: The quotient of two digit strings of any length, found to 32 digits and then rounded to a double.
create macro digits_quotient(dividend, divisor) as (
    with leading_digits as (
        select
            rpad(dividend, 36, '0')::hugeint as top,
            rpad(divisor, 36, '0')::hugeint // 1_000_000_000_000_000_000 as bottom_high,
            rpad(divisor, 36, '0')::hugeint % 1_000_000_000_000_000_000 as bottom_low,
            length(dividend) - length(divisor) - 36 as exponent,
            try_cast(divisor as double) as rounded_divisor
    ),

    -- Two steps of long division, each giving 18 digits.
    divided as (
        select
            *,
            top // bottom_high as high,
            ((top % bottom_high) * 1_000_000_000_000_000_000 - high * bottom_low)
            // bottom_high as low
        from leading_digits
    )

    select
        case
            -- Over a power of two a quotient can lie just halfway between doubles, where 32 digits
            -- cannot say which way to round. There the plain division is exact.
            when isfinite(rounded_divisor) and rounded_divisor = 2 ** round(log2(rounded_divisor))
                then dividend::double / rounded_divisor
            else concat(high * 1_000_000_000_000_000_000 + low, 'e', exponent)::double
        end
    from divided
);
