#include "support/reference.h"

#include "support/support.h"

const char *const reference_quantities[REFERENCE_QUANTITIES] = {"alpha", "beta", "omega",
                                                                "turn",  "x",    "y"};

static double fraction_value(const char *fraction)
{
    char *end;
    const double numerator = strtod(fraction, &end);
    return *end == '/' ? numerator / strtod(end + 1, NULL) : numerator;
}

static reference_sample read_sample(const json_t *object, const char *t)
{
    reference_sample sample = {.t = t, .time = fraction_value(t)};
    for (int i = 0; i < REFERENCE_QUANTITIES; i++) {
        sample.digits[i] = json_string_value(json_object_get(object, reference_quantities[i]));
        sample.values[i] = sample.digits[i] ? strtod(sample.digits[i], NULL) : NAN;
    }
    return sample;
}

static const char *model_text(json_t *object, const char *kind, const char *eps)
{
    const char *friction = eps ? " friction c" : "";
    const char *direction = strstr(kind, "cart") ? "across" : "along";
    const char *blade_at_a =
        strstr(kind, "chaplygin") ? "" : test_format("knife A %s A B%s\n", direction, friction);
    return test_format("param m = 1, rho = sqrt(2)\n"
                       "%s"
                       "mass A = m, B = m\n"
                       "rod A B length 2*rho\n"
                       "%s"
                       "knife B %s A B%s\n"
                       "start A = 0, B = 2 + 2i\n"
                       "start alpha = %s, beta = %s, omega = %s\n",
                       eps ? test_format("param c = 1/(%s)\nsmall eps = m/c\n", eps) : "",
                       blade_at_a, direction, friction, test_string_at(object, "alpha0"),
                       test_string_at(object, "beta0"), test_string_at(object, "omega0"));
}

reference_case reference_load(int index)
{
    json_t *root = test_json(test_read(test_source_path("tests/data/reference.json")));
    json_t *object = test_at(root, test_format("cases/%d", index));
    json_t *samples = test_at(object, "samples"), *limit = json_object_get(object, "at_infinity");
    reference_case result = {.kind = test_string_at(object, "model"),
                             .eps = json_string_value(json_object_get(object, "eps")),
                             .sample_count = (int)json_array_size(samples)};
    result.name = test_format("%s/%s", result.kind, test_string_at(object, "name"));
    result.text = model_text(object, result.kind, result.eps);
    result.samples = SKID_NEW(test_arena(), reference_sample, result.sample_count + 1);
    for (int i = 0; i < result.sample_count; i++) {
        json_t *sample = json_array_get(samples, (size_t)i);
        const char *t = test_string_at(sample, "t");
        result.samples[i] = read_sample(sample, t);
        result.times = i == 0 ? t : test_format("%s,%s", result.times, t);
    }
    if (json_is_object(limit)) {
        result.samples[result.sample_count] = read_sample(limit, "inf");
        result.limit = &result.samples[result.sample_count];
    }
    return result;
}
