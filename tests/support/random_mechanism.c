#include "support/random_mechanism.h"

#include "support/support.h"

static bool one_in(int n)
{
    return test_random_int(1, n) == 1;
}

/* Quarters are exact both as doubles and in the model's text. */
static double quarters(int low, int high)
{
    return test_random_int(low, high) / 4.0;
}

static cartesian_element *add(cartesian_mechanism *m, cartesian_kind kind, int a, int b, int c)
{
    ck_assert_int_lt(m->element_count, CARTESIAN_ELEMENTS);
    cartesian_element *element = &m->elements[m->element_count++];
    *element = (cartesian_element){.kind = kind, .a = a, .b = b, .c = c};
    return element;
}

static bool is_anchor(const cartesian_mechanism *m, int k)
{
    return m->points[k].mass == 0;
}

static bool is_fixed(const cartesian_mechanism *m, int k)
{
    return is_anchor(m, k) && m->points[k].vx == 0 && m->points[k].vy == 0;
}

/* Whether an element of a kind up to last joins a and b. */
static bool joined(const cartesian_mechanism *m, int a, int b, cartesian_kind last)
{
    for (int k = 0; k < m->element_count; k++) {
        const cartesian_element *e = &m->elements[k];
        if (e->kind <= last && ((e->a == a && e->b == b) || (e->a == b && e->b == a)))
            return true;
    }
    return false;
}

static void add_point(cartesian_mechanism *m, double mass, bool moves)
{
    cartesian_point *point = &m->points[m->point_count++];
    *point = (cartesian_point){.mass = mass};
    point->x = quarters(-10, 10);
    point->y = quarters(-10, 10);
    if (moves) {
        point->vx = quarters(-4, 4);
        point->vy = quarters(-4, 4);
    }
}

static void add_link(cartesian_mechanism *m, int a, int b, unsigned features)
{
    if (a == b || (is_anchor(m, a) && is_anchor(m, b)) || joined(m, a, b, CARTESIAN_DAMPER))
        return;
    if (!one_in(3)) {
        add(m, CARTESIAN_ROD, a, b, 0)->inertia = one_in(4) ? quarters(1, 6) : 0;
        return;
    }
    const bool sprung = !one_in(4), damped = (features & RANDOM_LOSSES) && one_in(2);
    if (one_in(2) || (!sprung && !damped))
        add(m, CARTESIAN_TELESCOPING, a, b, 0);
    if (sprung) {
        cartesian_element *spring = add(m, CARTESIAN_SPRING, a, b, 0);
        spring->stiffness = quarters(1, 8);
        spring->rest = one_in(4) ? 0 : quarters(4, 12);
    }
    if (damped)
        add(m, CARTESIAN_DAMPER, a, b, 0)->damping = quarters(1, 8);
}

/* At one end of a link, and mostly along or across it. */
static void add_blade(cartesian_mechanism *m, int at, int other, unsigned features)
{
    if (is_anchor(m, at))
        return;
    const bool forward = one_in(2);
    cartesian_element *blade =
        add(m, CARTESIAN_BLADE, forward ? at : other, forward ? other : at, at);
    blade->angle = one_in(2) ? quarters(-6, 6) : one_in(2) ? 0 : M_PI_2;
    blade->damping = (features & RANDOM_LOSSES) && one_in(2) ? quarters(1, 24) : 0;
}

static bool is_leg(const cartesian_mechanism *m, int a, int b)
{
    return joined(m, a, b, CARTESIAN_TELESCOPING) || (a != b && is_fixed(m, a) && is_fixed(m, b));
}

/* The angle of a hinge is that of re + i im. */
static void bend(double *re, double *im, const cartesian_mechanism *m, int a, int b, int c)
{
    const cartesian_point *p = m->points;
    const double ux = p[b].x - p[a].x, uy = p[b].y - p[a].y;
    const double wx = p[c].x - p[b].x, wy = p[c].y - p[b].y;
    *re = ux * wx + uy * wy;
    *im = ux * wy - uy * wx;
}

static void add_hinge(cartesian_mechanism *m, int a, int b, int c, unsigned features)
{
    double re, im;
    bend(&re, &im, m, a, b, c);
    /* Folded flat, the angle could as well start at pi as at -pi. */
    if (im == 0 && re <= 0)
        return;
    if ((features & RANDOM_LOOPS) && one_in(6)) {
        add(m, CARTESIAN_WELD, a, b, c);
        return;
    }
    cartesian_element *hinge = add(m, CARTESIAN_HINGE, a, b, c);
    hinge->stiffness = quarters(1, 8);
    hinge->rest = one_in(2) ? quarters(-4, 4) : 0;
    hinge->damping = (features & RANDOM_LOSSES) && one_in(2) ? quarters(1, 8) : 0;
    hinge->drive = (features & RANDOM_DRIVES) && one_in(3) ? quarters(-4, 4) : 0;
}

static void add_hinges(cartesian_mechanism *m, unsigned features)
{
    for (int b = 0; b < m->point_count; b++) {
        for (int attempt = 0; attempt < m->point_count; attempt++) {
            const int a = test_random_int(0, m->point_count - 1);
            const int c = test_random_int(0, m->point_count - 1);
            if (a != c && is_leg(m, a, b) && is_leg(m, b, c)) {
                add_hinge(m, a, b, c, features);
                break;
            }
        }
    }
}

