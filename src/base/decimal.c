/* decimal.c - skid_text_double.  A table may hold millions of numbers, and printing one and
 * reading it back through the C library takes longer than computing it. */
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_by_trial(char buffer[SKID_DOUBLE_CHARS], double value)
{
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(buffer, SKID_DOUBLE_CHARS, "%.*g", digits, isnan(value) ? NAN : value);
        if (strtod(buffer, NULL) == value)
            break;
    }
    /* A program that links the library may have chosen a locale with a decimal comma. */
    char *comma = strchr(buffer, ',');
    if (comma)
        *comma = '.';
}

/* digits, which has 17 of them, times 10^(exponent - 16); only the first precision count. */
typedef struct {
    int64_t digits;
    int exponent, precision;
} decimal;

/* value 10^power as high + low, to about 30 digits. */
static void scale(double *high, double *low, double value, int power)
{
    static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    *high = value;
    *low = 0;
    for (; power > 0; power -= 22) {
        const double factor = exact[power < 22 ? power : 22], product = *high * factor;
        *low = *low * factor + fma(*high, factor, -product);
        *high = product;
    }
}

/* Rounds to 15, 16 and 17 digits in turn, until the result is nearer to value than to the next
 * double.  False wherever that is too close to call. */
static bool find_digits(decimal *result, double value)
{
    const double doubt = 1e-9;
    int binary;
    const double mantissa = frexp(value, &binary);
    int exponent = (int)floor(binary * 0.30102999566398120);
    double high, low;
    scale(&high, &low, value, 16 - exponent);
    if (high < 1e16)
        scale(&high, &low, value, 16 - --exponent);
    const double carry = floor(low), half_gap = high / mantissa * (DBL_EPSILON / 4);
    const int64_t whole = (int64_t)high + (int64_t)carry;
    if (whole < INT64_C(10000000000000000))
        return false;

    const int last_two = (int)(whole % 100);
    const int units[] = {100, 10, 1}, rests[] = {last_two, last_two % 10, 0};
    for (int k = 0; k < 3; k++) {
        const double below = rests[k] + (low - carry), above = units[k] - below;
        const bool up = above < below;
        /* Below a power of two, doubles lie twice as close. */
        const double slack = up ? half_gap - above : half_gap / (mantissa == 0.5 ? 2 : 1) - below;
        if (fabs(above - below) < doubt || fabs(slack) < doubt)
            return false;
        if (slack > 0) {
            *result = (decimal){whole - rests[k] + (up ? units[k] : 0), exponent, DBL_DIG + k};
            return result->digits < INT64_C(100000000000000000);
        }
    }
    return false;
}

static void write_digits(char *out, uint32_t number, int count)
{
    for (; count > 0; number /= 10)
        out[--count] = (char)('0' + number % 10);
}

/* As %g does. */
static void write_decimal(char *out, decimal number)
{
    char digits[DBL_DECIMAL_DIG];
    write_digits(digits, (uint32_t)(number.digits / 100000000), 9);
    write_digits(digits + 9, (uint32_t)(number.digits % 100000000), 8);
    int count = number.precision;
    while (digits[count - 1] == '0')
        count--;

    const bool scientific = number.exponent < -4;
    const int before_point = scientific ? 1 : number.exponent + 1;
    int next = 0;
    if (before_point <= 0)
        *out++ = '0';
    for (; next < before_point; next++)
        *out++ = digits[next];
    if (next < count)
        *out++ = '.';
    for (int zeros = -before_point; zeros > 0; zeros--)
        *out++ = '0';
    for (; next < count; next++)
        *out++ = digits[next];
    if (scientific) {
        const int width = number.exponent <= -100 ? 3 : 2;
        *out++ = 'e';
        *out++ = '-';
        write_digits(out, (uint32_t)-number.exponent, width);
        out += width;
    }
    *out = '\0';
}

char *skid_text_double(char buffer[SKID_DOUBLE_CHARS], double value)
{
    const double size = fabs(value);
    char *unsigned_part = buffer + (signbit(value) ? 1 : 0);
    decimal number;
    buffer[0] = '-';
    if (size == 0)
        memcpy(unsigned_part, "0", 2);
    else if (size > 1e-280 && size < 1e14 && find_digits(&number, size))
        write_decimal(unsigned_part, number);
    else
        write_by_trial(buffer, value);
    return buffer;
}
