-- dnd: The quotient of two numbers of any length, given as numbers or as text, found to 32 digits and then rounded to a double.
create macro digits_quotient(dividend, divisor) as (
    with operands as (
        select
            [
                case
                    when operand is null
                        or regexp_full_match(operand, '[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?')
                        then regexp_extract(
                            operand, '([+-]?)(\d*)\.?(\d*)[eE]?(.*)',
                            ['sign', 'whole', 'fraction', 'power']
                        )
                    else error(concat('digits_quotient divides numbers, not ''', operand, ''''))
                end
                for operand in [trim(dividend::varchar), trim(divisor::varchar)]
            ] as parts
    ),

    -- Each becomes 0.digits times a power of ten, so that '001.5' is 0.15 times 10^1.
    normalised as (
        select
            ltrim(parts[1].whole || parts[1].fraction, '0') as top_digits,
            ltrim(parts[2].whole || parts[2].fraction, '0') as bottom_digits,
            coalesce(nullif(parts[1].power, '')::integer, 0) - length(parts[1].fraction)
            - coalesce(nullif(parts[2].power, '')::integer, 0) + length(parts[2].fraction) as shift,
            case when (parts[1].sign = '-') = (parts[2].sign = '-') then 1 else -1 end as signum
        from operands
    ),

    leading_digits as (
        select
            *,
            rpad(top_digits, 36, '0')::hugeint as top,
            rpad(nullif(bottom_digits, ''), 36, '0')::hugeint as bottom,
            shift + length(top_digits) - length(bottom_digits) - 36 as exponent,
            try_cast(bottom_digits as double) as rounded_divisor
        from normalised
    ),

    -- Two steps of long division, each giving 18 digits.
    divided as (
        select
            *,
            bottom // 1_000_000_000_000_000_000 as bottom_high,
            bottom % 1_000_000_000_000_000_000 as bottom_low,
            top // bottom_high as high,
            ((top % bottom_high) * 1_000_000_000_000_000_000 - high * bottom_low)
            // bottom_high as low
        from leading_digits
    )

    select
        signum * case
            when bottom_digits = '' then error('digits_quotient cannot divide by zero')
            -- Over a power of two a quotient can lie just halfway between doubles, where 32 digits
            -- cannot say which way to round. There the plain division is exact.
            when shift = 0 and length(top_digits) <= 308 and isfinite(rounded_divisor)
                and rounded_divisor = 2 ** round(log2(rounded_divisor))
                then ('0' || top_digits)::double / rounded_divisor
            else ((high * 1_000_000_000_000_000_000 + low) || 'e' || exponent)::double
        end
    from divided
);