static void draw(cartesian_mechanism *m, int masses, int blade_odds, unsigned features)
{
    *m = (cartesian_mechanism){0};
    for (int k = 0; k < masses; k++)
        add_point(m, quarters(1, 12), true);
    for (int k = features & RANDOM_ANCHORS ? test_random_int(0, 2) : 0; k > 0; k--)
        add_point(m, 0, (features & RANDOM_DRIVES) && one_in(3));
    int parent[CARTESIAN_POINTS] = {1};
    for (int k = 1; k < m->point_count; k++) {
        parent[k] = test_random_int(0, (k < masses ? k : masses) - 1);
        const bool forward = one_in(2);
        add_link(m, forward ? parent[k] : k, forward ? k : parent[k], features);
    }
    for (int k = features & RANDOM_LOOPS ? test_random_int(0, 2) : 0; k > 0; k--) {
        const int from = test_random_int(0, m->point_count - 1);
        add_link(m, from, test_random_int(0, m->point_count - 1), features);
    }
    add_hinges(m, features);
    for (int k = 0; k < masses; k++) {
        if (!one_in(blade_odds))
            add_blade(m, k, parent[k], features);
        if ((features & RANDOM_DRIVES) && one_in(6))
            add(m, CARTESIAN_FOLLOWER, k, parent[k], 0)->drive = quarters(-4, 4);
    }
    if ((features & RANDOM_GRAVITY) && one_in(2)) {
        m->gravity_x = quarters(-2, 2);
        m->gravity_y = quarters(-6, -1);
    }
}

static const char *complex_text(double re, double im)
{
    return test_format("(%.17g %c %.17g*i)", re, im < 0 ? '-' : '+', fabs(im));
}

static const char *clause(const char *word, double value)
{
    return value == 0 ? "" : test_format(" %s %.17g", word, value);
}

static const char *element_text(const cartesian_mechanism *m, const cartesian_element *e)
{
    const int a = 'A' + e->a, b = 'A' + e->b, c = 'A' + e->c;
    const double dx = m->points[e->a].x - m->points[e->b].x;
    const double dy = m->points[e->a].y - m->points[e->b].y;
    double re, im;
    switch (e->kind) {
    case CARTESIAN_ROD:
        return test_format("rod %c %c length sqrt(%.17g)%s", a, b, dx * dx + dy * dy,
                           clause("inertia", e->inertia));
    case CARTESIAN_TELESCOPING:
        return test_format("rod %c %c telescoping", a, b);
    case CARTESIAN_SPRING:
        return test_format("spring %c %c stiffness %g%s", a, b, e->stiffness,
                           clause("rest", e->rest));
    case CARTESIAN_DAMPER:
        return test_format("damper %c %c damping %g", a, b, e->damping);
    case CARTESIAN_BLADE:
        return test_format("knife %c %s %c %c%s%s", c, e->angle == M_PI_2 ? "across" : "along", a,
                           b, clause("angle", e->angle == M_PI_2 ? 0 : e->angle),
                           clause("friction", e->damping));
    case CARTESIAN_HINGE:
        return test_format("hinge %c %c %c stiffness %g%s%s%s", a, b, c, e->stiffness,
                           clause("rest", e->rest), clause("damping", e->damping),
                           clause("torque", e->drive));
    case CARTESIAN_WELD:
        bend(&re, &im, m, e->a, e->b, e->c);
        return test_format("hinge %c %c %c angle atan2(%.17g, %.17g)", a, b, c, im, re);
    default:
        return test_format("force %c = %g*unit(%c - %c)", a, e->drive, a, b);
    }
}

static const char *model_text(const cartesian_mechanism *m)
{
    const char *text = "", *starts = "";
    for (int k = 0; k < m->point_count; k++) {
        const cartesian_point *p = &m->points[k];
        const char *place = complex_text(p->x, p->y), *velocity = complex_text(p->vx, p->vy);
        if (is_anchor(m, k)) {
            text = test_format("%spoint %c at %s%s\n", text, 'A' + k, place,
                               is_fixed(m, k) ? "" : test_format(" + %s*t", velocity));
        } else {
            text = test_format("%smass %c = %g\n", text, 'A' + k, p->mass);
            starts = test_format("%sstart %c = %s, %c' = %s\n", starts, 'A' + k, place, 'A' + k,
                                 velocity);
        }
    }
    for (int k = 0; k < m->element_count; k++)
        text = test_format("%s%s\n", text, element_text(m, &m->elements[k]));
    if (m->gravity_y != 0)
        text = test_format("%sgravity %s\n", text, complex_text(m->gravity_x, m->gravity_y));
    return test_format("%s%s", text, starts);
}

/* Rounding in the projection must not give a mass that is held still a velocity of 1e-17. */
static void drop_noise(cartesian_mechanism *m)
{
    for (cartesian_point *p = m->points; p < m->points + m->point_count; p++) {
        p->vx = fabs(p->vx) < 1e-13 ? 0 : p->vx;
        p->vy = fabs(p->vy) < 1e-13 ? 0 : p->vy;
    }
}

static random_model draw_until_regular(int masses, int blade_odds, unsigned features)
{
    random_model model;
    cartesian_mechanism *m = &model.mechanism;
    do
        draw(m, masses, blade_odds, features);
    while (cartesian_project(m) < 1 || !cartesian_solve(&model.end, m, RANDOM_HORIZON));
    drop_noise(m);
    model.text = model_text(m);
    return model;
}

random_model random_dumbbell(int seed)
{
    test_seed(seed);
    return draw_until_regular(2, 5, RANDOM_GRAVITY | RANDOM_LOSSES);
}

random_model random_mechanism(int seed, int most_masses, unsigned features)
{
    test_seed(seed);
    return draw_until_regular(test_random_int(2, most_masses), 2, features);
}
