/* Models on which tests/fuzz/run once found a fault, cut down, with what they should give. */
#include "support/support.h"

static const struct {
    const char *text, *equation;
} finds[] = {
    /* A ring that ran out of room for generators freed one of them twice. */
    {"param v = 5, g = 2\nstate a, b\node a'' + sin(2)*b' - (a + b) + v^t*b = 0\n"
     "ode 3*a'' + b'' - a' + b' - g*(a + 2*b) + sin(2.65431523794604)*b = 0\n",
     "a + b - sin(2)*b_dot - v^t*b"},
};

START_TEST(finds_are_derived)
{
    json_t *root =
        test_json(test_output("skid derive %s --json", test_write("m.skid", finds[_i].text)));
    test_assert_formula(test_graph,
                        test_formula(test_graph, test_string_at(root, "equations/a_dot")),
                        finds[_i].equation);
}
END_TEST

TEST_SUITE(tc)
{
    tcase_add_loop_test(tc, finds_are_derived, 0, SKID_COUNT(finds));
}
